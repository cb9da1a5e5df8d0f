//! Limits on the classifier's score.
//!
//! In the name lists a name that lacks a word of another is mostly the same name. In one feed it is
//! as often a relative, a branch or a body of the same kind, and only other evidence can tell.

use super::align::{Bond, Reason};
use super::features::Rest;
use super::k; // DBG
use super::logistic::sigmoid;
use super::name::Name;
use super::spelling::UNIT;
use super::tokens::Kind;

/// The most that two names of like fullness may score.
pub fn ceiling(names: [&Name; 2], bonds: &[Bond]) -> f32 {
    let rests = [0, 1].map(|side| Rest::of(names[side], side, bonds));
    let shared = [0, 1].map(|side| {
        let words = spelt_out(bonds).flat_map(|bond| &names[side].words[bond.words[side].clone()]);
        words.filter(|word| word.kind != Kind::Epithet).count()
    });
    let shared = shared[0].max(shared[1]);
    let (fewer, more) = (rests[0].words.min(rests[1].words), rests[0].words.max(rests[1].words));
    let one_numbered = (names[0].traits.numbers == 0) != (names[1].traits.numbers == 0);
    let by_words = match (names[0].is_person, fewer, more) {
        _ if shared == 0 => 0.0,
        (false, 0, 0) if shared == 1 && bonds.iter().all(|bond| bond.reason == Reason::Meaning) => {
            let is_sure = weakest(bonds) > 3.5 && !names.iter().any(|name| name.is_acronym());
            if is_sure { k!("o_lone", 0.7) } else { 0.35 }
        }
        (true, 0, 0) if rests[0].minor > 0 && rests[1].minor > 0 => k!("p_minor", 0.45),
        (true, 0, 0) if one_numbered && shared == 1 => k!("p_num", 0.4),
        (true, 0, 1..) if shared == 1 && rests.iter().any(|rest| rest.minor > 0) => 0.3,
        (true, 0, 1..) if shared == 1 && spelt_out(bonds).count() == 1 => 0.4,
        (true, 0, 1..) => k!("p_omit", 0.85),
        (true, 1.., _) => k!("p_both", 0.3),
        (false, 0, 0) if rests[0].minor + rests[1].minor > 0 => k!("o_minor", 0.7),
        (false, 0, 1..) if shared >= 3 * more => k!("o_omit3", 0.65),
        (false, 0, 1..) if shared >= 2 * more => k!("o_omit2", 0.42),
        (false, 0, 1..) => k!("o_omit1", 0.35),
        (false, 1.., _) if shared >= 3 * more => k!("o_both3", 0.45),
        (false, 1.., _) => k!("o_both", 0.3),
        (_, 0, 0) => 1.0,
    };
    // The fewer the words, the likelier that some other name sounds as close by chance.
    let chance = if shared > 1 { k!("many_shift", -2.0) } else { k!("one_shift", 0.0) };
    by_words * sigmoid(weakest(bonds) - chance)
}

/// The name lists hold no short names to learn from, so this is a rule: all of the shorter name
/// must be in the longer, and a family name counts for more than a given name.
pub fn as_short_name(names: [&Name; 2], bonds: &[Bond]) -> f32 {
    let rests = [0, 1].map(|side| Rest::of(names[side], side, bonds));
    let size = |side: usize| (names[side].fullness(), names[side].words.len());
    let (short, long) = if size(0) <= size(1) { (0, 1) } else { (1, 0) };
    let numbers = [short, long].map(|side| names[side].traits.numbers);
    let first_is_bound = bonds.iter().any(|bond| bond.words[short].start == 0);
    if rests[short].words > 0 || !first_is_bound || numbers[0] != 0 && numbers[1] == 0 {
        return 0.0;
    }
    let words = &names[long].words;
    let family = words.iter().rposition(|word| word.kind != Kind::Epithet).unwrap_or(0);
    let holds = |at: usize| spelt_out(bonds).any(|bond| bond.words[long].contains(&at));
    let place = match (holds(family), holds(0)) {
        _ if numbers[0] != 0 => k!("s_num", 0.8),
        (true, _) if rests[short].minor > 0 && rests[long].words + rests[long].minor > 0 => 0.0,
        (true, true) if family + 1 < words.len() => k!("s_epi", 0.4),
        (true, _) => k!("s_family", 0.9),
        (false, _) if spelt_out(bonds).all(|bond| bond.words[long].start > family) => 0.3,
        (false, true) if words[0].rarity >= k!("s_rare", 50.0) as u8 => k!("s_raregiven", 0.6),
        (false, true) => k!("s_given", 0.42),
        (false, false) => k!("s_mid", 0.5),
    };
    place * sigmoid(weakest(bonds) - k!("s_shift", 0.5))
}

fn spelt_out(bonds: &[Bond]) -> impl Iterator<Item = &Bond> {
    bonds.iter().filter(|bond| bond.reason != Reason::Initial)
}

fn weakest(bonds: &[Bond]) -> f32 {
    f32::from(spelt_out(bonds).map(|bond| bond.logit).min().unwrap_or(0)) / f32::from(UNIT)
}
