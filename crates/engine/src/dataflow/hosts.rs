//! Connecting the processes of a cluster, and noticing when one is gone.
//!
//! Timely would wait for a missing peer for ever and trust whatever connects, so the sockets are
//! made here and handed to it. Every two processes also keep a control connection for heartbeats,
//! since any one link may fall silent. On those of process 0 go the plan of the run and word of its end.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use crossbeam_channel::Sender;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use socket2::{SockRef, TcpKeepalive};

use super::note::Report;

const RETRY: Duration = Duration::from_millis(20);
const GREETING: Duration = Duration::from_secs(5);
const HEARTBEAT: Duration = Duration::from_secs(1);
const SILENCE: Duration = Duration::from_secs(15);
const GREETING_BYTES: usize = 4096;
/// That have connected, but not yet said who they are.
const MOST_CALLERS: usize = 256;
/// Of the plan, which lists the tombstones of a whole window.
const MOST_PLAN_BYTES: u64 = 1 << 30;
const ALIVE: u8 = b'.';
const DONE: u8 = b'!';

pub struct Hosts {
    addresses: Vec<String>,
    pub process: usize,
    /// How long to wait for the others to start.
    patience: Duration,
}

pub struct Mesh {
    /// To each other process, for timely.
    pub sockets: Vec<Option<TcpStream>>,
    /// To each other process, first to process 0.
    pub controls: Vec<Control>,
}

pub struct Control {
    peer: String,
    /// Whether process 0 is at neither end.
    is_between_followers: bool,
    socket: TcpStream,
}

#[derive(Serialize, Deserialize)]
struct Hello {
    process: usize,
    processes: usize,
    fingerprint: String,
    is_control: bool,
}

impl Hosts {
    /// The file has one `host:port` a line; `#` starts a comment.
    pub fn read(path: &Path, process: usize, patience: Duration) -> Result<Self> {
        let name = path.display();
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
        let mut addresses: Vec<String> = Vec::new();
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            let address = line.split('#').next().unwrap_or_default().trim();
            if address.is_empty() {
                continue;
            }
            let port = address.rsplit_once(':').and_then(|(_, port)| port.parse::<u16>().ok());
            ensure!(port > Some(0), "{name}:{number}: {address:?} is not host:port");
            let is_new = !addresses.iter().any(|other| other.eq_ignore_ascii_case(address));
            ensure!(is_new, "{name}:{number}: {address:?} is listed twice");
            addresses.push(address.to_owned());
        }
        let count = addresses.len();
        ensure!(process < count, "{name} lists {count} hosts, so there is no process {process}");
        Ok(Self { addresses, process, patience })
    }

    /// Each process calls those before it, and waits for those after it.
    pub(super) fn connect(&self, fingerprint: &str) -> Result<Mesh> {
        let (own, processes) = (&self.addresses[self.process], self.addresses.len());
        let listener = TcpListener::bind(own).with_context(|| format!("cannot listen on {own}"))?;
        listener.set_nonblocking(true)?;
        let deadline = Instant::now() + self.patience;
        let hello = |is_control| Hello {
            process: self.process,
            processes,
            fingerprint: format!("{fingerprint}-{}", env!("COREFLOW_BUILD")),
            is_control,
        };
        let mut mesh =
            Mesh { sockets: (0..processes).map(|_| None).collect(), controls: Vec::new() };

        for (peer, is_control) in (0..self.process).flat_map(|peer| [(peer, true), (peer, false)]) {
            let socket = self.call(peer, deadline)?;
            send(&socket, &hello(is_control))?;
            let answer = receive(&socket, GREETING_BYTES as u64);
            let answer = answer.with_context(|| format!("{} did not answer", self.name(peer)))?;
            self.admit(socket, &answer, &hello(is_control), &mut mesh)?;
        }
        let mut callers = VecDeque::new();
        while let Some(missing) = (self.process + 1..processes).find(|&p| mesh.sockets[p].is_none())
        {
            ensure!(Instant::now() < deadline, self.absence(missing));
            let caller = next_caller(&listener, &mut callers);
            let Some((socket, theirs)) =
                caller.with_context(|| format!("cannot listen on {own}"))?
            else {
                thread::sleep(RETRY);
                continue;
            };
            send(&socket, &hello(theirs.is_control))?;
            self.admit(socket, &theirs, &hello(theirs.is_control), &mut mesh)?;
        }
        Ok(mesh)
    }

    fn call(&self, peer: usize, deadline: Instant) -> Result<TcpStream> {
        loop {
            let mut addresses = self.addresses[peer].to_socket_addrs().into_iter().flatten();
            let connect = |address| TcpStream::connect_timeout(&address, GREETING).ok();
            if let Some(socket) = addresses.find_map(connect) {
                socket.set_read_timeout(Some(self.patience + GREETING))?;
                return Ok(socket);
            }
            ensure!(Instant::now() < deadline, self.absence(peer));
            thread::sleep(RETRY);
        }
    }

    fn admit(
        &self,
        socket: TcpStream,
        theirs: &Hello,
        ours: &Hello,
        mesh: &mut Mesh,
    ) -> Result<()> {
        if theirs.processes != ours.processes || theirs.process >= ours.processes {
            bail!("process {} has a hosts file of {} lines", theirs.process, theirs.processes);
        }
        let peer = self.name(theirs.process);
        ensure!(
            theirs.fingerprint == ours.fingerprint,
            "{peer} has another dataflow file, other models or another build of coreflow"
        );
        let is_new = theirs.process != self.process && mesh.sockets[theirs.process].is_none();
        ensure!(is_new, "two processes claim to be {peer}");
        socket.set_nodelay(true)?;
        if theirs.is_control {
            let is_between_followers = self.process.min(theirs.process) > 0;
            mesh.controls.push(Control { peer, is_between_followers, socket });
        } else {
            // A firewall may forget this connection, while the heartbeats beside it go through.
            let probes = TcpKeepalive::new().with_time(GREETING).with_interval(HEARTBEAT);
            SockRef::from(&socket).set_tcp_keepalive(&probes)?;
            #[cfg(target_os = "linux")]
            SockRef::from(&socket).set_tcp_user_timeout(Some(SILENCE))?;
            socket.set_read_timeout(None)?;
            mesh.sockets[theirs.process] = Some(socket);
        }
        Ok(())
    }

    fn name(&self, process: usize) -> String {
        format!("process {process} ({})", self.addresses[process])
    }

    fn absence(&self, process: usize) -> String {
        format!("{} did not join within {} s", self.name(process), self.patience.as_secs())
    }
}

