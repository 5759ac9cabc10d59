//! How the household shops for each food: where, how often, and what the till calls it.
//! `groceries_suggest` is made from that.

use jiff::civil::Date;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::lines::List;
use crate::{
    foods::food::{Food, Foods},
    home::{
        family::allergy::Checker,
        household::{AllergyWarning, FoundIn, Household, NoFields},
    },
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Answer, Error, Result, dates, limits, speech, text},
};

const HABITS: usize = 3_000;
/// A purchase counts half as much after this long. Two to four months all do about as well.
const HALF_LIFE_DAYS: f64 = 90.0;
const SUGGESTIONS: usize = 20;
const TILL_NAMES: usize = 10;
pub const NOTE_CHARS: usize = 200;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Habit {
    /// As it was last bought.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub store: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Makes it a regular buy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buy_every_days: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_bought: Option<Date>,
    /// Thousandths of a purchase, each faded to what it was worth on `last_bought`.
    pub purchases: u32,
    /// The lines of receipts that a person has said are this food.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub till_names: Vec<String>,
}

impl Habit {
    fn purchases_on(&self, day: Date) -> f64 {
        let days = self
            .last_bought
            .map_or(0, |last| dates::days_between(last, day));
        f64::from(self.purchases) * 0.5_f64.powf(days as f64 / HALF_LIFE_DAYS)
    }

    pub fn note_purchase(&mut self, name: &str, day: Date) {
        if self.last_bought == Some(day) {
            return;
        }
        let latest = self.last_bought.map_or(day, |last| last.max(day));
        let one = Self {
            last_bought: Some(day),
            purchases: 1_000,
            ..Self::default()
        };
        self.purchases = (self.purchases_on(latest) + one.purchases_on(latest)).round() as u32;
        self.last_bought = Some(latest);
        if latest == day {
            name.clone_into(&mut self.name);
        }
    }

    pub fn learn_till_name(&mut self, printed: &str) {
        self.till_names
            .retain(|known| text::key(known) != text::key(printed));
        self.till_names.insert(0, printed.to_owned());
        self.till_names.truncate(TILL_NAMES);
    }

    pub fn is_due(&self, day: Date) -> bool {
        self.buy_every_days.is_some_and(|days| {
            self.last_bought
                .is_none_or(|last| dates::plus_days(last, days.into()) <= day)
        })
    }

    /// Whether a person has said anything of it, as against Steward's having only counted.
    fn is_told(&self) -> bool {
        self.store.is_some()
            || self.note.is_some()
            || self.buy_every_days.is_some()
            || !self.till_names.is_empty()
    }
}

impl Entry for Habit {
    const KIND: &str = "habit";
    const DOC: Doc = Doc::Habits;
    const LIMIT: Limit = Limit::AtMost(HABITS, "foods with a store, a note or a history");
    const UNDO: Undo = Undo::ByField(&[&["lastBought", "purchases"]]);
    const BACKUP_FORMAT: u32 = 2;

    /// A habit only ever leads to a line on the list.
    fn gate(_: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(Requirement::NONE)
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::check_stored(&self.name, limits::FOOD_NAME_CHARS)?;
        self.store.as_deref().map(text::name).transpose()?;
        limits::at_most(self.till_names.len(), TILL_NAMES, "till names for a food")?;
        for words in self.note.iter().chain(&self.till_names) {
            text::check_stored(words, NOTE_CHARS)?;
        }
        if self
            .buy_every_days
            .is_some_and(|days| !(1..=366).contains(&days))
        {
            return Err(Error::invalid(
                "A regular buy comes every 1 to 366 days. Give a number in that range, or 0 to stop it.",
            ));
        }
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let mut parts = Vec::new();
        parts.extend(self.store.iter().map(|store| format!("from {store}")));
        parts.extend(self.note.iter().map(|note| format!("“{note}”")));
        parts.extend(
            self.buy_every_days
                .map(|days| format!("bought every {}", speech::count(days as usize, "day"))),
        );
        parts.extend(
            self.till_names
                .iter()
                .map(|printed| format!("“{printed}” on a receipt")),
        );
        parts.extend(self.last_bought.map(|day| format!("last bought {day}")));
        parts.join(", ")
    }

