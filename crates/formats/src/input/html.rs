//! The text of a body that may be HTML.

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
        tag_name(&text[start..])
            .is_some_and(|name| [BLOCKS, INLINE, HIDDEN].iter().any(|names| is_among(name, names)))
    });
    if is_html && text.contains('>') {
        return htmlize::unescape(without_tags(&text)).into_owned();
    }
    // The rules for attributes leave `?a=1&copy=2` alone.
    htmlize::unescape_attribute(text).into_owned()
}

fn without_tags(html: &str) -> String {
    let mut text = String::with_capacity(html.len());
    let mut rest = html;
    while let Some(start) = rest.find('<') {
        push_prose(&mut text, &rest[..start]);
        rest = &rest[start..];
        rest = if let Some(comment) = rest.strip_prefix("<!--") {
            comment.split_once("-->").map_or("", |(_, after)| after)
        } else if let Some(data) = rest.strip_prefix("<![CDATA[") {
            data
        } else if let Some(name) = tag_name(rest) {
            if is_among(name, BLOCKS) {
                text.truncate(text.trim_end().len());
                text.extend((!text.is_empty()).then_some('\n'));
            }
            let (tag, after) = split_tag(rest);
            let opens = !tag.starts_with("</") && !tag.ends_with("/>");
            if opens && is_among(name, HIDDEN) { skip_element(after, name) } else { after }
        } else if rest.starts_with("<!") || rest.starts_with("<?") {
            split_tag(rest).1
        } else {
            text.push('<');
            &rest[1..]
        };
    }
    push_prose(&mut text, rest.trim_end().trim_end_matches("]]>"));
    text.truncate(text.trim_end().len());
    text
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

/// The tag with which `html` starts and what follows it. A quoted value may hold a `>`.
fn split_tag(html: &str) -> (&str, &str) {
    let (mut quote, mut previous) = (None, 0);
    let end = html.bytes().position(|byte| {
        match (quote, byte) {
            (None, b'"' | b'\'') if previous == b'=' => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
        previous = byte;
        quote.is_none() && byte == b'>'
    });
    html.split_at(end.map_or(html.len(), |end| end + 1))
}

fn skip_element<'a>(content: &'a str, name: &str) -> &'a str {
    let mut closing_tags = content.match_indices("</").map(|(start, _)| &content[start..]);
    closing_tags
        .find(|rest| tag_name(rest).is_some_and(|found| is_among(found, &[name])))
        .unwrap_or("")
}

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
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
