//! Translations in the stream, under `[annotate] parallel`.

use serde_json::json;

use crate::consumer::{Consumer, delete, epochs, from_scratch};
use crate::support::{arg, coreflow};

const TEXTS: [(&str, &str); 4] = [
    ("en", "Minister Lucia Fenmore met Anton Brezhnik in Paris. She said that he would resign."),
    (
        "ro",
        "Ministrul Lucia Fenmore l-a primit pe Anton Brezhnik la Paris. Ea a spus că el va demisiona.",
    ),
    ("en", "President Anton Brezhnik left the Kestrel Bank. It said that he was tired."),
    ("ro", "Președintele Anton Brezhnik a părăsit Kestrel Bank. Aceasta a spus că el era obosit."),
];

#[test]
fn halves_may_come_in_any_order_change_their_pair_and_go() {
    let folder = tempfile::tempdir().unwrap();
    let dataflow = folder.path().join("parallel.toml");
    std::fs::write(&dataflow, "[annotate]\nparallel = true\n").unwrap();
    let args = ["--dataflow", arg(&dataflow), "--mentions"];
    let mut random = fastrand::Rng::with_seed(2);
    let line = |_| {
        let (id, (lang, text)) = (format!("d{}", random.usize(..6)), TEXTS[random.usize(..4)]);
        match random.usize(..6) {
            0 => delete(&id),
            1 => json!({"id": id, "lang": lang, "text": text}).to_string(),
            pair => json!({"id": id, "lang": lang, "text": text, "pair": format!("p{}", pair % 2)})
                .to_string(),
        }
    };
    let lines: Vec<_> = (0..40).map(line).collect();
    let run = [&["run", "--workers", "3", "--epoch-docs", "2"], &args[..]].concat();
    let states = epochs(&coreflow(&run, lines.join("\n")).ok());
    assert!(states.iter().any(|state| state.table.len() > 8));
    for state in &states {
        let expected = from_scratch(&args, &lines[..state.lines as usize]);
        assert_eq!(
            (state.partition(), &state.mentions),
            (expected.partition(), &expected.mentions)
        );
    }

    let (state, mut consumer) = (folder.path().join("state"), Consumer::default());
    for part in lines.chunks(10) {
        consumer
            .read(&coreflow(&[&run[..], &["--state", arg(&state)]].concat(), part.join("\n")).ok());
    }
    assert_eq!(consumer.mentions, states.last().unwrap().mentions);
}
