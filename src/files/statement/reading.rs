//! From a statement's table to its transactions.

use jiff::civil::Date;

use super::{
    amounts::{self, Amounts},
    answers::{Answers, Choices, Question},
    column::{self, Column, Role, with_role},
    currencies,
    days::{Days, is_date},
    direction::Evidence,
    figures::{Figure, UNITS, is_blank},
    meaning::RowWords,
    table::Table,
    words::{List, Words},
};
use crate::{
    files::{cells::DateOrder, sheet::Row},
    home::{
        household::Household,
        money::{
            payees,
            statement::{BankLayout, Choice, Statement, Transaction},
        },
        setup::import::{Contents, Skipped},
    },
    values::{Error, Result, money::Currency, text},
};

/// Where the month may come before the day.
const MONTH_FIRST: [&str; 3] = ["USD", "CAD", "PHP"];
/// The longest text that can be the label of a balance or a total.
const LONGEST_LABEL: usize = 48;

/// What the household knows that helps to read a statement.
pub struct Known {
    today: Date,
    currency: Currency,
    /// What was said of this bank's earlier statements.
    pub earlier: Answers,
}

impl Known {
    pub fn of(home: &Household, layout_id: &str) -> Result<Self> {
        let layout = home.get::<BankLayout>(layout_id)?;
        Ok(Self {
            today: home.today(),
            currency: home.settings.currency.clone(),
            earlier: Answers(layout.map(|layout| layout.answers).unwrap_or_default()),
        })
    }
}

fn skipped(row: &Row, why: &str) -> Skipped {
    Skipped {
        place: format!("Line {}", row.line),
        why: why.to_owned(),
    }
}

fn is_balance_row(row: &Row) -> bool {
    let is_label =
        |cell: &&String| cell.len() <= LONGEST_LABEL && cell.contains(char::is_alphabetic);
    let mut labels = row.cells.iter().filter(is_label);
    let is_undated = || !row.cells.iter().any(|cell| is_date(cell));
    labels.any(|cell| {
        let words = Words::of(cell);
        // There is a chain of petrol stations called Total.
        words.has(List::BalanceRow) && (words.each().ne(["total"]) || is_undated())
    })
}

/// Some banks start or end with the account's balance, in a shorter row that has no words.
fn summary_lines(table: &Table) -> Vec<u64> {
    let [first, middle @ .., last] = table.rows.as_slice() else {
        return Vec::new();
    };
    let shortest = middle.iter().map(|row| row.cells.len()).min().unwrap_or(0);
    let has_a_word = |cell: &String| cell.chars().filter(|c| c.is_alphabetic()).count() > 2;
    let is_summary = |row: &&Row| row.cells.len() < shortest && !row.cells.iter().any(has_a_word);
    [first, last]
        .into_iter()
        .filter(is_summary)
        .map(|row| row.line)
        .collect()
}

/// The rows that are transactions, and a reason for each of the others that has a figure.
fn transactions<'a>(table: &'a Table, choices: &Choices) -> (Vec<&'a Row>, Vec<Skipped>) {
    let mut rows = Vec::new();
    let mut others = Vec::new();
    let summaries = summary_lines(table);
    // A mistyped date must be an error, and not pass for a remark.
    let starts_like_date = |cell: &String| {
        cell.starts_with(|c: char| c.is_ascii_digit())
            && cell.matches(['/', '-', '.']).count() == 2
            && Figure::parse(cell).is_none()
    };
    for row in &table.rows {
        let is_dated = row.cells.iter().any(|cell| is_date(cell))
            || row.cells.first().is_some_and(starts_like_date);
        if !row.cells.iter().any(|cell| Figure::parse(cell).is_some())
            && (!is_dated || row.cells.len() < 3)
        {
            continue;
        }
        if (is_balance_row(row) || summaries.contains(&row.line))
            && choices.get(&row.line) != Some(&Choice::Count)
        {
            others.push(skipped(row, "It is a balance or a total."));
        } else if is_dated {
            rows.push(row);
        } else {
            others.push(skipped(
                row,
                "It has no date, so it is a total or is not booked yet.",
            ));
        }
    }
    (rows, others)
}

