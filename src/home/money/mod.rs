//! Money, in whole minor units of one currency. Different currencies are never added together.

pub mod bills;
pub mod budget;
mod currency;
pub mod expenses;

pub use bills::Bill;
pub use currency::{Currency, Money};
pub use expenses::{Expense, Limit};
