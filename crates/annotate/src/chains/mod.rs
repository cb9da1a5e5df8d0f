//! Which names of one document are one entity's.
//!
//! The fullest spellings found the entities, and each shorter one joins the entity that it fits
//! best. One that fits several equally, like a surname with two bearers, is settled mention by
//! mention for the one that was named last.

mod form;

use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use self::form::{Fit, Form, Gender};
use super::inflection::Endings;
use super::letters;
use coreflow_core::document::{Chain, EntityType, Lang, Mention, MentionKind};

/// A spelling is compared with at most this many entities for each of its words.
const MOST_CANDIDATES: usize = 64;

type Choices = SmallVec<[usize; 2]>;

/// Groups typed names, given as byte ranges of `text`, into chains `c1`, `c2`, … in the order of
/// their first mentions. Ranges that are empty, repeated or not in the text are left out.
pub fn chain_names(
    text: &str,
    lang: Option<Lang>,
    mut spans: Vec<(Range<usize>, EntityType)>,
) -> Vec<Chain> {
    spans.retain(|(span, _)| text.get(span.clone()).is_some_and(|name| !name.is_empty()));
    spans.sort_by(|(one, its_type), (other, other_type)| {
        (one.start, one.end, its_type).cmp(&(other.start, other.end, other_type))
    });
    spans.dedup();
    let endings = Endings::of(lang.unwrap_or_else(|| super::language::identify(text)));
    let spellings = Spellings::new(text, &spans);
    let (entities, choices) = Entities::group(&spellings, endings);

    let mut chains: Vec<Chain> = Vec::with_capacity(entities);
    let mut chain_of = vec![None; entities];
    let mut last_named = vec![None; entities];
    for (index, (span, entity_type)) in spans.into_iter().enumerate() {
        let choices = choices[spellings.of_mention[index]].iter().copied();
        let latest = choices.max_by_key(|&entity| (last_named[entity], Reverse(entity)));
        let Some(entity) = latest else { continue };
        last_named[entity] = Some(index);
        let chain = *chain_of[entity].get_or_insert_with(|| {
            let id = format!("c{}", chains.len() + 1);
            chains.push(Chain::new(id, entity_type, Vec::new()));
            chains.len() - 1
        });
        let text = text[span.clone()].to_owned();
        chains[chain].mentions.push(Mention { span: Some(span), text, kind: MentionKind::Name });
    }
    chains
}

/// The distinct spellings among a document's names.
struct Spellings {
    forms: Vec<Form>,
    of_mention: Vec<usize>,
    /// An acronym and the name beside which it stands in brackets.
    defined: HashMap<usize, usize>,
}

impl Spellings {
    fn new(text: &str, spans: &[(Range<usize>, EntityType)]) -> Self {
        let mut forms = Vec::with_capacity(spans.len());
        let mut known = HashMap::with_capacity(spans.len());
        let number = |(span, entity_type): &(Range<usize>, EntityType)| {
            let name = &text[span.clone()];
            let before = &text[..span.start];
            let gender = (*entity_type == EntityType::Person).then(|| title(before)).flatten();
            *known.entry((name, entity_type.clone(), gender)).or_insert_with(|| {
                // After the prefix ل, the Arabic article loses its alif.
                let restored =
                    (before.ends_with('ل') && name.starts_with('ل')).then(|| format!("ا{name}"));
                forms.push(Form::new(
                    restored.as_deref().unwrap_or(name),
                    entity_type.clone(),
                    gender,
                ));
                forms.len() - 1
            })
        };
        let of_mention: Vec<usize> = spans.iter().map(number).collect();
        let mut defined = HashMap::new();
        for (pair, numbers) in spans.windows(2).zip(of_mention.windows(2)) {
            let is_bracketed = text.get(pair[0].0.end..pair[1].0.start).is_some_and(|gap| {
                gap.trim_matches([' ', '"', '”', '“', '»']) == "("
                    && text[pair[1].0.end..].starts_with(')')
            });
            if is_bracketed && pair.iter().all(|(_, kind)| *kind == EntityType::Organisation) {
                for (short, full) in [(numbers[1], numbers[0]), (numbers[0], numbers[1])] {
                    if forms[short].acronym().is_some() && forms[full].words.len() > 1 {
                        defined.entry(short).or_insert(full);
                    }
                }
            }
        }
        Self { forms, of_mention, defined }
    }
}

/// What the last word of the text before a name says of its bearer.
fn title(before: &str) -> Option<Gender> {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(24))..];
    let word = near.strip_suffix(' ')?.rsplit([' ', '\n']).next()?;
    Gender::of_title(&letters::folded(word).collect::<SmallVec<[char; 24]>>())
}

struct Entity<'a> {
    fullest: &'a Form,
    gender: Option<Gender>,
}

struct Entities<'a> {
    list: Vec<Entity<'a>>,
    /// By the first two letters of each word of their fullest names, and of their acronyms.
    index: HashMap<[char; 2], Choices>,
    endings: Endings,
}

impl<'a> Entities<'a> {
    /// The number of entities, and for each spelling those that it may name.
    fn group(spellings: &'a Spellings, endings: Endings) -> (usize, Vec<Choices>) {
        let forms = &spellings.forms;
        let mut entities = Self { list: Vec::new(), index: HashMap::new(), endings };
        let mut order: Vec<usize> = (0..forms.len()).collect();
        order.sort_by_key(|&number| {
            (Reverse(forms[number].words.len()), forms[number].gender.is_none())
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
                form.fit(entity.fullest, self.endings).filter(|_| agreement != Some(false))?;
            let is_likely = form.gender.is_some() && form.gender == entity.fullest.likely_gender();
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
