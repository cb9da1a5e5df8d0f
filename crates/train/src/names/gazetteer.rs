//! Builds the gazetteer from name lists, lexicons, and lists of places and of Japanese readings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::languages;
use coreflow_core::static_table::{Check16, Check32, StaticTable};
use coreflow_core::table::Table;
use coreflow_core::text::Clitics;
use coreflow_names::analyse::{readings_of, tokens_of};
use coreflow_names::gazetteer::{
    Entry, FORMAT, Gazetteer, alias_key, body_key, body_kind, given_name_key, name_key,
    spelling_key,
};
use coreflow_names::latin::{capitalised, hepburn, written_words};
use coreflow_names::places::{place_key, runs_together};
use coreflow_names::reading::Reading;
use coreflow_names::sounds::Writing;
use coreflow_names::tokens::{Kind, Token};
use coreflow_names::vocabulary::{FILE, Part, english_root, variants};
use coreflow_names::{Country, NameKey};
use hashbrown::{HashMap, HashSet};

use super::lists::{Translation, read_lists};
use super::words::english_skeleton;

/// A name's English name is kept only for an entity that the lists have in so many languages.
const WELL_KNOWN: usize = 3;
/// In so many languages, an entity is known well enough to go by the initials of its name.
const VERY_WELL_KNOWN: usize = 12;

/// For each key, the weight of each value that was proposed for it.
struct Votes<Value>(BTreeMap<u64, BTreeMap<Value, u32>>);

impl<Value: Ord> Votes<Value> {
    fn new() -> Self {
        Self(BTreeMap::new())
    }

    fn cast(&mut self, key: u64, value: Value, weight: u32) {
        *self.0.entry(key).or_default().entry(value).or_default() += weight;
    }

    /// The values that have more than `share` per cent of their key's votes, and at least `least`.
    fn winners(self, share: u32, least: u32) -> impl Iterator<Item = (u64, Value)> {
        self.0.into_iter().filter_map(move |(key, votes)| {
            let all: u32 = votes.values().sum();
            let (value, most) = votes.into_iter().max_by_key(|(_, weight)| *weight)?;
            (most >= least && 100 * most > share * all).then_some((key, value))
        })
    }
}

/// `extra` is a folder from `models/gazetteer_lists.py`.
pub fn train(
    names: &[Translation],
    lexicon: &[Translation],
    extra: &Path,
    out: &Path,
) -> Result<()> {
    let regions = read_lists(extra, "name")?;
    let bodies = rows(&extra.join("bodies.tsv"), ["id", "lang", "name", "main", "weight"])?;
    let aliases = aliases(&bodies)?;
    let mut entries =
        english_names(names, lexicon, &regions, acronyms(&extra.join("acronyms.tsv"))?);
    // A translation leads on to the name that the English one is an alias of.
    for (_, english) in &mut entries {
        let key = read(&NameKey::new(english, &EntityType::Organisation, Lang::ENGLISH)).1;
        aliases.get(&key).into_iter().for_each(|main| english.clone_from(main));
    }
    let translated: HashMap<_, _> = entries.iter().cloned().collect();
    let aliases = aliases.into_iter().filter(|(key, main)| translated.get(key) != Some(main));
    entries.extend(aliases.map(|(key, main)| (alias_key(key), main)));
    entries.extend(country_names(&extra.join("countries.tsv"))?);
    entries.extend(latin_spellings(names));
    entries.extend(japanese_readings(&extra.join("readings.tsv"))?);
    let (mut texts, mut starts) = (String::new(), HashMap::new());
    let entries = entries.into_iter().map(|(key, text)| {
        let start = *starts.entry(text).or_insert_with_key(|text| {
            texts.extend([text, "\n"]);
            (texts.len() - text.len() - 1) as u32
        });
        let [a, b, c, _] = start.to_le_bytes();
        (key, [a, b, c])
    });
    let text_starts = StaticTable::<Check32, 3>::build(entries.collect::<Vec<_>>());

    let mut numbers = places(&extra.join("places.tsv"), names, lexicon, &regions)?;
    numbers.extend(given_shares(names));
    let english =
        bodies.iter().filter(|[_, lang, ..]| lang == "en").map(|[_, _, name, ..]| &**name);
    let english =
        english.chain(names.iter().filter(|it| !it.is_person()).map(|it| it.english.text()));
    numbers.extend(national_bodies(english.collect()).map(|key| (key, 1)));
    let numbers =
        StaticTable::<Check32, 1>::build(numbers.into_iter().map(|(key, it)| (key, [it])));
    let (text_starts, numbers) = (StaticTable::new(&text_starts), StaticTable::new(&numbers));
    let spellings = spellings(&extra.join("spellings.tsv"))?;
    let spellings = StaticTable::new(&spellings);
    FORMAT.write(&Gazetteer { text_starts, texts: texts.as_bytes(), numbers, spellings }, out)
}