    fn view(&self) -> Value {
        json!({ "name": self.name, "store": self.store, "note": self.note, "buyEveryDays": self.buy_every_days, "lastBought": self.last_bought })
    }
}

/// Every habit, by the identity of its food.
pub struct Habits(FxHashMap<String, Habit>);

impl Habits {
    pub fn of(home: &Workspace, foods: &Foods) -> Result<Self> {
        let habits = home.all::<Habit>()?.into_iter();
        Ok(Self(
            habits
                .map(|habit| (foods.food(&habit.name).identity, habit))
                .collect(),
        ))
    }

    pub fn get(&self, food: &Food) -> Option<&Habit> {
        self.0.get(&food.identity)
    }

    /// What is bought most often and most lately comes first.
    pub fn likeliest_first(&self, today: Date) -> Vec<&Habit> {
        let mut habits: Vec<&Habit> = self.0.values().collect();
        habits
            .sort_by_cached_key(|habit| (-(habit.purchases_on(today).round() as i64), &habit.name));
        habits
    }

    pub fn change(
        &mut self,
        home: &mut Household,
        name: &str,
        food: &Food,
        change: impl FnOnce(&mut Habit),
    ) -> Result<()> {
        let old = self.0.remove(&food.identity);
        if let Some(old) = &old {
            home.take::<Habit>(&text::key(&old.name))?;
        }
        let mut habit = old.unwrap_or_else(|| Habit {
            name: name.to_owned(),
            ..Habit::default()
        });
        change(&mut habit);
        if !habit.is_told() && habit.last_bought.is_none() {
            return Ok(());
        }
        if self.0.len() >= HABITS {
            self.forget_the_rarest(home)?;
        }
        home.put(&text::key(&habit.name), &habit)?;
        self.0.insert(food.identity.clone(), habit);
        Ok(())
    }

    fn forget_the_rarest(&mut self, home: &mut Household) -> Result<()> {
        let habits = self.likeliest_first(home.today());
        let Some(rarest) = habits
            .iter()
            .rfind(|habit| !habit.is_told())
            .map(|habit| habit.name.clone())
        else {
            return Ok(());
        };
        self.0.retain(|_, habit| habit.name != rarest);
        home.take::<Habit>(&text::key(&rarest))
    }

    /// What has been bought before and is not on the list.
    pub fn usuals(&self, foods: &Foods, list: &List, today: Date) -> Vec<&Habit> {
        let is_wanted = |habit: &&Habit| {
            let food = foods.food(&habit.name);
            let is_listed = list
                .lines
                .iter()
                .any(|listed| listed.food.identity == food.identity);
            habit.last_bought.is_some() && !is_listed && !foods.is_never_bought(&food)
        };
        let habits = self.likeliest_first(today).into_iter();
        habits.filter(is_wanted).take(SUGGESTIONS).collect()
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Suggestion {
    name: String,
    last_bought: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Suggestions {
    /// The likeliest first.
    items: Vec<Suggestion>,
    allergy_warnings: Vec<AllergyWarning>,
}

pub fn suggest(home: &Household, _: NoFields) -> Result<Answer<Suggestions>> {
    let checker = Checker::of(home)?;
    let habits = Habits::of(home, &checker.foods)?;
    let usuals = habits.usuals(
        &checker.foods,
        &List::of(home, &checker.foods)?,
        home.today(),
    );
    let names: Vec<&String> = usuals.iter().map(|habit| &habit.name).collect();
    let first: Vec<&String> = names.iter().copied().take(limits::SPOKEN_ITEMS).collect();
    let spoken = match first.as_slice() {
        [] => "I have nothing to suggest yet. I learn your usuals as you put the shopping away."
            .to_owned(),
        _ => format!(
            "You often buy {}. Shall I add any of them?",
            speech::list(&first)
        ),
    };
    let suggestion = |habit: &&Habit| Suggestion {
        name: habit.name.clone(),
        last_bought: habit
            .last_bought
            .map(|day| day.to_string())
            .unwrap_or_default(),
    };
    Ok(Answer {
        spoken: checker
            .foods(first, &FoundIn::Usuals)
            .only_certain()
            .spoken_after(spoken),
        fields: Suggestions {
            items: usuals.iter().map(suggestion).collect(),
            allergy_warnings: checker.foods(names, &FoundIn::Usuals).listed(),
        },
    })
}
