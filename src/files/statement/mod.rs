//! A bank's statement, read by what its cells hold. Where the reading is not certain, the result
//! is a question, and nothing is booked.

mod amounts;
mod answers;
mod balance;
mod column;
mod currencies;
mod days;
mod direction;
mod figures;
mod meaning;
pub mod ofx;
mod reading;
pub mod table;
mod words;

pub use answers::{Answers, Choices, Question, StatementFlags, word_for};
pub use column::Role;
pub use reading::{Known, guessed_roles, read};
pub use table::Table;

/// Formats that banks also offer, and that Steward does not read.
pub fn other_format(text: &str) -> Option<&'static str> {
    let start: String = text.trim_start().chars().take(1000).collect();
    if start.starts_with("!Type:") || start.starts_with("!Account") {
        Some("QIF")
    } else if start.contains(":20:") && start.contains("\n:25:") {
        Some("MT940")
    } else if start.starts_with('<') && start.contains("xsd:camt.05") {
        Some("CAMT")
    } else {
        None
    }
}
