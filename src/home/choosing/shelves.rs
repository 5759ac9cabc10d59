//! What the pantry holds of a recipe's foods.

use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::{card::Card, search::Hit};
use crate::{
    foods::{
        food::Foods,
        ingredient::Ingredient,
        recipe::{READING, Recipe},
    },
    home::{
        household::Household,
        pantry::{
            at_hand::AtHand,
            pantry_query,
            requirements::Requirement,
            stock::{Pantry, Stock},
        },
        recipes::cards::each_food,
    },
    values::Result,
};

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Missing,
    Stocked,
    Expiring,
}

/// What the pantry holds of each ingredient name, worked out once for the whole library.
pub struct Shelves {
    today: Date,
    foods: Foods,
    at_hand: AtHand,
    known: FxHashMap<String, Standing>,
}

impl Shelves {
    pub fn of(home: &Household) -> Result<Self> {
        let foods = Foods::of(home)?;
        Ok(Self {
            today: home.today(),
            at_hand: AtHand::new(Pantry::of(home, &foods)?.trusted(home.today())),
            foods,
            known: FxHashMap::default(),
        })
    }

    fn judge(&self, name: &str) -> Standing {
        let options: Vec<&str> = name.split(" or ").collect();
        let unmeasured = Ingredient::default();
        let needs = Requirement::of_options(
            &self.foods,
            &options,
            &unmeasured,
            &self.at_hand,
            self.today,
        );
        let mut standing = Standing::Stocked;
        for need in needs {
            if !self.at_hand.has(&need.food, self.today) {
                return Standing::Missing;
            }
            let mut stocks = self.at_hand.stocks_for(&need.food);
            if stocks.any(|stock| pantry_query::use_soon(&stock.item, self.today).is_some()) {
                standing = Standing::Expiring;
            }
        }
        standing
    }

    fn standing(&mut self, name: &str) -> Standing {
        if let Some(known) = self.known.get(name) {
            return *known;
        }
        let standing = self.judge(name);
        self.known.insert(name.to_owned(), standing);
        standing
    }

    pub fn missing_and_expiring(&mut self, card: &Card) -> (usize, usize) {
        let mut missing = 0;
        let mut expiring = 0;
        for name in each_food(&card.foods) {
            match self.standing(name) {
                // An older reading may have taken a remark for a food. The recipe's row decides.
                Standing::Missing
                    if card.reading < READING && self.foods.food(name).facts.is_none() => {}
                Standing::Missing => missing += 1,
                Standing::Expiring => expiring += 1,
                Standing::Stocked => {}
            }
        }
        (missing, expiring)
    }

    pub fn covers(&self, recipe: &Recipe) -> bool {
        let mut left = FxHashMap::<String, Vec<Stock>>::default();
        let mut needs = recipe.cooked_with().flat_map(|ingredient| {
            Requirement::of(&self.foods, ingredient, &self.at_hand, self.today)
        });
        needs.all(|need| {
            let stocks = left
                .entry(need.food.family.clone())
                .or_insert_with(|| self.at_hand.family(&need.food).to_vec());
            let (shortage, _) = need.draw(&self.foods, stocks.iter_mut(), self.today);
            shortage.is_none()
        })
    }

    /// `whole` is a recipe with the lines of those that it uses.
    pub fn hit(&self, whole: &Recipe) -> Hit {
        let mut hit = Hit {
            name: whole.name.clone(),
            servings: whole.servings,
            total_minutes: whole.total_minutes,
            missing: Vec::new(),
            uses_expiring: Vec::new(),
            rating: None,
            last_eaten: None,
        };
        for name in whole.cooked_with().map(Ingredient::shopping_name) {
            let names = match self.judge(&name) {
                Standing::Missing => &mut hit.missing,
                Standing::Expiring => &mut hit.uses_expiring,
                Standing::Stocked => continue,
            };
            if !names.contains(&name) {
                names.push(name);
            }
        }
        hit
    }
}
