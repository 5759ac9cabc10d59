//! The planner's caller: it lends a token that cannot commit, and plans what comes back into one
//! action for a person.

use std::{collections::BTreeSet, sync::Arc};

use axum::{
    Extension, Json,
    extract::{Request, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use serde_json::json;

use super::{App, endpoint, site::Origin};
use crate::{
    auth::bearer,
    guard::{
        Caller, Fields, Guard, Intent, Options, Outcome,
        credentials::grants::Kind,
        scratch::QUESTIONS,
        throttle::{Subject, Throttle},
    },
    home::{
        events::Event,
        family::{Chore, Member},
        household::Household,
        money::Bill,
        recipes::RecipeCard,
        world::device::Device,
    },
    net,
    plan::{Doc, Entry, asker::Scope},
    planner::{self, Bounds, Mode, Names, Question, Report, Task},
    tools::{Reply, fields_of, handles, proposal::Proposal},
    values::{Code, Error, ErrorKind, Result, text},
};

const SENTENCE_CHARS: usize = 1_000;
/// After this long, a sentence is no longer taken for the answer to the mock's question.
const ANSWER_SECONDS: i64 = 600;

pub fn names(home: &Household) -> Result<Names> {
    fn titles<T: Entry>(home: &Household) -> Result<Vec<String>> {
        let titles: BTreeSet<String> = home.all::<T>()?.iter().map(T::title).collect();
        Ok(titles.into_iter().collect())
    }
    Ok(Names {
        members: titles::<Member>(home)?,
        chores: titles::<Chore>(home)?,
        bills: titles::<Bill>(home)?,
        devices: titles::<Device>(home)?,
        recipes: titles::<RecipeCard>(home)?,
        events: titles::<Event>(home)?,
    })
}

#[derive(Clone)]
pub struct Planner {
    pub mode: Mode,
    bounds: Bounds,
    /// The Lambda function that runs the loop. Without one it runs in this process.
    function: Option<String>,
    keeps_results: bool,
    /// Makes proposing safe to repeat.
    request_id: Option<String>,
}

impl Planner {
    pub fn new(mode: Mode) -> Result<Self> {
        Ok(Self {
            mode,
            bounds: Bounds::from_environment()?,
            function: None,
            keeps_results: false,
            request_id: None,
        })
    }

    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            function: net::setting("STEWARD_PLANNER_FUNCTION"),
            ..Self::new(Mode::from_environment()?)?
        })
    }

    /// For one sentence said to the simulated device. That works with the planner off too, since
    /// the mock costs nothing.
    pub fn for_simulator(&self, request_id: &str) -> Self {
        let (mode, function) = if self.mode == Mode::Off {
            (Mode::Mock, None)
        } else {
            (self.mode, self.function.clone())
        };
        Self {
            mode,
            function,
            bounds: self.bounds.clone(),
            keeps_results: true,
            request_id: Some(request_id.to_owned()),
        }
    }

    async fn consult(
        &self,
        guard: &Guard,
        caller: &Caller,
        endpoint: &str,
        sentence: &str,
    ) -> Result<Report> {
        let is_mock = self.mode == Mode::Mock;
        let docs: &[Doc] = if is_mock {
            &[
                Doc::Chores,
                Doc::Bills,
                Doc::House,
                Doc::Recipes,
                Doc::Events,
            ]
        } else {
            &[]
        };
        let read = |home: &Household| {
            Ok((
                home.now.datetime(),
                if is_mock {
                    names(home)?
                } else {
                    Names::default()
                },
            ))
        };
        let (now, names) = guard.read(caller, docs, read).await?;
        let today = now.date();
        if caller.asker.scope != Scope::Full {
            return Err(Error::forbidden(
                "This connection may not propose changes. Ask an adult in the household for wider access.",
            ));
        } else if self.mode == Mode::Off {
            return Err(planner::off());
        }
        let sentence = text::line(sentence, SENTENCE_CHARS, "request")?;
        let runs = Throttle {
            what: "planner",
            attempts: self.bounds.runs_a_day,
            window_seconds: 2 * 86_400,
        };
        // The limit is on cost, and the mock costs nothing.
        if !is_mock
            && !runs
                .take(
                    guard,
                    Subject::Within(&caller.household, &today.to_string()),
                )
                .await?
        {
            return Err(Error::limit(format!(
                "The planner has had its {} runs for today. Try again tomorrow.",
                self.bounds.runs_a_day
            )));
        }
        let token = bearer::lend(
            guard,
            caller,
            (Kind::Token, Scope::Preview),
            endpoint,
            i64::from(self.bounds.seconds) + 120,
        )
        .await?;
        let second = guard.now().as_second();
        let kept: Option<Option<(i64, Question)>> =
            QUESTIONS.kept(guard, caller, &caller.actor).await?;
        let asked = kept
            .flatten()
            .filter(|(asked_at, _)| second - asked_at <= ANSWER_SECONDS);
        let task = Task {
            sentence,
            today,
            time: now.time(),
            names,
            asked: asked.map(|(_, question)| question),
            endpoint: endpoint.to_owned(),
            token,
            keeps_results: self.keeps_results,
        };
        let report = match &self.function {
            #[cfg(feature = "aws")]
            Some(name) => planner::invoke::function(name, &task).await?,
            _ => planner::run(self.mode, &self.bounds, &task).await,
        };
        if task.asked.is_some() || report.question.is_some() {
            let asking = report.question.as_ref().map(|question| (second, question));
            QUESTIONS
                .keep(guard, caller, &caller.actor, &asking)
                .await?;
        }
        Ok(report)
    }

    pub async fn propose(
        &self,
        guard: &Guard,
        caller: &Caller,
        endpoint: &str,
        sentence: &str,
    ) -> Result<Proposed> {
        let report = self.consult(guard, caller, endpoint, sentence).await?;
        let Report {
            mode,
            usage,
            failure,
            ..
        } = &report;
        tracing::info!(request_id = crate::logs::request_id(), ?mode, usage.turns, usage.input_tokens, usage.output_tokens, request_ids = ?usage.request_ids, failed = failure.is_some(), "planner run");
        let outcome = match failure {
            Some((code, message)) => Err(Error {
                cause: report.cause.clone(),
                ..Error::new(*code, format!("{message} Nothing was changed."))
            }),
            None if report.proposed.is_empty() => Ok(None),
            None => {
                let proposal = handles::PROPOSAL.command(Proposal {
                    steps: report.proposed.clone(),
                });
                let options = Options {
                    request_id: self.request_id.clone(),
                    ..Options::default()
                };
                guard
                    .submit(caller, &Intent::Run(proposal), options)
                    .await
                    .map(Some)
            }
        };
        Ok(Proposed { report, outcome })
    }

    /// What a client is told of a run.
    pub fn reply(&self, proposed: &Result<Proposed>) -> Reply {
        match proposed {
            Ok(proposed) => proposed.reply(),
            Err(error) => Reply::from(error.clone()).with("mode", self.mode.to_string()),
        }
    }
}

