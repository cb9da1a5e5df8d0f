//! Which line breaks only wrap a sentence, as in text from mail or print.

use memchr::memchr_iter;

/// Lines of this many characters may have been wrapped.
const WRAPPED_LENGTHS: std::ops::Range<usize> = 30..110;

/// The offsets of the line feeds after which a sentence goes on.
pub struct WrappedLines<'a> {
    text: &'a str,
    feeds: Vec<usize>,
}

/// A line that ends without a stop, and is followed by more text.
struct OpenLine {
    feed: usize,
    length: usize,
    next_is_lower: bool,
}

impl<'a> WrappedLines<'a> {
    /// A line is wrapped if the next starts in lower case. So are the lines beside it that are
    /// about as long and lack a stop too: their next line may start with a name.
    pub fn of(text: &'a str) -> Self {
        let mut start = 0;
        let open = |feed: usize| {
            let line = text[std::mem::replace(&mut start, feed + 1)..feed].trim_end();
            let next = text[feed + 1..].trim_start_matches([' ', '\t']).chars().next()?;
            let is_open = line.ends_with(|last: char| last.is_alphanumeric() || last == ',');
            (is_open && next.is_alphanumeric()).then(|| OpenLine {
                feed,
                length: line.chars().count(),
                next_is_lower: next.is_lowercase(),
            })
        };
        let lines: Vec<Option<OpenLine>> = memchr_iter(b'\n', text.as_bytes()).map(open).collect();
        let is_wrapped = |place: usize, line: &OpenLine| {
            let mut near =
                lines[place.saturating_sub(2)..lines.len().min(place + 3)].iter().flatten();
            line.next_is_lower
                || near.any(|other| {
                    other.next_is_lower
                        && WRAPPED_LENGTHS.contains(&other.length)
                        && line.length.abs_diff(other.length) * 4 <= other.length
                })
        };
        let lines =
            lines.iter().enumerate().filter_map(|(place, line)| Some((place, line.as_ref()?)));
        let feeds =
            lines.filter(|(place, line)| is_wrapped(*place, line)).map(|(_, line)| line.feed);
        Self { text, feeds: feeds.collect() }
    }

    /// Whether the sentence goes on after the line feed or carriage return at `offset`.
    pub fn goes_on_after(&self, offset: usize) -> bool {
        let feed = offset + usize::from(self.text[offset..].starts_with("\r\n"));
        self.feeds.binary_search(&feed).is_ok()
    }
}
