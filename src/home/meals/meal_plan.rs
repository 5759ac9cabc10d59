//! The meal plan: `mealplan_get` and `mealplan_update`.

use crate::home::list::shopping::Shopping;
use std::collections::BTreeSet;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    eating::{self, Taken},
    following,
    restock::surplus,
};
use crate::{
    foods::food::Foods,
    home::{
        household::{AllergyFindings, AllergyWarning},
        recipes::parts::{self, PartRows},
    },
    values::error,
};
use crate::{
    foods::recipe::{self, Recipe},
    home::{
        family::allergy::Checker,
        household::{Edits, Household},
        list::{lines::Line, struck::Struck},
        recipes::cards::RecipeCard,
    },
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Answer, Error, Result, dates, error::required, limits, speech, text},
};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Slot {
    Breakfast,
    Lunch,
    Snack,
    #[default]
    Dinner,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Meal {
    pub date: Date,
    pub slot: Slot,
    pub title: String,
    /// The recipe's row, so that shopping never reads the whole library. [`follow_recipes`](super::follow_recipes) keeps it current.
    pub recipe: Option<RowId>,
    /// The same for the recipes that it uses.
    #[serde(default, skip_serializing_if = "PartRows::is_empty")]
    pub parts: PartRows,
    pub servings: Option<u32>,
    pub cooked: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
    /// What it took from the pantry, once it has been cooked or its day has passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub taken: Option<Vec<Taken>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MealView {
    date: String,
    slot: Slot,
    meal: String,
    servings: Option<u32>,
    has_recipe: bool,
    cooked: bool,
    skipped: bool,
}

fn key(date: Date, slot: Slot) -> String {
    format!("{date}/{slot}")
}

impl Meal {
    pub fn key(&self) -> String {
        key(self.date, self.slot)
    }

    pub fn on(home: &Household, date: Date, slot: Slot) -> Result<Option<Self>> {
        home.get(&key(date, slot))
    }

    /// In the order that they are eaten.
    pub fn between(home: &Household, from: Date, to: Date) -> Result<Vec<Self>> {
        let mut meals: Vec<Self> = home.dated(from, to)?;
        meals.sort_by_key(|meal| (meal.date, meal.slot));
        Ok(meals)
    }

    /// It still has to be shopped for and cooked.
    pub fn is_to_come(&self, today: Date) -> bool {
        !self.cooked && !self.skipped && self.date >= today
    }

    /// "tonight", "on Friday", "for lunch tomorrow".
    pub fn when(&self, today: Date) -> String {
        match self.slot {
            Slot::Dinner if self.date == today => "tonight".into(),
            Slot::Dinner => dates::spoken(self.date, today),
            slot => format!("for {} {}", slot, dates::spoken(self.date, today)),
        }
    }

    pub fn phrase(&self, today: Date) -> String {
        format!(
            "{} {}{}",
            self.title,
            self.when(today),
            match (self.cooked, self.skipped) {
                (true, _) => " (already cooked)",
                (_, true) => " (skipped)",
                _ => "",
            }
        )
    }

    /// Scaled to the planned servings. If its own row is lost, the recipe of that name stands in.
    pub fn read_recipe(&self, home: &Household) -> Result<Option<Recipe>> {
        let Some(row) = &self.recipe else {
            return Ok(None);
        };
        let mut recipe: Option<Recipe> = home.row_unless_lost(row)?;
        if recipe.is_none()
            && let Some(card) = home.get::<RecipeCard>(&text::key(&self.title))?
        {
            recipe = Some(home.row(&card.row)?);
        }
        Ok(recipe.map(|recipe| recipe.for_servings(self.servings)))
    }

    /// As [`Meal::read_recipe`], with the lines of the recipes that it uses.
    pub fn read_whole(&self, home: &Household, foods: &Foods) -> Result<Option<Recipe>> {
        home.want_rows(self.rows())?;
        let recipe = self.read_recipe(home)?;
        let whole = recipe.map(|recipe| parts::whole(home, foods, &recipe, &self.parts));
        whole.transpose()
    }

    /// Checks those of `meals` that are still to come.
    pub fn allergies(home: &Household, meals: &[Self]) -> Result<AllergyFindings> {
        let checker = Checker::of(home)?;
        let mut findings = AllergyFindings::default();
        if !checker.is_needed() {
            return Ok(findings);
        }
        let mut seen = BTreeSet::new();
        let coming = meals.iter().filter(|meal| meal.is_to_come(home.today()));
        error::each(coming.filter(|meal| seen.insert(&meal.title)), |meal| {
            findings.extend(match meal.read_whole(home, &checker.foods)? {
                Some(whole) => checker.dish(&meal.title, &whole.ingredients),
                None => checker.title(&meal.title),
            });
            Ok(())
        })?;
        Ok(findings)
    }

    pub fn shown(&self) -> MealView {
        MealView {
            date: self.date.to_string(),
            slot: self.slot,
            meal: self.title.clone(),
            servings: self.servings,
            has_recipe: self.recipe.is_some(),
            cooked: self.cooked,
            skipped: self.skipped,
        }
    }
}

impl Entry for Meal {
    const KIND: &str = "meal";
    const DOC: Doc = Doc::Meals;
    const LIMIT: Limit = Limit::EachMonth(4 * 31, "meals");
    const UNDO: Undo = Undo::Whole;
    const DATED: bool = true;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_removing())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::name(&self.title)?;
        self.servings.map(recipe::servings).transpose()?;
        entry::check_key(key, &self.key())
    }

    fn rows(&self) -> Vec<&RowId> {
        self.recipe.iter().chain(self.parts.values()).collect()
    }

    /// Storage format 1 could delete the row of a meal that had been cooked.
    fn without_rows(self) -> Option<Self> {
        Some(Self {
            recipe: None,
            parts: PartRows::new(),
            ..self
        })
    }

    fn differences(before: &Self, after: &Self, _: &Workspace) -> Result<Vec<String>> {
        if before.title != after.title || before.rows() == after.rows() {
            return Ok(Vec::new());
        }
        let difference = match after.recipe {
            Some(_) => "follows the new version of its recipe",
            None => "no longer has a recipe",
        };
        Ok(vec![format!("{} {difference}", after.title)])
    }

    fn title(&self) -> String {
        format!("{} on {}", self.slot, self.date)
    }

    fn state(&self) -> String {
        let servings = self
            .servings
            .map_or(String::new(), |servings| format!(" for {servings}"));
        format!(
            "{}{servings}{}",
            self.title,
            match self {
                Self { cooked: true, .. } => ", cooked",
                Self { skipped: true, .. } => ", skipped",
                Self { taken: Some(_), .. } => ", taken as eaten",
                _ => "",
            }
        )
    }

    fn view(&self) -> Value {
        entry::view_of(self.shown())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Span {
    from: Option<String>,
    days: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Planned {
    /// The household's date today.
    today: String,
    plan: Vec<MealView>,
    allergy_warnings: Vec<AllergyWarning>,
}

/// The last day of `days` days that start on `from`.
pub fn last_day(from: Date, days: u32, most: u32) -> Result<Date> {
    if !(1..=most).contains(&days) {
        return Err(Error::invalid(format!(
            "I can look at 1 to {most} days at a time, not {days}. Choose a number in that range."
        )));
    }
    Ok(dates::plus_days(from, i64::from(days) - 1))
}

pub fn get(home: &Household, input: Span) -> Result<Answer<Planned>> {
    let from = home.date_or_today(input.from.as_deref())?;
    let today = home.today();
    let days = input.days.unwrap_or(7);
    let meals = Meal::between(home, from, last_day(from, days, limits::PLAN_DAYS)?)?;
    let spoken = match (meals.as_slice(), days) {
        ([], 1) => format!("Nothing is planned {}.", dates::spoken(from, today)),
        ([], _) => format!("Nothing is planned for those {days} days."),
        _ => format!(
            "The plan is {}.",
            speech::list(
                &meals
                    .iter()
                    .map(|meal| meal.phrase(today))
                    .collect::<Vec<_>>()
            )
        ),
    };
    let findings = Meal::allergies(home, &meals)?;
    Ok(Answer {
        spoken: findings.spoken_after(spoken),
        fields: Planned {
            allergy_warnings: findings.listed(),
            today: today.to_string(),
            plan: meals.iter().map(Meal::shown).collect(),
        },
    })
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Set,
    Move,
    Remove,
    Cooked,
    Skipped,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MealEdit {
    pub op: Op,
    pub date: String,
    pub slot: Option<Slot>,
    pub recipe: Option<String>,
    /// For a meal with no recipe
    pub title: Option<String>,
    pub servings: Option<u32>,
    pub to_date: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Replanned {
    /// Lines that were on the list only for a meal that is gone. They stay until someone removes them.
    unneeded_lines: Vec<String>,
}

pub fn update(home: &mut Household, input: Edits<MealEdit>) -> Result<Replanned> {
    let mut unlinked = BTreeSet::new();
    limits::each_named_edit(
        input.edits,
        |edit| Some(&edit.date),
        |edit| apply(home, &edit, &mut unlinked),
    )?;
    let unneeded_lines = follow_unlinked_lines(home, &unlinked)?;
    if !unneeded_lines.is_empty() {
        home.remark(format!(
            "The list has {} only for that meal; I can take that off too if you like.",
            speech::list(&unneeded_lines)
        ));
    }
    Ok(Replanned { unneeded_lines })
}

/// A line that other meals share loses the dropped meal's part. Returns the names of those that no
/// meal needs at all.
fn follow_unlinked_lines(home: &mut Household, keys: &BTreeSet<String>) -> Result<Vec<String>> {
    let mut unneeded = Vec::new();
    if keys.is_empty() {
        return Ok(unneeded);
    }
    let mut shopping = Shopping::of(home)?;
    for surplus in surplus::find(home, &shopping, &[])? {
        match surplus.needed {
            _ if !keys.contains(&surplus.listed.line.key()) => {}
            Some(_) => surplus.drop(home, &mut shopping)?,
            None => unneeded.push(surplus.listed.line.name),
        }
    }
    Ok(unneeded)
}

/// A meal that was only taken as eaten, and is now said not to have been, gives its food back.
fn give_back(home: &mut Household, meal: &mut Meal) -> Result<()> {
    if eating::give_back(home, meal)? {
        home.remark(format!(
            "The ingredients of {} count as still in the pantry.",
            meal.title
        ));
    }
    Ok(())
}

fn plannable(home: &Household, given: &str) -> Result<Date> {
    let date = home.date(given)?;
    if dates::days_between(home.today(), date) > limits::PLAN_DAYS.into() {
        return Err(Error::limit(
            "Meals can be planned a year ahead at most. Check the date.",
        ));
    }
    Ok(date)
}

fn apply(home: &mut Household, edit: &MealEdit, unlinked: &mut BTreeSet<String>) -> Result<()> {
    let date = plannable(home, &edit.date)?;
    let slot = edit.slot.unwrap_or_default();
    let today = home.today();
    let servings = edit.servings.map(recipe::servings).transpose()?;
    let mut present = Meal::on(home, date, slot)?;
    if let Some(meal) = present.as_mut().filter(|meal| !meal.cooked) {
        match edit.op {
            Op::Cooked if servings.is_none() => {}
            // It takes its share again, as it now stands.
            Op::Cooked | Op::Set => drop(eating::give_back(home, meal)?),
            _ => give_back(home, meal)?,
        }
    }
    if edit.op == Op::Set {
        let meal = new_meal(
            home,
            edit,
            Meal {
                date,
                slot,
                title: String::new(),
                recipe: None,
                parts: PartRows::new(),
                servings,
                cooked: false,
                skipped: false,
                taken: None,
            },
            present.as_ref(),
        )?;
        if present
            .as_ref()
            .is_some_and(|old| old.cooked && old.title == meal.title && !meal.cooked)
        {
            home.remark("It was marked as cooked, and now counts as still to cook.");
        }
        // With no edit, nothing else would check it.
        if present.as_ref() == Some(&meal) {
            following::warn_of_meals(home, std::slice::from_ref(&meal))?;
        }
        if let Some(old) = present.filter(|old| old.title != meal.title) {
            home.remark(format!("That replaces {}.", old.title));
            unlink_lines(home, &old, unlinked)?;
        }
        home.did(("plan", "planned"), meal.phrase(today), "");
        return home.put(&meal.key(), &meal);
    }
    let mut meal = present.ok_or_else(|| {
        Error::not_found(format!(
            "No {} is planned {}. Check the day, or plan one first.",
            slot,
            dates::spoken(date, today)
        ))
    })?;
    match edit.op {
        Op::Move if meal.cooked => Err(Error::invalid(
            "That meal has been cooked. To have it again, plan it for the other day.",
        )),
        Op::Move => {
            let to = plannable(
                home,
                required(edit.to_date.as_deref(), "the day to move it to")?,
            )?;
            move_meal(
                home,
                Meal {
                    servings: servings.or(meal.servings),
                    skipped: false,
                    ..meal
                },
                to,
            )
        }
        Op::Cooked if meal.cooked => {
            home.remark(format!(
                "{} is already marked as cooked.",
                speech::capitalized(&meal.title)
            ));
            Ok(())
        }
        Op::Cooked => {
            (meal.cooked, meal.servings) = (true, servings.or(meal.servings));
            home.did(("mark", "marked"), &meal.title, "as cooked");
            meal.skipped = false;
            eating::cook(home, &mut meal)?;
            home.put(&meal.key(), &meal)
        }
        Op::Skipped => {
            give_back(home, &mut meal)?;
            meal.cooked = false;
            meal.skipped = true;
            home.did(("mark", "marked"), &meal.title, "as skipped");
            unlink_lines(home, &meal, unlinked)?;
            home.put(&meal.key(), &meal)
        }
        _ => {
            home.did(("take", "took"), meal.phrase(today), "off the plan");
            unlink_lines(home, &meal, unlinked)?;
            home.delete::<Meal>(&meal.key())
        }
    }
}

fn new_meal(
    home: &mut Household,
    edit: &MealEdit,
    blank: Meal,
    present: Option<&Meal>,
) -> Result<Meal> {
    let card = match (&edit.recipe, &edit.title, present) {
        (Some(_), Some(_), _) => {
            return Err(Error::invalid("Give either a recipe or a title, not both."));
        }
        (Some(name), None, _) => RecipeCard::pick(home, name)?,
        (None, Some(title), _) => {
            let title = text::name(title)?;
            match home.get::<RecipeCard>(&text::key(&title))? {
                Some(card) => card,
                None => return Ok(Meal { title, ..blank }),
            }
        }
        (None, None, Some(present)) if blank.servings.is_some() => {
            return Ok(Meal {
                servings: blank.servings,
                ..present.clone()
            });
        }
        (None, None, _) => return required(None, "a recipe, or a title for a meal without one"),
    };
    if blank.servings.is_some() && card.servings.is_none() {
        home.remark(format!(
            "{} doesn't say how many it serves, so I can't scale it.",
            speech::capitalized(&card.name)
        ));
    }
    Ok(Meal {
        parts: parts::rows_of(home, &card)?,
        title: card.name,
        recipe: Some(card.row),
        servings: blank.servings.or(card.servings),
        ..blank
    })
}

/// Moving onto a planned day swaps the two meals, so that nothing is lost.
fn move_meal(home: &mut Household, meal: Meal, to: Date) -> Result<()> {
    let displaced = Meal::on(home, to, meal.slot)?
        .filter(|_| to != meal.date)
        .map(|other| (other, meal.date));
    home.take::<Meal>(&meal.key())?;
    let moves: Vec<(Meal, Date)> = [(meal, to)].into_iter().chain(displaced).collect();
    let mut lines = home.all::<Line>()?;
    for line in &mut lines {
        let moved: Vec<_> = moves
            .iter()
            .filter_map(|(meal, to)| Some((key(*to, meal.slot), line.meals.remove(&meal.key())?)))
            .collect();
        if !moved.is_empty() {
            line.meals.extend(moved);
            home.put(&line.key(), line)?;
        }
    }
    for (mut meal, date) in moves {
        if !meal.cooked {
            eating::give_back(home, &mut meal)?;
        }
        Struck::follow_move(home, &meal.title, meal.date, date)?;
        let meal = Meal { date, ..meal };
        let day = meal.when(home.today());
        home.did(
            ("move", "moved"),
            format!(
                "{} to {}",
                meal.title,
                day.trim_start_matches("on ").trim_start_matches("for ")
            ),
            "",
        );
        home.put(&meal.key(), &meal)?;
    }
    Ok(())
}

fn unlink_lines(home: &mut Household, gone: &Meal, unlinked: &mut BTreeSet<String>) -> Result<()> {
    for mut line in home.all::<Line>()? {
        if line.meals.remove(&gone.key()).is_some() {
            unlinked.insert(line.key());
            home.put(&line.key(), &line)?;
        }
    }
    Ok(())
}
