//! Tests of the whole catalogue through the real guard and jobs, in this process and on a clock that
//! they move themselves. [`home::Home`] is what most of them start from.

mod energy;
mod home;
mod pinning;
mod simulation;
