//! A meal: the dishes of one slot of one day.

use std::{collections::BTreeSet, iter};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    dish::{Dish, DishView, Slot},
    eating::Taken,
    series::Series,
};
use crate::{
    foods::{food::Foods, recipe::Recipe},
    home::{
        family::{
            allergy::Checker,
            tastes::{Diners, Tastes},
        },
        household::{AllergyFindings, Household},
        recipes::parts,
    },
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, dates, error, limits, speech},
};

const DISHES: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Meal {
    pub date: Date,
    pub slot: Slot,
    #[serde(flatten)]
    pub main: Dish,
    pub cooked: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
    /// What it took from the pantry, once it has been cooked or its day has passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub taken: Option<Vec<Taken>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_dishes: Vec<Dish>,
    #[serde(default, skip_serializing_if = "num_traits::Zero::is_zero")]
    pub guests: u32,
    /// How it repeats, in words. It is looked up in its [`Series`] as the meal is read.
    #[serde(skip)]
    pub repeats: Option<String>,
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
    /// The main dish first.
    dishes: Vec<DishView>,
    #[serde(skip_serializing_if = "num_traits::Zero::is_zero")]
    guests: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeats: Option<String>,
}

pub fn key(date: Date, slot: Slot) -> String {
    format!("{date}/{slot}")
}

impl Meal {
    pub fn new(date: Date, slot: Slot, main: Dish) -> Self {
        Self {
            date,
            slot,
            main,
            cooked: false,
            skipped: false,
            taken: None,
            other_dishes: Vec::new(),
            guests: 0,
            repeats: None,
        }
    }

    /// The same dishes, still to be cooked, on another day.
    pub fn again_on(&self, date: Date) -> Self {
        let mut again = Self::new(date, self.slot, self.main.clone());
        again.other_dishes.clone_from(&self.other_dishes);
        for dish in again.dishes_mut() {
            dish.spare_servings = 0;
            dish.origin = None;
        }
        again
    }

    pub fn key(&self) -> String {
        key(self.date, self.slot)
    }

    pub fn on(home: &Household, date: Date, slot: Slot) -> Result<Option<Self>> {
        let meals = Self::between(home, date, date)?;
        Ok(meals.into_iter().find(|meal| meal.slot == slot))
    }

    pub fn with_key(home: &Household, key: &str) -> Result<Option<Self>> {
        let (day, _) = key.split_once('/').unwrap_or_default();
        let Ok(date) = day.parse() else {
            return Ok(None);
        };
        let meals = Self::between(home, date, date)?;
        Ok(meals.into_iter().find(|meal| meal.key() == key))
    }

    /// In the order that they are eaten, with those that only repeat and have no entry of their own.
    pub fn between(home: &Household, from: Date, to: Date) -> Result<Vec<Self>> {
        let mut meals: Vec<Self> = home.dated(from, to)?;
        Series::fill_in(home, &mut meals, from, to)?;
        meals.sort_by_key(|meal| (meal.date, meal.slot));
        Ok(meals)
    }

    pub fn dishes(&self) -> impl Iterator<Item = &Dish> {
        iter::once(&self.main).chain(&self.other_dishes)
    }

    pub fn dishes_mut(&mut self) -> impl Iterator<Item = &mut Dish> {
        iter::once(&mut self.main).chain(&mut self.other_dishes)
    }

    pub fn has_dish(&self, title: &str) -> bool {
        self.dishes().any(|dish| dish.is_called(title))
    }

