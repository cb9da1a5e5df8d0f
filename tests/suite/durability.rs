//! Nothing is acknowledged that is not kept, and nothing that is kept changes unnoticed.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use tempfile::tempdir;

use crate::consumer::ruling;
use crate::random_feed::feed;
use crate::state::{person, run};
use crate::support::{arg, command, coreflow, fixture};

/// A run that has acknowledged these lines, and waits for more.
fn live_run(args: &[&str], lines: &[String]) -> Child {
    let mut child = command(&[&["run"], args].concat()).spawn().unwrap();
    send(&mut child, lines, lines.len());
    child
}

fn send(child: &mut Child, lines: &[String], total: usize) {
    let (stdin, stdout) = (child.stdin.as_mut().unwrap(), child.stdout.as_mut().unwrap());
    let end = format!(r#""lines":{total}}}"#);
    std::thread::scope(|scope| {
        scope.spawn(|| writeln!(stdin, "{}", lines.join("\n")).unwrap());
        assert!(BufReader::new(stdout).lines().any(|line| line.unwrap().ends_with(&end)));
    });
}

#[test]
fn no_epoch_is_acknowledged_once_the_folder_or_a_file_of_it_is_gone() {
    for gone in ["", "coreflow.sqlite", "coreflow.sqlite-wal"] {
        let state = tempdir().unwrap();
        let mut child = live_run(&["--state", arg(state.path())], &[person("a", "Lucia Fenmore")]);
        let path = state.path().join(gone);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        writeln!(child.stdin.as_mut().unwrap(), "{}", person("b", "Ada Orrery")).unwrap();
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout), (Some(1), vec![]), "{stderr}");
        assert!(stderr.contains("after 1 lines") && stderr.contains("removed"), "{stderr}");
    }
}

#[test]
fn a_bad_line_that_cannot_be_kept_is_not_acknowledged() {
    let ran = coreflow(&["run", "--rejects", "/dev/full"], "{oops}\n");
    assert_eq!((ran.status, ran.stdout.as_str()), (1, ""), "{}", ran.stderr);
}

#[test]
fn bad_lines_go_to_a_new_file_once_the_old_is_moved_away() {
    let folder = tempdir().unwrap();
    let [kept, moved] = ["rejects", "moved"].map(|name| folder.path().join(name));
    let mut child = live_run(&["--rejects", arg(&kept)], &["{one}".into()]);
    fs::rename(&kept, &moved).unwrap();
    send(&mut child, &["{two}".into()], 2);
    assert_eq!([moved, kept].map(|path| fs::read_to_string(path).unwrap()), ["{one}\n", "{two}\n"]);
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn no_output_may_be_an_input() {
    let (folder, line) = (tempdir().unwrap(), person("a", "Lucia Fenmore"));
    let table = "name\talias\n";
    for (name, text) in
        [("feed", &*line), ("a.tsv", table), ("d.toml", "knowledge.aliases = 'a.tsv'")]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let feed = folder.path().join("feed");
    fs::hard_link(&feed, folder.path().join("link")).unwrap();
    let refuses = |command: &mut Command| {
        let output = command.current_dir(folder.path()).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && stderr.contains(" is both "),
            "{command:?}: {stderr}"
        );
    };
    for args in [
        "run feed --clusters feed",
        "batch feed --clusters ./link",
        "run . --clusters feed",
        "run feed --clusters out --rejects out",
        "run feed --dataflow d.toml --clusters a.tsv",
        "run feed --state . --clusters coreflow.sqlite",
        "train topics feed -o feed",
    ] {
        refuses(&mut command(&Vec::from_iter(args.split(' '))));
    }
    refuses(command(&["run", "--clusters", "feed"]).stdin(File::open(&feed).unwrap()));
    refuses(
        command(&["annotate", "feed"]).stdout(File::options().append(true).open(&feed).unwrap()),
    );
    assert_eq!(fs::read_to_string(feed).unwrap(), line);
    assert_eq!(fs::read_to_string(folder.path().join("a.tsv")).unwrap(), table);
}

