//! What shops answered to orders, for the Orders page.
//!
//! An order's entry is committed before it is sent, and never changes. So the answer is a record of
//! its own, under the order's day and contents and then its action's id. Orders of one day with the
//! same contents cannot be told apart, and take their answers in turn.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Caller, Commit, Guard};
use crate::{
    home::world::{
        effect::{Act, Effect, EffectResult, Verdict},
        order::Order,
    },
    plan::Entry,
    store::{Condition, Range, records::SHOP_ANSWER},
    values::{Result, hash},
};

const READ_AT_ONCE: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct ShopAnswer {
    order_key: String,
    pub verdict: Verdict,
    /// Where to pay.
    pub link: Option<String>,
}

/// By order key, the earliest first.
pub struct ShopAnswers(BTreeMap<String, Vec<ShopAnswer>>);

fn order_key(order: &Order) -> String {
    let contents = format!("{} {}", order.title(), order.state());
    format!("{}/{}", order.date, hash::fingerprint(contents.as_bytes()))
}

impl ShopAnswers {
    /// Each order with its answer. It has none if it went to no shop, or nothing has been heard.
    pub fn beside<'a>(&'a self, orders: &'a [Order]) -> Vec<(&'a Order, Option<&'a ShopAnswer>)> {
        let mut unused = BTreeMap::new();
        for (key, alike) in &self.0 {
            unused.insert(key, alike.iter());
        }
        let mut pairs = Vec::new();
        for order in orders {
            let answer = unused.get_mut(&order_key(order)).and_then(Iterator::next);
            pairs.push((order, answer));
        }
        pairs
    }
}

/// Adds to `commit` the answer to each order among an action's effects.
pub(super) fn record(
    commit: &mut Commit,
    action_id: &str,
    effects: &[Effect],
    results: &[EffectResult],
) -> Result<()> {
    for (place, (effect, result)) in effects.iter().zip(results).enumerate() {
        let Act::Order { order, .. } = &effect.act else {
            continue;
        };
        let answer = ShopAnswer {
            order_key: order_key(order),
            verdict: result.verdict,
            link: result.link.clone(),
        };
        let id = format!("{}/{action_id}/{place}", answer.order_key);
        let item = commit.records.item(&SHOP_ANSWER, &id);
        commit.put(item, &answer, Condition::Always)?;
    }
    Ok(())
}

impl Guard {
    pub async fn shop_answers(&self, caller: &Caller, since: Date) -> Result<ShopAnswers> {
        let records = self.admit(caller, &[]).await?.records;
        let mut range = Range {
            after: Some(SHOP_ANSWER.sort_key(&since.to_string())),
            ..Range::new(SHOP_ANSWER.prefix, READ_AT_ONCE)
        };
        let mut answers: BTreeMap<String, Vec<ShopAnswer>> = BTreeMap::new();
        loop {
            let items = records.query(&range).await?;
            for item in &items {
                if let Some(answer) = records.open_unless_damaged::<ShopAnswer>(item).await? {
                    let alike = answers.entry(answer.order_key.clone()).or_default();
                    alike.push(answer);
                }
            }
            if !range.go_past(&items) {
                return Ok(ShopAnswers(answers));
            }
        }
    }
}
