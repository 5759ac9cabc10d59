//! Recipes as the search for a week weighs them: what each takes from the shop, in packs, and from the pantry.

use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::{proposal::Setting, shortlist::worst_allergy};
use crate::{
    foods::{
        allergy::Verdict,
        course::{Course, Makeup, Signs},
        food::{Food, Foods},
        ingredient::Ingredient,
        recipe::Recipe,
        table::{Diet, Facts},
    },
    home::{
        household::Household,
        list::shopping::Shopping,
        pantry::{
            at_hand::AtHand,
            requirements::Requirement,
            stock::{Level, Stock},
        },
        recipes::RecipeCard,
    },
    values::{Quantity, Result, dates},
};

/// What keeps longer than this is there for another week, and so is not wasted.
const PERISHABLE_DAYS: u16 = 14;
/// Stock that goes off within this many days of the first night is worth planning for.
const GOING_OFF_DAYS: i64 = 6;

/// One food, with every sort of it.
pub struct Supply {
    pub name: String,
    /// In grams. Infinite for "plenty", and for stock that cannot be weighed.
    pub stocked: f32,
    pub is_listed: bool,
    /// The last day of stock that is about to go off.
    pub use_by: Option<Date>,
    /// Most cupboards hold it, whatever this pantry says.
    pub is_staple: bool,
    /// The grams in which a perishable is sold, unless it is sold loose.
    pub pack: Option<f32>,
    /// How long it keeps, if it is perishable.
    pub days: Option<u16>,
}

pub struct Need {
    /// A position among [`Larder::supplies`].
    pub supply: usize,
    pub grams: f32,
}

pub struct Candidate {
    pub card: RecipeCard,
    pub servings: Option<u32>,
    pub needs: Vec<Need>,
    pub diet: Diet,
    pub main_ingredient: Option<&'static str>,
    pub is_light: bool,
    pub needs_a_side: bool,
    pub is_disliked: bool,
    pub last_eaten: Option<Date>,
    /// Just before or after the days asked for.
    pub is_planned_nearby: bool,
}

/// Every food that any of the recipes needs.
pub struct Larder {
    pub supplies: Vec<Supply>,
    positions: FxHashMap<String, usize>,
    shopping: Shopping,
    at_hand: AtHand,
    day: Date,
}

fn grams(quantity: Option<Quantity>) -> Option<f32> {
    quantity.map(|grams| grams.number() as f32)
}

fn grams_of_stock(foods: &Foods, stock: &Stock, day: Date) -> f32 {
    if stock.item.level_on(day) == Some(Level::Plenty) {
        return f32::INFINITY;
    }
    let good = stock.item.lots.iter().filter(|lot| lot.is_good_on(day));
    let weights = good.map(|lot| {
        grams(
            stock
                .measure(foods, &lot.amount.unit)
                .grams(&lot.amount.quantity),
        )
    });
    weights.map(|weight| weight.unwrap_or(f32::INFINITY)).sum()
}

fn last_day_of_stock(stock: &Stock, from: Date) -> Option<Date> {
    let uncounted = stock
        .item
        .expires
        .or(stock.item.use_by)
        .filter(|_| stock.item.level == Some(Level::Plenty));
    let days = stock
        .item
        .lots
        .iter()
        .map(|lot| lot.soonest())
        .chain(uncounted);
    days.filter(|day| (from..=dates::plus_days(from, GOING_OFF_DAYS)).contains(day))
        .min()
}

pub fn is_going_off(stock: &Stock, from: Date) -> bool {
    last_day_of_stock(stock, from).is_some()
}

fn usual_pack(food: &Food) -> Option<f32> {
    let unit = food
        .figures?
        .sold_by()
        .filter(|_| !matches!(food.aisle, "meat" | "fish"))?;
    grams(food.grams_in(unit.as_str()))
}

pub fn makeup_of(foods: &Foods, whole: &Recipe) -> Makeup {
    let mut makeup = Makeup::default();
    for line in whole.cooked_with() {
        makeup.add(Signs::of(&foods.food(&line.name)));
    }
    makeup
}

impl Larder {
    /// As it will be on `day`.
    pub fn of(home: &Household, day: Date) -> Result<Self> {
        let shopping = Shopping::of(home)?;
        let mut at_hand = AtHand::new(shopping.pantry.trusted(day));
        for listed in &shopping.list.lines {
            at_hand.add_listed(&listed.line.name, &listed.food);
        }
        Ok(Self {
            supplies: Vec::new(),
            positions: FxHashMap::default(),
            shopping,
            at_hand,
            day,
        })
    }

