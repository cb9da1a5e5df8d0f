//! The text of a body that may be HTML.

use std::sync::LazyLock;

use hashbrown::HashSet;
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, State, Tokenizer};

/// Whether the tag parts paragraphs.
fn is_block(tag: &[u8]) -> bool {
    const BLOCKS: &str = "p br div li ul ol dl dt dd tr td th table caption h1 h2 h3 h4 h5 h6 hr \
        pre blockquote figure figcaption article section header footer aside nav main title body \
        html details summary address center fieldset legend form hgroup menu dialog option";
    static NAMES: LazyLock<HashSet<&[u8]>> =
        LazyLock::new(|| BLOCKS.split(' ').map(str::as_bytes).collect());
    NAMES.contains(tag)
}

/// Elements whose content is not prose: code, pictures, and what stands in for media.
const HIDDEN: &[&str] = &[
    "script", "style", "template", "svg", "video", "audio", "iframe", "object", "canvas",
    "noscript", "noframes", "noembed",
];
/// A ruby's reading and its brackets, which need no end tags.
const READINGS: &[&str] = &["rt", "rp"];

/// Drops tags, keeps paragraphs as lines and decodes entities. Plain text comes back unchanged.
pub fn plain_text(text: String) -> String {
    if text.match_indices('<').any(|(start, _)| shows_html(&text[start..], start == 0)) {
        return without_tags(&text);
    }
    // The rules for attributes leave `?a=1&copy=2` alone.
    htmlize::unescape_attribute(text).into_owned()
}

/// Whether the text starts with a tag that prose would not hold. Prose has `<ann@example.org>`,
/// `costs<a third` and "a stray `<style>` tag".
fn shows_html(text: &str, is_first: bool) -> bool {
    let is_of_name = |letter: char| letter.is_ascii_alphanumeric() || "-:".contains(letter);
    let inner = text.strip_prefix("</").unwrap_or(&text[1..]);
    let after = inner.trim_start_matches(is_of_name);
    let name = inner[..inner.len() - after.len()].to_ascii_lowercase();
    let rest = after.trim_start();
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return false;
    }
    if rest.starts_with('>') {
        return text.starts_with("</")
            || matches!(&*name, "p" | "br" | "hr" | "li")
            || is_first && (is_block(name.as_bytes()) || name.len() == 1);
    }
    let value =
        rest.trim_start_matches(is_of_name).strip_prefix('=').filter(|_| rest.len() < after.len());
    let is_quoted = |value: &str| value.starts_with(['"', '\'']);
    rest.starts_with("/>")
        || value.is_some_and(|it| is_quoted(it) || matches!(&*name, "a" | "img" | "p"))
}

fn without_tags(html: &str) -> String {
    // Feeds that were converted from XML keep this wrapper, which in HTML would be a comment.
    let html = html.replace("<![CDATA[", "").replace("]]>", "");
    let end_tags = html.match_indices("</").map(|(start, _)| &html.as_bytes()[start + 2..]);
    let closed = end_tags.filter_map(|tag| {
        HIDDEN.iter().find(|name| tag.get(..name.len()).is_some_and(|it| is_among(it, &[name])))
    });
    let mut prose = Prose { hiding: closed.copied().collect(), ..Prose::default() };
    prose.hiding.sort_unstable();
    prose.hiding.dedup();
    let emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| prose.take(event));
    let mut tokenizer = Tokenizer::new_with_emitter(html.as_str(), emitter);
    while let Some(Ok(state)) = tokenizer.next() {
        tokenizer.set_state(state);
    }
    drop(tokenizer);
    prose.text.truncate(prose.text.trim_end().len());
    prose.text
}

#[derive(Default)]
struct Prose {
    text: String,
    /// The name of the start tag that is being read.
    tag: Vec<u8>,
    /// Of [`HIDDEN`], those that have an end tag. Without one, all the rest would be lost.
    hiding: Vec<&'static str>,
    is_in_reading: bool,
    /// The name of the element whose content is being passed over.
    hidden: Option<Vec<u8>>,
}

