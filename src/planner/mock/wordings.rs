//! From everyday wordings to requests. Where a wording is only partly understood, it is not
//! understood.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use jiff::civil::Date;
use regex::{Regex, RegexBuilder};
use serde_json::{Value, json};

use super::{
    numbers::{self, DAY, stretch},
    requests::Request,
};
use crate::{
    foods::{
        food::Foods,
        ingredient::{self, Ingredient},
    },
    values::text,
};

const LIST: &str = r"(?:the |my |our )?(?:shopping |grocery |groceries )?list";
const WE: &str = r"(?:we|i)(?:'re|'m|'ve| are| am| have)?(?: just| all| completely| now| also)*";
/// Words that start a new request in the middle of a sentence.
const OPENERS: &str = r"add|put|plan|make sure|check|what|we're|we are|i'm|we need|tell me|give me|mark|log|remind|restock|get|buy|low on|\w+ (?:\w\w+ed|took|fed|did) (?:the|out)";
/// No item's name has these in it, so one that does has swallowed part of the sentence.
const NOT_IN_A_NAME: &str = r"\b(?:list|town|today|tomorrow|tonight|weekend|because|so|we|it|them|to|for|this|ideas|time|money)\b";

/// The groups of the first match, ignoring case.
pub fn capture<const N: usize>(pattern: &str, text: &str) -> Option<[String; N]> {
    // Compiling takes far longer than matching. No pattern is made from a sentence, so there are
    // only so many.
    static COMPILED: Mutex<BTreeMap<String, Option<Regex>>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let regex = compiled.entry(pattern.to_owned()).or_insert_with(|| {
        RegexBuilder::new(pattern)
            .case_insensitive(true)
            .build()
            .ok()
    });
    let groups = regex.as_ref()?.captures(text)?;
    Some(std::array::from_fn(|index| {
        groups
            .get(index + 1)
            .map_or("", |group| group.as_str())
            .trim()
            .to_owned()
    }))
}

pub fn says(pattern: &str, text: &str) -> bool {
    capture::<0>(pattern, text).is_some()
}

fn is_sold(line: &str) -> bool {
    Foods::default()
        .food(&Ingredient::parse(line).name)
        .facts
        .is_some()
}

/// "milk, a dozen eggs and some bread". Half and half stays one thing.
pub fn things(text: &str) -> Option<Vec<String>> {
    let [text] = capture(
        &format!(r"^(.+?)(?: for (?:{DAY}|dinner|breakfast|lunch|the weekend))?$"),
        text,
    )?;
    let mut things = Vec::new();
    let parts = ingredient::split_list(&text);
    for part in parts.iter().map(|part| part.trim_start_matches("and ")) {
        let is_one = Foods::default().food(part).facts.is_some()
            || says(
                r"and a half|mac(?:aroni)? and cheese|salt and vinegar",
                part,
            );
        things.extend(if is_one {
            vec![part]
        } else {
            part.split(" and ").collect()
        });
    }
    let bare = |thing: &str| {
        capture(
            r"^(?:some more |some |more |the |any )?(.+?)(?: too| as well| again| left)?$",
            thing.trim(),
        )
        .map(|[name]| name)
    };
    things
        .into_iter()
        .map(|thing| bare(thing).filter(|name| !says(NOT_IN_A_NAME, name)))
        .collect()
}

fn edits(names: &str, edit: impl Fn(&String) -> Value) -> Option<Value> {
    Some(json!({ "edits": things(names)?.iter().map(edit).collect::<Vec<_>>() }))
}

