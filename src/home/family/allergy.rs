//! The one check of foods against the household's allergies, for every tool and page. It warns of
//! what is known, doubts what is not, and never calls anything safe.

use super::{FoodNote, Member};
use crate::{
    foods::{
        allergy::{Allergy, Verdict},
        contents::Contents,
        food::{Food, Foods},
        ingredient::Ingredient,
        table::Certainty,
    },
    home::household::{AllergyFindings, AllergyWarning, FoundIn},
    plan::Workspace,
    values::{Result, text},
};

/// One allergy of one member.
pub struct Risk {
    pub member: String,
    pub written: String,
    allergy: Allergy,
}

pub struct Checker {
    pub foods: Foods,
    pub risks: Vec<Risk>,
    settled: Vec<(Food, FoodNote)>,
}

fn raise(worst: &mut [Verdict], verdicts: Vec<Verdict>) {
    for (worst, verdict) in worst.iter_mut().zip(verdicts) {
        *worst = verdict.max(*worst);
    }
}

impl Checker {
    pub fn of(home: &Workspace) -> Result<Self> {
        Self::knowing(home, Foods::of(home)?)
    }

    pub(super) fn knowing(home: &Workspace, foods: Foods) -> Result<Self> {
        let mut risks = Vec::new();
        for member in home.all::<Member>()? {
            for written in member.allergies {
                risks.push(Risk {
                    member: member.name.clone(),
                    allergy: Allergy::named(&foods, &written),
                    written,
                });
            }
        }
        let mut notes = home.all::<FoodNote>()?;
        notes.retain(|note| !note.safe_for.is_empty());
        let built_in = Foods::default();
        let settled = notes
            .into_iter()
            .map(|note| (built_in.food(&note.name), note));
        Ok(Self {
            settled: settled.collect(),
            foods,
            risks,
        })
    }

    /// Whether anyone has an allergy. If not, nothing need be read for a check.
    pub fn is_needed(&self) -> bool {
        !self.risks.is_empty()
    }

    fn is_settled(&self, name: &str, risk: &Risk) -> bool {
        let mut notes = self
            .settled
            .iter()
            .filter(|(_, note)| note.settles(&risk.member, &risk.written));
        notes.any(|(settled, _)| self.foods.food(name).is_described_by(settled))
    }

    /// An adult's word ends a doubt, and nothing more.
    fn after_settling(&self, name: &str, risk: &Risk, verdict: Verdict) -> Verdict {
        if matches!(verdict, Verdict::Doubtful | Verdict::FreeFrom) && self.is_settled(name, risk) {
            return Verdict::NothingKnown;
        }
        verdict
    }

    /// One for each of the risks, in their order.
    pub fn verdicts(&self, name: &str) -> Vec<Verdict> {
        if !self.is_needed() {
            return Vec::new();
        }
        let contents = Contents::of(&self.foods, name);
        let verdict =
            |risk: &Risk| self.after_settling(name, risk, risk.allergy.verdict(&contents));
        self.risks.iter().map(verdict).collect()
    }

    /// The worst of one member's risks.
    pub fn verdict_for(&self, member: &str, name: &str, contents: &Contents) -> Verdict {
        let own = self.risks.iter().filter(|risk| risk.member == member);
        let verdicts =
            own.map(|risk| self.after_settling(name, risk, risk.allergy.verdict(contents)));
        verdicts.max().unwrap_or(Verdict::NothingKnown)
    }

    fn note(
        &self,
        findings: &mut AllergyFindings,
        food: &str,
        verdicts: &[Verdict],
        found_in: &FoundIn,
    ) {
        for (risk, verdict) in self.risks.iter().zip(verdicts) {
            match verdict {
                Verdict::NothingKnown => {}
                Verdict::FreeFrom => findings
                    .free_from
                    .push((food.to_owned(), risk.member.clone())),
                Verdict::Doubtful | Verdict::Certain => findings.warnings.push(AllergyWarning {
                    member: risk.member.clone(),
                    allergy: risk.written.clone(),
                    food: food.to_owned(),
                    certain: *verdict == Verdict::Certain,
                    found_in: found_in.clone(),
                }),
            }
        }
    }

