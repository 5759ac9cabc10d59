//! Whether a food is unsafe for someone. What is not known is never called safe.

use super::Member;
use crate::{
    foods::{allergens::Contents, ingredient::Ingredient, table::Foods},
    home::household::Household,
    values::{Result, speech, text},
};

/// Warns, by name, everyone whom a dish could harm, and says what could not be checked.
pub fn check(home: &mut Household, dish: &str, ingredients: &[Ingredient]) -> Result<()> {
    let members = members_with_allergies(home)?;
    if members.is_empty() {
        return Ok(());
    }
    let foods = Foods::of(home)?;
    let names = ingredients.iter().flat_map(|ingredient| {
        [&ingredient.name]
            .into_iter()
            .chain(&ingredient.alternatives)
    });
    let asides = ingredients.iter().filter_map(|ingredient| {
        Some(Ingredient::parse(ingredient.text.split_once("(or ")?.1.split(')').next()?).name)
    });
    let mut found: Vec<(String, Contents)> = Vec::new();
    for name in names
        .cloned()
        .chain(asides)
        .flat_map(|name| foods.parts_of(&name))
    {
        if found.iter().all(|(seen, _)| *seen != name) {
            found.push((name.clone(), Contents::of(&foods, &name)));
        }
    }
    // A note can hide an allergen too: "oil (or melted butter)", "noodles, tossed with peanuts".
    let lines: Vec<(&String, Contents)> = ingredients
        .iter()
        .map(|i| (&i.text, Contents::of(&foods, &i.text)))
        .collect();
    let mut unwarned = Vec::new();
    for member in &members {
        let mut is_warned = false;
        for allergy in &member.allergies {
            let mut risky: Vec<&String> = found
                .iter()
                .filter(|(_, contents)| contents.has(&foods, allergy))
                .map(|f| &f.0)
                .collect();
            if risky.is_empty() {
                risky = lines
                    .iter()
                    .filter(|(_, contents)| contents.has(&foods, allergy))
                    .map(|line| line.0)
                    .collect();
            }
            if !risky.is_empty() {
                home.alert(format!(
                    "Careful: {} is allergic to {allergy}, and {dish} has {}.",
                    member.name,
                    speech::list(&risky)
                ));
                is_warned = true;
            }
        }
        unwarned.extend((!is_warned).then_some(&member.name));
    }
    let unsure: Vec<&String> = found
        .iter()
        .filter(|(_, contents)| !contents.is_certain)
        .map(|(name, _)| name)
        .collect();
    warn_of_unchecked(home, &unsure, &unwarned);
    Ok(())
}

/// Says which foods could not be checked, and for whom, if there are both.
pub fn warn_of_unchecked(home: &mut Household, unsure: &[&String], members: &[impl AsRef<str>]) {
    if !unsure.is_empty() && !members.is_empty() {
        home.alert(format!(
            "I can't tell what is in {}, so check for {}.",
            speech::list(unsure),
            speech::list(members)
        ));
    }
}

pub fn members_with_allergies(home: &Household) -> Result<Vec<Member>> {
    Ok(home
        .all::<Member>()?
        .into_iter()
        .filter(|member| !member.allergies.is_empty())
        .collect())
}

/// For a meal with no recipe, whose title is all there is to go on.
pub fn check_title(home: &mut Household, title: &str) -> Result<()> {
    let foods = Foods::of(home)?;
    let contents = Contents::of(&foods, title);
    let mut unchecked = Vec::new();
    for member in members_with_allergies(home)? {
        match member
            .allergies
            .iter()
            .find(|allergy| contents.has(&foods, allergy))
        {
            Some(allergy) => home.alert(format!(
                "Careful: {} is allergic to {allergy}, which {title} may have.",
                member.name
            )),
            None => unchecked.push(member.name),
        }
    }
    if !unchecked.is_empty() && text::key(title) != "leftover" {
        home.alert(format!(
            "With no recipe I can't tell what is in {title}, so check for {}.",
            speech::list(&unchecked)
        ));
    }
    Ok(())
}
