//! The HTTP API and the web page of a running stream. See `docs/http.md`.
//!
//! The run tells the server of each closed epoch and never waits for it. Answers are read from
//! the state folder, by a few threads that yield to the workers.

mod failure;
mod feed;
mod follow;
mod guard;
mod indexer;
mod metrics;
mod page;
mod pool;
mod questions;

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::path::Path;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::routing::{delete, get, post};
use axum::serve::ListenerExt;
use crossbeam_channel::{Receiver, Sender};
use tokio::sync::watch;

use self::failure::Failure;
use self::feed::Receipts;
use self::metrics::Tally;
use self::pool::Pool;
use coreflow_dataflow::Epoch;
use coreflow_engine::Intake;
use coreflow_pipeline::reader::{Diagnostic, Reader};
use coreflow_pipeline::registry::{EntityId, Registry, Settled};
use coreflow_store::View;
use coreflow_store::query::{Index, Models};

pub const TOKEN_VARIABLE: &str = "COREFLOW_TOKEN";
/// How long the last answers have to leave when the run ends.
const FAREWELL: Duration = Duration::from_secs(2);

/// An address that has been taken, before there is anything to serve.
pub struct Listener {
    socket: TcpListener,
    token: Option<String>,
}

/// The server as the run holds it. Dropping it stops it.
pub struct Server {
    pub url: String,
    shared: Arc<Shared>,
    tally: watch::Sender<Tally>,
    changed: Sender<(Epoch, Vec<EntityId>)>,
    /// Last, so that it waits only once the senders above are gone.
    _stopped: Stopped,
}

struct Stopped(Receiver<()>);

struct Shared {
    token: Option<String>,
    models: Models,
    intake: Intake,
    pool: Pool,
    index: RwLock<Index>,
    receipts: Receipts,
    responses: metrics::Responses,
    /// As of the last flushed epoch.
    tally: watch::Receiver<Tally>,
    /// The last epoch that the index holds, once it has been built.
    indexed: watch::Receiver<Option<Epoch>>,
}

impl Listener {
    /// `address` is `HOST:PORT`, or a port on loopback.
    pub fn bind(address: &str, token: Option<String>) -> Result<Self> {
        let bind = || {
            let found: Vec<_> = match address.trim_start_matches(':').parse::<u16>() {
                Ok(port) => vec![SocketAddr::from(([127, 0, 0, 1], port))],
                Err(_) => address.to_socket_addrs().context("give PORT or HOST:PORT")?.collect(),
            };
            ensure!(
                token.is_some() || found.iter().all(|address| address.ip().is_loopback()),
                "other machines could reach it, so it needs a token: set {TOKEN_VARIABLE}"
            );
            ensure!(
                token.iter().flat_map(|token| token.bytes()).all(|byte| byte.is_ascii_graphic()),
                "{TOKEN_VARIABLE} must be printable ASCII without spaces"
            );
            let socket = TcpListener::bind(&found[..])?;
            socket.set_nonblocking(true)?;
            Ok(socket)
        };
        let socket = bind().with_context(|| format!("cannot serve on {address}"))?;
        Ok(Self { socket, token })
    }

    /// `folder` and `registry` must be at the same epoch.
    pub fn serve(
        self,
        folder: &Path,
        reader: Arc<Reader>,
        intake: Intake,
        registry: &Registry,
    ) -> Result<Server> {
        let (tally, indexed) = (watch::channel(Tally::of(registry)), watch::channel(None));
        let shared = Arc::new(Shared {
            token: self.token,
            models: Models { reader, is_current: true },
            intake,
            pool: Pool::new(folder),
            index: RwLock::default(),
            receipts: Receipts::default(),
            responses: metrics::Responses::default(),
            tally: tally.1,
            indexed: indexed.1,
        });
        let changed = indexer::start(shared.clone(), View::open(folder)?, indexed.0);
        let url = format!("http://{}", self.socket.local_addr()?);
        let stopped = Stopped(listen(self.socket, shared.clone())?);
        Ok(Server { url, shared, tally: tally.0, changed, _stopped: stopped })
    }
}

impl Server {
    /// To be called once an epoch is stored and flushed, before the next is asked for.
    pub fn publish(
        &self,
        registry: &Registry,
        settled: &Settled,
        lines: u64,
        diagnostics: &[(u64, Box<Diagnostic>)],
    ) {
        let flushed = self.shared.intake.unfinished().start;
        let mut rejected = self.tally.borrow().rejected;
        for (_, diagnostic) in diagnostics {
            if let Diagnostic::Rejected(rejection) = &**diagnostic {
                self.shared.receipts.note(rejection);
                rejected += 1;
            }
        }
        self.tally.send_replace(Tally { flushed, lines, rejected, ..Tally::of(registry) });
        let changed = registry.changed(settled).map(|entity| entity.id);
        let changed = changed.chain(settled.ended.iter().copied()).collect();
        // If the indexer has failed, it has said so, and the feed goes on.
        let _ = self.changed.send((flushed, changed));
    }
}

impl Drop for Stopped {
    fn drop(&mut self) {
        let _ = self.0.recv_timeout(FAREWELL);
    }
}

/// Serves until the run ends, and then closes the channel that it gives.
fn listen(socket: TcpListener, shared: Arc<Shared>) -> Result<Receiver<()>> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime =
        runtime.enable_all().on_thread_start(|| pool::yield_to_workers(pool::PATIENT)).build()?;
    let socket = runtime.block_on(async { tokio::net::TcpListener::from_std(socket) })?;
    // Without this, small events would wait for each other.
    let socket = socket.tap_io(|connection| drop(connection.set_nodelay(true)));
    let mut tally = shared.tally.clone();
    let ended = async move { while tally.changed().await.is_ok() {} };
    let (running, stopped) = crossbeam_channel::bounded(0);
    std::thread::Builder::new().name("http".into()).spawn(move || {
        pool::yield_to_workers(pool::PROMPT);
        let _running: Sender<()> = running;
        runtime.block_on(async {
            axum::serve(socket, routes(shared)).with_graceful_shutdown(ended).await
        })
    })?;
    Ok(stopped)
}

fn routes(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/documents", post(feed::post))
        .route("/documents/{*id}", delete(feed::delete))
        .route("/entities", get(questions::entities))
        .route("/entities/{id}", get(questions::entity))
        .route("/rising", get(questions::rising))
        .route("/explain", get(questions::explain))
        .route("/review", get(questions::review))
        .route("/rulings", get(questions::rulings))
        .route("/events", get(follow::events))
        .route("/metrics", get(metrics::metrics))
        .route("/status", get(metrics::status))
        .route_layer(axum::middleware::from_fn_with_state(shared.clone(), guard::check_token))
        .route("/healthz", get(metrics::health))
        .merge(page::routes())
        .fallback(async || Failure::not_found("there is no such route; see /openapi.json"))
        .layer(axum::middleware::from_fn_with_state(shared.clone(), guard::check_site))
        .with_state(shared)
}
