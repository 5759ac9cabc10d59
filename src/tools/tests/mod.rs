//! Tests of the whole catalogue through the real guard and jobs, in this process and on a clock
//! that they move themselves. [`home::Home`] is what most of them start from.

mod ageing;
mod budget;
mod calendar;
mod choosing;
mod coming_home;
mod cooking;
mod energy;
mod flaky;
mod foods;
mod home;
mod meals;
mod pinning;
mod property;
mod recipe_box;
mod rules;
mod shopping;
mod simulation;
mod storage;
