//! Who owes whom, and the fewest payments that make everyone even.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::expenses::{LEDGERS, Parts};
use crate::{
    home::{family::Member, household::Household},
    plan::Doc,
    values::{
        Quantity, Result,
        money::{Currency, Money},
        text,
    },
};

/// Finding the fewest payments takes twice as long for each person more. Past this many, the
/// largest debt is paid to the largest claim, which takes at most one payment fewer than there are people.
const MOST_TO_SEARCH: usize = 14;

/// Fractions of a minor unit, which make every balance exactly the whole amount that was shown.
/// A payback carries them, so that none is left over to turn into a cent later.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rounding {
    pub paid: Parts,
    pub owed: Parts,
}

impl Rounding {
    pub fn is_empty(&self) -> bool {
        self.paid.is_empty() && self.owed.is_empty()
    }
}

/// "The Garcias" are several people.
pub fn owes(name: &str) -> &'static str {
    let name = name.to_lowercase();
    if (name.starts_with("the ") && name.ends_with('s')) || name.contains(" and ") {
        "owe"
    } else {
        "owes"
    }
}

pub struct Payment {
    pub from: String,
    pub to: String,
    pub amount: Money,
}

/// Everyone's balance in one currency.
pub struct Balances {
    pub currency: Currency,
    /// In minor units. Positive means owed money.
    pub by_person: BTreeMap<String, i64>,
    pub rounding: Rounding,
}

/// Whole minor units with the same sum: each is rounded down, and what is left goes to the largest remainders.
fn rounded(parts: &Parts) -> BTreeMap<String, i64> {
    let mut split: Vec<(&String, (i64, Quantity))> = parts
        .iter()
        .map(|(name, part)| (name, part.whole_and_rest()))
        .collect();
    let (spare, _) = split
        .iter()
        .map(|(_, (_, rest))| rest.clone())
        .sum::<Quantity>()
        .whole_and_rest();
    split.sort_by(|one, other| other.1.1.cmp(&one.1.1));
    split
        .into_iter()
        .zip(0..)
        .map(|((name, (whole, _)), rank)| (name.clone(), whole + i64::from(rank < spare)))
        .collect()
}

impl Balances {
    fn of(currency: Currency, [paid, owed]: [Parts; 2]) -> Self {
        let exact = |minor: i64| {
            Money {
                minor,
                currency: currency.clone(),
            }
            .exact()
        };
        let part = |parts: &Parts, name: &String| parts.get(name).cloned().unwrap_or_default();
        // A quantity cannot be negative, so each debt is lifted by more than anyone has paid.
        let lift = paid
            .values()
            .map(|part| part.whole_and_rest().0.saturating_add(1))
            .max()
            .unwrap_or(0);
        let names: BTreeSet<&String> = paid.keys().chain(owed.keys()).collect();
        let lifted = |name: &String| &(&part(&owed, name) + &exact(lift)) - &part(&paid, name);
        let debts: Parts = names
            .into_iter()
            .map(|name| (name.clone(), lifted(name)))
            .collect();
        let mut rounding = Rounding::default();
        let mut by_person = BTreeMap::new();
        for (name, whole) in rounded(&debts) {
            let (debt, shown) = (part(&debts, &name), exact(whole));
            if debt > shown {
                rounding.paid.insert(name.clone(), &debt - &shown);
            } else if debt < shown {
                rounding.owed.insert(name.clone(), &shown - &debt);
            }
            by_person.insert(name, lift - whole);
        }
        Self {
            currency,
            by_person,
            rounding,
        }
    }

    /// Over all time, for each currency in which a cost was ever shared.
    pub fn all(home: &Household) -> Result<Vec<Self>> {
        let mut ledgers: BTreeMap<Currency, [Parts; 2]> = BTreeMap::new();
        for (total, sum) in home.totals(Doc::Expenses)? {
            let [ledger, currency, name] = total.splitn(3, '/').collect::<Vec<_>>()[..] else {
                continue;
            };
            // Someone who left and came back may have been written with other capitals.
            let name =
                Member::find(home, name)?.map_or_else(|| name.to_owned(), |member| member.name);
            let mut sides = LEDGERS
                .into_iter()
                .zip(ledgers.entry(Currency::parse(currency)?).or_default());
            if let Some((_, parts)) = sides.find(|(side, _)| *side == ledger) {
                let part = parts.entry(name).or_default();
                *part = &*part + &sum;
            }
        }
        Ok(ledgers
            .into_iter()
            .map(|(currency, ledgers)| Self::of(currency, ledgers))
            .collect())
    }

