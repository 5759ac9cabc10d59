//! Who paid a cost and who shares it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{balances::Balances, expenses::Parts};
use crate::{
    home::{family::Member, household::Household},
    values::{Error, Result, limits, money::Money, speech, text},
};

const MOST_SHARERS: usize = 60;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sharing {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paid_by: Option<String>,
    /// Empty if the cost is the payer's own.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub split: BTreeSet<String>,
}

/// A member, or anyone who has a balance: an outsider, or a member who has left.
pub fn person(home: &Household, name: &str) -> Result<String> {
    match Member::pick(home, name) {
        Ok(member) => Ok(member.name),
        Err(error) => Balances::known_name(home, name)?.ok_or(error),
    }
}

fn outsider(home: &Household, name: &str) -> Result<String> {
    let name = text::name(name)?;
    let member = Member::find(home, &name)?.map(|member| member.name);
    Ok(member
        .or(Balances::known_name(home, &name)?)
        .unwrap_or(name))
}

impl Sharing {
    /// With what an edit gives in place of what there was. An empty payer is the household.
    pub fn changed(
        &self,
        home: &Household,
        paid_by: Option<&str>,
        split: Option<&[String]>,
        outsiders: Option<&[String]>,
    ) -> Result<Self> {
        limits::at_most(
            split.unwrap_or_default().len() + outsiders.unwrap_or_default().len(),
            MOST_SHARERS,
            "people in a split",
        )?;
        let (mut members, mut others) = (BTreeSet::new(), BTreeSet::new());
        for name in &self.split {
            let side = if Member::find(home, name)?.is_some() {
                &mut members
            } else {
                &mut others
            };
            side.insert(name.clone());
        }
        if let Some(split) = split {
            members = split
                .iter()
                .map(|name| person(home, name))
                .collect::<Result<_>>()?;
        }
        if let Some(outsiders) = outsiders {
            others = outsiders
                .iter()
                .map(|name| outsider(home, name))
                .collect::<Result<_>>()?;
        }
        let paid_by = match paid_by.map(str::trim) {
            None => self.paid_by.clone(),
            Some("") => None,
            Some(name) => {
                let among_others = others
                    .iter()
                    .find(|own| text::person_key(own) == text::person_key(name));
                Some(
                    among_others
                        .cloned()
                        .map_or_else(|| person(home, name), Ok)?,
                )
            }
        };
        members.append(&mut others);
        if paid_by.is_none() && !members.is_empty() {
            return Err(Error::invalid(
                "To split a cost I need to know who paid it. Say who did.",
            ));
        }
        Ok(Self {
            paid_by,
            split: members,
        })
    }

    /// What each person put in, and each one's exact share.
    pub fn parts(&self, amount: &Money) -> (Parts, Parts) {
        let Some(payer) = &self.paid_by else {
            return Default::default();
        };
        let mut sharers = self.split.clone();
        sharers.extend(sharers.is_empty().then(|| payer.clone()));
        let share = &amount.exact() / &u32::try_from(sharers.len()).unwrap_or(u32::MAX).into();
        let shares = sharers.into_iter().map(|name| (name, share.clone()));
        ([(payer.clone(), amount.exact())].into(), shares.collect())
    }

    pub fn validate(&self) -> Result<()> {
        limits::at_most(self.split.len(), MOST_SHARERS, "people in a split")?;
        self.paid_by
            .iter()
            .chain(&self.split)
            .try_for_each(|name| text::name(name).map(drop))
    }

    /// "paid by Maya, shared by Leo and Maya", or nothing.
    pub fn phrase(&self) -> Option<String> {
        let payer = self.paid_by.as_ref()?;
        let sharers: Vec<&String> = self.split.iter().collect();
        Some(match sharers.as_slice() {
            [] => format!("paid by {payer}"),
            [only] if *only == payer => format!("paid by {payer}"),
            [only] => format!("paid by {payer} for {only}"),
            _ => format!(
                "paid by {payer}, shared by {}",
                speech::some(&sharers, usize::MAX)
            ),
        })
    }
}
