//! A simulated Alexa+ device. It has an assistant's rights and no more; `assets/device.js` is its
//! MCP Apps host.

use axum::response::{IntoResponse, Redirect};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{approvals, prelude::*, rehearsal};
use crate::{
    auth::bearer,
    guard::{
        Fields, Outcome,
        actions::{ActionView, State},
        credentials::grants,
        how_to_pass,
        scratch::TURNS,
    },
    mcp::cards,
    plan::asker::Scope,
    planner::{Mode, Traced},
    tools::{self, Card, Reply},
    web::{console::review, planning::Proposed},
};

pub static PAGE: Page = Page {
    path: "/device",
    title: "Simulated device",
    menu: Menu::Item(Icon::Speaker),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&SAY, &TELL],
};

static SAY: Form = Form::own("say", |visit, typed, request| {
    Box::pin(say(visit, typed, request, PAGE.path))
});

static TELL: Form = Form::own("tell", |visit, typed, request| {
    Box::pin(say(visit, typed, request, super::today::PAGE.path))
});

const TOKEN_SECONDS: i64 = 3_600;
const SUGGESTIONS: [&str; 8] = [
    "Make sure we have everything for dinner the next two nights",
    "What's for dinner this week?",
    "What's on the shopping list?",
    "We eat at seven",
    "Set up a movie night for everyone",
    "We're out of eggs",
    "What are we low on?",
    "Give me the brief",
];

/// A turn as it is kept, so that a reload or a second click shows it without running the model
/// again.
#[derive(Serialize, Deserialize)]
struct KeptTurn {
    sentence: String,
    spoken: String,
    action_id: Option<String>,
    trace: Vec<Traced>,
    /// A real model's own words.
    model_text: String,
}

async fn say(visit: &Visit, typed: &Typed, request: &str, answered_at: &str) -> Checked<Posted> {
    let guard = visit.guard();
    let sentence = typed
        .text("chip")
        .map_or_else(|| typed.needed("sentence"), Ok)?;
    if TURNS
        .kept::<KeptTurn>(guard, &visit.caller, request)
        .await?
        .is_none()
    {
        let mut device = visit.caller.clone();
        if answered_at == PAGE.path {
            device.actor = format!("simulator:{}", visit.session.id());
        }
        device.asker.is_person = false;
        let planner = visit.app.planner.for_simulator(request);
        let proposed = planner
            .propose(guard, &device, &visit.origin.endpoint(), sentence)
            .await;
        let mut turn = KeptTurn {
            sentence: text::shorten(sentence, 1_000),
            spoken: planner.reply(&proposed).spoken().to_owned(),
            action_id: None,
            trace: Vec::new(),
            model_text: String::new(),
        };
        if let Ok(Proposed { report, outcome }) = proposed {
            turn.action_id = outcome.ok().flatten().and_then(|outcome| outcome.action_id);
            turn.trace = report.trace;
            if report.mode != Mode::Mock {
                turn.model_text = report.model_text;
            }
        }
        TURNS.keep(guard, &visit.caller, request, &turn).await?;
    }
    Ok(Posted::Response(
        Redirect::to(&address(answered_at, &[("turn", request)])).into_response(),
    ))
}

/// A turn as it stands now: its proposal may have been decided since.
struct Turn {
    sentence: String,
    spoken: String,
    action: Option<ActionView>,
    /// Of its action, unless that has lapsed.
    outcome: Option<Outcome>,
    trace: Vec<Traced>,
    model_text: String,
}

impl Turn {
    async fn read(visit: &Visit, id: &str) -> Result<Option<Self>> {
        let Some(kept) = TURNS
            .kept::<KeptTurn>(visit.guard(), &visit.caller, id)
            .await?
        else {
            return Ok(None);
        };
        let KeptTurn {
            sentence,
            spoken,
            action_id,
            trace,
            model_text,
        } = kept;
        let mut turn = Self {
            sentence,
            spoken,
            action: None,
            outcome: None,
            trace,
            model_text,
        };
        if let Some(action_id) = action_id
            && let Some((action, outcome)) = visit
                .guard()
                .actions()
                .get(&visit.caller, &action_id)
                .await?
        {
            match action.status {
                State::Pending => turn.outcome = Some(outcome),
                State::Expired => turn.spoken = "That waited too long and has lapsed.".into(),
                State::Executed | State::Rejected => {
                    turn.spoken = outcome.spoken();
                    turn.outcome = Some(outcome);
                }
            }
            turn.action = Some(action);
        }
        Ok(Some(turn))
    }

    /// For a page that shows the waiting proposal right below, where saying it again would only push it down.
    fn spoken_above_its_proposal(&self) -> String {
        match &self.action {
            Some(action) if action.status == State::Pending => {
                let rest = self.spoken.replace(&action.summary, "");
                rest.replace(
                    how_to_pass(action.gate),
                    "Nothing changes until you approve it below.",
                )
            }
            _ => self.spoken.clone(),
        }
    }

    fn change_lines(&self) -> Vec<&str> {
        self.outcome
            .iter()
            .flat_map(|outcome| outcome.report.change_lines())
            .collect()
    }

