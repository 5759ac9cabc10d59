//! Diets and dislikes, judged from what a dish is made of. Unlike an allergy, neither is ever a mere
//! doubt, and a line can be got round: by leaving it out if it is optional, or by one of its alternatives.

use std::{cell::RefCell, rc::Rc};

use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::{Member, allergy::Checker};
use crate::{
    foods::{
        allergy::Verdict,
        contents::Contents,
        food::{Food, Foods},
        ingredient::Ingredient,
        recipe::Recipe,
        table::{Certainty, Diet},
    },
    plan::Workspace,
    values::{Result, speech, text},
};

/// A food that someone would rather not have.
pub struct Dislike {
    words: Vec<String>,
    food: Food,
}

impl Dislike {
    pub fn named(foods: &Foods, written: &str) -> Self {
        Self {
            words: text::words(written),
            food: foods.food(written),
        }
    }

    pub fn is_named_in(&self, words: &[String]) -> bool {
        !self.words.is_empty() && self.words.iter().all(|word| words.contains(word))
    }

    /// Shiitake are mushrooms. But whoever dislikes olives or peppers has nothing against olive oil or black pepper.
    pub fn covers(&self, name: &str, food: &Food) -> bool {
        let is_a_kind = food
            .head
            .zip(self.food.facts)
            .is_some_and(|(head, disliked)| head.is_kind_of(disliked.general().0));
        let is_a_flavouring = matches!(food.aisle, "oils and sauces" | "spices" | "baking")
            || food.head.is_some_and(|head| head.is_a("stock"));
        let may_be_named =
            !is_a_flavouring || food.aisle == self.food.aisle || self.food.head.is_none();
        is_a_kind || (may_be_named && self.is_named_in(&text::words(name)))
    }
}

/// What there is to say against one food, or against the best of a line's alternatives.
#[derive(Clone)]
pub struct Judgement {
    /// The strictest diet that allows it.
    pub diet: Diet,
    /// One for each member, in their order.
    pub allergies: Vec<Verdict>,
    pub is_disliked: Vec<bool>,
}

impl Judgement {
    /// Makes this the judgement of both together.
    pub fn add(&mut self, other: &Self) {
        self.diet = self.diet.max(other.diet);
        for (own, other) in self.allergies.iter_mut().zip(&other.allergies) {
            *own = (*own).max(*other);
        }
        for (own, other) in self.is_disliked.iter_mut().zip(&other.is_disliked) {
            *own |= other;
        }
    }

    /// Makes this the judgement of a choice between the two. An allergen counts whichever is chosen.
    fn offer(&mut self, other: &Self) {
        let dislikes = |one: &Self| one.is_disliked.iter().filter(|is| **is).count();
        let mut both = self.clone();
        both.add(other);
        if (other.diet, dislikes(other)) < (self.diet, dislikes(self)) {
            self.clone_from(other);
        }
        self.allergies = both.allergies;
    }
}

/// Who eats a dish.
pub struct Diners {
    /// Positions among [`Tastes::members`].
    pub members: Vec<usize>,
    pub day: Option<Date>,
}

pub struct Tastes {
    pub checker: Checker,
    pub members: Vec<Member>,
    dislikes: Vec<Vec<Dislike>>,
    /// A library names the same foods again and again.
    judged: RefCell<FxHashMap<String, Rc<Judgement>>>,
}

impl Tastes {
    pub fn of(home: &Workspace) -> Result<Self> {
        let checker = Checker::of(home)?;
        let members = home.all::<Member>()?;
        let dislikes_of = |member: &Member| {
            let written = member.dislikes.iter();
            written
                .map(|name| Dislike::named(&checker.foods, name))
                .collect()
        };
        Ok(Self {
            dislikes: members.iter().map(dislikes_of).collect(),
            checker,
            members,
            judged: RefCell::default(),
        })
    }

    /// Whether anyone has a diet or a dislike.
    pub fn are_any(home: &Workspace) -> Result<bool> {
        let members = home.all::<Member>()?;
        Ok(members
            .iter()
            .any(|member| member.diet.is_some() || !member.dislikes.is_empty()))
    }

    pub fn diners(&self, day: Option<Date>, is_eating: impl Fn(&Member) -> bool) -> Diners {
        let eating = self
            .members
            .iter()
            .enumerate()
            .filter(|(_, member)| is_eating(member));
        Diners {
            members: eating.map(|(position, _)| position).collect(),
            day,
        }
    }

    /// The diet that suits all of them.
    pub fn diet_of(&self, diners: &Diners) -> Diet {
        let members = diners.members.iter().filter_map(|at| self.members.get(*at));
        members
            .map(|member| member.diet_on(diners.day))
            .min()
            .unwrap_or(Diet::None)
    }

    fn of_nothing(&self) -> Judgement {
        Judgement {
            diet: Diet::Vegan,
            allergies: vec![Verdict::NothingKnown; self.members.len()],
            is_disliked: vec![false; self.members.len()],
        }
    }

