//! The keys under which a name meets the names that it may match.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::model::Model;
use crate::name::{Name, NameWord};
use crate::sounds::{Writing, skeleton};
use crate::spelling::Spelt;
use crate::tokens::Kind;

/// A word of a longer name must be this rare to be sought as a name of its own.
const DISTINCTIVE: u8 = 44;
/// So few names share a word this rare that the rest of them may be spelt in any way.
const RARE: u8 = 52;

/// Within a blocking key, `Peer` meets `Peer` and `Seeks` meets `Offers`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Role {
    Peer,
    Seeks,
    Offers,
}

#[derive(Clone, Copy)]
enum Family {
    Identity,
    Letters,
    Word,
    Pair,
    Whole,
    Stem,
    Meaning,
}

type Skeletons = SmallVec<[u16; 8]>;

impl Model<'_> {
    pub fn blocking_keys(&self, name: &Name) -> Vec<(u64, Role)> {
        let mut keys = Vec::with_capacity(32);
        name.readings().for_each(|reading| self.add_keys(reading, &mut keys));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    fn add_keys(&self, name: &Name, keys: &mut Vec<(u64, Role)>) {
        let mut add = |family: Family, value: u64, role| {
            let seed = u64::from(name.seed) << 8 | family as u64;
            keys.push((xxh3_64_with_seed(&value.to_le_bytes(), seed), role));
        };
        add(Family::Identity, name.stems[usize::from(name.stems[1] != 0)].into(), Role::Peer);
        if name.is_acronym() {
            add(Family::Letters, name.letters, Role::Seeks);
        } else if !name.is_person && (2..=6).contains(&name.words.len()) {
            add(Family::Letters, name.letters, Role::Offers);
        }

        let words = telling_words(name);
        // "Senate" seeks "US Senate".
        let is_body = |word: &NameWord| {
            !word.is_country && words.len() == 2 && words.iter().any(|other| other.is_country)
        };
        let skeletons: SmallVec<[_; 4]> =
            words.iter().map(|word| self.skeletons(name, word)).collect();
        for (at, (word, own)) in words.iter().zip(&skeletons).enumerate() {
            for &skeleton in own {
                let has_epithet = words.get(1).is_some_and(|next| next.kind == Kind::Epithet);
                if at == 0 && name.is_person && name.traits.numbers != 0 {
                    // The number tells so much that the start of the name will do.
                    add(
                        Family::Whole,
                        u64::from(skeleton >> 8) ^ name.traits.numbers << 16,
                        Role::Peer,
                    );
                }
                if at == 0 && name.is_person && has_epithet {
                    add(Family::Whole, skeleton.into(), Role::Peer);
                    add(Family::Word, skeleton.into(), Role::Seeks);
                }
                if words.len() == 1 {
                    add(Family::Whole, u64::from(skeleton) ^ name.traits.numbers << 16, Role::Peer);
                    add(Family::Word, skeleton.into(), Role::Seeks);
                } else if name.is_person || at < 2 && word.rarity >= DISTINCTIVE || is_body(word) {
                    add(Family::Word, skeleton.into(), Role::Offers);
                    // Syllables garble consonants, so one word in common must do.
                    if word.writing >= Writing::Han {
                        add(Family::Word, skeleton.into(), Role::Seeks);
                    }
                }
                // All of one word and the start of another, so that either may be spelt otherwise.
                for (other, theirs) in words.iter().zip(&skeletons) {
                    if !std::ptr::eq(*word, *other) {
                        for start in theirs.iter().map(|theirs| u64::from(theirs >> 8)) {
                            add(Family::Pair, u64::from(skeleton) << 8 | start, Role::Peer);
                        }
                    }
                }
            }
        }
        // A translation stands far from its original in a block's order: Joseph and يوسف.
        if let [word] = words[..] {
            let meanings = word.meanings.into_iter().take(if name.is_person { 3 } else { 1 });
            meanings
                .filter(|id| *id != 0)
                .for_each(|id| add(Family::Meaning, id.into(), Role::Peer));
        }
        // The same words in any language and order.
        if words.len() > 1 && words.iter().all(|word| word.meanings[0] != 0) {
            let meaning =
                |word: &&NameWord| if word.kin == 0 { word.meanings[0] } else { word.kin };
            let hashes = words.iter().map(|word| xxh3_64(&meaning(word).to_le_bytes()));
            add(Family::Meaning, hashes.fold(0, u64::wrapping_add), Role::Peer);
        }
        let rare = words.iter().filter(|word| words.len() > 1 && word.rarity >= RARE);
        for word in rare {
            add(Family::Stem, xxh3_64(name.spelt(word).stem()), Role::Peer);
        }
        // Meets the same name written as one word.
        if (2..=3).contains(&name.words.len()) && words.len() > 1 {
            let joined = name.joined(0..name.words.len());
            add(Family::Word, skeleton(joined.stem(), joined.writing, 0).into(), Role::Offers);
        }
    }

    /// By each reading of the word, with and without its ending, and of what it means.
    fn skeletons(&self, name: &Name, word: &NameWord) -> Skeletons {
        let spelt = name.telling(word);
        let whole = Spelt { endings: 0, ..spelt };
        let mut all = Skeletons::new();
        let translated = !name.is_person && word.meanings[0] != 0 && word.rarity < DISTINCTIVE;
        if !translated {
            for sounds in [spelt.stem(), whole.stem(), spelt.sounds] {
                all.extend([0, 1].map(|reading| skeleton(sounds, word.writing, reading)));
            }
        }
        if spelt.prefixes & 2 != 0 && name.words.len() == 1 {
            all.push(skeleton(&spelt.sounds[1..], word.writing, 0));
        }
        let gloss = if name.describes(word) || word.start > 0 { word.glosses[0] } else { 0 };
        let meanings = [word.meanings[0], word.meanings[1], word.kin, gloss].into_iter();
        all.extend(meanings.filter(|id| *id != 0).map(|id| self.english(id).skeleton));
        all.sort_unstable();
        all.dedup();
        all
    }
}

/// Up to three words: a person's first two and last, and the rarest of anything else.
fn telling_words(name: &Name) -> SmallVec<[&NameWord; 12]> {
    let mut words: SmallVec<[_; 12]> =
        name.words.iter().filter(|word| word.kind != Kind::Initial).collect();
    if !name.is_person {
        words.retain(|word| word.kind != Kind::Epithet);
    }
    if !name.is_person {
        words.sort_by_key(|word| Reverse(word.rarity));
    } else if words.len() > 3 {
        let last = words.iter().rposition(|word| word.kind != Kind::Epithet).unwrap_or(0);
        words.swap(2, last.max(2));
    }
    words.truncate(3);
    words
}
