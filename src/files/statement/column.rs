//! What each column of a statement holds, by its cells first and its heading second.

use std::collections::BTreeSet;

use clap::ValueEnum;

use super::{
    answers::Answers,
    currencies,
    days::{is_date, keep_best},
    figures::{Direction, Figure, is_blank},
    table::Table,
    words::{List, Words},
};
use crate::{
    files::{cells::DecimalMark, sheet::Row},
    home::money::payees,
    values::text,
};

/// How many of a column's filled cells show what it holds.
const SAMPLE: usize = 200;
/// A column of codes, such as a status, has no more different values than this.
const FEW: usize = 12;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Role {
    Date,
    Payee,
    Amount,
    Out,
    In,
    Direction,
    Fee,
    Balance,
    Status,
    Currency,
    Category,
    Ignore,
}

impl Role {
    pub fn is_flow(self) -> bool {
        matches!(self, Self::Amount | Self::Out | Self::In)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Empty,
    Dates,
    /// Figures with decimals, signs or a currency.
    Money,
    WholeNumbers,
    Text,
}

pub struct Column<'a> {
    pub at: usize,
    pub heading: &'a str,
    pub words: Words,
    /// One for each transaction.
    pub cells: Vec<&'a str>,
    pub content: Content,
    pub role: Option<Role>,
    /// A person gave the role.
    pub is_said: bool,
    pub decimal_mark: Option<DecimalMark>,
}

impl<'a> Column<'a> {
    pub fn cell(&self, row: usize) -> &'a str {
        self.cells.get(row).copied().unwrap_or_default()
    }

    fn filled(&self) -> impl Iterator<Item = &'a str> {
        self.cells.iter().copied().filter(|cell| !is_blank(cell))
    }

    pub fn is_mostly_filled(&self) -> bool {
        self.filled().count() * 5 >= self.cells.len() * 4
    }

    /// Its different values, up to one more than a column of codes has.
    pub fn distinct(&self) -> BTreeSet<&'a str> {
        let mut distinct = BTreeSet::new();
        for cell in self.cells.iter().filter(|cell| !cell.is_empty()) {
            distinct.insert(*cell);
            if distinct.len() > FEW {
                break;
            }
        }
        distinct
    }

    pub fn is_money(&self) -> bool {
        self.content == Content::Money
    }

    pub fn figures(&self) -> impl Iterator<Item = Option<Figure<'a>>> {
        self.cells.iter().map(|cell| Figure::parse(cell))
    }

    /// Each row's figure with the sign that is written on it.
    pub fn numbers(&self) -> Vec<Option<i64>> {
        self.figures()
            .map(|figure| figure?.units(self.decimal_mark))
            .collect()
    }

    /// As a question names it.
    pub fn described(&self) -> String {
        let example = self.filled().next().unwrap_or_default();
        let label = if self.heading.is_empty() {
            example
        } else {
            self.heading
        };
        format!("column {} ({})", self.at + 1, text::shorten(label, 30))
    }

    fn content_of_cells(&self) -> Content {
        let sample: Vec<&str> = self.filled().take(SAMPLE).collect();
        let is_most = |count: usize| count * 3 >= sample.len() * 2;
        let figures: Vec<Figure> = sample
            .iter()
            .filter_map(|cell| Figure::parse(cell))
            .collect();
        if sample.is_empty() {
            Content::Empty
        } else if is_most(sample.iter().filter(|cell| is_date(cell)).count()) {
            Content::Dates
        } else if !is_most(figures.len()) {
            Content::Text
        } else if figures.iter().any(Figure::looks_like_money) {
            Content::Money
        } else {
            Content::WholeNumbers
        }
    }

    fn role_of_figures(&self) -> Option<Role> {
        let has = |list| self.words.has(list);
        let is_amount = has(List::AmountHeading);
        let role = match (has(List::OutHeading), has(List::InHeading)) {
            _ if has(List::BalanceHeading) => Role::Balance,
            _ if has(List::ForeignHeading) => Role::Ignore,
            _ if has(List::FeeHeading) => Role::Fee,
            // "Debit card number" is no amount, but "Amount in account currency" is.
            _ if has(List::IdentifierHeading)
                && !is_amount
                && self.content == Content::WholeNumbers =>
            {
                Role::Ignore
            }
            (true, true) => Role::Amount,
            (true, false) => Role::Out,
            (false, true) => Role::In,
            (false, false) if is_amount || currencies::is_label(self.heading) => Role::Amount,
            (false, false) => return None,
        };
        Some(role)
    }

    fn role_of_text(&self) -> Option<Role> {
        let has = |list| self.words.has(list);
        let values = self.distinct();
        let all = |test: &dyn Fn(&str) -> bool| {
            values.len() <= FEW && values.iter().all(|value| test(value))
        };
        let is_status = |value: &str| {
            let words = Words::of(value);
            words.has(List::Settled) || words.has(List::Failed) || words.has(List::Pending)
        };
        let is_heading_of_money =
            has(List::AmountHeading) || has(List::OutHeading) != has(List::InHeading);
        // One value alone could be any code: IN is a state and a country too.
        let is_telling =
            values.len() > 1 || has(List::DirectionHeading) || all(&|value| value.len() > 3);
        if all(&|value| Direction::marked(value).is_some()) && is_telling {
            Some(Role::Direction)
        } else if (all(&currencies::is_label) && !self.is_headed_as_payee())
            || (has(List::CurrencyHeading) && all(&|value| value.len() == 3))
        {
            Some(if has(List::ForeignHeading) {
                Role::Ignore
            } else {
                Role::Currency
            })
        } else if has(List::StatusHeading) || (all(&is_status) && !self.is_headed_as_payee()) {
            Some(Role::Status)
        } else if has(List::CategoryHeading) {
            Some(Role::Category)
        } else if is_heading_of_money && self.words.each().count() == 1 {
            // A mistyped amount must be an error about its line, and not hide the whole column.
            self.role_of_figures()
                .filter(|_| self.filled().any(|cell| Figure::parse(cell).is_some()))
        } else {
            None
        }
    }

    fn is_headed_as_payee(&self) -> bool {
        self.words.has(List::PayeeHeading) || self.words.has(List::DescriptionHeading)
    }

    /// How well it would do as the name of an expense.
    fn worth_as_payee(&self) -> (bool, bool, bool, usize) {
        let is_name = |cell: &&str| {
            let letters = cell.chars().filter(|c| c.is_alphabetic()).count();
            letters * 3 > cell.chars().count() && payees::key(cell).is_some()
        };
        let names: BTreeSet<&str> = self.filled().take(SAMPLE).filter(is_name).collect();
        // A column that never changes is the account's holder.
        let is_varied = names.len() > 1 || (names.len() == 1 && self.filled().count() < 3);
        let is_about_the_party = !self.words.has(List::IdentifierHeading);
        (
            is_varied,
            self.words.has(List::PayeeHeading) && is_about_the_party,
            self.words.has(List::DescriptionHeading),
            names.iter().map(|name| name.len().min(24)).sum(),
        )
    }
}