fn read(key: &NameKey) -> (Vec<Reading>, u64) {
    let tokens = tokens_of(key);
    let words = readings_of(tokens.words, key.is_person());
    let lang = words.first().map_or(key.lang(), |word| word.token.lang);
    let hash = name_key(&words, &tokens.numbers, key.is_person(), lang);
    (words, hash)
}

fn is_proper(entry: &&Translation) -> bool {
    entry.english.text().starts_with(char::is_uppercase)
}

fn is_acronym(words: &[Reading]) -> bool {
    matches!(words, [word] if word.token.kind == Kind::Acronym)
}

fn initials(words: &[Reading]) -> String {
    words
        .iter()
        .filter_map(|word| word.token.lower.chars().next())
        .collect::<String>()
        .to_uppercase()
}

/// The English names of the names that their words alone may not lead to.
fn english_names(
    names: &[Translation],
    lexicon: &[Translation],
    regions: &[Translation],
    mut main_names: BTreeMap<String, String>,
) -> Vec<(u64, String)> {
    let is_country = |row: &&Translation| row.name.entity_type().as_str() == "COUNTRY";
    let bodies = names.iter().filter(|row| row.is_typed() && !row.is_person());
    let words = languages::all().flat_map(|lang| languages::lines(lang, "institutions"));
    let words: HashSet<_> = words.map(|(english, _)| english).collect();
    // The likes of "senate", which other languages put in two words.
    let is_institution = |row: &Translation| {
        (row.name.text().contains(' ') || runs_together(row.name.text()))
            && row.english.text().split(' ').all(|word| words.contains(word))
    };
    let entries = lexicon.iter().filter(|row| is_proper(row) || is_institution(row));
    let rows: Vec<_> = bodies.chain(entries).chain(regions.iter().filter(is_country)).collect();
    main_names.extend(main_english_names(&rows));
    let main = |row: &Translation| -> String {
        main_names.get(row.english.text()).map_or(row.english.text(), String::as_str).to_owned()
    };
    let mut languages = HashMap::<String, BTreeSet<Lang>>::new();
    for row in &rows {
        languages.entry(main(row)).or_default().insert(row.name.lang());
    }

    let (mut votes, mut acronyms) = (Votes::new(), Votes::new());
    let body = |text: &str, lang| NameKey::new(text, &EntityType::Organisation, lang);
    for (alias, main) in &main_names {
        votes.cast(read(&body(alias, Lang::ENGLISH)).1, main.clone(), 100);
    }
    for lang in languages::all().filter(|lang| *lang != Lang::ENGLISH) {
        for (alias, main) in variants(lang, "aliases") {
            votes.cast(read(&body(alias, lang)).1, main.replace('_', " "), 100);
        }
    }
    for row in rows {
        let english = main(row);
        let ((words, key), (english_words, _)) =
            (read(&row.name), read(&body(&english, Lang::ENGLISH)));
        let known_in = languages[&english].len();
        let is_phrase = words.len() + english_words.len() > 2;
        let is_opaque =
            is_acronym(&words) || is_acronym(&english_words) || runs_together(row.name.text());
        // A list of research bodies has most of them in one language only, but is sure of its pairs.
        let is_known = known_in >= WELL_KNOWN
            || is_institution(row)
            || *row.name.entity_type() == EntityType::Organisation;
        let is_word = words.len() == 1 && english_words.len() == 1 && !is_proper(&row);
        if is_known
            && !is_word
            && (is_phrase || is_opaque || is_country(&row))
            && row.name.text() != english
        {
            votes.cast(key, english.clone(), known_in as u32);
        }
        let has_capitals = words.first().is_some_and(|word| word.token.writing <= Writing::Greek);
        if known_in >= VERY_WELL_KNOWN
            && *row.name.entity_type() == EntityType::Organisation
            && has_capitals
        {
            for (words, lang) in [(&words, row.name.lang()), (&english_words, Lang::ENGLISH)] {
                if words.len() > 2 {
                    acronyms.cast(read(&body(&initials(words), lang)).1, english.clone(), 1);
                }
            }
        }
    }
    // Japanese and Korean names in Han characters do not sound as they do in Mandarin.
    for row in names.iter().filter(|row| row.is_person() && row.english.text().contains(' ')) {
        let text = row.name.text();
        if text.chars().count() <= 5 && text.chars().all(|it| Writing::of_char(it) == Writing::Han)
        {
            votes.cast(read(&row.name).1, row.english.text().to_owned(), 1);
        }
    }
    let mut found: BTreeMap<_, _> = acronyms.winners(99, 1).collect();
    found.extend(votes.winners(33, 1));
    found.into_iter().collect()
}

