//! An order, the shop that it goes to, and how each is spoken of.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::effect::{EffectResult, Verdict};
use crate::{
    foods::{
        spoken,
        unit::{Amount, Unit},
    },
    values::{
        money::Money,
        speech::{self, SpokenAction},
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub name: String,
    pub quantity: u32,
    pub each: Option<Money>,
}

impl Line {
    pub fn cost(&self) -> i64 {
        self.each
            .as_ref()
            .map_or(0, |each| each.minor.saturating_mul(self.quantity.into()))
    }

    pub fn phrase(&self) -> String {
        if self.quantity == 1 {
            self.name.clone()
        } else {
            format!("{} {}", self.quantity, self.name)
        }
    }

    /// "2 bags of popcorn".
    fn spoken(&self) -> String {
        if self.quantity == 1 {
            return self.name.clone();
        }
        let amount = Amount {
            quantity: self.quantity.into(),
            unit: Unit::default(),
        };
        spoken::roughly_of(&amount, &self.name)
    }

    pub fn view(&self) -> Value {
        json!({ "name": self.name, "quantity": self.quantity, "each": self.each.as_ref().map(Money::number) })
    }
}

/// The shop that is connected, as planning knows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shop {
    pub name: String,
    /// It makes a link, at which someone still has to choose a store and pay.
    pub is_link: bool,
    /// Differs once it is connected anew, so that an order goes only where it was agreed to go.
    pub id: String,
}

/// It is no purchase, only a count towards the day's cap, which no undo gives back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub date: Date,
    pub lines: Vec<Line>,
    /// Of the lines that have a price.
    pub total: Money,
    /// A person vouches for every price.
    pub is_known: bool,
    pub shop: Option<Shop>,
}

impl Order {
    pub fn sum(&self) -> String {
        match self.lines.iter().filter(|line| line.each.is_none()).count() {
            0 => self.total.to_string(),
            unpriced if unpriced == self.lines.len() => "an unknown amount".into(),
            _ => format!("more than {}", self.total),
        }
    }

    pub fn spoken_action(&self, shop: &Shop) -> SpokenAction {
        let things = speech::some(&self.lines.iter().map(Line::spoken).collect::<Vec<_>>(), 4);
        if shop.is_link {
            SpokenAction {
                verb: ("hand", "handed"),
                object: things,
                place: format!("to {}", shop.name),
                gist: None,
            }
        } else {
            SpokenAction {
                verb: ("order", "ordered"),
                object: things,
                place: format!("from {}", shop.name),
                gist: None,
            }
        }
    }

    pub fn told(&self, shop: &Shop, outcome: &EffectResult) -> String {
        match outcome.verdict {
            Verdict::Delivered if shop.is_link => {
                format!(
                    "the basket is ready at {}, where you choose a store and pay through its link",
                    shop.name
                )
            }
            Verdict::Delivered => format!("the order has reached {}", shop.name),
            Verdict::Failed | Verdict::Jammed => format!("the order was refused by {}", shop.name),
            Verdict::Unavailable => format!("I couldn't reach {}, so nothing was sent", shop.name),
            Verdict::TimedOut | Verdict::Replaced | Verdict::Unknown => {
                format!("I don't know whether the order reached {}", shop.name)
            }
        }
    }
}
