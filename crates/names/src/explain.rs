//! Why two names got their verdict, for a person to read.

use serde::Serialize;

use crate::align::Reason;
use crate::analyse::tokens_of;
use crate::compare::{Relation, Verdict};
use crate::key::NameKey;
use crate::logistic::sigmoid;
use crate::matcher::Matcher;
use crate::name::Name;
use crate::spelling::UNIT;

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub verdict: Verdict,
    pub aligned: Vec<AlignedWords>,
    /// Each name's words that have no partner.
    pub unaligned: [Vec<String>; 2],
}

/// Words as the names spell them.
#[derive(Debug, Serialize)]
pub struct AlignedWords {
    pub words: [String; 2],
    /// From 0 to 1.
    pub score: f32,
    pub reason: Reason,
}

impl Matcher {
    pub fn explain(&self, keys: [&NameKey; 2]) -> Explanation {
        let names = keys.map(|key| self.analyse(key));
        let [one, other] = &names;
        let verdict = self.compare(one, other);
        let whole = |reason| {
            let words = keys.map(|key| key.text().to_owned());
            let aligned =
                vec![AlignedWords { words, score: f32::from(verdict.score()) / 1000.0, reason }];
            Explanation { verdict, aligned, unaligned: Default::default() }
        };
        let is_own = |name: &&Name| names.contains(name);
        let mut pairs = match self.model.relate(one, other) {
            Relation::Initials { .. } => return whole(Reason::Acronym),
            Relation::Aligned(used, pairs) if used.iter().all(is_own) => pairs,
            Relation::Aligned(used, _) if verdict.score() > 0 => {
                let is_listed = used.iter().any(|name| name.is_listed);
                return whole(if is_listed { Reason::Listed } else { Reason::Sound });
            }
            _ => self.model.align(one.min(other), one.max(other)),
        };
        if other < one {
            pairs.iter_mut().for_each(|pair| pair.words.reverse());
        }
        let written = [0, 1].map(|side| self.written_words(keys[side], &names[side]));
        let aligned = pairs.iter().map(|pair| AlignedWords {
            words: [0, 1].map(|side| written[side][pair.words[side].clone()].join(" ")),
            score: sigmoid(f32::from(pair.logit) / f32::from(UNIT)),
            reason: pair.reason,
        });
        let unaligned = [0, 1].map(|side| {
            let is_free = |at: &usize| !pairs.iter().any(|pair| pair.words[side].contains(at));
            (0..written[side].len()).filter(is_free).map(|at| written[side][at].clone()).collect()
        });
        Explanation { verdict, aligned: aligned.collect(), unaligned }
    }

    /// The text of each of a name's words: with its capitals, if it stands so in the key.
    fn written_words(&self, key: &NameKey, name: &Name) -> Vec<String> {
        let as_written = |lower: &str| {
            let mut starts = key.text().char_indices().map(|(start, _)| start);
            let found = starts.find_map(|start| {
                key.text().get(start..start + lower.len()).filter(|it| it.to_lowercase() == lower)
            });
            found.unwrap_or(lower).to_owned()
        };
        let (mut words, mut sound) = (vec![Vec::new(); name.words.len()], 0);
        for reading in self.model.read(tokens_of(key).words, key.is_person()) {
            let at = name.words.iter().rposition(|word| usize::from(word.start) <= sound);
            at.into_iter().for_each(|at| words[at].push(as_written(&reading.token.lower)));
            sound += reading.sounds.len();
        }
        words.iter().map(|parts| parts.join(" ")).collect()
    }
}
