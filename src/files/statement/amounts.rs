//! Which column, or pair of columns, has what each transaction moved.

use super::{
    answers::Question,
    balance::{self, Proof},
    column::{Column, Content, Role, with_role},
    days::keep_best,
    figures::Direction,
    words::List,
};
use crate::values::{Result, speech};

pub struct Amounts<'a> {
    pub columns: Vec<&'a Column<'a>>,
    pub by_row: Vec<Option<i64>>,
    /// The file itself says which way each went, and `by_row` is negative for money out.
    pub is_directed: bool,
    pub proof: Option<Proof>,
}

pub fn count_of(amounts: &[Option<i64>], sign: i64) -> usize {
    amounts
        .iter()
        .flatten()
        .filter(|amount| amount.signum() == sign)
        .count()
}

/// A column of money out may be written with or without minus signs. The odd one out is a reversal.
fn sizes(column: &Column) -> Vec<Option<i64>> {
    let numbers = column.numbers();
    let usual_sign = if count_of(&numbers, -1) > count_of(&numbers, 1) {
        -1
    } else {
        1
    };
    numbers
        .into_iter()
        .map(|number| Some(number? * usual_sign))
        .collect()
}

impl<'a> Amounts<'a> {
    fn single(column: &'a Column<'a>) -> Self {
        let mut by_row = column.numbers();
        let has_minus = count_of(&by_row, -1) > 0;
        let has_bare = column.figures().flatten().any(|figure| !figure.has_plus);
        let mark = |figure: super::figures::Figure| {
            let by_plus = (figure.has_plus && has_bare && !has_minus).then_some(Direction::In);
            figure.direction.or(by_plus)
        };
        let marks: Vec<Option<Direction>> = column.figures().map(|figure| mark(figure?)).collect();
        let is_directed = marks.iter().any(Option::is_some);
        if is_directed {
            // A bank that marks one direction leaves the other bare.
            let marks_only_out = !marks.contains(&Some(Direction::In));
            let bare = if marks_only_out {
                Direction::In
            } else {
                Direction::Out
            };
            for (amount, mark) in by_row.iter_mut().zip(marks) {
                *amount = amount.map(|amount| amount.abs() * mark.unwrap_or(bare).sign());
            }
        }
        Self {
            columns: vec![column],
            by_row,
            is_directed,
            proof: None,
        }
    }

    fn pair(out: Option<&'a Column<'a>>, into: Option<&'a Column<'a>>) -> Self {
        let columns: Vec<&Column> = out.into_iter().chain(into).collect();
        let rows = columns.first().map_or(0, |column| column.cells.len());
        let side = |column: Option<&Column>| column.map_or_else(|| vec![None; rows], sizes);
        let net = |(out, into): (Option<i64>, Option<i64>)| {
            out.or(into).map(|_| into.unwrap_or(0) - out.unwrap_or(0))
        };
        Self {
            is_directed: columns.iter().all(|column| column.role.is_some()),
            columns,
            by_row: side(out).into_iter().zip(side(into)).map(net).collect(),
            proof: None,
        }
    }

    fn rows_filled(&self) -> usize {
        count_of(&self.by_row, 1) + count_of(&self.by_row, -1)
    }

    fn has_same_sizes(&self, other: &Self) -> bool {
        let size = |amount: &Option<i64>| amount.unwrap_or(0).abs();
        self.by_row
            .iter()
            .map(size)
            .eq(other.by_row.iter().map(size))
    }
}

/// Each has figures, and never in the same row.
fn take_turns(one: &Column, other: &Column) -> bool {
    let filled = |column: &Column| -> Vec<bool> {
        column
            .numbers()
            .iter()
            .map(|number| number.unwrap_or(0) != 0)
            .collect()
    };
    let (one, other) = (filled(one), filled(other));
    one.contains(&true)
        && other.contains(&true)
        && !one.iter().zip(&other).any(|(one, other)| *one && *other)
}

fn named<'a>(columns: &'a [Column<'a>]) -> Vec<Amounts<'a>> {
    let mut found: Vec<Amounts> = with_role(columns, Role::Amount)
        .map(Amounts::single)
        .collect();
    let mut outs = with_role(columns, Role::Out);
    let mut ins = with_role(columns, Role::In);
    loop {
        match (outs.next(), ins.next()) {
            (None, None) => return found,
            (out, into) => found.push(Amounts::pair(out, into)),
        }
    }
}

fn unnamed<'a>(columns: &'a [Column<'a>]) -> Vec<Amounts<'a>> {
    let holding = |content: Content| -> Vec<&Column> {
        columns
            .iter()
            .filter(|column| column.role.is_none() && column.content == content)
            .collect()
    };
    let mut numeric = holding(Content::Money);
    if numeric.is_empty() {
        numeric = holding(Content::WholeNumbers);
    }
    let mut found = Vec::new();
    let mut rest = numeric.into_iter().peekable();
    while let Some(column) = rest.next() {
        found.push(match rest.next_if(|next| take_turns(column, next)) {
            Some(next) => Amounts::pair(Some(column), Some(next)),
            None => Amounts::single(column),
        });
    }
    found
}

pub fn fees(columns: &[Column]) -> Vec<Option<i64>> {
    let mut fee_columns = columns
        .iter()
        .filter(|column| column.role == Some(Role::Fee));
    fee_columns.next().map(Column::numbers).unwrap_or_default()
}

pub fn find<'a>(columns: &'a [Column<'a>], is_newest_first: Option<bool>) -> Result<Amounts<'a>> {
    let mut found = named(columns);
    let has_names = !found.is_empty();
    if !has_names {
        found = unnamed(columns);
    }
    let changes = balance::possible_changes(columns, is_newest_first);
    let fees = fees(columns);
    for amounts in &mut found {
        let of_others = changes
            .iter()
            .filter(|changes| amounts.columns.iter().all(|own| own.at != changes.column));
        let proofs = of_others.map(|changes| Proof::of(&amounts.by_row, &fees, changes));
        amounts.proof = proofs
            .filter(Proof::holds)
            .rev()
            .max_by_key(|proof| proof.agreeing);
    }
    keep_best(&mut found, |amounts| {
        amounts.proof.as_ref().map(|proof| proof.agreeing)
    });
    let fullest = found.iter().map(Amounts::rows_filled).max().unwrap_or(0);
    found.retain(|amounts| amounts.rows_filled() * 5 >= fullest * 4);
    keep_best(&mut found, |amounts| {
        amounts
            .columns
            .iter()
            .any(|column| column.words.has(List::TotalHeading))
    });
    // Of "Amount" and "Amount EUR", the second is what reached the account.
    keep_best(&mut found, |amounts| {
        super::currencies::named_in(amounts.columns.iter().map(|column| column.heading)).is_some()
    });
    let are_alike = found
        .iter()
        .all(|one| found.iter().all(|other| one.has_same_sizes(other)));
    if are_alike || !has_names {
        keep_best(&mut found, |amounts| {
            amounts.is_directed || count_of(&amounts.by_row, -1) > 0
        });
    }
    if found.len() > 1 && !are_alike {
        let described = found
            .iter()
            .flat_map(|amounts| &amounts.columns)
            .map(|column| column.described());
        let choices = speech::choices(&described.collect::<Vec<_>>());
        return Err(Question::Column.asked(format!("The amounts could be in {choices}.")));
    }
    found
        .into_iter()
        .next()
        .ok_or_else(|| Question::Column.asked("I found no column of amounts in this statement."))
}