impl Control {
    pub fn send(&self, message: &impl Serialize) -> Result<()> {
        send(&self.socket, message).with_context(|| format!("{} is gone", self.peer))
    }

    pub fn receive<Message: DeserializeOwned>(&self) -> Result<Message> {
        receive(&self.socket, MOST_PLAN_BYTES)
            .with_context(|| format!("{} did not start the run", self.peer))
    }

    /// Sends heartbeats, and reports when the peer's cease or it says that the run is done.
    pub(super) fn watch(&self, reports: Sender<Report>) -> Result<()> {
        let (mut out, mut socket) = (self.socket.try_clone()?, self.socket.try_clone()?);
        socket.set_read_timeout(Some(SILENCE))?;
        thread::spawn(move || {
            while out.write_all(&[ALIVE]).is_ok() {
                thread::sleep(HEARTBEAT);
            }
        });
        let (peer, is_between_followers) = (self.peer.clone(), self.is_between_followers);
        thread::spawn(move || {
            let mut word = [ALIVE];
            while word == [ALIVE] {
                if let Err(error) = socket.read_exact(&mut word) {
                    let silent =
                        matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut);
                    if is_between_followers && !silent {
                        // The peer may have heard of the end first. Process 0 will say so.
                        thread::sleep(SILENCE);
                    }
                    let how = if silent { "has stopped answering" } else { "is gone" };
                    return reports.send(Report::Lost(format!("{peer} {how}"))).is_ok();
                }
            }
            reports.send(Report::Done).is_ok()
        });
        Ok(())
    }

    /// Tells the peer that the run is done, and gives it time to hear.
    pub fn announce_end(&self) {
        let mut socket = &self.socket;
        if socket.write_all(&[DONE]).is_ok() {
            // Closing with heartbeats unread would reset the connection, and might lose the word.
            let _ = socket.take(GREETING.as_secs()).read_to_end(&mut Vec::new());
        }
    }
}

/// Gives a caller that has said hello, if there is one, and waits for none. Whatever else knocks,
/// such as a health check, is turned away once it speaks, hangs up or is crowded out.
fn next_caller(
    listener: &TcpListener,
    callers: &mut VecDeque<TcpStream>,
) -> io::Result<Option<(TcpStream, Hello)>> {
    let mut greeting = [0; GREETING_BYTES];
    for _ in 0..callers.len() {
        let Some(socket) = callers.pop_front() else { break };
        let said = socket.peek(&mut greeting).map(|length| &greeting[..length]);
        match said.map(|said| (said.len(), serde_json::from_slice::<Hello>(said))) {
            Ok((length, Ok(hello))) => {
                (&socket).read_exact(&mut greeting[..length])?;
                socket.set_nonblocking(false)?;
                return Ok(Some((socket, hello)));
            }
            Ok((1..GREETING_BYTES, Err(error))) if error.is_eof() => callers.push_back(socket),
            Err(error) if error.kind() == ErrorKind::WouldBlock => callers.push_back(socket),
            _ => {}
        }
    }
    // At most half are new, so that each is heard twice before it is crowded out.
    for socket in listener.incoming().take(MOST_CALLERS / 2).map_while(Result::ok) {
        socket.set_nonblocking(true)?;
        callers.push_back(socket);
    }
    callers.drain(..callers.len().saturating_sub(MOST_CALLERS));
    Ok(None)
}

fn send(mut socket: &TcpStream, message: &impl Serialize) -> Result<()> {
    Ok(socket.write_all(&serde_json::to_vec(message)?)?)
}

/// Reads one JSON object and not a byte more, for what follows is not ours.
fn receive<Message: DeserializeOwned>(socket: &TcpStream, most_bytes: u64) -> Result<Message> {
    let mut json = serde_json::Deserializer::from_reader(socket.take(most_bytes));
    Ok(Message::deserialize(&mut json)?)
}