/// Some columns of a table.
fn rows<const WIDTH: usize>(path: &Path, headings: [&str; WIDTH]) -> Result<Vec<[String; WIDTH]>> {
    let table = Table::open(path, &headings)?;
    let columns = headings.iter().map(|it| table.column(it)).collect::<Result<Vec<_>>>()?;
    table
        .map(|row| row.map(|row| std::array::from_fn(|at| row.get(columns[at]).to_owned())))
        .collect()
}

/// The name that each English acronym stands for.
fn acronyms(path: &Path) -> Result<BTreeMap<String, String>> {
    Ok(rows(path, ["acronym", "name"])?.into_iter().map(Into::into).collect())
}

/// The main name of the body that each name mostly means. An empty one stands for a body that is
/// not to be found by that name, but shares it.
fn aliases(bodies: &[[String; 5]]) -> Result<BTreeMap<u64, String>> {
    let (mut votes, mut seen) = (Votes::new(), HashSet::new());
    for [id, lang, name, main, weight] in bodies {
        let lang = Lang::from_code(lang).unwrap_or(Lang::ENGLISH);
        let key = read(&NameKey::new(name, &EntityType::Organisation, lang)).1;
        if seen.insert((key, id)) {
            votes.cast(key, main.clone(), weight.parse()?);
        }
    }
    Ok(votes.winners(66, 1).filter(|(_, main)| !main.is_empty()).collect())
}

/// The keys that say which countries have a ministry, party or the like of which name.
fn national_bodies(english_names: BTreeSet<&str>) -> impl Iterator<Item = u64> {
    let roots = |keys: &[&str]| -> HashSet<_> {
        keys.iter()
            .flat_map(|key| languages::list(Lang::ENGLISH, FILE, key))
            .map(english_root)
            .collect()
    };
    let (national, descriptors) =
        (roots(&["national-body", "national-word", "party-word"]), roots(&["descriptor"]));
    english_names.into_iter().filter_map(move |name| {
        let mut words =
            tokens_of(&NameKey::new(name, &EntityType::Organisation, Lang::ENGLISH)).words;
        let mut spans = (1..=3)
            .rev()
            .flat_map(|length| (length..=words.len()).map(move |end| end - length..end));
        let (span, country) = spans.find_map(|span| {
            let phrase: Vec<_> = words[span.clone()].iter().map(|word| &*word.lower).collect();
            Some((span, Country::named(&phrase.join(" "))?))
        })?;
        words.drain(span);
        let roots = words.iter().map(|word| english_root(&word.lower));
        let telling = roots.clone().filter(|root| !descriptors.contains(root));
        let kind = body_kind(telling.map(|root| english_skeleton(&root)));
        roots.into_iter().any(|root| national.contains(&root)).then(|| body_key(kind, country))
    })
}

fn country_names(path: &Path) -> Result<Vec<(u64, String)>> {
    let entry = |[name, _]: [String; 2]| {
        Some((Entry::CountryName.key(&[Country::named(&name)?.number()]), name))
    };
    Ok(rows(path, ["name", "code"])?.into_iter().filter_map(entry).collect())
}

/// For each spelling, the first two given or family names that it is listed under.
fn spellings(path: &Path) -> Result<Vec<u8>> {
    let mut names = BTreeMap::<u64, Vec<u16>>::new();
    for [id, spelling] in rows(path, ["id", "spelling"])? {
        let word = Reading::new(
            Token::new(
                NameKey::new(&spelling, &EntityType::Person, Lang::UNKNOWN).text(),
                Lang::UNKNOWN,
            ),
            false,
            true,
        );
        let listed = names.entry(spelling_key(word.bare_form(), word.token.writing)).or_default();
        let number = (id.parse::<u32>()? % u32::from(u16::MAX)) as u16 + 1;
        listed.extend((!listed.contains(&number)).then_some(number));
    }
    let value = |listed: &[u16]| {
        let [[a, b], [c, d]] = [0, 1].map(|at| listed.get(at).copied().unwrap_or(0).to_le_bytes());
        [a, b, c, d]
    };
    Ok(StaticTable::<Check16, 4>::build(names.iter().map(|(&key, listed)| (key, value(listed)))))
}