    fn of_food(&self, name: &str) -> Rc<Judgement> {
        if let Some(known) = self.judged.borrow().get(name) {
            return known.clone();
        }
        let foods = &self.checker.foods;
        let mut judgement = self.of_nothing();
        for part in foods.parts_of(name) {
            let contents = Contents::of(foods, &part);
            let food = foods.food(&part);
            let is_disliked =
                |own: &Vec<Dislike>| own.iter().any(|dislike| dislike.covers(&part, &food));
            let verdict_for =
                |member: &Member| self.checker.verdict_for(&member.name, &part, &contents);
            judgement.add(&Judgement {
                diet: contents.diet(Certainty::Certain),
                allergies: self.members.iter().map(verdict_for).collect(),
                is_disliked: self.dislikes.iter().map(is_disliked).collect(),
            });
        }
        let judgement = Rc::new(judgement);
        self.judged
            .borrow_mut()
            .insert(name.to_owned(), judgement.clone());
        judgement
    }

    /// Each line is the names of its alternatives.
    fn of_lines<'n>(
        &self,
        lines: impl Iterator<Item = impl Iterator<Item = &'n str>>,
    ) -> Judgement {
        let mut whole = self.of_nothing();
        for mut names in lines {
            let Some(mut best) = names.next().map(|name| self.of_food(name)) else {
                continue;
            };
            for name in names {
                Rc::make_mut(&mut best).offer(&self.of_food(name));
            }
            whole.add(&best);
        }
        whole
    }

    /// From a recipe's card, which leaves out garnishes and the recipes that it uses. So it can only rule a dish out.
    pub fn of_card<'n>(&self, foods: impl Iterator<Item = &'n str>) -> Judgement {
        self.of_lines(foods.map(|line| line.split(" or ")))
    }

    /// `whole` is a recipe with the lines of those that it uses.
    pub fn of_dish(&self, whole: &Recipe) -> Judgement {
        let mut judgement = self.of_lines(whole.needed().map(Ingredient::names));
        for warning in self.checker.dish(&whole.name, &whole.ingredients).warnings {
            let found = if warning.certain {
                Verdict::Certain
            } else {
                Verdict::Doubtful
            };
            for (member, verdict) in self.members.iter().zip(&mut judgement.allergies) {
                if member.name == warning.member {
                    *verdict = found.max(*verdict);
                }
            }
        }
        judgement
    }

    /// Leaves each line only those of its alternatives that suit the diners best, so that no other is bought.
    pub fn choose_alternatives(&self, ingredients: &mut [Ingredient], diners: &Diners) {
        let diet = self.diet_of(diners);
        let objections = |name: &str| {
            let judgement = self.of_food(name);
            let mut members = diners.members.iter();
            let is_allergen =
                members.any(|at| judgement.allergies.get(*at) == Some(&Verdict::Certain));
            let mut members = diners.members.iter();
            let is_disliked = members.any(|at| judgement.is_disliked.get(*at) == Some(&true));
            (is_allergen, judgement.diet > diet, is_disliked)
        };
        for line in ingredients {
            self.choose_alternatives(&mut line.also, diners);
            if line.alternatives.is_empty() {
                continue;
            }
            let fewest = line.names().map(objections).min();
            let best = line.names().filter(|name| Some(objections(name)) == fewest);
            line.alternatives = best.map(str::to_owned).collect();
            line.name = line.alternatives.remove(0);
        }
    }

    /// A sentence for each of the diners whose diet the dish breaks, or who dislikes something in it.
    pub fn objections(&self, title: &str, lines: &[Ingredient], diners: &Diners) -> Vec<String> {
        let mut chosen = lines.to_vec();
        self.choose_alternatives(&mut chosen, diners);
        let needed = chosen
            .iter()
            .flat_map(Ingredient::foods)
            .filter(|line| !line.optional);
        let judged: Vec<_> = needed
            .map(|line| (&line.name, self.of_food(&line.name)))
            .collect();
        let foods_where = |is_wrong: &dyn Fn(&Judgement) -> bool| {
            let wrong = judged.iter().filter(|(_, judgement)| is_wrong(judgement));
            let names: Vec<&String> = wrong.map(|(name, _)| *name).collect();
            match names.as_slice() {
                [] => None,
                [only] if *only == title => Some(format!("{title} most likely won't do")),
                _ => Some(format!("{title} has {}", speech::some(&names, 2))),
            }
        };
        let mut sentences = Vec::new();
        for (at, member) in self.members.iter().enumerate() {
            if !diners.members.contains(&at) {
                continue;
            }
            let diet = member.diet_on(diners.day);
            let that_day = if member.diet_days.is_empty() {
                ""
            } else {
                " that day"
            };
            if let Some(has) = foods_where(&|food| food.diet > diet) {
                sentences.push(format!("{} is {diet}{that_day}, and {has}.", member.name));
            } else if let Some(has) = foods_where(&|food| food.is_disliked.get(at) == Some(&true)) {
                sentences.push(format!("{} may not like it: {has}.", member.name));
            }
        }
        sentences
    }
}
