//! Training the tagger and the parser on treebanks, and measuring them.

use anyhow::{Result, ensure};
use coreflow_anaphora::syntax::linear::{HashedFeatures, MOST_CLASSES};
use coreflow_anaphora::syntax::parser::{MOVES, ParserState};
use coreflow_anaphora::syntax::{
    LONGEST_SENTENCE, ParsedText, ParsedWord, PosTag, Relation, SyntaxModel, tagger,
};
use coreflow_core::annotated::{Annotated, Token};

use super::perceptron::Perceptron;

const TAGGER_EPOCHS: usize = 7;
const PARSER_EPOCHS: usize = 12;
const LABELLER_EPOCHS: usize = 4;

/// A rarer tag gives way to the commonest one of its part of speech.
const RARE_TAG: usize = 10;

struct TreebankSentence {
    words: Vec<ParsedWord>,
    tags: Vec<PosTag>,
    /// Each word's governor and the class of its relation, if the treebank has syntax.
    tree: Option<(Vec<usize>, Vec<usize>)>,
}

fn sentences(documents: &[Annotated]) -> impl Iterator<Item = (ParsedText, TreebankSentence)> {
    documents.iter().flat_map(|document| {
        document.sentences.iter().filter_map(|tokens| read_sentence(&document.text, tokens))
    })
}

fn read_sentence(text: &str, tokens: &[Token]) -> Option<(ParsedText, TreebankSentence)> {
    if tokens.len() > LONGEST_SENTENCE {
        return None;
    }
    let tag = |token: &Token| {
        Some(PosTag::from_treebank(token.upos.as_ref()?, token.feats.as_deref().unwrap_or("")))
    };
    let arc = |token: &Token| {
        let governor = token.head.filter(|&head| head <= tokens.len())?;
        let class = Relation::class_of(token.deprel.as_ref()?);
        Some((governor.checked_sub(1).unwrap_or(tokens.len()), class))
    };
    let parsed = ParsedText::new(text, &[tokens.iter().map(|token| token.span.clone()).collect()]);
    let tags = tokens.iter().map(tag).collect::<Option<_>>()?;
    let sentence = TreebankSentence {
        words: parsed.words.clone(),
        tags,
        tree: tokens.iter().map(arc).collect(),
    };
    Some((parsed, sentence))
}

pub fn train(documents: &[Annotated]) -> Result<SyntaxModel<'static>> {
    let mut sentences: Vec<_> = sentences(documents).map(|(_, sentence)| sentence).collect();
    ensure!(!sentences.is_empty(), "no sentence has UPOS tags");
    let mut random = fastrand::Rng::with_seed(1);
    let tags = common_tags(&sentences);
    let tagger = train_tagger(&mut sentences, &tags, &mut random).finish();
    sentences.retain(|sentence| sentence.tree.is_some());
    ensure!(!sentences.is_empty(), "no sentence has HEAD and DEPREL columns");
    let parser = train_parser(&mut sentences, &mut random).finish();
    Ok(SyntaxModel {
        tags,
        tagger,
        parser,
        labeller: train_labeller(&mut sentences, &mut random).finish(),
    })
}

/// The commonest first.
fn common_tags(sentences: &[TreebankSentence]) -> Vec<PosTag> {
    let mut counts: Vec<(PosTag, usize)> = Vec::new();
    for &tag in sentences.iter().flat_map(|sentence| &sentence.tags) {
        match counts.iter_mut().find(|(known, _)| *known == tag) {
            Some((_, count)) => *count += 1,
            None => counts.push((tag, 1)),
        }
    }
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let common = counts.partition_point(|&(_, count)| count >= RARE_TAG).clamp(1, MOST_CLASSES);
    counts[..common].iter().map(|&(tag, _)| tag).collect()
}

/// A model's size follows the amount of text that it learns from.
fn cells(sentences: &[TreebankSentence], for_each_word: usize) -> usize {
    let words: usize = sentences.iter().map(|sentence| sentence.words.len()).sum();
    (1 << 17) + words * for_each_word
}

