//! `order_place`: vetoes, the day's spend cap, and the hand-off to a shop or to the list.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    home::{
        family::allergy::Checker,
        household::{AllergyFindings, FoundIn, Household, Settings},
        list::{groceries::Wish, shopping::Shopping},
        pantry::prices,
        world::{
            effect::{Act, Effect},
            order::{Line, Order},
        },
    },
    plan::{Doc, Entry, Gate, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{
        Code, Error, Quantity, Result,
        error::required,
        hash, limits,
        money::{Currency, Money},
        text,
    },
};

impl Entry for Order {
    const KIND: &str = "order";
    const DOC: Doc = Doc::Orders;
    const LIMIT: Limit = Limit::EachMonth(10_000, "orders");
    const UNDO: Undo = Undo::Never;
    const DATED: bool = true;

    fn gate(transition: &Transition<Self>, plan: &Workspace) -> Result<Requirement> {
        let Transition::Added(order) = transition else {
            // Orders count towards the cap, which nothing refunds.
            return Ok(Requirement::console("changing a past order"));
        };
        Ok(match why_over_the_cap(order, plan)? {
            Some(sentence) => Requirement {
                explanation: Some(sentence),
                ..Requirement::new(Gate::Person, "an order over the spend cap")
            },
            None => Requirement::new(Gate::Confirm, "an order"),
        })
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        Currency::parse(&self.total.currency.to_string())?;
        if self.total.minor < 0 {
            return Err(Error::invalid(
                "An order can't cost less than nothing. Check its total.",
            ));
        }
        for line in &self.lines {
            text::name(&line.name)?;
        }
        entry::check_dated_key(key, self.date)
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.shop
            .as_ref()
            .map_or("for the list".into(), |shop| format!("to {}", shop.name))
    }

    fn state(&self) -> String {
        let priced = |line: &Line| {
            format!(
                "{} at {}",
                line.phrase(),
                line.each
                    .as_ref()
                    .map_or("an unknown price".into(), Money::to_string)
            )
        };
        format!(
            "{}; {} in all",
            self.lines.iter().map(priced).collect::<Vec<_>>().join(", "),
            self.sum()
        )
    }

