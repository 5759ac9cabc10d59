//! `shopping_record`: coming home. One plan takes the lines off the list, stocks the pantry, keeps
//! the prices and records the cost.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    lines::{Line, Listed},
    receipts,
    shopping::{Bought, Shopping},
    stores::Store,
    struck::Struck,
};
use crate::{
    foods::{
        receipt::{self, Receipt},
        spoken,
        unit::Amount,
    },
    home::{
        household::{Edits, Household},
        money::expense_edits::{self, ExpenseEdit},
    },
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Error, Quantity, Result, dates, hash, limits, money::Money, speech, text},
};

/// Two years of weekly shops, and as many small ones.
const TRIPS_KEPT: usize = 200;
const RECEIPT_CHARS: usize = 50_000;

/// Enough of a trip to know it if it is recorded again.
#[derive(Serialize, Deserialize)]
pub struct Trip {
    pub date: Date,
    fingerprint: String,
    /// The lines of its receipt that nobody has explained yet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
}

impl Entry for Trip {
    const KIND: &str = "trip";
    const DOC: Doc = Doc::Habits;
    const LIMIT: Limit = Limit::AtMost(TRIPS_KEPT, "trips");
    const UNDO: Undo = Undo::Whole;
    const BACKUP_FORMAT: u32 = 2;

    /// What was bought and paid is in other entries, with their own gates.
    fn gate(_: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(Requirement::NONE)
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        limits::at_most(self.unread.len(), limits::EDITS, "unread lines")?;
        for line in &self.unread {
            text::check_stored(line, super::habits::NOTE_CHARS)?;
        }
        entry::check_key(key, &self.fingerprint)
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        format!("shopping on {}", self.date)
    }

    fn state(&self) -> String {
        match self.unread.len() {
            0 => "recorded".to_owned(),
            count => format!("recorded, with {} unread", speech::count(count, "line")),
        }
    }

