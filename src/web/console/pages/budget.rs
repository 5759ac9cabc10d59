//! A month's spending against its limits, and who owes whom.

use jiff::{ToSpan, civil::Date};

use super::prelude::*;
use crate::{
    home::money::{
        Expense,
        balances::owes,
        budget::{self, Budget, Month, PaymentView},
        expense_edits::{ExpenseEdit, Op},
        sharing::Sharing,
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
    forms: &[&ADD, &CHANGE, &LIMIT, &SETTLE],
};

/// The payer and the sharers. An empty payer is the household.
pub fn typed_sharing(typed: &Typed) -> Checked<(Option<String>, Option<Vec<String>>)> {
    let is_split = !typed.all("split").is_empty() || typed.text("outsiders").is_some();
    if is_split && typed.text("payer").is_none() {
        return Err(Fault::at(
            "payer",
            Error::invalid("To split it, say who paid."),
        ));
    }
    Ok((
        Some(typed.raw("payer").to_owned()),
        strings(typed.all("split")),
    ))
}

fn typed_expense(typed: &Typed, op: Op, currency: &Currency) -> Checked<ExpenseEdit> {
    let (paid_by, split) = typed_sharing(typed)?;
    Ok(ExpenseEdit {
        op,
        amount: Some(typed.needed_money("amount", currency)?),
        currency: Some(currency.to_string()),
        category: typed.name("category")?,
        paid_by,
        split,
        outsiders: strings(typed.split("outsiders", &[','])),
        ..ExpenseEdit::default()
    })
}

static ADD: Form = Form::for_adults("expense", |visit, typed| {
    let op = typed.choice("kind")?.unwrap_or_default();
    let edit = ExpenseEdit {
        date: typed.string("date"),
        note: typed.string("note"),
        ..typed_expense(typed, op, &visit.settings.currency)?
    };
    Ok(Call::edit(handles::EXPENSES_UPDATE, edit))
});

/// The form points at its expense, so the tool has no need to search for it.
static CHANGE: Form = Form::for_adults("expense-change", |_, typed| {
    let edit = match typed.needed_choice("op")? {
        Op::Remove => ExpenseEdit {
            op: Op::Remove,
            category: typed.string("was-category"),
            ..ExpenseEdit::default()
        },
        _ => ExpenseEdit {
            new_date: typed.string("date"),
            new_note: Some(typed.raw("note").to_owned()),
            ..typed_expense(typed, Op::Edit, &Currency::parse(typed.raw("currency"))?)?
        },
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
    let currency = Currency::parse(typed.raw("currency"))?;
    let edit = ExpenseEdit {
        op: Op::Settle,
        amount: Some(typed.needed_money("amount", &currency)?),
        currency: Some(currency.to_string()),
        paid_by: Some(typed.needed_string("payer")?),
        split: Some(vec![typed.needed_string("to")?]),
        ..ExpenseEdit::default()
    };
    Ok(Call::edit(handles::EXPENSES_UPDATE, edit))
});

const MONTHS: i8 = 6;

fn money(amount: f64, currency: &str) -> Result<Money> {
    Ok(Money::nearest(amount, &Currency::parse(currency)?))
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
            .filter(|expense| expense.amount.currency == home.settings.currency);
        let total = Money {
            minor: spent.map(|expense| expense.spending()).sum(),
            currency: home.settings.currency.clone(),
        };
        let figure = format!("{:.0}", total.number());
        Ok(Column {
            label: first.strftime("%b").to_string(),
            value: total.number().max(0.0),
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
                    @if let Some(limit) = category.limit { (charts::bar(category.total.max(0.0), limit, is_over)) }
                    @else if category.currency == budget.currency { .share { (charts::bar(category.total.max(0.0), budget.total, false)) } }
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

fn payment(visit: &Visit, payment: &PaymentView) -> Result<Markup> {
    let PaymentView {
        from,
        to,
        amount,
        currency,
    } = payment;
    let form = visit
        .form(&SETTLE, &format!("{from}/{to}/{currency}"))
        .with("payer", from)
        .with("to", to)
        .with("currency", currency);
    let summary = html! { "Paid back" span.unseen { " by " (from) " to " (to) } };
    Ok(html! {
        li.row {
            (parts::avatar(visit, from))
            span.grow { b { (speech::capitalized(from)) } " " (owes(from)) " " (to) " " b { (money(*amount, currency)?) } }
            (form.folded("adder faint payback", summary, html! {
                (form.field(Kind::Amount, "amount", &format!("Amount in {currency}")).value(amount).needed())
                .buttons { (form.submit("Record it")) }
            }))
        }
    })
}

fn balances(visit: &Visit, budget: &Budget) -> Result<Markup> {
    Ok(html! {
        section.card {
            h2 { "Who owes whom" }
            @if budget.payments.is_empty() { p.soft { "Everyone is even." } }
            ul.rows { @for owed in &budget.payments { (payment(visit, owed)?) } }
        }
    })
}

/// Someone who is no member is offered too, where they already have a part in this cost.
pub fn sharing_fields(visit: &Visit, form: &OnPage, sharing: &Sharing) -> Markup {
    let mut people = visit.people();
    for name in sharing.paid_by.iter().chain(&sharing.split) {
        if people.iter().all(|(own, _)| own != name) {
            people.push((name, name));
        }
    }
    let chosen: Vec<String> = sharing.split.iter().cloned().collect();
    html! {
        (form.select("payer", "Paid by", [("", "The household")].into_iter().chain(people.iter().copied())).maybe(sharing.paid_by.as_ref()))
        (form.checks("split", "Split equally among", &people, &chosen))
    }
}

fn expense_fields(visit: &Visit, form: &OnPage, expense: Option<&Expense>) -> Markup {
    html! {
        (form.field(Kind::Amount, "amount", "Amount").maybe(expense.map(|expense| expense.amount.number())).needed())
        (form.text("category", "Category").maybe(expense.map(|expense| &expense.category)).suggesting("categories").example("groceries").short())
        (form.field(Kind::Date, "date", "Day").value(expense.map_or(visit.today(), |expense| expense.date)))
        (form.text("note", "Note").maybe(expense.and_then(|expense| expense.note.as_ref())))
        (sharing_fields(visit, form, &expense.map(Expense::sharing).unwrap_or_default()))
        (form.text("outsiders", "And outside the household").hint("Names, with commas."))
    }
}

fn row(visit: &Visit, expense: &Expense) -> Markup {
    let form = visit
        .form(&CHANGE, &expense.key())
        .about::<Expense>(&expense.key())
        .with("currency", &expense.amount.currency)
        .with("was-category", &expense.category);
    let buttons = html! { .buttons { (form.op("edit", "main", "Save")) (form.op("remove", "danger", "Remove")) } };
    html! {
        li.row {
            .grow {
                b { (speech::capitalized(expense.note.as_ref().unwrap_or(&expense.category))) }
                small {
                    (expense.date.strftime("%b %-d"))
                    @if expense.note.is_some() { " · " (expense.category) }
                    @if expense.is_refund { " · refund" }
                    @if let Some(sharing) = expense.sharing().phrase() { " · " (sharing) }
                }
            }
            span.soft[expense.spending() == 0] { @if expense.is_refund { "−" } (expense.amount) }
            (form.editor(&expense.phrase(), html! { (expense_fields(visit, &form, Some(expense))) (buttons) }))
        }
    }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let budget = budget::get(
        home,
        Month {
            month: visit.query.text("month").map(str::to_owned),
            category: None,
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
            (expense_fields(visit, &add, None))
            (add.select("kind", "It is", [("add", "An expense"), ("refund", "A refund")]))
            .buttons { (add.submit("Record it")) }
        }))
        (suggestions("categories", budget.by_category.iter().map(|category| category.category.as_str()).filter(|name| *name != "transfer").chain(["transfer"])))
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
