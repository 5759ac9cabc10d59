//! A search's filters. A card can rule a recipe out, but only its whole text lets it in.

use super::{card::Card, search::Search};
use crate::{
    foods::{allergy::Verdict, recipe::Recipe, table::Diet},
    home::{
        family::{
            Member,
            tastes::{Diners, Judgement, Tastes},
        },
        household::Household,
        recipes::cards::each_food,
    },
    values::{Result, text},
};

pub struct Filters {
    pub tastes: Tastes,
    diners: Diners,
    diet: Diet,
    max_minutes: Option<u32>,
    tag: Option<String>,
}

impl Filters {
    pub fn of(home: &Household, search: &Search) -> Result<Self> {
        let tastes = Tastes::of(home)?;
        let mut keys = Vec::new();
        for name in search.for_members.iter().flatten() {
            keys.push(Member::pick(home, name)?.key());
        }
        // A search has no day, so a diet of some days counts.
        let diners = tastes.diners(None, |member| keys.contains(&member.key()));
        Ok(Self {
            diet: tastes
                .diet_of(&diners)
                .min(search.diet.unwrap_or(Diet::None)),
            max_minutes: search.max_minutes,
            tag: search
                .tag
                .as_deref()
                .map(text::key)
                .filter(|tag| !tag.is_empty()),
            tastes,
            diners,
        })
    }

    fn is_about_foods(&self) -> bool {
        self.diet != Diet::None || !self.diners.members.is_empty()
    }

    /// How many more recipes to read than a page shows, for those that their rows rule out.
    pub fn spare_rows(&self) -> usize {
        if self.is_about_foods() { 10 } else { 0 }
    }

    /// A mere doubt about an allergen leaves the recipe in, with its warning.
    fn accepts(&self, dish: &Judgement) -> bool {
        let objects = |at: &usize| {
            dish.allergies.get(*at) == Some(&Verdict::Certain)
                || dish.is_disliked.get(*at) == Some(&true)
        };
        dish.diet <= self.diet && !self.diners.members.iter().any(objects)
    }

    pub fn may_pass(&self, card: &Card) -> bool {
        let has_tag = |wanted: &String| {
            card.tags
                .iter()
                .any(|tag| text::key(tag.as_ref()) == *wanted)
        };
        card.is_done_within(self.max_minutes)
            && self.tag.as_ref().is_none_or(has_tag)
            && (!self.is_about_foods()
                || self.accepts(&self.tastes.of_card(each_food(&card.foods))))
    }

    pub fn passes(&self, whole: &Recipe) -> bool {
        !self.is_about_foods() || self.accepts(&self.tastes.of_dish(whole))
    }
}
