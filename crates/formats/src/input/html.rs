//! The text of a body that may be HTML.

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, State, Tokenizer};

/// Tags that part paragraphs.
const BLOCKS: &[&str] = &[
    "p",
    "br",
    "div",
    "li",
    "ul",
    "ol",
    "dl",
    "dt",
    "dd",
    "tr",
    "td",
    "th",
    "table",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "pre",
    "blockquote",
    "figure",
    "figcaption",
    "article",
    "section",
    "header",
    "footer",
    "aside",
    "nav",
    "main",
    "title",
    "body",
    "html",
];
/// With `BLOCKS` and `HIDDEN`, the tags that show a text to be HTML; `<ann@example.org>` does not.
const INLINE: &[&str] = &["a", "b", "i", "u", "em", "strong", "span", "img", "font", "sup", "sub"];
/// Elements whose content is not prose.
const HIDDEN: &[&str] = &["script", "style", "template", "svg"];

/// Drops tags, keeps paragraphs as lines and decodes entities. Plain text comes back unchanged.
pub fn plain_text(text: String) -> String {
    let is_html = text.match_indices('<').any(|(start, _)| {
        tag_name(&text[start..]).is_some_and(|name| {
            [BLOCKS, INLINE, HIDDEN].iter().any(|names| is_among(name.as_bytes(), names))
        })
    });
    if is_html && text.contains('>') {
        return without_tags(&text);
    }
    // The rules for attributes leave `?a=1&copy=2` alone.
    htmlize::unescape_attribute(text).into_owned()
}

fn without_tags(html: &str) -> String {
    // Feeds that were converted from XML keep this wrapper, which in HTML would be a comment.
    let html = html.replace("<![CDATA[", "").replace("]]>", "");
    let mut prose = Prose::default();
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
    /// That of the element whose content is being passed over.
    hidden: Option<Vec<u8>>,
}

impl Prose {
    /// Gives the state that the tokeniser must switch to, if any.
    fn take(&mut self, event: CallbackEvent) -> Option<State> {
        match event {
            CallbackEvent::String { value } if self.hidden.is_none() => {
                push_prose(&mut self.text, &String::from_utf8_lossy(value));
            }
            CallbackEvent::OpenStartTag { name } => {
                name.clone_into(&mut self.tag);
                self.part_paragraphs(name);
            }
            CallbackEvent::CloseStartTag { self_closing: false } if is_among(&self.tag, HIDDEN) => {
                self.hidden.get_or_insert_with(|| self.tag.clone());
                // In code, a `<` opens no tag.
                return is_among(&self.tag, &["script", "style"]).then_some(State::RawText);
            }
            CallbackEvent::EndTag { name } => {
                self.hidden.take_if(|hidden| hidden == name);
                self.part_paragraphs(name);
            }
            _ => {}
        }
        None
    }

    fn part_paragraphs(&mut self, tag: &[u8]) {
        if self.hidden.is_none() && is_among(tag, BLOCKS) {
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

/// The name of the opening or closing tag with which `html` starts.
fn tag_name(html: &str) -> Option<&str> {
    let inner = html.strip_prefix("</").unwrap_or(&html[1..]);
    let end =
        inner.find(|letter: char| !letter.is_ascii_alphanumeric() && !"-:".contains(letter))?;
    let is_tag = inner.starts_with(|first: char| first.is_ascii_alphabetic())
        && inner[end..].starts_with(['>', '/', ' ', '\t', '\r', '\n']);
    is_tag.then_some(&inner[..end])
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
        let text = "Ann <ann@example.org>  says 1 < 2 > 0\n\nat R&D, <<Roe>> x?a=1&copy=2";
        assert_eq!(plain_text(text.into()), text);
    }
}
