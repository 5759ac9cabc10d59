//! Steward: one shared brain for a household, over MCP.
//!
//! The library exists for Steward's own programs, and exports only their entry points.
//! `docs/architecture.md` is the map.

mod auth;
mod cli;
mod files;
mod guard;
mod home;
mod lambda;
mod logs;
mod mcp;
mod net;
mod outside;
mod planner;
mod store;
mod tools;
mod web;

pub use cli::run_cli;
pub use lambda::{serve_mcp, serve_planner, serve_tick};
