//! A simulated Alexa+ device. It has an assistant's rights and no more; `assets/device.js` is its MCP Apps host.

use axum::response::{IntoResponse, Redirect};
use serde_json::Value;

use super::{approvals, prelude::*, rehearsal};
use crate::{
    auth::bearer,
    guard::{
        Caller, Fields, Reply,
        actions::{ActionView, State},
        grants,
    },
    mcp::cards,
    plan::asker::{Asker, Scope},
    planner::{Mode, Traced},
    tools::{self, Card},
    web::console::review,
};

pub static PAGE: Page = Page {
    path: "/device",
    title: "Simulated device",
    menu: Menu::Item(Icon::Speaker),
    audience: Audience::Adults,
    show: Show::Own(|visit| Box::pin(show(visit))),
    forms: &[&SAY],
};

static SAY: Form = Form::own("say", |visit, typed, request| {
    Box::pin(say(visit, typed, request))
});

const KEPT: &str = "turn";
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

/// The turn is kept, so that a reload or a second click shows it without running the model again.
async fn say(visit: &Visit, typed: &Typed, request: &str) -> Checked<Outcome> {
    let (guard, sentence) = (
        visit.guard(),
        typed
            .text("chip")
            .map_or_else(|| typed.needed("sentence"), Ok)?,
    );
    if guard
        .kept::<Fields>(&visit.caller, KEPT, request)
        .await?
        .is_none()
    {
        let asker = Asker {
            is_person: false,
            ..visit.caller.asker.clone()
        };
        let device = Caller {
            actor: format!("simulator:{}", visit.session.id()),
            asker,
            ..visit.caller.clone()
        };
        let reply = visit
            .app
            .planner
            .for_simulator(request)
            .propose(guard, &device, &visit.origin.endpoint(), sentence)
            .await;
        guard
            .keep(
                &visit.caller,
                KEPT,
                request,
                &reply
                    .with("sentence", text::shorten(sentence, 1_000))
                    .fields,
            )
            .await?;
    }
    Ok(Outcome::Response(
        Redirect::to(&address(PAGE.path, &[("turn", request)])).into_response(),
    ))
}

struct Turn {
    sentence: String,
    /// As it stands now: a proposal may have been decided since.
    reply: Reply,
    action: Option<ActionView>,
    trace: Vec<Traced>,
    model_text: String,
}

impl Turn {
    async fn read(visit: &Visit, id: &str) -> Result<Option<Self>> {
        let Some(mut fields) = visit
            .guard()
            .kept::<Fields>(&visit.caller, KEPT, id)
            .await?
        else {
            return Ok(None);
        };
        let trace = fields
            .remove("trace")
            .and_then(|trace| serde_json::from_value(trace).ok())
            .unwrap_or_default();
        let said = Reply::stored(fields);
        let (sentence, is_mock) = (
            said.text("sentence").unwrap_or_default().to_owned(),
            said.text("mode") == Some("mock"),
        );
        let model_text = said
            .text("modelText")
            .filter(|_| !is_mock)
            .unwrap_or_default()
            .to_owned();
        let found = if let Some(id) = said.text("actionId") {
            visit.guard().action(&visit.caller, id).await?
        } else {
            None
        };
        let (action, reply) = match found {
            Some((action, _)) if action.status == State::Expired => (
                Some(action),
                Reply::new("That waited too long and has lapsed.".into(), Fields::new()),
            ),
            Some((action, latest)) if action.status != State::Pending => (Some(action), latest),
            // The planner's own trace had taken the place of a routine's.
            Some((action, mut waiting)) => (
                Some(action),
                said.with("trace", waiting.fields.remove("trace")),
            ),
            None => (None, said),
        };
        Ok(Some(Self {
            sentence,
            reply,
            action,
            trace,
            model_text,
        }))
    }

    /// The card to draw, and the result that it is about.
    fn drawn(&self) -> Option<(Card, &Fields)> {
        if self.action.is_some() {
            // A proposal of one call is drawn as that tool's result. Several calls have only their changes in common.
            let mut writes = self
                .trace
                .iter()
                .filter_map(|call| tools::public(&call.tool).ok())
                .filter(|tool| tool.writes());
            let card = writes
                .next()
                .filter(|_| writes.next().is_none() && self.reply.fields.contains_key("changes"))
                .and_then(|tool| tool.card)
                .unwrap_or(Card::Approval);
            return self
                .reply
                .fields
                .contains_key("status")
                .then_some((card, &self.reply.fields));
        }
        let read = self.trace.last().filter(|call| call.error.is_none())?;
        tools::public(&read.tool)
            .ok()
            .filter(|tool| !tool.writes())?
            .card
            .zip(read.result.as_ref())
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
                (approvals::buttons(visit, action))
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
        p #spoken.said tabindex="-1" data-focus { (turn.reply.spoken()) }
        @if let Some((card, result)) = turn.drawn() {
            // With no scripts the changes stand in for the card.
            #card data-card=(cards::uri(card)) data-token=(token) data-result=(Value::from(result.clone())) { (review::changes(&turn.reply.change_lines())) }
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
        _ => "The mock planner answers, by set wordings and with no model.",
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