#[test]
fn a_flipped_bit_is_noticed() {
    let dated = person("harbour-story", "Lucia Fenmore").replacen(
        '{',
        r#"{"date":"2026-03-01","title":"Port opens","#,
        1,
    );
    let ruled = ruling("first-ruling", "same", &[("later", "c1"), ("never", "c1")]);
    for target in [&b"harbour-story"[..], b"Lucia Fenmore\x03PE", b"first-ruling"] {
        let state = tempdir().unwrap();
        run(state.path(), &[], &[dated.clone(), ruled.clone()]).ok();
        let path = state.path().join("coreflow.sqlite");
        let mut bytes = fs::read(&path).unwrap();
        let places: Vec<_> = memchr::memmem::find_iter(&bytes, target).collect();
        assert!(!places.is_empty());
        places.into_iter().for_each(|place| bytes[place + target.len() - 1] ^= 1);
        fs::write(&path, bytes).unwrap();
        let ran = run(state.path(), &[], &[]);
        assert_eq!((ran.status, ran.stdout.as_str()), (1, ""), "{target:?}");
        assert!(ran.stderr.contains("fails its checksum"), "{}", ran.stderr);
        assert_eq!(coreflow(&["events", "--state", arg(state.path())], "").status, 1);
        let shown = coreflow(&["show", "e1", "--state", arg(state.path())], "");
        assert!(!shown.stdout.contains("harbour-storx"), "{}", shown.stdout);
    }
}

#[test]
fn a_pipe_that_nobody_reads_does_not_make_the_log_grow() {
    let state = tempdir().unwrap();
    let args = ["--state", arg(state.path())];
    let mut writer = live_run(&args, &feed(1, 1500, 1 << 40, false));
    let mut reader = command(&[&["events"], &args[..]].concat()).spawn().unwrap();
    reader.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 1..=40 {
        let text: String = std::iter::repeat_with(|| random.alphanumeric()).take(1 << 20).collect();
        let line = format!(r#"{{"id":"large","lang":"en","text":"{text}","chains":[]}}"#);
        send(&mut writer, &[line], 1500 + round);
    }
    let log = state.path().join("coreflow.sqlite-wal").metadata().unwrap().len();
    assert!(reader.try_wait().unwrap().is_none() && log < 20 << 20, "{log}");
    for mut child in [reader, writer] {
        drop((child.kill(), child.wait()));
    }
}

/// The snapshot that someone gets who may not write to the folder.
fn read_only_snapshot(state: &Path) -> String {
    let allow =
        |path: &Path, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    state.read_dir().unwrap().for_each(|file| allow(&file.unwrap().path(), 0o444));
    allow(state, 0o555);
    let mut events = command(&["events", "--state", arg(state)]);
    let open_folder = tempdir().unwrap();
    // Root may write anywhere, so it asks as the user nobody, who must be able to reach the binary.
    if state.metadata().unwrap().uid() == 0 {
        let binary = open_folder.path().join("coreflow");
        let copied = Command::new("cp").arg(events.get_program()).arg(&binary).status().unwrap();
        assert!(copied.success());
        allow(open_folder.path(), 0o755);
        events = Command::new(binary);
        events.args(["events", "--state", arg(state)]).uid(65534).gid(65534);
    }
    let output = events.output().unwrap();
    allow(state, 0o755);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_reader_needs_no_permission_to_write() {
    let [stopped, live, backup, old] = [(); 4].map(|()| tempdir().unwrap());
    let lines = [person("a", "Lucia Fenmore")];
    run(stopped.path(), &[], &lines).ok();
    let mut child = live_run(&["--state", arg(live.path())], &lines);
    for file in ["FORMAT", "coreflow.sqlite", "coreflow.sqlite-wal"] {
        fs::copy(live.path().join(file), backup.path().join(file)).unwrap();
    }
    for file in ["FORMAT", "coreflow.sqlite"] {
        fs::copy(fixture("state-1").join(file), old.path().join(file)).unwrap();
    }
    for state in [&stopped, &live, &backup, &old] {
        assert!(read_only_snapshot(state.path()).contains("Lucia Fenmore"));
    }
    assert!(child.wait().unwrap().success());
}
