//! Accepting connections, and closing those that only take up room.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::response::Response;
use futures_util::future::{Either, select};
use http_body_util::BodyExt;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinHandle;

/// How long a connection may take to send a request's head, its first or its next.
const IDLE: Duration = Duration::from_secs(10);
/// How long a client may leave what it is sent unread.
const UNREAD: Duration = Duration::from_secs(120);
const MOST_CONNECTIONS: u64 = 2048;
/// Left for the feed, the store and its readers.
const RESERVED_FILES: u64 = 128;
const BUFFER_BYTES: usize = 1 << 17;
/// After `accept` has failed, as when the system is out of files.
const RETRY: Duration = Duration::from_millis(50);

struct Connection {
    task: JoinHandle<()>,
    /// Cloned by the task, and by a request until its answer has been sent.
    users: Arc<()>,
}

/// Serves until `running` closes, and then until the answers under way have been sent.
pub async fn serve<T>(socket: TcpListener, routes: Router, mut running: watch::Receiver<T>) {
    let capacity = capacity();
    let (closing, closed) = watch::channel(());
    let mut ended = pin!(async { while running.changed().await.is_ok() {} });
    let mut oldest_first = BTreeMap::new();
    for number in 0_u64.. {
        let stream = match select(pin!(socket.accept()), ended.as_mut()).await {
            Either::Left((Ok((stream, _)), _)) => stream,
            Either::Left((Err(_), _)) => {
                tokio::time::sleep(RETRY).await;
                continue;
            }
            Either::Right(_) => break,
        };
        if oldest_first.len() >= capacity {
            make_room(&mut oldest_first, capacity).await;
        }
        let users = Arc::new(());
        let task = tokio::spawn(answer(stream, routes.clone(), users.clone(), closed.clone()));
        oldest_first.insert(number, Connection { task, users });
    }
    drop((socket, closing));
    for connection in oldest_first.into_values() {
        let _ = connection.task.await;
    }
}

/// A connection takes one file, and another if its request or its events wait on disk.
fn capacity() -> usize {
    let wanted = 2 * MOST_CONNECTIONS + RESERVED_FILES;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let allowed = wanted.min(maximum.unwrap_or(wanted));
    let current = current.unwrap_or(wanted);
    let raised = current < allowed
        && setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), maximum }).is_ok();
    let files = if raised { allowed } else { current };
    (files.saturating_sub(RESERVED_FILES) / 2).clamp(16, MOST_CONNECTIONS) as usize
}

/// Closes the oldest idle connection, or else the oldest.
async fn make_room(oldest_first: &mut BTreeMap<u64, Connection>, capacity: usize) {
    // The newest get to read their requests first, or they would seem idle.
    tokio::task::yield_now().await;
    oldest_first.retain(|_, connection| !connection.task.is_finished());
    if oldest_first.len() < capacity {
        return;
    }
    let mut older_half = oldest_first.iter().take(capacity / 2);
    let idle = older_half.find(|(_, connection)| Arc::strong_count(&connection.users) <= 2);
    let number = idle.or(oldest_first.first_key_value()).map(|(number, _)| *number);
    if let Some(connection) = number.and_then(|number| oldest_first.remove(&number)) {
        connection.task.abort();
        let _ = connection.task.await;
    }
}

async fn answer(
    stream: TcpStream,
    routes: Router,
    users: Arc<()>,
    mut closed: watch::Receiver<()>,
) {
    // Without this, small events would wait for each other.
    let _ = stream.set_nodelay(true);
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(UNREAD));
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(move |request| {
        let (busy, response) = (users.clone(), routes.call(request));
        async move {
            let response: Response = response.await?;
            Ok::<_, Infallible>(response.map(|body| {
                body.map_frame(move |frame| {
                    let _until_the_body_ends = &busy;
                    frame
                })
            }))
        }
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE).max_buf_size(BUFFER_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
    // A failure is the client's, and ends its connection alone.
    if let Either::Right(_) = select(connection.as_mut(), pin!(closed.changed())).await {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
