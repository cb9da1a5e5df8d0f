//! A scanner for the SGML of MUC and ACE, which XML parsers refuse for its bare `&` and unclosed tags.

use std::borrow::Cow;

pub enum SgmlPiece<'a> {
    /// As written, with its character references.
    Text(&'a str),
    Tag(Tag<'a>),
}

pub struct Tag<'a> {
    pub name: &'a str,
    pub closes: bool,
    /// False if the file ends, or another tag starts, before its `>`.
    pub is_whole: bool,
    attributes: &'a str,
}

/// Which angle brackets make a tag.
#[derive(Clone, Copy)]
pub enum TagSyntax {
    /// As in SGML: `a < b` is text, and a quoted value may hold `>`.
    Sgml,
    /// As in the tools that count ACE's offsets: everything from `<` to the next `>`.
    Any,
}

/// The pieces of a file, each with the line on which it starts.
pub fn scan(mut rest: &str, brackets: TagSyntax) -> impl Iterator<Item = (usize, SgmlPiece<'_>)> {
    let mut line = 1;
    std::iter::from_fn(move || {
        let is_tag = brackets.starts_tag(rest);
        let length = if is_tag {
            brackets.tag_length(rest)
        } else {
            let mut starts = rest.match_indices('<').map(|(start, _)| start);
            starts.find(|start| brackets.starts_tag(&rest[*start..]))
        };
        let length = length.unwrap_or(rest.len());
        let (written, after) = rest.split_at(length);
        let start = line;
        line += written.matches('\n').count();
        rest = after;
        (length > 0).then(|| {
            (
                start,
                if is_tag { SgmlPiece::Tag(Tag::new(written)) } else { SgmlPiece::Text(written) },
            )
        })
    })
}

impl TagSyntax {
    fn starts_tag(self, text: &str) -> bool {
        match (self, text.as_bytes()) {
            (Self::Any, [b'<', ..]) => true,
            (Self::Sgml, [b'<', next, ..]) => next.is_ascii_alphabetic() || b"/!?".contains(next),
            _ => false,
        }
    }

    fn tag_length(self, text: &str) -> Option<usize> {
        let bytes = text.as_bytes();
        let mut at = 1;
        loop {
            match (self, bytes.get(at)?) {
                (_, b'>') => return Some(at + 1),
                (Self::Sgml, b'<') => return Some(at),
                (Self::Sgml, b'"') if bytes[at - 1] == b'=' => {
                    at += quoted_length(&bytes[at + 1..]).unwrap_or(0)
                }
                _ => {}
            }
            at += 1;
        }
    }
}

/// With its closing quote. A quote that is left open must not swallow the tags after it.
fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let end = memchr::memchr(b'"', bytes)?;
    let value = &bytes[..end];
    let is_runaway = memchr::memmem::find(value, b"</").is_some()
        || value.ends_with(b"=") && value.contains(&b'<');
    (!is_runaway).then_some(end + 1)
}

impl<'a> Tag<'a> {
    fn new(written: &'a str) -> Self {
        let is_whole = written.ends_with('>');
        let inner = &written[1..written.len() - usize::from(is_whole)];
        let closes = inner.starts_with('/');
        let inner = inner[usize::from(closes)..].trim_end_matches('/');
        let (name, attributes) = inner.split_once(char::is_whitespace).unwrap_or((inner, ""));
        Self { name, closes, is_whole, attributes }
    }

    pub fn is(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name.eq_ignore_ascii_case(name))
    }

    /// The decoded value of the first attribute with one of these names.
    pub fn attribute(&self, names: &[&str]) -> Result<Option<Cow<'a, str>>, String> {
        let mut rest = self.attributes;
        while let Some((before, after)) = rest.split_once('=') {
            let name = before.split_whitespace().next_back().unwrap_or_default();
            let after = after.trim_start();
            let value;
            (value, rest) = match after.chars().next() {
                Some(quote @ ('"' | '\'')) => after[1..]
                    .split_once(quote)
                    .ok_or_else(|| format!("the value of {name:?} has no closing quote"))?,
                _ => after.split_once(char::is_whitespace).unwrap_or((after, "")),
            };
            if names.iter().any(|wanted| name.eq_ignore_ascii_case(wanted)) {
                return Ok(Some(decode(value)));
            }
        }
        Ok(None)
    }
}

/// The character reference that `text` starts with, and its length.
pub fn reference(text: &str) -> Option<(char, usize)> {
    let rest = text.strip_prefix('&')?;
    let name = &rest[..rest.bytes().take(10).position(|byte| byte == b';')?];
    let letter = match name.to_ascii_lowercase().as_str() {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        other => {
            let number = other.strip_prefix('#')?;
            let hexadecimal =
                number.strip_prefix('x').map(|digits| u32::from_str_radix(digits, 16));
            char::from_u32(hexadecimal.unwrap_or_else(|| number.parse()).ok()?)?
        }
    };
    Some((letter, name.len() + 2))
}

/// An `&` that starts no known reference stays as it is.
pub fn decode(mut text: &str) -> Cow<'_, str> {
    if !text.contains('&') {
        return text.into();
    }
    let mut decoded = String::with_capacity(text.len());
    while let Some(start) = text.find('&') {
        let (letter, length) = reference(&text[start..]).unwrap_or(('&', 1));
        decoded.push_str(&text[..start]);
        decoded.push(letter);
        text = &text[start + length..];
    }
    (decoded + text).into()
}

pub fn escape_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\r', "&#13;")
}

pub fn escape_value(text: &str) -> String {
    escape_text(text).replace('"', "&quot;")
}