/// For a person to correct: what Steward would take each column for.
pub fn guessed_roles(table: &Table, answers: &Answers) -> Vec<Option<Role>> {
    let (rows, _) = transactions(table, &Choices::new());
    let columns = column::columns(table, &rows, answers);
    let date = column::date_column(&columns).map(|column| column.at);
    let payee = column::text_columns(&columns)
        .first()
        .map(|column| column.at);
    let role = |column: &Column| {
        let as_date = (date == Some(column.at)).then_some(Role::Date);
        let as_payee = (payee == Some(column.at)).then_some(Role::Payee);
        column.role.or(as_date).or(as_payee)
    };
    columns.iter().map(role).collect()
}

fn possible_days(column: &Column, said: &Answers, known: &Known) -> Result<Vec<Days>> {
    let mut fitting = Days::fitting(&column.cells);
    if let Some(order) = said.date_order() {
        fitting.retain(|days| days.order == order);
        if fitting.is_empty() {
            return Err(Question::DateOrder.asked(format!(
                "Not every date in {} can be read in that order.",
                column.described()
            )));
        }
    }
    Days::keep_likely(&mut fitting, known.today);
    let is_as_before = |days: &Days| Some(days.order) == known.earlier.date_order();
    if fitting.iter().any(is_as_before) {
        fitting.retain(is_as_before);
    }
    Ok(fitting)
}

/// Of two readings that both fit, the one that is usual for the currency, if the dates bear it out.
fn choose_days(
    mut possible: Vec<Days>,
    column: &Column,
    currency: &Currency,
    warnings: &mut Vec<String>,
) -> Result<Days> {
    if possible.len() > 1 {
        let may_be_month_first = MONTH_FIRST.contains(&currency.to_string().as_str());
        let (usual, first) = if may_be_month_first {
            (DateOrder::Mdy, "month")
        } else {
            (DateOrder::Dmy, "day")
        };
        let shortest = possible.iter().map(Days::span).min();
        possible.retain(|days| {
            days.order == usual
                && Some(days.span()) == shortest
                && (days.distinct() >= 3 || !may_be_month_first)
        });
        warnings.push(format!("I read the dates with the {first} first."));
    }
    possible.pop().ok_or_else(|| {
        Question::DateOrder.asked(format!(
            "The date {} could have the day or the month first.",
            text::quoted(column.cell(0))
        ))
    })
}

fn row_currencies(
    labels: &[Option<&str>],
    said: &Answers,
    known: &Known,
    warnings: &mut Vec<String>,
) -> Result<Vec<Currency>> {
    let given = said.currency()?;
    let answered = given.clone().or(known.earlier.currency()?);
    let usual = answered.as_ref().unwrap_or(&known.currency);
    if given.is_none() && labels.contains(&None) {
        warnings.push(format!(
            "The file names no currency, so I took it for {usual}."
        ));
    }
    let of_row = |label: &Option<&str>| {
        label.map_or(Ok(usual.clone()), |label| currencies::meant(label, usual))
    };
    let found = labels.iter().map(of_row).collect::<Result<Vec<_>>>()?;
    if let Some((given, own)) = given.zip(found.first())
        && !found.contains(&given)
    {
        let doubt =
            format!("The file says that it is in {own}, not {given}. Give no currency for it.");
        return Err(Error::invalid(doubt).about(Question::Currency.flag()));
    }
    Ok(found)
}

/// "1.250" is over a thousand in a currency without decimals. In any other it could be either.
fn check_decimal_mark(amounts: &Amounts, currency: &Currency) -> Result<()> {
    let is_doubtful =
        |cell: &&&str| Figure::parse(cell).is_some_and(|figure| figure.doubtful_mark().is_some());
    let unsettled = amounts
        .columns
        .iter()
        .filter(|column| column.decimal_mark.is_none());
    match unsettled.flat_map(|column| &column.cells).find(is_doubtful) {
        Some(cell) if currency.decimals() > 0 => Err(Question::DecimalMark.asked(format!(
            "{} could have decimals or thousands.",
            text::quoted(cell)
        ))),
        _ => Ok(()),
    }
}

