//! A month's spending against its limits, and who owes whom.

use jiff::{ToSpan, civil::Date};

use super::prelude::*;
use crate::{
    home::money::{
        Expense,
        budget::{self, Budget, Month},
        expenses::{ExpenseEdit, Op},
    },
    values::{
        money::{Currency, Money},
        paging,
    },
    web::console::charts::{self, Column},
};

pub static PAGE: Page = Page {
    path: "/budget",
    title: "Budget",
    menu: Menu::Item(Icon::Chart),
    audience: Audience::Adults,
    show: Show::Home(&[Doc::Expenses], show),
    forms: &[&ADD, &REMOVE, &LIMIT, &SETTLE],
};

static ADD: Form = Form::for_adults("expense", |visit, typed| {
    if !typed.all("split").is_empty() && typed.text("payer").is_none() {
        return Err(Fault::at(
            "payer",
            Error::invalid("To split it, say who paid."),
        ));
    }
    let edit = ExpenseEdit {
        op: Op::Add,
        amount: Some(typed.needed_money("amount", &visit.settings.currency)?),
        currency: None,
        category: typed.name("category")?,
        date: typed.string("date"),
        note: typed.string("note"),
        paid_by: typed.string("payer"),
        split: strings(typed.all("split")),
    };
    Ok(Call::edit(handles::EXPENSES_UPDATE, edit))
});

static REMOVE: Form = Form::for_adults("expense-remove", |_, typed| {
    let edit = ExpenseEdit {
        op: Op::Remove,
        amount: Some(typed.needed_number("amount")?),
        currency: typed.string("currency"),
        date: typed.string("date"),
        category: typed.string("category"),
        note: typed.string("note"),
        ..ExpenseEdit::default()
    };
    Ok(Call::edit(handles::EXPENSES_UPDATE, edit))
});

static LIMIT: Form = Form::for_adults("limit", |visit, typed| {
    let edit = ExpenseEdit {
        op: Op::Limit,
        category: Some(typed.needed_name("category")?),
        amount: Some(typed.needed_money("amount", &visit.settings.currency)?),
        ..ExpenseEdit::default()
    };
    Ok(Call::edit(handles::EXPENSES_UPDATE, edit))
});

static SETTLE: Form = Form::for_adults("settle", |_, typed| {
    let payer = typed.needed_string("payer")?;
    let to = typed.needed_string("to")?;
    if payer == to {
        return Err(Fault::at(
            "to",
            Error::invalid("That is the same person. Choose who was paid back."),
        ));
    }
    let edit = ExpenseEdit {
        op: Op::Settle,
        amount: Some(typed.needed_number("amount")?),
        currency: typed.string("currency"),
        paid_by: Some(payer),
        split: Some(vec![to]),
        ..ExpenseEdit::default()
    };
    Ok(Call::edit(handles::EXPENSES_UPDATE, edit))
});

const MONTHS: i8 = 6;

fn money(amount: f64, currency: &str) -> Result<Money> {
    Money::new(amount.abs(), &Currency::parse(currency)?)
}

fn at(month: Date) -> String {
    address(
        PAGE.path,
        &[("month", &month.strftime("%Y-%m").to_string())],
    )
}

fn trend(home: &Household, month: Date) -> Result<Markup> {
    let column = |back: i8| {
        let first = month.saturating_sub(back.months());
        let spent = Expense::in_month(home, first)?
            .into_iter()
            .filter(|expense| {
                !expense.is_settlement && expense.amount.currency == home.settings.currency
            });
        let total = Money {
            minor: spent.map(|expense| expense.amount.minor).sum(),
            currency: home.settings.currency.clone(),
        };
        let figure = format!("{:.0}", total.number());
        Ok(Column {
            label: first.strftime("%b").to_string(),
            value: total.number(),
            figure,
            address: at(first),
            is_current: back == 0,
        })
    };
    Ok(charts::columns(
        &(0..MONTHS).rev().map(column).collect::<Result<Vec<_>>>()?,
    ))
}

fn categories(visit: &Visit, budget: &Budget) -> Result<Markup> {
    let form = visit.form(&LIMIT, "");
    Ok(html! {
        section.card {
            h2 { "By category" }
            @if budget.by_category.is_empty() { p.soft { "Categories appear as you record expenses." } }
            ul.rows { @for category in &budget.by_category {
                @let is_over = category.limit.is_some_and(|limit| category.total > limit);
                li.row { .grow {
                    .spread {
                        b { (speech::capitalized(&category.category)) @if is_over { " " span.pill.late { "Over" } } }
                        span { (money(category.total, &category.currency)?) @if let Some(limit) = category.limit { span.soft { " of " (money(limit, &category.currency)?) } } }
                    }
                    @if let Some(limit) = category.limit { (charts::bar(category.total, limit, is_over)) }
                    @else if category.currency == budget.currency { .share { (charts::bar(category.total, budget.total, false)) } }
                } }
            } }
            (form.folded("adder faint", html! { (Icon::Plus) "Set a monthly limit" }, html! {
                (form.text("category", "Category").suggesting("categories").short().needed())
                (form.field(Kind::Amount, "amount", "Limit").hint("0 removes it.").needed())
                .buttons { (form.submit("Set limit")) }
            }))
        }
    })
}

