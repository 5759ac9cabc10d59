//! Tests of the whole catalogue through the real guard and jobs, in this process and on a clock
//! that they move themselves. [`home::Home`] is what most of them start from.

mod ageing;
mod coming_home;
mod energy;
mod flaky;
mod foods;
mod home;
mod pinning;
mod property;
mod rules;
mod shopping;
mod simulation;
mod storage;
