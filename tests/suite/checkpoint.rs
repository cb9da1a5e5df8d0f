//! The checkpoint is a cache: whatever becomes of it, a restart gives the same result.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use crate::consumer::{Consumer, delete, document, from_scratch};
use crate::random_feed::feed;
use crate::state::{run, snapshot};

/// With more names than the least for which a checkpoint is written.
fn many_names() -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut word = || {
        let letters =
            ["BDFGKLMNPRSTVZ", "aeiou", "bdklmnrst", "aeiou", "bdgkmprtvz", "aiou", "lnrs"];
        String::from_iter(
            letters.map(|kind| random.choice(kind.chars().collect::<Vec<_>>()).unwrap()),
        )
    };
    let article = |number| {
        let names: [_; 50] = std::array::from_fn(|_| format!("{} {}", word(), word()));
        document(&format!("many{number}"), "met", &names.each_ref().map(|name| ("PER", &**name)))
    };
    (0..420).map(article).collect()
}

fn first_file(state: &Path) -> Vec<u8> {
    fs::read(state.join("checkpoint/0")).unwrap()
}

#[test]
fn a_restart_is_the_same_with_a_checkpoint_that_is_stale_damaged_or_of_other_workers() {
    let (folder, news) = (tempdir().unwrap(), feed(11, 400, 90, true));
    let (state, mut consumer, mut lines) = (folder.path(), Consumer::default(), Vec::new());
    let mut go_on = |workers, part: &[String]| {
        consumer.read(&run(state, &["--workers", workers], part).ok());
        lines.extend_from_slice(part);
        assert_eq!(consumer.partition(), from_scratch(&[], &lines).partition());
        first_file(state)
    };
    let written = go_on("2", &[&many_names(), &news[..100]].concat());

    // One that had been passed over would have been written again, with another stamp.
    assert!(go_on("2", &[&news[100..200], &[delete("many3")]].concat()) == written);
    assert!(go_on("2", &news[200..300]) == written);

    let mut damaged = written.clone();
    damaged[written.len() / 2] ^= 1;
    fs::write(state.join("checkpoint/0"), &damaged).unwrap();
    let renewed = go_on("2", &news[300..350]);
    assert!(renewed != damaged && renewed != written);

    assert!(go_on("1", &news[350..]) != renewed);
    assert_eq!(snapshot(state).table, consumer.table);
}
