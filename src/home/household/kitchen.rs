//! What a kitchen has, and how much of each.

use std::collections::BTreeMap;

use crate::values::{Error, Result, limits, text};

pub type Kitchen = BTreeMap<String, u16>;
/// As a client gives it.
pub type Amounts = BTreeMap<String, i64>;

pub const COOK: &str = "cook";
/// Counted in dishes that fit at once.
pub const OVEN: &str = "oven";
/// Counted in rings.
pub const HOB: &str = "hob";
const USUAL: [(&str, u16); 3] = [(COOK, 1), (OVEN, 2), (HOB, 4)];
/// The most kinds of resource that the scheduler can track at once.
pub const RESOURCES: usize = 16;
const MOST: u16 = 1_000;

/// Each resource with this word in its name has a temperature of its own: "oven", "top oven".
pub fn is_oven(resource: &str) -> bool {
    resource.contains(OVEN)
}

pub fn checked(given: &Amounts) -> Result<Kitchen> {
    limits::at_most(given.len(), RESOURCES, "kinds of resource in a kitchen")?;
    let entry = |(name, amount): (&String, &i64)| {
        let name = match text::name(name)?.to_lowercase().as_str() {
            "cooks" => COOK.to_owned(),
            name => name.to_owned(),
        };
        let refused = || {
            Error::invalid(format!(
                "There can't be {amount} of {}. Give a number from 0 to {MOST}.",
                text::quoted(&name)
            ))
        };
        let amount = u16::try_from(*amount)
            .ok()
            .filter(|amount| *amount <= MOST)
            .ok_or_else(refused)?;
        Ok((name, amount))
    };
    given.iter().map(entry).collect()
}

/// The usual kitchen, with the household's own laid over it and then one dinner's.
pub fn layered(own: &Kitchen, given: Kitchen) -> Kitchen {
    USUAL
        .iter()
        .map(|(name, amount)| ((*name).to_owned(), *amount))
        .chain(own.clone())
        .chain(given)
        .collect()
}

pub fn described(kitchen: &Kitchen) -> String {
    layered(kitchen, Kitchen::new())
        .iter()
        .map(|(name, amount)| format!("{name} {amount}"))
        .collect::<Vec<_>>()
        .join(" / ")
}

/// Sets how many cooks there are from their names.
pub fn staff(kitchen: &mut Kitchen, given: &[String]) -> Result<Vec<String>> {
    limits::at_most(given.len(), 50, "cooks")?;
    let mut cooks: Vec<String> = Vec::new();
    for name in given {
        let name = text::name(name)?;
        cooks.extend(
            cooks
                .iter()
                .all(|cook| text::person_key(cook) != text::person_key(&name))
                .then_some(name),
        );
    }
    if cooks.is_empty() {
        return Err(Error::invalid(
            "A dinner needs at least one cook. Say who is cooking.",
        ));
    }
    kitchen.insert(COOK.into(), u16::try_from(cooks.len()).unwrap_or(MOST));
    Ok(cooks)
}