/// The fees that are not already part of their row's amount.
fn extra_fees(columns: &[Column], amounts: &Amounts) -> Vec<Option<i64>> {
    let fees = amounts::fees(columns);
    let changes = amounts.proof.iter().flat_map(|proof| &proof.by_row);
    let mut with_fees = changes
        .zip(&amounts.by_row)
        .zip(&fees)
        .filter(|(_, fee)| fee.unwrap_or(0) != 0);
    let by_balance =
        with_fees.find_map(|((change, amount), _)| Some((*change)?.abs() == (*amount)?.abs()));
    let fee_columns = columns
        .iter()
        .filter(|column| column.role == Some(Role::Fee));
    let mut headed = fee_columns.chain(amounts.columns.iter().copied());
    let is_included =
        by_balance.unwrap_or_else(|| headed.any(|column| column.words.has(List::TotalHeading)));
    if is_included { Vec::new() } else { fees }
}

/// A row with a stray delimiter has its later cells one column along, where they could pass for amounts.
fn check_cells(row: &Row, at: usize, width: usize, amounts: &Amounts) -> Result<()> {
    if row.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
        return Err(Error::invalid(
            "It has more cells than the other rows. If a name or number has a comma in it, put it in quotes.",
        ));
    }
    let mut cells = amounts.columns.iter().map(|column| column.cell(at));
    match cells.find(|cell| !is_blank(cell) && Figure::parse(cell).is_none()) {
        Some(cell) => Err(Error::invalid(format!(
            "{} is not an amount. Correct it, or leave the line out.",
            text::quoted(cell)
        ))),
        None => Ok(()),
    }
}

fn why_not_booked(columns: &[Column], at: usize) -> Option<&'static str> {
    let statuses = columns
        .iter()
        .filter(|column| column.role == Some(Role::Status));
    statuses
        .map(|column| Words::of(column.cell(at)))
        .find_map(|status| {
            if status.has(List::Failed) {
                Some("The payment did not go through.")
            } else if status.has(List::Pending) {
                Some("It is not booked yet, and will be on a later statement.")
            } else {
                None
            }
        })
}

/// "POS purchase" in the usual column names nobody, and the next column may.
fn best_name<'a>(texts: &[&'a str]) -> Option<&'a str> {
    let naming = texts
        .iter()
        .take(2)
        .find(|text| payees::key(text).is_some());
    Some(naming.or(texts.first())?.trim_start_matches('\''))
}

