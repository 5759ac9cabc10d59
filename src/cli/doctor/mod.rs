//! `steward doctor`: checks a running endpoint the way Alexa+ uses it, and says what to fix.

pub mod tick;

use std::time::{Duration, Instant};

use clap::Args;
use reqwest::{RequestBuilder, StatusCode, header::HeaderMap};
use serde_json::{Value, json};

use super::{place::Place, terminal::say};
use crate::{
    auth::{authorize::SERVICE_SCOPE, bearer},
    guard::credentials::grants::Kind,
    mcp::exchange::FIRST_REVISION,
    net,
    plan::asker::Scope,
    values::{Error, Result, speech},
    web::{
        oauth::{RESOURCE_METADATA, SERVER_METADATA},
        site,
    },
};

const ROUND_TRIP: Duration = Duration::from_millis(500);
const TIMED_READS: usize = 5;

#[derive(Args, Default)]
pub struct Doctor {
    /// The endpoint, such as https://home.example/mcp. With --stack it is the stack's, and the tick is checked too
    url: Option<String>,
    /// A client from `steward client add`, to check the service tier
    #[arg(long, env = "STEWARD_CLIENT_ID", requires = "client_secret")]
    client_id: Option<String>,
    #[arg(long, env = "STEWARD_CLIENT_SECRET", hide_env_values = true)]
    client_secret: Option<String>,
    /// A token from `steward token`, to check a read and its speed
    #[arg(long, env = "STEWARD_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    json: Value,
}

impl Answer {
    fn text(&self, pointer: &str) -> &str {
        self.json
            .pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_default()
    }

    fn lists(&self, pointer: &str, word: &str) -> bool {
        self.json
            .pointer(pointer)
            .and_then(Value::as_array)
            .is_some_and(|words| words.contains(&word.into()))
    }
}

struct Examination {
    client: reqwest::Client,
    endpoint: String,
    faults: usize,
}

async fn send(request: RequestBuilder) -> Result<Answer> {
    let unreachable = |error: reqwest::Error| {
        Error::unavailable(
            "Nothing answers at that address. Check it, and that Steward is running.",
        )
        .because(net::cause_of(error))
    };
    let reply = request.send().await.map_err(unreachable)?;
    Ok(Answer {
        status: reply.status(),
        headers: reply.headers().clone(),
        json: reply.json().await.unwrap_or_default(),
    })
}

impl Examination {
    fn check(&mut self, holds: bool, what: &str, fix: &str) -> Result<bool> {
        self.faults += usize::from(!holds);
        say(if holds {
            format!("ok    {what}")
        } else {
            format!("FAIL  {what}\n      {fix}")
        })
        .map(|()| holds)
    }

    /// As Alexa+ sends it: a string id, and no version header.
    async fn rpc(&self, token: Option<&str>, method: &str, params: Value) -> Result<Answer> {
        let request = self
            .client
            .post(&self.endpoint)
            .header("accept", "application/json, text/event-stream");
        let request = request
            .json(&json!({ "jsonrpc": "2.0", "id": "doctor", "method": method, "params": params }));
        send(token.into_iter().fold(request, RequestBuilder::bearer_auth)).await
    }

    async fn read(&self, token: Option<&str>) -> Result<Answer> {
        self.rpc(
            token,
            "tools/call",
            json!({ "name": "household_summary", "arguments": {} }),
        )
        .await
    }

    async fn handshake(&mut self, tier: &str, token: &str) -> Result<bool> {
        let hello = json!({ "protocolVersion": FIRST_REVISION, "capabilities": { "roots": {} }, "clientInfo": { "name": "doctor", "version": "1" } });
        let greeted = self.rpc(Some(token), "initialize", hello).await?;
        let tools = self
            .rpc(Some(token), "tools/list", json!({}))
            .await?
            .json
            .pointer("/result/tools")
            .and_then(Value::as_array)
            .map_or(0, Vec::len);
        let fix = format!(
            "It answered {}. Check that the credentials were made with this endpoint's table and secret, and are not revoked.",
            greeted.status
        );
        self.check(
            greeted.text("/result/protocolVersion") == FIRST_REVISION && tools > 0,
            &format!("The {tier} tier shakes hands and lists {tools} tools"),
            &fix,
        )
    }

    /// Returns the token endpoint, if discovery is sound enough to go on.
    async fn discovery(&mut self, origin: &str) -> Result<Option<String>> {
        let resource = send(self.client.get(format!("{origin}{RESOURCE_METADATA}"))).await?;
        let fix = format!(
            "It answered {}. {}",
            resource.status,
            Some(resource.text("/error/message"))
                .filter(|said| !said.is_empty())
                .unwrap_or("Check that this is Steward's address.")
        );
        if !self.check(
            resource.json.get("resource").is_some(),
            "It publishes its resource metadata",
            &fix,
        )? {
            return Ok(None);
        }
        let fix = format!(
            "It calls itself {}. Use that address, or set Steward's public URL to this one.",
            resource.text("/resource")
        );
        let is_itself = self.check(
            resource.text("/resource") == self.endpoint,
            "Its resource is this very URL",
            &fix,
        )?;
        self.check(
            !resource.lists("/scopes_supported", SERVICE_SCOPE),
            "People are not asked for the service scope",
            "Something in front of Steward is answering for it.",
        )?;
        let server = send(self.client.get(format!("{origin}{SERVER_METADATA}"))).await?;
        let has_grants = ["authorization_code", "client_credentials", "refresh_token"]
            .iter()
            .all(|grant| server.lists("/grant_types_supported", grant));
        let is_sound = has_grants && server.lists("/code_challenge_methods_supported", "S256");
        self.check(
            is_sound,
            "Its authorization server offers S256 and all three grants",
            "Let any proxy pass /.well-known/ and /oauth/ through to Steward.",
        )?;
        // The client's secret goes only to the address that was asked about.
        Ok(Some(server.text("/token_endpoint").to_owned())
            .filter(|url| is_itself && url.starts_with(&format!("{origin}/"))))
    }

