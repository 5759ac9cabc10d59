//! Quantities, money, dates, repeats, text, errors and limits. Nothing here knows of households.

pub mod dates;
pub mod error;
pub mod forgotten;
mod fraction;
pub mod hash;
pub mod limits;
pub mod money;
pub mod paging;
pub mod quantity;
pub mod repeat;
pub mod repeat_words;
pub mod speech;
mod spelling;
pub mod text;
pub mod times;
pub mod work;

pub use error::{Code, Error, ErrorKind, Result};
pub use quantity::Quantity;
pub use speech::Answer;
