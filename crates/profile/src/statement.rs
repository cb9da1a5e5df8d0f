//! What one document says of one of its chains.

use std::ops::Range;

use coreflow_core::document::{Chain, Document, EntityType, Lang};
use coreflow_core::text::within_reach;
use coreflow_lexicon::Lexicon;
use coreflow_names::places::PlaceFinder;
use coreflow_names::vocabulary::main_language;
use coreflow_names::{Country, Matcher};

use crate::phrase::{Description, Mention};
use crate::setting::Setting;
use crate::tokens::{Place, Tokeniser};
use crate::vocabulary::{Vocabulary, is_listed};

/// An article introduces someone at one of the first mentions.
const MOST_MENTIONS: usize = 4;
/// The bytes that are read on each side of one: at first, and if a description may stand there.
const GLANCE: usize = 48;
const REACH: usize = 200;

/// `Body` stands for an organisation: a chain's index in its document, or an entity.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Fact<Body> {
    /// In English. For an organisation, it is its kind.
    Role(Box<str>),
    /// A role that says less than any other, such as "prince".
    Rank(Box<str>),
    Organisation(Body, Grounds),
    Country(Country, Grounds),
}

/// The surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grounds {
    Named,
    /// A town or region of the country is named.
    Locality,
    /// The article is about it, as far as this chain goes.
    Setting,
}

#[derive(Clone)]
pub struct Statement<Body> {
    pub fact: Fact<Body>,
    pub is_former: bool,
    /// The bytes of the mention that it is said of.
    pub mention: Range<usize>,
}

impl<Body> Statement<Body> {
    /// With its organisation in other terms, unless those have none for it.
    pub fn with_body<Other>(
        &self,
        other: impl Fn(&Body) -> Option<Other>,
    ) -> Option<Statement<Other>> {
        let fact = match &self.fact {
            Fact::Role(role) => Fact::Role(role.clone()),
            Fact::Rank(rank) => Fact::Rank(rank.clone()),
            Fact::Organisation(body, grounds) => Fact::Organisation(other(body)?, *grounds),
            Fact::Country(country, grounds) => Fact::Country(*country, *grounds),
        };
        Some(Statement { fact, is_former: self.is_former, mention: self.mention.clone() })
    }
}

/// Reads one document.
pub struct Reader<'a> {
    text: &'a str,
    places: PlaceFinder<'a>,
    vocabulary: &'static Vocabulary,
    tokeniser: Tokeniser<'a>,
    setting: Setting,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document, matcher: &'a Matcher, lexicon: &'a Lexicon) -> Self {
        let text = &*document.text;
        // A headline is too short to tell its language, so it goes by its script.
        let known = |lang: &Lang| *lang != Lang::UNKNOWN;
        let lang = document.lang.filter(known).or_else(|| Some(main_language(text)).filter(known));
        let lang = lang.unwrap_or(Lang::ENGLISH);
        let (tokeniser, vocabulary) =
            (Tokeniser::new((document, lang), matcher, lexicon), Vocabulary::of(lang));
        let setting = Setting::new(text, vocabulary, tokeniser.bodies());
        Self { text, places: matcher.places(text, lang), vocabulary, tokeniser, setting }
    }

    pub fn statements(&self, chain: &Chain) -> Vec<Statement<usize>> {
        let is_person = chain.entity_type == EntityType::Person;
        let mentions = Vec::from_iter(chain.names().filter_map(|mention| mention.span.clone()));
        let first_ones = mentions.iter().take(MOST_MENTIONS);
        let mut statements = Vec::from_iter(first_ones.flat_map(|it| self.beside(it, is_person)));
        let Some(first) = mentions.first() else { return statements };

        let own = (!is_person).then(|| self.places.within(first.clone()).pop()).flatten();
        let country = own.map(|(_, country)| country).or_else(|| self.places.country_of(chain));
        // Whoever is introduced by a country most often speaks for it, and only about the bodies around.
        let is_placed = |it: &Statement<_>| {
            matches!(it.fact, Fact::Organisation(..) | Fact::Country(_, Grounds::Named))
        };
        let is_free = is_person && !statements.iter().any(is_placed);
        let body = is_free.then(|| self.setting.around(&mentions)).flatten();
        let facts = [
            country.map(|country| Fact::Country(country.state(), Grounds::Setting)),
            body.map(|body| Fact::Organisation(body, Grounds::Setting)),
        ];
        let state = |fact| Statement { fact, is_former: false, mention: first.clone() };
        statements.extend(facts.into_iter().flatten().map(state));
        statements
    }

    /// What the words on each side of one mention say.
    fn beside(&self, mention: &Range<usize>, is_person: bool) -> Vec<Statement<usize>> {
        let Self { text, vocabulary, tokeniser, .. } = self;
        // An organisation's name may stand in quotes.
        let is_quote = |mark| !is_person && "\"“„".contains(mark);
        let start = text[..mention.start].trim_end_matches(is_quote).len();
        let near =
            [GLANCE, REACH].map(|reach| within_reach(text, &(0..text.len()), mention, reach));
        let before = tokeniser
            .read_outwards(near.clone().map(|it| it.start..start.max(it.start)), <[_]>::last);
        let after = tokeniser.read_outwards(near.map(|it| mention.end..it.end), <[_]>::first);
        let beside = Mention { before: &before, after: &after, is_person, vocabulary };

        let mut statements = Vec::new();
        let mut state = |fact, is_former| {
            statements.push(Statement { fact, is_former, mention: mention.clone() })
        };
        for Description { role, is_rank, is_former, body, place } in beside.descriptions() {
            let head = role.as_deref().and_then(|role| role.rsplit(' ').next());
            let needs_body = head.is_some_and(|it| is_listed("of-a-body", it));
            let may_be_club = is_person && (needs_body || role.is_none());
            let body = body.or(place.and_then(|it| it.namesake).filter(|_| may_be_club));
            let lacks_body = needs_body && body.is_none() && place.is_none();
            let nearby = self.setting.just_before(mention).filter(|_| lacks_body);
            let facts = [
                role.map(Box::from).map(if is_rank { Fact::Rank } else { Fact::Role }),
                body.map(|body| Fact::Organisation(body, Grounds::Named)),
                nearby.map(|body| Fact::Organisation(body, Grounds::Setting)),
            ];
            facts.into_iter().flatten().for_each(|fact| state(fact, is_former));
            if let Some(Place { country, is_whole, .. }) = place {
                let grounds = if is_whole { Grounds::Named } else { Grounds::Locality };
                state(Fact::Country(country.state(), grounds), false);
            }
        }
        statements
    }
}
