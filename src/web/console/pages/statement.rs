//! A bank statement on its way in: the choice over its columns, and its rows in the preview.

use strum::IntoEnumIterator;

use super::{budget, import::FILE, prelude::*};
use crate::{
    files::statement::{self, Answers, Choices, Known, Question, Role, Table, word_for},
    guard::Report,
    home::money::{
        statement::Choice,
        statement_import::{Fate, RowReport, StatementReport},
    },
    values::money::{Currency, Money},
};

const EXAMPLE_ROWS: usize = 3;
const UNSAID: (&str, &str) = ("", "Work it out");
const ROLES: [(Role, &str); 12] = [
    (Role::Date, "The date"),
    (Role::Payee, "Who was paid"),
    (Role::Amount, "The amount"),
    (Role::Out, "Money out"),
    (Role::In, "Money in"),
    (Role::Direction, "In or out"),
    (Role::Fee, "A fee"),
    (Role::Balance, "The balance"),
    (Role::Status, "The status"),
    (Role::Currency, "The currency"),
    (Role::Category, "The category"),
    (Role::Ignore, "Not needed"),
];

/// A role that was left as Steward guessed it is no answer.
fn answers(typed: &Typed, table: &Table) -> Answers {
    let mut answers = Answers::default();
    for question in Question::iter() {
        answers.0.extend(
            typed
                .string(question.name())
                .map(|answer| (question.name().to_owned(), answer)),
        );
    }
    for name in (0..table.width()).map(Answers::column_name) {
        let cleared = word_for(Role::Ignore).filter(|_| typed.is_cleared(&name));
        answers.0.extend(
            typed
                .altered_string(&name)
                .or(cleared)
                .map(|role| (name, role)),
        );
    }
    answers
}

/// Each press of a row's button adds a field, so the last one for a line stands.
fn choices(typed: &Typed) -> Choices {
    let mut choices = Choices::new();
    for (name, lines) in &typed.0 {
        for line in lines.split([',', ' ']).filter_map(|line| line.parse().ok()) {
            match name.as_str() {
                "leave-out" => choices.insert(line, Choice::LeaveOut),
                "count" => choices.insert(line, Choice::Count),
                "put-back" => choices.remove(&line),
                _ => None,
            };
        }
    }
    choices
}

pub async fn posted(visit: &Visit, typed: &Typed, table: &Table) -> Checked<Posted> {
    let layout_id = table.layout_id();
    let known = visit
        .read(&[Doc::Expenses], |home| Known::of(home, &layout_id))
        .await?;
    let said = answers(typed, table);
    let choosing = |doubt| {
        let content = chooser(visit, typed, table, &said.over(&known.earlier), doubt);
        Ok(Posted::Shown("How to read this statement", content))
    };
    if typed.text("choose").is_some() {
        return choosing(None);
    }
    match statement::read(table, &said, &choices(typed), &known) {
        Ok(contents) => Ok(Posted::Call(Call {
            revision: Some(rows),
            ..Call::new(handles::IMPORT, contents)
                .previewed()
                .then(budget::PAGE.path)
                .blaming("file")
        })),
        Err(error) => choosing(Some(super::import::without_flag_advice(&error))),
    }
}