    /// A name on the list or in the pantry is as someone typed it, so it may be a whole line:
    /// "milk (dairy-free if needed)", "oat or whole milk".
    fn worst_in(&self, name: &str) -> Vec<Verdict> {
        let mut worst = vec![Verdict::NothingKnown; self.risks.len()];

        let is_a_line = name.contains([',', '(']) || name.contains(" or ");
        if !name.contains('(') {
            for part in self.foods.parts_of(name) {
                raise(&mut worst, self.verdicts(&part));
            }
        }
        if is_a_line {
            let mut as_a_line = AllergyFindings::default();
            let line = Ingredient::parse(name);
            let line = Ingredient {
                is_note: false,
                ..line
            };
            raise(
                &mut worst,
                self.note_line(&mut as_a_line, &line, &FoundIn::List),
            );
        }
        let settled = self.risks.iter().zip(worst);
        settled
            .map(|(risk, verdict)| self.after_settling(name, risk, verdict))
            .collect()
    }

    /// Notes each food of a line, and returns the worst that any came to.
    fn note_line(
        &self,
        findings: &mut AllergyFindings,
        line: &Ingredient,
        found_in: &FoundIn,
    ) -> Vec<Verdict> {
        let mut worst = vec![Verdict::NothingKnown; self.risks.len()];
        let names = line
            .foods()
            .flat_map(|food| [&food.name].into_iter().chain(&food.alternatives));
        for name in names.flat_map(|name| self.foods.parts_of(name)) {
            let verdicts = self.verdicts(&name);
            self.note(findings, &name, &verdicts, found_in);
            raise(&mut worst, verdicts);
        }
        self.note_remarks(findings, line, &mut worst, found_in);
        worst
    }

    pub fn foods(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        found_in: &FoundIn,
    ) -> AllergyFindings {
        let mut findings = AllergyFindings::default();
        if !self.is_needed() {
            return findings;
        }
        for name in names {
            self.note(
                &mut findings,
                name.as_ref(),
                &self.worst_in(name.as_ref()),
                found_in,
            );
        }
        findings
    }

    /// Optional foods and alternatives count, since nobody knows which the cook will use.
    pub fn dish(&self, title: &str, ingredients: &[Ingredient]) -> AllergyFindings {
        let mut findings = AllergyFindings::default();
        if !self.is_needed() {
            return findings;
        }
        let found_in = FoundIn::Dish(title.to_owned());
        for line in ingredients {
            self.note_line(&mut findings, line, &found_in);
        }
        // Once a dish is known to have someone's allergen, doubts about the same one add nothing.
        let certain = findings.only_certain().warnings;
        findings.warnings.retain(|warning| {
            let is_same = |other: &AllergyWarning| {
                (&other.member, &other.allergy) == (&warning.member, &warning.allergy)
            };
            warning.certain || !certain.iter().any(is_same)
        });
        findings
    }

    /// A remark can hide an allergen too: "oil (or melted butter)", "noodles, tossed with peanuts".
    /// `known` is the worst that the line has come to so far.
    fn note_remarks(
        &self,
        findings: &mut AllergyFindings,
        line: &Ingredient,
        known: &mut [Verdict],
        found_in: &FoundIn,
    ) {
        for (remark, certainty) in line.remarks() {
            let contents = Contents::mentioned_in(&self.foods, &remark);
            let (food, at_most) = match certainty {
                Certainty::Certain => (format!("{} {remark}", line.name), Verdict::Certain),
                Certainty::Maybe
                    if line
                        .section
                        .as_ref()
                        .is_some_and(|heading| heading.to_lowercase() == remark) =>
                {
                    (remark.clone(), Verdict::Doubtful)
                }
                Certainty::Maybe => (line.name.clone(), Verdict::Doubtful),
            };
            let mut verdicts = Vec::new();
            for (risk, known) in self.risks.iter().zip(&*known) {
                let is_news =
                    risk.allergy.verdict(&contents) == Verdict::Certain && at_most > *known;
                let verdict = if is_news {
                    at_most
                } else {
                    Verdict::NothingKnown
                };
                verdicts.push(self.after_settling(&food, risk, verdict));
            }
            self.note(findings, &food, &verdicts, found_in);
            raise(known, verdicts);
        }
    }

    /// For a meal with no recipe, whose title is all there is to go on.
    pub fn title(&self, title: &str) -> AllergyFindings {
        let mut findings = AllergyFindings::default();
        if !self.is_needed() || text::key(title) == "leftover" {
            return findings;
        }
        let mentioned = Contents::mentioned_in(&self.foods, title);
        let mut verdicts = Vec::new();
        for (risk, as_food) in self.risks.iter().zip(self.verdicts(title)) {
            let verdict = as_food
                .max(risk.allergy.verdict(&mentioned))
                .max(Verdict::Doubtful);
            verdicts.push(self.after_settling(title, risk, verdict));
        }
        self.note(
            &mut findings,
            title,
            &verdicts,
            &FoundIn::Dish(title.to_owned()),
        );
        findings
    }
}
