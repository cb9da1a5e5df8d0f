//! Namesakes are parted by context, and one person is not.

use crate::stories::{entities, feed, resolve};
use crate::support::coreflow;

const COMMON: &str = "David Brown";
const RARE: &str = "Ottavio Quillfeather";

pub const PILOT: [&str; 3] = [
    "en Pilot @ landed the airliner on a flooded runway after an engine fire, the airline told passengers at the airport.",
    "en The airline praised pilot @, whose airliner lost an engine before the runway; the crew led the passengers into the airport.",
    "en Passengers thanked @ at the airport, where the pilot and his crew inspected the burnt engine of the airliner.",
];
pub const PIANIST: [&str; 3] = [
    "en Pianist @ performed a sonata and a concerto with the orchestra, and the festival audience applauded the conductor.",
    "en The orchestra recorded a concerto with pianist @, whose album won the festival prize for classical music.",
    "en A sonata by pianist @ opened the music festival, before the conductor and the orchestra played a symphony.",
];
const FARMER: &str = "en Farmer @ sold his cattle, sheep and tractor when drought ruined the wheat harvest and dried the wells of the valley.";

fn resolved(name: &str, stories: &[impl AsRef<str>]) -> String {
    entities(coreflow(&["batch"], feed(name, stories)))
}

#[test]
fn close_knit_groups_part_any_name() {
    for name in [COMMON, RARE] {
        assert_eq!(resolved(name, &[PILOT, PIANIST].concat()), "AAABBB", "{name}");
    }
}

#[test]
fn one_odd_story_is_a_new_sense_of_a_common_name_only() {
    let stories = [&PILOT[..], &[FARMER]].concat();
    assert_eq!(resolved(COMMON, &stories), "AAAB");
    assert_eq!(resolved(RARE, &stories), "AAAA");
}

#[test]
fn thirty_versions_of_a_story_are_one_piece_of_evidence() {
    let versions = (0..30).map(|copy| format!("{FARMER} ({})", 7000 + copy % 4));
    let stories: Vec<_> = PILOT.map(String::from).into_iter().chain(versions).collect();
    assert_eq!(resolved(RARE, &stories), "A".repeat(33));
}

#[test]
fn a_few_words_part_nobody() {
    assert_eq!(resolved(COMMON, &["en @ sings.", "en @ resigned.", "en @"]), "AAA");
}

#[test]
fn a_story_in_another_language_joins_its_sense() {
    let translated = [
        "ru Пианист @ исполнил сонату и симфонию с оркестром, и публика фестиваля аплодировала дирижёру.",
        "ar هبط الطيار @ في المطار بعد حريق في المحرك، وشكر الركاب الطاقم على المدرج.",
    ];
    assert_eq!(resolved(COMMON, &[&PILOT[..], &PIANIST, &translated].concat()), "AAABBBBA");
}

#[test]
fn a_surname_goes_to_the_sense_that_fits() {
    let full = [PILOT, PIANIST].concat().into_iter().map(String::from);
    let short = [PIANIST, PILOT].concat().into_iter().map(|story| story.replace('@', "[Brown]"));
    assert_eq!(resolved(COMMON, &full.chain(short).collect::<Vec<_>>()), "AAABBBBBBAAA");
}

#[test]
fn the_sentence_of_a_pronoun_counts() {
    let flight = PILOT.map(|story| &story[3..]).join(" ");
    let sentences = [&flight, &PIANIST[0][3..]];
    let digest = |about: usize| {
        let marked = |index: usize| {
            sentences[index].replace('@', if index == about { "{he}" } else { "Roe" })
        };
        format!("en @ was there. {} {}", marked(0), marked(1))
    };
    let folder = tempfile::tempdir().unwrap();
    for (about, expected) in ["AAABBBA", "AAABBBB"].into_iter().enumerate() {
        let stories = feed(COMMON, &[&PILOT[..], &PIANIST, &[&digest(about)]].concat());
        // By default so few stories would all be joined by one that is about both subjects.
        assert_eq!(
            entities(resolve(folder.path(), "[context]\naffinity = 0.25", &stories)),
            expected
        );
    }
}

#[test]
fn chains_beyond_the_sample_find_their_sense() {
    let mut chance = fastrand::Rng::with_seed(7);
    let stories: Vec<_> = (0..60)
        .map(|index| {
            let subject = [PILOT, PIANIST][index % 2].concat().replace("en ", " ").replace('@', "");
            let words = chance.choose_multiple(subject.split(' '), 30);
            format!("en @ {}", words.join(" "))
        })
        .collect();
    let folder = tempfile::tempdir().unwrap();
    let ran = resolve(folder.path(), "[context]\nsample = 12", &feed(COMMON, &stories));
    assert_eq!(entities(ran), "AB".repeat(30));
}

#[test]
fn context_can_be_turned_off_and_its_settings_are_checked() {
    let folder = tempfile::tempdir().unwrap();
    let run =
        |dataflow| resolve(folder.path(), dataflow, &feed(COMMON, &[PILOT, PIANIST].concat()));
    assert_eq!(entities(run("[context]\nenabled = false")), "AAAAAA");
    for (dataflow, cause) in [
        ("[context]\naffinity = 9.0", ":2: 9 is not an affinity"),
        ("[context]\n\nsample = 0", ":3: 0 is not a sample size"),
        ("[context]\nbackground = 'none.bin'", "none.bin"),
    ] {
        let ran = run(dataflow);
        assert!(ran.status != 0 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
fn short_reports_on_one_subject_are_no_copies() {
    let stories = [
        "en Beekeeper @ sold honey and wax from the hives of the orchard.",
        "en The orchard hives of beekeeper @ gave honey and wax.",
        "en Honey and wax from the orchard hives won beekeeper @ a prize.",
    ];
    assert_eq!(resolved(RARE, &[PILOT, stories].concat()), "AAABBB");
}