    fn view(&self) -> Value {
        serde_json::json!({ "date": self.date, "unread": self.unread })
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub name: String,
    pub quantity: Option<f64>,
    pub unit: Option<String>,
    pub price: Option<f64>,
    pub location: Option<String>,
    /// A list line it replaced, or an unread receipt line
    pub instead_of: Option<String>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Homecoming {
    /// All on the list, or on the store's
    pub everything: Option<bool>,
    pub except: Option<Vec<String>>,
    pub items: Option<Vec<Item>>,
    /// Pasted text
    pub receipt: Option<String>,
    pub store: Option<String>,
    pub date: Option<String>,
    pub total: Option<f64>,
    pub paid_by: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Recorded {
    /// Lines of the receipt that are in neither the list nor the pantry.
    unread: Vec<String>,
}

fn check(input: &Homecoming) -> Result<()> {
    let is_everything = input.everything == Some(true);
    let has_items = input.items.as_ref().is_some_and(|items| !items.is_empty());
    if !is_everything && input.except.is_some() {
        return Err(Error::invalid(
            "Exceptions go with everything. Say that you got everything except those.",
        ));
    }
    if !is_everything && !has_items && input.receipt.is_none() {
        return Err(Error::invalid(
            "Tell me what was bought: everything on the list, some items, or a receipt.",
        ));
    }
    if is_everything && input.receipt.is_some() {
        return Err(Error::invalid(
            "A receipt says what was bought. Give it, or say everything, but not both.",
        ));
    }
    let pasted = input.receipt.as_deref().unwrap_or_default();
    limits::at_most(pasted.len(), RECEIPT_CHARS, "characters in a receipt")?;
    limits::at_most(
        input.except.as_ref().map_or(0, Vec::len),
        limits::EDITS,
        "exceptions",
    )
}

/// The same for the same receipt, whatever was pasted around it, and for the same trip told twice on one day.
fn fingerprint(input: &Homecoming, date: Date, today: Date) -> Result<Option<String>> {
    let told = match (&input.receipt, input.total) {
        (Some(pasted), _) => {
            let read = Receipt::read(pasted);
            let lines: Vec<_> = read
                .items
                .iter()
                .map(|item| (text::key(&item.printed), item.price))
                .collect();
            let day = receipt::date_in(pasted, today).or(input.date.as_ref().map(|_| date));
            entry::encode(&(lines, read.total, day))?
        }
        (None, Some(total)) => entry::encode(&(
            &input.items,
            &input.except,
            input.store.as_deref().map(text::key),
            date,
            total,
        ))?,
        (None, None) => return Ok(None),
    };
    Ok(Some(hash::fingerprint(told.get().as_bytes())))
}

fn remember(home: &mut Household, trip: &Trip) -> Result<()> {
    let trips = home.all::<Trip>()?;
    if let Some(oldest) = trips
        .iter()
        .min_by_key(|trip| trip.date)
        .filter(|_| trips.len() >= TRIPS_KEPT)
    {
        home.take::<Trip>(&oldest.fingerprint)?;
    }
    home.put(&trip.fingerprint, trip)
}

/// If `printed` is an unread line of an earlier receipt, takes it off that trip and returns its day.
fn explain(home: &mut Household, printed: &str) -> Result<Option<Date>> {
    let mut day = None;
    for mut trip in home.all::<Trip>()? {
        let count = trip.unread.len();
        trip.unread
            .retain(|line| text::key(line) != text::key(printed));
        if trip.unread.len() < count {
            day = day.max(Some(trip.date));
            home.put(&trip.fingerprint, &trip)?;
        }
    }
    Ok(day)
}

/// One trip, as it is being recorded.
pub(super) struct Unpacking {
    pub shopping: Shopping,
    pub date: Date,
    /// The names of what has been put away.
    pub stocked: Vec<String>,
}

impl Unpacking {
    /// Puts one thing away, and takes its lines off the list.
    pub fn unpack(&mut self, home: &mut Household, mut bought: Bought) -> Result<()> {
        let lines = self.shopping.lines_met_by(&bought.listed.food);
        // With no amount given, it is what the list said to buy.
        bought.was_asked_for = lines.iter().any(|listed| listed.line.wanted);
        let is_as_listed = bought.listed.line.amount.is_none() && !lines.is_empty();
        self.stocked.push(bought.listed.line.name.clone());
        for listed in &lines {
            match self.shopping.still_wanted(listed, &bought.listed) {
                Some(rest) => self.shopping.list.save(home, Some(&listed.line), rest)?,
                None => self.shopping.list.take(home, &listed.line)?,
            }
        }
        if lines.is_empty() && bought.price.is_some() {
            self.shopping.forget_unpriced(home, &mut bought)?;
        }
        if !is_as_listed {
            return self.shopping.stock(home, bought);
        }
        for listed in lines {
            let name = bought.listed.line.name.clone();
            let as_listed = Listed {
                line: Line {
                    name,
                    ..listed.line
                },
                food: bought.listed.food.clone(),
            };
            let price = bought.price.take();
            self.shopping.stock(
                home,
                Bought {
                    listed: as_listed,
                    price,
                    ..bought.clone()
                },
            )?;
        }
        Ok(())
    }

    fn unpack_item(&mut self, home: &mut Household, item: &Item) -> Result<()> {
        let name = text::name(&item.name)?;
        let quantity = item.quantity.map(Quantity::positive).transpose()?;
        let quantity = quantity.or(item.unit.as_ref().map(|_| 1.into()));
        let amount = quantity
            .map(|quantity| Amount::given(quantity, item.unit.as_deref().unwrap_or_default()));
        let mut bought = Bought::of(&self.shopping.foods, name, amount.transpose()?, self.date);
        bought.price = item
            .price
            .map(|price| Money::new(price, &home.settings.currency))
            .transpose()?;
        bought.location = item.location.as_deref().map(text::name).transpose()?;
        if let Some(other) = item.instead_of.as_deref().map(text::name).transpose()? {
            self.substitute(home, &mut bought, &other)?;
        }
        self.unpack(home, bought)
    }

    fn substitute(&mut self, home: &mut Household, bought: &mut Bought, other: &str) -> Result<()> {
        let Listed { line, food } = &mut bought.listed;
        if let Some(day) = explain(home, other)? {
            bought.date = day;
            return self
                .shopping
                .habits
                .change(home, &line.name, food, |habit| habit.learn_till_name(other));
        }
        for replaced in self.shopping.list.pick(&self.shopping.foods, other)? {
            Struck::note(home, &replaced.line, Some(&line.name))?;
            self.shopping.list.take(home, &replaced.line)?;
            if line.amount.is_none() {
                *line = Line {
                    name: line.name.clone(),
                    ..replaced.line
                };
            }
        }
        Ok(())
    }

    /// What "everything" means.
    fn lines_bought(&self, except: &[String], store: Option<&Store>) -> Result<Vec<Listed>> {
        let Shopping { list, foods, .. } = &self.shopping;
        let mut lines = list.lines.clone();
        for name in except {
            let left = list.pick(foods, &text::name(name)?);
            let left = left.map_err(|error| error.within("Nothing was done"))?;
            lines.retain(|listed| {
                left.iter()
                    .all(|own| own.food.identity != listed.food.identity)
            });
        }
        lines.retain(|listed| {
            listed.line.checked
                || store.is_none_or(|store| store.sells(self.shopping.store_of(listed)))
        });
        Ok(lines)
    }

    /// Leaves alone the lines that an item has already answered, wholly or in part.
    fn unpack_the_list(&mut self, home: &mut Household, lines: Vec<Listed>) -> Result<()> {
        for listed in lines {
            let now = home.get::<Line>(&listed.line.key())?;
            if now.is_some_and(|now| now.amount == listed.line.amount) {
                self.stocked.push(listed.line.name.clone());
                self.shopping.list.take(home, &listed.line)?;
                let date = listed.line.checked_on.unwrap_or(self.date).min(self.date);
                self.shopping.stock(home, Bought::as_listed(listed, date))?;
            }
        }
        Ok(())
    }
}

fn record_cost(
    home: &mut Household,
    total: f64,
    date: Date,
    store: Option<String>,
    paid_by: Option<String>,
) -> Result<()> {
    let expense = ExpenseEdit {
        amount: Some(total),
        category: Some("groceries".to_owned()),
        date: Some(date.to_string()),
        note: store,
        paid_by,
        ..ExpenseEdit::default()
    };
    expense_edits::update(
        home,
        Edits {
            edits: vec![expense],
        },
    )
    .map(drop)
}

fn say(home: &mut Household, unpacking: &Unpacking, unread: &[String]) {
    let left: Vec<&String> = unpacking
        .shopping
        .list
        .lines
        .iter()
        .map(|listed| &listed.line.name)
        .collect();
    if !left.is_empty() {
        home.remark(format!("The list still has {}.", speech::some(&left, 3)));
    }
    if !unread.is_empty() {
        let quoted: Vec<String> = unread
            .iter()
            .map(|line| text::quoted(&line.replace(['[', ']', '{', '}', '`'], "")))
            .collect();
        home.stress(format!(
            "I couldn't read {}. Tell me what that was, and I'll remember.",
            speech::some(&quoted, 3)
        ));
    }
}

/// A trip that is told again can still explain the lines that were not read.
fn record_again(
    home: &mut Household,
    mut unpacking: Unpacking,
    mut trip: Trip,
    items: Vec<Item>,
) -> Result<Recorded> {
    for item in items {
        let is_it =
            |line: &String| item.instead_of.as_deref().map(text::key) == Some(text::key(line));
        if trip.unread.iter().any(is_it) {
            trip.unread.retain(|line| !is_it(line));
            unpacking.unpack_item(home, &item)?;
            home.did(("put away", "put away"), &item.name, "");
        }
    }
    let day = dates::spoken(trip.date, home.today());
    home.remark(format!(
        "That is the shopping from {}, which I have recorded already.",
        day.trim_start_matches("on ")
    ));
    Ok(Recorded {
        unread: trip.unread,
    })
}

pub fn record(home: &mut Household, input: Homecoming) -> Result<Recorded> {
    check(&input)?;
    let today = home.today();
    let printed_date = input
        .receipt
        .as_deref()
        .and_then(|pasted| receipt::date_in(pasted, today));
    let date = input
        .date
        .as_deref()
        .map(|date| home.date(date))
        .transpose()?;
    let date = date.or(printed_date).unwrap_or(today);
    if date > today {
        return Err(Error::invalid(
            "That day is still to come. Give the day of the shopping.",
        ));
    }
    let mut unpacking = Unpacking {
        shopping: Shopping::of(home)?,
        date,
        stocked: Vec::new(),
    };
    let fingerprint = fingerprint(&input, date, today)?;
    if let Some(trip) = fingerprint
        .as_ref()
        .map(|own| home.get::<Trip>(own))
        .transpose()?
        .flatten()
    {
        return record_again(home, unpacking, trip, input.items.unwrap_or_default());
    }
    let mut whole_list = Vec::new();
    let store = input
        .store
        .as_deref()
        .map(|name| Store::named(home, name))
        .transpose()?;
    if input.everything == Some(true) {
        whole_list = unpacking.lines_bought(&input.except.unwrap_or_default(), store.as_ref())?;
    }
    let mut items = input.items.unwrap_or_default();
    let mut read = receipts::Read::default();
    if let Some(pasted) = &input.receipt {
        read = receipts::unpack(home, &mut unpacking, pasted, &mut items)?;
    }
    if !items.is_empty() {
        limits::each_named_edit(
            items,
            |item| Some(&item.name),
            |item| unpacking.unpack_item(home, &item),
        )?;
    }
    unpacking.unpack_the_list(home, whole_list)?;
    match unpacking.stocked.as_slice() {
        [] if input.receipt.is_none() => home.remark("Nothing was on the list to put away."),
        [] => {}
        few @ ([_] | [_, _] | [_, _, _]) => {
            home.did(("put away", "put away"), speech::list(few), "")
        }
        many => {
            let gist = |name: &String| spoken::gist(&unpacking.shopping.foods.food(name), name);
            let outline = speech::outline(&many.iter().map(gist).collect::<Vec<_>>());
            let count = speech::count(many.len(), "thing");
            home.did(("put away", "put away"), format!("{count}: {outline}"), "")
        }
    }

    match input.total.or(read.total).filter(|total| *total != 0.0) {
        Some(total) => record_cost(
            home,
            total,
            date,
            store.map(|store| store.name).or(read.store),
            input.paid_by,
        )?,
        None if input.receipt.is_some() || input.paid_by.is_some() => {
            home.remark("With no total, I recorded no cost.")
        }
        None => {}
    }
    if let Some(fingerprint) = fingerprint {
        remember(
            home,
            &Trip {
                date,
                fingerprint,
                unread: read.unread.clone(),
            },
        )?;
    }
    unpacking.shopping.advise_freezing(home);
    say(home, &unpacking, &read.unread);
    Ok(Recorded {
        unread: read.unread,
    })
}
