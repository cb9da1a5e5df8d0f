//! Finding the files of an ACE corpus, at any depth below a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use walkdir::WalkDir;

use crate::input::parse_language;
use coreflow_core::document::Lang;

const LANGUAGE_FOLDERS: [&str; 4] = ["English", "Arabic", "Chinese", "Spanish"];
/// The passes of annotation, which repeat the same documents, the most finished first.
const PASSES: [&str; 5] = ["timex2norm", "adj", OTHER_FOLDER, "fp2", "fp1"];
const OTHER_FOLDER: &str = "";

/// A source file and its annotation. Either may be missing.
#[derive(Clone, Default)]
pub struct FilePair {
    pub sgm: Option<PathBuf>,
    pub apf: Option<PathBuf>,
    pub lang: Option<Lang>,
}

/// For each file name, its copies from the best pass to the worst. Unreadable folders go to `skipped`.
pub fn find(root: &Path, skipped: &mut Vec<Error>) -> Result<Vec<Vec<FilePair>>> {
    let absolute =
        root.canonicalize().with_context(|| format!("cannot read {}", root.display()))?;
    ensure!(absolute.is_dir(), "{} is not a folder", root.display());
    let mut copies = BTreeMap::<_, BTreeMap<_, FilePair>>::new();
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    // Archives made on macOS hold a hidden twin of each file.
    for entry in walk.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    }) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                skipped.push(anyhow::anyhow!("{error}"));
                continue;
            }
        };
        let name = entry.file_name().to_string_lossy().into_owned();
        let (sgm_stem, apf_stem) = (stem(&name, ".sgm"), stem(&name, ".apf.xml"));
        let Some(stem) = sgm_stem.or(apf_stem).filter(|_| entry.file_type().is_file()) else {
            continue;
        };
        let mut folder = absolute.join(entry.path().strip_prefix(root)?);
        folder.pop();
        let lang = language(&folder);
        let passes = copies.entry((stem.to_owned(), lang)).or_default();
        let files = passes
            .entry((pass(&folder), folder))
            .or_insert(FilePair { lang, ..FilePair::default() });
        *if sgm_stem.is_some() { &mut files.sgm } else { &mut files.apf } = Some(entry.into_path());
    }
    ensure!(!copies.is_empty(), "{} holds no .sgm or .apf.xml files", root.display());
    Ok(copies.into_values().map(|passes| passes.into_values().collect()).collect())
}

/// Ids hold dots, so only the known suffix is cut.
fn stem<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(stem)
}

fn language(folder: &Path) -> Option<Lang> {
    let named = |part: &std::ffi::OsStr| {
        LANGUAGE_FOLDERS.into_iter().find(|name| part.eq_ignore_ascii_case(name))
    };
    parse_language(folder.iter().rev().find_map(named)?)
}

fn pass(folder: &Path) -> Option<usize> {
    let rank =
        |name: &std::ffi::OsStr| PASSES.iter().position(|pass| name.eq_ignore_ascii_case(pass));
    folder.file_name().and_then(rank).or_else(|| rank(OTHER_FOLDER.as_ref()))
}
