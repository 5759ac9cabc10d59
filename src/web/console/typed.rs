//! What was typed into a form or an address, and reading it as a tool's arguments.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{
    foods::amounts,
    values::{
        Error,
        money::{Currency, Money},
        text,
    },
};

#[derive(Clone, Default, Deserialize)]
pub struct Typed(pub Vec<(String, String)>);

/// An error, and the field to show it by.
pub struct Fault {
    pub error: Box<Error>,
    pub field: Option<String>,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self {
            error: Box::new(error),
            field: None,
        }
    }
}

impl Fault {
    pub fn at(field: &str, error: Error) -> Self {
        Self {
            error: Box::new(error),
            field: Some(field.to_owned()),
        }
    }
}

pub type Checked<T> = Result<T, Fault>;

impl Typed {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.0
            .iter()
            .filter(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
            .collect()
    }

    /// Exactly as typed.
    pub fn raw(&self, name: &str) -> &str {
        self.all(name).first().copied().unwrap_or_default()
    }

    /// `None` if it was left blank.
    pub fn text(&self, name: &str) -> Option<&str> {
        Some(self.raw(name).trim()).filter(|text| !text.is_empty())
    }

    /// `None` too if it is what the form held in `was-NAME`.
    pub fn altered(&self, name: &str) -> Option<&str> {
        self.text(name)
            .filter(|now| *now != self.raw(&format!("was-{name}")))
    }

    pub fn needed(&self, name: &str) -> Checked<&str> {
        self.text(name).ok_or_else(|| blank(name))
    }

    pub fn name(&self, name: &str) -> Checked<Option<String>> {
        self.text(name)
            .map(text::name)
            .transpose()
            .map_err(|error| Fault::at(name, error))
    }

    pub fn needed_name(&self, name: &str) -> Checked<String> {
        self.name(name)?.ok_or_else(|| blank(name))
    }

