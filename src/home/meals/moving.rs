//! Taking meals off their days, and what follows for the list, for repeats and for leftovers.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::{Meal, dish::Origin, eating, leftovers, meal, restock::surplus, series::Series};
use crate::{
    home::{
        household::Household,
        list::{lines::Line, shopping::Shopping, struck::Struck},
    },
    values::{Error, Result, speech},
};

/// The list's lines that have lost a meal, or part of one.
#[derive(Default)]
pub(super) struct Loosened(BTreeSet<String>);

impl Loosened {
    /// For a meal that is gone.
    pub fn unlink(&mut self, home: &mut Household, gone: &Meal) -> Result<()> {
        for mut line in home.all::<Line>()? {
            if line.meals.remove(&gone.key()).is_some() {
                self.0.insert(line.key());
                home.put(&line.key(), &line)?;
            }
        }
        Ok(())
    }

    /// For a meal that stays, with less in it.
    pub fn note(&mut self, home: &Household, smaller: &str) -> Result<()> {
        let lines = home.all::<Line>()?;
        let own = lines.iter().filter(|line| line.meals.contains_key(smaller));
        self.0.extend(own.map(Line::key));
        Ok(())
    }

    /// A line that other meals share loses the dropped part. Returns the names of those that no meal needs at all.
    pub fn settle(self, home: &mut Household) -> Result<Vec<String>> {
        let mut unneeded = Vec::new();
        if self.0.is_empty() {
            return Ok(unneeded);
        }
        let mut shopping = Shopping::of(home)?;
        for surplus in surplus::find(home, &shopping, &[])? {
            match surplus.needed {
                _ if !self.0.contains(&surplus.listed.line.key()) => {}
                Some(_) => surplus.drop(home, &mut shopping)?,
                None => unneeded.push(surplus.listed.line.name),
            }
        }
        Ok(unneeded)
    }
}

/// Moving onto a planned day swaps the two meals, so that nothing is lost.
pub(super) fn move_meal(home: &mut Household, meal: Meal, to: Date) -> Result<()> {
    let (from, slot) = (meal.date, meal.slot);
    let displaced = Meal::on(home, to, slot)?.filter(|_| to != from);
    if let Some(cooked) = displaced.as_ref().filter(|other| other.cooked) {
        return Err(Error::invalid(format!(
            "{} was cooked that day, and stays there. Choose another day.",
            speech::capitalized(&cooked.name())
        )));
    }
    if displaced
        .as_ref()
        .is_some_and(|other| other.main.origin == Some(Origin::Leftovers(from, slot)))
    {
        return Err(Error::invalid(
            "That day has its leftovers. Move or remove those first.",
        ));
    }
    home.take::<Meal>(&meal.key())?;
    if displaced.is_none() && to != from {
        Series::leave_out(home, from, slot)?;
    }
    let mut moves = vec![(meal, to)];
    moves.extend(displaced.map(|other| (other, from)));
    for mut line in home.all::<Line>()? {
        let moved: Vec<_> = moves
            .iter()
            .filter_map(|(meal, to)| Some((meal::key(*to, slot), line.meals.remove(&meal.key())?)))
            .collect();
        if !moved.is_empty() {
            line.meals.extend(moved);
            home.put(&line.key(), &line)?;
        }
    }
    let days: Vec<(Date, Date)> = moves.iter().map(|(meal, to)| (meal.date, *to)).collect();
    for (mut meal, date) in moves {
        eating::give_back(home, &mut meal)?;
        Struck::follow_move(home, &meal.main.title, meal.date, date)?;
        meal.date = date;
        let when = meal.when(home.today());
        let day = when.trim_start_matches("on ").trim_start_matches("for ");
        home.did(
            ("move", "moved"),
            format!("{} to {day}", meal.spoken_name()),
            "",
        );
        home.put(&meal.key(), &meal)?;
    }
    leftovers::follow_moves(home, slot, &days)
}
