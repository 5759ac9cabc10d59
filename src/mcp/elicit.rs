//! Asking the client's person, where the client can. The question is a result and the answer is a second call,
//! so no connection stays open. The state that travels between them names a pending action, which makes it single-use.

use rmcp::model::{CallToolRequestParams, ClientCapabilities, InputRequiredResult};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    guard::{Caller, Guard, Intent, Options, Reply},
    plan::Gate,
    tools,
    values::{Code, Error, Result},
};

const PURPOSE: &str = "ask";
const QUESTION: &str = "approval";
/// A plan with more changes than a dialog can show is approved in Steward itself.
const CHANGES_SHOWN: usize = 200;

#[derive(Serialize, Deserialize)]
struct State {
    household: String,
    actor: String,
    action_id: String,
    /// The preview token of the very plan that the question showed.
    shown: String,
    tool: String,
}

pub fn can_ask(capabilities: Option<ClientCapabilities>) -> bool {
    // An empty capability means forms.
    capabilities
        .and_then(|all| all.elicitation)
        .is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

/// The strictest gate that this caller's "the person accepted" passes.
fn believed(caller: &Caller) -> Gate {
    if caller.trusted {
        Gate::Person
    } else {
        Gate::Confirm
    }
}

fn pending_id(request: &CallToolRequestParams) -> Option<&str> {
    let arguments = request
        .arguments
        .as_ref()
        .filter(|_| request.name == "action_confirm")?;
    arguments
        .get("action_id")?
        .as_str()
        .filter(|_| arguments.get("dry_run") != Some(&true.into()))
}

/// A call from a client that can ask.
pub async fn call(
    guard: &Guard,
    caller: &Caller,
    request: &CallToolRequestParams,
) -> Result<InputRequiredResult, Reply> {
    let as_given = || {
        tools::call(
            guard,
            caller,
            &request.name,
            request.arguments.clone().unwrap_or_default(),
            Gate::Run,
        )
    };
    // Here even action_confirm is only the model's word, and the person can be asked for their own.
    if let Some(id) = pending_id(request) {
        let mut arguments = request.arguments.clone().unwrap_or_default();
        arguments.insert("dry_run".into(), true.into());
        let plan = tools::call(guard, caller, &request.name, arguments, Gate::Run).await;
        return match question(guard, caller, request, id, &plan) {
            Some(question) => Ok(question),
            None => Err(as_given().await),
        };
    }
    let reply = as_given().await;
    let Some(id) = reply
        .waiting_action()
        .filter(|_| reply.error.is_none() && reply.gate() <= believed(caller))
    else {
        return Err(reply);
    };
    let options = Options {
        dry_run: true,
        ..Options::default()
    };
    let plan = guard
        .write(caller, &Intent::confirm(id), options, Gate::Run)
        .await;
    question(guard, caller, request, id, &plan).ok_or(reply)
}

fn question(
    guard: &Guard,
    caller: &Caller,
    request: &CallToolRequestParams,
    action_id: &str,
    plan: &Reply,
) -> Option<InputRequiredResult> {
    let (changes, shown) = (plan.change_lines(), plan.text("previewToken")?.to_owned());
    if plan.error.is_some() || plan.gate() > believed(caller) || changes.len() > CHANGES_SHOWN {
        return None;
    }
    let lines: Vec<String> = changes
        .iter()
        .map(|change| format!("• {change}"))
        .chain(
            plan.warnings()
                .iter()
                .map(|warning| format!("Note: {warning}")),
        )
        .collect();
    let message = format!("{}\n\n{}\n\nGo ahead?", plan.spoken(), lines.join("\n"));
    let form = json!({ "method": "elicitation/create", "params": { "mode": "form", "message": message, "requestedSchema": { "type": "object", "properties": {} } } });
    let state = State {
        household: caller.household.clone(),
        actor: caller.actor.clone(),
        action_id: action_id.to_owned(),
        shown,
        tool: request.name.to_string(),
    };
    Some(InputRequiredResult::new(
        Some([(QUESTION.to_owned(), serde_json::from_value(form).ok()?)].into()),
        Some(guard.keys.seal(PURPOSE, &state).ok()?),
    ))
}

/// The second call, with the person's answer. Anything but accept closes the action, so the state cannot be tried again.
pub async fn resume(
    guard: &Guard,
    caller: &Caller,
    request: &CallToolRequestParams,
    state: &str,
) -> Reply {
    let state = guard.keys.open::<State>(PURPOSE, state).filter(|state| {
        (&state.household, &state.actor, state.tool.as_str())
            == (&caller.household, &caller.actor, &request.name)
    });
    let answer = request
        .input_responses
        .as_ref()
        .and_then(|answers| answers.get(QUESTION)?.get("action")?.as_str());
    let refusal = match (state, answer) {
        (
            Some(State {
                action_id, shown, ..
            }),
            Some("accept"),
        ) => {
            let options = Options {
                expected_token: Some(shown),
                ..Options::default()
            };
            return guard
                .write(
                    caller,
                    &Intent::confirm(&action_id),
                    options,
                    believed(caller),
                )
                .await;
        }
        (Some(State { action_id, .. }), Some(answer)) => {
            let reason = Some(
                if answer == "decline" {
                    "The person declined."
                } else {
                    "The person did not answer."
                }
                .to_owned(),
            );
            return guard
                .write(
                    caller,
                    &Intent::Reject { action_id, reason },
                    Options::default(),
                    Gate::Run,
                )
                .await;
        }
        (Some(_), None) => Error::new(
            Code::NeedsPerson,
            "No answer from the person came with that. Ask them, then try again.",
        ),
        (None, _) => Error::invalid(
            "That is not the answer to a question that I asked here. Make the request again.",
        ),
    };
    guard.admit(caller).await.err().unwrap_or(refusal).into()
}