/// One run of the planner.
pub struct Proposed {
    pub report: Report,
    /// Of the calls that it proposed, if there were any.
    pub outcome: Result<Option<Outcome>>,
}

impl Proposed {
    fn reply(&self) -> Reply {
        let Report {
            mode,
            trace,
            usage,
            model_text,
            ..
        } = &self.report;
        // The mock's words are Steward's own. A real model's are shown apart, and never spoken as
        // if they were the record.
        let is_mock = *mode == Mode::Mock;
        let saying = |spoken: &str| Reply::new(spoken.to_owned(), Fields::new());
        let mut reply = match (self.outcome.clone(), trace.last()) {
            (Err(error), _) => error.into(),
            (Ok(Some(outcome)), _) => outcome.into(),
            (Ok(None), _) if is_mock => saying(""),
            (Ok(None), Some(last)) if last.error.is_none() => {
                saying(&format!("{} Nothing was changed.", last.spoken))
            }
            (Ok(None), _) => saying(
                "The planner had nothing to propose, so nothing was changed. Try other words.",
            ),
        };
        if is_mock {
            let spoken = text::squeeze(&format!("Mock planner: {model_text} {}", reply.spoken()));
            reply = match reply.error.clone() {
                Some(error) => reply.failing(Error {
                    message: spoken,
                    ..error
                }),
                None => reply.with("spoken", spoken),
            };
        }
        let about_the_run =
            json!({ "mode": mode, "trace": trace, "usage": usage, "modelText": model_text });
        reply.fields.extend(fields_of(about_the_run));
        match &self.report.question {
            Some(question) => reply.with(
                "question",
                json!({ "tool": question.tool, "text": question.text }),
            ),
            None => reply,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Asked {
    sentence: String,
}

/// `POST /plan`.
pub async fn plan(
    State(app): State<Arc<App>>,
    Extension(origin): Extension<Origin>,
    request: Request,
) -> Result<Response, Response> {
    let (parts, body) = endpoint::bounded_body(request).await?;
    let unauthorized = || endpoint::unauthorized(&origin, &parts, &body);
    let claims = endpoint::bearer_token(&parts.headers)
        .and_then(|token| bearer::open(&app.guard, token, &origin.endpoint()));
    let caller = claims.ok_or_else(unauthorized)?.caller();
    let reply = match serde_json::from_slice::<Asked>(&body) {
        Ok(asked) => {
            let proposed = app
                .planner
                .propose(&app.guard, &caller, &origin.endpoint(), &asked.sentence)
                .await;
            app.planner.reply(&proposed)
        }
        Err(_) => Error::invalid("Send a JSON object with one field, sentence.").into(),
    };
    let status = match &reply.error {
        None => StatusCode::OK,
        Some(error) if error.kind == ErrorKind::Revoked => return Err(unauthorized()),
        Some(error) if error.code == Code::NotFound => StatusCode::UNPROCESSABLE_ENTITY,
        Some(error) => super::page::status_of(error),
    };
    Ok((status, Json(reply.fields)).into_response())
}
