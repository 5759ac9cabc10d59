//! Exact, non-negative amounts. Three thirds of a cup are one cup.

use std::{fmt, iter::Sum, ops};

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use serde::{Deserialize, Serialize};

use super::{Error, Result, limits};

/// Longer than any sum of real amounts needs, and short enough that arithmetic stays quick.
const STORED_CHARS: usize = 400;

/// Stored as text such as `"1/3"`; clients get [`Quantity::number`].
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Quantity(BigRational);

impl Quantity {
    pub fn ratio(numerator: u32, denominator: u32) -> Self {
        &Self::from(numerator) / &Self::from(denominator)
    }

    /// Reads `12`, `0.25` or `1/3`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = |text: &str| -> Option<BigInt> {
            let is_plain = text.len() <= STORED_CHARS && text.bytes().all(|byte| byte.is_ascii_digit());
            is_plain.then(|| text.parse().ok()).flatten()
        };
        let (top, bottom) = match (text.split_once('/'), text.split_once('.')) {
            (Some((top, bottom)), _) => (digits(top)?, digits(bottom)?),
            (_, Some((whole, places))) => {
                (digits(&format!("{whole}{places}"))?, BigInt::from(10).pow(places.len().try_into().ok()?))
            }
            _ => return digits(text).map(|whole| Self(whole.into())),
        };
        (!bottom.is_zero()).then(|| Self(BigRational::new(top, bottom)))
    }

    /// The decimal that a client wrote: 0.1 is a tenth, not the nearest binary fraction.
    pub fn exactly(number: f64) -> Result<Self> {
        // Thirds have no decimal form, so one that a program computed arrives as 0.3333333333333333.
        let twelfths = number * 12.0;
        if (1.0..1e9).contains(&twelfths) && (twelfths - twelfths.round()).abs() < 1e-9 {
            return Ok(Self::ratio(twelfths.round() as u32, 12));
        }
        Self::parse(&(number + 0.0).to_string())
            .ok_or_else(|| Error::invalid(format!("An amount cannot be {number}. Give one that is not negative.")))
    }

    /// An amount in stock, which may be nothing.
    pub fn stock(number: f64) -> Result<Self> {
        let quantity = Self::exactly(number)?;
        if quantity.is_zero() { Ok(quantity) } else { quantity.checked() }
    }

    pub fn positive(number: f64) -> Result<Self> {
        Self::exactly(number)?.checked()
    }

    pub fn checked(self) -> Result<Self> {
        if self.is_zero() {
            return Err(Error::invalid("The quantity is zero. Give one above zero, or remove the item instead."));
        }
        if self.is_negligible() || self > Self::from(limits::QUANTITY_MAX) {
            return Err(Error::limit("A quantity must be from 0.001 to 1,000,000. Use another unit or a different amount."));
        }
        Ok(self)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// Less than a client can write, such as what 0.333 leaves of a third.
    pub fn is_negligible(&self) -> bool {
        self.0.numer() * 1000 < *self.0.denom()
    }

    /// Up to the next multiple of `step`.
    pub fn round_up_to(&self, step: &Self) -> Self {
        Self((self / step).0.ceil() * &step.0)
    }

    pub fn round_to(&self, step: &Self) -> Self {
        Self((self / step).0.round() * &step.0)
    }

    pub fn whole_and_rest(&self) -> (i64, Self) {
        (self.0.to_integer().to_i64().unwrap_or(i64::MAX), Self(self.0.fract()))
    }

    pub fn whole(&self) -> Option<i64> {
        self.0.is_integer().then(|| self.0.to_integer().to_i64()).flatten()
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
        const GLYPHS: [(u32, u32, char); 9] =
            [(1, 2, '½'), (1, 3, '⅓'), (2, 3, '⅔'), (1, 4, '¼'), (3, 4, '¾'), (1, 8, '⅛'), (3, 8, '⅜'), (5, 8, '⅝'), (7, 8, '⅞')];
        let (whole, part) = (self.0.to_integer(), Self(self.0.fract()));
        let (.., glyph) = GLYPHS.iter().find(|(top, bottom, _)| part == Self::ratio(*top, *bottom))?;
        Some(if whole.is_zero() { glyph.to_string() } else { format!("{whole}{glyph}") })
    }
}

impl From<u32> for Quantity {
    fn from(whole: u32) -> Self {
        Self(BigInt::from(whole).into())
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
        Quantity(&self.0 + &other.0)
    }
}

/// Stops at zero: nothing in a kitchen is negative.
impl ops::Sub for &Quantity {
    type Output = Quantity;

    fn sub(self, other: Self) -> Quantity {
        let difference = &self.0 - &other.0;
        if difference.is_negative() { Quantity::default() } else { Quantity(difference) }
    }
}

impl ops::Mul for &Quantity {
    type Output = Quantity;

    fn mul(self, other: Self) -> Quantity {
        Quantity(&self.0 * &other.0)
    }
}

/// Divisors are checked when they come in; a zero from an edited backup gives zero rather than a crash.
impl ops::Div for &Quantity {
    type Output = Quantity;

    fn div(self, other: Self) -> Quantity {
        if other.is_zero() { Quantity::default() } else { Quantity(&self.0 / &other.0) }
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        Self(parts.map(|part| part.0).sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::home::Code;

    #[test]
    fn decimals_and_thirds_add_exactly() {
        assert_eq!(&Quantity::exactly(0.1).unwrap() + &Quantity::exactly(0.2).unwrap(), Quantity::ratio(3, 10));
        assert_eq!(std::iter::repeat_n(Quantity::ratio(1, 3), 3).sum::<Quantity>(), Quantity::from(1));
    }

    #[test]
    fn the_range_is_a_limit_and_a_negative_is_invalid() {
        assert!(Quantity::positive(0.001).is_ok() && Quantity::positive(1e6).is_ok() && Quantity::stock(-0.0).is_ok());
        for (number, code) in
            [(0.0009, Code::Limit), (1_000_000.5, Code::Limit), (1e300, Code::Limit), (-1.0, Code::Invalid), (0.0, Code::Invalid)]
        {
            assert_eq!(Quantity::positive(number).unwrap_err().code, code, "{number}");
        }
    }
}
