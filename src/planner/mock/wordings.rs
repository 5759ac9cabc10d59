//! From everyday wordings to requests.

use regex::RegexBuilder;
use serde_json::json;

use super::{
    numbers::{self, DAY, stretch},
    requests::Request,
};
use crate::home::{food::foods::Foods, text};

const LIST: &str = r"(?:the |my |our )?(?:shopping |grocery |groceries )?list";
const WE: &str = r"(?:we|i)(?:'re|'m|'ve| are| am| have)?(?: just| all| completely| now)*";
/// Words that start a new request in the middle of a sentence.
const OPENERS: &str =
    r"add|put|plan|make sure|check|what|what's|we're|we are|i'm|we need|tell me|give me|mark|log|remind|restock";

/// The groups of the first match, ignoring case.
pub fn capture<const N: usize>(pattern: &str, text: &str) -> Option<[String; N]> {
    let groups = RegexBuilder::new(pattern).case_insensitive(true).build().ok()?.captures(text)?;
    Some(std::array::from_fn(|index| groups.get(index + 1).map_or("", |group| group.as_str()).trim().to_owned()))
}

pub fn says(pattern: &str, text: &str) -> bool {
    capture::<0>(pattern, text).is_some()
}

/// "milk, a dozen eggs and some bread". Half and half stays one thing.
fn things(text: &str) -> Vec<String> {
    let mut things = Vec::new();
    for part in text.split(", ").map(|part| part.trim_start_matches("and ")) {
        let is_one =
            Foods::default().food(part).facts.is_some() || says(r"and a half|mac(?:aroni)? and cheese|salt and vinegar", part);
        things.extend(if is_one { vec![part] } else { part.split(" and ").collect() });
    }
    let bare = |thing: &str| {
        capture(r"^(?:some more |some |more |the |any )?(.+?)(?: too| as well| again)?$", thing.trim()).map(|[name]| name)
    };
    things.into_iter().filter_map(bare).collect()
}

fn clauses(sentence: &str) -> Vec<String> {
    let mut rest = text::squeeze(&sentence.replace('’', "'"));
    let mut clauses = Vec::new();
    let boundary = format!(r"^(.+?)(?:[?!;] |\. |,? (?:and )?then |,? and (?:also )?((?:{OPENERS})\b)|, ((?:{OPENERS})\b))(.*)$");
    while let Some([first, opener, after_comma, after]) = capture(&boundary, &rest) {
        clauses.push(first);
        rest = format!("{opener}{after_comma} {after}").trim().to_owned();
    }
    clauses.push(rest);
    let polite = r"^(?:(?:hey|ok|okay|alexa|steward|please|also|and|so|can you|could you|would you|will you|i'd like you to|let's),? )*(.*?)(?:,? (?:please|thanks|thank you|for me))*[.?!]*$";
    clauses
        .iter()
        .filter_map(|clause| capture(polite, clause))
        .map(|[clause]| clause)
        .filter(|clause| !clause.is_empty() && !says("^(?:please|thanks|thank you)$", clause))
        .collect()
}

