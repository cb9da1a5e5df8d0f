//! The matcher as the rest of the program sees it.

use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use coreflow_core::document::{Chain, EntityType, Lang};
use coreflow_core::memo::{LargeMemo, Memo};
use coreflow_core::text::{Gender, Script, words};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::analyse::{readings_of, tokens_of};
use crate::blocking::BlockingKey;
use crate::bodies::BodyWords;
use crate::compare::{Relation, Verdict};
use crate::country::Country;
use crate::gazetteer::{Entry, Gazetteer, body_key, body_kind, given_name_key};
use crate::key::{Implied, NameKey};
use crate::latin::as_title;
use crate::link_features::NameFeature;
use crate::logistic::sigmoid;
use crate::model::{DESCRIPTOR, FORMAT, Model};
use crate::name::Name;
use crate::name_table::{Spelling, spelling_meaning};
use crate::places::PlaceFinder;
use crate::reading::Reading;
use crate::sounds::Writing;
use crate::spelling;
use crate::tokens::{Kind, Token, Tokens};
use crate::vocabulary::{Class, Grammar};
use crate::weights::Weights;

/// Names that score less are called unrelated, unless a caller asks for lower scores.
const FAINTEST: i16 = 200;
/// What it adds to the log odds of two bodies' names, and of two people's, that every second pair is true.
const EVEN_PRIOR: [f32; 2] = [3.5, 2.0];

#[derive(Clone, Copy, PartialEq)]
pub enum OtherMeaning {
    /// Also its adjective, and its people.
    Country,
    Place,
    /// Such as "Union", but not the bodies that every country has.
    CommonNoun,
}

#[derive(Clone)]
pub struct Matcher {
    pub(crate) model: Model<'static>,
    gazetteer: Gazetteer<'static>,
    body_words: Arc<BodyWords>,
    places: Arc<LargeMemo>,
    /// By [`NameFeature`].
    weights: Box<[f32]>,
    /// By a spelling: whether it is a woman's name, a place's, or that of a body that every country has.
    hints: Arc<Memo>,
}

impl Matcher {
    pub fn shipped() -> Self {
        Self::of(FORMAT.embedded(include_bytes!("../../../models/names.bin")))
    }

    pub fn open(path: &Path) -> Result<Self> {
        let model: Model = FORMAT.read(path)?;
        let fits = model.letters.len() == 2 * spelling::WEIGHTS;
        ensure!(fits, "{}: the model's tables are not of the expected size", path.display());
        Ok(Self::of(model))
    }

    /// The memo lasts as long as the model's bytes do.
    fn of(model: Model<'static>) -> Self {
        Self {
            model: Model { memo: Some(Box::leak(Box::<LargeMemo>::default())), ..model },
            gazetteer: Gazetteer::shipped(),
            body_words: Arc::new(BodyWords::new(&model)),
            places: Arc::default(),
            weights: Weights::shipped().of(NameFeature::NAMES),
            hints: Arc::default(),
        }
    }

    /// With another link model than the built-in one.
    pub fn weighted(self, weights: &Weights) -> Self {
        Self { weights: weights.of(NameFeature::NAMES), ..self }
    }

    /// A chain's key, with what its document implies: whose ministry or party it is, that it is a woman,
    /// or the surname of the first of a couple.
    pub fn key_in_context(&self, key: Spelling, chain: &Chain, text: &str) -> Spelling {
        let implying = |meant, implied| {
            spelling_meaning(key.written(), meant, (key.entity_type(), key.lang()), implied)
        };
        match key.entity_type() {
            EntityType::Person if self.is_woman(&key, chain, text) => {
                implying(None, Implied::Woman)
            }
            EntityType::Person => match &self.with_shared_surname(&key, chain, text) {
                Some(name) => implying(Some(name), Implied::Nothing),
                None => key,
            },
            EntityType::Organisation => match self.country_of_body(&key, chain, text) {
                Some(country) => implying(None, Implied::Country(country.0)),
                None => key,
            },
            _ => key,
        }
    }

