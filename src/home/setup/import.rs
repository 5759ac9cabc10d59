//! A whole file as one plan, so that nothing is ever half imported.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    foods::{food::Foods, reading::Draft, recipe::RecipeView},
    home::{
        events::{self, Event},
        family::Member,
        house::Tariff,
        household::Household,
        list::{groceries::Wish, shopping::Shopping},
        money::{
            Expense,
            statement::Statement,
            statement_import::{self, StatementReport},
        },
        pantry::{
            pantry_edits::{self, Op, PantryEdit},
            stock::Pantry,
        },
        recipes::storing,
    },
    plan::Doc,
    values::{
        Error, Result,
        money::{Currency, Money},
        speech, text,
    },
};

const RECIPES_SHOWN: usize = 3;

/// Something read from a file, and where in the file it was.
pub type Placed<T> = (String, T);

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Contents {
    pub recipes: Vec<Placed<Draft>>,
    pub pantry: Vec<Placed<PantryEdit>>,
    pub groceries: Vec<Placed<ListRow>>,
    pub expenses: Vec<Placed<ExpenseRow>>,
    #[serde(default)]
    pub events: Vec<Event>,
    /// By their ids.
    #[serde(default)]
    pub cancelled_events: Vec<String>,
    pub statement: Option<Statement>,
    pub tariff: Option<Tariff>,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ListRow {
    pub name: String,
    pub quantity: Option<f64>,
    pub unit: Option<String>,
    pub checked: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ExpenseRow {
    pub date: String,
    /// Negative for a refund.
    pub amount: f64,
    pub currency: Option<String>,
    pub category: Option<String>,
    pub note: Option<String>,
    /// What each person paid, less their share.
    pub nets: Vec<(String, f64)>,
    pub is_settlement: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub place: String,
    pub why: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Imported {
    /// Things in the file that the household already had.
    unchanged: usize,
    /// The first few that are new, as they were read.
    recipes: Vec<RecipeView>,
    skipped: Vec<Skipped>,
    #[serde(skip_serializing_if = "Option::is_none")]
    statement: Option<StatementReport>,
}

pub fn plan(home: &mut Household, contents: Contents) -> Result<Imported> {
    // Only the console and the command line can import.
    home.asker.is_person = true;
    let mut result = Imported {
        unchanged: 0,
        recipes: Vec::new(),
        skipped: contents.skipped,
        statement: None,
    };
    recipes(home, contents.recipes, &mut result)?;
    pantry(home, contents.pantry, &mut result)?;
    groceries(home, contents.groceries, &mut result)?;
    expenses(home, contents.expenses, &mut result)?;
    let unusable = result.skipped.len();
    if let Some(statement) = contents.statement {
        let booked = statement_import::book(home, statement)?;
        let skipped = |(line, why): (u64, &str)| Skipped {
            place: format!("Line {line}"),
            why: why.to_owned(),
        };
        result
            .skipped
            .extend(booked.skipped.into_iter().map(skipped));
        result.unchanged += booked.unchanged;
        result.statement = Some(booked.report);
    }
    events::importing::remove_cancelled(home, &contents.cancelled_events)?;
    if !contents.events.is_empty() {
        result.unchanged += events::importing::import(home, contents.events)?;
    }
    if let Some(tariff) = contents.tariff {
        let currency = home.settings.currency.clone();
        if currency != Currency::default() {
            home.warn(format!(
                "OpenEI's rates are in dollars, and I have taken them for {currency}."
            ));
        }
        tariff.save(home)?;
    }
    contents
        .warnings
        .into_iter()
        .for_each(|warning| home.warn(warning));
    if result.unchanged > 0 {
        home.remark(format!(
            "You already had {} from that file.",
            speech::count(result.unchanged, "thing")
        ));
    }
    if unusable > 0 {
        home.stress(match result.statement {
            Some(_) => format!(
                "I left out {} with no booked payment.",
                speech::count(unusable, "line")
            ),
            None => format!(
                "I left out {} that I couldn't use.",
                speech::count(unusable, "part")
            ),
        });
    }
    Ok(result)
}

/// In an export, one bad recipe is reported and the rest go on. Alone, it is the error.
fn recipes(home: &mut Household, drafts: Vec<Placed<Draft>>, result: &mut Imported) -> Result<()> {
    if drafts.is_empty() {
        return Ok(());
    }
    let is_alone = drafts.len() == 1;
    let mut seen = std::collections::BTreeMap::<String, usize>::new();
    let mut recipes = Vec::new();
    for (place, mut draft) in drafts {
        let extras = std::mem::take(&mut draft.extras);
        match draft.finish() {
            Ok(recipe) => recipes.push((recipe, extras)),
            Err(error) if is_alone => return Err(error),
            Err(error) => result.skipped.push(Skipped {
                place,
                why: error.message,
            }),
        }
    }
    storing::want_older_readings(home, recipes.iter().map(|(recipe, _)| recipe))?;
    for (mut recipe, extras) in recipes {
        // Other programs allow two recipes of one name; here the second becomes "Pancakes (2)".
        let count = seen.entry(text::key(&recipe.name)).or_default();
        *count += 1;
        if *count > 1 {
            recipe.name = format!("{} ({count})", text::shorten(&recipe.name, 110));
        }
        let is_new = storing::import(home, &mut recipe, &extras)?;
        result.unchanged += usize::from(!is_new);
        if is_new && result.recipes.len() < RECIPES_SHOWN {
            result
                .recipes
                .push(recipe.clone().view(&Foods::default(), &recipe));
        }
    }
    Ok(())
}

/// A food's first row sets its stock and later ones add lots, so importing twice changes nothing.
fn pantry(
    home: &mut Household,
    rows: Vec<Placed<PantryEdit>>,
    result: &mut Imported,
) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let foods = Foods::of(home)?;
    let mut pantry = Pantry::of(home, &foods)?;
    let mut seen = BTreeSet::new();
    for (place, mut edit) in rows {
        let is_first = seen.insert(foods.food(&edit.name).identity);
        edit.op = if is_first { Op::Replace } else { Op::Count };
        if is_first || edit.quantity.is_some_and(|quantity| quantity != 0.0) {
            pantry_edits::apply(home, &foods, &mut pantry, &edit)
                .map_err(|error| error.within(place))?;
        }
    }
    result.unchanged += seen.len().saturating_sub(home.edits_in(Doc::Pantry)?.len());
    Ok(())
}

/// A food that is already listed stays as it is, so importing twice adds nothing.
fn groceries(
    home: &mut Household,
    rows: Vec<Placed<ListRow>>,
    result: &mut Imported,
) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let mut shopping = Shopping::of(home)?;
    let listed: BTreeSet<String> = shopping
        .list
        .lines
        .iter()
        .map(|listed| listed.food.identity.clone())
        .collect();
    for (place, row) in rows {
        let within = |error: Error| error.within(&place);
        let wish = match row.quantity {
            // The cell may hold a whole line, "2 l milk". A bare name stays without an amount.
            None if row.unit.is_none() => Wish::written(&row.name).map(|wish| {
                if wish.name == row.name {
                    Wish {
                        quantity: None,
                        ..wish
                    }
                } else {
                    wish
                }
            }),
            quantity => Wish::given(&row.name, quantity, row.unit.as_deref()),
        };
        let wish = wish.map_err(within)?;
        if row.checked {
            result.skipped.push(Skipped {
                place: place.clone(),
                why: format!("{} is already checked off.", wish.name),
            });
        } else if listed.contains(&shopping.foods.food(&wish.name).identity) {
            result.unchanged += 1;
        } else {
            shopping.add(home, wish).map_err(within)?;
        }
    }
    Ok(())
}

fn expense(home: &Household, row: ExpenseRow) -> Result<Expense> {
    let currency = row
        .currency
        .as_deref()
        .map_or(Ok(home.settings.currency.clone()), Currency::parse)?;
    let mut expense = Expense::new(
        home.date(&row.date)?,
        Money::new(row.amount.abs(), &currency)?,
        row.category.as_deref(),
        row.note.as_deref(),
    )?;
    for (name, net) in row.nets.iter().filter(|(_, net)| *net != 0.0) {
        let name =
            Member::find(home, name)?.map_or_else(|| text::name(name), |member| Ok(member.name))?;
        let side = if *net > 0.0 {
            &mut expense.paid
        } else {
            &mut expense.owed
        };
        side.insert(name, Money::new(net.abs(), &currency)?.exact());
    }
    if expense
        .paid
        .values()
        .cloned()
        .sum::<crate::values::Quantity>()
        != expense.owed.values().cloned().sum()
    {
        return Err(Error::invalid(
            "The people's amounts do not add up to zero. Correct the row.",
        ));
    }
    Ok(Expense {
        is_settlement: row.is_settlement,
        is_refund: row.amount < 0.0 && !row.is_settlement,
        ..expense
    })
}

/// The nth alike row of a file is the nth alike expense of its day, so two coffees are two and a second import adds none.
fn expenses(
    home: &mut Household,
    rows: Vec<Placed<ExpenseRow>>,
    result: &mut Imported,
) -> Result<()> {
    let read = rows
        .into_iter()
        .map(|(place, row)| expense(home, row).map_err(|error| error.within(place)))
        .collect::<Result<Vec<_>>>()?;
    let people: BTreeSet<&String> = read
        .iter()
        .flat_map(|expense| expense.paid.keys().chain(expense.owed.keys()))
        .collect();
    for name in people {
        if Member::find(home, name)?.is_none() {
            home.warn(format!(
                "{name} is not a member, and gets a balance of their own. If they are one, head their column with that name."
            ));
        }
    }
    let Some((first, last)) = read
        .iter()
        .map(|expense| expense.date)
        .min()
        .zip(read.iter().map(|expense| expense.date).max())
    else {
        return Ok(());
    };
    let known = home
        .dated(first, last)?
        .iter()
        .map(Expense::key)
        .collect::<BTreeSet<_>>();
    let mut seen = BTreeMap::new();
    for mut expense in read {
        expense.number = *seen
            .entry(expense.key())
            .and_modify(|alike| *alike += 1)
            .or_insert(1);
        if known.contains(&expense.key()) {
            result.unchanged += 1;
        } else {
            home.did(("record", "recorded"), expense.phrase(), "");
            home.put(&expense.key(), &expense)?;
        }
    }
    Ok(())
}