    fn view(&self) -> Value {
        json!({ "date": self.date, "items": self.lines.iter().map(Line::view).collect::<Value>(), "total": self.total.number() })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Item {
    name: String,
    quantity: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    items: Vec<Item>,
}

#[derive(Serialize, JsonSchema)]
pub struct Veto {
    pub name: String,
    pub member: String,
    pub allergy: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Placed {
    /// Of the items that have a price.
    total: f64,
    currency: String,
    unpriced: Vec<String>,
    vetoed: Vec<Veto>,
    /// A shop has taken it.
    sent: bool,
    /// Where to choose a store and pay, once Instacart has it.
    link: Option<String>,
}

impl Veto {
    pub fn said(&self) -> String {
        format!(
            "I left out {}, since {} is allergic to {}.",
            self.name, self.member, self.allergy
        )
    }
}

/// Whatever is ordered ends up in the house, so every member counts, present or not.
pub fn vetoes(findings: &AllergyFindings) -> Vec<Veto> {
    let mut vetoes: Vec<Veto> = Vec::new();
    for warning in findings.warnings.iter().filter(|warning| warning.certain) {
        if vetoes.iter().all(|veto| veto.member != warning.member) {
            vetoes.push(Veto {
                name: warning.food.clone(),
                member: warning.member.clone(),
                allergy: warning.allergy.clone(),
            });
        }
    }
    vetoes
}

fn lines_of(items: Vec<Item>) -> Result<Vec<Line>> {
    let mut lines: Vec<Line> = Vec::new();
    limits::each_edit(items, |item| {
        let whole = Quantity::positive(item.quantity.unwrap_or(1.0))?
            .whole()
            .and_then(|whole| u32::try_from(whole).ok());
        let quantity = whole
            .ok_or_else(|| Error::invalid("Things are ordered whole. Give a whole number."))?;
        let name = text::name(&item.name)?;
        match lines
            .iter_mut()
            .find(|line| text::key(&line.name) == text::key(&name))
        {
            Some(line) => line.quantity += quantity,
            None => lines.push(Line {
                name,
                quantity,
                each: None,
            }),
        }
        Ok(())
    })?;
    Ok(lines)
}

/// `order` is among the day's orders in `plan` already.
fn why_over_the_cap(order: &Order, plan: &Workspace) -> Result<Option<String>> {
    let settings = Settings::of(plan)?;
    let Some(cap) = settings
        .spend_cap
        .filter(|cap| cap.currency == settings.currency)
    else {
        return Ok(Some("No spend cap is set.".into()));
    };
    if !order.is_known {
        return Ok(Some(
            "Not every price is known, which counts as over the spend cap.".into(),
        ));
    }
    let mut spent_minor: i64 = 0;
    for other in plan.dated::<Order>(order.date, order.date)? {
        if !other.is_known || other.total.currency != cap.currency {
            return Ok(Some(
                "An order of unknown cost has used up today's spend cap.".into(),
            ));
        }
        spent_minor = spent_minor.saturating_add(other.total.minor);
    }
    if spent_minor <= cap.minor {
        return Ok(None);
    }
    let spent = cap.of(spent_minor);
    Ok(Some(format!(
        "That takes what was asked for today to {spent}, over the spend cap of {cap}."
    )))
}

pub fn place(home: &mut Household, input: Request) -> Result<Placed> {
    let checker = Checker::of(home)?;
    let mut lines = Vec::new();
    let mut vetoed = Vec::new();
    let mut is_known = true;
    for line in lines_of(required(
        Some(input.items).filter(|items| !items.is_empty()),
        "at least one item",
    )?)? {
        let findings = checker.foods([&line.name], &FoundIn::Order);
        let against = vetoes(&findings);
        home.warn_of_allergies(if against.is_empty() {
            findings
        } else {
            findings.only_certain()
        });
        if against.is_empty() {
            let price = prices::of(home, &line.name)?;
            is_known &= price
                .as_ref()
                .is_some_and(|(_, is_vouched_for)| *is_vouched_for);
            lines.push(Line {
                each: price.map(|(each, _)| each),
                ..line
            });
        }
        vetoed.extend(against);
    }
    if lines.is_empty() {
        let reasons: Vec<String> = vetoed
            .iter()
            .take(limits::SPOKEN_ITEMS)
            .map(Veto::said)
            .collect();
        return Err(Error::new(
            Code::UnsafeFood,
            format!("{} Choose something else.", reasons.join(" ")),
        ));
    }
    vetoed.iter().for_each(|veto| home.alert(veto.said()));

    let minor = lines
        .iter()
        .fold(0_i64, |sum, line| sum.saturating_add(line.cost()));
    let date = home.today();
    let total = Money {
        minor,
        currency: home.settings.currency.clone(),
    };
    let order = Order {
        date,
        lines,
        total,
        is_known,
        shop: home.shop()?,
    };
    let earlier = home.dated::<Order>(date, date)?;
    home.insist(format!("The basket comes to {}.", order.sum()));

    match order.shop.clone() {
        Some(shop) => home.cause(Effect {
            act: Act::Order {
                order: order.clone(),
                shop,
            },
            seen: Default::default(),
            retry_until: None,
        }),
        None => {
            let mut shopping = Shopping::of(home)?;
            for line in &order.lines {
                shopping.add(
                    home,
                    Wish::given(&line.name, Some(line.quantity.into()), None)?,
                )?;
            }
            home.stress("No shop is connected, so someone still has to go shopping.");
        }
    }
    // Keyed by what it holds, so that another order in the meantime does not make this one stale.
    let alike = earlier
        .iter()
        .filter(|earlier| earlier.state() == order.state())
        .count();
    home.put(
        &format!(
            "{date}/{}/{alike}",
            hash::fingerprint(order.state().as_bytes())
        ),
        &order,
    )?;
    let unpriced = order
        .lines
        .into_iter()
        .filter(|line| line.each.is_none())
        .map(|line| line.name)
        .collect();
    Ok(Placed {
        total: order.total.number(),
        currency: order.total.currency.to_string(),
        unpriced,
        vetoed,
        sent: false,
        link: None,
    })
}