fn clauses(sentence: &str) -> Vec<String> {
    let mut rest = text::squeeze(
        &sentence
            .replace('’', "'")
            .replace("Dr. ", "Dr ")
            .replace("St. ", "St "),
    );
    let mut clauses = Vec::new();
    let boundary = format!(
        r"^(.+?)(?:[?!;] |\. |,? (?:and )?then |,? (?:and|so) (?:also )?((?:{OPENERS})\b)|, ((?:{OPENERS})\b))(.*)$"
    );
    while let Some([first, opener, after_comma, after]) = capture(&boundary, &rest) {
        clauses.push(first);
        rest = format!(
            "{opener}{after_comma}{}{after}",
            if after.starts_with('\'') { "" } else { " " }
        )
        .trim()
        .to_owned();
    }
    clauses.push(rest);
    let polite = r"^(?:(?:hey|ok|okay|alexa|steward|please|also|and|so|good morning|can you|could you|would you|will you|i'd like you to|let's),? )*(.*?)(?:,? (?:please|thanks|thank you|for me))*[.?!]*$";
    let bare = clauses
        .iter()
        .filter_map(|clause| capture(polite, clause))
        .map(|[clause]| clause);
    bare.filter(|clause| !says("^(?:|please|thanks|thank you)$", clause))
        .collect()
}

fn question(clause: &str, today: Date) -> Option<Request> {
    let is_asking = says(
        r"^(?:what|which|is|are|any|anything|do|does|tell me|show|read|give me|how|who|whose|when|list|find|search)\b",
        clause,
    );
    let (tool, arguments) = match clause {
        _ if says(
            r"\b(?:brief|briefing|rundown|summary)\b|catch me up|^good morning$|what's (?:going on|happening|on today|up)",
            clause,
        ) =>
        {
            ("brief_get", json!({}))
        }
        _ if !is_asking => return None,
        _ if says(
            r"\blow\b|running out|short on|(?:are we|am i) out of$|^what do we need$|missing from the pantry",
            clause,
        ) =>
        {
            ("pantry_query", json!({ "show": "low" }))
        }
        _ if says(r"expir|going (?:off|bad)|us(?:e|ing) up|use soon", clause) => {
            ("pantry_query", json!({ "show": "expiring" }))
        }
        _ if says(
            r"(?:can|could) (?:we|i) (?:cook|make)(?: right now| now| tonight| with what .*)?$",
            clause,
        ) =>
        {
            ("recipe_search", json!({ "cookable": true }))
        }
        _ if says(
            r"for (?:dinner|supper|tea)|(?:are we|am i) (?:having|eating|cooking)|meal plan|on the menu",
            clause,
        ) =>
        {
            let days = stretch(clause, today, if says("plan", clause) { 7 } else { 1 })?;
            (
                "mealplan_get",
                json!({ "from": days.from, "days": days.days }),
            )
        }
        _ if says(&format!("{LIST}$|need to buy$"), clause) => ("groceries_get", json!({})),
        _ if says(r"\bchores?\b|whose turn", clause) => ("chores_get", json!({})),
        _ => match capture(
            r"recipes? (?:for|with) (.+)|(?:cook|make) with (.+)",
            clause,
        ) {
            Some([named, with]) => (
                "recipe_search",
                json!({ "query": format!("{named}{with}") }),
            ),
            None => {
                let asked = r"^how (?:much|many) (.+?) (?:do|have|is|are)\b|^(?:do we have|is there|are there|are we out of)(?: any)? (.+?)(?: left)?$";
                (
                    "pantry_query",
                    json!({ "item": capture::<2>(asked, clause)?.concat() }),
                )
            }
        },
    };
    Some(Request::Ask(tool, arguments))
}

/// Out of something, in any of the ways to say so. Some of them are negative, and still mean it.
fn out_of(clause: &str) -> Option<Request> {
    let surely = format!(
        r"^(?:{WE} )?(?:(?:run |ran )?out of|no more|no|don't have any|used (?:up|the last(?: of)?)|finished the last of) (.+)$|^there(?:'s| is| are) no (?:more )?(.+)$|^(.+?) (?:(?:is|are) (?:all )?gone|ran out)$"
    );
    let finished = capture::<1>(&format!("^{WE} finished (.+)$"), clause)
        .map(|[names]| names)
        .filter(|names| is_sold(names.trim_start_matches("the ")));
    Some(Request::OutOf(things(
        &capture::<3>(&surely, clause)
            .map(|names| names.concat())
            .or(finished)?,
    )?))
}

