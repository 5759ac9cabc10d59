//! The one integration-test binary. It drives the built programs from outside, on loopback.
#![expect(
    clippy::unwrap_used,
    clippy::panic,
    clippy::indexing_slicing,
    reason = "a test fails by panicking"
)]

mod assistant;
mod catalogue;
mod console;
mod deletion;
mod dinner;
mod dynamo;
mod elicitation;
mod endpoint;
mod energy;
mod exports;
mod family;
mod food;
mod guard;
mod history;
mod house;
mod import;
mod inbox;
mod jobs;
mod lambda;
mod layers;
mod look_ups;
mod money;
mod oauth;
mod planner;
mod released;
mod reminders;
mod restock;
mod screens;
mod serving;
mod speech;
mod statements;
mod storage;
mod support;
mod undo;
mod upgrade;
