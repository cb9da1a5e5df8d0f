//! Where listed names stand in a text, letter for letter.

use std::ops::Range;

use coreflow_core::document::Lang;
use coreflow_core::text::{Clitics, WordSpan, fold_into, words};
use coreflow_names::Spelling;

use super::name_list::NameList;

/// In bytes, between two words of a name.
const WIDEST_GAP: usize = 4;
/// A name runs across one of these only if the list writes it so.
const BREAKS: &[char] = &[',', ';', ':', '!', '?', '(', ')', '|', '—', '،', '؛', '、', '，', '。'];
/// A full stop after a longer word ends a sentence.
const LONGEST_ABBREVIATION: usize = 3;

type Occurrence<'a> = (&'a Spelling, Range<usize>);

impl NameList {
    /// Each occurrence of each name, with any clitics, in the order of the names' ids.
    pub fn occurrences(&self, text: &str, lang: Lang) -> Vec<Occurrence<'_>> {
        let (mut found, mut folded, mut letters) = (Vec::new(), String::new(), String::new());
        let (mut rest, clitics) = (words(text), Clitics::of(lang));
        while let Some(first) = rest.next().filter(|_| !self.is_empty()) {
            folded.clear();
            fold_into(first.text, &mut folded);
            let hosts = clitics.enclitics.stems(&folded, 2).map(Into::into);
            for opening in
                [(&*folded).into()].into_iter().chain(clitics.readings(&folded)).chain(hosts)
            {
                let run = [first].into_iter().chain(rest.clone());
                letters.replace_range(.., &opening);
                self.find_from(
                    run.take(self.most_words_from(&opening)),
                    (text, clitics),
                    &mut letters,
                    &mut found,
                );
            }
        }
        found.sort_by_key(|(name, _)| name.spelling_id());
        found.dedup();
        found
    }

    /// The names that are the first words of a run. `letters` are those of its first word.
    fn find_from<'a, 'text>(
        &'a self,
        mut run: impl Iterator<Item = WordSpan<'text>>,
        (text, clitics): (&str, &Clitics),
        letters: &mut String,
        found: &mut Vec<Occurrence<'a>>,
    ) {
        let Some(mut last) = run.next() else { return };
        let (start, mut breaks) = (last.start, Vec::new());
        loop {
            let hosts = clitics.enclitics.stems(letters, 2).filter(|_| last.start > start);
            let names = [&**letters].into_iter().chain(hosts).flat_map(|it| self.with_letters(it));
            let names = names.filter(|name| breaks.iter().all(|&it| name.written().contains(it)));
            found.extend(names.map(|name| (name, start..last.span().end)));
            let Some(next) = run.next() else { return };
            let gap = &text[last.span().end..next.start];
            if gap.len() > WIDEST_GAP || gap.matches('\n').count() > 1 {
                return;
            }
            let ends_sentence = gap != "." && last.text.chars().count() > LONGEST_ABBREVIATION;
            breaks.extend(
                gap.chars().filter(|it| BREAKS.contains(it) || *it == '.' && ends_sentence),
            );
            fold_into(next.text, letters);
            last = next;
        }
    }
}