/// Where English has several names for one entity, the one that stands for the others. An acronym
/// stands for a name if two languages have one translation for both.
fn main_english_names(rows: &[&Translation]) -> BTreeMap<String, String> {
    let mut translations = BTreeMap::<_, BTreeSet<&NameKey>>::new();
    for row in rows {
        translations.entry((row.name.lang(), row.name.text())).or_default().insert(&row.english);
    }
    let mut shared = BTreeMap::<(&str, &str), u32>::new();
    for names in translations.values() {
        for short in names.iter().filter(|name| is_acronym(&read(name).0)) {
            let letters = short.text().replace(' ', "");
            let spells = |name: &&&NameKey| {
                let mut own = initials(&read(name).0).into_bytes().into_iter();
                name.text().len() > 2 * letters.len()
                    && letters.bytes().all(|it| own.any(|own| own == it))
            };
            let texts: BTreeSet<_> = names.iter().filter(spells).map(|name| name.text()).collect();
            texts
                .into_iter()
                .for_each(|long| *shared.entry((short.text(), long)).or_default() += 1);
        }
    }
    let mut shared: Vec<_> = shared.into_iter().filter(|(_, count)| *count > 1).collect();
    shared.sort_by_key(|(_, count)| *count);
    let spaced = |(alias, main): (&str, &str)| (alias.replace('_', " "), main.replace('_', " "));
    let listed = variants(Lang::ENGLISH, "aliases").map(spaced);
    shared.into_iter().map(|(pair, _)| spaced(pair)).chain(listed).collect()
}

/// How English spells the words of people's names, where several rows agree.
fn latin_spellings(names: &[Translation]) -> Vec<(u64, String)> {
    let mut votes = Votes::new();
    for row in names.iter().filter(|row| row.is_person() && !row.name.text().contains(',')) {
        let [words, english] =
            [&row.name, &row.english].map(|key| written_words(key.text(), key.lang()));
        if words.len() != english.len() || Writing::of_word(row.name.text()) == Writing::Latin {
            continue;
        }
        for (word, english) in words.iter().zip(english) {
            if Token::new(&english, Lang::ENGLISH).is(Part::Function) {
                continue;
            }
            let has_capitals = row.english.text().contains(char::is_uppercase);
            let english = if has_capitals { english } else { capitalised(&english) };
            // The lists of single words do not say which spelling is usual.
            let weight = if words.len() > 1 { 2 } else { 1 };
            votes.cast(Entry::LatinSpelling.key(word.to_lowercase().as_bytes()), english, weight);
        }
    }
    votes.winners(20, 3).collect()
}

fn japanese_readings(path: &Path) -> Result<Vec<(u64, String)>> {
    let mut entries = Vec::new();
    for [name, kind, reading] in rows(path, ["name", "kind", "reading"])? {
        let entry =
            if kind == "surname" { Entry::JapaneseSurname } else { Entry::JapaneseGivenName };
        if name.chars().all(|letter| Writing::of_char(letter) == Writing::Han) {
            entries.push((entry.key(name.as_bytes()), hepburn(&reading)));
        }
    }
    Ok(entries)
}

/// How often each word stands first in a full name.
fn given_shares(names: &[Translation]) -> Vec<(u64, u8)> {
    let (mut counts, mut seen) = (BTreeMap::<u64, [u32; 2]>::new(), HashSet::new());
    let mut inflecting = HashSet::new();
    for key in names.iter().filter(|row| row.is_person()).flat_map(|row| [&row.name, &row.english])
    {
        if key.text().contains(' ') && seen.insert(key.form()) {
            let words = read(key).0;
            let plain = words.iter().enumerate().filter(|(_, word)| word.token.kind == Kind::Plain);
            // A middle name may be of either kind.
            for (at, word) in
                plain.filter(|(at, _)| words.len() > 1 && (*at == 0 || at + 1 == words.len()))
            {
                counts.entry(given_name_key(word)).or_default()[at.min(1)] += 1;
                // Where a woman's name is an inflection of a man's, one use is worth knowing.
                if word.token.writing == Writing::Cyrillic {
                    inflecting.insert(given_name_key(word));
                }
            }
        }
    }
    let share =
        |(key, [first, last]): (u64, [u32; 2])| (key, (255 * first / (first + last + 1)) as u8);
    counts
        .into_iter()
        .filter(|(key, [first, _])| *first > u32::from(!inflecting.contains(key)))
        .map(share)
        .collect()
}

