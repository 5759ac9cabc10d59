//! A fictional household to try Steward on, built by the same functions that a real one is.

use crate::home::events;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::settings_edits;
use crate::{
    home::{
        assistant::memory,
        calendar::reminder_edits,
        family::{Chore, Member},
        house::{Circuit, Routine},
        household::{Edits, Household, NoFields, Settings},
        list::groceries,
        meals::meal_edits,
        money::{bill_edits, expense_edits},
        pantry::{pantry_edits, prices},
        recipes::recipe_edits,
        world::{
            device::{Device, SIMULATED},
            state::Kind,
        },
    },
    values::{Error, Result, dates, repeat::Repeat, text},
};

/// Its title, the days until it, its start and end, its repeat, and whose it is.
type DemoEvent = (String, i64, String, String, String, String);

#[derive(Deserialize)]
struct Demo {
    members: Vec<Member>,
    recipes: Edits<recipe_edits::RecipeEdit>,
    pantry: Edits<pantry_edits::PantryEdit>,
    list: groceries::Addition,
    /// From tonight on.
    dinners: Vec<Map<String, Value>>,
    settings: settings_edits::Changes,
    devices: Vec<(String, Kind)>,
    circuits: Vec<Circuit>,
    routine: Routine,
    prices: Edits<prices::PriceEdit>,
    memories: Edits<memory::MemoryEdit>,
    /// Name, amount, and days until it is due.
    bills: Vec<(String, f64, i64)>,
    events: Vec<DemoEvent>,
    /// For tomorrow.
    reminders: Vec<(String, String)>,
    expenses: Edits<expense_edits::ExpenseEdit>,
    chores: Vec<(String, String, Vec<String>)>,
}

fn edits<T: serde::de::DeserializeOwned>(edits: Vec<Value>) -> Result<Edits<T>> {
    serde_json::from_value(json!({ "edits": edits })).map_err(Error::internal)
}

pub fn create(home: &mut Household, _: NoFields) -> Result<NoFields> {
    let demo: Demo = serde_json::from_str(include_str!("demo.json")).map_err(Error::internal)?;
    let settings = Settings {
        name: "Demo household".into(),
        timezone: "America/Los_Angeles".into(),
        demo: true,
        ..Settings::default()
    };
    home.save_settings(&settings)?;
    let today = home.today();
    for member in demo.members {
        home.put(&member.key(), &member)?;
    }
    recipe_edits::update(home, demo.recipes)?;
    pantry_edits::update(home, demo.pantry)?;
    groceries::add(home, demo.list)?;
    for (mut dinner, day) in demo.dinners.into_iter().zip(0..) {
        dinner.extend([
            ("op".into(), "set".into()),
            (
                "date".into(),
                dates::plus_days(today, day).to_string().into(),
            ),
        ]);
        meal_edits::update(home, edits(vec![dinner.into()])?)?;
    }
    settings_edits::update(home, demo.settings)?;
    for (name, kind) in demo.devices {
        let entity = format!("{SIMULATED}{}", name.to_lowercase().replace(' ', "_"));
        home.put(
            &text::key(&name),
            &Device {
                name,
                entity,
                kind,
                needs_person: false,
            },
        )?;
    }
    demo.circuits
        .iter()
        .try_for_each(|circuit| home.put(&text::key(&circuit.name), circuit))?;
    home.put(&text::key(&demo.routine.name), &demo.routine)?;
    prices::update(home, demo.prices)?;
    memory::update(home, demo.memories)?;
    let day = |days| dates::plus_days(today, days);
    let bill = |(name, amount, days): (String, f64, i64)| json!({ "op": "add", "name": name, "amount": amount, "due": day(days), "repeat": "monthly" });
    bill_edits::update(home, edits(demo.bills.into_iter().map(bill).collect())?)?;
    let reminder = |(text, time): (String, String)| json!({ "op": "add", "text": text, "at": format!("{}T{time}", day(1)) });
    reminder_edits::apply_all(
        home,
        edits(demo.reminders.into_iter().map(reminder).collect())?,
    )?;
    let event = |(title, days, start, end, repeat, member): DemoEvent| json!({ "op": "add", "title": title, "start": format!("{} {start}", day(days)), "end": end, "repeat": repeat, "members": [member] });
    events::event_edits::update(home, edits(demo.events.into_iter().map(event).collect())?)?;
    expense_edits::update(home, demo.expenses)?;
    for (name, rule, assignees) in demo.chores {
        let repeat = Some(Repeat::parse(&rule, today.into(), home.now.time_zone())?);
        let chore = Chore {
            name,
            due: Some(today),
            repeat,
            assignee: assignees.first().cloned(),
            assignees,
            ..Chore::default()
        };
        home.put(&text::key(&chore.name), &chore)?;
    }
    Ok(NoFields {})
}
