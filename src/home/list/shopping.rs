//! The list and the pantry together, since a purchase moves from one to the other.

use jiff::civil::Date;

use super::{
    habits::Habits,
    lines::{Line, LineView, List, Listed},
    shelf::Purchase,
    stores::Store,
};
use crate::{
    foods::{
        food::{Food, Foods},
        measure::{Converted, Pack, estimate_warning},
        unit::Amount,
    },
    home::{
        household::Household,
        pantry::{
            ageing, prices,
            stock::{Level, Lot, Pantry, Stock},
        },
    },
    values::{Quantity, Result, money::Money, speech},
};

pub struct Shopping {
    pub foods: Foods,
    pub list: List,
    pub pantry: Pantry,
    pub habits: Habits,
    /// What has been put away for a meal that it will not last until.
    to_freeze: Vec<String>,
}

/// Something that has come home.
#[derive(Clone)]
pub struct Bought {
    pub listed: Listed,
    pub date: Date,
    pub price: Option<Money>,
    pub location: Option<String>,
    /// A person put it on the list.
    pub was_asked_for: bool,
}

impl Bought {
    pub fn as_listed(listed: Listed, date: Date) -> Self {
        Self {
            was_asked_for: listed.line.wanted,
            listed,
            date,
            price: None,
            location: None,
        }
    }

    pub fn of(foods: &Foods, name: String, amount: Option<Amount>, date: Date) -> Self {
        let food = foods.food(&name);
        let line = Line {
            name,
            amount,
            wanted: true,
            ..Line::default()
        };
        Self {
            was_asked_for: false,
            ..Self::as_listed(Listed { line, food }, date)
        }
    }
}

/// Reading.
impl Shopping {
    pub fn of(home: &Household) -> Result<Self> {
        let foods = Foods::of(home)?;
        Ok(Self {
            list: List::of(home, &foods)?,
            pantry: Pantry::of(home, &foods)?,
            habits: Habits::of(home, &foods)?,
            to_freeze: Vec::new(),
            foods,
        })
    }

    fn pack_of(&self, food: &Food) -> Option<&Pack> {
        let stocks = || {
            self.pantry
                .stocks
                .iter()
                .filter(|stock| stock.item.pack.is_some())
        };
        let own = stocks().find(|stock| stock.food.identity == food.identity);
        own.or_else(|| stocks().find(|stock| stock.food.suits(food)))?
            .item
            .pack
            .as_ref()
    }

    pub fn purchase(&self, listed: &Listed) -> Purchase {
        listed.purchase(&self.foods, self.pack_of(&listed.food))
    }

    /// "1 head of garlic".
    pub fn phrase(&self, listed: &Listed) -> String {
        self.purchase(listed).phrase(&listed.line.name)
    }

    /// As [`Shopping::phrase`], where a bare number says what it counts.
    pub fn spoken(&self, listed: &Listed) -> String {
        let phrase = self.phrase(listed);
        if phrase == listed.line.phrase() {
            return listed.line.spoken();
        }
        phrase
    }

    pub fn store_of(&self, listed: &Listed) -> Option<&String> {
        self.habits.get(&listed.food)?.store.as_ref()
    }

    pub fn shown(&self, listed: &Listed) -> LineView {
        LineView {
            store: self.store_of(listed).cloned(),
            note: self
                .habits
                .get(&listed.food)
                .and_then(|habit| habit.note.clone()),
            ..listed.shown(&self.purchase(listed))
        }
    }

    /// The lines for one store, or all of them, in the order of a walk through it.
    pub fn walk(&self, store: Option<&Store>) -> Vec<&Listed> {
        let is_sold_there =
            |listed: &&Listed| store.is_none_or(|store| store.sells(self.store_of(listed)));
        let mut lines: Vec<&Listed> = self.list.lines.iter().filter(is_sold_there).collect();
        lines.sort_by_key(|listed| {
            store.map_or(listed.food.aisle_rank(), |store| store.rank(&listed.food))
        });
        lines
    }

    /// The lines that buying this food answers: its own, else one that it will do for.
    pub fn lines_met_by(&self, food: &Food) -> Vec<Listed> {
        let lines = || self.list.lines.iter();
        let wider = food.stands_in_for();
        let met = lines()
            .find(|listed| listed.food.identity == food.identity)
            .or_else(|| lines().find(|listed| listed.food.suits(food)))
            .or_else(|| {
                lines().find(|listed| {
                    listed.food.sorts.is_empty() && wider.contains(&listed.food.family)
                })
            });
        let is_same =
            |listed: &&Listed| met.is_some_and(|met| met.food.identity == listed.food.identity);
        lines().filter(is_same).cloned().collect()
    }