    async fn service_tier(
        &mut self,
        token_endpoint: &str,
        id: &str,
        secret: Option<&str>,
    ) -> Result<()> {
        let form = [
            ("grant_type", "client_credentials"),
            ("scope", SERVICE_SCOPE),
            ("resource", &self.endpoint),
        ];
        let tokens = send(
            self.client
                .post(token_endpoint)
                .basic_auth(id, secret)
                .form(&form),
        )
        .await?;
        let is_brief = tokens
            .json
            .get("expires_in")
            .and_then(Value::as_i64)
            .is_some_and(|seconds| seconds <= 3_600);
        let fix = format!(
            "{} Make a client with `steward client add`.",
            tokens.text("/error_description")
        );
        if self.check(
            is_brief && tokens.json.get("refresh_token").is_none(),
            "The client gets a service token",
            &fix,
        )? {
            self.handshake("service", tokens.text("/access_token"))
                .await?;
            let refused = self.read(Some(tokens.text("/access_token"))).await?.status
                == StatusCode::UNAUTHORIZED;
            self.check(
                refused,
                "A service token cannot call a tool, which starts account linking",
                "Something in front of Steward is changing its answers.",
            )?;
        }
        Ok(())
    }

    async fn user_tier(&mut self, token: &str) -> Result<()> {
        if !self.handshake("user", token).await? {
            return Ok(());
        }
        let mut times = Vec::new();
        let mut answer = None;
        for _ in 0..TIMED_READS {
            let started = Instant::now();
            answer = Some(self.read(Some(token)).await?);
            times.push(started.elapsed());
        }
        let spoken = answer
            .as_ref()
            .map_or("", |answer| answer.text("/result/structuredContent/spoken"));
        let has_data = answer.as_ref().is_some_and(|answer| {
            answer
                .json
                .pointer("/result/structuredContent/groceryCount")
                .is_some()
        });
        self.check(has_data, "A read gives data and a sentence", spoken)?;
        let slowest = times.into_iter().max().unwrap_or_default();
        let what = format!(
            "The slowest of {TIMED_READS} reads took {} ms from here (limit 500)",
            slowest.as_millis()
        );
        self.check(
            slowest < ROUND_TRIP,
            &what,
            "Deploy to a region nearer to its users, or give the function more memory.",
        )
        .map(drop)
    }
}

/// With a token that lasts minutes and can only read.
async fn examine_stack(exam: &mut Examination, place: &Place, token: Option<String>) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    let lent = bearer::lend(
        &guard,
        &owner,
        (Kind::Token, Scope::Read),
        &exam.endpoint,
        300,
    )
    .await?;
    exam.user_tier(&token.unwrap_or(lent)).await?;
    say("wait  The tick runs once a minute.")?;
    let finding = tick::try_it(&guard, &owner).await?;
    exam.check(
        finding.is_ok(),
        finding.unwrap_or("A notification leaves from the tick"),
        finding.err().unwrap_or_default(),
    )?;
    if place
        .deployed
        .as_ref()
        .is_some_and(|stack| !stack.is_table_protected)
    {
        say(
            "note  The table can be deleted. Deploy with DeletionProtection=true to prevent that.",
        )?;
    }
    Ok(())
}

pub async fn run(place: &Place, doctor: Doctor) -> Result<()> {
    let given = doctor
        .url
        .as_ref()
        .or(place.deployed.as_ref().map(|stack| &stack.origin));
    let given = given
        .ok_or_else(|| Error::invalid("Give the endpoint's address, or a stack with --stack."))?;
    let url = site::parse_origin(given)?;
    let origin = site::origin_text(&url);
    let mut exam = Examination {
        client: net::client_for(&origin)?,
        endpoint: format!("{origin}/mcp"),
        faults: 0,
    };
    if net::is_loopback(&url) {
        say("note  Alexa+ cannot reach this machine; it needs a public HTTPS address.")?;
    } else if !exam.check(
        url.scheme() == "https",
        "It is served over HTTPS",
        "Put a proxy with HTTPS in front, and give Steward --public-url.",
    )? {
        return Err(Error::invalid(
            "No credentials were sent, since the address is not HTTPS.",
        ));
    }
    let token_endpoint = exam.discovery(&origin).await?;
    let stranger = exam.read(None).await?;
    let is_plain_401 = stranger.status == StatusCode::UNAUTHORIZED
        && !stranger.headers.contains_key("www-authenticate");
    exam.check(
        is_plain_401,
        "A call with no token gets a plain 401",
        &format!(
            "It answered {}. {}",
            stranger.status,
            stranger.text("/error/message")
        ),
    )?;
    match (&doctor.client_id, token_endpoint) {
        (Some(id), Some(token_endpoint)) => {
            exam.service_tier(&token_endpoint, id, doctor.client_secret.as_deref())
                .await?
        }
        (Some(_), None) => say("skip  The service tier: fix discovery first.")?,
        (None, _) => say("skip  The service tier: give --client-id and --client-secret.")?,
    }
    match doctor.token {
        token if place.deployed.is_some() => examine_stack(&mut exam, place, token).await?,
        Some(token) => exam.user_tier(&token).await?,
        None => say("skip  A read and its speed: give --token.")?,
    }
    if exam.faults > 0 {
        Err(Error::invalid(format!(
            "{} to fix.",
            speech::count(exam.faults, "thing")
        )))
    } else {
        say("Nothing to fix in what was checked.")
    }
}
