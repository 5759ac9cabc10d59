//! One purchase of a pantry item.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{foods::unit::Amount, values::money::Money};

/// One purchase. It has its item's unit, unless it could not be converted to that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lot {
    pub amount: Amount,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<Date>,
    /// By the food's usual shelf life. After it the lot is [doubtful](super::ageing).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub use_by: Option<Date>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Money>,
    /// When it was bought or last counted. No earlier meal can have used it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrived: Option<Date>,
    /// It was bought, and nobody has counted it since. See [`trust`](super::trust).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unchecked: bool,
    /// Its size is that of a usual pack, and so a guess.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_usual_pack: bool,
    /// After this day it is doubtful, although it may keep for longer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sure_until: Option<Date>,
}

impl Lot {
    pub fn of(amount: Amount) -> Self {
        Self {
            amount,
            expires: None,
            use_by: None,
            location: None,
            price: None,
            arrived: None,
            is_unchecked: false,
            is_usual_pack: false,
            sure_until: None,
        }
    }

    pub fn is_good_on(&self, day: Date) -> bool {
        self.expires.is_none_or(|last_day| last_day >= day)
    }

    pub(super) fn described(&self) -> String {
        let mut parts = vec![self.amount.to_string()];
        parts.extend(self.expires.map(|date| format!("expiring {date}")));
        parts.extend(self.use_by.map(|date| format!("good until about {date}")));
        parts.extend(self.location.iter().map(|place| format!("in {place}")));
        parts.extend(self.price.iter().map(|price| format!("at {price}")));
        parts.join(" ")
    }

    /// Whatever meals have taken of either.
    pub fn is_same_purchase(&self, other: &Self) -> bool {
        let alike = Self {
            amount: self.amount.clone(),
            sure_until: self.sure_until,
            ..other.clone()
        };
        self.amount.unit == other.amount.unit && *self == alike
    }

    pub fn soonest(&self) -> Date {
        self.expires.or(self.use_by).unwrap_or(Date::MAX)
    }
}
