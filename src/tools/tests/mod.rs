//! Tests of the whole catalogue through the real guard and jobs, in this process and on a clock
//! that they move themselves. [`home::Home`] is what most of them start from.

mod energy;
mod flaky;
mod foods;
mod home;
mod pinning;
mod property;
mod rules;
mod simulation;
mod storage;
