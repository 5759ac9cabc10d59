//! The Model Context Protocol: an rmcp handler over the catalogue, the layer that HTTP needs in
//! front of it, and a client.

pub mod cards;
pub mod client;
mod elicit;
pub mod exchange;
mod fitting;
mod handler;
mod prompts;
mod resources;
mod skills;
mod tool_list;

pub use handler::{Access, Handler};
