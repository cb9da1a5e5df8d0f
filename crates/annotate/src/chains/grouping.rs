//! Which names of one document are one entity's.
//!
//! The fullest spellings found the entities, and each shorter one joins the entity that it fits
//! best. One that fits several equally, like a surname that two people have, is settled mention by
//! mention for the one that was named last.

use std::cmp::Reverse;
use std::ops::Range;

use coreflow_core::document::{Chain, EntityType, Lang, Mention, MentionKind};
use coreflow_core::text::Gender;
use hashbrown::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::brackets::{glosses, is_bracketed};
use super::form::{Fit, Form, Grammar, gender_of_title};
use crate::found::FoundName;
use crate::{language, network};

/// A spelling is compared with at most this many entities for each of its words.
const MOST_CANDIDATES: usize = 64;

type Choices = SmallVec<[usize; 2]>;

/// Groups typed names, given as byte ranges of `text`, into chains `c1`, `c2`, … in the order of
/// their first mentions. Ranges that are empty, repeated or not in the text are left out.
pub fn chain_names(
    text: &str,
    lang: Option<Lang>,
    spans: Vec<(Range<usize>, EntityType)>,
) -> Vec<Chain> {
    let lang = lang.unwrap_or_else(|| language::identify(text));
    chain_found(text, lang, spans.into_iter().map(FoundName::from).collect())
}

/// As `chain_names`, with a score for each chain whose names have odds.
pub fn chain_found(text: &str, lang: Lang, mut names: Vec<FoundName>) -> Vec<Chain> {
    names.retain(|name| text.get(name.span.clone()).is_some_and(|name| !name.is_empty()));
    names.sort_by_key(|name| (name.span.start, name.span.end, name.entity_type.clone()));
    names.dedup();
    let grammar = Grammar::of(lang);
    let glossed = glosses(text, lang, &mut names);
    let mut spellings = Spellings::new(text, &names, grammar);
    for position in glossed {
        spellings.define(spellings.of_mention[position + 1], spellings.of_mention[position]);
    }
    let (entities, choices) = Entities::group(&spellings, grammar);

    let mut chains: Vec<(Chain, SmallVec<[i32; 4]>)> = Vec::with_capacity(entities);
    let mut chain_of = vec![None; entities];
    let mut last_named = vec![None; entities];
    for (index, FoundName { span, entity_type, log_odds }) in names.into_iter().enumerate() {
        let choices = choices[spellings.of_mention[index]].iter().copied();
        let latest = choices.max_by_key(|&entity| (last_named[entity], Reverse(entity)));
        let Some(entity) = latest else { continue };
        last_named[entity] = Some(index);
        let place = *chain_of[entity].get_or_insert_with(|| {
            let id = format!("c{}", chains.len() + 1);
            chains.push((Chain::new(id, entity_type, Vec::new()), SmallVec::new()));
            chains.len() - 1
        });
        let ((chain, odds), text) = (&mut chains[place], text[span.clone()].into());
        chain.mentions.push(Mention { span: Some(span), text, kind: MentionKind::Name });
        odds.extend(log_odds);
    }
    chains.into_iter().map(|(chain, odds)| Chain { score: score(&odds), ..chain }).collect()
}

/// A chain is as sure as its surest mention, and a little more for having several. The network is
/// too sure of itself, so its odds are tempered.
fn score(log_odds: &[i32]) -> Option<u8> {
    let best = log_odds.iter().max()?;
    let repeated = log_odds.len().ilog2() as i32 * network::NAT / 2;
    Some(network::percent((best + repeated - network::NAT / 2) * 3 / 4))
}

/// The distinct spellings among a document's names.
struct Spellings {
    forms: Vec<Form>,
    of_mention: Vec<usize>,
    /// An acronym or a gloss, and the name beside which it stands in brackets.
    defined: HashMap<usize, usize>,
    defining: HashSet<usize>,
}

impl Spellings {
    fn new(text: &str, names: &[FoundName], grammar: Grammar) -> Self {
        let mut forms = Vec::with_capacity(names.len());
        let mut known = HashMap::with_capacity(names.len());
        let number = |FoundName { span, entity_type, .. }: &FoundName| {
            let name = &text[span.clone()];
            let before = &text[..span.start];
            let gender = (*entity_type == EntityType::Person).then(|| title(before)).flatten();
            *known.entry((name, entity_type.clone(), gender)).or_insert_with(|| {
                let restored =
                    grammar.rules.restored_article(before, name).map(|lost| [lost, name].concat());
                forms.push(Form::new(
                    restored.as_deref().unwrap_or(name),
                    entity_type.clone(),
                    gender,
                    grammar,
                ));
                forms.len() - 1
            })
        };
        let of_mention: Vec<usize> = names.iter().map(number).collect();
        let mut spellings =
            Self { forms, of_mention, defined: HashMap::new(), defining: HashSet::new() };
        for (position, [first, second]) in names.array_windows().enumerate() {
            let are_bodies =
                [first, second].iter().all(|name| name.entity_type == EntityType::Organisation);
            if are_bodies && is_bracketed(text, first, second) {
                let [before, within] = [position, position + 1].map(|at| spellings.of_mention[at]);
                for (short, full) in [(within, before), (before, within)] {
                    let forms = &spellings.forms;
                    if forms[short].acronym().is_some() && forms[full].words.len() > 1 {
                        spellings.define(short, full);
                    }
                }
            }
        }
        spellings
    }