    /// The card to draw, and the result that it is about.
    fn drawn(&self) -> Option<(Card, Fields)> {
        if self.action.is_none() {
            let read = self.trace.last().filter(|call| call.error.is_none())?;
            let tool = tools::public(&read.tool)
                .ok()
                .filter(|tool| !tool.writes())?;
            return tool.card.zip(read.result.clone());
        }
        let called = self
            .trace
            .iter()
            .filter_map(|call| tools::public(&call.tool).ok());
        let writes: Vec<_> = called.filter(|tool| tool.writes()).collect();
        // A proposal of one call is drawn as that tool's result. Several have only their changes in
        // common.
        let card = match writes.as_slice() {
            [tool] => tool.card.unwrap_or(Card::Approval),
            _ => Card::Approval,
        };
        let reply = Reply::from(self.outcome.clone()?).with("spoken", self.spoken.clone());
        Some((card, reply.fields))
    }
}

fn pretty(value: &Value) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default()
}

fn timeline(turn: &Turn) -> Markup {
    html! {
        section.card {
            h2 { "What the planner did" }
            @if turn.trace.is_empty() { p.soft { "It called no tool." } }
            ol.timeline { @for call in &turn.trace {
                li {
                    code { (call.tool) } " "
                    @if call.error.is_some() { span.pill.late { "Refused" } }
                    @else if tools::public(&call.tool).is_ok_and(|tool| tool.writes()) { span.pill.soon { "Preview only" } }
                    @else { span.pill { "Read" } }
                    small { (call.spoken) }
                }
            } }
            @if !turn.model_text.is_empty() { p.soft { "The model's own words, which are not the record: " (turn.model_text) } }
            details.more {
                summary { "JSON-RPC frames" }
                @for call in &turn.trace {
                    h3 { "Planner's tools/call: the model's arguments, and the structuredContent that it read" }
                    pre tabindex="0" { (pretty(&json!({ "name": call.tool, "arguments": call.arguments }))) "\n" (pretty(&json!(call.result))) }
                }
                #frames {}
            }
        }
    }
}

fn decision(visit: &Visit, turn: &Turn) -> Markup {
    html! {
        @if let Some(action) = turn.action.as_ref().filter(|action| action.status == State::Pending) {
            section.card.plan.waiting {
                h2.eyebrow { "The console's approval" }
                p { "The device cannot approve this, and nor can its card. You can, because you are signed in." }
                (review::warnings(&action.warnings))
                (review::changes(&action.changes))
                (approvals::buttons(visit, action, None))
            }
        }
    }
}

async fn screen(visit: &Visit, turn: &Turn) -> Result<Markup> {
    let token = bearer::lend(
        visit.guard(),
        &visit.caller,
        (grants::Kind::Simulator, Scope::Full),
        &visit.origin.endpoint(),
        TOKEN_SECONDS,
    )
    .await?;
    Ok(html! {
        p.heard { span.unseen { "You said: " } (turn.sentence) }
        p #spoken.said tabindex="-1" data-focus { (turn.spoken) }
        @if let Some((card, result)) = turn.drawn() {
            // With no scripts the changes stand in for the card.
            #card data-card=(cards::uri(card)) data-token=(token) data-result=(Value::from(result)) { (review::changes(&turn.change_lines())) }
        }
    })
}

/// The box on Today, with the answer to what was last said into it. A proposal waits below it, with the other approvals.
pub async fn tell_steward(visit: &Visit) -> Result<Markup> {
    let turn = match visit.query.text("turn").filter(|_| visit.is_adult()) {
        Some(id) => Turn::read(visit, id).await?,
        None => None,
    };
    let form = visit.form(&TELL, "");
    Ok(html! {
        @if visit.is_adult() {
            .quick { (form.around(html! {
                (form.text("sentence", "Tell Steward").example("Tell Steward, or ask").needed())
                (form.submit("Send"))
            })) }
        }
        @if let Some(turn) = turn {
            section.card #answer tabindex="-1" data-focus { p.soft { "You said: " (turn.sentence) } p { (turn.spoken_above_its_proposal()) } }
        }
    })
}

async fn show(visit: &Visit) -> Result<Markup> {
    let turn = if let Some(id) = visit.query.text("turn") {
        Turn::read(visit, id).await?
    } else {
        None
    };
    let model = match visit.app.planner.for_simulator("").mode {
        Mode::Bedrock => "A model on Amazon Bedrock plans each answer.",
        _ => "The mock planner answers, by rules and with no model.",
    };
    let form = visit.form(&SAY, "");
    Ok(html! {
        (heading("Simulated device", &format!("A stand-in for Alexa+, not the real one. {model} What you approve really happens."), html! {}))
        .stage {
        section #device.device aria-label="Simulated Alexa+ device" {
            .spread { span.pill { "Simulated" } button #voice.bare type="button" aria-pressed="true" hidden { "Speak replies" } }
            @if let Some(turn) = &turn { (screen(visit, turn).await?) }
            @else if visit.query.text("turn").is_some() { p.said { "That conversation is no longer kept. Anything that it proposed is under Approvals." } }
            @else { p.clock { (visit.now.strftime("%-I:%M")) } p.said { "Ask about dinner, the list, chores or bills." } }
            .quick { (form.around(html! {
                (form.text("sentence", "Say something").example("Say something").needed())
                button #listen.quiet type="button" aria-label="Speak. Your browser may send the sound to its maker." hidden { (Icon::Microphone) }
                (form.submit("Send"))
                .chips { @for sentence in SUGGESTIONS { button.quiet name="chip" value=(sentence) formnovalidate { (sentence) } } }
            })) }
        }
        @if let Some(turn) = &turn { div { (decision(visit, turn)) (timeline(turn)) } }
        }
        (rehearsal::section(visit).await?)
    })
}