fn question(clause: &str) -> Option<Request> {
    let is_asking = says(
        r"^(?:what|which|is|are|any|anything|do|does|tell me|show|read|give me|how|who|whose|when|list|find|search)",
        clause,
    );
    let (tool, arguments) = match clause {
        _ if says(r"\b(?:brief|briefing|rundown)\b|catch me up|good morning|what's (?:going on|happening|on today)", clause) => {
            ("brief_get", json!({}))
        }
        _ if !is_asking => return None,
        _ if says(r"\blow\b|running out|(?:are we|am i) out of$", clause) => ("pantry_query", json!({ "show": "low" })),
        _ if says(r"expir|going (?:off|bad)|us(?:e|ing) up|use soon", clause) => ("pantry_query", json!({ "show": "expiring" })),
        _ if says(r"(?:can|could) (?:we|i) (?:cook|make)(?: right now| now| tonight| with what .*)?$", clause) => {
            ("recipe_search", json!({ "cookable": true }))
        }
        _ if says(r"for (?:dinner|supper|tea)|(?:are we|am i) (?:having|eating|cooking)|meal plan|on the menu", clause) => {
            let days = stretch(clause, if says("plan", clause) { 7 } else { 1 });
            ("mealplan_get", json!({ "from": days.from, "days": days.days }))
        }
        _ if says(&format!("{LIST}$|need to buy$"), clause) => ("groceries_get", json!({})),
        _ if says(r"\bchores?\b|whose turn", clause) => ("chores_get", json!({})),
        _ => match capture(r"recipes? (?:for|with) (.+)|(?:cook|make) with (.+)", clause) {
            Some([named, with]) => ("recipe_search", json!({ "query": format!("{named}{with}") })),
            None => {
                let [counted, any] = capture(
                    r"^how (?:much|many) (.+?) (?:do|have|is|are)\b|^(?:do we have|is there|are there|are we out of)(?: any)? (.+?)(?: left)?$",
                    clause,
                )?;
                ("pantry_query", json!({ "item": format!("{counted}{any}") }))
            }
        },
    };
    Some(Request::Ask(tool, arguments))
}

fn shopping(clause: &str, earlier: &[Request]) -> Option<Request> {
    let adding =
        format!(r"^(?:add|put|stick|pop|write|throw) (.+) (?:on|to|onto|in) {LIST}$|^(?:add|put) (?:on|to) {LIST}:? (.+)$");
    let needing = format!(r"^(?:{WE} need(?: to (?:buy|get))?|buy|get|pick up|add|remember to (?:buy|get)) (.+)$");
    let edits = |op: &str, names: &str| json!({ "edits": things(names).iter().map(|name| json!({ "op": op, "name": name })).collect::<Vec<_>>() });
    if let Some([names, other]) = capture(&adding, clause) {
        // "We're out of milk, put it on the list": being out of it has done that already.
        let is_done = says("^(?:it|them|that|those|some|more)$", &names) && matches!(earlier.last(), Some(Request::OutOf(_)));
        return Some(if is_done {
            Request::Nothing
        } else {
            Request::Change("groceries_add", json!({ "lines": things(&format!("{names}{other}")) }))
        });
    }
    let gone = format!(
        r"^(?:{WE} )?(?:(?:run |ran )?out of|no more|used (?:up|the last of)|finished the last of) (.+)$|^there(?:'s| is| are) no (?:more )?(.+?)(?: left)?$|^(.+?) (?:is|are) (?:all )?gone$"
    );
    if let Some(names) = capture::<3>(&gone, clause) {
        return Some(Request::OutOf(things(&names.concat())));
    }
    if let Some([names]) = capture(&format!(r"^{WE} (?:running |getting )?(?:low on|almost out of|nearly out of) (.+)$"), clause)
    {
        let low = things(&names).iter().map(|name| json!({ "op": "set", "name": name, "level": "low" })).collect::<Vec<_>>();
        return Some(Request::Change("pantry_update", json!({ "edits": low })));
    }
    if says(r"^put (?:away )?(?:the |all the )?(?:shopping|groceries|everything)(?: away)?$", clause) {
        return Some(Request::Change("groceries_update", json!({ "edits": [{ "op": "put_away" }] })));
    }
    if let Some(names) = capture::<3>(
        &format!(
            r"^(?:check|tick|cross) off (.+)$|^(?:check|tick|cross) (.+) off(?: {LIST})?$|^{WE} (?:bought|got|picked up) (.+)$"
        ),
        clause,
    ) {
        return Some(Request::Change("groceries_update", edits("check", &names.concat())));
    }
    if let Some([names]) = capture(&format!(r"^(?:take|remove|delete) (.+) (?:off|from) {LIST}$"), clause) {
        return Some(Request::Change("groceries_update", edits("remove", &names)));
    }
    // With no list named, only things that are known to be sold are taken for shopping.
    let lines = things(&capture::<1>(&needing, clause)?.concat());
    let is_sold =
        |line: &String| Foods::default().food(&crate::home::food::ingredient::Ingredient::parse(line).name).facts.is_some();
    lines.iter().any(is_sold).then(|| Request::Change("groceries_add", json!({ "lines": lines })))
}

