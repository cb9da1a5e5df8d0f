//! A cluster of processes on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering};

use tempfile::TempDir;

use crate::consumer::{Consumer, from_scratch};
use crate::random_feed::feed;
use crate::support::{arg, command};

struct Cluster(TempDir);

impl Cluster {
    fn of(processes: usize) -> Self {
        let ports: Vec<_> =
            (0..processes).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
        let lines: Vec<_> =
            ports.iter().map(|port| port.local_addr().unwrap().to_string()).collect();
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("hosts"), lines.join("\r\n")).unwrap();
        Self(folder)
    }

    fn start(&self, process: usize, args: &[&str]) -> Child {
        let (hosts, process) = (self.0.path().join("hosts"), process.to_string());
        let run = ["run", "--workers", "2", "--hosts", arg(&hosts), "--process", &process];
        command(&[&run, args].concat()).spawn().unwrap()
    }
}

#[track_caller]
fn assert_fails(child: Child, cause: &str) {
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{stderr}");
    assert!(stderr.contains(cause) && !stderr.contains("panic"), "{stderr}");
}

fn finish(mut leader: Child, lines: &[String]) -> String {
    let (mut stdin, input) = (leader.stdin.take().unwrap(), lines.join("\n"));
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = leader.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn three_processes_give_the_partition_of_one() {
    let (cluster, lines) = (Cluster::of(3), feed(7, 500, 200, true));
    let peers = [2, 1].map(|process| cluster.start(process, &[]));
    let mut consumer = Consumer::default();
    consumer.read(&finish(cluster.start(0, &["--epoch-docs", "40"]), &lines));
    assert_eq!(consumer.partition(), from_scratch(&[], &lines).partition());
    for peer in peers {
        let output = peer.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stdout, output.stderr), (Some(0), vec![], vec![]));
    }
}

#[test]
fn silent_callers_do_not_keep_a_peer_from_joining() {
    let cluster = Cluster::of(2);
    let leader = cluster.start(0, &["--join-within", "60s"]);
    let hosts = std::fs::read_to_string(cluster.0.path().join("hosts")).unwrap();
    let calls = std::iter::repeat_with(|| TcpStream::connect(hosts.lines().next().unwrap()));
    let mut silent: Vec<_> = calls.flatten().take(40).collect();
    silent[0].write_all(b"{\"process\":").unwrap();
    let mut peer = cluster.start(1, &[]);
    assert!(finish(leader, &feed(1, 5, 5, false)).contains(r#""lines":5"#));
    assert!(peer.wait().unwrap().success());
}

#[test]
fn a_missing_peer_is_named() {
    for (process, missing) in [(0, "process 1"), (1, "process 0")] {
        assert_fails(Cluster::of(2).start(process, &["--join-within", "1s"]), missing);
    }
}

#[test]
fn a_peer_with_other_settings_is_refused() {
    let cluster = Cluster::of(2);
    let dataflow = cluster.0.path().join("other.toml");
    std::fs::write(&dataflow, "[cluster]\nwindow = 3\n").unwrap();
    for child in [cluster.start(0, &[]), cluster.start(1, &["--dataflow", arg(&dataflow)])] {
        assert_fails(child, "another dataflow file");
    }
}

#[test]
fn a_dead_peer_ends_the_run_and_a_restart_loses_nothing() {
    let (cluster, lines) = (Cluster::of(3), feed(8, 200, 80, false));
    let state = cluster.0.path().join("state");
    let args = ["--state", arg(&state)];
    let [mut leader, mut victim, other] = [0, 1, 2].map(|process| cluster.start(process, &args));
    let mut stdin = leader.stdin.take().unwrap();
    writeln!(stdin, "{}", lines[..100].join("\n")).unwrap();
    let mut consumer = Consumer::default();
    let mut events = BufReader::new(leader.stdout.take().unwrap()).lines();
    while consumer.lines < 100 {
        consumer.read(&events.next().unwrap().unwrap());
    }
    victim.kill().unwrap();
    victim.wait().unwrap();
    assert_fails(leader, "process 1");
    assert_fails(other, "process 0");

    let cluster = Cluster::of(2);
    let mut peer = cluster.start(1, &[]);
    consumer.read(&finish(cluster.start(0, &args), &lines[100..]));
    assert_eq!(consumer.partition(), from_scratch(&[], &lines).partition());
    assert!(peer.wait().unwrap().success());
}

/// Passes connections on to `target`, and drops what they carry once `is_silent` is set.
fn relay(target: String, is_silent: &'static AtomicBool) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let forward = move |mut from: TcpStream, mut to: TcpStream| {
        let mut bytes = [0; 4096];
        while let Ok(length @ 1..) = from.read(&mut bytes) {
            if !is_silent.load(Ordering::Relaxed) && to.write_all(&bytes[..length]).is_err() {
                break;
            }
        }
    };
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let far = std::iter::repeat_with(|| TcpStream::connect(&target)).flatten().next();
            let far = far.unwrap();
            for (from, to) in [(&near, &far), (&far, &near)] {
                let (from, to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                std::thread::spawn(move || forward(from, to));
            }
        }
    });
    address
}

#[test]
fn a_silent_link_between_two_followers_ends_the_run() {
    static IS_SILENT: AtomicBool = AtomicBool::new(false);
    let (cluster, detoured) = (Cluster::of(3), Cluster::of(0));
    let hosts = std::fs::read_to_string(cluster.0.path().join("hosts")).unwrap();
    let mut hosts: Vec<_> = hosts.lines().map(String::from).collect();
    hosts[1] = relay(hosts[1].clone(), &IS_SILENT);
    std::fs::write(detoured.0.path().join("hosts"), hosts.join("\n")).unwrap();
    let (mut leader, followers) =
        (cluster.start(0, &[]), [cluster.start(1, &[]), detoured.start(2, &[])]);
    let mut stdin = leader.stdin.take().unwrap();
    writeln!(stdin, "{}", feed(1, 1, 1, false)[0]).unwrap();
    let mut events = BufReader::new(leader.stdout.take().unwrap()).lines();
    assert!(events.any(|event| event.unwrap().contains(r#""lines":1"#)));

    IS_SILENT.store(true, Ordering::Relaxed);
    assert_fails(leader, "is gone");
    let said = followers.map(|follower| {
        let output = follower.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    });
    assert!(said.concat().contains("has stopped answering"), "{said:?}");
}