    /// What is left of a meal's line when plainly less was bought. A pack that is a little under the
    /// recipe's weight is near enough.
    pub fn still_wanted(&self, listed: &Listed, bought: &Listed) -> Option<Listed> {
        let wanted = listed
            .line
            .amount
            .as_ref()
            .filter(|_| !listed.line.meals.is_empty())?;
        let got = self
            .purchase(bought)
            .stocked
            .filter(|_| bought.line.amount.is_some())?;
        let into = listed.measure(&self.foods, None)?;
        let got = self
            .foods
            .measure(&bought.food, &got.unit, None)
            .convert(&got.quantity, &into)?;
        let short = &wanted.quantity - &got.quantity;
        if got.estimated || short <= &wanted.quantity * &Quantity::ratio(1, 8) {
            return None;
        }
        let mut rest = listed.clone();
        rest.line.checked = false;
        rest.line.amount = Some(Amount {
            quantity: short,
            unit: wanted.unit.clone(),
        });
        Some(rest)
    }
}

/// Changing.
impl Shopping {
    /// Adds `new` to the best of `candidates` that can take it, in that line's unit, or else as a line of its own.
    pub fn merge(
        &mut self,
        home: &mut Household,
        candidates: Vec<Listed>,
        new: Listed,
    ) -> Result<()> {
        let pack = self
            .pantry
            .exact(&self.foods, &new.line.name)
            .and_then(|stock| stock.item.pack.clone());
        let measure = |listed: &Listed| listed.measure(&self.foods, pack.as_ref());
        let sums =
            candidates
                .into_iter()
                .filter_map(|old| match (&old.line.amount, &new.line.amount) {
                    (Some(listed), Some(more)) => {
                        let into = measure(&old)?;
                        let same_unit = || {
                            (listed.unit == more.unit).then(|| Converted {
                                quantity: more.quantity.clone(),
                                estimated: true,
                            })
                        };
                        let converted = measure(&new)?
                            .convert(&more.quantity, &into)
                            .or_else(same_unit)?;
                        let estimated = converted.estimated;
                        let is_whole = into.is_counted()
                            && (listed.unit != more.unit || old.line.size != new.line.size);
                        let sum = &listed.quantity + &converted.tidy();
                        let quantity = if is_whole {
                            sum.round_up_to(&1.into())
                        } else {
                            sum
                        };
                        Some((
                            (estimated, listed.unit != more.unit),
                            Some(Amount {
                                quantity,
                                unit: listed.unit.clone(),
                            }),
                            old.clone(),
                        ))
                    }
                    (listed, more) => Some((
                        (false, true),
                        listed.clone().or_else(|| more.clone()),
                        old.clone(),
                    )),
                });
        let Some(((estimated, _), amount, old)) =
            sums.min_by_key(|(rank, _, old)| (*rank, old.line.amount.is_none()))
        else {
            return self.list.save(home, None, new);
        };
        if estimated {
            home.warn(estimate_warning(&old.line.name));
        }
        let mut merged = old.clone();
        if old.line.amount.is_none() {
            merged.line.size = new.line.size;
        }
        let added = amount
            .as_ref()
            .zip(old.line.amount.as_ref())
            .map(|(sum, before)| &sum.quantity - &before.quantity);
        merged.line.own_share = match (old.line.share_of_person(), new.line.wanted) {
            (Some(share), true) => added.map(|added| &share + &added),
            (None, true) => added.filter(|_| !old.line.wanted),
            (share, false) => share,
        };
        merged.line.amount = amount;
        merged.line.meals.extend(new.line.meals);
        merged.line.wanted |= new.line.wanted;
        merged
            .line
            .own_share
            .take_if(|_| merged.line.meals.is_empty());
        merged.line.is_exact &= new.line.wanted;
        self.list.save(home, Some(&old.line), merged)
    }

    /// Moves a line into the pantry, as of the day on which it was ticked.
    pub fn put_away(&mut self, home: &mut Household, listed: &Listed) -> Result<()> {
        home.did(("put", "put"), self.spoken(listed), "away in the pantry");
        home.in_short(listed.gist());
        self.put_away_quietly(home, listed)
    }

    fn put_away_quietly(&mut self, home: &mut Household, listed: &Listed) -> Result<()> {
        self.list.take(home, &listed.line)?;
        self.stock(
            home,
            Bought::as_listed(listed.clone(), listed.line.bought_on(home.today())),
        )
    }