    fn supply_of(&self, need: &Requirement) -> Supply {
        let (foods, food) = (&self.shopping.foods, &need.food);
        let stocks = || self.at_hand.stocks_for(food);
        let days = food.days().filter(|days| *days <= PERISHABLE_DAYS);
        let own_pack = stocks().find_map(|stock| {
            let holds = &stock.item.pack.as_ref()?.holds;
            grams(stock.measure(foods, &holds.unit).grams(&holds.quantity))
        });
        Supply {
            name: stocks()
                .next()
                .map_or(&need.name, |stock| &stock.item.name)
                .clone(),
            stocked: stocks()
                .map(|stock| grams_of_stock(foods, stock, self.day))
                .sum(),
            is_listed: self.at_hand.is_listed(food),
            use_by: stocks()
                .filter_map(|stock| last_day_of_stock(stock, self.day))
                .min(),
            is_staple: food.facts.is_some_and(Facts::is_staple),
            pack: days
                .and(own_pack.or_else(|| usual_pack(food)))
                .filter(|pack| *pack > 0.0),
            days,
        }
    }

    pub fn needs_of(&mut self, recipe: &Recipe) -> Vec<Need> {
        // Of "a little parsley", or of what has no known weight.
        const UNMEASURED_GRAMS: f32 = 5.0;
        let mut needs: Vec<Need> = Vec::new();
        for line in recipe.needed() {
            for need in Requirement::of(&self.shopping.foods, line, &self.at_hand, self.day) {
                let measured = need.measure(&self.shopping.foods).zip(need.amount.as_ref());
                let weight =
                    grams(measured.and_then(|(measure, amount)| measure.grams(&amount.quantity)));
                let name = format!("{} {}", need.food.family, need.food.sorts.join(" "));
                let supply = *self.positions.entry(name).or_insert(self.supplies.len());
                if supply == self.supplies.len() {
                    self.supplies.push(self.supply_of(&need));
                }
                let grams = weight.unwrap_or(UNMEASURED_GRAMS).max(f32::EPSILON);
                match needs.iter_mut().find(|earlier| earlier.supply == supply) {
                    Some(earlier) => earlier.grams += grams,
                    None => needs.push(Need { supply, grams }),
                }
            }
        }
        needs
    }
}

/// Why a recipe on the shortlist will not do after all.
#[derive(PartialEq)]
pub enum Refusal {
    DoubtfulAllergen,
    Other,
}

impl Candidate {
    pub fn read(
        home: &Household,
        setting: &Setting,
        larder: &mut Larder,
        card: RecipeCard,
    ) -> Result<Result<Self, Refusal>> {
        let tastes = &setting.tastes;
        let foods = &tastes.checker.foods;
        // A recipe for two is stretched for a family of five. One for more is left, since not everyone may be listed.
        let mouths = u32::try_from(tastes.members.len()).unwrap_or_default();
        let servings = card.servings.map(|own| own.max(mouths));
        let (_, mut whole) = card.read(home, foods, servings)?;
        let judgement = tastes.of_dish(&whole);
        let makeup = makeup_of(foods, &whole);
        let course = makeup.course(&card.name, &card.tags);
        let is_avoided = setting.is_avoided(&card.name, whole.needed().flat_map(Ingredient::names));
        match worst_allergy(&judgement) {
            _ if course == Course::NoMeal || is_avoided => return Ok(Err(Refusal::Other)),
            Verdict::Certain => return Ok(Err(Refusal::Other)),
            Verdict::Doubtful => return Ok(Err(Refusal::DoubtfulAllergen)),
            Verdict::FreeFrom | Verdict::NothingKnown => {}
        }
        tastes.choose_alternatives(&mut whole.ingredients, &tastes.diners(None, |_| true));
        Ok(Ok(Self {
            servings,
            needs: larder.needs_of(&whole),
            diet: judgement.diet,
            main_ingredient: makeup_of(foods, &whole).main_ingredient(),
            is_light: course == Course::Light,
            needs_a_side: makeup.needs_a_side(),
            is_disliked: judgement.is_disliked.contains(&true),
            last_eaten: setting.history.last_eaten(&card.name, &card.former_names),
            is_planned_nearby: false,
            card,
        }))
    }
}
