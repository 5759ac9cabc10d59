//! Exact, non-negative fractions of any size. Nearly all fit in two machine words, where arithmetic
//! is many times quicker.

use std::{cmp::Ordering, fmt};

use num_bigint::BigUint;
use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, ToPrimitive};

type Small = Ratio<u64>;
type Large = Ratio<BigUint>;

/// In lowest terms, and `Large` only if it must be, so that equal values are equal as data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fraction {
    Small(Small),
    Large(Box<Large>),
}

impl Fraction {
    /// From digits. `None` if either is no whole number, or `bottom` is zero.
    pub fn of_digits(top: &str, bottom: &str) -> Option<Self> {
        if !top
            .bytes()
            .chain(bottom.bytes())
            .all(|byte| byte.is_ascii_digit())
            || bottom.bytes().all(|byte| byte == b'0')
        {
            return None;
        }
        match (top.parse(), bottom.parse()) {
            (Ok(top), Ok(bottom)) => Some(Self::Small(Small::new(top, bottom))),
            _ => Some(Large::new(top.parse().ok()?, bottom.parse().ok()?).into()),
        }
    }

    fn large(&self) -> Large {
        match self {
            Self::Small(small) => Large::new_raw((*small.numer()).into(), (*small.denom()).into()),
            Self::Large(large) => (**large).clone(),
        }
    }

    fn combine(
        &self,
        other: &Self,
        quick: fn(&Small, &Small) -> Option<Small>,
        sure: fn(Large, Large) -> Large,
    ) -> Self {
        if let (Self::Small(one), Self::Small(other)) = (self, other)
            && let Some(result) = quick(one, other)
        {
            return Self::Small(result);
        }
        sure(self.large(), other.large()).into()
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.combine(other, Small::checked_add, |one, other| one + other)
    }

    /// Stops at zero.
    pub fn minus(&self, other: &Self) -> Self {
        if self <= other {
            Self::default()
        } else {
            self.combine(other, Small::checked_sub, |one, other| one - other)
        }
    }

    pub fn times(&self, other: &Self) -> Self {
        self.combine(other, Small::checked_mul, |one, other| one * other)
    }

    /// Zero if `other` is.
    pub fn over(&self, other: &Self) -> Self {
        if other.is_zero() {
            Self::default()
        } else {
            self.combine(other, Small::checked_div, |one, other| one / other)
        }
    }

    pub fn floor(&self) -> Self {
        match self {
            Self::Small(small) => small.to_integer().into(),
            Self::Large(large) => large.trunc().into(),
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Self::Small(small) if *small.numer() == 0)
    }

    pub fn whole(&self) -> Option<u64> {
        if let Self::Small(small) = self {
            small.is_integer().then(|| *small.numer())
        } else {
            None
        }
    }

    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Self::Small(small) => small.to_f64(),
            Self::Large(large) => large.to_f64(),
        }
    }
}

impl Default for Fraction {
    fn default() -> Self {
        0.into()
    }
}

impl From<u64> for Fraction {
    fn from(whole: u64) -> Self {
        Self::Small(whole.into())
    }
}

impl From<Large> for Fraction {
    fn from(large: Large) -> Self {
        match large.numer().to_u64().zip(large.denom().to_u64()) {
            Some((top, bottom)) => Self::Small(Small::new_raw(top, bottom)),
            None => Self::Large(Box::new(large)),
        }
    }
}

impl Ord for Fraction {
    fn cmp(&self, other: &Self) -> Ordering {
        let cross =
            |top: &Small, bottom: &Small| u128::from(*top.numer()) * u128::from(*bottom.denom());
        match (self, other) {
            (Self::Small(one), Self::Small(other)) => cross(one, other).cmp(&cross(other, one)),
            _ => self.large().cmp(&other.large()),
        }
    }
}

impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Small(small) => small.fmt(f),
            Self::Large(large) => large.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_agrees_with_big_numbers_on_both_sides_of_a_machine_word() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut any = || {
            let mut part = || random.u128(..) >> random.u32(58..128);
            Fraction::of_digits(&part().to_string(), &(part() + 1).to_string()).unwrap()
        };
        for _ in 0..2_000 {
            let one = any();
            let other = any();
            let a = one.large();
            let b = other.large();
            assert_eq!(one.cmp(&other), a.cmp(&b));
            assert_eq!(one.plus(&other), (&a + &b).into());
            assert_eq!(one.times(&other), (&a * &b).into());
            assert_eq!(
                one.minus(&other),
                if a > b { (&a - &b).into() } else { 0.into() }
            );
            assert_eq!(
                one.over(&other),
                if other.is_zero() {
                    0.into()
                } else {
                    (&a / &b).into()
                }
            );
            assert_eq!(
                (one.floor(), one.to_string()),
                (a.trunc().into(), a.to_string())
            );
        }
    }
}
