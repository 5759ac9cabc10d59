//! `serve` and `stdio`.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use clap::Args;
use rmcp::ServiceExt;
use serde_json::json;
use tokio::net::TcpListener;

use super::{access::Rights, households, place::Place, terminal};
use crate::{
    auth::{
        bearer,
        sessions::{self, Holder},
    },
    guard::{
        Caller, DEMO, Guard,
        credentials::grants::{Grant, Kind},
    },
    jobs, logs,
    mcp::{Access, Handler},
    plan::asker::Asker,
    store::Clock,
    values::{Error, Result},
    web::{self, App, Site},
};

const TICK: Duration = Duration::from_secs(30);
const DEMO_TOKEN_SECONDS: i64 = 86_400;
pub const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

#[derive(Args)]
pub struct Serve {
    /// 0 picks a free one
    #[arg(long, default_value_t = 8787)]
    port: u16,
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value_t = LOOPBACK)]
    bind: IpAddr,
    /// The address that clients use, when a proxy with HTTPS stands in front
    #[arg(long, value_name = "URL", env = "STEWARD_PUBLIC_URL")]
    public_url: Option<String>,
    /// Web sites that may call from a browser, with commas
    #[arg(long, value_name = "URLS", env = "STEWARD_ALLOWED_ORIGINS")]
    allowed_origins: Option<String>,
    /// First create the demo household if there is none, and print a token for it
    #[arg(long)]
    demo: bool,
}

pub async fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr)> {
    let listening = TcpListener::bind(address)
        .await
        .and_then(|listener| Ok((listener.local_addr()?, listener)));
    let (address, listener) = listening.map_err(|error| {
        Error::unavailable(format!(
            "I can't listen on {address} ({error}). Choose another with --port or --bind."
        ))
    })?;
    Ok((listener, address))
}

/// Serves on a free loopback port for as long as the process lives, and returns the endpoint's URL.
pub async fn privately(guard: Arc<Guard>) -> Result<String> {
    let (listener, address) = listen((LOOPBACK, 0).into()).await?;
    tokio::spawn(
        axum::serve(listener, web::router(App::new(guard, Site::default())?)).into_future(),
    );
    Ok(format!("http://{address}/mcp"))
}

pub async fn http(place: &Place, serve: Serve) -> Result<()> {
    logs::start();
    let site = Site::new(
        serve.public_url.as_deref(),
        serve.allowed_origins.as_deref(),
        !serve.bind.is_loopback(),
    )?;
    let opened = if serve.demo {
        place.new_guard().await
    } else {
        place.guard().await
    };
    let guard = match opened {
        // As on Lambda, a server with no secret answers 503 and says why.
        Err(error)
            if place.table_name().is_some()
                && crate::store::keys::Keyring::from_environment().is_err() =>
        {
            let (listener, address) = listen((serve.bind, serve.port).into()).await?;
            terminal::say(format_args!("Steward is at http://{address}/mcp\n{error}"))?;
            return run(listener, web::closed(error)).await;
        }
        guard => Arc::new(guard?),
    };
    let mut token = "TOKEN".to_owned();
    if serve.demo {
        let id = place.household.as_deref().unwrap_or(DEMO);
        households::create_demo(&guard, id).await?;
        let owner = Caller::owner(id);
        if !guard
            .read(&owner, &[], |home| Ok(home.settings.demo))
            .await?
        {
            return Err(Error::invalid(format!(
                "{id} is a real household, not the demo. Leave out --demo or --household."
            )));
        }
        token = bearer::issue(
            &guard,
            &owner,
            Grant::new(
                &guard,
                Kind::Token,
                "the demo token",
                Some(guard.now().as_second() + DEMO_TOKEN_SECONDS),
            ),
        )
        .await?;
    }
    let (listener, address) = listen((serve.bind, serve.port).into()).await?;
    let local = if address.ip().is_unspecified() {
        SocketAddr::new(LOOPBACK, address.port())
    } else {
        address
    };
    let public = serve
        .public_url
        .as_deref()
        .map(web::site::parse_origin)
        .transpose()?
        .as_ref()
        .map(web::site::origin_text);
    let origin = public.unwrap_or_else(|| format!("http://{local}"));
    let url = format!("{origin}/mcp");
    let console = console_line(
        &guard,
        place.household.as_deref().or(serve.demo.then_some(DEMO)),
        &origin,
    )
    .await;
    let client = json!({ "mcpServers": { "steward": { "type": "http", "url": url, "headers": { "Authorization": format!("Bearer {token}") } } } });
    let about_token = if serve.demo {
        "The token is for the demo household and lasts a day."
    } else {
        "`steward token` prints a TOKEN."
    };
    terminal::say(format_args!(
        "Steward is at http://{local}/mcp\nPaste this into an MCP client's settings. {about_token}\n\n{client}\n\n{console}\n"
    ))?;
    // With the clock frozen nothing comes due by itself; `steward tick` does the work on request.
    if matches!(guard.store.clock, Clock::System) {
        tokio::spawn(keep_ticking(guard.clone()));
    }
    run(listener, web::router(App::new(guard, site)?)).await
}

/// A household that cannot be read is no reason not to serve the others.
async fn console_line(guard: &Guard, household: Option<&str>, origin: &str) -> String {
    let link = async {
        let id = if let Some(id) = household {
            id.to_owned()
        } else {
            guard.households().sole().await.ok()??
        };
        sessions::invite(guard, &Caller::owner(&id), origin, Holder::Owner)
            .await
            .ok()
    };
    match link.await {
        Some(link) => {
            format!(
                "Open the console with this link. It works once, within an hour; `steward sign-in` prints another.\n{link}"
            )
        }
        None => format!(
            "The console is at {origin}. `steward sign-in` prints a link that signs you in."
        ),
    }
}

async fn run(listener: TcpListener, router: axum::Router) -> Result<()> {
    let interrupted = async {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
    };
    axum::serve(listener, router)
        .with_graceful_shutdown(interrupted)
        .await
        .map_err(Error::internal)
}

async fn keep_ticking(guard: Arc<Guard>) {
    loop {
        if let Err(error) = jobs::tick(&guard).await {
            tracing::warn!(code = ?error.code, cause = error.cause, "tick failed");
        }
        tokio::time::sleep(TICK).await;
    }
}

pub async fn stdio(place: &Place, rights: Rights) -> Result<()> {
    logs::start();
    let (guard, owner) = place.owner().await?;
    guard.admit(&owner, &[]).await?;
    let asker = Asker {
        scope: rights.scope,
        toolsets: rights.toolsets(),
        ..Asker::owner()
    };
    let caller = Caller {
        actor: "stdio".into(),
        asker,
        trusted: rights.trusted,
        ..owner
    };
    let serving = Handler::new(guard.into(), Access::User(caller))
        .serve(rmcp::transport::stdio())
        .await;
    let serving = serving.map_err(|error| {
        Error::invalid("No MCP client spoke on standard input. Have one start this command.")
            .because(error)
    })?;
    serving.waiting().await.map(drop).map_err(Error::internal)
}
