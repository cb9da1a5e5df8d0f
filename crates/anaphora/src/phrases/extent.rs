//! Noun phrase rules: which of the words under a head belong to its phrase.

use std::ops::Range;

use crate::syntax::{ParsedText, Pos, Relation};

/// With `coordinated`, the phrase runs on over the conjuncts that follow.
pub fn extent(text: &ParsedText, head: usize, coordinated: bool) -> Range<usize> {
    let copula = text.dependent(head, Relation::Copula).filter(|&copula| copula < head);
    let belongs = |&word: &usize| match text.words[word].relation {
        _ if copula.is_some_and(|copula| word <= copula) => false,
        // The English possessive ending is part of the phrase; a preposition is not.
        Relation::Case => word > head,
        Relation::Conjunct => coordinated && is_conjunct(text, word),
        Relation::Determiner
        | Relation::Adjective
        | Relation::Numeral
        | Relation::Compound
        | Relation::Flat
        | Relation::Title
        | Relation::Possessor
        | Relation::NounModifier
        | Relation::Apposition
        | Relation::RelativeClause
        | Relation::NounClause => true,
        _ => false,
    };
    let mut words = head..head + 1;
    for dependent in text.dependents(head).filter(belongs) {
        let under = &text.words[dependent].subtree;
        words = words.start.min(under.start)..words.end.max(under.end);
    }
    balanced(text, words, head)
}

pub fn is_conjunct(text: &ParsedText, word: usize) -> bool {
    text.words[word].relation == Relation::Conjunct
        && matches!(text.words[word].tag.pos, Pos::Noun | Pos::Proper | Pos::Pronoun)
        && text.dependent(word, Relation::Copula).is_none()
}

/// Without punctuation at its ends, but for a bracket or quotation mark that closes one within.
fn balanced(text: &ParsedText, mut words: Range<usize>, head: usize) -> Range<usize> {
    let is_mark = |word: usize| word != head && text.words[word].tag.pos == Pos::Punctuation;
    while is_mark(words.start) {
        words.start += 1;
    }
    while is_mark(words.end - 1) {
        words.end -= 1;
    }
    let count = |mark: &str| words.clone().filter(|&word| text.normal(word) == mark).count();
    let closes = words.end < text.words.len()
        && match text.normal(words.end) {
            ")" => count("(") > count(")"),
            "\"" => count("\"") % 2 == 1,
            _ => false,
        };
    words.start..words.end + usize::from(closes)
}
