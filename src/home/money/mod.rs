//! Bills, expenses and the budget. Different currencies are never added together.

pub mod balances;
pub mod bill_edits;
pub mod bills;
pub mod budget;
pub mod expense_edits;
pub mod expenses;
pub mod matching;
pub mod payees;
pub mod paying;
pub mod sharing;
pub mod statement;
pub mod statement_import;

pub use bills::Bill;
pub use expenses::{Expense, MonthlyLimit};
