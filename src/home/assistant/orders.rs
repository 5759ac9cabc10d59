//! `order_place`: vetoes, the day's spend cap, and the hand-off to a shop or to the list.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    foods::{allergens::Contents, table::Foods},
    home::{
        family::{Member, allergy},
        household::Household,
        list::groceries::{Shopping, Wish},
        pantry::prices,
        world::effect::{Act, Effect, Outcome, Verdict},
    },
    plan::{Doc, Entry, Gate},
    values::{
        Code, Error, Quantity, Result,
        error::required,
        hash, limits,
        money::Money,
        speech::{self, SpokenAction},
        text,
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub name: String,
    pub quantity: u32,
    pub each: Option<Money>,
}

impl Line {
    pub fn cost(&self) -> i64 {
        self.each
            .as_ref()
            .map_or(0, |each| each.minor.saturating_mul(self.quantity.into()))
    }

    pub fn phrase(&self) -> String {
        if self.quantity == 1 {
            self.name.clone()
        } else {
            format!("{} {}", self.quantity, self.name)
        }
    }

    pub fn view(&self) -> Value {
        json!({ "name": self.name, "quantity": self.quantity, "each": self.each.as_ref().map(Money::number) })
    }
}

/// The shop that is connected, as planning knows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shop {
    pub name: String,
    /// It makes a link, at which someone still has to choose a store and pay.
    pub is_link: bool,
    /// Differs once it is connected anew, so that an order goes only where it was agreed to go.
    pub id: String,
}

/// It is no purchase, only a count towards the day's cap, which no undo gives back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub date: Date,
    pub lines: Vec<Line>,
    /// Of the lines that have a price.
    pub total: Money,
    /// A person vouches for every price.
    pub is_known: bool,
    pub shop: Option<Shop>,
}

impl Entry for Order {
    const KIND: &str = "order";
    const DOC: Doc = Doc::Orders;
    const DATED: bool = true;
    const UNDOABLE: bool = false;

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

impl Order {
    fn sum(&self) -> String {
        match self.lines.iter().filter(|line| line.each.is_none()).count() {
            0 => self.total.to_string(),
            unpriced if unpriced == self.lines.len() => "an unknown amount".into(),
            _ => format!("more than {}", self.total),
        }
    }

    pub fn spoken_action(&self, shop: &Shop) -> SpokenAction {
        let things = speech::some(&self.lines.iter().map(Line::phrase).collect::<Vec<_>>(), 4);
        if shop.is_link {
            SpokenAction {
                verb: ("hand", "handed"),
                object: things,
                place: format!("to {}", shop.name),
            }
        } else {
            SpokenAction {
                verb: ("order", "ordered"),
                object: things,
                place: format!("from {}", shop.name),
            }
        }
    }

    pub fn told(&self, shop: &Shop, outcome: &Outcome) -> String {
        match outcome.verdict {
            Verdict::Delivered if shop.is_link => {
                format!(
                    "the basket is ready at {}, where you choose a store and pay through its link",
                    shop.name
                )
            }
            Verdict::Delivered => format!("the order has reached {}", shop.name),
            Verdict::Failed | Verdict::Jammed => format!("the order was refused by {}", shop.name),
            Verdict::Unavailable => format!("I couldn't reach {}, so nothing was sent", shop.name),
            Verdict::TimedOut | Verdict::Unknown => {
                format!("I don't know whether the order reached {}", shop.name)
            }
        }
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
pub fn vetoes(home: &Household, foods: &Foods, name: &str) -> Result<Vec<Veto>> {
    let contents = Contents::of(foods, name);
    let of_member = |member: Member| {
        let allergy = member
            .allergies
            .into_iter()
            .find(|allergy| contents.has(foods, allergy))?;
        Some(Veto {
            name: name.to_owned(),
            member: member.name,
            allergy,
        })
    };
    Ok(home
        .all::<Member>()?
        .into_iter()
        .filter_map(of_member)
        .collect())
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

fn hold_to_the_cap(home: &mut Household, order: &Order, earlier: &[Order]) {
    let spent = earlier.iter().fold(order.total.minor, |sum, earlier| {
        sum.saturating_add(earlier.total.minor)
    });
    let over = match &home.settings.spend_cap {
        None => Some("No spend cap is set.".to_owned()),
        Some(_) if !order.is_known => {
            Some("Not every price is known, which counts as over the spend cap.".to_owned())
        }
        Some(_) if earlier.iter().any(|earlier| !earlier.is_known) => {
            Some("An order of unknown cost has used up today's spend cap.".to_owned())
        }
        Some(cap) => (spent > cap.minor).then(|| {
            format!(
                "That takes what was asked for today to {}, over the spend cap of {cap}.",
                cap.of(spent)
            )
        }),
    };
    home.require(Gate::Confirm, "an order");
    if let Some(sentence) = over {
        home.require(Gate::Person, "an order over the spend cap");
        home.remark(sentence);
    }
}

/// The members with an allergy, if it can't be told what is in the food.
pub fn unchecked_for(home: &Household, foods: &Foods, name: &str) -> Result<Vec<String>> {
    let members = if Contents::of(foods, name).is_certain {
        Vec::new()
    } else {
        allergy::members_with_allergies(home)?
    };
    Ok(members.into_iter().map(|member| member.name).collect())
}

pub fn place(home: &mut Household, input: Request) -> Result<Placed> {
    let (foods, mut lines, mut vetoed, mut is_known) =
        (Foods::of(home)?, Vec::new(), Vec::new(), true);
    for line in lines_of(required(
        Some(input.items).filter(|items| !items.is_empty()),
        "at least one item",
    )?)? {
        let against = vetoes(home, &foods, &line.name)?;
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
    let unsure: Vec<&String> = lines
        .iter()
        .map(|line| &line.name)
        .filter(|name| !Contents::of(&foods, name).is_certain)
        .collect();
    let allergic: Vec<String> = allergy::members_with_allergies(home)?
        .into_iter()
        .map(|member| member.name)
        .collect();
    allergy::warn_of_unchecked(home, &unsure, &allergic);
    let minor = lines
        .iter()
        .fold(0_i64, |sum, line| sum.saturating_add(line.cost()));
    let (date, total) = (
        home.today(),
        Money {
            minor,
            currency: home.settings.currency.clone(),
        },
    );
    let (order, earlier) = (
        Order {
            date,
            lines,
            total,
            is_known,
            shop: home.shop()?,
        },
        home.dated::<Order>(date, date)?,
    );
    home.remark(format!("The basket comes to {}.", order.sum()));
    hold_to_the_cap(home, &order, &earlier);
    match order.shop.clone() {
        Some(shop) => home.cause(Effect {
            act: Act::Order {
                order: order.clone(),
                shop,
            },
            seen: Default::default(),
        }),
        None => {
            let mut shopping = Shopping::of(home)?;
            for line in &order.lines {
                shopping.add(
                    home,
                    Wish::given(&line.name, Some(line.quantity.into()), None)?,
                )?;
            }
            home.remark("No shop is connected, so someone still has to go shopping.");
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
