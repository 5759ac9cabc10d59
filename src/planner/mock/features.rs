//! What the shared readers find in a clause, as evidence for its intent.

use super::{Context, amounts, clause::Clause, currencies, names, things, when};

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Feature {
    Question,
    Negated,
    /// Someone reports what they did.
    Past,
    Food,
    NoFood,
    /// A food, or something else that a supermarket sells.
    Sold,
    /// A few words that could be the names of things, after the verb.
    ThingsOnly,
    /// The clause before was about the shopping list.
    AfterList,
    Day,
    /// Talk of a day, whether or not it could be read.
    DateWords,
    Clock,
    NoTime,
    /// "In ten minutes".
    Soon,
    Number,
    Money,
    Currency,
    /// Two different ones.
    Currencies,
    Member,
    MemberFirst,
    Chore,
    Bill,
    Device,
    Recipe,
    Event,
    NoCalendar,
    NoReminder,
    NoRemindVerb,
}

pub struct Features(Vec<Feature>);

pub fn is_past_tense(word: &str) -> bool {
    let is_regular = word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed");
    is_regular
        || matches!(
            word,
            "did"
                | "done"
                | "took"
                | "taken"
                | "fed"
                | "put"
                | "swept"
                | "made"
                | "hung"
                | "cut"
                | "brought"
        )
}

fn is_report(clause: &Clause) -> bool {
    let mut verb = clause.lead() + 1;
    while clause.is_at(verb, "have|has|just|already") {
        verb += 1;
    }
    is_past_tense(clause.word(verb))
}

impl Features {
    pub fn of(clause: &Clause, context: &Context) -> Self {
        let household = context.names;
        let when = when::take(&mut clause.clone(), context.now);
        let currencies = currencies::named(clause).len();
        let has_food = things::has_food(clause);
        let member = names::member_at(clause, &household.members);
        let found = [
            (Feature::Question, clause.is_question()),
            (
                Feature::Negated,
                clause.has("not|never|no need|without") && !clause.has("but not"),
            ),
            (Feature::Past, is_report(clause)),
            (Feature::Food, has_food),
            (Feature::NoFood, !has_food),
            (
                Feature::Sold,
                has_food || things::has_supplies(clause) || context.is_about_the_list,
            ),
            (Feature::ThingsOnly, clause.len() - clause.lead() <= 6),
            (Feature::AfterList, context.is_after_list),
            (Feature::Day, when.day.is_some() || when.repeat.is_some()),
            (Feature::DateWords, when.is_unreadable),
            (Feature::Clock, when.has_an_hour),
            (
                Feature::NoTime,
                when.clock.is_none() && when.minutes.is_none(),
            ),
            (Feature::Soon, when.minutes.is_some()),
            (Feature::Number, amounts::find_number(clause).is_some()),
            (
                Feature::Money,
                amounts::take_money(&mut clause.clone()).is_some(),
            ),
            (Feature::Currency, currencies > 0),
            (Feature::Currencies, currencies > 1),
            (Feature::Member, member.is_some()),
            (
                Feature::MemberFirst,
                member.is_some_and(|(place, _)| place.start == clause.lead()),
            ),
            (
                Feature::Chore,
                !names::chores_meant(clause, &household.chores).is_empty(),
            ),
            (
                Feature::Bill,
                names::mentioned(clause, &household.bills).is_some(),
            ),
            (
                Feature::Device,
                names::mentioned(clause, &household.devices).is_some(),
            ),
            (
                Feature::Recipe,
                names::dish(clause, &household.recipes).is_some(),
            ),
            (
                Feature::Event,
                names::mentioned(clause, &household.events).is_some(),
            ),
            (Feature::NoCalendar, !clause.has("@calendar")),
            (Feature::NoReminder, !clause.has("@reminder")),
            (Feature::NoRemindVerb, !clause.has("remind|reminder to")),
        ];
        Self(
            found
                .into_iter()
                .filter(|(_, holds)| *holds)
                .map(|(feature, _)| feature)
                .collect(),
        )
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.0.contains(&feature)
    }
}
