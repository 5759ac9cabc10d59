//! Bills that are open, and those lately paid.

use super::prelude::*;
use crate::home::money::{
    Bill, Expense,
    bill_edits::{BillEdit, Op},
};

pub static PAGE: Page = Page {
    path: "/bills",
    title: "Bills",
    menu: Menu::Item(Icon::Receipt),
    audience: Audience::Adults,
    show: Show::Home(&[Doc::Bills, Doc::Expenses], show),
    forms: &[&CHANGE],
};

static CHANGE: Form = Form::for_adults("bill", |visit, typed| {
    let mut edit = BillEdit {
        op: typed.needed_choice("op")?,
        name: typed.needed_name("name")?,
        ..BillEdit::default()
    };
    if matches!(edit.op, Op::Add | Op::Edit) {
        edit.amount = Some(typed.needed_money("amount", &visit.settings.currency)?);
        edit.category = typed.name("category")?;
        edit.due = typed.altered_string("due");
        edit.repeat = typed.repeat("due")?;
        edit.autopay = Some(typed.raw("autopay") == "yes");
        (edit.paid_by, edit.split) = super::budget::typed_sharing(typed)?;
    }
    Ok(Call::edit(handles::BILLS_UPDATE, edit))
});

const PAID_DAYS: i64 = 60;

pub fn line(visit: &Visit, bill: &Bill) -> Markup {
    let key = text::key(&bill.name);
    let pay = visit
        .form(&CHANGE, &format!("/{key}"))
        .about_this(&key, bill)
        .with("name", &bill.name)
        .with("op", "pay");
    html! {
        span.medal { (Icon::Receipt) }
        .grow { b { (speech::capitalized(&bill.name)) } small { (bill.amount) " " (parts::due(bill.due, visit.today())) @if let Some(sharing) = bill.sharing.phrase() { " · " (sharing) } } }
        @if bill.autopay { span.pill { "Autopay" } } @else { (pay.button("quiet", "Paid", &bill.name)) }
    }
}

fn fields(visit: &Visit, form: &OnPage, bill: Option<&Bill>) -> Markup {
    html! {
        (form.field(Kind::Amount, "amount", "Amount").maybe(bill.map(|bill| bill.amount.number())).needed())
        (form.field(Kind::Date, "due", "Due").maybe(bill.map(|bill| bill.due)).needed())
        @match bill { Some(bill) => (form.repeat_editor(bill.repeat.as_ref())), None => (form.new_repeat_editor("monthly")) }
        (form.text("category", "Category").maybe(bill.map(|bill| &bill.category)).example("bills").short())
        (form.select("autopay", "It is paid", [("", "By hand"), ("yes", "By autopay")]).maybe(bill.filter(|bill| bill.autopay).map(|_| "yes")))
        (super::budget::sharing_fields(visit, form, &bill.map(|bill| bill.sharing.clone()).unwrap_or_default()))
    }
}

/// `stored` differs from `bill` while a payment by autopay waits to be recorded.
fn row(visit: &Visit, bill: &Bill, stored: &Bill) -> Markup {
    let key = text::key(&bill.name);
    let form = visit
        .form(&CHANGE, &key)
        .about_this(&key, stored)
        .with("name", &bill.name)
        .held("due", Some(bill.due));
    let buttons = html! { .buttons { (form.op("edit", "main", "Save")) (form.op("remove", "danger", "Remove")) } };
    html! { li.row { (line(visit, bill)) (form.editor(&bill.name, html! { (fields(visit, &form, Some(bill))) (buttons) })) } }
}

fn show(visit: &Visit, home: &Household) -> Result<Markup> {
    let open = Bill::unpaid(home)?;
    let today = home.today();
    let add = visit.form(&CHANGE, "/").with("op", "add");
    let paid: Vec<Expense> = home
        .dated::<Expense>(dates::plus_days(today, -PAID_DAYS), today)?
        .into_iter()
        .rev()
        .filter(|expense| expense.bill_due.is_some())
        .collect();
    Ok(html! {
        (heading("Bills", "Steward records that a bill was paid. It never moves money.", html! {}))
        (add.adder("Add a bill", html! { (add.text("name", "Bill").example("Electricity").needed()) (fields(visit, &add, None)) .buttons { (add.submit("Add bill")) } }))
        section.card {
            @if open.is_empty() { (empty(Icon::Receipt, "No bills are open", "Add one, and it shows on Today when it is nearly due.")) } @else { h2 { "To pay" } }
            ul.rows { @for bill in &open { (row(visit, bill, home.get(&text::key(&bill.name))?.as_ref().unwrap_or(bill))) } }
        }
        @if !paid.is_empty() {
            section.card {
                h2 { "Paid in the last " (PAID_DAYS) " days" }
                ul.rows { @for expense in &paid {
                    li.row { .grow { b { (speech::capitalized(expense.note.as_deref().unwrap_or_default())) } small { (parts::day(expense.date, today)) } } (expense.amount) }
                } }
            }
        }
    })
}