    /// People tick the list and never put it away. What was ticked before today has been in the house since then.
    pub fn put_away_old_ticks(&mut self, home: &mut Household) -> Result<()> {
        let today = home.today();
        let is_old = |listed: &&Listed| listed.line.checked && listed.line.bought_on(today) < today;
        let old: Vec<Listed> = self.list.lines.iter().filter(is_old).cloned().collect();
        for listed in &old {
            self.put_away_quietly(home, listed)?;
        }
        if !old.is_empty() {
            home.did(
                ("put away", "put away"),
                speech::count(old.len(), "ticked thing"),
                "",
            );
        }
        Ok(())
    }

    pub fn advise_freezing(&self, home: &mut Household) {
        if !self.to_freeze.is_empty() {
            home.stress(format!(
                "Freeze the {}, for later meals.",
                speech::some(&self.to_freeze, 3)
            ));
        }
    }

    /// A receipt that is pasted after the list was put away tells of the same purchase again, with its
    /// price. This takes the first telling out of the pantry.
    pub fn forget_unpriced(&mut self, home: &mut Household, bought: &mut Bought) -> Result<()> {
        let is_it =
            |lot: &Lot| lot.is_unchecked && lot.price.is_none() && lot.arrived == Some(bought.date);
        for mut stock in self.pantry.stocks.clone() {
            if let Some(position) = stock
                .item
                .lots
                .iter()
                .position(is_it)
                .filter(|_| stock.food.suits(&bought.listed.food))
            {
                let lot = stock.item.lots.remove(position);
                bought.listed.line.amount.get_or_insert(lot.amount);
                return self.pantry.save(home, stock);
            }
        }
        Ok(())
    }

    /// Adds a purchase to the pantry and to the household's habits.
    pub fn stock(&mut self, home: &mut Household, bought: Bought) -> Result<()> {
        let Listed { line, food } = &bought.listed;
        let purchase = self.purchase(&bought.listed);
        let mut stock = self.pantry.exact_or_new(&self.foods, &line.name);
        if let Some((price, taken)) = bought.price.as_ref().zip(purchase.taken.as_ref()) {
            prices::note_paid(home, &stock.item.name, price, taken)?;
        }
        // Nobody buys a spoonful: what came home is a jar of unknown size.
        let amount = purchase
            .stocked
            .filter(|amount| !matches!(amount.unit.as_str(), "tsp" | "tbsp"));
        let last_day = ageing::estimate(food, bought.location.as_ref(), bought.date);
        if last_day.is_some_and(|last_day| line.meal_days().any(|day| day > last_day))
            && matches!(food.aisle, "meat" | "fish")
        {
            self.to_freeze.push(line.name.clone());
        }
        match amount {
            // It has been counted since, and so is in that count.
            _ if stock.item.noted.is_some_and(|day| day > bought.date) => {}
            Some(amount) if !stays_a_level(&stock, home.today()) => {
                let lot = Lot {
                    location: bought.location,
                    price: bought.price,
                    is_unchecked: true,
                    is_usual_pack: purchase.is_estimate,
                    ..Lot::of(amount)
                };
                let is_estimate = stock.receive(home, &self.foods, lot, bought.date)?;
                // A usual pack is an estimate already, and the list has said so.
                if is_estimate && !purchase.is_estimate {
                    home.warn(estimate_warning(&stock.item.name));
                }
            }
            amount => {
                let grams = amount.and_then(|amount| {
                    stock
                        .measure(&self.foods, &amount.unit)
                        .grams(&amount.quantity)
                });
                // For "lime wedges, to serve" one lime came home, and that is not plenty for ever.
                let grams = grams.or_else(|| food.grams_in("each").filter(|_| !line.wanted));
                stock.item.location = bought.location.or(stock.item.location);
                stock.item.drop_doubtful(home.today());
                stock.note_plenty(grams, bought.date);
            }
        }
        // The restock asked whether any was left over, and it was bought all the same.
        if stock.item.may_have_more() {
            stock.item.assumed_meals = 0;
        }
        if bought.was_asked_for {
            stock.item.note_asked_for(bought.date);
        }
        home.note_arrival(bought.date);
        self.pantry.make_room(home)?;
        self.pantry.save(home, stock)?;
        self.habits.change(home, &line.name, food, |habit| {
            habit.note_purchase(&line.name, bought.date)
        })
    }
}

/// A food that the household keeps without counting is not counted for having been bought again.
fn stays_a_level(stock: &Stock, today: Date) -> bool {
    let item = stock.item.trusted(today);
    item.lots.is_empty()
        && item.low_at.is_none()
        && item.grams_left.is_none()
        && matches!(item.level, Some(Level::Plenty | Level::Low))
}
