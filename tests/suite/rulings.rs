//! `same` and `different` lines.

use crate::consumer::{delete, document, from_scratch, ruling, step_through};
use crate::support::coreflow;

fn person(id: &str, name: &str) -> String {
    document(id, &format!("spoke at the harbour in {id}"), &[("PER", name)])
}

#[test]
fn same_unites_two_entities_until_it_is_deleted() {
    let states = step_through(&[
        ruling("r", "same", &[("a", "c1"), ("c", "c1")]),
        person("a", "Anton Brezhnik"),
        person("b", "Anton Brezhnik"),
        person("c", "Lucia Fenmore"),
        person("d", "Lucia Fenmore"),
        delete("r"),
    ]);
    assert_eq!(states[4].partition().len(), 1);
    assert_eq!(states[5].partition().len(), 2);
    assert_eq!(states[5].entity("a", "c1"), states[1].entity("a", "c1"));
}

#[test]
fn same_overrides_type_and_document() {
    let last = from_scratch(
        &[],
        &[
            document("a", "met", &[("PER", "Anton Brezhnik"), ("ORG", "Kestrel Bank")]),
            document("b", "lent money", &[("ORG", "Kestrel Bank")]),
            ruling("r", "same", &[("a", "c1"), ("a", "c2")]),
        ],
    );
    assert_eq!(last.entity("a", "c1"), last.entity("a", "c2"));
}

#[test]
fn different_holds_whatever_comes_later() {
    let states = step_through(&[
        person("a", "Lucia Fenmore"),
        person("b", "Lucia Fenmore"),
        ruling("r", "different", &[("a", "c1"), ("b", "c1")]),
        person("c", "Lucia Fenmore"),
        person("b", "Lucía Fenmore"),
        delete("r"),
    ]);
    let together: Vec<_> = states[1..]
        .iter()
        .map(|state| state.entity("a", "c1") == state.entity("b", "c1"))
        .collect();
    assert_eq!(together, [true, false, false, false, true]);
}

#[test]
fn a_contradiction_is_reported_and_different_stands_in_any_order() {
    let mut lines = vec![
        person("a", "Anton Brezhnik"),
        person("b", "Lucia Fenmore"),
        person("c", "Anton Brezhnik"),
        ruling("r1", "same", &[("a", "c1"), ("b", "c1")]),
        ruling("r2", "same", &[("b", "c1"), ("c", "c1")]),
        ruling("r3", "different", &[("a", "c1"), ("c", "c1")]),
    ];
    for _ in 0..lines.len() {
        lines.rotate_left(1);
        let last = step_through(&lines).pop().unwrap();
        assert_eq!(last.entity("a", "c1"), last.entity("b", "c1"));
        assert_ne!(last.entity("a", "c1"), last.entity("c", "c1"));
    }
    let warnings = coreflow(&["run"], lines.join("\n")).stderr;
    assert!(
        warnings.contains(r#"ruling "r2" (same) contradicts ruling "r3" (different)"#),
        "{warnings}"
    );
}
