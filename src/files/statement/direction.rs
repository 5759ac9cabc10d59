//! Which way each amount went. Banks write spending as negative, most cards as positive, and some
//! say it in a column of its own.

use std::collections::BTreeMap;

use super::{
    amounts::{Amounts, count_of},
    answers::{Answers, Question, Sign},
    balance::Proof,
    column::{Column, Content, Role, with_role},
    figures::Direction,
    meaning::RowWords,
    words::List,
};
use crate::values::{Result, speech, text};

pub struct Evidence<'a> {
    pub columns: &'a [Column<'a>],
    pub amounts: &'a Amounts<'a>,
    pub words: &'a [RowWords],
    /// What a person said just now.
    pub said: &'a Answers,
    /// That, and what they said of earlier files. Two banks can share a header, so what the file
    /// plainly shows comes before those.
    pub answers: &'a Answers,
    pub is_signed_by_standard: bool,
}

pub struct Flows {
    /// Negative for money out.
    pub by_row: Vec<Option<i64>>,
    /// What was taken for granted, for the person to check.
    pub assumption: Option<&'static str>,
}

impl Evidence<'_> {
    fn count(&self, sign: i64) -> usize {
        count_of(&self.amounts.by_row, sign)
    }

    fn is_one_signed(&self) -> bool {
        self.count(1) == 0 || self.count(-1) == 0
    }

    /// A column of two short values that nothing explains may be the direction, in words that Steward does not know.
    fn two_valued(&self) -> impl Iterator<Item = &Column<'_>> {
        self.columns.iter().filter(|column| {
            let values = column.distinct();
            let is_free_text =
                column.words.has(List::PayeeHeading) || column.words.has(List::DescriptionHeading);
            column.role.is_none()
                && matches!(column.content, Content::Text | Content::WholeNumbers)
                && !is_free_text
                && column.is_mostly_filled()
                && values.len() == 2
                && values.iter().all(|value| value.chars().count() <= 16)
        })
    }

    fn ask_for_word(column: &Column) -> crate::values::Error {
        let values: Vec<String> = column.distinct().into_iter().map(text::quoted).collect();
        let doubt = format!(
            "I can't tell whether money out is {} in {}.",
            speech::choices(&values),
            column.described()
        );
        Question::SpendingWord.asked(doubt)
    }

    /// Each row's direction, if a column gives it.
    fn marks(&self) -> Result<Option<Vec<Option<Direction>>>> {
        let named = with_role(self.columns, Role::Direction).next();
        if let Some(word) = self.answers.text(Question::SpendingWord) {
            let is_the_word = |cell: &str| cell.to_lowercase() == word.to_lowercase();
            let with_word = || {
                self.columns
                    .iter()
                    .find(|column| column.cells.iter().any(|cell| is_the_word(cell)))
            };
            let Some(column) = named.or_else(with_word) else {
                return Err(
                    Question::SpendingWord.asked(format!("No cell holds {}.", text::quoted(word)))
                );
            };
            let direction = |cell: &&str| {
                Some(
                    if is_the_word(cell) || Direction::marked(cell) == Some(Direction::Out) {
                        Direction::Out
                    } else {
                        Direction::In
                    },
                )
            };
            return Ok(Some(column.cells.iter().map(direction).collect()));
        }
        let Some(column) = named else {
            return Ok(None);
        };
        if column
            .distinct()
            .into_iter()
            .any(|value| Direction::marked(value).is_none())
        {
            return Err(Self::ask_for_word(column));
        }
        Ok(Some(
            column
                .cells
                .iter()
                .map(|cell| Direction::marked(cell))
                .collect(),
        ))
    }

    fn by_marks(&self, marks: &[Option<Direction>]) -> Vec<Option<i64>> {
        let rows = || self.amounts.by_row.iter().zip(marks);
        let usual_sign = |direction: Direction| {
            let marked = rows().filter(|(_, mark)| **mark == Some(direction));
            let signs: i64 = marked.map(|(amount, _)| amount.unwrap_or(0).signum()).sum();
            if signs < 0 { -1 } else { 1 }
        };
        let (of_out, of_in) = (usual_sign(Direction::Out), usual_sign(Direction::In));
        let flow = |(amount, mark): (&Option<i64>, &Option<Direction>)| match mark {
            // A bank that marks only one direction leaves the other blank.
            None if !marks.contains(&Some(Direction::Out)) => Some(-(*amount)?.abs()),
            None if !marks.contains(&Some(Direction::In)) => Some((*amount)?.abs()),
            None if of_out == of_in => None,
            Some(Direction::In) => Some((*amount)? * of_in),
            Some(Direction::Out) | None => Some(-(*amount)? * of_out),
        };
        rows().map(flow).collect()
    }

    /// For amounts without signs, whose balance goes both ways. The oldest row has no balance
    /// before it, so it goes the way of the rows that share its code.
    fn by_balance(&self, proof: &Proof) -> Vec<Option<i64>> {
        let signs_of_codes = |column: &Column| {
            let mut signs: BTreeMap<&str, i64> = BTreeMap::new();
            for (cell, change) in column.cells.iter().zip(&proof.by_row) {
                if let Some(change) = change
                    && *signs.entry(cell).or_insert(change.signum()) != change.signum()
                {
                    return None;
                }
            }
            Some(
                column
                    .cells
                    .iter()
                    .map(|cell| signs.get(cell).copied())
                    .collect::<Vec<_>>(),
            )
        };
        let by_code = self
            .two_valued()
            .find_map(signs_of_codes)
            .unwrap_or_default();
        let rows = self.amounts.by_row.iter().zip(&proof.by_row).enumerate();
        let flow = |(row, (amount, change)): (usize, (&Option<i64>, &Option<i64>))| {
            let sign = change.map(i64::signum).or_else(|| *by_code.get(row)?)?;
            Some((*amount)?.abs() * sign)
        };
        rows.map(flow).collect()
    }

    /// Above zero if the rows that read like wages, refunds or repayments are mostly the positive ones.
    fn sign_of_income(&self) -> i64 {
        let rows = self.amounts.by_row.iter().zip(self.words);
        let income = rows.filter(|(_, words)| words.sounds_incoming);
        income.map(|(amount, _)| amount.unwrap_or(0).signum()).sum()
    }

    /// The sign that a column of debits and credits shows spending to have. Where both have the same
    /// sign, the column is about something else, such as the kind of card.
    fn sign_by_marks(&self, marks: &[Option<Direction>]) -> Option<Sign> {
        let sign_of = |direction: Direction| {
            let marked = self
                .amounts
                .by_row
                .iter()
                .zip(marks)
                .filter(|(_, mark)| **mark == Some(direction));
            marked
                .map(|(amount, _)| amount.unwrap_or(0).signum())
                .sum::<i64>()
                .signum()
        };
        match (sign_of(Direction::Out), sign_of(Direction::In)) {
            (-1, 0 | 1) => Some(Sign::Negative),
            (1, -1) => Some(Sign::Positive),
            _ => None,
        }
    }

    fn has_negative_row(&self, is_such: impl Fn(&RowWords) -> bool) -> bool {
        let mut rows = self.amounts.by_row.iter().zip(self.words);
        rows.any(|(amount, words)| amount.unwrap_or(0) < 0 && is_such(words))
    }

    /// The sign that the file itself shows spending to have.
    fn sign_shown(&self) -> Option<Sign> {
        let (positives, negatives) = (self.count(1), self.count(-1));
        let balance_falls = |proof: &Proof| proof.rises().all(|rises| !rises);
        if negatives == 0 {
            return self
                .amounts
                .proof
                .as_ref()
                .is_some_and(balance_falls)
                .then_some(Sign::Positive);
        }
        match self.sign_of_income() {
            1.. => Some(Sign::Negative),
            ..=-1 if positives >= negatives && !self.has_negative_row(|words| words.is_wages) => {
                Some(Sign::Positive)
            }
            _ => None,
        }
    }

    /// Whether the balance rises with the amounts, as an account's does when spending is negative.
    fn balance_follows(&self) -> Option<bool> {
        let changes = self
            .amounts
            .proof
            .as_ref()?
            .by_row
            .iter()
            .zip(&self.amounts.by_row);
        Some(
            changes
                .filter_map(|(change, amount)| Some((*change)?.signum() * (*amount)?.signum()))
                .sum::<i64>()
                > 0,
        )
    }

    /// A column of short codes may tell money in from money out.
    fn has_unexplained_codes(&self) -> bool {
        self.columns.iter().any(|column| {
            let values = column.distinct();
            let are_codes = values
                .iter()
                .all(|value| value.len() <= 4 && value.to_uppercase() == *value);
            column.role.is_none()
                && column.content == Content::Text
                && values.len() > 1
                && (are_codes || column.words.has(List::DirectionHeading))
        })
    }

    fn is_usually_negative(&self) -> bool {
        let (positives, negatives) = (self.count(1), self.count(-1));
        let is_a_pair = self.amounts.columns.len() > 1;
        let has_balance = with_role(self.columns, Role::Balance).next().is_some();
        match self.balance_follows() {
            Some(false) if is_a_pair => false,
            Some(true) if is_a_pair || negatives * 2 >= positives => true,
            // A card's repayments and refunds can outnumber its purchases.
            _ if self.has_negative_row(|words| words.is_bare_payment)
                && negatives <= positives * 2 + 1 =>
            {
                false
            }
            _ if self.sign_of_income() < 0 => negatives > positives * 2,
            _ => negatives >= positives || (has_balance && negatives * 2 >= positives),
        }
    }

    /// The sign that such a file nearly always has.
    fn usual_sign(&self) -> Result<Sign> {
        let (positives, negatives) = (self.count(1), self.count(-1));
        let is_a_cards = self
            .columns
            .iter()
            .any(|column| column.words.has(List::CardHeading));
        let has_balance =
            self.amounts.proof.is_some() || with_role(self.columns, Role::Balance).next().is_some();
        if self.is_signed_by_standard {
            return Ok(Sign::Negative);
        }
        if is_a_cards && positives > negatives && self.sign_of_income() <= 0 {
            return Ok(Sign::Positive);
        }
        if negatives == 0 {
            if let Some(column) = self.two_valued().next() {
                return Err(Self::ask_for_word(column));
            }
            // A plain list of costs, as a person keeps in a spreadsheet.
            let is_headed = self
                .amounts
                .columns
                .iter()
                .all(|column| column.role.is_some());
            if is_headed
                && !has_balance
                && self.sign_of_income() == 0
                && !self.has_unexplained_codes()
            {
                return Ok(Sign::Positive);
            }
        } else if self.is_usually_negative() {
            return Ok(Sign::Negative);
        }
        Err(match self.amounts.columns.as_slice() {
            [one, other] => Question::Column.asked(format!(
                "I can't tell whether money out is in {} or {}.",
                one.described(),
                other.described()
            )),
            _ => Question::Spending.asked("I can't tell which amounts are spending."),
        })
    }

    pub fn flows(&self) -> Result<Flows> {
        let certain = |by_row| {
            Ok(Flows {
                by_row,
                assumption: None,
            })
        };
        if self.amounts.is_directed {
            return certain(self.amounts.by_row.clone());
        }
        let marks = self.marks()?;
        // A few negative amounts are reversals. With more, the signs give the direction.
        let is_signed = self.count(-1) * 2 >= self.count(1);
        if let Some(marks) = marks
            .as_ref()
            .filter(|marks| !is_signed && self.sign_by_marks(marks).is_none())
        {
            let is_by_word = self.answers.text(Question::SpendingWord).is_some();
            let assumption = is_by_word
                .then_some("I took the rows without your word for money out as money in.");
            return Ok(Flows {
                by_row: self.by_marks(marks),
                assumption,
            });
        }
        if let Some(proof) = &self.amounts.proof
            && self.is_one_signed()
            && proof.rises().any(|rises| rises)
            && proof.rises().any(|rises| !rises)
        {
            return certain(self.by_balance(proof));
        }
        let by_marks = || self.sign_by_marks(marks.as_ref()?);
        let known = self
            .said
            .spending()
            .or_else(by_marks)
            .or_else(|| self.sign_shown());
        let fits = |sign: &Sign| *sign == Sign::Negative || self.count(1) > self.count(-1);
        let sign = known
            .or(self.answers.spending().filter(fits))
            .map_or_else(|| self.usual_sign(), Ok)?;
        let (factor, assumption) = match sign {
            Sign::Negative => (1, "I took the negative amounts for spending."),
            Sign::Positive => (-1, "I took the positive amounts for spending."),
        };
        Ok(Flows {
            by_row: self
                .amounts
                .by_row
                .iter()
                .map(|amount| Some((*amount)? * factor))
                .collect(),
            assumption: Some(if self.amounts.columns.len() > 1 {
                "I took the fuller of the two columns of amounts for spending."
            } else {
                assumption
            })
            .filter(|_| {
                known.is_none()
                    && !self.is_signed_by_standard
                    && self.balance_follows() != Some(true)
            }),
        })
    }
}
