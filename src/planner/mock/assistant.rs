//! Wordings for memory, look-ups, orders and the built-in routines.

use jiff::civil::Date;
use serde_json::{Value, json};

use super::{
    requests::Request,
    wordings::{capture, says, things},
};
use crate::{
    foods::unit::Dimension,
    home::list::groceries::Wish,
    values::{dates, text},
};

const CURRENCY: &str = "dollars?|euros?|pounds?|yen|[a-z]{3}";

fn memory_edit(op: &str, words: &str) -> Option<Request> {
    Some(Request::Change(
        "memory_update",
        json!({ "edits": [{ "op": op, "text": words }] }),
    ))
}

/// Read from the whole sentence, since a fact may hold any words at all.
pub fn remembering(sentence: &str) -> Option<Request> {
    let pattern = r"^(?:(?:alexa|steward|please|can you),? )*(?:remember|note|make a note)(?: that|:)? (.+?)[.!?]*$";
    let [fact] = capture(pattern, &text::squeeze(sentence))
        .filter(|[fact]| !says("^(?:to|when|what|where|who|how) ", fact))?;
    memory_edit("remember", &fact)
}

fn currency(word: &str) -> String {
    let known = [
        ("dollar", "USD"),
        ("euro", "EUR"),
        ("pound", "GBP"),
        ("yen", "JPY"),
    ];
    known
        .iter()
        .find(|(name, _)| says(&format!("^{name}"), word))
        .map_or(word, |(_, code)| code)
        .to_owned()
}

fn given(words: String) -> Option<String> {
    Some(words).filter(|words| !words.is_empty())
}

fn look_up(clause: &str) -> Option<Value> {
    let converting = format!(
        r"^(?:how much is|what's|what is|convert) (\d+(?:\.\d+)?) ({CURRENCY}) (?:in|to|into) ({CURRENCY})$"
    );
    if let Some([amount, from, to]) = capture(&converting, clause) {
        return Some(
            json!({ "kind": "price", "amount": amount.parse::<f64>().ok()?, "from": currency(&from), "to": currency(&to) }),
        );
    } else if let Some([place]) = capture(
        r"^(?:(?:what's|what is|how's|how is) the weather(?: like)?|will it rain)(?: in (.+?))?(?: today| now)?$",
        clause,
    ) {
        return Some(json!({ "kind": "weather", "query": given(place) }));
    } else if let Some([topic]) = capture(
        r"^(?:read|give|tell|show|what's|what are|any)(?: me| us| in)?(?: the)? (?:headlines|news)(?: (?:about|on) (.+))?$",
        clause,
    ) {
        return Some(json!({ "kind": "headlines", "query": given(topic) }));
    }
    capture(r"^(?:look up|what does wikipedia say about) (.+)$", clause)
        .map(|[subject]| json!({ "kind": "fact", "query": subject }))
}

fn routine(clause: &str) -> Option<Value> {
    let evening = r"^(?:(?:set up|start|plan|have|it's|time for) )?(?:a |our )?(?:movie|film) night(?: for (.+?))?(?: tonight)?$";
    if let Some([who]) = capture(evening, clause) {
        let present = if says(
            "^(?:|everyone|everybody|us|all of us|the family|tonight)$",
            &who,
        ) {
            None
        } else {
            Some(things(&who)?)
        };
        return Some(json!({ "routine": "movie night", "present": present }));
    }
    let wordings = [
        (
            "wind down",
            r"^(?:(?:it's )?time to )?wind down$|^good ?night$",
        ),
        ("good morning", r"^start (?:the|my|our) day$"),
        ("music", r"^(?:play|put on|pick) (?:some )?music$"),
        (
            "snacks",
            r"^(?:get|order|pick) (?:us |me )?(?:some )?snacks$",
        ),
    ];
    wordings
        .iter()
        .find(|(_, pattern)| says(pattern, clause))
        .map(|(name, _)| json!({ "routine": name }))
}

fn order(clause: &str) -> Option<Value> {
    let [names] = capture(r"^order (?:us |me )?(.+)$", clause)
        .filter(|[names]| !says(r"^(?:what|whatever|anything|everything|the)\b", names))?;
    let item = |thing: String| {
        let wish = Wish::written(&thing).ok().filter(|wish| {
            wish.unit
                .as_ref()
                .is_none_or(|unit| unit.dimension() == Dimension::Count)
        })?;
        Some(
            json!({ "name": wish.name, "quantity": wish.quantity.map(|quantity| quantity.number()) }),
        )
    };
    Some(json!({ "items": things(&names)?.into_iter().map(item).collect::<Option<Value>>()? }))
}

pub fn understand(clause: &str, today: Date) -> Option<Request> {
    if let Some([words]) = capture(r"^forget (?:that |about )?(?:the )?(.+)$", clause) {
        return memory_edit("forget", &words);
    } else if let Some([query]) = capture(
        r"^(?:what do you (?:remember|know) about|do you remember) (.+)$",
        clause,
    ) {
        return Some(Request::Ask("memory_recall", json!({ "query": query })));
    } else if let Some([verb, yesterday]) = capture(
        r"^what did we (watch|listen to)( yesterday| last night)?$",
        clause,
    ) {
        return Some(Request::Ask(
            "memory_recall",
            json!({ "query": verb, "date": given(yesterday).map(|_| dates::plus_days(today, -1)) }),
        ));
    } else if let Some([family, kind, term]) = capture(
        r"^(?:find|search for) (?:me |us )?(?:an? |some )?(family |kids' |children's )?(film|movie|song|music)s? (?:about|by|with|called) (.+)$",
        clause,
    ) {
        let media = if says("film|movie", &kind) {
            "movie"
        } else {
            "music"
        };
        return Some(Request::Ask(
            "media_search",
            json!({ "term": term, "media": media, "family_safe": !family.is_empty() }),
        ));
    }
    (look_up(clause).map(|arguments| Request::Ask("look_up", arguments)))
        .or_else(|| routine(clause).map(|arguments| Request::Change("routine_run", arguments)))
        .or_else(|| order(clause).map(|arguments| Request::Change("order_place", arguments)))
}
