//! Money, in whole minor units of one currency.

mod currency;

pub use currency::{Currency, Money};