fn shopping(clause: &str, earlier: &[Request]) -> Option<Request> {
    // "We're out of milk, put it on the list": being out of it has done that already.
    if matches!(earlier.last(), Some(Request::OutOf(_)))
        && says(
            &format!(
                "^(?:add|put|get|buy) (?:it|them|that|those|some|more|some more)(?: (?:on|to) {LIST})?$"
            ),
            clause,
        )
    {
        return Some(Request::Nothing);
    }
    let adding = format!(
        r"^(?:add|put|stick|pop|write|throw) (.+) (?:on|to|onto|in) {LIST}((?:,| and) .+)?$|^(?:add|put) (?:on|to) {LIST}:? (.+)$"
    );
    if let Some([names, more, after]) = capture(&adding, clause) {
        return Some(Request::Change(
            "groceries_add",
            json!({ "lines": things(text::squeeze(&format!("{names} {more}{after}")).replace(" ,", ",").as_str())? }),
        ));
    }
    if let Some([names]) = capture(
        &format!(
            r"^(?:{WE} )?(?:running |getting )?(?:low on|short on|almost out of|nearly out of) (.+)$"
        ),
        clause,
    ) {
        return Some(Request::Change(
            "pantry_update",
            edits(
                &names,
                |name| json!({ "op": "set", "name": name, "level": "low" }),
            )?,
        ));
    }
    if says(
        r"^put (?:away )?(?:the |all the )?(?:shopping|groceries|everything)(?: away)?$",
        clause,
    ) {
        return Some(Request::Change(
            "groceries_update",
            json!({ "edits": [{ "op": "put_away" }] }),
        ));
    }
    let ticking = format!(
        r"^(?:check|tick|cross) off (.+)$|^(?:check|tick|cross) (.+) off(?: {LIST})?$|^{WE} (?:bought|got|picked up) (.+)$"
    );
    let removing = format!(r"^(?:take|remove|delete) (.+) (?:off|from) {LIST}$");
    if let Some((op, names)) = [("check", ticking), ("remove", removing)]
        .iter()
        .find_map(|(op, pattern)| Some((op, capture::<3>(pattern, clause)?)))
    {
        return Some(Request::Change(
            "groceries_update",
            edits(&names.concat(), |name| json!({ "op": op, "name": name }))?,
        ));
    }
    // "Get" and "add" can be about anything, so with those only things that are known to be sold
    // are taken for shopping.
    let [verb, names] = capture(
        &format!(
            r"^({WE} need(?: to (?:buy|get))?|buy|get|pick up|add|remember to (?:buy|get)) (.+)$"
        ),
        clause,
    )?;
    let lines = things(&names)?;
    (says("need|buy", &verb) || lines.iter().any(|line| is_sold(line)))
        .then(|| Request::Change("groceries_add", json!({ "lines": lines })))
}