pub fn read(table: &Table, said: &Answers, choices: &Choices, known: &Known) -> Result<Contents> {
    if let Some(line) = choices
        .keys()
        .find(|line| !table.rows.iter().any(|row| row.line == **line))
    {
        return Err(Error::invalid(format!(
            "Line {line} is not a row of this statement. Check the number."
        )));
    }
    let (rows, mut left_out) = transactions(table, choices);
    if rows.is_empty() {
        return Err(Error::invalid(
            "I found no transaction with a date and an amount in this statement. Export it again, for days that have some.",
        ));
    }
    let mut warnings = Vec::new();
    let answers = said.over(&known.earlier);
    let columns = column::columns(table, &rows, &answers);
    let date_column = column::date_column(&columns)
        .ok_or_else(|| Question::Column.asked("I found no column of dates in this statement."))?;
    let possible = possible_days(date_column, said, known)?;
    let is_newest_first = possible.first().and_then(Days::is_newest_first);
    let amounts = amounts::find(&columns, is_newest_first)?;

    let labels = currencies::labels(&columns, &amounts.columns, &table.preamble);
    let currencies = row_currencies(&labels, said, known, &mut warnings)?;
    let main_currency = currencies.first().unwrap_or(&known.currency);
    check_decimal_mark(&amounts, main_currency)?;
    let days = choose_days(possible, date_column, main_currency, &mut warnings)?;

    let text_columns = column::text_columns(&columns);
    let texts = |at: usize| -> Vec<&str> {
        text_columns
            .iter()
            .map(|column| column.cell(at))
            .filter(|cell| !is_blank(cell))
            .collect()
    };
    let payer_column = text_columns
        .iter()
        .find(|column| column.words.has(List::PayerHeading));
    let category_column = with_role(&columns, Role::Category).next();
    let category = |at: usize| category_column.map_or("", |column| column.cell(at));
    let words: Vec<RowWords> = (0..rows.len())
        .map(|at| RowWords::of(&texts(at), category(at)))
        .collect();
    let evidence = Evidence {
        columns: &columns,
        amounts: &amounts,
        words: &words,
        said,
        answers: &answers,
        is_signed_by_standard: table.is_signed_by_standard,
    };
    let flows = evidence.flows()?;
    warnings.extend(flows.assumption.map(str::to_owned));
    let fees = extra_fees(&columns, &amounts);

    // Some banks write more cells than their header has, but then in every row.
    let width = if table.header.is_empty() || rows.len() > 2 {
        table.width()
    } else {
        table.header.len()
    };
    let mut found = Vec::new();
    for (at, ((row, words), currency)) in rows.iter().zip(&words).zip(&currencies).enumerate() {
        let cell_of = |by_row: &[Option<i64>]| by_row.get(at).copied().flatten();
        let choice = choices.get(&row.line).copied();
        let date = days.dates.get(at).copied().flatten();
        let date_cell = date_column.cell(at);
        let checked = check_cells(row, at, width, &amounts).and_then(|()| match date {
            None if date_cell.contains(|c: char| c.is_ascii_digit()) => {
                Err(Error::invalid(format!(
                    "{} is not a date. Correct it, or leave the line out.",
                    text::quoted(date_cell)
                )))
            }
            _ => Ok(()),
        });
        let fee_alone = cell_of(&fees)
            .filter(|_| cell_of(&amounts.by_row).is_none())
            .map(|_| 0);
        let flow = cell_of(&flows.by_row)
            .or(fee_alone)
            .map(|flow| flow - cell_of(&fees).unwrap_or(0).abs());
        let why = match (why_not_booked(&columns, at), checked, date, flow) {
            (Some(why), ..) => why,
            (_, Err(_), ..) if choice == Some(Choice::LeaveOut) => "You left it out.",
            (_, Err(error), ..) => return Err(error.within(format!("Line {}", row.line))),
            (.., None, _) => "It has no date, so it is a total or is not booked yet.",
            (.., None) if cell_of(&amounts.by_row).is_some() => {
                "I can't tell whether it is money in or out. Add it by hand if it is spending."
            }
            (.., None | Some(0)) => "It has no amount.",
            (.., Some(date), Some(flow)) => {
                let payer = payer_column
                    .filter(|_| flow > 0)
                    .map(|column| column.cell(at));
                let other_party = payer
                    .filter(|cell| !is_blank(cell))
                    .or_else(|| best_name(&texts(at)));
                found.push(Transaction {
                    line: row.line,
                    date: date.to_string(),
                    amount: flow.abs() as f64 / UNITS,
                    currency: currency.to_string(),
                    payee: other_party
                        .map(|payee| text::shorten(&payee.replace(text::is_refused, ""), 200)),
                    category: Some(category(at))
                        .filter(|cell| !is_blank(cell))
                        .and_then(text::tamed_name),
                    nature: words.nature(flow < 0),
                    choice,
                });
                continue;
            }
        };
        left_out.push(skipped(row, why));
    }
    let has_balance = with_role(&columns, Role::Balance).any(Column::is_mostly_filled);
    if has_balance && amounts.proof.is_none() && rows.len() > 2 {
        warnings.push("The running balance does not follow these amounts. Rows may be missing, so check the totals.".to_owned());
    }
    let layout = (!said.0.is_empty() && !table.is_signed_by_standard).then(|| BankLayout {
        id: table.layout_id(),
        answers: answers.0.clone(),
    });
    let statement = Statement {
        transactions: found,
        layout,
        agrees_with_balance: amounts
            .proof
            .as_ref()
            .is_some_and(|proof| proof.agreeing == proof.compared),
    };
    Ok(Contents {
        statement: Some(statement),
        skipped: left_out,
        warnings,
        ..Contents::default()
    })
}