fn meals(clause: &str, earlier: &[Request]) -> Option<Request> {
    let restocking = r"restock|stock up|(?:have|got) (?:everything|all|enough|what)|(?:get|buy|add|order) (?:me |us )?(?:what|whatever|anything|everything|the (?:missing|ingredients))|what(?:'s| is| are we) missing|(?:check|shop for) (?:the |our )?(?:ingredients|dinners?|meals)|need (?:to (?:buy|get) )?for";
    if says(
        r"^(?:plan|pick|choose|sort out|organi[sz]e|come up with|figure out)\b.*\b(?:dinners?|meals|suppers?|week|nights)\b",
        clause,
    ) {
        return Some(Request::PlanDinners(stretch(clause, if says("dinners|meals|suppers", clause) { 3 } else { 1 })));
    }
    if says(restocking, clause) {
        let skip = capture(r"(?:except|but not|skip|without|leave out)(?: for)? (.+)$", clause)
            .map(|[names]| things(&names))
            .unwrap_or_default();
        // "…? Get whatever is missing" goes on from what came before.
        let goes_on = matches!(earlier.last(), Some(Request::Restock(..) | Request::PlanDinners(_)))
            && stretch(clause, 0).days == 0
            && skip.is_empty();
        return Some(if goes_on { Request::Nothing } else { Request::Restock(stretch(clause, 2), skip) });
    }
    if says(&format!(r"^(?:{WE} (?:cooked|made)|mark) (?:(?:{DAY})'s )?(?:dinner|supper)"), clause) {
        let date = numbers::day(clause).unwrap_or_else(|| "today".into());
        return Some(Request::Change("mealplan_update", json!({ "edits": [{ "op": "cooked", "date": date }] })));
    }
    let [recipe, date] = capture(
        &format!(
            r"^(?:plan|have|we're having|we'll have|make|cook) (?:the )?(.+?)(?: for dinner)?(?: for| on)? ({DAY})(?: night)?$"
        ),
        clause,
    )?;
    Some(Request::Change("mealplan_update", json!({ "edits": [{ "op": "set", "date": date, "recipe": recipe }] })))
}

fn chore(clause: &str) -> Option<Request> {
    let reported = r"^\w+(?:'ve| has| have)?(?: just| already)? (?:\w+ed|did|done|took|taken|fed|put|swept|made|hung|cut)\b";
    says(&format!(r"{reported}|^(?:log|mark|record)\b|\b(?:is|are) (?:done|finished)$"), clause)
        .then(|| Request::ChoreDone(clause.to_owned()))
}

/// Every request in the sentence, or the part of it that is not understood.
pub fn understand(sentence: &str) -> Result<Vec<Request>, String> {
    let mut requests = Vec::new();
    for clause in clauses(sentence) {
        let clause = capture(r"^don't (?:let (?:me|us) )?forget (?:to )?(.+)", &clause).map_or(clause, |[rest]| rest);
        // Acting on "don't add milk" would be worse than not understanding it.
        let is_negated = says(r"\b(?:don't|do not|didn't|did not|haven't|hasn't|never|no need|not yet)\b", &clause);
        let is_for_list = says(&format!("(?:on|to|off|from) {LIST}$"), &clause)
            && !says(r"\b(?:what|whatever|anything|everything|missing|ingredients)\b", &clause);
        let found = (if is_for_list { None } else { meals(&clause, &requests) })
            .or_else(|| question(&clause))
            .or_else(|| shopping(&clause, &requests))
            .or_else(|| chore(&clause).filter(|_| !says(r"^(?:did|has|have|who)\b", &clause)));
        requests.push(found.filter(|_| !is_negated).ok_or(clause)?);
    }
    if requests.is_empty() { Err(sentence.to_owned()) } else { Ok(requests) }
}
