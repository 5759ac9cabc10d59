//! What a cook makes on the spot, from `data/sources.csv`: juice from limes, cooked rice from rice.
//! The source covers it, and never the reverse.

use std::sync::LazyLock;

use serde::Deserialize;

use super::{
    amounts,
    food::{Food, Foods},
    measure::{Converted, Measure},
    unit::{Amount, Dimension, Unit},
    vocabulary::Form,
};
use crate::values::{Quantity, text};

#[derive(Deserialize)]
struct Row {
    food: String,
    source: String,
    /// So many grams of the food come from this amount of its source.
    grams: Quantity,
    from: String,
    /// `source` or `itself`: which to buy when neither is in the house.
    listed_as: String,
}

static ROWS: LazyLock<Vec<(Food, Row)>> = LazyLock::new(|| {
    let rows = super::data_rows::<Row>(include_str!("data/sources.csv"));
    rows.map(|row| (Food::named(&row.food), row)).collect()
});

pub struct Source {
    pub name: String,
    /// It is what one buys, unless the house has the made food itself.
    pub is_usual_purchase: bool,
    /// The made food, for its weights.
    made: Food,
    grams: Quantity,
    from: Amount,
}

/// "Cooked and cooled basmati rice" without its word for cooking.
fn uncooked(name: &str) -> String {
    let is_cooking = |word: &&str| text::phrase(word).parse() == Ok(Form::Cooked);
    let words = name.split_whitespace().filter(|word| !is_cooking(word));
    let kept: Vec<&str> = words.skip_while(|word| *word == "and").collect();
    kept.join(" ")
}

impl Source {
    pub fn of(name: &str, food: &Food) -> Option<Self> {
        let is_cooked = food.form == Some(Form::Cooked);
        let is_its_row = |(made, row): &&(Food, Row)| {
            let is_cooked_kind = || {
                let source = super::table::named(&row.source);
                let is_kind = food.head.zip(source).is_some_and(|(a, b)| a.is_kind_of(b));
                row.food.starts_with("cooked") && is_kind
            };
            made.family == food.family || (is_cooked && is_cooked_kind())
        };
        let Some((made, row)) = ROWS.iter().find(is_its_row) else {
            // Most things weigh about the same cooked.
            let (gram, _) = Unit::known("g").filter(|_| is_cooked)?;
            return Some(Self {
                name: uncooked(name),
                is_usual_purchase: true,
                made: food.clone(),
                grams: 1.into(),
                from: Amount {
                    quantity: 1.into(),
                    unit: gram,
                },
            });
        };
        let (quantity, unit) = amounts::number(&row.from)?;
        // Cooked brown rice comes from brown rice.
        let plain = uncooked(name);
        // Fresh orange juice is squeezed at home.
        let is_fresh =
            made.family.ends_with("juice") && text::words(name).iter().any(|word| word == "fresh");
        Some(Self {
            name: if Food::named(&plain).family == food.family {
                row.source.clone()
            } else {
                plain
            },
            is_usual_purchase: is_cooked || is_fresh || row.listed_as == "source",
            made: if is_cooked { made } else { food }.clone(),
            grams: row.grams.clone(),
            from: Amount::given(quantity, unit).ok()?,
        })
    }

    /// The weights of the made food. A cup of cooked basmati weighs what one of cooked rice does.
    pub fn measure(&self, foods: &Foods, unit: &Unit, size: Option<&Amount>) -> Measure {
        foods.measure(&self.made, unit, size)
    }

    /// How much of the source makes `amount`, and whether that is an estimate.
    pub fn amount_for(
        &self,
        foods: &Foods,
        amount: &Amount,
        size: Option<&Amount>,
    ) -> Option<(Amount, bool)> {
        // "2 yolks" are 2 eggs, and "1 lemon zest" is 1 lemon.
        if amount.unit.is_each() && (self.from.unit.is_each() || self.grams == self.from.quantity) {
            return Some((amount.clone(), false));
        }
        if self.grams == self.from.quantity && size.is_none() {
            return Some((amount.clone(), false));
        }
        let grams = self
            .measure(foods, &amount.unit, size)
            .grams(&amount.quantity)?;
        let mut quantity = &(&grams * &self.from.quantity) / &self.grams;
        let mut unit = self.from.unit.clone();
        // A cook who measures rice in cups is told in cups.
        let source = foods.food(&self.name);
        if !unit.is_each() && amount.unit.dimension() != Dimension::Count {
            let own = foods.measure(&source, &amount.unit, None);
            if let Some(converted) = foods.measure(&source, &unit, None).convert(&quantity, &own) {
                quantity = converted.quantity;
                unit = amount.unit.clone();
            }
        }
        // A lime that gives a drop too little is no reason for another.
        if unit.is_each() {
            let quarter = Quantity::ratio(1, 4);
            quantity = quantity.round_to(&quarter).max(quarter);
        }
        let estimate = Converted {
            quantity,
            estimated: true,
        };
        let quantity = estimate.tidy();
        Some((Amount { quantity, unit }, true))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_names_foods_of_the_table() {
        let lines = include_str!("data/sources.csv").lines().count();
        assert_eq!(ROWS.len(), lines - 1);
        for (made, row) in &*ROWS {
            assert!(made.facts.is_some(), "{}", row.food);
            assert!(Food::named(&row.source).facts.is_some(), "{}", row.source);
            assert!(Source::of(&row.food, made).is_some(), "{}", row.food);
        }
    }
}
