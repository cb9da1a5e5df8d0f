//! Which of a chain's mentions stands for it, and which spelling is best to show.

use std::borrow::Cow;
use std::cmp::Reverse;

use coreflow_core::document::{Chain, EntityType, Lang};
use smallvec::SmallVec;

use crate::inflection::{baseness, is_acronym};
use crate::key::{NameKey, is_plain_letter, stem_form_of, tidy};
use crate::sounds::Writing;
use crate::vocabulary::{Part, Roles};

const MOST_SPELLINGS: usize = 32;
const MOST_ALIASES: usize = 6;

/// A text and how many mentions have it.
type Spellings<'a> = SmallVec<[(&'a str, u32); 8]>;

/// The names that one document gives to one entity.
pub struct ChainNames<'a> {
    /// The fullest mention, in its base form if the chain has that.
    pub own: &'a str,
    pub key: NameKey,
    /// The stem forms of the chain's other distinct names.
    pub aliases: SmallVec<[u64; 3]>,
}

impl<'a> ChainNames<'a> {
    /// `None` for a chain of pronouns and common nouns alone.
    pub fn of(chain: &'a Chain, lang: Lang) -> Option<Self> {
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
        let key = NameKey::new(own, entity_type, lang);
        let mut aliases = SmallVec::new();
        if spellings.len() > 1 {
            let own_form = key.stem_form();
            let others = spellings.iter().filter(|other| other.0 != own).map(|other| tidy(other.0));
            let others = others.filter(|text| !text.is_empty());
            for form in others.map(|text| stem_form_of(&text, entity_type, lang)) {
                if aliases.len() < MOST_ALIASES && !aliases.contains(&form) && form != own_form {
                    aliases.push(form);
                }
            }
        }
        Some(Self { own, key, aliases })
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
pub fn usual_spelling<'a>(keys: impl Iterator<Item = &'a NameKey>) -> Option<&'a NameKey> {
    let merit = |key: &NameKey| {
        let text = key.text();
        let is_capitalised =
            !text.starts_with(char::is_lowercase) && text.contains(char::is_lowercase);
        (baseness(words(text), key.is_person(), key.lang()), is_capitalised, Reverse(text.len()))
    };
    keys.reduce(|best, next| {
        let is_better = next != best && (merit(next), next) > (merit(best), best);
        if is_better { next } else { best }
    })
}

/// How well a spelling serves as an entity's display name. Eight more are worth twice the uses.
pub fn display_quality(text: &str, entity_type: &EntityType, lang: Lang) -> u8 {
    let is_person = *entity_type == EntityType::Person;
    // A longer name of a body may be a unit's or a slip, so it has to be nearly as usual as the acronym.
    let fullness = match name_words(text, lang) {
        _ if !is_person => 8 * u8::from(!is_acronym(text)),
        0 | 1 => 0,
        _ => 64,
    };
    let starts_well = words(text).next().is_some_and(|word| is_name_word(word, lang));
    let is_bare = !is_person || starts_well && !is_acronym(text);
    let is_clean = printable(text) == text && !text.ends_with("'s") && !text.ends_with("’s");
    fullness
        + 6 * baseness(words(text), is_person, lang)
        + 16 * (u8::from(is_bare) + u8::from(is_clean))
}

/// A name on one line, without invisible characters, without a quotation mark or bracket that lacks its
/// partner, and without marks at its ends that belong to the sentence.
pub fn printable(text: &str) -> Cow<'_, str> {
    const PAIRED: [&[char]; 6] = [
        &['"', '“', '”', '„'],
        &['«', '»'],
        &['(', ')', '（', '）'],
        &['[', ']'],
        &['《', '》'],
        &['「', '」'],
    ];
    if text.split(' ').all(|word| !word.is_empty() && word.chars().all(is_plain_letter)) {
        return text.into();
    }
    let is_stray = |letter: char| {
        let lacks_partner =
            |marks: &&[char]| marks.contains(&letter) && text.matches(*marks).count() % 2 == 1;
        matches!(
            letter,
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}'
        ) || PAIRED.iter().any(lacks_partner)
    };
    let visible = text.replace(is_stray, "");
    let line = visible.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.trim_matches([' ', ',', ';', ':', '-', '–', '—', '/', '|', '،']) {
        "" => text.into(),
        clean => clean.to_owned().into(),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|letter: char| letter.is_whitespace() || matches!(letter, '·' | '・'));
    parts
        .map(|word| {
            word.trim_matches(|letter: char| !is_plain_letter(letter) && !letter.is_alphanumeric())
        })
        .filter(|word| !word.is_empty())
}

fn name_words(text: &str, lang: Lang) -> usize {
    words(text).filter(|word| is_name_word(word, lang)).count()
}

/// Neither a title, an initial nor a word in lower case.
fn is_name_word(word: &str, lang: Lang) -> bool {
    let is_title = |roles: Roles| {
        (roles.has(Part::Title) || roles.has(Part::Office)) && !roles.has(Part::GivenName)
    };
    word.chars().nth(1).is_some()
        && !word.starts_with(char::is_lowercase)
        && !is_title(Roles::of(&word.to_lowercase(), lang))
}
