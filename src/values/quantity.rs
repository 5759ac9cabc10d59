//! Exact, non-negative amounts. Three thirds of a cup are one cup.

use std::{fmt, iter::Sum, ops};

use serde::{Deserialize, Serialize};

use super::{Error, Result, fraction::Fraction, limits};

/// Longer than any sum of real amounts needs, and short enough that arithmetic stays quick.
const STORED_CHARS: usize = 400;

/// Stored as text such as `"1/3"`; clients get [`Quantity::number`].
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Quantity(Fraction);

impl Quantity {
    pub fn ratio(numerator: u32, denominator: u32) -> Self {
        &Self::from(numerator) / &Self::from(denominator)
    }

    /// Reads `12`, `0.25` or `1/3`.
    pub fn parse(text: &str) -> Option<Self> {
        let of = |top: &str, bottom: &str| {
            (top.len().max(bottom.len()) <= STORED_CHARS)
                .then(|| Fraction::of_digits(top, bottom))
                .flatten()
                .map(Self)
        };
        match text.split_once(['/', '.']) {
            None => of(text, "1"),
            Some((top, bottom)) if text.contains('/') => of(top, bottom),
            Some((whole, places)) => of(
                &[whole, places].concat(),
                &["1", &"0".repeat(places.len())].concat(),
            ),
        }
    }

    /// The decimal that a client wrote: 0.1 is a tenth, not the nearest binary fraction.
    pub fn exactly(number: f64) -> Result<Self> {
        // Thirds have no decimal form, so one that a program computed arrives as
        // 0.3333333333333333.
        let twelfths = number * 12.0;
        if (1.0..1e9).contains(&twelfths) && (twelfths - twelfths.round()).abs() < 1e-9 {
            return Ok(Self::ratio(twelfths.round() as u32, 12));
        }
        Self::parse(&(number + 0.0).to_string()).ok_or_else(|| {
            Error::invalid(format!(
                "An amount cannot be {number}. Give one that is not negative."
            ))
        })
    }

    /// An amount in stock, which may be nothing.
    pub fn stock(number: f64) -> Result<Self> {
        let quantity = Self::exactly(number)?;
        if quantity.is_zero() {
            Ok(quantity)
        } else {
            quantity.checked()
        }
    }

    pub fn positive(number: f64) -> Result<Self> {
        Self::exactly(number)?.checked()
    }

    pub fn checked(self) -> Result<Self> {
        if self.is_zero() {
            return Err(Error::invalid(
                "The quantity is zero. Give one above zero, or remove the item instead.",
            ));
        }
        if self.is_negligible() || self > Self::from(limits::QUANTITY_MAX) {
            return Err(Error::limit(
                "A quantity must be from 0.001 to 1,000,000. Use another unit or a different amount.",
            ));
        }
        Ok(self)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// Less than a client can write, such as what 0.333 leaves of a third.
    pub fn is_negligible(&self) -> bool {
        self.0.times(&1000.into()) < 1.into()
    }

    /// Up to the next multiple of `step`.
    pub fn round_up_to(&self, step: &Self) -> Self {
        let below = &Self((self / step).0.floor()) * step;
        if below == *self { below } else { &below + step }
    }

    /// A half goes up.
    pub fn round_to(&self, step: &Self) -> Self {
        &Self((&(self / step) + &Self::ratio(1, 2)).0.floor()) * step
    }

    pub fn whole_and_rest(&self) -> (i64, Self) {
        let whole = Self(self.0.floor());
        (whole.whole().unwrap_or(i64::MAX), self - &whole)
    }

    pub fn whole(&self) -> Option<i64> {
        self.0.whole()?.try_into().ok()
    }

    /// For clients: to three decimals.
    pub fn number(&self) -> f64 {
        (self.precise() * 1000.0).round() / 1000.0
    }

    pub fn precise(&self) -> f64 {
        self.0.to_f64().unwrap_or(f64::MAX)
    }

    /// As a cook writes it, `1½`, where that is exact.
    pub fn as_fraction(&self) -> Option<String> {
        const GLYPHS: [(u32, u32, char); 9] = [
            (1, 2, '½'),
            (1, 3, '⅓'),
            (2, 3, '⅔'),
            (1, 4, '¼'),
            (3, 4, '¾'),
            (1, 8, '⅛'),
            (3, 8, '⅜'),
            (5, 8, '⅝'),
            (7, 8, '⅞'),
        ];
        let (whole, part) = self.whole_and_rest();
        let (.., glyph) = GLYPHS
            .iter()
            .find(|(top, bottom, _)| part == Self::ratio(*top, *bottom))?;
        Some(if whole == 0 {
            glyph.to_string()
        } else {
            format!("{whole}{glyph}")
        })
    }
}

impl From<u32> for Quantity {
    fn from(whole: u32) -> Self {
        Self(u64::from(whole).into())
    }
}

impl TryFrom<String> for Quantity {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a quantity")
    }
}

impl From<Quantity> for String {
    fn from(quantity: Quantity) -> Self {
        quantity.0.to_string()
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}

impl ops::Add for &Quantity {
    type Output = Quantity;

    fn add(self, other: Self) -> Quantity {
        Quantity(self.0.plus(&other.0))
    }
}

/// Stops at zero: nothing in a kitchen is negative.
impl ops::Sub for &Quantity {
    type Output = Quantity;

    fn sub(self, other: Self) -> Quantity {
        Quantity(self.0.minus(&other.0))
    }
}

impl ops::Mul for &Quantity {
    type Output = Quantity;

    fn mul(self, other: Self) -> Quantity {
        Quantity(self.0.times(&other.0))
    }
}

/// Divisors are checked when they come in; a zero from an edited backup gives zero rather than a
/// crash.
impl ops::Div for &Quantity {
    type Output = Quantity;

    fn div(self, other: Self) -> Quantity {
        Quantity(self.0.over(&other.0))
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.reduce(|sum, part| &sum + &part).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::Code;

    #[test]
    fn decimals_and_thirds_add_exactly() {
        assert_eq!(
            &Quantity::exactly(0.1).unwrap() + &Quantity::exactly(0.2).unwrap(),
            Quantity::ratio(3, 10)
        );
        assert_eq!(
            std::iter::repeat_n(Quantity::ratio(1, 3), 3).sum::<Quantity>(),
            Quantity::from(1)
        );
    }

    #[test]
    fn the_range_is_a_limit_and_a_negative_is_invalid() {
        assert!(
            Quantity::positive(0.001).is_ok()
                && Quantity::positive(1e6).is_ok()
                && Quantity::stock(-0.0).is_ok()
        );
        for (number, code) in [
            (0.0009, Code::Limit),
            (1_000_000.5, Code::Limit),
            (1e300, Code::Limit),
            (-1.0, Code::Invalid),
            (0.0, Code::Invalid),
        ] {
            assert_eq!(
                Quantity::positive(number).unwrap_err().code,
                code,
                "{number}"
            );
        }
    }
}
