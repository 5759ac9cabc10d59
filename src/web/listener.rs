//! Accepting connections for `steward serve`.
//!
//! Phones drop off the network with connections open, and each one holds a file descriptor. So a
//! connection that keeps Steward waiting is closed after a while, or sooner if room is needed.

use std::{
    io,
    pin::pin,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use axum::{
    Router,
    body::{Body, HttpBody},
    http::Request,
};
use futures_util::{StreamExt, stream};
use hyper::{
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinHandle,
    time::{self, Instant},
};

/// Half of the usual limit on open files.
const MOST_CONNECTIONS: usize = 512;
/// For a request's whole head, which includes the wait before it, and for each piece of its body.
const PATIENCE: Duration = Duration::from_secs(20);
/// How long a stop waits for the requests that are being answered.
const GRACE: Duration = Duration::from_secs(8);
const MOMENT: Duration = Duration::from_millis(100);

/// Since when a connection has kept Steward waiting. `None` while a whole request is being answered.
#[derive(Clone)]
struct Waiting(Arc<Mutex<Option<Instant>>>);

impl Waiting {
    fn since(&self) -> Option<Instant> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set(&self, is_waiting: bool) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = is_waiting.then(Instant::now);
    }
}

struct Connection {
    task: JoinHandle<()>,
    waiting: Waiting,
}

fn watched(body: Incoming, waiting: Waiting) -> Body {
    waiting.set(!body.is_end_stream());
    if body.is_end_stream() {
        return Body::empty();
    }
    let pieces = Body::new(body).into_data_stream();
    Body::from_stream(stream::try_unfold(
        (pieces, waiting),
        async |(mut pieces, waiting)| {
            let piece = time::timeout(PATIENCE, pieces.next()).await?;
            let piece = piece.transpose().map_err(io::Error::other)?;
            waiting.set(piece.is_some() && !pieces.is_end_stream());
            Ok::<_, io::Error>(piece.map(|piece| (piece, (pieces, waiting))))
        },
    ))
}

impl Connection {
    fn start(stream: TcpStream, router: Router) -> Self {
        let waiting = Waiting(Arc::new(Mutex::new(Some(Instant::now()))));
        let router = TowerToHyperService::new(router);
        let own = waiting.clone();
        let answer = service_fn(move |request: Request<Incoming>| {
            let waiting = own.clone();
            let answering = router.call(request.map(|body| watched(body, waiting.clone())));
            async move {
                let response = answering.await;
                waiting.set(true);
                response
            }
        });
        let serving = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(PATIENCE)
            .serve_connection(TokioIo::new(stream), answer);
        // A connection that breaks is the client's own affair.
        let task = tokio::spawn(async { drop(serving.await) });
        Self { task, waiting }
    }

    fn is_being_answered(&self) -> bool {
        !self.task.is_finished() && self.waiting.since().is_none()
    }
}

/// Closes those that have waited longest, until no more than `most` are open or all are being answered.
async fn close_down_to(most: usize, open: &mut Vec<Connection>) {
    open.retain(|connection| !connection.task.is_finished());
    while open.len() > most {
        let waits = open
            .iter()
            .enumerate()
            .filter_map(|(place, one)| Some((one.waiting.since()?, place)));
        let Some((_, place)) = waits.min() else {
            return;
        };
        let closed = open.swap_remove(place).task;
        closed.abort();
        // Its file descriptor is free only once the task has ended.
        drop(closed.await);
    }
}

/// Serves until `stop`, and then finishes the requests that it has.
pub async fn serve(listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let mut stop = pin!(stop);
    let mut open = Vec::new();
    let mut most = MOST_CONNECTIONS;
    loop {
        let accepted = tokio::select! {
            () = &mut stop => break,
            accepted = listener.accept() => accepted,
        };
        match accepted {
            Ok((stream, _)) => {
                close_down_to(most - 1, &mut open).await;
                if open.is_empty() {
                    most = MOST_CONNECTIONS;
                }
                open.push(Connection::start(stream, router.clone()));
            }
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            // Most likely the limit on open files is lower than usual.
            Err(error) => {
                most = (open.len() / 2).clamp(32, most);
                tracing::warn!(cause = %error, most, "a connection was not accepted");
                close_down_to(most, &mut open).await;
                time::sleep(MOMENT).await;
            }
        }
    }
    drop(listener);
    let deadline = Instant::now() + GRACE;
    while open.iter().any(Connection::is_being_answered) && Instant::now() < deadline {
        time::sleep(MOMENT).await;
    }
    // For the last reply to be written.
    time::sleep(MOMENT).await;
    open.iter().for_each(|connection| connection.task.abort());
}
