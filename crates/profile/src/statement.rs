//! What one document says of one of its chains.

use std::ops::Range;

use coreflow_core::document::{Chain, Document, EntityType, Lang};
use coreflow_core::text::within_reach;
use coreflow_lexicon::Lexicon;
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

pub struct Reader<'a> {
    pub matcher: &'a Matcher,
    pub lexicon: &'a Lexicon,
}

impl Reader<'_> {
    pub fn statements(&self, document: &Document, chain: &Chain) -> Vec<Statement<usize>> {
        let (text, lang) = (&*document.text, document.lang.unwrap_or(Lang::UNKNOWN));
        let (places, is_person) =
            (self.matcher.places(text, lang), chain.entity_type == EntityType::Person);
        let (tokeniser, vocabulary) =
            (Tokeniser::new(document, self.matcher, self.lexicon), Vocabulary::of(lang));
        let setting = Setting::new(text, vocabulary, tokeniser.bodies());
        let mentions = Vec::from_iter(chain.names().filter_map(|mention| mention.span.clone()));
        let mut statements = Vec::new();
        for mention in mentions.iter().take(MOST_MENTIONS) {
            let mut state = |fact, is_former| {
                statements.push(Statement { fact, is_former, mention: mention.clone() })
            };
            // An organisation's name may stand in quotes.
            let start = text[..mention.start]
                .trim_end_matches(|it| !is_person && "\"“„".contains(it))
                .len();
            let near =
                [GLANCE, REACH].map(|reach| within_reach(text, &(0..text.len()), mention, reach));
            let before = tokeniser
                .read_outwards(near.clone().map(|it| it.start..start.max(it.start)), <[_]>::last);
            let after = tokeniser.read_outwards(near.map(|it| mention.end..it.end), <[_]>::first);
            let beside = Mention { before: &before, after: &after, is_person, vocabulary };
            for Description { role, is_rank, is_former, body, place } in beside.descriptions() {
                let head = role.as_deref().and_then(|role| role.rsplit(' ').next());
                let needs_body = head.is_some_and(|it| is_listed("of-a-body", it));
                let body = body.or(place
                    .and_then(|it| it.namesake)
                    .filter(|_| is_person && (needs_body || role.is_none())));
                let nearby = setting
                    .just_before(mention)
                    .filter(|_| needs_body && body.is_none() && place.is_none());
                let facts = [
                    role.map(
                        |it| if is_rank { Fact::Rank(it.into()) } else { Fact::Role(it.into()) },
                    ),
                    body.map(|body| Fact::Organisation(body, Grounds::Named)),
                    nearby.map(|body| Fact::Organisation(body, Grounds::Setting)),
                ];
                facts.into_iter().flatten().for_each(|fact| state(fact, is_former));
                if let Some(Place { country, is_whole, .. }) = place {
                    let grounds = if is_whole { Grounds::Named } else { Grounds::Locality };
                    state(Fact::Country(country.state(), grounds), false);
                }
            }
        }
        let Some(first) = mentions.first() else { return statements };
        let own = (!is_person).then(|| places.within(first.clone()).pop()).flatten();
        let country = own.map(|(_, country)| country).or_else(|| places.country_of(chain));
        // Whoever is introduced by a country most often speaks for it, and only about the bodies around.
        let is_placed = |it: &Statement<_>| {
            matches!(it.fact, Fact::Organisation(..) | Fact::Country(_, Grounds::Named))
        };
        let body =
            setting.around(&mentions).filter(|_| is_person && !statements.iter().any(is_placed));
        let facts = [
            country.map(|country| Fact::Country(country.state(), Grounds::Setting)),
            body.map(|body| Fact::Organisation(body, Grounds::Setting)),
        ];
        statements.extend(facts.into_iter().flatten().map(|fact| Statement {
            fact,
            is_former: false,
            mention: first.clone(),
        }));
        statements
    }
}
