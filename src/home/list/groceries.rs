//! `groceries_get` and `groceries_add`.

use super::{habits::NOTE_CHARS, shopping::Shopping, stores::Store};
use crate::home::{
    family::allergy::Checker,
    household::{AllergyWarning, FoundIn},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lines::{Line, LineView, Listed};
use crate::{
    foods::{
        ingredient::Ingredient,
        plurals,
        unit::{Amount, Dimension, Unit},
    },
    home::household::{Household, NoFields},
    values::{Answer, Error, Quantity, Result, limits, paging, speech, text},
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Page {
    store: Option<String>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Groceries {
    items: Vec<LineView>,
    /// Lines on every page together.
    total: usize,
    next_cursor: Option<String>,
    allergy_warnings: Vec<AllergyWarning>,
}

/// A short list is read out in the order of the aisles. A long one gives its shape.
fn say_lines(shopping: &Shopping, lines: &[&Listed]) -> String {
    const READ_OUT: usize = 10;
    if lines.len() <= READ_OUT {
        let phrases: Vec<String> = lines.iter().map(|listed| shopping.spoken(listed)).collect();
        let all = speech::some(&phrases, READ_OUT);
        if speech::word_count(&all) <= limits::SPOKEN_LIST_WORDS {
            return all;
        }
    }
    speech::outline(&lines.iter().map(|listed| listed.gist()).collect::<Vec<_>>())
}

pub fn say_list(shopping: &Shopping, store: Option<&Store>) -> String {
    let lines = shopping.walk(store);
    let mut open = lines.clone();
    open.retain(|listed| !listed.line.checked);
    let list = store.map_or("The list".to_owned(), |store| {
        format!("The list for {}", store.name)
    });
    match (open.len(), lines.len()) {
        (_, 0) if store.is_none() => "The shopping list is empty.".into(),
        (_, 0) => format!("{list} is empty."),
        (0, _) => "Everything on the list is checked off, and ready to be put away.".into(),
        (count, _) => format!(
            "{list} has {} to buy: {}.",
            speech::count(count, "thing"),
            say_lines(shopping, &open)
        ),
    }
}

pub fn get(home: &Household, input: Page) -> Result<Answer<Groceries>> {
    let checker = Checker::of(home)?;
    let shopping = Shopping::of(home)?;
    let store = input
        .store
        .as_deref()
        .map(|name| Store::named(home, name))
        .transpose()?;
    let mut lines = shopping.walk(store.as_ref());
    lines.sort_by_key(|listed| listed.line.checked);
    let spoken = say_list(&shopping, store.as_ref());
    let total = lines.len();
    let bytes_of = |listed: &&Listed| paging::json_bytes(&shopping.shown(listed));
    let (lines, next_cursor) = paging::page_of_large(lines, input.cursor.as_deref(), bytes_of)?;
    let items = lines.iter().map(|listed| shopping.shown(listed)).collect();
    let findings = checker.foods(lines.iter().map(|listed| &listed.line.name), &FoundIn::List);
    Ok(Answer {
        spoken: findings.spoken_after(spoken),
        fields: Groceries {
            allergy_warnings: findings.listed(),
            items,
            total,
            next_cursor,
        },
    })
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Addition {
    pub name: Option<String>,
    /// Only if they said one
    pub quantity: Option<f64>,
    pub unit: Option<String>,
    /// Instead of name: text such as "2 l milk"
    pub lines: Option<Vec<String>>,
    /// Remembered for next time, as is note
    pub store: Option<String>,
    pub note: Option<String>,
}

/// Something to buy. With no unit it means the listed line's, if that is counted, and otherwise each.
pub struct Wish {
    pub name: String,
    pub quantity: Option<Quantity>,
    pub unit: Option<Unit>,
    pub size: Option<Amount>,
}

impl Wish {
    pub fn given(name: &str, quantity: Option<f64>, unit: Option<&str>) -> Result<Self> {
        let quantity = quantity.map_or(Ok(1.into()), Quantity::positive)?;
        let amount = Amount::given(quantity, unit.unwrap_or_default())?;
        Ok(Self {
            name: text::name(name)?,
            quantity: Some(amount.quantity),
            unit: unit.map(|_| amount.unit),
            size: None,
        })
    }

    /// A line of text. What a shopper adds to a name, such as "large" or "sliced", matters here and is kept.
    pub fn written(line: &str) -> Result<Self> {
        let line = text::line(line, limits::INGREDIENT_CHARS, "line")?;
        if line
            .strip_prefix(['-', '−'])
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        {
            return Err(Error::invalid(format!(
                "{} has a negative quantity. Give one above zero.",
                text::quoted(&line)
            )));
        }
        let (stated, name) = Ingredient::split_amount(&line);
        let quantity = stated
            .most
            .or(stated.quantity)
            .map(Quantity::checked)
            .transpose()?;
        // "Eggs" does not mean one egg.
        let is_plural = name.ends_with('s') && plurals::comes_in_pieces(&name);
        let is_hedged = quantity.is_none()
            && (stated.unit.is_some() || is_plural || line.to_lowercase().starts_with("some "));
        let is_vague = is_hedged
            || stated
                .unit
                .as_ref()
                .is_some_and(|unit| unit.dimension() == Dimension::Vague);
        Ok(Self {
            name: text::name(if name.is_empty() { &line } else { &name })?,
            quantity: (!is_vague).then(|| quantity.unwrap_or_else(|| 1.into())),
            unit: stated.unit,
            size: stated.size,
        })
    }
}

impl Shopping {
    pub fn add(&mut self, home: &mut Household, wish: Wish) -> Result<()> {
        let food = self.foods.food(&wish.name);
        let mut same: Vec<Listed> = self
            .list
            .lines
            .iter()
            .filter(|listed| listed.food.identity == food.identity)
            .cloned()
            .collect();
        let usual = same
            .iter()
            .filter_map(|listed| listed.line.amount.as_ref())
            .find(|a| a.unit.dimension() == Dimension::Count);
        let unit = wish
            .unit
            .or_else(|| usual.map(|amount| amount.unit.clone()))
            .unwrap_or_default();
        let amount = wish.quantity.map(|quantity| Amount { quantity, unit });
        let name = same
            .first()
            .map_or(wish.name, |listed| listed.line.name.clone());
        for bought in same.extract_if(.., |listed| listed.line.checked) {
            self.put_away(home, &bought)?;
        }
        let line = Line {
            name,
            amount,
            size: wish.size,
            wanted: true,
            ..Line::default()
        };
        let listed = Listed { line, food };
        home.did(("add", "added"), listed.line.spoken(), "to the list");
        home.in_short(listed.gist());
        self.merge(home, same, listed)
    }

    /// Remembers where a food is bought, or a note about it. Empty text takes either away.
    pub fn remember(
        &mut self,
        home: &mut Household,
        name: &str,
        store: Option<&str>,
        note: Option<&str>,
    ) -> Result<()> {
        if store.is_none() && note.is_none() {
            return Ok(());
        }
        let store = store
            .map(|given| Store::remember(home, given))
            .transpose()?;
        let note = match note.map(str::trim) {
            Some("") => Some(None),
            Some(note) => Some(Some(text::line(note, NOTE_CHARS, "note")?)),
            None => None,
        };
        self.habits
            .change(home, name, &self.foods.food(name), |habit| {
                habit.store = store.unwrap_or(habit.store.take());
                habit.note = note.unwrap_or(habit.note.take());
            })
    }
}

pub fn add(home: &mut Household, input: Addition) -> Result<NoFields> {
    let mut shopping = Shopping::of(home)?;
    let mut add = |home: &mut Household, wish: Wish| {
        shopping.remember(
            home,
            &wish.name,
            input.store.as_deref(),
            input.note.as_deref(),
        )?;
        shopping.add(home, wish)
    };
    match (&input.name, &input.lines) {
        (Some(name), None) => add(
            home,
            Wish::given(name, input.quantity, input.unit.as_deref())?,
        )?,
        (None, Some(lines)) if input.quantity.is_none() && input.unit.is_none() => {
            let lines = lines
                .iter()
                .flat_map(|text| text.lines())
                .filter(|line| !line.trim().is_empty());
            let lines = lines.map(str::to_owned).collect();
            limits::each_named_edit(
                lines,
                |line| Some(line),
                |line| add(home, Wish::written(&line)?),
            )?;
        }
        _ => {
            return Err(Error::invalid(
                "Tell me what to add: either one name with its amount, or lines of text.",
            ));
        }
    }
    Ok(NoFields {})
}
