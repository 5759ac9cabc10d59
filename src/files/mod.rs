//! The files that a household brings and takes away, for the command line and the console alike.

mod cells;
mod columns;
pub mod export;
mod gathering;
mod grocy;
mod pictures;
mod recognise;
mod sheet;
mod slimming;
mod splitwise;
pub mod statement;
mod workbook;

use clap::{Args, ValueEnum};

pub use cells::Dialect;
pub use recognise::{Found, read, read_upload};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Kind {
    Recipes,
    Pantry,
    Groceries,
    Expenses,
    Calendar,
    Tariff,
    Backup,
}

/// What a person can say about a file that it does not say itself.
#[derive(Args, Default)]
pub struct Hints {
    /// What the file holds [default: recognised from the file]
    #[arg(long, value_enum)]
    pub kind: Option<Kind>,
    #[command(flatten)]
    pub dialect: Dialect,
    #[command(flatten)]
    pub statement: statement::StatementFlags,
}
