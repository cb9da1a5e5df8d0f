//! The keys under which a name meets the names that it may match.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::model::Model;
use crate::name::{COMMON_WORD, Name, NameWord, RARE_WORD};
use crate::signature::{Signature, WordSignature};
use crate::sounds::{Writing, skeleton};
use crate::spelling::Spelt;
use crate::tokens::Kind;

/// Within a blocking key, `Peer` meets `Peer` and `Seeks` meets `Offers`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Role {
    Peer,
    Seeks,
    Offers,
}

#[derive(Clone, Copy)]
pub struct BlockingKey {
    pub key: u64,
    pub role: Role,
    /// Two names under one key are worth comparing only if these fit.
    pub signature: Signature,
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

/// Distinct, the likeliest first.
type Skeletons = SmallVec<[(u16, WordSignature); 8]>;

/// Gathers the keys of one reading of a name.
struct Keys<'a> {
    seed: u32,
    found: &'a mut Vec<BlockingKey>,
}

impl Keys<'_> {
    fn add(&mut self, family: Family, value: u64, role: Role) {
        self.add_signed(family, value, role, Signature::default());
    }

    fn add_signed(&mut self, family: Family, value: u64, role: Role, signature: Signature) {
        let seed = u64::from(self.seed) << 8 | family as u64;
        let key = xxh3_64_with_seed(&value.to_le_bytes(), seed);
        self.found.push(BlockingKey { key, role, signature });
    }
}

impl Model<'_> {
    pub fn blocking_keys(&self, name: &Name) -> Vec<BlockingKey> {
        let mut found = Vec::with_capacity(32);
        for reading in name.readings() {
            let keys = &mut Keys { seed: reading.seed, found: &mut found };
            let words = telling_words(reading);
            add_whole_keys(reading, &words, keys);
            self.add_word_keys(reading, &words, keys);
        }
        found.sort_by_key(|it| (it.key, it.role));
        found.dedup_by(|repeat, first| {
            let is_repeat = (repeat.key, repeat.role) == (first.key, first.role);
            is_repeat.then(|| first.signature.widen(repeat.signature)).is_some()
        });
        found
    }

    fn add_word_keys(&self, name: &Name, words: &[&NameWord], keys: &mut Keys) {
        // "Senate" seeks "US Senate".
        let is_body = |word: &NameWord| {
            !word.is_country && words.len() == 2 && words.iter().any(|other| other.is_country)
        };
        let numbers = name.traits.numbers << 16;
        let has_epithet = words.get(1).is_some_and(|next| next.kind == Kind::Epithet);
        let skeletons: SmallVec<[_; 4]> =
            words.iter().map(|word| self.skeletons(name, word)).collect();
        for (at, (word, own)) in words.iter().zip(&skeletons).enumerate() {
            for &(skeleton, signature) in own {
                let (skeleton, alone) =
                    (u64::from(skeleton), Signature([signature, WordSignature::default()]));
                if at == 0 && name.is_person && numbers != 0 {
                    // The number tells so much that the start of the name will do.
                    keys.add(Family::Whole, skeleton >> 8 ^ numbers, Role::Peer);
                }
                if at == 0 && name.is_person && has_epithet {
                    keys.add_signed(Family::Whole, skeleton, Role::Peer, alone);
                    keys.add_signed(Family::Word, skeleton, Role::Seeks, alone);
                }
                if words.len() == 1 {
                    keys.add_signed(Family::Whole, skeleton ^ numbers, Role::Peer, alone);
                    keys.add_signed(Family::Word, skeleton, Role::Seeks, alone);
                } else if name.is_person || at < 2 && word.rarity >= COMMON_WORD || is_body(word) {
                    keys.add_signed(Family::Word, skeleton, Role::Offers, alone);
                    // Syllables garble consonants, so one word in common must do.
                    if word.writing >= Writing::Han {
                        keys.add(Family::Word, skeleton, Role::Seeks);
                    }
                }
                // All of one word and the start of another, so that either may be spelt otherwise.
                let others = skeletons.iter().enumerate().filter(|(other, _)| *other != at);
                for &(theirs, their_signature) in others.flat_map(|(_, theirs)| theirs) {
                    let value = skeleton << 8 | u64::from(theirs >> 8);
                    let both = Signature([signature, their_signature]);
                    keys.add_signed(Family::Pair, value, Role::Peer, both);
                }
            }
        }
    }

    /// By each reading of the word, with and without its ending, and of what it means.
    fn skeletons(&self, name: &Name, word: &NameWord) -> Skeletons {
        let spelt = name.telling(word);
        let (whole, signature) = (Spelt { endings: 0, ..spelt }, WordSignature::of(spelt));
        let mut all = Skeletons::new();
        let mut add = |skeleton: u16, meaning: u16| {
            if all.iter().all(|other| other.0 != skeleton) {
                let kin = self.english(meaning).kin;
                all.push((skeleton, signature.meaning(if kin == 0 { meaning } else { kin })));
            }
        };
        let gloss = if name.describes(word) || word.start > 0 { word.glosses[0] } else { 0 };
        let meanings = [word.meanings[0], word.meanings[1], word.kin, gloss].into_iter();
        meanings.filter(|id| *id != 0).for_each(|id| add(self.english(id).skeleton, id));
        let translated = !name.is_person && word.meanings[0] != 0 && word.rarity < COMMON_WORD;
        if !translated {
            let mut cuts = SmallVec::from_buf([spelt.stem(), whole.stem(), spelt.sounds]);
            cuts.dedup();
            for (sounds, reading) in cuts.into_iter().flat_map(|sounds| [(sounds, 0), (sounds, 1)])
            {
                add(skeleton(sounds, word.writing, reading), word.meanings[0]);
            }
        }
        if spelt.prefixes & 2 != 0 && name.words.len() == 1 {
            add(skeleton(&spelt.sounds[1..], word.writing, 0), word.meanings[0]);
        }
        all
    }
}