fn balances(visit: &Visit, budget: &Budget) -> Result<Markup> {
    let form = visit.form(&SETTLE, "");
    let open = budget
        .balances
        .iter()
        .filter(|balance| balance.amount != 0.0);
    let owing = open.clone().find(|balance| balance.amount < 0.0);
    let owed = open.clone().filter(|balance| balance.amount > 0.0);
    let owed = owed
        .into_iter()
        .find(|owed| owing.is_some_and(|owing| owing.currency == owed.currency));
    let form = form.with("currency", owing.map_or("", |owing| &owing.currency));
    Ok(html! {
        section.card {
            h2 { "Who owes whom" }
            ul.rows { @for balance in open {
                li.row {
                    (parts::avatar(visit, &balance.member)) b.grow { (balance.member) }
                    span.pill.add[balance.amount > 0.0].soon[balance.amount < 0.0] { (if balance.amount > 0.0 { "is owed " } else { "owes " }) (money(balance.amount, &balance.currency)?) }
                }
            } }
            @if let Some((owing, owed)) = owing.zip(owed) {
                (form.folded("adder faint", html! { (Icon::Plus) "Record paying back" }, html! {
                    (form.select("payer", "From", visit.people()).value(&owing.member))
                    (form.select("to", "To", visit.people()).value(&owed.member))
                    (form.field(Kind::Amount, "amount", &format!("Amount in {}", owed.currency)).value(owed.amount.min(-owing.amount)).needed())
                    .buttons { (form.submit("Record it")) }
                }))
            } @else { p.soft { "Everyone is even." } }
        }
    })
}

fn row(visit: &Visit, expense: &Expense) -> Markup {
    let note = expense.note.as_deref().unwrap_or_default();
    let view = expense.shown();
    let form = (visit
        .form(&REMOVE, &expense.key())
        .about::<Expense>(&expense.key())
        .with("amount", view.amount)
        .with("currency", &view.currency)
        .with("date", expense.date))
    .with("category", &expense.category)
    .with("note", note);
    html! {
        li.row {
            .grow {
                b { (speech::capitalized(if note.is_empty() { &expense.category } else { note })) }
                small { (expense.date.strftime("%b %-d")) @if !note.is_empty() { " · " (expense.category) } @if !view.paid_by.is_empty() { " · paid by " (view.paid_by.join(", ")) } }
            }
            (expense.amount)
            (form.inline(html! { button.bare id={ (form.id) "-go" } aria-label={ "Remove " (expense.phrase()) } { (Icon::Close) } }))
        }
    }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let budget = budget::get(
        home,
        Month {
            month: visit.query.text("month").map(str::to_owned),
            cursor: None,
        },
    )?
    .fields;
    let month = home.date(&format!("{}-01", budget.month))?;
    let (expenses, next) = paging::page(
        Expense::in_month(home, month)?.into_iter().rev().collect(),
        visit.query.text("cursor"),
    )?;
    let add = visit.form(&ADD, "");
    Ok(html! {
        (heading("Budget", "", html! { a.button.quiet href=(super::import::PAGE.path) { (Icon::Upload) "Import" } }))
        (add.adder("Record an expense", html! {
            (add.field(Kind::Amount, "amount", "Amount").needed())
            (add.text("category", "Category").suggesting("categories").example("groceries").short())
            (add.field(Kind::Date, "date", "Day").value(home.today()))
            (add.select("payer", "Paid by", [("", "The household")].into_iter().chain(visit.people())))
            (add.text("note", "Note"))
            (add.checks("split", "Split equally among", &visit.people(), &[]))
            .buttons { (add.submit("Record it")) }
        }))
        (suggestions("categories", budget.by_category.iter().map(|category| &category.category)))
        (parts::stepper("month", &at(month.saturating_sub(1.month())), &month.strftime("%B %Y").to_string(), &at(month.saturating_add(1.month()))))
        .two {
            div {
                section.card {
                    h2.eyebrow { "Spent in " (month.strftime("%B")) }
                    p.figure { (money(budget.total, &budget.currency)?) }
                    @for (currency, total) in &budget.other_totals { p.soft { "And " (money(*total, currency)?) } }
                    (trend(home, month)?)
                }
                (categories(visit, &budget)?)
            }
            div {
                (balances(visit, &budget)?)
                section.card {
                    h2 { "Expenses" }
                    @if expenses.is_empty() { (empty(Icon::Chart, "Nothing this month", "Record an expense, or import a bank statement.")) }
                    ul.rows { @for expense in &expenses { (row(visit, expense)) } }
                    (parts::next_page(next.as_deref(), PAGE.path, &[("month", &budget.month)]))
                }
            }
        }
    })
}
