//! Nothing is lost under default settings, and what is deleted is gone.

use std::path::Path;

use serde_json::json;
use tempfile::tempdir;

use crate::consumer::{Consumer, delete, document, epochs, from_scratch, ruling};
use crate::known::{POLITICS, SPORT, known, person};
use crate::random_feed::feed;
use crate::serve::Served;
use crate::state::{run, snapshot};
use crate::support::{arg, coreflow, fixture, json_lines};

fn on_day(day: i64, line: String) -> String {
    line.replacen('{', &format!(r#"{{"date":{},"#, 1_767_225_600 + 86_400 * day), 1)
}

fn article(id: impl ToString, day: i64) -> String {
    on_day(day, person(&id.to_string(), "Lucia Fenmore", SPORT))
}

const WATCH: &str = r#"{"id":"w","watch":{"name":"Lucia Fenmore"}}"#;

#[test]
fn scattered_future_dates_do_not_move_the_streams_time() {
    let mut random = fastrand::Rng::with_seed(1);
    let ahead = |number| if number % 100 == 0 { random.i64(1..=60) } else { 0 };
    let days: Vec<_> =
        (0..4500).map(ahead).zip(0..).map(|(ahead, number)| number / 100 + ahead).collect();
    let lines = Vec::from_iter(days.iter().enumerate().map(|(id, &day)| article(id, day)));
    let output =
        coreflow(&["run", "--retain", "30d", "--epoch-docs", "200"], lines.join("\n")).ok();
    let mut table = Consumer::default();
    table.read(&output);
    for (id, day) in days.into_iter().enumerate() {
        let is_kept = table.table.contains_key(&(id.to_string(), "c1".into()));
        // The stream's time may lag by a quarter of the window.
        assert!(if is_kept { day >= 44 - 30 - 7 } else { day < 44 - 30 }, "day {day}");
    }
}

#[test]
fn one_article_on_each_later_day_deletes_nothing() {
    let state = tempdir().unwrap();
    run(
        state.path(),
        &["--retain", "30d"],
        &Vec::from_iter((0..600).map(|id| article(id, id / 100))),
    )
    .ok();
    run(
        state.path(),
        &["--epoch-docs", "1"],
        &Vec::from_iter((6..46).map(|day| article(1000 + day, day))),
    )
    .ok();
    run(state.path(), &[], &[article("right", 6)]).ok();
    assert_eq!(snapshot(state.path()).table.len(), 641);
}

#[test]
fn a_folder_remembers_its_retention_until_it_is_off() {
    let state = tempdir().unwrap();
    let send = |options: &[&str], day| {
        run(
            state.path(),
            options,
            &Vec::from_iter((0..6).map(|id| article(format!("{day}-{id}"), day))),
        )
        .ok();
        snapshot(state.path()).table.len()
    };
    let sizes = [
        send(&["--retain", "7d"], 0),
        send(&[], 20),
        send(&["--retain", "off"], 40),
        send(&[], 60),
    ];
    assert_eq!(sizes, [6, 6, 12, 18]);
}

#[test]
fn another_feeds_article_does_not_take_an_id_nor_an_article_a_corrections() {
    let folder = tempdir().unwrap();
    let files =
        [("a.csv", "Lucia Fenmore opened the port."), ("b.csv", "A storm delayed Anton Brezhnik.")];
    let files = files.map(|(name, text)| {
        std::fs::write(folder.path().join(name), format!("id,text\n1,{text}\n")).unwrap();
        folder.path().join(name)
    });
    let ran = coreflow(&["run", arg(&files[0]), arg(&files[1])], "");
    assert_eq!(ran.status, 3);
    assert!(ran.stderr.contains("b.csv:2") && ran.stderr.contains("--id-prefix"), "{}", ran.stderr);
    assert!(ran.stdout.contains("Fenmore") && !ran.stdout.contains("retract"));

    let watched = known("7", json!({"name": "Lucia Fenmore", "watch": true}));
    let ran = coreflow(&["run"], [watched, article(7, 0), article(8, 0)].join("\n"));
    assert!(ran.status == 3 && ran.stderr.contains("stdin:2"), "{}", ran.stderr);
    assert_eq!(
        Vec::from_iter(epochs(&ran.stdout).pop().unwrap().alerts),
        [("7".into(), "8".into())]
    );
}

#[test]
fn the_stream_equals_batch_when_outlets_and_corrections_clash_over_ids() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let clash = |line: String| match line.contains(r#""text""#) {
            true => {
                line.replacen('{', &format!(r#"{{"source":"outlet {}","#, random.usize(..2)), 1)
            }
            false => line.replace(r#""id":"k"#, r#""id":"d"#),
        };
        let lines = Vec::from_iter(feed(seed, 150, 20, true).into_iter().map(clash));
        let ran = coreflow(&["run", "--workers", "3", "--epoch-docs", "7"], lines.join("\n"));
        assert_eq!(ran.status, 3);
        for state in epochs(&ran.stdout).into_iter().step_by(4) {
            let expected = coreflow(&["batch"], lines[..state.lines as usize].join("\n")).stdout;
            assert_eq!(state.partition(), epochs(&expected)[0].partition(), "seed {seed}");
        }
    }
}

#[test]
fn tagging_again_keeps_the_ids_of_unchanged_entities() {
    let (state, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let lines = Vec::from_iter(
        std::fs::read_to_string(fixture("news.jsonl")).unwrap().lines().map(str::to_owned),
    );
    let (dataflow, mut earlier) = (folder.path().join("tagging.toml"), Vec::new());
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..4 {
        let least = if round % 2 == 0 { 0.3 * random.f32() } else { 0.95 + 0.04 * random.f32() };
        std::fs::write(&dataflow, format!("[annotate]\nmin_score = {least}\n")).unwrap();
        let args = ["--dataflow", arg(&dataflow)];
        run(state.path(), &args, if round == 0 { &lines } else { &[] }).ok();
        assert_eq!(snapshot(state.path()).partition(), from_scratch(&args, &lines).partition());
        // A chain's own id may change, so an entity is known by its documents and names.
        let mut now = std::collections::BTreeMap::<String, Vec<String>>::new();
        for event in json_lines(&coreflow(&["events", "--state", arg(state.path())], "").ok()) {
            if event["event"] == "assign" {
                now.entry(event["entity"].to_string())
                    .or_default()
                    .push(format!("{} {}", event["doc"], event["name"]));
            }
        }
        now.values_mut().for_each(|chains| chains.sort());
        let now = Vec::from_iter(now);
        let kept = now.iter().filter_map(|(id, chains)| {
            Some((id, &earlier.iter().find(|it: &&(_, _)| it.1 == *chains)?.0))
        });
        assert!(round == 0 || kept.clone().count() > 0 && now != earlier, "round {round}");
        kept.for_each(|(id, old): (&String, &String)| assert_eq!(id, old));
        earlier = now;
    }
}

#[test]
fn an_old_id_leads_to_its_own_chains_after_a_merge_and_a_split() {
    let lines = [("a", "Anton Brezhnik"), ("b", "Anton Brezhnik"), ("c", "Lucia Fenmore")];
    let served = Served::keeping(&lines.map(|(id, name)| person(id, name, SPORT)));
    let old = served.table().entity("c", "c1").to_owned();
    served.post(&[ruling("r", "same", &[("a", "c1"), ("c", "c1")])]);
    served.post(&[delete("r")]);
    let folder = arg(served.state.as_ref().unwrap().path());
    let shown = json_lines(&coreflow(&["show", "--json", "--state", folder, &old], "").ok());
    assert_eq!(shown[0]["name"], "Lucia Fenmore");
}

fn holds(folder: &Path, text: &str) -> bool {
    let mut files =
        folder.read_dir().unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
    files.any(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
}

#[test]
fn a_deleted_article_leaves_no_text_and_another_under_its_id_alerts() {
    let secret = r#"{"title":"Qzxjvk","url":"https://example.org/qzxjvk","#;
    let secret = document("a", "met Qzxjvk", &[("PER", "Lucia Fenmore")]).replacen('{', secret, 1);
    let served = Served::keeping(&[WATCH.into(), secret]);
    let folder = served.state.as_ref().unwrap().path();
    assert!(holds(folder, "zxjvk"));
    served.post(&[delete("a")]);
    assert_eq!(served.get("/alerts")["total"], 0);
    assert!(
        !coreflow(&["events", "--since", "0", "--state", arg(folder)], "").ok().contains("zxjvk")
    );
    assert!(!holds(folder, "zxjvk"));
    served.post(&[person("a", "Lucia Fenmore", POLITICS)]);
    assert_eq!(served.get("/alerts")["total"], 1);
}

#[test]
fn alerts_expire_with_their_articles() {
    let state = tempdir().unwrap();
    let lines = [WATCH.into()].into_iter().chain((0..400).map(|id| article(id, id / 10)));
    run(state.path(), &["--retain", "3d", "--epoch-docs", "10"], &Vec::from_iter(lines)).ok();
    let alerts =
        json_lines(&coreflow(&["alerts", "--json", "--state", arg(state.path())], "").ok());
    let live = snapshot(state.path()).table.len();
    assert!(
        live <= 50 && alerts[0]["total"] == live,
        "{live} articles, {} alerts",
        alerts[0]["total"]
    );
}

#[test]
fn a_backup_beside_a_busy_run_holds_one_whole_epoch() {
    let (served, copy) = (Served::keeping(&[]), tempdir().unwrap());
    let (lines, folder) = (feed(2, 600, 200, true), arg(served.state.as_ref().unwrap().path()));
    served.post(&lines[..100]);
    std::thread::scope(|scope| {
        scope.spawn(|| lines[100..].chunks(5).for_each(|part| drop(served.post(part))));
        coreflow(&["backup", "--state", folder, arg(copy.path())], "").ok();
    });
    let copied = snapshot(copy.path());
    assert_eq!(
        copied.table,
        served.states().into_iter().find(|it| it.epoch == copied.epoch).unwrap().table
    );
    run(copy.path(), &[], &[article("new", 0)]).ok();
    assert_eq!(coreflow(&["backup", "--state", folder, arg(copy.path())], "").status, 1);
}
