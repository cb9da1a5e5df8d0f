//! Which of a chain's mentions stands for it, and which spelling is best to show.

use std::cmp::Reverse;

use coreflow_core::document::{Chain, EntityType, Lang};
use smallvec::SmallVec;

use crate::display::{name_words, words};
use crate::inflection::{baseness, is_acronym};
use crate::key::NameKey;
use crate::name_table::{Spelling, spelling};
use crate::sounds::Writing;

const MOST_SPELLINGS: usize = 32;
const MOST_ALIASES: usize = 6;

/// A text and how many mentions have it.
type Spellings<'a> = SmallVec<[(&'a str, u32); 8]>;

/// The names that one document gives to one entity.
pub struct ChainNames {
    /// The fullest mention, in its base form if the chain has that.
    pub own: Spelling,
    /// The stem forms of the chain's other distinct names.
    pub aliases: SmallVec<[u64; 3]>,
}

impl ChainNames {
    /// `None` for a chain of pronouns and common nouns alone.
    pub fn of(chain: &Chain, lang: Lang) -> Option<Self> {
        let entity_type = &chain.entity_type;
        let is_person = *entity_type == EntityType::Person;
        let mut spellings = Spellings::new();
        for mention in chain.names() {
            match spellings.iter().position(|spelling| spelling.0 == mention.text) {
                Some(known) => spellings[known].1 += 1,
                None if spellings.len() < MOST_SPELLINGS => spellings.push((&mention.text, 1)),
                None => {}
            }
        }
        spellings.sort_by_key(|spelling| Reverse(spelling.1));
        if is_person && spellings.len() > 2 {
            drop_second_person(&mut spellings);
        }
        let own = fullest(&spellings, is_person, lang)?;
        let own = spelling(own, entity_type, lang);
        let mut aliases = SmallVec::new();
        for (text, _) in spellings.iter().filter(|other| other.0 != own.written()) {
            let other = spelling(text, entity_type, lang);
            let form = other.stem_form();
            let is_new = form != own.stem_form() && !aliases.contains(&form);
            if is_new && other.is_readable() && aliases.len() < MOST_ALIASES {
                aliases.push(form);
            }
        }
        Some(Self { own, aliases })
    }
}

/// A span that runs over two full names draws the mentions of both people into one chain. The chain
/// then stands for the one who is named more often, and the other's names are no aliases.
fn drop_second_person(spellings: &mut Spellings) {
    let halves = |joined: &str| {
        let mut full_names = spellings.iter().filter(|(text, _)| text.contains(' '));
        full_names.find_map(|&(first, _)| {
            let second = joined.strip_prefix(first)?.trim_start_matches([' ', ',']);
            let second =
                spellings.iter().find(|(text, _)| *text == second && text.contains(' '))?;
            Some([first, second.0])
        })
    };
    let Some(halves) = spellings.iter().find_map(|(text, _)| halves(text)) else { return };
    let uses = |half: &&str| -> u32 {
        spellings.iter().filter(|(text, _)| half.contains(text)).map(|(_, uses)| uses).sum()
    };
    let Some(kept) = halves.into_iter().rev().max_by_key(uses) else { return };
    spellings.retain(|(text, _)| kept.contains(*text));
}

/// Of spellings sorted by their uses. Each test is asked only where the cheaper ones leave a tie.
fn fullest<'a>(spellings: &[(&'a str, u32)], is_person: bool, lang: Lang) -> Option<&'a str> {
    let mut texts: SmallVec<[_; 8]> = spellings.iter().map(|spelling| spelling.0).collect();
    let is_latin = |text: &str| Writing::of_word(text) == Writing::Latin;
    let is_syllabic = texts.iter().any(|text| Writing::of_word(text) >= Writing::Han);
    let tests: [&dyn Fn(&str) -> usize; 4] = [
        // Syllables garble a foreign name, so its own spelling beside them says more.
        &|text| usize::from(is_person && is_syllabic && text.contains(' ') && is_latin(text)),
        &|text| {
            words(text).take(2).count()
                + usize::from(!is_acronym(text)) * 2 * words(text).take(1).count()
        },
        &|text| if is_person { name_words(text, lang).min(3) } else { 0 },
        &|text| baseness(words(text), is_person, lang).into(),
    ];
    for test in tests {
        if texts.len() > 1 {
            let mut marks: SmallVec<[_; 8]> = texts.iter().rev().map(|text| test(text)).collect();
            let best = marks.iter().copied().max();
            texts.retain(|_| marks.pop() == best);
        }
    }
    texts.first().copied()
}

/// Of several inflections of one name, the one to compare with other names: the base form, with
/// capitals and without breaks. How often each is used plays no part, so that the choice seldom changes.
pub fn usual_spelling<'a>(keys: impl Iterator<Item = &'a Spelling>) -> Option<&'a Spelling> {
    let merit = |key: &NameKey| {
        let text = key.text();
        let is_capitalised =
            !text.starts_with(char::is_lowercase) && text.contains(char::is_lowercase);
        (baseness(words(text), key.is_person(), key.lang()), is_capitalised, Reverse(text.len()))
    };
    keys.reduce(|best, next| {
        let is_better = next != best && (merit(next), next.key()) > (merit(best), best.key());
        if is_better { next } else { best }
    })
}
