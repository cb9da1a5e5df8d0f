//! Limits on the classifier's score.
//!
//! In the name lists a name that lacks a word of another is mostly the same name. In one feed it is
//! as often a relative, a branch or a body of the same kind, and only other evidence can tell.
//! Against the default `accept` of 0.5, a limit just under it lets close contexts decide, and a low
//! one needs an alias.

use super::align::{Bond, Reason};
use super::features::Rest;
use super::logistic::sigmoid;
use super::model::UNSEEN;
use super::name::Name;
use super::spelling::UNIT;
use super::tokens::Kind;

/// The most that two names of like fullness may score.
pub fn ceiling(names: [&Name; 2], bonds: &[Bond]) -> f32 {
    let overlap = Overlap::of(names, bonds);
    let by_words = match overlap.shared {
        0 => 0.0,
        _ if names[0].is_person => overlap.of_persons(),
        _ => overlap.of_things(),
    };
    by_words * sigmoid(overlap.margin()) * grade(bonds)
}

/// What two aligned names have in common, and what is left of each.
struct Overlap<'a> {
    names: [&'a Name; 2],
    bonds: &'a [Bond],
    /// The one with fewer words first.
    rests: [Rest; 2],
    /// The number of paired words, but for initials and epithets.
    shared: usize,
}