fn add_whole_keys(name: &Name, words: &[&NameWord], keys: &mut Keys) {
    keys.add(Family::Identity, name.stems[usize::from(name.stems[1] != 0)].into(), Role::Peer);
    if name.is_acronym() {
        keys.add(Family::Letters, name.letters, Role::Seeks);
    } else if !name.is_person && (2..=6).contains(&name.words.len()) {
        keys.add(Family::Letters, name.letters, Role::Offers);
    }
    // A translation stands far from its original in a block's order: Joseph and يوسف.
    if let [word] = words {
        let meanings = word.meanings.into_iter().take(if name.is_person { 3 } else { 1 });
        for id in meanings.filter(|id| *id != 0) {
            keys.add(Family::Meaning, id.into(), Role::Peer);
        }
    }
    if words.len() < 2 {
        return;
    }
    // The same words in any language and order.
    if words.iter().all(|word| word.meanings[0] != 0) {
        let meaning = |word: &&NameWord| if word.kin == 0 { word.meanings[0] } else { word.kin };
        let hashes = words.iter().map(|word| xxh3_64(&meaning(word).to_le_bytes()));
        keys.add(Family::Meaning, hashes.fold(0, u64::wrapping_add), Role::Peer);
    }
    // So few names share a rare word that the rest of them may be spelt in any way.
    for word in words.iter().filter(|word| word.rarity >= RARE_WORD) {
        keys.add(Family::Stem, xxh3_64(name.spelt(word).stem()), Role::Peer);
    }
    // Meets the same name written as one word.
    if name.words.len() <= 3 {
        let joined = name.joined(0..name.words.len());
        let signature = Signature([WordSignature::of(joined), WordSignature::default()]);
        let skeleton = skeleton(joined.stem(), joined.writing, 0);
        keys.add_signed(Family::Word, skeleton.into(), Role::Offers, signature);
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
