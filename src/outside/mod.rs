//! Clients for the world beyond the household.

pub mod fetch;