impl<'a> Overlap<'a> {
    fn of(names: [&'a Name; 2], bonds: &'a [Bond]) -> Self {
        let mut rests = [0, 1].map(|side| Rest::of(names[side], side, bonds));
        rests.sort_by_key(|rest| (rest.words, rest.minor));
        let shared = [0, 1].map(|side| {
            let words =
                spelt_out(bonds).flat_map(|bond| &names[side].words[bond.words[side].clone()]);
            words.filter(|word| word.kind != Kind::Epithet).count()
        });
        Self { names, bonds, rests, shared: shared[0].max(shared[1]) }
    }

    fn is_translation(&self) -> bool {
        self.names[0].lang != self.names[1].lang
    }

    fn of_persons(&self) -> f32 {
        let [less, more] = &self.rests;
        let one_word = spelt_out(self.bonds).count() == 1 && self.shared == 1;
        let numbered = self.names.map(|name| name.traits.numbers != 0);
        match (less.words, more.words) {
            (0, 0) if less.minor + more.minor == 0 && (numbered[0] == numbered[1] || !one_word) => {
                1.0
            }
            // Rulers and saints have other epithets in other languages.
            (0, _)
                if one_word
                    && self.is_translation()
                    && self.names.iter().any(|name| name.has_epithet()) =>
            {
                ramp(evidence(self.names, self.bonds), 30.0, 80.0, 0.25, 0.7)
            }
            (0, 0) if one_word && numbered[0] != numbered[1] => 0.4,
            (0, 0) if less.minor > 0 && one_word => 0.35,
            (0, 0) if less.minor > 0 && self.is_translation() => 0.65,
            (0, 0) if less.minor > 0 => 0.45,
            (0, 0) => 0.8,
            (0, _) if self.shared == 1 && less.minor + more.minor > 0 => 0.3,
            (0, _) if self.shared == 1 && !one_word => 0.5,
            (0, _) if numbered[0] != numbered[1] => 0.5,
            (0, _) if one_word => 0.4,
            (0, _) => 0.85,
            _ if self.is_translation() && self.rests_are_plain_words() => {
                ramp(evidence(self.names, self.bonds), 40.0, 70.0, 0.3, 0.6)
            }
            _ => 0.3,
        }
    }

    /// Whether all that is left of one name is words of its language, which the other may have put
    /// otherwise: "Mad Orvel" and "Orvel el Chiflado".
    fn rests_are_plain_words(&self) -> bool {
        (0..2).any(|side| {
            let is_free = |at: &usize| !self.bonds.iter().any(|bond| bond.words[side].contains(at));
            let name = self.names[side];
            (0..name.words.len()).filter(is_free).all(|at| name.describes(&name.words[at]))
        })
    }

    fn of_things(&self) -> f32 {
        let ([less, more], shared) = (&self.rests, self.shared);
        let by_meaning = self.bonds.iter().all(|bond| bond.reason == Reason::Meaning);
        let rarest = spelt_out(self.bonds).map(|bond| rarity(self.names, bond)).fold(0.0, f32::max);
        match (less.words, more.words) {
            (0, 0) if shared == 1 && by_meaning => {
                let is_sure =
                    weakest(self.bonds) > 3.5 && !self.names.iter().any(|name| name.is_acronym());
                if is_sure { 0.7 } else { 0.35 }
            }
            (0, 0) if less.minor > 0 && !self.is_translation() => 0.4,
            (0, 0) if less.minor + more.minor > 0 => 0.7,
            (0, 0) => 1.0,
            // Common words before a rare one say what it is; after it, they name a branch.
            (0, _) if !more.last && rarest >= 50.0 && more.rarest * f32::from(UNSEEN) < 44.0 => {
                0.55
            }
            (0, omitted) if shared >= 3 * omitted => 0.65,
            (0, omitted) if shared >= 2 * omitted => 0.44,
            (0, _) => 0.35,
            (_, differing) if shared >= 3 * differing && self.is_translation() => 0.45,
            (_, differing) if shared >= 3 * differing => 0.35,
            _ => 0.3,
        }
    }

    /// The logit that the least alike of the paired words are not alike by chance.
    ///
    /// Thousands of people share a common given name, and some of their family names will sound
    /// close. So the rest of the name must be rare before a doubtful word is believed.
    fn margin(&self) -> f32 {
        let Some(weak) = spelt_out(self.bonds).min_by_key(|bond| bond.logit) else { return 0.0 };
        let others = evidence(self.names, self.bonds) - rarity(self.names, weak);
        let is_lone = spelt_out(self.bonds).count() == 1 && self.names[0].traits.numbers == 0;
        let crossed =
            self.bonds.windows(2).any(|two| two[0].words[1].start > two[1].words[1].start);
        let chance = match self.names[0].is_person {
            _ if is_lone && self.names.iter().any(|name| name.has_epithet()) => 0.5,
            _ if is_lone => 1.2,
            true if crossed && !self.is_translation() => 1.0,
            true => ramp(others, 24.0, 56.0, 0.0, -2.5),
            false => -1.5,
        };
        let one_language = !self.is_translation() && weak.reason != Reason::Meaning && !is_lone;
        let respelt = if one_language { ramp(others, 24.0, 56.0, 1.0, 0.0) } else { 0.0 };
        weakest(self.bonds) - chance - respelt
    }
}

/// From `start` to `end`, as `value` goes from `low` to `high`.
fn ramp(value: f32, low: f32, high: f32, start: f32, end: f32) -> f32 {
    start + (end - start) * ((value - low) / (high - low)).clamp(0.0, 1.0)
}

/// That of the commoner side of a bond.
fn rarity(names: [&Name; 2], bond: &Bond) -> f32 {
    let of_side = |side: usize| {
        names[side].words[bond.words[side].clone()]
            .iter()
            .map(|word| f32::from(word.rarity))
            .sum::<f32>()
    };
    of_side(0).min(of_side(1))
}

/// The rarity of all that the names share.
fn evidence(names: [&Name; 2], bonds: &[Bond]) -> f32 {
    let shares_number = names[0].traits.numbers & names[1].traits.numbers != 0;
    let words: f32 = spelt_out(bonds).map(|bond| rarity(names, bond)).sum();
    words + if shares_number { 36.0 } else { 0.0 }
}

/// The name lists hold no short names to learn from, so this is a rule: all of the shorter name
/// must be in the longer, and a family name counts for more than a given name.
pub fn as_short_name(names: [&Name; 2], bonds: &[Bond]) -> f32 {
    let rests = [0, 1].map(|side| Rest::of(names[side], side, bonds));
    let size = |side: usize| (names[side].fullness(), names[side].words.len());
    let (short, long) = if size(0) <= size(1) { (0, 1) } else { (1, 0) };
    let numbers = [short, long].map(|side| names[side].traits.numbers);
    let first_is_bound = bonds.iter().any(|bond| bond.words[short].start == 0);
    let words = &names[long].words;
    let has_epithet = words.get(1).is_some_and(|word| word.kind == Kind::Epithet);
    if rests[short].words > 0
        || !first_is_bound
        || numbers[0] != 0 && numbers[1] == 0 && !has_epithet
    {
        return 0.0;
    }
    let family = words.iter().rposition(|word| word.kind != Kind::Epithet).unwrap_or(0);
    let holds = |at: usize| spelt_out(bonds).any(|bond| bond.words[long].contains(&at));
    let place = match (holds(family), holds(0)) {
        _ if numbers[0] != 0 && numbers[1] != 0 => 0.8,
        (true, _) if rests[short].minor > 0 && rests[long].words + rests[long].minor > 0 => 0.0,
        (true, true) if family + 1 < words.len() => {
            ramp(evidence(names, bonds), 30.0, 60.0, 0.35, 0.8)
        }
        (true, _) => ramp(f32::from(words[family].rarity), 32.0, 56.0, 0.8, 0.9),
        (false, _) if spelt_out(bonds).all(|bond| bond.words[long].start > family) => 0.3,
        (false, true) if words[0].rarity >= 50 => 0.55,
        (false, true) => 0.42,
        (false, false) => 0.5,
    };
    let chance = if numbers[0] & numbers[1] != 0 { -1.5 } else { 0.5 };
    place * sigmoid(weakest(bonds) - chance) * grade(bonds)
}

/// A little less than 1 for words that are merely alike, so that the closer of two likely names wins.
fn grade(bonds: &[Bond]) -> f32 {
    ramp(weakest(bonds), 0.0, 5.0, 0.9, 1.0)
}

fn spelt_out(bonds: &[Bond]) -> impl Iterator<Item = &Bond> {
    bonds.iter().filter(|bond| bond.reason != Reason::Initial)
}

fn weakest(bonds: &[Bond]) -> f32 {
    f32::from(spelt_out(bonds).map(|bond| bond.logit).min().unwrap_or(0)) / f32::from(UNIT)
}