    /// "Ida" in "Ida and Piet Holm" is Ida Holm.
    fn with_shared_surname(&self, key: &NameKey, chain: &Chain, text: &str) -> Option<String> {
        let and = Grammar::of(key.lang()).and.filter(|_| !key.text().contains(' '))?;
        let after = text.get(chain.names().next()?.span.as_ref()?.end..)?;
        let after = after.strip_prefix(' ')?.strip_prefix(and)?.strip_prefix(' ')?;
        let mut names = words(after).take_while(|word| word.text.starts_with(char::is_uppercase));
        let (given, surname) = (names.next()?, names.next()?);
        let is_given = |word: &str| {
            self.given_share(&Reading::new(Token::new(word, key.lang()), true, true)) > 127
        };
        let is_couple = given.start == 0
            && &after[given.text.len()..surname.start] == " "
            && [key.text(), given.text].into_iter().all(is_given)
            && !is_given(surname.text);
        is_couple.then(|| format!("{} {}", key.text(), surname.text))
    }

    /// Whose ministry or party it is, if its name leaves that open and its article does not.
    fn country_of_body(&self, key: &Spelling, chain: &Chain, text: &str) -> Option<Country> {
        // 0, or the kind of body with a sign for whether few countries have one.
        let find = || {
            let name = self.name(key);
            let words = name.words.iter().map(|word| self.model.english(word.meanings[0]));
            let kind = body_kind(words.filter(|it| it.class != DESCRIPTOR).map(|it| it.skeleton));
            let is_rare = name.words.iter().any(|word| word.is(Class::NationalWord));
            i16::from(name.is_generic) * if is_rare { -kind } else { kind }
        };
        let kind = Some(self.hints.get_or(key.spelling_id(), find)).filter(|kind| *kind != 0)?;
        let has_one = |country| self.gazetteer.number(body_key(kind.abs(), country)).is_some();
        self.places(text, key.lang()).likeliest(chain, has_one, kind < 0)
    }

    fn hint(&self, key: &NameKey, find: impl FnOnce() -> bool) -> bool {
        self.hints.get_or(key.spelling_id(), || find().into()) != 0
    }

    fn is_woman(&self, key: &NameKey, chain: &Chain, text: &str) -> bool {
        let grammar = Grammar::of(key.lang());
        if grammar.feminine.is_empty() {
            return false;
        }
        let by_name = || {
            let readings = readings_of(tokens_of(key).words, true);
            self.model.gender(&readings) == Some(Gender::Feminine)
        };
        let by_neighbours = || {
            let mut spans = chain.names().take(4).filter_map(|mention| mention.span.clone());
            spans.any(|span| {
                let next = text.get(span.end..).and_then(|after| words(after).next());
                let last = text.get(..span.start).and_then(|before| before.strip_suffix(' '));
                next.is_some_and(|it| {
                    it.start == 1 && grammar.feminine_verb.strip(it.text, 3).is_some()
                }) || last.is_some_and(|before| grammar.feminine_noun.strip(before, 3).is_some())
            })
        };
        self.hint(key, by_name)
            || key.text().contains(' ')
                && grammar.feminine_or_masculine.strip(key.text(), 2).is_some()
                && chain.names().all(|it| grammar.masculine.strip(&it.text, 2).is_none())
                && self.hint(&key.clone().implying(Implied::Woman), || self.may_be_woman(key))
                && by_neighbours()
    }

    /// Whether the given name, as it stands, is somebody's in the name lists.
    fn may_be_woman(&self, key: &NameKey) -> bool {
        let readings = readings_of(tokens_of(key).words, true);
        readings.first().is_some_and(|given| self.given_share(given) > 0)
    }

    fn given_share(&self, word: &Reading) -> u8 {
        self.gazetteer.number(given_name_key(word)).unwrap_or(0)
    }

