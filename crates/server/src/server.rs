//! Starting the server, and telling it of each epoch.

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use coreflow_engine::reader::Reader;
use coreflow_engine::{Diagnostic, Engine, Epoch};
use coreflow_query::Models;
use coreflow_sources::Health;
use crossbeam_channel::{Receiver, Sender};
use tokio::sync::watch;

use crate::indexer::Changed;
use crate::pool::{self, Pool};
use crate::receipts::Receipts;
use crate::routes::routes;
use crate::shared::{Shared, response_counters};
use crate::tally::Tally;
use crate::uploads::Uploads;
use crate::{connections, indexer};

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
    changed: Sender<Changed>,
    /// Last, so that it waits only once the senders above are gone.
    _stopped: Stopped,
}

struct Stopped(Receiver<()>);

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

    /// `stall` says why the feed stands still, if it does.
    pub fn serve(
        self,
        (folder, keeps_corrections): (&Path, bool),
        (engine, reader): (&Engine, Arc<Reader>),
        sources: Vec<Arc<Health>>,
        stall: fn() -> Option<String>,
    ) -> Result<Server> {
        let table = engine.snapshot();
        let (tally, indexed) = (watch::channel(Tally::of(&table)), watch::channel(None));
        let shared = Arc::new(Shared {
            token: self.token,
            models: Arc::new(Models { reader, is_current: true }),
            intake: engine.intake(),
            corrector: engine.corrector(),
            keeps_corrections,
            stall,
            sources,
            uploads: Uploads::default(),
            pool: Pool::new(folder),
            receipts: Receipts::default(),
            responses: response_counters()?,
            tally: tally.1,
            indexed: indexed.1,
        });
        let changed = indexer::start(shared.models.clone(), table, indexed.0);
        let url = format!("http://{}", self.socket.local_addr()?);
        let stopped = Stopped(listen(self.socket, shared.clone())?);
        Ok(Server { url, shared, tally: tally.0, changed, _stopped: stopped })
    }
}

impl Server {
    /// To be called once the epoch is stored and printed, before it counts as finished.
    pub fn publish(&self, epoch: &Epoch) {
        epoch.diagnostics.iter().for_each(|diagnostic| self.shared.receipts.note(diagnostic));
        let rejected = epoch.diagnostics.iter().filter(|it| matches!(it, Diagnostic::Rejected(_)));
        let rejected = self.tally.borrow().rejected + rejected.count() as u64;
        self.tally.send_replace(Tally {
            flushed: epoch.number,
            lines: epoch.lines,
            rejected,
            ..Tally::of(&epoch.snapshot)
        });
        // If the indexer has failed, it has said so, and the feed goes on.
        let _ = self.changed.send(Changed::by(epoch));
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
    let tally = shared.tally.clone();
    let (running, stopped) = crossbeam_channel::bounded(0);
    std::thread::Builder::new().name("http".into()).spawn(move || {
        pool::yield_to_workers(pool::PROMPT);
        let _running: Sender<()> = running;
        runtime.block_on(connections::serve(socket, routes(shared), tally));
    })?;
    Ok(stopped)
}