    /// The name under which someone has a balance, member or not.
    pub fn known_name(home: &Household, name: &str) -> Result<Option<String>> {
        let key = |name: &str| text::person_key(name).trim_start_matches("the ").to_owned();
        let mut names = Self::all(home)?
            .into_iter()
            .flat_map(|balances| balances.by_person.into_keys());
        Ok(names.find(|own| key(own) == key(name)))
    }

    pub fn payments(&self) -> Vec<Payment> {
        let open = self.by_person.iter().filter(|(_, balance)| **balance != 0);
        let open: Vec<(&String, i64)> = open.map(|(name, balance)| (name, *balance)).collect();
        let mut payments = Vec::new();
        for mut group in even_groups(open) {
            loop {
                group.sort_by_key(|(_, balance)| *balance);
                let [(from, debt @ ..0), .., (to, claim @ 1..)] = group.as_mut_slice() else {
                    break;
                };
                let minor = (*claim).min(-*debt);
                *debt += minor;
                *claim -= minor;
                let amount = Money {
                    minor,
                    currency: self.currency.clone(),
                };
                payments.push(Payment {
                    from: (*from).clone(),
                    to: (*to).clone(),
                    amount,
                });
            }
        }
        payments
    }
}

/// As many groups as can each get even among themselves. A group takes one payment fewer than it
/// has people, so the most groups make the fewest payments.
fn even_groups(people: Vec<(&String, i64)>) -> Vec<Vec<(&String, i64)>> {
    if people.len() > MOST_TO_SEARCH {
        return vec![people];
    }
    // A set of people is a number, with a bit for each.
    let members_of = |set: usize| {
        people
            .iter()
            .enumerate()
            .filter(move |(bit, _)| set & (1 << bit) != 0)
    };
    let is_even = |set: usize| {
        members_of(set)
            .map(|(_, (_, balance))| balance)
            .sum::<i64>()
            == 0
    };
    let everyone = (1 << people.len()) - 1;
    let mut most_groups = vec![0];
    let best_to_drop = |set: usize, most_groups: &[usize]| {
        let without = members_of(set).map(|(bit, person)| {
            (
                most_groups.get(set ^ (1 << bit)).copied().unwrap_or(0),
                bit,
                *person,
            )
        });
        without.max_by_key(|(groups, ..)| *groups)
    };
    for set in 1..=everyone {
        let of_the_rest = best_to_drop(set, &most_groups).map_or(0, |(groups, ..)| groups);
        most_groups.push(of_the_rest + usize::from(is_even(set)));
    }
    let mut groups = Vec::new();
    let mut group = Vec::new();
    let mut left = everyone;
    while let Some((_, bit, person)) = best_to_drop(left, &most_groups) {
        group.push(person);
        left ^= 1 << bit;
        if is_even(left) {
            groups.push(std::mem::take(&mut group));
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_always_sum_to_the_total_and_nobody_is_a_whole_cent_out() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let mut owed = Parts::new();
            let mut total = 0;
            for _ in 0..random.usize(1..12) {
                let cents = random.u32(1..100_000);
                let people = random.u32(1..8);
                total += i64::from(cents);
                for name in (0..people).map(|n| ((n + cents) % 7).to_string()) {
                    let sum = owed.entry(name).or_default();
                    *sum = &*sum + &Quantity::ratio(cents, people);
                }
            }
            let whole = rounded(&owed);
            assert_eq!(whole.values().sum::<i64>(), total);
            assert!(
                owed.iter()
                    .all(|(name, exact)| (exact.precise() - whole[name] as f64).abs() < 1.0)
            );
        }
    }

    #[test]
    fn people_who_can_get_even_among_themselves_do_so() {
        // Largest to largest would take four payments.
        let by_person = [("A", -6), ("B", -4), ("C", 4), ("D", 3), ("E", 3)];
        let mut by_person: BTreeMap<String, i64> = by_person
            .map(|(name, minor)| (name.to_owned(), minor))
            .into();
        let balances = Balances {
            currency: Currency::default(),
            by_person: by_person.clone(),
            rounding: Rounding::default(),
        };
        let payments = balances.payments();
        assert_eq!(payments.len(), 3);
        for payment in payments {
            *by_person.get_mut(&payment.from).unwrap() += payment.amount.minor;
            *by_person.get_mut(&payment.to).unwrap() -= payment.amount.minor;
        }
        assert!(by_person.values().all(|balance| *balance == 0));
    }
}