fn meals(clause: &str, today: Date, earlier: &mut [Request]) -> Option<Request> {
    let restocking = concat!(
        r"restock|stock up|(?:have|got) (?:everything|all|enough|what)\b|(?:get|buy|add|order|put) (?:me |us )?(?:what|whatever|anything|everything (?:we|that|for)|the (?:missing|ingredients))\b",
        r"|what(?:'s| is| are we) missing(?: for|$)|(?:check|shop for) (?:the |our )?(?:ingredients|dinners?|meals)|need (?:to (?:buy|get) )?for|(?:shopping list|do the shopping) for"
    );
    let exception = r"^(.*?)(?:,? (?:except|but not|skip|without|leave out)(?: for)? (.+))?$";
    let [main, excepted] = capture(exception, clause)?;
    if says(
        r"^(?:meal plan|(?:plan|pick|choose|sort out|organi[sz]e|come up with|figure out)(?: out)? (?:\w+ ){0,3}?(?:dinners?|meals|suppers?|week|nights))\b",
        &main,
    ) && !says(" for (?:dinner|supper)", &main)
    {
        return Some(Request::PlanDinners(stretch(&main, today, 3)?, Vec::new()))
            .filter(|_| excepted.is_empty());
    }
    if says(restocking, &main) {
        let skip = if excepted.is_empty() {
            Vec::new()
        } else {
            things(&excepted)?
        };
        // "…and get whatever is missing" goes on from what came before.
        return Some(match (earlier.last_mut(), stretch(&main, today, 0)?) {
            (Some(Request::Restock(_, skipped) | Request::PlanDinners(_, skipped)), days)
                if days.days == 0 =>
            {
                skipped.extend(skip);
                Request::Nothing
            }
            _ => Request::Restock(stretch(&main, today, 2)?, skip),
        });
    }
    if says(
        &format!(r"^(?:{WE} (?:cooked|made)|mark) (?:(?:{DAY})'s )?(?:dinner|supper)"),
        clause,
    ) {
        return Some(Request::Change(
            "mealplan_update",
            json!({ "edits": [{ "op": "cooked", "date": numbers::day(clause, today).unwrap_or(today) }] }),
        ));
    }
    let [recipe, day] = capture(
        &format!(
            r"^(?:plan|have|we're having|we'll have|make|cook) (?:the )?(.+?)(?: for dinner)?(?: for| on)? ({DAY})(?: night)?$"
        ),
        clause,
    )?;
    Some(Request::Change(
        "mealplan_update",
        json!({ "edits": [{ "op": "set", "date": numbers::day(&day, today)?, "recipe": recipe }] }),
    ))
}

fn chore(clause: &str) -> Option<Request> {
    let reported = r"^(\w+)(?:'ve| has| have)?(?: just| already)? ((?:\w\w\w+ed|did|done|took|taken|fed|put|swept|made|hung|cut|finished) .+?)(?: for \w+| today| already)?$";
    let marked = r"^(?:log|mark|record) (?:that )?(.+?)(?: as)?(?: done| finished)?(?: by (\w+))?$|^(.+?) (?:is|are) (?:done|finished)$";
    match capture(reported, clause) {
        Some([who, words]) => Some(Request::ChoreDone {
            words,
            by: Some(who).filter(|who| !says("^(?:i|we|someone|somebody)$", who)),
        }),
        None => capture(marked, clause).map(|[words, by, subject]| Request::ChoreDone {
            words: words + &subject,
            by: Some(by).filter(|by| !by.is_empty()),
        }),
    }
}

/// Every request in the sentence, or the part of it that is not understood.
pub fn understand(sentence: &str, today: Date) -> Result<Vec<Request>, String> {
    if let Some(request) = super::assistant::remembering(sentence) {
        return Ok(vec![request]);
    }
    let mut requests = Vec::new();
    for clause in clauses(sentence) {
        let clause = capture(r"^don't (?:let (?:me|us) )?forget (?:to )?(.+)", &clause)
            .map_or(clause, |[rest]| rest);
        // Acting on "don't add milk" would be worse than not understanding it.
        let is_negated = says(
            r"n't\b|\b(?:not|never|no need)\b",
            &clause.replace("but not", ""),
        );
        let is_about_meals = says(r"^(?:plan|restock|meal plan)\b", &clause);
        let found = out_of(&clause).or_else(|| {
            let understood = super::family::understand(&clause, today)
                .or_else(|| super::assistant::understand(&clause, today))
                .or_else(|| super::house::understand(&clause))
                .or_else(|| super::dinner::understand(&clause))
                .or_else(|| {
                    meals(&clause, today, &mut requests).filter(|_| !says("^remind", &clause))
                })
                .or_else(|| question(&clause, today).filter(|_| !is_about_meals));
            understood
                .or_else(|| shopping(&clause, &requests))
                .or_else(|| chore(&clause))
                .filter(|_| !is_negated)
        });
        requests.push(found.ok_or(clause)?);
    }
    if requests.is_empty() {
        Err(sentence.to_owned())
    } else {
        Ok(requests)
    }
}
