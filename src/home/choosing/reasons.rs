//! Why a dish is proposed for its night, in words that are true of it.

use jiff::civil::Date;

use super::{
    candidates::{Candidate, Need, Supply},
    proposal::Night,
    week::{Choice, Week, is_quick},
};
use crate::{
    foods::table::Diet,
    values::{dates, speech},
};

const REASONS_GIVEN: usize = 2;
const LONG_AGO_DAYS: i64 = 21;

impl Week<'_> {
    /// The week's other meals: the day of each, whether it is a dinner, and what it needs.
    fn others<'s>(
        &'s self,
        choice: &'s Choice,
        own: Date,
    ) -> impl Iterator<Item = (Date, bool, &'s [Need])> {
        let planned = self
            .planned
            .iter()
            .map(|dinner| (dinner.date, dinner.is_dinner, dinner.needs.as_slice()));
        let chosen = self
            .nights
            .iter()
            .zip(choice)
            .filter_map(|(night, chosen)| {
                let candidate = self.candidates.get((*chosen)?)?;
                Some((night.date, true, candidate.needs.as_slice()))
            });
        planned
            .chain(chosen)
            .filter(move |(date, is_dinner, _)| *date != own || !is_dinner)
    }

    fn supplies_of<'s>(
        &'s self,
        candidate: &'s Candidate,
    ) -> impl Iterator<Item = (&'s Need, &'s Supply)> {
        candidate
            .needs
            .iter()
            .filter_map(|need| Some((need, self.supplies.get(need.supply)?)))
    }

    fn saving(
        &self,
        night: &Night,
        candidate: &Candidate,
        choice: &Choice,
        today: Date,
    ) -> Option<String> {
        let is_left = |(need, supply): &(&Need, &Supply)| {
            let earlier = self
                .others(choice, night.date)
                .filter(|(date, ..)| *date <= night.date);
            let taken = earlier
                .flat_map(|(.., needs)| needs)
                .filter(|other| other.supply == need.supply);
            taken.map(|other| other.grams).sum::<f32>() < supply.stocked
        };
        let going_off = self
            .supplies_of(candidate)
            .filter(is_left)
            .filter_map(|(_, supply)| Some((supply.use_by?, &supply.name)));
        let (last_day, name) = going_off
            .filter(|(last_day, _)| night.date <= *last_day)
            .min()?;
        let day = dates::spoken(last_day, today);
        Some(format!(
            "Uses your {name}, best by {}",
            day.trim_start_matches("on ")
        ))
    }

    /// Only of what comes in a pack that is more than this dish uses, and lasts between the two nights.
    fn sharing(&self, night: &Night, candidate: &Candidate, choice: &Choice) -> Option<String> {
        let leaves_some = |(need, supply): &(&Need, &Supply)| {
            need.grams > supply.stocked && supply.pack.is_some_and(|pack| need.grams < 0.8 * pack)
        };
        self.supplies_of(candidate)
            .filter(leaves_some)
            .find_map(|(need, supply)| {
                let lasts_until = |date| {
                    supply.days.is_some_and(|days| {
                        dates::days_between(night.date, date).abs() <= days.into()
                    })
                };
                let mut others = self.others(choice, night.date);
                let (date, ..) = others.find(|(date, is_dinner, needs)| {
                    *is_dinner
                        && lasts_until(*date)
                        && needs.iter().any(|other| other.supply == need.supply)
                })?;
                Some(format!(
                    "Shares the {} with {}'s dinner",
                    supply.name,
                    date.strftime("%A")
                ))
            })
    }

    /// What the other dinners take is counted first, so that two nights never claim the same stock.
    fn shopping(&self, night: &Night, candidate: &Candidate, choice: &Choice) -> usize {
        let is_short = |(need, supply): &(&Need, &Supply)| {
            let all_needs = self
                .others(choice, night.date)
                .flat_map(|(.., needs)| needs);
            let of_others: f32 = all_needs
                .filter(|other| other.supply == need.supply)
                .map(|other| other.grams)
                .sum();
            need.grams + of_others > supply.stocked
                || supply.use_by.is_some_and(|last_day| last_day < night.date)
        };
        self.supplies_of(candidate).filter(is_short).count()
    }

    pub fn why(
        &self,
        night: &Night,
        candidate: &Candidate,
        choice: &Choice,
        today: Date,
    ) -> String {
        let to_buy = self.shopping(night, candidate, choice);
        let card = &candidate.card;
        let long_ago = candidate
            .last_eaten
            .filter(|day| dates::days_between(*day, night.date) >= LONG_AGO_DAYS);
        let is_alone = |main: &&str| {
            let chosen = choice
                .iter()
                .flatten()
                .filter_map(|at| self.candidates.get(*at));
            let mains = chosen
                .map(|other| other.main_ingredient)
                .chain(self.planned.iter().map(|dinner| dinner.main_ingredient));
            choice.len() > 2 && mains.filter(|other| *other == Some(main)).count() == 1
        };
        let busy = |event: &String| match card.minutes {
            Some(minutes) if is_quick(card.minutes) => format!(
                "Takes {}, as there is {event} that evening",
                speech::duration(minutes.into())
            ),
            _ => {
                format!("There is {event} that evening, and no quick dinner suits, so start early")
            }
        };
        let reasons = [
            night.busy_with.as_ref().map(busy),
            self.saving(night, candidate, choice, today),
            (to_buy == 0).then(|| "You have everything for it".to_owned()),
            card.rating
                .filter(|rating| *rating >= 4)
                .map(|rating| format!("You rated it {rating} out of 5")),
            self.sharing(night, candidate, choice),
            card.minutes
                .filter(|_| is_quick(card.minutes) && night.busy_with.is_none())
                .map(|minutes| format!("Takes {}", speech::duration(minutes.into()))),
            long_ago.map(|day| format!("Last eaten on {}", day.strftime("%B %-d"))),
            (night.diet != Diet::None).then(|| format!("Suits a {} diet", night.diet)),
            card.minutes
                .filter(|minutes| *minutes >= 60 && !night.is_a_weeknight())
                .map(|minutes| {
                    format!(
                        "Takes {}, so it is at the weekend",
                        speech::duration(minutes.into())
                    )
                }),
            candidate
                .main_ingredient
                .filter(is_alone)
                .map(|main| format!("Your one night of {main}")),
        ];
        let mut given: Vec<String> = reasons.into_iter().flatten().take(REASONS_GIVEN).collect();
        if given.is_empty() {
            given.push(format!(
                "Needs {} that the pantry lacks",
                speech::count(to_buy, "thing")
            ));
        }
        given.join(". ") + "."
    }
}
