//! Finding a table's header, which settles its dialect. What stands above it is a title.

use std::cmp::Reverse;

use super::split::Dialect;

/// How far down the header is looked for.
const SEARCH_LINES: usize = 30;
/// The least likely to stand in a title first.
pub(super) const SEPARATORS: &[u8] = b"\t;,|";

pub struct Header {
    /// Without the spaces around them.
    pub headings: Vec<String>,
    /// The byte at which its line ends.
    pub(super) end: usize,
    pub(super) dialect: Dialect,
    pub(super) has_quotes: bool,
}

impl Header {
    /// Of the ways to read each of the first lines, the first that `score` puts highest. A line of
    /// one column counts as parted by tabs, so that the commas below it need no quotes.
    pub fn find<Score: Ord>(bytes: &[u8], score: impl Fn(&Self) -> Option<Score>) -> Option<Self> {
        let readings = first_lines(bytes).flat_map(|(end, line)| {
            let separators = SEPARATORS.iter().filter(|&&it| it == b'\t' || line.contains(&it));
            separators.filter_map(move |&separator| Self::read(end, line, separator))
        });
        let scored = readings.filter_map(|header| Some((Reverse(score(&header)?), header)));
        scored.min_by(|one, other| one.0.cmp(&other.0)).map(|(_, header)| header)
    }

    /// The headings that are not blank.
    pub fn named(&self) -> impl Iterator<Item = &str> {
        self.headings.iter().map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The count of columns, less any without a name at the end.
    pub fn width(&self) -> usize {
        self.headings.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
    }

    fn read(end: usize, line: &[u8], separator: u8) -> Option<Self> {
        let padded = line.windows(2).any(|pair| pair == [separator, b' ']);
        let dialect = Dialect { separator, quoting: true, padded };
        let cells = dialect.split(&[line, b"\n"].concat(), usize::MAX).ok()?;
        let starts = [0].iter().chain(&cells.ends);
        let headings = starts.zip(&cells.ends).map(|(&start, &end)| {
            String::from_utf8_lossy(&cells.bytes[start..end]).trim().to_owned()
        });
        Some(Self { headings: headings.collect(), end, dialect, has_quotes: line.contains(&b'"') })
    }
}

/// Those that are not blank, each with the byte at which it ends.
fn first_lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let content = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut next = bytes.len() - content.len();
    let lines = content.split(|byte| b"\r\n".contains(byte)).map(move |line| {
        next += line.len() + 1;
        (next - 1, line)
    });
    lines.filter(|(_, line)| !line.trim_ascii().is_empty()).take(SEARCH_LINES)
}
