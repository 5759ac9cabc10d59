//! Asking the client's person, where the client can. The question is a result and the answer is a
//! second call, so no connection stays open. The state that travels between them names a pending
//! action, which makes it single-use.

use rmcp::model::{CallToolRequestParams, ClientCapabilities, InputRequiredResult};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    guard::{Caller, Guard, Intent, Options, Outcome},
    jobs,
    plan::Gate,
    tools::{self, Called, Reply},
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
    let arguments = request.arguments.clone().unwrap_or_default();
    // Here even action_confirm is only the model's word, and the person can be asked for their own.
    if let Some(action_id) = pending_id(request) {
        let mut dry_run = arguments.clone();
        dry_run.insert("dry_run".into(), true.into());
        if let Ok(Called::Wrote(plan)) = tools::call(guard, caller, &request.name, dry_run).await
            && let Some(question) = question(guard, caller, request, action_id, &plan)
        {
            return Ok(question);
        }
        return Err(tools::call(guard, caller, &request.name, arguments)
            .await
            .into());
    }
    let called = tools::call(guard, caller, &request.name, arguments).await;
    if let Ok(Called::Wrote(outcome)) = &called
        && let Some(action_id) = outcome.waiting_action()
        && outcome.report.gate <= believed(caller)
        && let Ok(plan) = guard
            .preview(caller, &Intent::confirm(action_id), None)
            .await
        && let Some(question) = question(guard, caller, request, action_id, &plan)
    {
        return Ok(question);
    }
    Err(called.into())
}

fn question(
    guard: &Guard,
    caller: &Caller,
    request: &CallToolRequestParams,
    action_id: &str,
    plan: &Outcome,
) -> Option<InputRequiredResult> {
    let changes = plan.report.change_lines();
    let shown = plan.preview_token()?.to_owned();
    if plan.report.gate > believed(caller) || changes.len() > CHANGES_SHOWN {
        return None;
    }
    let lines: Vec<String> = changes
        .iter()
        .map(|change| format!("• {change}"))
        .chain(
            plan.report
                .warnings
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
        Some(guard.store.keys.seal(PURPOSE, &state).ok()?),
    ))
}

/// The second call, with the person's answer. Anything but accept closes the action, so the state
/// cannot be tried again.
pub async fn resume(
    guard: &Guard,
    caller: &Caller,
    request: &CallToolRequestParams,
    state: &str,
) -> Result<Outcome> {
    let state = guard
        .store
        .keys
        .open::<State>(PURPOSE, state)
        .filter(|state| {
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
                ..Options::assenting(believed(caller))
            };
            return jobs::submit(guard, caller, &Intent::confirm(&action_id), options).await;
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
                .submit(
                    caller,
                    &Intent::Reject { action_id, reason },
                    Options::default(),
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
    Err(guard.refusal(caller, refusal).await)
}
