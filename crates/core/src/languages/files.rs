//! The files of each language, and the `key: item item` lines that they hold.

use std::sync::LazyLock;

use crate::document::Lang;

/// Holds the words that belong to no one language. `mul` is ISO 639's code for several languages.
pub const SHARED: Lang = Lang::from_code("mul").unwrap();

/// A language's code, a file's name without `.txt`, and its text.
type File = (&'static str, &'static str, &'static str);

/// Sorted by code.
const EMBEDDED: &[File] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

static FOLDERS: LazyLock<Vec<(Lang, &'static [File])>> = LazyLock::new(|| {
    #[cfg(debug_assertions)]
    let files = std::env::var_os("COREFLOW_LANGUAGES").map_or(EMBEDDED, |root| {
        read_folders(root.as_ref()).expect("COREFLOW_LANGUAGES names a readable folder")
    });
    #[cfg(not(debug_assertions))]
    let files = EMBEDDED;
    let folders = files.chunk_by(|one, other| one.0 == other.0);
    folders.filter_map(|files| Some((Lang::from_code(files[0].0)?, files))).collect()
});

/// Lets a debug build try out edited lists without being compiled again.
#[cfg(debug_assertions)]
fn read_folders(root: &std::path::Path) -> std::io::Result<&'static [File]> {
    let name_of = |entry: &std::fs::DirEntry| -> &'static str {
        entry.file_name().to_string_lossy().into_owned().leak()
    };
    let mut files = Vec::<File>::new();
    for folder in root.read_dir()?.flatten().filter(|entry| entry.path().is_dir()) {
        for file in folder.path().read_dir()?.flatten() {
            if let Some(name) = name_of(&file).strip_suffix(".txt") {
                files.push((name_of(&folder), name, std::fs::read_to_string(file.path())?.leak()));
            }
        }
    }
    files.sort_unstable();
    Ok(files.leak())
}

/// Every language that has a folder, [`SHARED`] among them, in the order of their codes.
pub fn all() -> impl ExactSizeIterator<Item = Lang> + Clone {
    FOLDERS.iter().map(|(lang, _)| *lang)
}

/// A language's place in [`all`].
#[inline]
pub(super) fn position(lang: Lang) -> Option<usize> {
    static PLACES: LazyLock<Box<[u8]>> = LazyLock::new(|| {
        let mut places = vec![u8::MAX; Lang::NUMBERS];
        all().zip(0..u8::MAX).for_each(|(lang, place)| places[lang.number()] = place);
        places.into()
    });
    Some(PLACES[lang.number()]).filter(|&place| place != u8::MAX).map(usize::from)
}

/// The text of `languages/<lang>/<name>.txt`.
pub fn file(lang: Lang, name: &str) -> Option<&'static str> {
    FOLDERS[position(lang)?].1.iter().find(|file| file.1 == name).map(|file| file.2)
}

/// The key and the rest of each line of a file. An `include` line gives the lines of the same file
/// in other languages. A missing file has no lines.
pub fn lines(lang: Lang, name: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let mut lines = Vec::new();
    gather(lang, name, &mut Vec::new(), &mut lines);
    lines.into_iter()
}

fn gather(
    lang: Lang,
    name: &str,
    visited: &mut Vec<Lang>,
    lines: &mut Vec<(&'static str, &'static str)>,
) {
    if visited.contains(&lang) {
        return;
    }
    visited.push(lang);
    for (key, rest) in parse(file(lang, name).unwrap_or_default()) {
        if key == "include" {
            for included in rest.split_whitespace().filter_map(Lang::from_code) {
                gather(included, name, visited, lines);
            }
        } else {
            lines.push((key, rest));
        }
    }
}

fn parse(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(':')).map(|(key, rest)| (key.trim(), rest.trim()))
}

/// The items of all the lines with one key, in order.
pub fn list<'key>(
    lang: Lang,
    name: &str,
    key: &'key str,
) -> impl Iterator<Item = &'static str> + use<'key> {
    lines(lang, name).filter(move |line| line.0 == key).flat_map(|line| line.1.split_whitespace())
}

/// [`list`] for every language.
pub fn list_of_all(name: &str, key: &str) -> impl Iterator<Item = (Lang, &'static str)> {
    all().flat_map(move |lang| list(lang, name, key).map(move |item| (lang, item)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_blank_lines_and_windows_line_ends_are_passed_over() {
        let text = "\u{feff}# note: no list\r\n\r\ntitle: mr  dr\r\nempty:\r\n";
        assert_eq!(parse(text).collect::<Vec<_>>(), [("title", "mr  dr"), ("empty", "")]);
    }

    #[test]
    fn an_included_file_gives_its_items() {
        let suffixes = |code| -> Vec<_> {
            list(Lang::from_code(code).unwrap(), "stemming", "suffixes").collect()
        };
        assert!(suffixes("cs").contains(&"ovi"));
        assert_eq!(suffixes("sk"), suffixes("cs"));
        assert!(suffixes("zzz").is_empty());
    }

    #[test]
    fn every_include_names_a_file_that_exists() {
        for (code, name, text) in EMBEDDED {
            let includes = parse(text).filter(|(key, _)| *key == "include");
            for included in includes.flat_map(|(_, codes)| codes.split_whitespace()) {
                let found = Lang::from_code(included).and_then(|lang| file(lang, name));
                assert!(found.is_some(), "languages/{code}/{name}.txt includes {included}");
            }
        }
    }
}
