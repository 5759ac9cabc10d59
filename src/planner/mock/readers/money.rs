//! Bills, expenses and the budget.

use jiff::{ToSpan, civil::Date};
use serde_json::json;

use super::ask;
use crate::planner::mock::{
    Context,
    amounts::{self, Sum},
    clause::Clause,
    days::{self, Tense},
    names,
    requests::{Missing, Request, edit, lacks},
    things, when,
};

pub fn bills_get(clause: &mut Clause, context: &Context) -> Option<Request> {
    let status = if clause.has("overdue|late") {
        "overdue"
    } else if clause.has("^did|^have|^has") && clause.has("pay|paid") {
        "all"
    } else {
        "unpaid"
    };
    let known = names::mentioned(clause, &context.names.bills).cloned();
    // The words between "my" and "bill" name one that the household may not have.
    let named = || {
        let end = clause.find("bill|payment")?.start;
        let start = (end.saturating_sub(4)..end)
            .rev()
            .find(|at| clause.is_at(*at, "my|the|our"))?
            + 1;
        Some(clause.text_of(start..end)).filter(|name| !name.is_empty() && name != "next")
    };
    ask(
        "bills_get",
        json!({ "status": status, "name": known.or_else(named) }),
    )
}

pub fn bill_pay(clause: &mut Clause, context: &Context) -> Option<Request> {
    // "From my checking account" asks for money to be moved, which Steward never does.
    if clause.has("^pay") && clause.has("account|card|with|using|from") {
        return None;
    }
    // To mean to pay is not to have paid.
    let day = days::take_day(&mut clause.clone(), context.now.date(), Tense::Coming);
    if clause.has("^pay") && (clause.has("to pay|should pay|gotta pay|wanna pay") || day.is_some())
    {
        return bills_get(clause, context);
    }
    let known = names::mentioned(clause, &context.names.bills).cloned();
    let mut said_after = clause.split_off(", it was|, it is");
    let sum = amounts::take_money(clause).or_else(|| amounts::take_sum(said_after.as_mut()?));
    let amount = sum.map(|sum| sum.amount);
    clause.take_courtesies();
    clause.take_all("as paid|paid|^pay|^mark|bill");
    match known.or_else(|| clause.name("today")) {
        Some(name) => edit(
            "bills_update",
            json!({ "op": "pay", "name": name, "amount": amount }),
        ),
        None => lacks("bills_update", Missing::Name, "Which bill was paid?"),
    }
}

pub fn bill_add(clause: &mut Clause, context: &Context) -> Option<Request> {
    let is_monthly = clause.take("a month|per month");
    let sum = amounts::take_money(clause);
    let when = when::take(clause, context.now);
    let sum = sum.or_else(|| amounts::take_sum(clause));
    let autopay = clause
        .take("on autopay|by autopay|autopay|by direct debit")
        .then_some(true);
    clause.take_courtesies();
    clause.take_all("^add|^new|^create|^set up|^track|bill|due");
    let repeat = when.repeat.or(is_monthly.then(|| "monthly".to_owned()));
    match (clause.name("new"), sum, when.day) {
        (None, ..) => lacks("bills_update", Missing::Name, "What is the bill called?"),
        (_, None, _) => lacks("bills_update", Missing::Amount, "How much is it?"),
        (.., None) => lacks("bills_update", Missing::When, "Which day is it due?"),
        (Some(name), Some(Sum { amount, currency }), Some(due)) => edit(
            "bills_update",
            json!({ "op": "add", "name": name, "amount": amount, "currency": currency, "due": due, "repeat": repeat, "autopay": autopay }),
        ),
    }
}

fn take_month(clause: &mut Clause, today: Date) -> Option<Date> {
    if clause.take("last month|the previous month") {
        return today.checked_sub(1.month()).ok();
    }
    let (at, month) = (1..clause.len()).find_map(|at| {
        Some((at, days::month_at(clause, at)?))
            .filter(|_| clause.is_at(at - 1, "in|of|for|during|last"))
    })?;
    clause.take_with(at..at + 1, "in|of|for|during|last|month|the");
    Date::new(today.year() - i16::from(month > today.month()), month, 1).ok()
}

pub fn budget_get(clause: &mut Clause, context: &Context) -> Option<Request> {
    let today = context.now.date();
    let day = days::take_day(clause, today, Tense::Past);
    let month = take_month(clause, today).or(day).unwrap_or(today);
    let is_other_period = day.is_some() || clause.has("week*|year*|days|months");
    clause.take_all("so far|this month|recently|lately|in total|altogether|just now|last week|this week|last year|this year|the past week|the last week");
    let of_budget = clause
        .find("budget")
        .filter(|found| found.start > 1 && clause.is_at(found.start - 2, "the|our|my"));
    let of_budget = of_budget.map(|found| clause.text_of(found.start - 1..found.start));
    let category = of_budget.or_else(|| clause.split_off("on|at")?.name("during|over|past"));
    let request = Request::Ask(
        "budget_get",
        json!({ "month": month.strftime("%Y-%m").to_string(), "category": category }),
    );
    Some(if is_other_period {
        Request::Prefaced("I add up spending by the month.", request.into())
    } else {
        request
    })
}