/// Leaves on the words the tags guessed in the third epoch. Those are about as often wrong as the
/// finished tagger is on new text, so the parser learns how far to trust them.
fn train_tagger(
    sentences: &mut [TreebankSentence],
    tags: &[PosTag],
    random: &mut fastrand::Rng,
) -> Perceptron {
    let mut perceptron = Perceptron::new(tags.len(), cells(sentences, 3));
    let mut features = HashedFeatures::default();
    for epoch in 0..TAGGER_EPOCHS {
        random.shuffle(sentences);
        for sentence in &mut *sentences {
            let mut words = sentence.words.clone();
            for (index, gold) in sentence.tags.iter().enumerate() {
                let class = tags.iter().position(|tag| tag == gold);
                let class = class.or_else(|| tags.iter().position(|tag| tag.pos == gold.pos));
                tagger::describe(&words, index, &mut features);
                let (chosen, _) =
                    perceptron.learn(&features, |_| true, |other| Some(other) == class);
                words[index].tag = tags[chosen];
            }
            if epoch == 2 {
                sentence.words = words;
            }
        }
    }
    perceptron
}

/// After the first epoch the parser goes on from its own mistakes, as it will have to in use.
fn train_parser(sentences: &mut [TreebankSentence], random: &mut fastrand::Rng) -> Perceptron {
    let mut perceptron = Perceptron::new(MOVES, cells(sentences, 6));
    let mut features = HashedFeatures::default();
    for epoch in 0..PARSER_EPOCHS {
        random.shuffle(sentences);
        for sentence in &*sentences {
            let Some((governors, _)) = &sentence.tree else { continue };
            let mut state = ParserState::new(&sentence.words);
            while !state.is_done() {
                let costs = state.costs(governors);
                let least =
                    (0..MOVES).filter(|&step| state.allows(step)).map(|step| costs[step]).min();
                state.describe(&mut features);
                let is_right = |step: usize| Some(costs[step]) == least;
                let (chosen, right) =
                    perceptron.learn(&features, |step| state.allows(step), is_right);
                state.apply(if epoch == 0 { right } else { chosen });
            }
        }
    }
    perceptron
}

fn train_labeller(sentences: &mut [TreebankSentence], random: &mut fastrand::Rng) -> Perceptron {
    let mut perceptron = Perceptron::new(Relation::ALL.len(), cells(sentences, 1));
    let mut features = HashedFeatures::default();
    for _ in 0..LABELLER_EPOCHS {
        random.shuffle(sentences);
        for sentence in &*sentences {
            let Some((governors, classes)) = &sentence.tree else { continue };
            let mut state = ParserState::new(&sentence.words);
            while !state.is_done() {
                let costs = state.costs(governors);
                let allowed = (0..MOVES).rev().filter(|&step| state.allows(step));
                state.apply(allowed.min_by_key(|&step| costs[step]).unwrap_or(0));
            }
            for (index, &class) in classes.iter().enumerate() {
                state.describe_arc(index, &mut features);
                perceptron.learn(&features, |_| true, |other| other == class);
            }
        }
    }
    perceptron
}

/// For each thing that the model decides, the percentage of words for which it is right.
pub fn accuracy(model: &SyntaxModel, documents: &[Annotated]) -> [(&'static str, f64); 4] {
    let (mut right, mut words) = ([0; 4], 0);
    for (mut parsed, gold) in sentences(documents) {
        model.analyse(&mut parsed, |_| false);
        for (index, word) in parsed.words.iter().enumerate() {
            let governor = word.governor.unwrap_or(gold.words.len());
            let arc = gold.tree.as_ref().filter(|(governors, _)| governors[index] == governor);
            let verdicts = [
                word.tag.pos == gold.tags[index].pos,
                word.tag == gold.tags[index],
                arc.is_some(),
                arc.is_some_and(|(_, classes)| Relation::ALL[classes[index]].0 == word.relation),
            ];
            right
                .iter_mut()
                .zip(verdicts)
                .for_each(|(count, verdict)| *count += u32::from(verdict));
            words += 1;
        }
    }
    let names = ["part of speech", "whole tag", "governor", "governor and relation"];
    std::array::from_fn(|measure| {
        (names[measure], 100.0 * f64::from(right[measure]) / f64::from(words.max(1)))
    })
}
