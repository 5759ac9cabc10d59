//! Bills, expenses and the budget. Different currencies are never added together.

pub mod bills;
pub mod budget;
pub mod expenses;

pub use bills::Bill;
pub use expenses::{Expense, MonthlyLimit};
