//! The matcher as the rest of the program sees it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use coreflow_core::document::{Chain, EntityType, Lang};
use coreflow_core::memo::Memo;
use coreflow_core::text::{Gender, Script, words};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::analyse::{readings_of, tokens_of};
use crate::blocking::BlockingKey;
use crate::bodies::BodyWords;
use crate::compare::{Relation, Verdict};
use crate::country::PlaceFinder;
use crate::gazetteer::{Gazetteer, given_name_key};
use crate::key::{Implied, NameKey};
use crate::latin::as_title;
use crate::link_features::{Emit, NameFeature};
use crate::logistic::sigmoid;
use crate::model::{FORMAT, Model};
use crate::name::Name;
use crate::reading::Reading;
use crate::sounds::Writing;
use crate::tokens::{Kind, Tokens};
use crate::vocabulary::{Grammar, country_named, long_country_name};
use crate::weights::Weights;
use crate::{classifier, spelling};

/// Names that score less are called unrelated, unless a caller asks for lower scores.
const FAINTEST: i16 = 200;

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
    places: Arc<Memo>,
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
        let fits = model.letters.len() == 2 * spelling::WEIGHTS
            && model.weights.len() == 8 * classifier::SIZE;
        ensure!(fits, "{}: the model's tables are not of the expected size", path.display());
        Ok(Self::of(model))
    }

    /// The memo lasts as long as the model's bytes do.
    fn of(model: Model<'static>) -> Self {
        Self {
            model: Model { memo: Some(Box::leak(Box::<Memo>::default())), ..model },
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

    /// A chain's key, with what its document implies: whose ministry or court it is, or that it is a woman.
    pub fn key_in_context(&self, key: NameKey, chain: &Chain, text: &str) -> NameKey {
        let implied = match key.entity_type() {
            EntityType::Person if self.is_woman(&key, chain, text) => Some(Implied::Woman),
            EntityType::Organisation if self.hint(&key, || self.analyse(&key).is_generic) => {
                self.places(text, key.lang()).country_of(chain).map(Implied::Country)
            }
            _ => None,
        };
        match implied {
            Some(implied) => key.implying(implied),
            None => key,
        }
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
        let by_verb = || {
            let ends = chain.names().take(4).filter_map(|mention| Some(mention.span.as_ref()?.end));
            let mut next_words = ends.filter_map(|end| words(text.get(end..)?).next());
            next_words
                .any(|word| word.start == 1 && grammar.feminine_verb.strip(word.text, 3).is_some())
        };
        self.hint(key, by_name)
            || key.text().contains(' ')
                && grammar.feminine_or_masculine.strip(key.text(), 2).is_some()
                && chain.names().all(|it| grammar.masculine.strip(&it.text, 2).is_none())
                && self.hint(&key.clone().implying(Implied::Woman), || self.may_be_woman(key))
                && by_verb()
    }

    /// Whether the given name, as it stands, is somebody's in the name lists.
    fn may_be_woman(&self, key: &NameKey) -> bool {
        let readings = readings_of(tokens_of(key).words, true);
        readings.first().is_some_and(|given| self.given_share(given) > 0)
    }

    fn given_share(&self, word: &Reading) -> u8 {
        self.gazetteer.number(given_name_key(word)).unwrap_or(0)
    }

    fn places<'a>(&'a self, text: &'a str, lang: Lang) -> PlaceFinder<'a> {
        let Self { model, gazetteer, places, .. } = self;
        PlaceFinder { model, gazetteer, known_words: places, text, lang }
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
        let is_place = |word| self.places("", key.lang()).is_place(word);
        name.is_generic = self.body_words.is_generic(&name) && !readings.iter().any(is_place);
        if is_person {
            name.given_share = readings.first().map_or(0, |word| self.given_share(word));
        }
        let english = self.english_reading(key, &readings, &tokens);
        let english =
            english.or_else(|| name.may_be_phrase().then(|| self.as_phrase(key, name.seed))?);
        name.other_reading = english.map(|it| Box::new(Name { is_generic: name.is_generic, ..it }));
        if !is_person {
            self.body_words.mark_organs(&mut name);
            name.other_reading.iter_mut().for_each(|other| self.body_words.mark_organs(other));
        }
        name
    }

    fn english_reading(&self, key: &NameKey, words: &[Reading], tokens: &Tokens) -> Option<Name> {
        let analyse = |text: &str| {
            let english = NameKey::new(text, key.entity_type(), Lang::ENGLISH);
            self.model.analyse(&english.implying(key.implied()))
        };
        // The country that the document implies is no word of the listed name.
        let words = &words
            [..words.len().saturating_sub(matches!(key.implied(), Implied::Country(_)).into())];
        match self.listed_name(words, &tokens.numbers, key.is_person()) {
            Some(english) => Some(Name { is_listed: true, ..analyse(english) }),
            None => self.japanese_reading(key, words).map(|text| analyse(&text)),
        }
        .filter(|name| !name.words.is_empty())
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

    /// The gazetteer's English name. An acronym of a state or a union of states is spelt out.
    fn listed_name(
        &self,
        words: &[Reading],
        numbers: &[u32],
        is_person: bool,
    ) -> Option<&'static str> {
        let spelt_out = match words {
            [word] if word.token.kind == Kind::Acronym && numbers.is_empty() => {
                long_country_name(self.model.english(self.model.meanings(word, false)[0]).class)
            }
            _ => None,
        };
        spelt_out.or_else(|| self.gazetteer.english_name(words, numbers, is_person))
    }

    /// Whether the whole of what was taken for a name is listed as something else.
    pub fn other_meaning(&self, name: &str, lang: Lang) -> Option<OtherMeaning> {
        use OtherMeaning::{CommonNoun, Country, Place};
        let find = || {
            let key = NameKey::new(name, &EntityType::Organisation, lang);
            let words = readings_of(tokens_of(&key).words, false);
            // Reading a name drops legal forms and the like, but "France SA" is no country.
            if words.len() > 4 || words.len() != key.text().split([' ', '-']).count() {
                return None;
            }
            let name = self.analyse(&key);
            // The European Union has a number among the countries, but is a body.
            let union = country_named("europe");
            let is_state = |name: &Name| {
                matches!(&*name.words, [word] if word.is_country
                    && Some(self.model.english(word.meanings[0]).class) != union)
            };
            match &words[..] {
                _ if name.readings().any(is_state) => Some(Country),
                [word] if self.places("", lang).is_place(word) => Some(Place),
                [_] if name.is_common_noun() => Some(CommonNoun),
                _ => None,
            }
        };
        let hash = xxh3_64_with_seed(name.as_bytes(), xxh3_64(lang.as_str().as_bytes()));
        let number = self.hints.get_or(hash, || find().map_or(-1, |meaning| meaning as i16));
        [Country, Place, CommonNoun].into_iter().find(|meaning| *meaning as i16 == number)
    }

    /// A readable romanisation; `None` for a name in Latin letters.
    pub fn latin(&self, name: &str, entity_type: &EntityType, lang: Lang) -> Option<String> {
        Script::of_text(name).filter(|script| *script != Script::Latin)?;
        let key = NameKey::new(name, entity_type, lang);
        let Tokens { words, numbers, .. } = tokens_of(&key);
        let words = readings_of(words, key.is_person());
        let listed = self.gazetteer.english_name(&words, &numbers, key.is_person());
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
        let score = self.probability(&relation).map(|probability| (probability * 1000.0) as u16);
        match score.filter(|&score| score > 0 && score as i16 >= least) {
            None if matches!(relation, Relation::Conflict) => Verdict::Conflict,
            None => Verdict::Unrelated,
            Some(score) if one.fullness() == other.fullness() => Verdict::Match(score),
            Some(score) => Verdict::Part(score),
        }
    }

    fn probability(&self, relation: &Relation) -> Option<f32> {
        let mut logit = 0.0;
        let weigh = &mut |feature, value| logit += self.weights[feature as usize] * value;
        relation.describe(weigh).then(|| sigmoid(logit))
    }

    /// Emits the link model's features of two names; false if they cannot be one.
    pub fn describe(&self, one: &Name, other: &Name, emit: &mut Emit) -> bool {
        self.model.relate(one, other).describe(emit)
    }

    /// The probability that two names are one, for a table of pairs of which half are. That is the
    /// classifier's judgement where it applies: it knows nothing of short names and acronyms.
    pub fn likelihood(&self, one: &Name, other: &Name) -> f32 {
        let relation = self.model.relate(one, other);
        match &relation {
            Relation::Aligned(..)
                if one.sounds == other.sounds
                    && one.letters == other.letters
                    && one.traits.numbers == other.traits.numbers =>
            {
                1.0
            }
            Relation::Aligned(names, pairs) if classifier::applies(*names, pairs) => {
                self.model.classify(*names, pairs)
            }
            _ => self.probability(&relation).unwrap_or(0.0),
        }
    }
}