/// The country of each place whose name is neither a common word nor often a person's.
fn places(
    path: &Path,
    names: &[Translation],
    lexicon: &[Translation],
    regions: &[Translation],
) -> Result<Vec<(u64, u8)>> {
    let country = |name: &str| Country::named(name).map(Country::number);
    let mut countries = HashMap::<String, BTreeSet<Option<u8>>>::new();
    for [place, within] in rows(path, ["place", "country"])? {
        countries.entry(place).or_default().insert(country(&within));
    }
    let country_of = |english: &str| {
        let only = |all: &BTreeSet<Option<u8>>| *all.first().filter(|_| all.len() == 1)?;
        country(english).or_else(|| countries.get(english).and_then(only))
    };

    let common =
        lexicon.iter().filter(|entry| !is_proper(entry)).flat_map(|it| [&it.name, &it.english]);
    let mut common: HashSet<_> =
        common.map(|key| (key.lang(), key.text().to_lowercase())).collect();
    for lang in languages::all() {
        common.extend(variants(lang, "institutions").map(|(word, _)| (lang, word.to_owned())));
    }
    let mut people = HashMap::<&str, u32>::new();
    let keys = names.iter().filter(|row| row.is_person()).flat_map(|row| [&row.name, &row.english]);
    for text in keys
        .map(NameKey::text)
        .filter(|text| text.matches(' ').count() == 1)
        .collect::<HashSet<_>>()
    {
        text.split(' ').for_each(|word| *people.entry(word).or_default() += 1);
    }
    // The lists have the best known places in nearly every language. They outweigh a homonym.
    let mut languages = HashMap::<&str, BTreeSet<Lang>>::new();
    for row in lexicon.iter().filter(is_proper) {
        languages.entry(row.english.text()).or_default().insert(row.name.lang());
    }

    let (mut votes, mut starts) = (Votes::new(), BTreeSet::new());
    let listed = names.iter().filter(|row| *row.name.entity_type() == EntityType::Location);
    for row in listed.chain(lexicon.iter().filter(is_proper)).chain(regions) {
        let english = row.english.text();
        let Some(number) = country_of(english) else { continue };
        let is_country = country(english).is_some();
        let is_famous =
            is_country || languages.get(english).is_some_and(|it| it.len() >= VERY_WELL_KNOWN);
        for key in [&row.name, &row.english] {
            let (text, lang) = (key.text(), key.lang());
            let lower = text.to_lowercase();
            let bare = Clitics::of(lang).without_article(&lower).to_owned();
            let is_homonym = common.contains(&(lang, lower))
                || common.contains(&(lang, bare))
                || people.get(text).is_some_and(|count| *count > 3);
            if is_homonym && !is_famous {
                continue;
            }
            let weight = if is_country { 10 } else { 1 };
            if runs_together(text) {
                let opening: String = text.chars().take(2).collect();
                // Two syllables of a small place are often part of another word.
                if text.chars().count() > 2 || is_famous {
                    starts.insert(Entry::PlaceStart.key_in(lang, opening.as_bytes()));
                    votes.cast(place_key(&[text.as_bytes()], lang), number, weight);
                }
                continue;
            }
            let words = text
                .split([' ', '-'])
                .map(|word| Reading::new(Token::new(word, lang), true, false));
            match &words.collect::<Vec<_>>()[..] {
                [word] => {
                    let stem = Some(word.spelt().stem())
                        .filter(|stem| stem.len() > 4 && lang != Lang::ENGLISH);
                    for form in stem.into_iter().chain([&word.sounds[..]]) {
                        votes.cast(place_key(&[form], lang), number, weight);
                    }
                }
                [first, second] => {
                    let stems = [first, second].map(|word| word.spelt().stem());
                    starts.insert(Entry::PlaceStart.key_in(lang, stems[0]));
                    votes.cast(place_key(&stems, lang), number, weight);
                }
                _ => {}
            }
        }
    }
    Ok(votes.winners(80, 1).chain(starts.into_iter().map(|key| (key, 1))).collect())
}
