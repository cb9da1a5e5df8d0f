//! Weighing what several stories say of one entity. A story has one vote for each fact.

use std::cmp::Reverse;
use std::hash::Hash;

use hashbrown::HashMap;

use crate::statement::{Fact, Grounds, Statement};

const MOST_OF_A_KIND: usize = 3;
/// A role or an organisation with fewer votes than this share of the leader's is taken for a slip.
const LEAST_SHARE: usize = 5;
/// A fact needs a vote for every so many stories.
const STORIES_FOR_A_VOTE: usize = 18;
/// Whether a role has ended is told by so many of the latest stories that give it.
const LATEST: usize = 4;

/// A fact with the stories that state it.
pub struct Support<'a, Body> {
    pub fact: &'a Fact<Body>,
    /// Each story's index and its statement, the latest first.
    pub stories: Vec<(usize, &'a Statement<Body>)>,
}

pub struct Elected<'a, Body> {
    /// The best supported first, as are the organisations.
    pub roles: Vec<Support<'a, Body>>,
    pub organisations: Vec<Support<'a, Body>>,
    pub country: Option<Support<'a, Body>>,
}

impl<Body> Support<'_, Body> {
    pub fn is_former(&self) -> bool {
        let latest = self.stories.iter().take(LATEST);
        2 * latest.clone().filter(|(_, statement)| statement.is_former).count() >= latest.len()
    }

    pub fn grounds(&self) -> Grounds {
        match self.fact {
            Fact::Organisation(_, grounds) | Fact::Country(_, grounds) => *grounds,
            Fact::Role(_) | Fact::Rank(_) => Grounds::Named,
        }
    }

    pub fn role(&self) -> Option<&str> {
        match self.fact {
            Fact::Role(role) | Fact::Rank(role) => Some(role),
            _ => None,
        }
    }

    /// Whether half the stories that state this fact state the other of the same mention.
    pub fn goes_with(&self, other: &Self) -> bool {
        2 * self.stated_with(other) >= self.stories.len()
    }

    /// How many do.
    pub fn stated_with(&self, other: &Self) -> usize {
        let is_shared = |(story, own): &&(usize, &Statement<Body>)| {
            other
                .stories
                .iter()
                .any(|(its, statement)| its == story && statement.mention == own.mention)
        };
        self.stories.iter().filter(is_shared).count()
    }
}

/// `stories` hold the statements of each, the latest first.
pub fn elect<Body: Eq + Hash>(stories: &[Vec<Statement<Body>>]) -> Elected<'_, Body> {
    let (mut all, mut places) = (Vec::<Support<Body>>::new(), HashMap::new());
    for (story, statements) in stories.iter().enumerate() {
        for statement in statements {
            let place = *places.entry(&statement.fact).or_insert_with(|| {
                all.push(Support { fact: &statement.fact, stories: Vec::new() });
                all.len() - 1
            });
            if all[place].stories.last().is_none_or(|(last, _)| *last != story) {
                all[place].stories.push((story, statement));
            }
        }
    }
    // The sort is stable, so of equals the latest leads.
    all.sort_by_key(|support| Reverse(support.stories.len()));
    // In a large entity, one or two stories say anything.
    all.retain(|support| support.stories.len() * STORIES_FOR_A_VOTE >= stories.len());
    let mut take = |is_wanted: fn(&Fact<Body>) -> bool| {
        let mut taken = Vec::from_iter(all.extract_if(.., |it| is_wanted(it.fact)));
        let surest = taken.iter().map(Support::grounds).min();
        taken.retain(|it| Some(it.grounds()) == surest);
        taken
    };
    let roles = most_telling(take(|fact| matches!(fact, Fact::Role(_) | Fact::Rank(_))));
    let mut organisations = leaders(take(|fact| matches!(fact, Fact::Organisation(..))));
    if organisations.first().is_some_and(|it| it.grounds() == Grounds::Setting) {
        organisations = Vec::from_iter(clear_leader(organisations));
    }
    let country = clear_leader(take(|fact| matches!(fact, Fact::Country(..))));
    let country = country
        .filter(|it| it.grounds() != Grounds::Setting || 2 * it.stories.len() >= stories.len());
    Elected { roles, organisations, country }
}

fn leaders<Body>(mut ranked: Vec<Support<Body>>) -> Vec<Support<Body>> {
    let most = ranked.iter().map(|it| it.stories.len()).max().unwrap_or(0);
    ranked.retain(|it| LEAST_SHARE * it.stories.len() >= most);
    ranked.truncate(MOST_OF_A_KIND);
    ranked
}

/// "Minister" gives way to "energy minister", and a rank to a role, unless those are rare.
fn most_telling<Body>(mut roles: Vec<Support<Body>>) -> Vec<Support<Body>> {
    let is_implied = |role: &Support<Body>| {
        let ending = format!(" {}", role.role().unwrap_or_default());
        let mut fuller =
            roles.iter().filter(|it| it.role().is_some_and(|it| it.ends_with(&ending)));
        fuller.any(|it| 2 * it.stories.len() >= role.stories.len())
    };
    let mut implied = Vec::from_iter(roles.iter().map(is_implied)).into_iter();
    roles.retain(|_| implied.next() == Some(false));
    let mut roles = leaders(roles);
    roles.sort_by_key(|role| matches!(role.fact, Fact::Rank(_)));
    roles
}

/// The first, if it has twice the votes of the second.
fn clear_leader<Body>(ranked: Vec<Support<Body>>) -> Option<Support<Body>> {
    let second = ranked.get(1).map_or(0, |it| it.stories.len());
    ranked.into_iter().next().filter(|first| first.stories.len() >= 2 * second)
}
