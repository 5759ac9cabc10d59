//! What a person can say about a statement, and the questions that Steward asks when it is unsure.

use std::collections::BTreeMap;

use clap::{Args, ValueEnum};

use super::column::Role;
use crate::{
    files::cells::{DateOrder, DecimalMark, Dialect},
    home::money::statement::Choice,
    values::{Error, Result, money::Currency, text},
};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Sign {
    Negative,
    Positive,
}

#[derive(Args, Clone, Default)]
#[command(
    next_help_heading = "For a bank statement; all but the last two are remembered for that bank"
)]
pub struct StatementFlags {
    /// Which amounts are spending: negative for most banks, positive for most cards
    #[arg(long, value_enum, value_name = "SIGN")]
    spending: Option<Sign>,
    /// What a column holds, by its number or heading, such as 3=amount; may be repeated
    ///
    /// The roles are date, payee, amount, out, in, direction, fee, balance, status, currency, category and ignore.
    #[arg(long, value_name = "COLUMN=ROLE")]
    column: Vec<String>,
    /// The word in the direction column that means money going out
    #[arg(long, value_name = "WORD")]
    spending_word: Option<String>,
    /// The currency of a statement that does not name it [default: the household's]
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// Lines of the file to leave out
    #[arg(long, value_name = "LINE", value_delimiter = ',')]
    leave_out: Vec<u64>,
    /// Lines to count that were taken for a transfer, for income or for an expense that you had
    #[arg(long, value_name = "LINE", value_delimiter = ',')]
    count: Vec<u64>,
}

/// What a person chose for single lines.
pub type Choices = BTreeMap<u64, Choice>;

impl StatementFlags {
    pub fn choices(&self) -> Choices {
        let counted = self.count.iter().map(|line| (*line, Choice::Count));
        counted
            .chain(self.leave_out.iter().map(|line| (*line, Choice::LeaveOut)))
            .collect()
    }
}

#[derive(Clone, Copy, PartialEq, strum::EnumIter)]
pub enum Question {
    Column,
    Spending,
    SpendingWord,
    DateOrder,
    DecimalMark,
    Currency,
}

impl Question {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Column => "--column",
            Self::Spending => "--spending",
            Self::SpendingWord => "--spending-word",
            Self::DateOrder => "--date-order",
            Self::DecimalMark => "--decimal-mark",
            Self::Currency => "--currency",
        }
    }

    /// The name under which its answer is kept, and of its field in the console.
    pub fn name(self) -> &'static str {
        self.flag().trim_start_matches('-')
    }

    /// The last sentence names the flag, and the console leaves it out.
    pub fn asked(self, doubt: impl AsRef<str>) -> Error {
        let advice = match self {
            Self::Column => {
                "Say what a column holds with --column NUMBER=ROLE, where the role is date, payee, amount, out, in, direction or balance."
            }
            Self::Spending => {
                "Add --spending positive, as on most card statements, or --spending negative, as on a bank's."
            }
            Self::SpendingWord => {
                "Give the word that means money out with --spending-word, or add --spending positive if every row is spending."
            }
            Self::DateOrder => "Say which with --date-order dmy, mdy or ymd.",
            Self::DecimalMark => "Say which with --decimal-mark point or --decimal-mark comma.",
            Self::Currency => "Say which with --currency and a code such as USD.",
        };
        Error::invalid(format!("{} {advice}", doubt.as_ref())).about(self.flag())
    }
}

/// Answers by [`Question::name`], and columns' roles by [`Answers::column_name`]. The command line,
/// the console and the household's memory of a bank all give them in this form.
#[derive(Clone, Default)]
pub struct Answers(pub BTreeMap<String, String>);

pub fn word_for(choice: impl ValueEnum) -> Option<String> {
    Some(choice.to_possible_value()?.get_name().to_owned())
}

impl Answers {
    pub fn column_name(at: usize) -> String {
        format!("column-{}", at + 1)
    }

    pub fn from_flags(
        flags: &StatementFlags,
        dialect: &Dialect,
        header: &[String],
        width: usize,
    ) -> Result<Self> {
        let mut answers = BTreeMap::new();
        for (question, answer) in [
            (Question::Spending, flags.spending.and_then(word_for)),
            (Question::SpendingWord, flags.spending_word.clone()),
            (Question::Currency, flags.currency.clone()),
            (Question::DateOrder, dialect.date_order.and_then(word_for)),
            (
                Question::DecimalMark,
                dialect.decimal_mark.and_then(word_for),
            ),
        ] {
            answers.extend(answer.map(|answer| (question.name().to_owned(), answer)));
        }
        let position = |column: &str| {
            let numbered = column
                .trim()
                .parse::<usize>()
                .ok()
                .and_then(|number| number.checked_sub(1));
            let headed = || {
                header
                    .iter()
                    .position(|heading| text::key(heading) == text::key(column))
            };
            numbered.filter(|at| *at < width).or_else(headed)
        };
        for given in &flags.column {
            let (column, role) = given.rsplit_once('=').unwrap_or_default();
            let role = Role::from_str(role.trim(), true).ok().and_then(word_for);
            let Some((at, role)) = position(column).zip(role) else {
                let doubt = format!(
                    "{} is not one of the {width} columns and a role.",
                    text::quoted(given)
                );
                return Err(Question::Column.asked(doubt));
            };
            answers.insert(Self::column_name(at), role);
        }
        for at in dialect
            .ignore_column
            .iter()
            .filter_map(|column| position(column))
        {
            answers.extend(word_for(Role::Ignore).map(|role| (Self::column_name(at), role)));
        }
        Ok(Self(answers))
    }

    pub fn text(&self, question: Question) -> Option<&str> {
        self.0.get(question.name()).map(String::as_str)
    }

    fn choice<T: ValueEnum>(&self, name: &str) -> Option<T> {
        T::from_str(self.0.get(name)?, true).ok()
    }

    pub fn role(&self, at: usize) -> Option<Role> {
        self.choice(&Self::column_name(at))
    }

    pub fn spending(&self) -> Option<Sign> {
        self.choice(Question::Spending.name())
    }

    pub fn date_order(&self) -> Option<DateOrder> {
        self.choice(Question::DateOrder.name())
    }

    pub fn decimal_mark(&self) -> Option<DecimalMark> {
        self.choice(Question::DecimalMark.name())
    }

    pub fn currency(&self) -> Result<Option<Currency>> {
        let parsed = self
            .text(Question::Currency)
            .map(Currency::parse)
            .transpose();
        parsed.map_err(|error| error.about(Question::Currency.flag()))
    }

    /// These, and the earlier ones that they do not replace. Roles are replaced all together, since
    /// a new amount column must not leave an old one standing.
    pub fn over(&self, earlier: &Self) -> Self {
        let is_role = |name: &String| name.starts_with(Question::Column.name());
        let mut all = earlier.0.clone();
        if self.0.keys().any(is_role) {
            all.retain(|name, _| !is_role(name));
        }
        all.extend(self.0.clone());
        Self(all)
    }
}
