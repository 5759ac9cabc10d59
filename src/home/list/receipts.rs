//! Matching a receipt's lines to the household's foods.

use super::{
    shopping::{Bought, Shopping},
    trips::{Item, Unpacking},
};
use crate::{
    foods::{
        plurals,
        receipt::{self, Receipt, TillName},
        unit::Amount,
    },
    home::household::Household,
    values::{Error, Result, limits, money::Money, text},
};

/// The household's usuals whose words an abbreviation may stand for, besides those on the list.
const USUALS_TRIED: usize = 300;

#[derive(Default)]
pub struct Read {
    pub unread: Vec<String>,
    pub total: Option<f64>,
    pub store: Option<String>,
}

fn household_words(home: &Household, shopping: &Shopping) -> Vec<String> {
    let listed = shopping.list.lines.iter().map(|listed| &listed.line.name);
    let usuals = shopping
        .habits
        .likeliest_first(home.today())
        .into_iter()
        .take(USUALS_TRIED);
    let names = listed.chain(usuals.map(|habit| &habit.name));
    names
        .flat_map(|name| name.split(' ').map(str::to_lowercase))
        .collect()
}

/// The name to stock it under. `None` if it cannot be told.
fn name_for(shopping: &Shopping, printed: &str, spelled_out: &str) -> Option<String> {
    let foods = &shopping.foods;
    if foods.meaning(printed) != printed {
        return Some(foods.meaning(printed).to_owned());
    }
    let food = foods.food(spelled_out);
    let lines = &shopping.list.lines;
    if let Some(listed) = lines.iter().find(|listed| listed.food.suits(&food)) {
        return Some(listed.line.name.clone());
    }
    if let Some(facts) = food.facts.filter(|_| !food.is_on_tap()) {
        let usual = shopping.habits.get(&foods.food(facts.name()));
        // "Bananas", and not the table's "banana".
        let name = match spelled_out.ends_with('s') {
            true => plurals::counted_name(facts.name(), &2.into()),
            false => facts.name().to_owned(),
        };
        return Some(usual.map_or(name, |habit| habit.name.clone()));
    }
    // A till's unknown first words are nearly always a brand. Only the list can bear that out.
    let mut unbranded = spelled_out;
    while let Some((first, rest)) = unbranded.split_once(' ')
        && foods.food(first).aisle == "other"
        && foods.food(rest).form == food.form
    {
        unbranded = rest;
        let plain = foods.food(unbranded);
        if let Some(listed) = lines.iter().find(|listed| listed.food.suits(&plain)) {
            return Some(listed.line.name.clone());
        }
    }
    let is_known_here =
        shopping.habits.get(&food).is_some() || shopping.pantry.exact(foods, spelled_out).is_some();
    (food.head.is_some() || is_known_here).then(|| spelled_out.to_owned())
}

fn remembered_name(home: &Household, shopping: &Shopping, printed: &str) -> Option<String> {
    let key = text::key(printed);
    let habits = shopping.habits.likeliest_first(home.today());
    let habit = habits
        .iter()
        .find(|habit| habit.till_names.iter().any(|own| text::key(own) == key))?;
    Some(habit.name.clone())
}

/// A count of 1 says nothing, so then the list's own amount is taken.
fn amount_of(item: &receipt::Item, size: Option<Amount>) -> Option<Amount> {
    match (item.amount.clone(), size) {
        (Some(weight), _) if !weight.unit.is_each() => Some(weight),
        (Some(count), Some(size)) => Some(Amount {
            quantity: &count.quantity * &size.quantity,
            unit: size.unit,
        }),
        (Some(count), None) if count.quantity > 1.into() => Some(count),
        (_, size) => size,
    }
}

fn money(home: &Household, hundredths: i64) -> Money {
    Money::nearest(hundredths as f64 / 100.0, &home.settings.currency)
}

fn warn_of_the_sum(home: &mut Household, receipt: &Receipt) {
    let Some((sum, total)) = receipt.sum_if_not_total().zip(receipt.total) else {
        return;
    };
    let sentence = format!(
        "The receipt's lines come to {}, which is {} {} than its total of {}. Check that it is all there.",
        money(home, sum),
        money(home, (sum - total).abs()),
        if sum < total { "less" } else { "more" },
        money(home, total)
    );
    home.remark(&sentence);
    home.warn(sentence);
}

/// Takes out of `corrections` those that say what a line of this receipt is.
pub fn unpack(
    home: &mut Household,
    unpacking: &mut Unpacking,
    pasted: &str,
    corrections: &mut Vec<Item>,
) -> Result<Read> {
    let receipt = Receipt::read(pasted);
    limits::at_most(receipt.items.len(), limits::EDITS, "things on a receipt")?;
    let words = household_words(home, &unpacking.shopping);
    let mut read = Read {
        total: receipt.total.map(|total| money(home, total).number()),
        store: receipt.store.clone(),
        unread: Vec::new(),
    };
    let mut corrected = Vec::new();
    let mut named = Vec::new();
    // All are named before any line leaves the list, so that two tins of one thing are named alike.
    for item in &receipt.items {
        let is_about_it = |other: &Item| {
            other.instead_of.as_deref().map(text::key) == Some(text::key(&item.printed))
        };
        let shopping = &mut unpacking.shopping;
        if let Some(position) = corrections.iter().position(is_about_it) {
            let name = text::name(
                corrections
                    .get(position)
                    .map_or("", |correction| &correction.name),
            )?;
            shopping
                .habits
                .change(home, &name, &shopping.foods.food(&name), |habit| {
                    habit.learn_till_name(&item.printed)
                })?;
            corrected.push(text::key(&item.printed));
        }
        let TillName { name, size } = TillName::read(&item.printed, &words);
        match remembered_name(home, shopping, &item.printed)
            .or_else(|| name_for(shopping, &item.printed, &name))
        {
            Some(name) => named.push((name, amount_of(item, size), item.price)),
            None if read.unread.contains(&item.printed) => {}
            None => read.unread.push(item.printed.clone()),
        }
    }
    corrections.retain(|other| {
        !other
            .instead_of
            .as_deref()
            .is_some_and(|printed| corrected.contains(&text::key(printed)))
    });
    let is_in_capitals =
        !read.unread.is_empty() && read.unread.iter().all(|line| *line == line.to_uppercase());
    let is_a_receipt = match receipt.total {
        Some(_) => {
            !named.is_empty()
                || is_in_capitals
                || (receipt.is_from_a_till && !read.unread.is_empty())
        }
        None => !named.is_empty() && named.len() * 2 >= receipt.items.len(),
    };
    if !is_a_receipt || receipt::is_something_else(pasted) {
        return Err(Error::invalid(
            "That does not read as a receipt, so I changed nothing. Paste one with a price on each line, or name the items.",
        ));
    }
    for (name, amount, price) in named {
        let mut bought = Bought::of(&unpacking.shopping.foods, name, amount, unpacking.date);
        bought.price = Some(money(home, price));
        unpacking.unpack(home, bought)?;
    }
    warn_of_the_sum(home, &receipt);
    Ok(read)
}
