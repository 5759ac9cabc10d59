//! Currencies and their minor units, after ISO 4217.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Error, Quantity, Result, text};

/// ISO 4217 has withdrawn the Antillean guilder, and a household may still have amounts in it.
const WITHDRAWN: &str = "ANG";
/// A trillion minor units: room for any currency's house price, and exact as a JSON number when
/// thousands are added.
const MOST_MINOR_UNITS: i64 = 1_000_000_000_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Currency(String);

impl Default for Currency {
    fn default() -> Self {
        Self("USD".into())
    }
}

impl Currency {
    pub fn parse(given: &str) -> Result<Self> {
        let code = given.trim().to_ascii_uppercase();
        // The standard also has codes for gold, funds and testing, in which nobody shops.
        let is_spendable = iso_currency::Currency::from_code(&code)
            .is_some_and(|currency| !currency.is_fund() && !currency.is_special());
        if is_spendable || code == WITHDRAWN {
            return Ok(Self(code));
        }
        Err(Error::invalid(format!(
            "{} is not a currency. Use a three-letter code such as USD or EUR.",
            text::quoted(given)
        )))
    }

    pub fn decimals(&self) -> u16 {
        iso_currency::Currency::from_code(&self.0)
            .and_then(iso_currency::Currency::exponent)
            .unwrap_or(2)
    }

    fn minor_per_major(&self) -> u32 {
        10_u32.pow(self.decimals().into())
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Money {
    pub minor: i64,
    pub currency: Currency,
}

impl Money {
    pub fn new(amount: f64, currency: &Currency) -> Result<Self> {
        let minor = &Quantity::exactly(amount)? * &currency.minor_per_major().into();
        if minor.number() > MOST_MINOR_UNITS as f64 {
            let most = MOST_MINOR_UNITS / i64::from(currency.minor_per_major());
            return Err(Error::limit(format!(
                "An amount can be {most} {currency} at most. Check the figure."
            )));
        }
        let minor = minor.whole().ok_or_else(|| {
            Error::invalid(format!(
                "{currency} has {} decimal places, so {amount} is not an amount. Round it.",
                currency.decimals()
            ))
        })?;
        Ok(Self {
            minor,
            currency: currency.clone(),
        })
    }

    /// For an amount that is about to be stored, and may have come from a backup.
    pub fn validate(&self) -> Result<()> {
        Currency::parse(&self.currency.0)?;
        if !(0..=MOST_MINOR_UNITS).contains(&self.minor) {
            return Err(Error::invalid(format!(
                "{self} is not an amount that I can keep. Check the figure."
            )));
        }
        Ok(())
    }

    /// For an estimate.
    pub fn nearest(amount: f64, currency: &Currency) -> Self {
        Self {
            minor: (amount * f64::from(currency.minor_per_major())).round() as i64,
            currency: currency.clone(),
        }
    }

    /// Another amount in the same currency.
    pub fn of(&self, minor: i64) -> Self {
        Self {
            minor,
            currency: self.currency.clone(),
        }
    }

    /// Its size in minor units, for sharing out.
    pub fn exact(&self) -> Quantity {
        Quantity::parse(&self.minor.unsigned_abs().to_string()).unwrap_or_default()
    }

    pub fn number(&self) -> f64 {
        self.minor as f64 / f64::from(self.currency.minor_per_major())
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_round = self.minor % i64::from(self.currency.minor_per_major()) == 0;
        let places = if is_round {
            0
        } else {
            self.currency.decimals().into()
        };
        let sign = if self.minor < 0 { "-" } else { "" };
        let figure = format!("{:.places$}", self.number().abs());
        match self.currency.0.as_str() {
            "USD" => write!(f, "{sign}${figure}"),
            "EUR" => write!(f, "{sign}€{figure}"),
            "GBP" => write!(f, "{sign}£{figure}"),
            code => write!(f, "{sign}{figure} {code}"),
        }
    }
}