    /// No definition leads to another.
    fn define(&mut self, spelling: usize, by: usize) {
        let fits = self.forms[spelling].entity_type == self.forms[by].entity_type;
        if fits
            && spelling != by
            && !self.defining.contains(&spelling)
            && !self.defined.contains_key(&by)
        {
            self.defined.entry(spelling).or_insert(by);
            self.defining.insert(by);
        }
    }
}

/// What the last word of the text before a name says of the person.
fn title(before: &str) -> Option<Gender> {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(24))..];
    let word = near.strip_suffix(' ')?.rsplit([' ', '\n']).next()?;
    gender_of_title(word)
}

struct Entity<'a> {
    fullest: &'a Form,
    gender: Option<Gender>,
}

struct Entities<'a> {
    list: Vec<Entity<'a>>,
    /// By the first two letters of each word of their fullest names, and of their acronyms.
    index: HashMap<[char; 2], Choices>,
    by_english_name: HashMap<&'static str, usize>,
    grammar: Grammar,
}

impl<'a> Entities<'a> {
    /// The number of entities, and for each spelling those that it may name.
    fn group(spellings: &'a Spellings, grammar: Grammar) -> (usize, Vec<Choices>) {
        let forms = &spellings.forms;
        let mut entities = Self {
            list: Vec::new(),
            index: HashMap::new(),
            by_english_name: HashMap::new(),
            grammar,
        };
        let mut order: Vec<usize> = (0..forms.len()).collect();
        order.sort_by_key(|&number| {
            let is_defined = spellings.defined.contains_key(&number);
            (is_defined, Reverse(forms[number].fullness()), forms[number].gender.is_none())
        });
        let mut choices = vec![Choices::new(); forms.len()];
        for number in order {
            choices[number] = match spellings.defined.get(&number) {
                Some(&full) => choices[full].clone(),
                None => entities.place(&forms[number]),
            };
        }
        (entities.list.len(), choices)
    }

    fn place(&mut self, form: &'a Form) -> Choices {
        if let Some(&listed) = form.english_name.and_then(|name| self.by_english_name.get(name)) {
            return smallvec![listed];
        }
        let choices = self.choose(form);
        if let (Some(name), &[only]) = (form.english_name, &choices[..]) {
            self.by_english_name.insert(name, only);
        }
        choices
    }

    fn choose(&mut self, form: &'a Form) -> Choices {
        let mut fits = self.fits(form);
        let best = fits.iter().map(|&(fit, _)| fit).max();
        fits.retain(|(fit, _)| Some(*fit) == best);
        match fits[..] {
            [] => smallvec![self.found(form)],
            [(_, only)] => {
                self.list[only].gender = self.list[only].gender.or(form.gender);
                smallvec![only]
            }
            _ => fits.into_iter().map(|(_, entity)| entity).collect(),
        }
    }

    /// The entities that the form fits: how well, and how well their genders agree.
    fn fits(&self, form: &Form) -> SmallVec<[((Fit, u8), usize); 4]> {
        let mut candidates = SmallVec::<[usize; 16]>::new();
        for word in &form.words {
            let may_be_short = form.words.len() == 1 && form.entity_type != EntityType::Person;
            let first_letter = may_be_short.then(|| [word.letters[0], ' ']);
            for key in [key(&word.letters)].into_iter().chain(first_letter) {
                let listed = self.index.get(&key).map_or(&[][..], |listed| listed);
                candidates.extend(listed.iter().rev().take(MOST_CANDIDATES).copied());
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        let fit = |number: usize| {
            let entity = &self.list[number];
            let agreement = entity.gender.zip(form.gender).map(|(one, other)| one == other);
            let fit =
                form.fit(entity.fullest, self.grammar).filter(|_| agreement != Some(false))?;
            let is_likely = form.gender.is_some()
                && form.gender == entity.fullest.likely_gender(self.grammar.rules);
            Some(((fit, if agreement.is_some() { 2 } else { u8::from(is_likely) }), number))
        };
        candidates.into_iter().filter_map(fit).collect()
    }

    fn found(&mut self, form: &'a Form) -> usize {
        let number = self.list.len();
        self.list.push(Entity { fullest: form, gender: form.gender });
        let first_letter = form.words.first().map(|word| [word.letters[0], ' ']);
        for key in form.words.iter().map(|word| key(&word.letters)).chain(first_letter) {
            self.index.entry(key).or_default().push(number);
        }
        number
    }
}

fn key(letters: &[char]) -> [char; 2] {
    [letters[0], letters.get(1).copied().unwrap_or(' ')]
}
