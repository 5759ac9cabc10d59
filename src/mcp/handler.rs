//! The rmcp server handler. One is made for each request, around whoever made it.

use futures_util::FutureExt;
use std::panic::AssertUnwindSafe;
use std::{
    borrow::Cow,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        GetPromptRequestParams, GetPromptResponse, GetSkillRequestParams, GetSkillResult,
        Implementation, ListPromptsResult, ListResourcesResult, ListSkillsResult, ListToolsResult,
        PaginatedRequestParams, ProtocolVersion, ReadResourceRequestParams, ReadResourceResponse,
        ReadResourceResult, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use serde_json::Value;

use super::{cards, elicit, fitting, prompts, resources, skills, tool_list};
use crate::{
    guard::{Caller, Fields, Guard, budget::Budget},
    logs,
    plan::asker::Asker,
    tools::{self, Reply},
    values::{Code, Error, ErrorKind},
};

pub const REVISIONS: &[ProtocolVersion] = &[
    ProtocolVersion::V_2025_03_26,
    ProtocolVersion::V_2025_06_18,
    ProtocolVersion::V_2025_11_25,
    ProtocolVersion::V_2026_07_28,
];

#[derive(Clone)]
pub enum Access {
    User(Caller),
    /// A platform that has not linked a household. It may initialize, list, and read the cards and
    /// the skill.
    Service,
}

#[derive(Clone)]
pub struct Handler {
    pub(super) guard: Arc<Guard>,
    pub(super) access: Access,
    was_revoked: Arc<AtomicBool>,
    /// rmcp runs a call in a task of its own, which must be told.
    request_id: Option<String>,
    /// What the messages of one HTTP request share. Over stdio each call has a budget of its own.
    pub(super) http_budget: Option<Budget>,
}

impl Handler {
    pub fn new(guard: Arc<Guard>, access: Access) -> Self {
        Self {
            guard,
            access,
            was_revoked: Arc::default(),
            request_id: logs::request_id(),
            http_budget: None,
        }
    }

    /// A platform that has not linked a household is shown all that there is.
    pub(super) fn asker(&self) -> Asker {
        match &self.access {
            Access::User(caller) => caller.asker.clone(),
            Access::Service => Asker::owner(),
        }
    }

    fn caller(&self) -> Result<&Caller, ErrorData> {
        match &self.access {
            Access::User(caller) => Ok(caller),
            Access::Service => Err(ErrorData::invalid_request("Link a household first.", None)),
        }
    }

    /// A tool call learns of a revocation from its own read of the household, after HTTP has let it
    /// through.
    pub(super) fn was_revoked(&self) -> bool {
        self.was_revoked.load(Ordering::Relaxed)
    }
}

/// Many hosts show their model only `content`, so the fields go there too, less what would only
/// repeat them: the spoken sentence, and the two sides of each change, which its `text` tells.
fn fields_as_text(fields: &Fields) -> String {
    let mut fields = fields.clone();
    fields.remove("spoken");
    if let Some(Value::Array(changes)) = fields.get_mut("changes") {
        for change in changes.iter_mut().filter_map(Value::as_object_mut) {
            change.remove("before");
            change.remove("after");
        }
    }
    Value::Object(fields).to_string()
}

pub(super) fn result_of(mut reply: Reply) -> CallToolResult {
    fitting::fit(&mut reply.fields);
    let content = vec![
        ContentBlock::text(reply.spoken()),
        ContentBlock::text(fields_as_text(&reply.fields)),
    ];
    let mut result = if reply.error.is_some() {
        CallToolResult::error(content)
    } else {
        CallToolResult::success(content)
    };
    result.structured_content = Some(reply.fields.into());
    result
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_prompts()
                .enable_resources()
                .enable_skills()
                .build(),
        )
        .with_server_info(
            Implementation::new("steward", env!("CARGO_PKG_VERSION")).with_title("Steward"),
        )
        .with_instructions(include_str!("instructions.txt"))
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(REVISIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = match self.http_budget {
            // The exchange fills the list in.
            Some(_) => Vec::new(),
            None => tool_list::described(&self.asker()),
        };
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(
            cards::listed()
                .chain([skills::resource()])
                .chain(resources::listed(&self.asker()))
                .collect(),
        ))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let unknown = || {
            ErrorData::resource_not_found(
                "There is no such resource. List them to see which there are.",
                Some(serde_json::json!({ "uri": request.uri })),
            )
        };
        let live = match &self.access {
            Access::User(caller) => resources::read(&self.guard, caller, &request.uri).await,
            Access::Service => Ok(None),
        };
        let live = live.map_err(|error| match error.code {
            Code::Forbidden => ErrorData::invalid_request(error.message, None),
            _ => {
                logs::failure("a resource was not read", &error);
                ErrorData::internal_error(error.message, None)
            }
        })?;
        Ok(ReadResourceResult::new(vec![
            live.or_else(|| cards::read(&request.uri))
                .or_else(|| skills::read(&request.uri))
                .ok_or_else(unknown)?,
        ])
        .into())
    }

    async fn list_skills(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListSkillsResult, ErrorData> {
        Ok(ListSkillsResult::with_all_items(vec![skills::manifest()]))
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetSkillResult, ErrorData> {
        let unknown = || {
            ErrorData::invalid_params(
                "There is no such skill. List them to see which there are.",
                None,
            )
        };
        Some(skills::manifest())
            .filter(|skill| skill.uri == request.uri)
            .map(GetSkillResult::new)
            .ok_or_else(unknown)
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::listed(
            &self.asker(),
        )))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let unknown = || {
            ErrorData::invalid_params(
                "There is no such prompt. List them to see which there are.",
                None,
            )
        };
        prompts::get(
            &self.asker(),
            &request.name,
            &request.arguments.unwrap_or_default(),
        )
        .map(Into::into)
        .ok_or_else(unknown)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = self.caller()?;
        let has_questions = context
            .protocol_version()
            .is_some_and(|revision| revision.as_str() >= ProtocolVersion::V_2026_07_28.as_str());
        let name = request.name.clone();
        let calling = async {
            match &request.request_state {
                Some(state) => Err(elicit::resume(&self.guard, caller, &request, state)
                    .await
                    .into()),
                None if has_questions && elicit::can_ask(context.client_capabilities()) => {
                    elicit::call(&self.guard, caller, &request).await
                }
                None => Err(tools::call(
                    &self.guard,
                    caller,
                    &name,
                    request.arguments.unwrap_or_default(),
                )
                .await
                .into()),
            }
        };
        let request_id = self.request_id.clone().unwrap_or_else(logs::new_request_id);
        let budget = self.http_budget.clone().unwrap_or_default();
        let called = AssertUnwindSafe(logs::in_request(request_id, budget.run(calling)))
            .catch_unwind()
            .await;
        let outcome: Result<_, Reply> = match called {
            Ok(outcome) => outcome,
            Err(_) => Err(Error::panicked().into()),
        };
        let is_revoked = outcome.as_ref().is_err_and(|reply| {
            reply
                .error
                .as_ref()
                .is_some_and(|error| error.kind == ErrorKind::Revoked)
        });
        self.was_revoked.fetch_or(is_revoked, Ordering::Relaxed);
        let tool =
            tools::public(&name).map_err(|error| ErrorData::invalid_params(error.message, None))?;
        let drawn = |reply| {
            let mut result = result_of(reply);
            result.meta = tool.card.map(cards::pointer);
            result.into()
        };
        Ok(outcome.map_or_else(drawn, CallToolResponse::InputRequired))
    }
}
