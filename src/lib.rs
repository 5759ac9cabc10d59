//! Steward: one shared brain for a household, over MCP.
//!
//! The library exists for Steward's own programs, and exports only their entry points. Those are
//! not async, since a future is compiled again, with all that it awaits, in each program that polls
//! it. `docs/architecture.md` is the map.

mod auth;
mod cli;
mod files;
mod foods;
#[cfg(any(test, fuzzing))]
mod fuzzing;
mod guard;
mod home;
mod jobs;
#[cfg(feature = "aws")]
mod lambda;
mod logs;
mod mcp;
mod net;
mod outside;
mod plan;
mod planner;
mod store;
mod tools;
mod values;
mod web;

pub use cli::run_cli;
#[cfg(fuzzing)]
pub use fuzzing::fuzz;
#[cfg(feature = "aws")]
pub use lambda::{serve_mcp, serve_planner, serve_tick};