fn expense(op: &str, clause: &mut Clause, context: &Context) -> Option<Request> {
    let date = days::take_day(clause, context.now.date(), Tense::Past);
    let Some(Sum { amount, currency }) = amounts::take_sum(clause) else {
        return lacks("expenses_update", Missing::Amount, "How much was it?");
    };
    if amounts::take_money(&mut clause.clone()).is_some() {
        return Some(Request::Declined(
            "I heard two amounts. Tell me each by itself.",
        ));
    }
    let is_groceries = clause.has("bought") && things::has_food(clause);
    if date.is_none() && days::has_unread_day(clause) {
        return lacks("expenses_update", Missing::When, "Which day was that?");
    }
    let members = &context.names.members;
    let mut sharers =
        clause.split_off("split with|split it with|split between|shared with|between|with");
    // The answer to "Who paid?" comes last, after a colon.
    let answer = sharers.as_mut().and_then(|rest| rest.split_off(":"));
    let paid_by = names::take_member(clause, members, "by")
        .or_else(|| names::take_member(&mut answer?, members, "by"));
    let mut split: Vec<String> =
        std::iter::from_fn(|| names::take_member(sharers.as_mut()?, members, "and")).collect();
    if !split.is_empty() {
        let Some(payer) = &paid_by else {
            return lacks("expenses_update", Missing::Name, "Who paid?");
        };
        split.extend((!split.contains(payer)).then(|| payer.clone()));
    }
    clause.take_courtesies();
    clause.take_all("spent|paid|bought|cost|came to|^log|^record|^add|^split|expense|refunded|refund|got back|money back|got|was|were");
    let category_then_shop = clause
        .find("on|for")
        .is_some_and(|on| clause.find("at|from").is_none_or(|at| on.start < at.start));
    let (category, note) = if category_then_shop {
        let note = clause.split_off("at|from").and_then(|rest| rest.name("us"));
        (clause.name("us"), note)
    } else {
        let category = clause.split_off("on|for").and_then(|rest| rest.name("us"));
        let is_a_shop = clause.has("at|from");
        let rest = clause.name("us");
        if is_a_shop || category.is_some() {
            (category, rest)
        } else {
            (rest, None)
        }
    };
    let (category, note) = match category {
        Some(bought) if is_groceries && note.is_none() => {
            (Some("groceries".to_owned()), Some(bought))
        }
        category => (category, note),
    };
    let split = Some(split).filter(|split| !split.is_empty());
    edit(
        "expenses_update",
        json!({ "op": op, "amount": amount, "currency": currency, "category": category, "note": note, "date": date, "paid_by": paid_by, "split": split }),
    )
}

pub fn expense_add(clause: &mut Clause, context: &Context) -> Option<Request> {
    expense("add", clause, context)
}

pub fn refund(clause: &mut Clause, context: &Context) -> Option<Request> {
    expense("refund", clause, context)
}

pub fn settle(clause: &mut Clause, context: &Context) -> Option<Request> {
    let members = &context.names.members;
    // The mock does not know who is speaking. The answer comes last, after a colon.
    let speaker = clause
        .split_off(":")
        .and_then(|mut answer| names::take_member(&mut answer, members, "by"));
    if clause.has("^i|^we") && speaker.is_none() {
        return lacks("expenses_update", Missing::Name, "Who paid?");
    }
    let sum = amounts::take_sum(clause);
    let paid_by = speaker.or_else(|| names::take_member(clause, members, "by"))?;
    let split = names::take_member(clause, &context.names.members, "to").map(|payee| vec![payee]);
    let (amount, currency) = sum.map(|sum| (sum.amount, sum.currency)).unzip();
    edit(
        "expenses_update",
        json!({ "op": "settle", "amount": amount, "currency": currency, "paid_by": paid_by, "split": split }),
    )
}

pub fn limit(clause: &mut Clause) -> Option<Request> {
    let Sum { amount, currency } = amounts::take_sum(clause)?;
    clause.take_courtesies();
    clause.take_all("^set|^limit|^cap|^make|monthly|budget|limit|spending|a month|per month");
    match clause.name("new") {
        Some(category) => edit(
            "expenses_update",
            json!({ "op": "limit", "category": category, "amount": amount, "currency": currency }),
        ),
        None => lacks("expenses_update", Missing::Name, "For which category?"),
    }
}