    /// As people write amounts: 1.5, 1,5 or 1½.
    pub fn number(&self, name: &str) -> Checked<Option<f64>> {
        let Some(given) = self.text(name) else {
            return Ok(None);
        };
        let refused = |why: &str| {
            Fault::at(
                name,
                Error::invalid(format!("{} {why}", text::quoted(given))),
            )
        };
        let plain = amounts::normalize(given);
        let is_ambiguous = |(whole, rest): (&str, &str)| {
            whole.contains('.') || (whole != "0" && rest.len() == 3 && !rest.contains('.'))
        };
        if plain.split_once(',').is_some_and(is_ambiguous) {
            return Err(refused(
                "could be read two ways. Write thousands with no mark, and decimals after a point.",
            ));
        }
        let plain = if plain.contains('.') {
            plain.replace(',', "")
        } else {
            plain.replacen(',', ".", 1)
        };
        let decimal = plain
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite() && *number >= 0.0);
        let fraction = || {
            amounts::number(&plain)
                .filter(|(_, rest)| rest.is_empty())
                .map(|(quantity, _)| quantity.precise())
        };
        decimal.or_else(fraction).map(Some).ok_or_else(|| {
            refused("is not an amount. Give a number that is not negative, such as 2 or 1.5.")
        })
    }

    /// With or without the currency's own sign. In much of the world 1.250 is over a thousand.
    pub fn money(&self, name: &str, currency: &Currency) -> Checked<Option<f64>> {
        let zero = Money {
            minor: 0,
            currency: currency.clone(),
        };
        let given = self
            .raw(name)
            .replace(zero.to_string().trim_matches(['0', ' ']), "");
        // With both marks, the last one stands before the decimals.
        let given = match (given.rfind('.'), given.rfind(',')) {
            (Some(point), Some(comma)) if point < comma => given.replace('.', "").replace(',', "."),
            _ => given,
        };
        if given
            .trim()
            .rsplit_once('.')
            .is_some_and(|(_, places)| places.len() == 3)
            && Money::new(0.001, currency).is_err()
        {
            let advice = "has three places after its point. Write thousands with no mark, and two places at most.";
            return Err(Fault::at(
                name,
                Error::invalid(format!("{} {advice}", text::quoted(&given))),
            ));
        }
        Self(vec![(name.to_owned(), given)]).number(name)
    }

    pub fn needed_money(&self, name: &str, currency: &Currency) -> Checked<f64> {
        self.money(name, currency)?.ok_or_else(|| blank(name))
    }

    /// Whether a field that held something is now blank.
    pub fn is_cleared(&self, name: &str) -> bool {
        self.text(name).is_none() && self.text(&format!("was-{name}")).is_some()
    }

    /// What goes with each of these fields that has been cleared.
    pub fn cleared<T: Copy>(&self, fields: &[(&str, T)]) -> Vec<T> {
        let cleared = fields.iter().filter(|(name, _)| self.is_cleared(name));
        cleared.map(|(_, argument)| *argument).collect()
    }

    pub fn string(&self, name: &str) -> Option<String> {
        self.text(name).map(str::to_owned)
    }

    pub fn needed_string(&self, name: &str) -> Checked<String> {
        self.needed(name).map(str::to_owned)
    }

    pub fn altered_string(&self, name: &str) -> Option<String> {
        self.altered(name).map(str::to_owned)
    }

    /// The value of a menu or a button, as a variant of the tool's own enum.
    pub fn choice<T: DeserializeOwned>(&self, name: &str) -> Checked<Option<T>> {
        let Some(given) = self.text(name) else {
            return Ok(None);
        };
        serde_json::from_value(given.into()).map_err(|_| {
            let message = format!(
                "{} is not one of the choices. Choose again.",
                text::quoted(given)
            );
            Fault::at(name, Error::invalid(message))
        })
    }

    pub fn needed_choice<T: DeserializeOwned>(&self, name: &str) -> Checked<T> {
        self.choice(name)?.ok_or_else(|| blank(name))
    }

    pub fn needed_number(&self, name: &str) -> Checked<f64> {
        self.number(name)?.ok_or_else(|| blank(name))
    }

    pub fn whole(&self, name: &str) -> Checked<Option<u32>> {
        let refused = |given| {
            Error::invalid(format!(
                "{} is not a whole number. Give one such as 4.",
                text::quoted(given)
            ))
        };
        self.text(name)
            .map(|given| given.parse().map_err(|_| Fault::at(name, refused(given))))
            .transpose()
    }

    /// The parts between any of `separators`, less the blank ones.
    pub fn split(&self, name: &str, separators: &[char]) -> Vec<&str> {
        self.raw(name)
            .split(separators)
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .collect()
    }

    pub fn lines(&self, name: &str) -> Vec<&str> {
        self.split(name, &['\n', '\r'])
    }
}

fn blank(field: &str) -> Fault {
    Fault::at(field, Error::invalid("This is needed. Fill it in."))
}

/// A path with a query, less the values that are empty.
pub fn address(path: &str, query: &[(&str, &str)]) -> String {
    let mut encoded = url::form_urlencoded::Serializer::new(String::new());
    match encoded
        .extend_pairs(query.iter().filter(|(_, value)| !value.is_empty()))
        .finish()
    {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

/// Several values, as a tool's input takes them.
pub fn strings(values: Vec<&str>) -> Option<Vec<String>> {
    Some(values.into_iter().map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_is_read_as_people_type_it_and_never_guessed() {
        let read = |given: &str| {
            Typed(vec![("n".into(), given.into())])
                .number("n")
                .map_err(|fault| fault.field)
        };
        for (given, want) in [
            ("2", 2.0),
            ("1,5", 1.5),
            ("1½", 1.5),
            ("1 1/2", 1.5),
            ("1,250.50", 1250.5),
            ("0,125", 0.125),
            ("1.250", 1.25),
        ] {
            assert_eq!(read(given), Ok(Some(want)), "{given}");
        }
        for given in ["1,250", "-3", "2 kg", "NaN", "inf", "lots", "1.250,50"] {
            assert_eq!(read(given), Err(Some("n".into())), "{given}");
        }
        assert_eq!(read(" "), Ok(None));
    }
}
