//! The pronouns of both languages, and what each tells of its referent.

use super::{Person, PhraseForm};
use crate::language::Gender::{Feminine, Masculine};
use crate::language::Number::{Plural, Singular};
use crate::language::{Gender, Language, Number};
use crate::syntax::{ParsedText, Pos, Relation, TagFeature};

pub type Pronoun = (PhraseForm, Person, Option<Number>, Option<Gender>);

pub fn pronoun(text: &ParsedText, word: usize, language: Language) -> Option<Pronoun> {
    match language {
        Language::English => english(text, word),
        Language::Romanian => romanian(text, word),
    }
}

fn english(text: &ParsedText, word: usize) -> Option<Pronoun> {
    let (normal, tag) = (text.normal(word), text.words[word].tag);
    let is_pronoun = tag.pos == Pos::Pronoun;
    let (person, number, gender) = match normal {
        "me" | "my" | "myself" => (Person::First, Some(Singular), None),
        "i" | "mine" if is_pronoun => (Person::First, Some(Singular), None),
        "we" | "our" | "ours" | "ourselves" => (Person::First, Some(Plural), None),
        "us" if is_pronoun => (Person::First, Some(Plural), None),
        "you" | "your" | "yours" | "yourself" | "yourselves" => (Person::Second, None, None),
        "he" | "him" | "his" | "himself" => (Person::Third, Some(Singular), Some(Masculine)),
        "she" | "her" | "hers" | "herself" => (Person::Third, Some(Singular), Some(Feminine)),
        "it" | "its" | "itself" => (Person::Third, Some(Singular), None),
        "they" | "them" | "their" | "theirs" | "themselves" => (Person::Third, Some(Plural), None),
        "who" | "whom" | "whose" | "which" | "that" if tag.mark == TagFeature::Relative => {
            return Some((PhraseForm::Relative, Person::Third, None, None));
        }
        "this" | "that" | "these" | "those" if is_pronoun => {
            let number = if normal.ends_with('e') { Plural } else { Singular };
            return Some((PhraseForm::Demonstrative, Person::Third, Some(number), None));
        }
        _ => return None,
    };
    let form = match normal {
        "my" | "our" | "your" | "his" | "its" | "their" => PhraseForm::Possessive,
        "her" if tag.mark == TagFeature::Possessive => PhraseForm::Possessive,
        _ if normal.contains("sel") => PhraseForm::Reflexive,
        _ => PhraseForm::Personal,
    };
    Some((form, person, number, gender))
}

/// The gender is grammatical. A possessive's ending agrees with the thing owned, so it gives none.
/// The reflexive clitics (`se`, `își`) are part of the verb.
fn romanian(text: &ParsedText, word: usize) -> Option<Pronoun> {
    use Person::{First, Second, Third};
    use PhraseForm::{Demonstrative, Personal, Possessive, Reflexive, Relative};
    let (normal, this) = (text.normal(word), &text.words[word]);
    let last = word.checked_sub(1).map(|last| text.words[last].tag);
    let next = text.words.get(word + 1).map(|next| next.tag.pos);
    let follows_noun =
        last.is_some_and(|last| last.pos == Pos::Noun && last.mark == TagFeature::Definite);
    let owner =
        if follows_noun && this.relation != Relation::Subject { Possessive } else { Personal };
    let (form, person, number, gender) = match normal.trim_matches('-') {
        "meu" | "mea" | "mei" | "mele" => (Possessive, First, Singular, None),
        "nostru" | "noastră" | "noștri" | "noastre" => (Possessive, First, Plural, None),
        "tău" | "ta" | "tăi" | "tale" => (Possessive, Second, Singular, None),
        "vostru" | "voastră" | "voștri" | "voastre" => (Possessive, Second, Plural, None),
        "său" | "săi" | "sale" => (Possessive, Third, Singular, None),
        "sa" if this.tag.pos != Pos::Particle => (Possessive, Third, Singular, None),
        "lor" => (owner, Third, Plural, None),
        "lui" if next != Some(Pos::Proper) => (owner, Third, Singular, Some(Masculine)),
        "ei" if follows_noun || this.tag.number == Some(Singular) => {
            (owner, Third, Singular, Some(Feminine))
        }
        "el" | "îl" | "dânsul" if this.tag.pos != Pos::Proper => {
            (Personal, Third, Singular, Some(Masculine))
        }
        "ea" | "dânsa" => (Personal, Third, Singular, Some(Feminine)),
        _ if this.tag.pos != Pos::Pronoun => return None,
        "eu" | "mine" | "mă" | "m" | "îmi" | "mi" | "mie" => (Personal, First, Singular, None),
        "noi" | "ne" | "ni" | "nouă" => (Personal, First, Plural, None),
        "tu" | "tine" | "te" | "îți" | "ți" | "ție" => (Personal, Second, Singular, None),
        "voi" | "vă" | "v" | "vi" | "dumneavoastră" => (Personal, Second, Plural, None),
        "l" => (Personal, Third, Singular, Some(Masculine)),
        "o" => (Personal, Third, Singular, Some(Feminine)),
        "îi" | "i" if this.tag.number != Some(Plural) => (Personal, Third, Singular, None),
        "ei" | "îi" | "i" => (Personal, Third, Plural, Some(Masculine)),
        "ele" => (Personal, Third, Plural, Some(Feminine)),
        "le" | "li" => (Personal, Third, Plural, None),
        "sine" | "însuși" | "însăși" => (Reflexive, Third, Singular, None),
        // "cu toate acestea" is "however", and "acesta este" mostly "this is".
        "acestea" if word > 0 && text.normal(word - 1) == "toate" => return None,
        "acesta" | "aceasta" if introduces(text, word) => (Demonstrative, Third, Singular, None),
        // These stand where English has "he" or "his" more often than where it has "this".
        "acesta" => (Personal, Third, Singular, Some(Masculine)),
        "aceasta" => (Personal, Third, Singular, Some(Feminine)),
        "acestuia" => (Possessive, Third, Singular, Some(Masculine)),
        "acesteia" => (Possessive, Third, Singular, Some(Feminine)),
        "aceștia" => (Personal, Third, Plural, Some(Masculine)),
        "acestea" => (Personal, Third, Plural, Some(Feminine)),
        "acestora" => (Possessive, Third, Plural, None),
        "acela" | "ăsta" => (Demonstrative, Third, Singular, Some(Masculine)),
        "aceea" | "asta" => (Demonstrative, Third, Singular, Some(Feminine)),
        "aceia" | "acelea" => (Demonstrative, Third, Plural, None),
        "care" | "cărui" | "cărei" | "căror" | "căruia" | "căreia" | "cărora" => {
            return Some((Relative, Third, None, None));
        }
        _ => return None,
    };
    Some((form, person, Some(number), gender))
}

/// Whether "este" and a noun phrase with an article follow.
fn introduces(text: &ParsedText, word: usize) -> bool {
    let mut next = (word + 1..text.words.len()).filter(|&next| text.normal(next) != "nu");
    next.next().is_some_and(|verb| matches!(text.normal(verb), "este" | "e"))
        && next.next().is_some_and(|next| {
            matches!(text.normal(next), "un" | "o")
                || text.words[next].tag.mark == TagFeature::Definite
        })
}

/// Whether a Romanian pronoun is a weak form of the third person.
pub fn is_object_clitic(word: &str) -> bool {
    matches!(word.trim_matches('-'), "l" | "îl" | "o" | "i" | "îi" | "le" | "li")
}