impl Prose {
    /// Gives the state that the tokeniser must switch to, if any.
    fn take(&mut self, event: CallbackEvent) -> Option<State> {
        match event {
            CallbackEvent::String { value } if self.hidden.is_none() && !self.is_in_reading => {
                push_prose(&mut self.text, &String::from_utf8_lossy(value));
            }
            CallbackEvent::OpenStartTag { name } => {
                name.clone_into(&mut self.tag);
                self.is_in_reading |= is_among(name, READINGS);
                self.part_paragraphs(name);
            }
            CallbackEvent::CloseStartTag { self_closing: false }
                if is_among(&self.tag, &self.hiding) =>
            {
                self.hidden.get_or_insert_with(|| self.tag.clone());
                // In code, a `<` opens no tag.
                return is_among(&self.tag, &["script", "style"]).then_some(State::RawText);
            }
            CallbackEvent::EndTag { name } => {
                self.is_in_reading &= !is_among(name, READINGS) && name != b"ruby";
                self.hidden.take_if(|hidden| hidden == name);
                self.part_paragraphs(name);
            }
            _ => {}
        }
        None
    }

    fn part_paragraphs(&mut self, tag: &[u8]) {
        if self.hidden.is_none() && is_block(tag) {
            self.is_in_reading = false;
            self.text.truncate(self.text.trim_end().len());
            self.text.extend((!self.text.is_empty()).then_some('\n'));
        }
    }
}

/// As in a browser, a run of white space is one space. A blank line is kept as a line break, for
/// the many bodies that are plain paragraphs with a link or two.
fn push_prose(text: &mut String, prose: &str) {
    let mut line_breaks = 0;
    for letter in prose.chars() {
        if !letter.is_ascii_whitespace() {
            line_breaks = 0;
            text.push(letter);
            continue;
        }
        line_breaks += usize::from(letter == '\n');
        if line_breaks == 2 && text.ends_with(' ') {
            text.pop();
            text.push('\n');
        } else if !text.is_empty() && !text.ends_with([' ', '\n']) {
            text.push(' ');
        }
    }
}

fn is_among(name: &[u8], names: &[&str]) -> bool {
    names.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_paragraphs_stay() {
        for (html, text) in [
            ("<p>Ann <B>Roe</B></p>\n<p>AT&amp;T&#8217;s<br/>x</p>", "Ann Roe\nAT&T’s\nx"),
            ("<a title=\"a>b\" href='x'>Ann\n  Roe</a> &lt;b&gt;", "Ann Roe <b>"),
            ("<!DOCTYPE html><script>a<b</script>Ann<!-- <p> --> <o:p>Roe", "Ann Roe"),
            ("<i>One</i>\r\n\r\nTwo: 1 < 2 <img src=\"cut", "One\nTwo: 1 < 2"),
            ("<p>A stray <style> tag, said Ann.</p>", "A stray tag, said Ann."),
            ("<video src=v>Get a player.</video> <cite>Ann</cite> left", "Ann left"),
            (
                "<details><summary>Ann</summary>Roe</details><address>Oslo</address>",
                "Ann\nRoe\nOslo",
            ),
            ("<ruby>林<rp>(</rp><rt>はやし</rt><rp>)</rp>雨<rt>あめ</ruby>さん", "林雨さん"),
            ("<![CDATA[<p>Ann</p>]]>", "Ann"),
            (
                "<script src='a'/>Ann <svg><title>Logo</title></svg><style>a<b{}</style>Roe",
                "Ann Roe",
            ),
        ] {
            assert_eq!(plain_text(html.into()), text);
        }
    }

    #[test]
    fn plain_text_is_left_alone() {
        let text = "Ann <ann@example.org>  says 1 < 2 > 0\n\nat R&D, <<Roe>> x?a=1&copy=2. \
                    A stray <script> tag costs<a third -> more";
        assert_eq!(plain_text(text.into()), text);
    }
}
