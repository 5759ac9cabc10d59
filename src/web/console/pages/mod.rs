//! Every page, in the order of the menu.

mod access;
pub mod activity;
pub mod approvals;
mod bills;
mod budget;
mod calendar;
mod calendars;
mod chores;
mod coming_home;
mod device;
mod devices;
mod energy;
mod event;
pub mod foods;
mod home_assistant;
pub mod import;
mod inbox;
mod ingredients;
mod kitchen;
mod meals;
mod memory;
mod missed;
pub mod more;
mod notifications;
mod orders;
mod pantry;
mod people;
pub mod photo;
mod policies;
mod recipe;
mod recipe_edit;
mod recipes;
mod rehearsal;
mod reminders;
pub mod settings;
pub mod shopping;
pub mod start;
mod statement;
mod stores;
mod tariff;
mod today;
mod week;

pub const ALL: &[&super::Page] = &[
    &today::PAGE,
    &start::PAGE,
    &missed::PAGE,
    &calendar::PAGE,
    &event::PAGE,
    &calendars::PAGE,
    &meals::PAGE,
    &week::PAGE,
    &ingredients::PAGE,
    &kitchen::PAGE,
    &recipes::PAGE,
    &recipe::PAGE,
    &recipe_edit::PAGE,
    &import::PAGE,
    &shopping::PAGE,
    &coming_home::PAGE,
    &orders::PAGE,
    &pantry::PAGE,
    &chores::PAGE,
    &reminders::PAGE,
    &bills::PAGE,
    &budget::PAGE,
    &devices::PAGE,
    &energy::PAGE,
    &memory::PAGE,
    &approvals::PAGE,
    &activity::PAGE,
    &device::PAGE,
    &notifications::PAGE,
    &settings::PAGE,
    &people::PAGE,
    &foods::PAGE,
    &policies::PAGE,
    &access::PAGE,
    &home_assistant::PAGE,
    &more::PAGE,
];

/// What nearly every page uses.
mod prelude {
    pub use maud::{Markup, html};

    pub(super) use super::super::{
        Audience, Menu, Page, Show,
        fields::{Kind, suggestions},
        flash::Flash,
        form::{Call, Form, OnPage, Posted},
        icons::Icon,
        parts::{self, empty, heading},
        typed::{Checked, Fault, Typed, address, strings},
        visit::Visit,
    };
    pub use crate::{
        home::household::Household,
        plan::Doc,
        tools::handles,
        values::{Error, Result, dates, speech, text},
    };
}