fn chooser(
    visit: &Visit,
    typed: &Typed,
    table: &Table,
    answers: &Answers,
    doubt: Option<String>,
) -> Markup {
    let mut form = visit.form(&FILE, "").with("upload", typed.raw("upload"));
    for (at, role) in statement::guessed_roles(table, &Answers::default())
        .into_iter()
        .enumerate()
    {
        form = form.held(&Answers::column_name(at), role.and_then(word_for));
    }
    for (line, _) in choices(typed)
        .into_iter()
        .filter(|(_, choice)| *choice == Choice::Count)
    {
        form = form.with("count", line);
    }
    let role_words = ROLES.map(|(role, label)| (word_for(role).unwrap_or_default(), label));
    let role_options: Vec<(&str, &str)> = [UNSAID]
        .into_iter()
        .chain(
            role_words
                .iter()
                .map(|(word, label)| (word.as_str(), *label)),
        )
        .collect();
    let guessed = statement::guessed_roles(table, answers);
    let select = |question: Question, label, options: &[(&'static str, &'static str)]| {
        html! { (form.select(question.name(), label, [UNSAID].into_iter().chain(options.iter().copied())).maybe(answers.text(question))) }
    };
    let text_field = |question: Question, label, hint| html! { (form.text(question.name(), label).maybe(answers.text(question)).hint(hint).short()) };
    let left_out = choices(typed)
        .into_iter()
        .filter(|(_, choice)| *choice == Choice::LeaveOut);
    let left_out: Vec<String> = left_out.map(|(line, _)| line.to_string()).collect();
    html! {
        (heading("How to read this statement", "Nothing has been saved. Your answers are remembered for this bank.", html! {}))
        @if let Some(doubt) = doubt { p.warning role="alert" { (Icon::Warning) span { (doubt) } } }
        section.card {
            (form.around(html! {
                (select(Question::Spending, "Spending is", &[("negative", "Negative"), ("positive", "Positive")]))
                (select(Question::DateOrder, "03/04 is", &[("dmy", "3 April"), ("mdy", "March 4"), ("ymd", "April 2003")]))
                (select(Question::DecimalMark, "1,250 is", &[("point", "Over a thousand"), ("comma", "A little over one")]))
                (text_field(Question::Currency, "Currency", "If the file does not say."))
                (text_field(Question::SpendingWord, "The word for money out", "If a column says in or out."))
                (form.text("leave-out", "Lines to leave out").value(left_out.join(", ")).hint("Their numbers, with commas.").short())
                ul.rows.columns-of-file { @for (at, role) in guessed.into_iter().enumerate() {
                    @let name = Answers::column_name(at);
                    @let heading = table.header.get(at).filter(|heading| !heading.is_empty());
                    @let label = heading.map_or_else(|| format!("Column {}", at + 1), |heading| text::shorten(heading, 60));
                    @let examples = table.rows.iter().filter_map(|row| row.cells.get(at)).filter(|cell| !cell.is_empty());
                    @let examples: Vec<String> = examples.take(EXAMPLE_ROWS).map(|cell| text::shorten(cell, 40)).collect();
                    @if !examples.is_empty() || role.is_some() {
                        li.row {
                            (form.select(&name, &label, role_options.iter().copied()).maybe(role.and_then(word_for)))
                            .grow { @for example in &examples { small { (example) } } }
                        }
                    }
                } }
                .buttons { a.button.quiet href=(visit.here) { "Cancel" } (form.submit("Read it this way")) }
            }))
        }
    }
}

fn money(amount: f64, currency: &str) -> Money {
    Money::nearest(amount, &Currency::parse(currency).unwrap_or_default())
}

fn row(row: &RowReport) -> Markup {
    let booked_as = row.booked_as.as_deref().unwrap_or_default();
    let (fate, button) = match row.fate {
        Fate::Expense => (
            format!("Under {booked_as}"),
            Some(("leave-out", "Leave out")),
        ),
        Fate::Refund => (
            format!("A refund, under {booked_as}"),
            Some(("leave-out", "Leave out")),
        ),
        Fate::Matched => (
            format!("The same as {booked_as}"),
            Some(("count", "Count apart")),
        ),
        Fate::AlreadyImported if row.booked_as.is_some() => (
            format!("Imported before as {booked_as}"),
            Some(("count", "Count apart")),
        ),
        Fate::AlreadyImported => ("Imported before".to_owned(), None),
        Fate::Transfer => (
            "A transfer, not counted".to_owned(),
            Some(("count", "Count it")),
        ),
        Fate::Income => (
            "Money in, not counted".to_owned(),
            Some(("count", "It's a refund")),
        ),
        Fate::LeftOut => ("Left out".to_owned(), Some(("put-back", "Put back"))),
    };
    let payee = row
        .payee
        .clone()
        .unwrap_or_else(|| format!("Line {}", row.line));
    html! {
        li.row {
            .grow { b { (payee) } small { (money(row.amount, &row.currency)) " · " (row.date) " · " (fate) } }
            @if let Some((name, label)) = button {
                button.quiet id={ "line-" (row.line) } name=(name) value=(row.line) aria-label={ (label) ": " (payee) } { (label) }
            }
        }
    }
}

/// Each button here previews the import again, with that change.
fn rows(report: &Report) -> Markup {
    let Some(statement) = report
        .fields
        .get("statement")
        .and_then(|fields| serde::Deserialize::deserialize(fields).ok())
    else {
        return html! {};
    };
    let StatementReport {
        money_out,
        money_in,
        agrees_with_balance,
        row_count,
        rows,
    } = statement;
    html! {
        h2 { "The statement" }
        ul.rows { @for (label, sums) in [("Money out", &money_out), ("Money in", &money_in)] { @for (currency, sum) in sums {
            li.row { span.grow { (label) } b { (money(*sum, currency)) } }
        } } }
        @if agrees_with_balance { p.soft { "The amounts agree with the statement's running balance." } }
        .buttons { button.quiet #choose name="choose" value="columns" { "Change how it is read" } }
        h2 { "Its rows" }
        ul.rows { @for shown in &rows { (row(shown)) } }
        @if row_count > rows.len() {
            p.soft { "And " (row_count - rows.len()) " more. To leave one of those out, give its line under “Change how it is read”." }
        }
        (super::import::left_out(report, |why| !rows.iter().any(|row| why == format!("Line {}", row.line))))
    }
}
