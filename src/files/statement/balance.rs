//! A running balance proves which column is the amount: from row to row it changes by just that much.

use super::{
    column::{Column, Content, Role},
    figures::Direction,
};

/// What the balance did at each row, where that can be seen.
pub struct Changes {
    pub column: usize,
    pub by_row: Vec<Option<i64>>,
}

fn balances(column: &Column) -> Vec<Option<i64>> {
    let figures = column.figures().zip(column.numbers());
    let signed = figures.map(|(figure, number)| match figure?.direction {
        Some(Direction::Out) => Some(-number?.abs()),
        _ => number,
    });
    signed.collect()
}

/// Every way in which a column could be the balance: after each row or before it, and in either
/// order of rows if the dates do not say.
pub fn possible_changes(columns: &[Column], is_newest_first: Option<bool>) -> Vec<Changes> {
    let ways = match is_newest_first {
        Some(is_newest_first) => [(is_newest_first, true), (is_newest_first, false)],
        None => [(false, true), (true, true)],
    };
    let could_be = |column: &&Column| match column.role {
        Some(role) => role == Role::Balance,
        None => matches!(column.content, Content::Money | Content::WholeNumbers),
    };
    let mut all = Vec::new();
    for column in columns.iter().filter(could_be) {
        let balances = balances(column);
        let at = |row: Option<usize>| *balances.get(row?)?;
        for (is_newest_first, is_after_the_row) in ways {
            let change = |row: usize| {
                let (above, below) = (row.checked_sub(1), Some(row + 1));
                let (earlier, later) = if is_newest_first {
                    (below, above)
                } else {
                    (above, below)
                };
                if is_after_the_row {
                    at(Some(row))?.checked_sub(at(earlier)?)
                } else {
                    at(later)?.checked_sub(at(Some(row))?)
                }
            };
            all.push(Changes {
                column: column.at,
                by_row: (0..balances.len()).map(change).collect(),
            });
        }
    }
    all
}

pub struct Proof {
    /// The balance's change at each row where it agrees with the amount.
    pub by_row: Vec<Option<i64>>,
    pub agreeing: usize,
    pub compared: usize,
}

impl Proof {
    /// A fee may come on top of the amount.
    pub fn of(amounts: &[Option<i64>], fees: &[Option<i64>], changes: &Changes) -> Self {
        let mut proof = Self {
            by_row: Vec::new(),
            agreeing: 0,
            compared: 0,
        };
        for (row, (amount, change)) in amounts.iter().zip(&changes.by_row).enumerate() {
            let fee = fees.get(row).copied().flatten().unwrap_or(0).abs();
            let pair = amount.filter(|amount| *amount != 0).zip(*change);
            let agrees = pair.is_some_and(|(amount, change)| {
                [0, fee].contains(&(change.abs() - amount.abs()).abs())
            });
            proof.compared += usize::from(pair.is_some());
            proof.agreeing += usize::from(agrees);
            proof.by_row.push(change.filter(|_| agrees));
        }
        proof
    }

    /// Banks shuffle the rows of one day, so not every row need agree.
    pub fn holds(&self) -> bool {
        self.agreeing > 0 && self.agreeing * 2 >= self.compared
    }

    /// Whether the balance rose at each row that agrees.
    pub fn rises(&self) -> impl Iterator<Item = bool> {
        self.by_row.iter().flatten().map(|change| *change > 0)
    }
}
