//! `serve` and `stdio`.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket},
    sync::Arc,
    time::Duration,
};

use clap::Args;
use rmcp::ServiceExt;
use serde_json::json;
use tokio::net::TcpListener;

use super::{access::Rights, backups, households, place::Place, terminal};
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
    /// How many daily backups to keep in the data folder; 0 makes none
    #[arg(
        long,
        value_name = "COUNT",
        env = "STEWARD_KEEP_BACKUPS",
        default_value_t = 7
    )]
    keep_backups: usize,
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
    let stop = stop_signal()?;
    // A wrong STEWARD_CA_FILE is better found now than when a reminder is due.
    crate::net::client_builder().map(drop)?;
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
                && place.deployed.is_none()
                && crate::store::keys::Keyring::from_environment().is_err() =>
        {
            let (listener, address) = listen((serve.bind, serve.port).into()).await?;
            terminal::say(format_args!("Steward is at http://{address}/mcp\n{error}"))?;
            web::listener::serve(listener, web::closed(error), stop).await;
            return Ok(());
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
    let origin =
        public.unwrap_or_else(|| format!("http://{}", for_phones(address).unwrap_or(local)));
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
    if serve.keep_backups > 0 && place.table_name().is_none() {
        tokio::spawn(backups::keep_making(
            guard.clone(),
            place.folder()?,
            serve.keep_backups,
        ));
    }
    web::listener::serve(listener, web::router(App::new(guard, site)?), stop).await;
    Ok(())
}

/// This computer's address on its network, for a server that listens on every one.
fn for_phones(address: SocketAddr) -> Option<SocketAddr> {
    /// Kept for documents, and never in use.
    const ANYWHERE: (Ipv4Addr, u16) = (Ipv4Addr::new(192, 0, 2, 1), 9);
    if !address.ip().is_unspecified() {
        return None;
    }
    // Connecting a UDP socket sends nothing. It only picks the address that a packet would leave from.
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect(ANYWHERE).ok()?;
    Some(SocketAddr::new(
        socket.local_addr().ok()?.ip(),
        address.port(),
    ))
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
            let for_phones = match terminal::is_for_phones(&link) {
                true => format!(
                    "Or scan this with a phone.\n{}",
                    terminal::qr_code(&link).unwrap_or_default()
                ),
                false => {
                    "Phones can't reach this address. For them, add --bind 0.0.0.0.".to_owned()
                }
            };
            format!(
                "Open the console with this link. It works once, within an hour; `steward sign-in` prints another.\n{link}\n{for_phones}"
            )
        }
        None => format!(
            "The console is at {origin}. `steward sign-in` prints a link that signs you in."
        ),
    }
}

/// Ctrl-C, or what systemd and Docker send. It is listened for from this call on.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt()).map_err(Error::internal)?;
    let mut terminate = signal(SignalKind::terminate()).map_err(Error::internal)?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c().map_err(Error::internal)?;
    Ok(async move {
        interrupt.recv().await;
    })
}

async fn keep_ticking(guard: Arc<Guard>) {
    loop {
        // It logs its own failures.
        let _ = logs::in_request(logs::new_request_id(), jobs::tick(&guard)).await;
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
