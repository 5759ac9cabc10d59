//! From a sentence to its requests. Where a change is only partly understood, none is proposed.

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::{
    amounts,
    clause::Clause,
    currencies,
    features::Features,
    names::Names,
    readers,
    requests::{Missing, Request},
    sentence::{self, CONDITIONS, REASONS},
    table, when,
};

const WORDS_IN_A_NAME: usize = 8;
/// A sentence of these alone asks for nothing, and answers no question.
const NO_REQUEST: &str = "thanks|thank you|never mind|nevermind|nothing|no|forget it|cancel|stop|hang on|hold on|wait|one sec|one second|just a sec|ok|okay|um|oh|,|.";

/// What a clause is read against.
pub struct Context<'a> {
    pub now: DateTime,
    pub names: &'a Names,
    /// The requests of the clauses before it.
    pub earlier: &'a [Request],
    pub is_after_list: bool,
    /// Some clause of the sentence names the shopping list.
    pub is_about_the_list: bool,
    /// The sentence has an "if not" or an "unless".
    pub is_conditional: bool,
}

/// A request that lacked something. The next sentence may be the answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub tool: String,
    pub text: String,
    missing: Missing,
    /// The sentence up to where the answer belongs, and the rest of it.
    before: String,
    after: String,
}

pub enum Understood {
    Requests(Vec<Request>),
    Question(Question),
    /// This part of the sentence is not understood.
    Not(String),
}

fn read(clause: &Clause, context: &Context) -> Option<Request> {
    let intents = table::likely_intents(clause, &Features::of(clause, context));
    intents
        .into_iter()
        .find_map(|intent| readers::read(intent, &mut clause.clone(), context))
}

/// "…and get whatever is missing" goes on from what came before, and "add it" answers "is milk on the list?".
fn join(requests: &mut Vec<Request>, request: Request) {
    match (requests.last_mut(), request) {
        (
            Some(Request::Restock(_, skipped) | Request::PlanDinners(_, skipped)),
            Request::Restock(stretch, skip),
        ) if stretch.days == 0 => skipped.extend(skip),
        (Some(last @ Request::IsListed(_)), request @ Request::AddUnlessListed(_)) => {
            *last = request
        }
        (_, request) => requests.push(request),
    }
}

fn understand_alone(sentence: &str, now: DateTime, names: &Names) -> Understood {
    let clauses = sentence::clauses(sentence);
    let starts_with =
        |clause: &Clause, phrases| (0..=clause.lead()).any(|at| clause.is_at(at, phrases));
    let condition = clauses
        .iter()
        .find(|clause| starts_with(clause, CONDITIONS));
    let is_about_the_list = clauses
        .iter()
        .any(|clause| clause.has("@list") && !clause.has("@other_list"));
    let mut requests = Vec::new();
    let mut unread = None;
    let mut is_after_list = false;
    for (at, clause) in clauses.iter().enumerate() {
        if starts_with(clause, CONDITIONS) || (at > 0 && starts_with(clause, REASONS)) {
            continue;
        }
        let context = Context {
            now,
            names,
            earlier: &requests,
            is_after_list,
            is_about_the_list,
            is_conditional: condition.is_some(),
        };
        match read(clause, &context) {
            Some(Request::Lacks(tool, missing, text)) => {
                let joined = |clauses: &[Clause]| {
                    clauses
                        .iter()
                        .map(Clause::text)
                        .collect::<Vec<_>>()
                        .join(". ")
                };
                let (before, after) = clauses.split_at(at + 1);
                return Understood::Question(Question {
                    tool: tool.to_owned(),
                    text,
                    missing,
                    before: joined(before),
                    after: joined(after),
                });
            }
            Some(request) => join(&mut requests, request),
            // "It's freezing" before a request is only a remark.
            None if clause.has("^it is|^i am too|^i am so") => {}
            None => unread = unread.or(Some(clause)),
        }
        is_after_list |= clause.has("@list") && !clause.has("@other_list");
    }
    // A condition that nothing checks must not be dropped from a change.
    let heeds_condition = |request: &Request| {
        request.only_reads()
            || matches!(
                request,
                Request::AddUnlessListed(_) | Request::OutOf(_) | Request::Nothing
            )
    };
    let unread = unread.or(condition.filter(|_| !requests.iter().all(heeds_condition)));
    match unread {
        _ if requests.is_empty() => Understood::Not(sentence.to_owned()),
        Some(clause) if !requests.iter().all(Request::only_reads) => {
            Understood::Not(clause.rest_within(",|and|then|so"))
        }
        _ => Understood::Requests(requests),
    }
}

impl Question {
    /// The first sentence with the answer in it, if `said` is nothing but an answer.
    fn answered(&self, said: &str, now: DateTime) -> Option<String> {
        let answer = Clause::new(sentence::words(said));
        let is_bare_hour = self.missing == Missing::When
            && answer.len() <= 2
            && amounts::count_at(&answer, 0).is_some_and(|(hour, _)| hour <= 12);
        let said = if is_bare_hour {
            format!("at {said}")
        } else {
            said.to_owned()
        };
        let said = ["no, ", "No, ", "actually ", "actually, "]
            .iter()
            .fold(said.as_str(), |said, start| said.trim_start_matches(start));
        let mut answer = Clause::new(sentence::words(said));
        let fits = match self.missing {
            Missing::Name => !answer.is_question() && answer.len() <= WORDS_IN_A_NAME,
            Missing::Currency => !currencies::named(&answer).is_empty() && answer.len() <= 5,
            Missing::Amount => {
                amounts::take_sum(&mut answer).is_some() && answer.name("was|about").is_none()
            }
            Missing::When => {
                when::take(&mut answer, now);
                answer.name("make it|how about|say|am|pm").is_none()
            }
        };
        fits.then(|| {
            format!(
                "{}: {}. {}",
                self.before,
                said.trim_end_matches('.'),
                self.after
            )
        })
    }
}

/// `asked` is the question that the sentence before this one was answered with.
pub fn understand(
    sentence: &str,
    now: DateTime,
    names: &Names,
    asked: Option<&Question>,
) -> Understood {
    let alone = understand_alone(sentence, now, names);
    // "Buy milk" is a request of its own, but after "What is the reminder for?" it is the answer.
    let is_new_request = match &alone {
        Understood::Requests(requests) => {
            requests.iter().any(Request::only_reads)
                || Clause::new(sentence::words(sentence))
                    .has("@list|@other_list|remind|@remove|^undo")
        }
        Understood::Question(_) => true,
        Understood::Not(_) => false,
    };
    let said = Clause::new(sentence::words(sentence));
    if said.len() > 0 && said.rest_within(NO_REQUEST).is_empty() {
        return Understood::Requests(vec![Request::Declined("All right.")]);
    }
    let is_calling_off = said.has("^never mind|^nevermind|^nothing|^forget it");
    let asked = asked
        .filter(|asked| !is_calling_off && (!is_new_request || asked.missing != Missing::Name));
    match asked.and_then(|asked| asked.answered(sentence, now)) {
        Some(whole) => understand_alone(&whole, now, names),
        None => alone,
    }
}