fn common_mark<'a>(columns: impl IntoIterator<Item = &'a Column<'a>>) -> Option<DecimalMark> {
    let figures = columns
        .into_iter()
        .flat_map(|column| column.figures().flatten());
    let mut shown = figures.filter_map(|figure| figure.mark_shown());
    let first = shown.next()?;
    shown.all(|mark| mark == first).then_some(first)
}

/// Every column of `rows`, with the role that a person gave it or that it plainly has.
pub fn columns<'a>(table: &'a Table, rows: &[&'a Row], answers: &Answers) -> Vec<Column<'a>> {
    let width = table.width();
    let said: Vec<Role> = (0..width).filter_map(|at| answers.role(at)).collect();
    let is_taken = |role: &Role| {
        *role != Role::Ignore
            && said
                .iter()
                .any(|own| own == role || (own.is_flow() && role.is_flow()))
    };
    let column = |at: usize| {
        let heading = table.header.get(at).map_or("", String::as_str);
        let mut column = Column {
            at,
            heading,
            words: Words::of(heading),
            cells: rows
                .iter()
                .map(|row| row.cells.get(at).map_or("", String::as_str))
                .collect(),
            content: Content::Empty,
            role: None,
            is_said: answers.role(at).is_some(),
            decimal_mark: None,
        };
        column.content = column.content_of_cells();
        let seen = match column.content {
            Content::Dates => None,
            Content::Empty if column.distinct().contains("-") => column.role_of_figures(),
            Content::Empty => column
                .role_of_figures()
                .filter(|role| matches!(role, Role::Out | Role::In)),
            Content::Money | Content::WholeNumbers => column.role_of_figures(),
            Content::Text => column.role_of_text(),
        };
        column.role = answers.role(at).or(seen.filter(|role| !is_taken(role)));
        column
    };
    let mut columns: Vec<Column> = (0..width).map(column).collect();
    let is_amounts = |column: &&Column| column.is_money() && column.role != Some(Role::Ignore);
    let of_file = common_mark(columns.iter().filter(is_amounts));
    for column in columns.iter_mut().filter(|column| column.is_money()) {
        // Where commas part the cells, a comma within a number parts thousands.
        let has_only_commas = || {
            column
                .figures()
                .flatten()
                .all(|figure| figure.doubtful_mark() != Some('.'))
        };
        let by_delimiter =
            || (table.has_decimal_points && has_only_commas()).then_some(DecimalMark::Point);
        column.decimal_mark = common_mark([&*column])
            .or(answers.decimal_mark())
            .or(of_file)
            .or_else(by_delimiter);
    }
    columns
}

pub fn with_role<'a>(
    columns: &'a [Column<'a>],
    role: Role,
) -> impl Iterator<Item = &'a Column<'a>> {
    columns
        .iter()
        .filter(move |column| column.role == Some(role))
}

/// The day on which the money was spent, rather than the day from which interest runs.
pub fn date_column<'a>(columns: &'a [Column<'a>]) -> Option<&'a Column<'a>> {
    let is_dates = |column: &&Column| column.role.is_none() && column.content == Content::Dates;
    let mut found: Vec<&Column> = columns.iter().filter(is_dates).collect();
    keep_best(&mut found, |column| {
        (
            column.is_mostly_filled(),
            column.words.has(List::DateHeading) || !column.words.has(List::IdentifierHeading),
            !column.words.has(List::ValueDateHeading),
            column.distinct().len() > 1,
        )
    });
    let is_headed_so =
        |column: &&Column| column.role.is_none() && column.words.has(List::DateHeading);
    with_role(columns, Role::Date)
        .next()
        .or(found.first().copied())
        .or_else(|| columns.iter().find(is_headed_so))
}

/// The columns of free text, with the best name for an expense first.
pub fn text_columns<'a>(columns: &'a [Column<'a>]) -> Vec<&'a Column<'a>> {
    let is_text = |column: &&Column| column.role.is_none() && column.content == Content::Text;
    let mut found: Vec<&Column> = columns.iter().filter(is_text).collect();
    found.sort_by_cached_key(|column| std::cmp::Reverse(column.worth_as_payee()));
    with_role(columns, Role::Payee).chain(found).collect()
}
