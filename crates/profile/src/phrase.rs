//! Finding the phrase that describes a mention, before it or after it, and what that phrase says.

use crate::tokens;
use crate::tokens::Token::{self, Aside, Body, Bracket, Comma, Person, Place, Stop, Unknown};
use crate::vocabulary::Class::{
    Copula, Field, Former, Kind, Link, Modifier, Origin, Possessive, Rank, Role, Toward,
};
use crate::vocabulary::{Vocabulary, Word, is_listed};

/// How far after a role its organisation may stand: "professor of political science at Y".
const BODY_REACH: usize = 12;

#[derive(Default)]
pub struct Description {
    /// In English and in lower case.
    pub role: Option<String>,
    pub is_rank: bool,
    pub is_former: bool,
    pub body: Option<usize>,
    pub place: Option<tokens::Place>,
}

/// The tokens on each side of one mention.
pub struct Mention<'a> {
    pub before: &'a [Token<'a>],
    pub after: &'a [Token<'a>],
    pub is_person: bool,
    pub vocabulary: &'a Vocabulary,
}

impl Mention<'_> {
    pub fn descriptions(&self) -> impl Iterator<Item = Description> + use<> {
        let title = self.title_before().or_else(|| self.phrase_before());
        // After a role and its holder comes the sentence's object.
        let is_titled = title.as_ref().is_some_and(|it| !it.is_rank);
        let following = self
            .apposition()
            .or_else(|| self.attribute_after())
            .or_else(|| self.title_after().filter(|_| !is_titled));
        title.or_else(|| self.owner_before()).into_iter().chain(following)
    }

    /// "Germany's Energy Minister X", "the head of Y, X," or "the Kenyan party Z".
    fn title_before(&self) -> Option<Description> {
        let (before, has_comma) = match self.before {
            [before @ .., Comma] => (before, true),
            before => (before, false),
        };
        let mut start = before.len() - before.iter().rev().take_while(|it| self.fits(it)).count();
        match before[..start] {
            // An adjective that is not listed, as in "Germany's embattled minister".
            [.., Place(_) | Body(_), owner, Unknown(_)] if owner.is(Possessive) => start -= 3,
            [.., Place(_) | Body(_), owner, Unknown(_), Unknown(_)] if owner.is(Possessive) => {
                start -= 4
            }
            // A portfolio that is not listed.
            [.., Place(_), Unknown(word)] if word.starts_with(char::is_uppercase) => start -= 2,
            // It describes the name before it.
            [.., Person, Comma] if has_comma => return None,
            _ => {}
        }
        let is_closed = matches!(self.after.first(), None | Some(Comma | Stop));
        // In "Putin's spokesman Peskov", many languages put Putin in the middle.
        let is_owner =
            self.after.first().is_some_and(|it| *it == Person || it.is(Possessive) && has_comma);
        let last = before.last()?;
        if is_owner || is_link(last) || has_comma && !is_closed && !self.vocabulary.is_head_first {
            return None;
        }
        let head = before[start..].iter().rposition(|it| self.is_head(it))? + start;
        // What is tied on before the last role is another's: "a spokesman for President X".
        let start =
            before[start..head].iter().rposition(is_link).map_or(start, |at| start + at + 1);
        let is_tied = before[head..].iter().any(is_link) || self.vocabulary.is_head_first;
        // Or else a sentence goes on: "the minister told Y".
        (is_tied || before[head + 1..].iter().all(|it| *it == Aside))
            .then(|| self.read(&before[start..]))?
    }

    /// "The leader of the troubled Y party, X,": words that are not listed may follow the link.
    fn phrase_before(&self) -> Option<Description> {
        let ([before @ .., Comma], None | Some(Comma | Stop)) = (self.before, self.after.first())
        else {
            return None;
        };
        let clause = &before[before.len() - clause(before.iter().rev()).count()..];
        let head =
            clause.windows(2).position(|pair| self.is_head(&pair[0]) && is_link(&pair[1]))?;
        let is_anothers = matches!(before[..before.len() - clause.len()], [.., Person, Comma]);
        let start = head
            - clause[..head].iter().rev().take_while(|it| self.fits(it) && !is_link(it)).count();
        let description =
            self.read(&clause[start..=head]).filter(|_| self.is_person && !is_anothers)?;
        Some(Description { body: description.body.or(body_in(&clause[head..])), ..description })
    }

    /// "Germany's X", "Y's X", "the German X" or "the Republican X".
    fn owner_before(&self) -> Option<Description> {
        match *self.before {
            [.., owner, last] if last.is(Possessive) => self.tied_to(owner),
            [.., owner @ Body(_), last, Unknown(_)] if last.is(Possessive) => self.tied_to(owner),
            [.., owner] => self.tied_to(owner),
            _ => None,
        }
    }

    /// "X, the head of Y," or "X is a lawyer".
    fn apposition(&self) -> Option<Description> {
        let after = match self.after {
            [Comma, Unknown(age), Comma, ..] if age.parse::<u8>().is_ok() => &self.after[3..],
            [Comma, copula, after @ ..] if copula.is(Copula) => after,
            [Comma | Bracket, after @ ..] => after,
            [copula, after @ ..] if copula.is(Copula) => after,
            _ => return None,
        };
        let head = after.iter().take(BODY_REACH).position(|it| self.is_head(it))?;
        let unknown = after[..head].iter().filter(|it| !self.fits(it) || is_link(it));
        if !matches!(Vec::from_iter(unknown)[..], [] | [Unknown(_)] if head > 1 || self.fits(&after[0]))
        {
            return None;
        }
        let end = head + after[head..].iter().take_while(|it| self.fits(it)).count();
        let link = after[head..end].iter().position(is_link).map(|at| head + at);
        let clause = &after[head..head + clause(after[head..].iter()).count()];
        let tied = clause.iter().position(is_link).and_then(|link| body_in(&clause[link..]));
        let tied = tied.filter(|_| self.is_person);
        // Or else it is the next of a list, or the subject of a new clause.
        let is_closed = link.is_some() || self.after[..2].iter().any(|it| it.is(Copula));
        match after.get(end) {
            Some(Person) if link.is_none() => return None,
            Some(Unknown(_)) if !is_closed && tied.is_none() => return None,
            _ => {}
        }
        let another = link
            .and_then(|link| Some(link + after[link..end].iter().position(|it| self.is_head(it))?));
        let description = self.read(&after[..another.unwrap_or(end)])?;
        Some(Description { body: description.body.or(tied), ..description })
    }

    /// "X of Y", "X, from Y" or "X (Y)".
    fn attribute_after(&self) -> Option<Description> {
        let after = self.after.strip_prefix(&[Comma]).unwrap_or(self.after);
        match *after {
            [origin, Place(place), Token::Word(Word { class: Possessive, .. }), Body(body), ..]
            | [origin, Place(place), Body(body), ..]
                if origin.is(Origin) && self.is_person =>
            {
                Some(Description { body: Some(body), place: Some(place), ..Default::default() })
            }
            [origin, Token::Word(Word { class: Field, .. }) | Unknown(_), owner @ Body(_), ..]
                if origin.is(Origin) =>
            {
                self.tied_to(owner)
            }
            [origin, owner, ..] if origin.is(Origin) => self.tied_to(owner),
            [Bracket, owner, Stop, ..] => self.tied_to(owner),
            _ => None,
        }
    }

    /// "The Z party", or a title that follows its name.
    fn title_after(&self) -> Option<Description> {
        let head = self
            .after
            .iter()
            .position(|it| ![Field, Former, Modifier].iter().any(|class| it.is(*class)))?;
        let follows = match self.after[head] {
            Token::Word(word) if !self.is_person => {
                !self.vocabulary.is_head_first && is_listed("after-name", word.gloss)
            }
            // A rank opens the next name.
            head => self.is_person && self.vocabulary.title_follows && !head.is(Rank),
        };
        let attributes = self.after[head + 1..].iter().take_while(|it| {
            self.vocabulary.is_head_first && self.fits(it) && !self.is_head(it) && !it.is(Modifier)
        });
        self.read(&self.after[..=head + attributes.count()])
            .filter(|_| follows && self.is_head(&self.after[head]))
    }

    fn tied_to(&self, owner: Token) -> Option<Description> {
        match owner {
            Place(place) => Some(Description { place: Some(place), ..Default::default() }),
            Body(body) if self.is_person => {
                Some(Description { body: Some(body), ..Default::default() })
            }
            _ => None,
        }
    }

    fn is_head(&self, token: &Token) -> bool {
        match *token {
            Token::Word(Word { class: Role | Rank, .. }) => self.is_person,
            Token::Word(Word { class: Modifier, gloss }) => {
                self.is_person && is_listed("alone", gloss)
            }
            _ => !self.is_person && token.is(Kind),
        }
    }

    /// Whether it can be part of a description.
    fn fits(&self, token: &Token) -> bool {
        match token {
            Token::Word(word) if self.is_person => ![Toward, Copula].contains(&word.class),
            Token::Word(word) => [Kind, Field, Former, Possessive, Origin].contains(&word.class),
            Body(_) | Aside => self.is_person,
            Place(_) => true,
            _ => false,
        }
    }

    /// `None` if the phrase has no role, or several that cannot be told apart.
    fn read(&self, phrase: &[Token]) -> Option<Description> {
        let words = |class| {
            phrase.iter().filter_map(move |token| match token {
                Token::Word(word) if word.class == class => Some(word.gloss),
                _ => None,
            })
        };
        let classes = if self.is_person { &[Role, Modifier, Rank][..] } else { &[Kind] };
        let has_head = |class: &&_| phrase.iter().any(|it| it.is(**class) && self.is_head(it));
        let class = *classes.iter().find(has_head)?;
        // "The president's adviser" has its words in the same order as "adviser, the president".
        if self.vocabulary.is_head_first
            && class == Role
            && words(Role).any(|it| Some(it) != words(Role).next())
        {
            return None;
        }
        let head = if self.vocabulary.is_head_first {
            words(class).next()
        } else {
            words(class).next_back()
        }?;
        let portfolio = phrase.windows(2).find_map(|pair| match *pair {
            [Unknown(word), Token::Word(Word { gloss, .. })]
                if word.starts_with(char::is_uppercase) =>
            {
                is_listed("portfolio", gloss).then(|| word.to_lowercase())
            }
            _ => None,
        });
        let field = words(Field)
            .next()
            .filter(|field| class != Rank && !head.contains(field) && !head.contains('_'));
        let modifier = words(Modifier).find(|_| class == Role);
        let title = Vec::from_iter(
            [modifier, field.or(portfolio.as_deref()), Some(head)].into_iter().flatten(),
        );
        let mut places =
            phrase.iter().filter_map(|it| if let Place(place) = it { Some(*place) } else { None });
        Some(Description {
            role: Some(title.join(" ").replace('_', " ")),
            is_rank: class == Rank,
            is_former: words(Former).next().is_some(),
            body: body_in(phrase),
            place: places.clone().rfind(|place| place.is_whole).or(places.next()),
        })
    }
}

fn is_link(token: &Token) -> bool {
    token.is(Link) || token.is(Origin)
}

fn body_in(phrase: &[Token]) -> Option<usize> {
    phrase.iter().find_map(|it| if let Body(body) = it { Some(*body) } else { None })
}

/// The tokens up to the next comma, stop or person.
fn clause<'a>(tokens: impl Iterator<Item = &'a Token<'a>>) -> impl Iterator<Item = &'a Token<'a>> {
    tokens.take(BODY_REACH).take_while(|it| !matches!(it, Comma | Stop | Person))
}
