//! An entity's spellings, and the one that it is shown by.

use coreflow_core::document::Lang;
use coreflow_core::interned::Internable;
use coreflow_core::text::Script;
use coreflow_names::Spelling;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

/// What it adds to a name's quality that an English article has it, or that it is in Latin letters.
/// Eight are worth twice the uses.
const IN_ENGLISH: u32 = 56;
const IN_LATIN_LETTERS: u32 = 16;

/// The distinct names of an entity's chains in each language. Those written alike are side by side.
#[derive(Clone, Default)]
pub struct Variants(SmallVec<[Variant; 1]>);

#[derive(Clone)]
pub struct Variant {
    pub spelling: Spelling,
    /// Of the name as written.
    hash: u32,
    pub chains: u32,
}

impl Variants {
    pub(crate) fn add(&mut self, spelling: &Spelling) {
        match self.find(spelling) {
            Ok(position) => self.0[position].chains += 1,
            Err(position) => {
                let (spelling, hash) = (spelling.clone(), hash_of(spelling));
                self.0.insert(position, Variant { spelling, hash, chains: 1 });
            }
        }
    }

    pub(crate) fn remove(&mut self, spelling: &Spelling) {
        if let Ok(position) = self.find(spelling) {
            self.0[position].chains -= 1;
            if self.0[position].chains == 0 {
                self.0.remove(position);
            }
        }
    }

    pub fn all(&self) -> &[Variant] {
        &self.0
    }

    /// The best formed name, unless it is far rarer than another. Uses count by powers of two, so
    /// that two names seldom take turns. More readers know English than any other language.
    pub(crate) fn best(&self) -> Option<&Spelling> {
        if let [only] = self.all() {
            return Some(&only.spelling);
        }
        let merit = |alike: &&[Variant]| {
            let chains: u32 = alike.iter().map(|variant| variant.chains).sum();
            let spellings = alike.iter().map(|variant| &variant.spelling);
            let quality = spellings.clone().map(|it| it.quality()).max().unwrap_or(0);
            // A name in another script is only quoted by an English article.
            let is_english = spellings.clone().any(|it| it.lang() == Lang::ENGLISH);
            let by_letters = match is_latin(&alike[0].spelling) {
                true => IN_LATIN_LETTERS + IN_ENGLISH * u32::from(is_english),
                false => 0,
            };
            let merit = u32::from(quality) + 8 * chains.ilog2() + by_letters;
            (merit, chains, std::cmp::Reverse(alike[0].spelling.written().len()))
        };
        let best =
            &self.0.chunk_by(|one, other| one.hash == other.hash).max_by_key(merit)?[0].spelling;
        if best.is_person() || best.lang() == Lang::ENGLISH || !best.written().contains(' ') {
            return Some(best);
        }
        // Among the inflections of a body's name of several words, the base form may be far rarer.
        let inflections = self.0.iter().filter(|it| it.spelling.stem_form() == best.stem_form());
        let merit = |it: &&Variant| {
            (3 * u32::from(it.spelling.quality()) + 8 * it.chains.ilog2(), it.chains)
        };
        Some(&inflections.max_by_key(merit)?.spelling)
    }

    fn find(&self, spelling: &Spelling) -> Result<usize, usize> {
        let hash = hash_of(spelling);
        self.0.binary_search_by(|variant| {
            let by_rest = || variant.spelling.content_hash().cmp(&spelling.content_hash());
            variant.hash.cmp(&hash).then_with(by_rest)
        })
    }
}

fn hash_of(spelling: &Spelling) -> u32 {
    xxh3_64(spelling.written().as_bytes()) as u32
}

pub(crate) fn is_latin(spelling: &Spelling) -> bool {
    spelling.script() == Some(Script::Latin)
}