    pub fn takes_ingredients(&self) -> bool {
        self.dishes().any(Dish::takes_ingredients)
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

    /// "Burgers with Fries".
    pub fn name(&self) -> String {
        self.name_by(Dish::phrase)
    }

    /// As [`Meal::name`], by the dishes' short names.
    pub fn spoken_name(&self) -> String {
        self.name_by(Dish::spoken)
    }

    fn name_by(&self, say: fn(&Dish) -> String) -> String {
        let others: Vec<String> = self.other_dishes.iter().map(say).collect();
        if others.is_empty() {
            return say(&self.main);
        }
        format!("{} with {}", say(&self.main), speech::some(&others, 2))
    }

    pub fn without_sides(&self) -> Self {
        Self {
            other_dishes: Vec::new(),
            ..self.clone()
        }
    }

    /// Adds the planning of this meal to what is said.
    pub fn announce(&self, home: &mut Household) {
        let phrase = self.phrase(home.today());
        home.did(("plan", "planned"), phrase, "");
        home.in_short(speech::Gist::new("meal", self.main.spoken()));
    }

    pub fn phrase(&self, today: Date) -> String {
        let standing = match (self.cooked, self.skipped) {
            (true, _) => " (already cooked)",
            (_, true) => " (skipped)",
            _ => "",
        };
        format!("{} {}{standing}", self.spoken_name(), self.when(today))
    }

    /// Whoever has a dish of their own may not eat what the others share.
    pub fn diners(&self, tastes: &Tastes, dish: &Dish) -> Diners {
        tastes.diners(Some(self.date), |member| {
            let has_own = self.dishes().any(|other| other.is_named_for(member));
            dish.is_named_for(member) || (dish.for_members.is_empty() && !has_own)
        })
    }

    /// One dish's recipe, with the lines of the recipes that it uses.
    pub fn read_dish(
        &self,
        home: &Household,
        foods: &Foods,
        dish: &Dish,
    ) -> Result<Option<Recipe>> {
        home.want_rows(self.rows())?;
        let recipe = dish.read_recipe(home, self.guests)?;
        let whole = recipe.map(|recipe| parts::whole(home, foods, &recipe, &dish.parts));
        whole.transpose()
    }

    /// The lines of all that is cooked, with only those alternatives that suit who eats it.
    pub fn read_ingredients(&self, home: &Household, foods: &Foods) -> Result<Recipe> {
        let mut together = Recipe::default();
        for dish in self.dishes().filter(|dish| dish.takes_ingredients()) {
            let mut lines = self
                .read_dish(home, foods, dish)?
                .unwrap_or_default()
                .ingredients;
            let has_a_choice = lines
                .iter()
                .flat_map(|line| line.foods())
                .any(|food| !food.alternatives.is_empty());
            if has_a_choice {
                let tastes = Tastes::of(home)?;
                tastes.choose_alternatives(&mut lines, &self.diners(&tastes, dish));
            }
            together.ingredients.extend(lines);
        }
        Ok(together)
    }

    /// Checks those of `meals` that are still to come. A dish for one person is checked for all,
    /// since they share a kitchen and a table.
    pub fn allergies(home: &Household, meals: &[Self]) -> Result<AllergyFindings> {
        let checker = Checker::of(home)?;
        let mut findings = AllergyFindings::default();
        if !checker.is_needed() {
            return Ok(findings);
        }
        let coming = meals.iter().filter(|meal| meal.is_to_come(home.today()));
        let dishes = coming.flat_map(|meal| meal.dishes().map(move |dish| (meal, dish)));
        let mut seen = BTreeSet::new();
        let distinct = dishes.filter(|(_, dish)| seen.insert((&dish.title, &dish.recipe)));
        error::each(distinct, |(meal, dish)| {
            findings.extend(match meal.read_dish(home, &checker.foods, dish)? {
                Some(whole) => checker.dish(&dish.title, &whole.ingredients),
                None => checker.title(&dish.title),
            });
            Ok(())
        })?;
        Ok(findings)
    }

    /// What those of `meals` that are still to come have against anyone's diet or dislikes.
    pub fn objections(home: &Household, meals: &[Self]) -> Result<Vec<String>> {
        let mut sentences = Vec::new();
        if !Tastes::are_any(home)? {
            return Ok(sentences);
        }
        let tastes = Tastes::of(home)?;
        let coming = meals.iter().filter(|meal| meal.is_to_come(home.today()));
        let dishes = coming.flat_map(|meal| meal.dishes().map(move |dish| (meal, dish)));
        error::each(dishes, |(meal, dish)| {
            let whole = meal.read_dish(home, &tastes.checker.foods, dish)?;
            let lines = whole
                .unwrap_or_else(|| Recipe::of_one_food(&dish.title))
                .ingredients;
            for sentence in tastes.objections(&dish.title, &lines, &meal.diners(&tastes, dish)) {
                if !sentences.contains(&sentence) {
                    sentences.push(sentence);
                }
            }
            Ok(())
        })?;
        Ok(sentences)
    }

    pub fn shown(&self) -> MealView {
        MealView {
            date: self.date.to_string(),
            slot: self.slot,
            meal: self.main.title.clone(),
            servings: self.main.servings_with(self.guests),
            has_recipe: self.main.recipe.is_some(),
            cooked: self.cooked,
            skipped: self.skipped,
            dishes: self.dishes().map(|dish| dish.shown(self.guests)).collect(),
            guests: self.guests,
            repeats: self.repeats.clone(),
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
        limits::at_most(self.dishes().count(), DISHES, "dishes in a meal")?;
        limits::at_most(self.guests as usize, limits::SERVINGS as usize, "guests")?;
        self.dishes().try_for_each(Dish::validate)?;
        entry::check_key(key, &self.key())
    }

    fn rows(&self) -> Vec<&RowId> {
        self.dishes().flat_map(Dish::rows).collect()
    }

    /// Storage format 1 could delete the row of a meal that had been cooked.
    fn without_rows(mut self) -> Option<Self> {
        self.dishes_mut().for_each(Dish::drop_recipe);
        Some(self)
    }

    fn differences(before: &Self, after: &Self, _: &Workspace) -> Result<Vec<String>> {
        let mut differences = Vec::new();
        for (old, new) in before.dishes().zip(after.dishes()) {
            if old.title != new.title || old.rows().eq(new.rows()) {
                continue;
            }
            let difference = match (&old.recipe, &new.recipe) {
                (_, None) => "no longer has a recipe",
                (None, Some(_)) => "now has a recipe",
                (Some(_), Some(_)) => "follows the new version of its recipe",
            };
            differences.push(format!("{} {difference}", new.title));
        }
        Ok(differences)
    }

    fn title(&self) -> String {
        format!("{} on {}", self.slot, self.date)
    }

    fn state(&self) -> String {
        let mut parts: Vec<String> = self.dishes().map(Dish::state).collect();
        if self.guests > 0 {
            parts.push(format!(
                "with {}",
                speech::count(self.guests as usize, "guest")
            ));
        }
        match self {
            Self { cooked: true, .. } => parts.push("cooked".into()),
            Self { skipped: true, .. } => parts.push("skipped".into()),
            Self { taken: Some(_), .. } => parts.push("taken as eaten".into()),
            _ => {}
        }
        parts.join(", ")
    }

    fn view(&self) -> Value {
        entry::view_of(self.shown())
    }
}