    /// The name that the CLDR has for a country's state.
    pub fn country_name(&self, country: Country) -> Option<&'static str> {
        self.gazetteer.text(Entry::CountryName.key(&[country.state().number()]))
    }

    /// Finds the countries of a text's places, and so of its chains.
    pub fn places<'a>(&'a self, text: &'a str, lang: Lang) -> PlaceFinder<'a> {
        let Self { model, gazetteer, places, .. } = self;
        PlaceFinder { model, gazetteer, known_words: places, text, lang, lead: Default::default() }
    }

    /// The analysis that the name table keeps.
    #[inline]
    pub fn name<'a>(&self, spelling: &'a Spelling) -> &'a Name {
        spelling.analysis(self.model.letters.as_ptr().addr(), || self.analyse(spelling))
    }

    pub fn analyse(&self, key: &NameKey) -> Name {
        let mut tokens = tokens_of(key);
        if !tokens.is_split {
            return self.analyse_tokens(key, tokens);
        }
        // 오바마 is Obama and not O Bama, but only a list can tell.
        let split = self.analyse_tokens(key, tokens.clone());
        tokens.join_family_name();
        let whole = self.analyse_tokens(key, tokens);
        match (whole.words[0].meanings[0], &split.other_reading) {
            (_, Some(other)) if other.is_person => split,
            (0, _) if whole.other_reading.is_none() => {
                Name { other_reading: Some(Box::new(whole)), ..split }
            }
            _ => whole,
        }
    }

    fn analyse_tokens(&self, key: &NameKey, mut tokens: Tokens) -> Name {
        let (is_person, words) = (key.is_person(), std::mem::take(&mut tokens.words));
        let needs_parting = !is_person && words.iter().any(|word| word.writing >= Writing::Han);
        let parted = needs_parting.then(|| self.model.read(words.clone(), false));
        let readings = readings_of(words, is_person);
        let mut name = self.model.name_of(key, parted.as_ref().unwrap_or(&readings), &tokens);
        if is_person {
            name.given_share = readings.first().map_or(0, |word| self.given_share(word));
            for (word, reading) in name.words.iter_mut().zip(&readings) {
                word.spells = self.gazetteer.spelt_names(reading);
            }
        } else {
            self.body_words.mark(&mut name);
            name.note_whose(|| self.places(key.text(), key.lang()).within(0..key.text().len()));
        }
        name.other_reading = self.other_reading(key, &mut name, &readings, &tokens).map(Box::new);
        name
    }

    /// Also notes in the name what the gazetteer has it as.
    fn other_reading(
        &self,
        key: &NameKey,
        name: &mut Name,
        words: &[Reading],
        tokens: &Tokens,
    ) -> Option<Name> {
        let analyse = |text: &str| {
            let english = NameKey::new(text, key.entity_type(), Lang::ENGLISH);
            self.model.analyse(&english.implying(key.implied()))
        };
        // The country that the document implies is no word of the listed name. Nor does a list that
        // has just one country's senate or Labour Party say whose this one is.
        let is_implied = name.implies_country;
        let words = &words[..words.len().saturating_sub(is_implied.into())];
        let by_alias =
            name.is_organisation() && !is_implied && !name.is_generic && !name.is_common_noun();
        let listed = self.gazetteer.english_name(words, &tokens.numbers, name.is_person, by_alias);
        let mut other = match listed {
            Some(english) => {
                name.listed_as = NonZeroU32::new(xxh3_64(english.as_bytes()) as u32)
                    .filter(|_| !is_implied && !name.is_generic);
                if english.eq_ignore_ascii_case(key.text()) {
                    return None;
                }
                if !name.is_person
                    && let Some(country) = Country::named(english)
                {
                    name.traits.country = country.0;
                }
                Name { is_listed: true, ..analyse(english) }
            }
            None => match self.japanese_reading(key, words) {
                Some(english) => analyse(&english),
                None if !name.is_person => analyse(&self.with_acronym_spelt_out(key, words)?),
                None => name.may_be_phrase().then(|| self.as_phrase(key, name.seed))??,
            },
        };
        self.body_words.mark(&mut other);
        other.is_generic = name.is_generic;
        (!other.words.is_empty()).then_some(other)
    }

    /// An English name that opens with a listed acronym, as other languages may put it.
    fn with_acronym_spelt_out(&self, key: &NameKey, words: &[Reading]) -> Option<String> {
        let [first, _, ..] = words else { return None };
        let is_acronym = key.lang() == Lang::ENGLISH && first.token.kind == Kind::Acronym;
        let (_, rest) = key.text().split_once(' ').filter(|it| is_acronym && it.0.len() > 1)?;
        let listed = self.gazetteer.english_name(&words[..1], &[], false, true)?;
        Country::named(listed).is_none().then(|| format!("{listed} {rest}"))
    }

    /// A person's name read as that of a thing, if it has several words and all have a meaning.
    fn as_phrase(&self, key: &NameKey, seed: u32) -> Option<Name> {
        let thing = NameKey::new(key.text(), &EntityType::Organisation, key.lang());
        let name = Name { seed, ..self.model.analyse(&thing) };
        (name.words.len() > 1 && name.words.iter().all(|word| word.meanings[0] != 0))
            .then_some(name)
    }

    fn japanese_reading(&self, key: &NameKey, words: &[Reading]) -> Option<String> {
        let is_han = words.first()?.token.writing == Writing::Han && words.len() <= 2;
        let han: String =
            words.iter().filter(|_| is_han && key.is_person()).map(|it| &*it.token.lower).collect();
        // In Chinese, a surname of one character is far likelier to be Chinese.
        let is_japanese = crate::vocabulary::language_of(Writing::Kana, key.lang()) == key.lang();
        self.gazetteer.japanese_reading(&han, if is_japanese { 1 } else { 2 })
    }

    /// Whether the whole of what was taken for a name is listed as something else.
    pub fn other_meaning(&self, name: &str, lang: Lang) -> Option<OtherMeaning> {
        use OtherMeaning::{CommonNoun, Country, Place};
        let find = || {
            let key = NameKey::new(name, &EntityType::Organisation, lang);
            let words = readings_of(tokens_of(&key).words, false);
            // Reading a name drops legal forms and the like, but "France SA" is no country.
            let written = key.text().split([' ', '-']).filter(|word| word.chars().nth(1).is_some());
            if words.len() > 4 || words.len() != written.count().max(1) {
                return None;
            }
            let name = self.analyse(&key);
            let is_state = |name: &Name| matches!(&*name.words, [word] if word.is_country);
            match &words[..] {
                _ if name.readings().any(is_state) => Some(Country),
                [word] if self.places("", lang).is_place(word) => Some(Place),
                [_] if name.is_common_noun() => Some(CommonNoun),
                _ => None,
            }
        };
        let hash = xxh3_64_with_seed(name.as_bytes(), xxh3_64(lang.bytes()));
        let number = self.hints.get_or(hash, || find().map_or(-1, |meaning| meaning as i16));
        [Country, Place, CommonNoun].into_iter().find(|meaning| *meaning as i16 == number)
    }

    /// A readable romanisation; `None` for a name in Latin letters.
    pub fn latin(&self, name: &str, entity_type: &EntityType, lang: Lang) -> Option<String> {
        Script::of_text(name).filter(|script| *script != Script::Latin)?;
        let key = NameKey::new(name, entity_type, lang);
        let Tokens { words, numbers, .. } = tokens_of(&key);
        let words = readings_of(words, key.is_person());
        let listed = self.gazetteer.english_name(&words, &numbers, key.is_person(), false);
        let known = listed.map(as_title).or_else(|| self.japanese_reading(&key, &words));
        Some(known.unwrap_or_else(|| self.gazetteer.romanise(key.text(), key.is_person(), lang)))
    }

    /// Sorted and distinct.
    pub fn blocking_keys(&self, name: &Name) -> Vec<BlockingKey> {
        self.model.blocking_keys(name)
    }

    /// The same whichever name comes first.
    pub fn compare(&self, one: &Name, other: &Name) -> Verdict {
        self.compare_above(one, other, FAINTEST)
    }

    /// As `compare`, but calls `Unrelated` only what scores under `least`.
    pub fn compare_above(&self, one: &Name, other: &Name, least: i16) -> Verdict {
        let relation = self.model.relate(one, other);
        let score =
            self.logit([one, other], &relation).map(|logit| (sigmoid(logit) * 1000.0) as u16);
        match score.filter(|&score| score > 0 && score as i16 >= least) {
            None if matches!(relation, Relation::Conflict) => Verdict::Conflict,
            None => Verdict::Unrelated,
            Some(score) if one.fullness() == other.fullness() => Verdict::Match(score),
            Some(score) => Verdict::Part(score),
        }
    }

    fn logit(&self, names: [&Name; 2], relation: &Relation) -> Option<f32> {
        let mut logit = 0.0;
        let weigh = &mut |feature, value| logit += self.weights[feature as usize] * value;
        relation.describe(names, weigh).then_some(logit)
    }

    /// The link model's features of two names; `None` if they cannot be one.
    pub fn features(&self, one: &Name, other: &Name) -> Option<Vec<(NameFeature, f32)>> {
        let mut features = Vec::new();
        let emit = &mut |feature, value| features.push((feature, value));
        self.model.relate(one, other).describe([one, other], emit).then_some(features)
    }

    /// The probability that two names are one, for a table of pairs of which half are. It is that of
    /// [`Self::compare`] with other prior odds, for in a feed nearly all look-alikes are false.
    pub fn likelihood(&self, names: [&NameKey; 2]) -> f32 {
        // A run does not compare these: they are one name.
        if names[0].is_readable() && names[0].form() == names[1].form() {
            return 1.0;
        }
        let [one, other] = names.map(|key| self.analyse(key));
        self.logit([&one, &other], &self.model.relate(&one, &other))
            .map_or(0.0, |logit| sigmoid(logit + EVEN_PRIOR[usize::from(one.is_person)]))
    }
}
