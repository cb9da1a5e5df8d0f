//! Dataflow files: which method resolves the feed, with which models and settings.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail};
use coreflow_annotate::{self as annotate, Annotator};
use coreflow_context::{self as context, Contexts};
use coreflow_core::memo::LargeMemo;
use coreflow_names::{Matcher, Weights};
use coreflow_paper::{self as paper, Paper};
use coreflow_resolve::aliases::Aliases;
use coreflow_resolve::link_weights::LinkWeights;
use coreflow_resolve::lists::{self, Tables};
use coreflow_resolve::{self as resolve, News};
use coreflow_store::{View, meta};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::method::Method;

/// Of the models that this build embeds.
pub const BUILD: &str = env!("COREFLOW_BUILD");

pub const DEFAULT: &str = "news";
/// Stands in for `news` where only the 2011 paper's method will do.
pub const PAPER_DEFAULT: &str = "model2";

const PRESETS: &[(&str, &str)] = &[
    ("news", include_str!("../../../dataflows/news.toml")),
    ("naive", include_str!("../../../dataflows/naive.toml")),
    ("constraints", include_str!("../../../dataflows/constraints.toml")),
    ("model0", include_str!("../../../dataflows/model0.toml")),
    ("model0-context", include_str!("../../../dataflows/model0-context.toml")),
    ("model1", include_str!("../../../dataflows/model1.toml")),
    ("model2", include_str!("../../../dataflows/model2.toml")),
    ("model3", include_str!("../../../dataflows/model3.toml")),
];

const NEWS_TABLES: &[&str] = &["names", "context", "cluster"];

/// A dataflow file with its models loaded.
pub struct Dataflow {
    pub annotator: Annotator,
    pub method: Method,
    pub matcher: Arc<Matcher>,
    lists: lists::Settings,
    /// Read when first needed, since a list may be long and most questions need none.
    tables: OnceLock<Arc<Tables>>,
    pub origin: Origin,
    /// Of this build, the settings, and the files that they name; comments and paths play no part.
    pub fingerprint: String,
    /// The same of only what finds a document's chains.
    pub annotation_fingerprint: String,
}

/// All that is needed to load a dataflow again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    name: String,
    text: String,
    folder: PathBuf,
    /// That of `--watchlist`.
    #[serde(default)]
    pub watchlist: Option<PathBuf>,
}

/// A dataflow file as written. Whatever it leaves out is as in `news`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    #[serde(rename = "version")]
    _version: Version,
    annotate: annotate::Settings,
    names: Names,
    context: context::Settings,
    cluster: resolve::Settings,
    knowledge: lists::Settings,
    paper: Option<paper::Settings>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Names {
    model: Option<PathBuf>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "i64")]
struct Version;

impl TryFrom<i64> for Version {
    type Error = String;

    fn try_from(version: i64) -> Result<Self, String> {
        match version {
            1 => Ok(Self),
            _ => Err(format!(
                "format version {version} is not known to this coreflow, which reads 1"
            )),
        }
    }
}

impl Dataflow {
    /// Opens a preset by its name, or else a file. Paths in a file are relative to its folder.
    pub fn open(name: &str) -> Result<Self> {
        Self::reopen(Origin::of(name)?)
    }

    pub fn tables(&self) -> Result<&Arc<Tables>> {
        if let Some(tables) = self.tables.get() {
            return Ok(tables);
        }
        let Origin { name, folder, watchlist, .. } = &self.origin;
        let tables =
            Tables::load((&self.lists, folder), watchlist.as_deref(), self.matcher.clone());
        let tables =
            if preset(name).is_some() { tables? } else { tables.with_context(|| name.clone())? };
        Ok(self.tables.get_or_init(|| Arc::new(tables)))
    }

    /// A preset is as this build has it, and a file as it was when it was opened.
    pub fn reopen(mut origin: Origin) -> Result<Self> {
        if let Some(text) = preset(&origin.name) {
            origin.text = text.to_owned();
        }
        let file = File::parse(&origin.name, &origin.text)?;
        Self::load(file, &origin).with_context(|| origin.name.clone())
    }

    fn load(file: File, origin: &Origin) -> Result<Self> {
        let folder = &origin.folder;
        let matcher = match &file.names.model {
            Some(path) => Matcher::open(&folder.join(path))?,
            None => Matcher::shipped(),
        };
        let weights = match &file.cluster.model {
            Some(path) => Weights::open(&folder.join(path))?,
            None => Weights::shipped(),
        };
        let matcher = Arc::new(matcher.weighted(&weights));
        let aliases = file.knowledge.aliases.as_ref();
        let aliases =
            aliases.map(|path| Aliases::read(&folder.join(path), &matcher)).transpose()?;
        let annotator = Annotator::new(&file.annotate, folder)?;
        let method = match file.paper {
            Some(settings) => Method::Paper(Arc::new(Paper::new(settings, folder)?)),
            None => Method::News(Arc::new(News {
                matcher: matcher.clone(),
                aliases: aliases.unwrap_or_default(),
                contexts: Contexts::new(&file.context, folder)?,
                context: file.context,
                link_weights: LinkWeights::of(&weights),
                settings: file.cluster,
                verdicts: LargeMemo::default(),
            })),
        };
        let mut settings: toml::Table = origin.text.parse()?;
        let watchlist =
            origin.watchlist.as_ref().map(|path| path.to_string_lossy().as_ref().into());
        settings.extend(watchlist.map(|path| ("watchlist".into(), path)));
        let settings = toml::Value::Table(settings);
        let fingerprint_of = |code: &str, settings: Option<&toml::Value>| {
            let mut hash = Xxh3::new();
            settings.into_iter().for_each(|settings| hash_setting(settings, folder, &mut hash));
            format!("{code}-{:016x}", hash.digest())
        };
        let fingerprint = fingerprint_of(env!("COREFLOW_BUILD"), Some(&settings));
        let annotation_fingerprint =
            fingerprint_of(env!("COREFLOW_ANNOTATION"), settings.get("annotate"));
        Ok(Self {
            annotator,
            method,
            matcher,
            lists: file.knowledge,
            tables: OnceLock::new(),
            origin: origin.clone(),
            fingerprint,
            annotation_fingerprint,
        })
    }
}

impl Origin {
    /// That of a preset's name, or else of a file.
    pub fn of(name: &str) -> Result<Self> {
        let path = Path::new(name);
        let is_list = |extension: &std::ffi::OsStr| {
            let lists = ["csv", "tsv", "tab", "xlsx", "json", "jsonl", "ftm"];
            lists.iter().any(|list| extension.eq_ignore_ascii_case(list))
        };
        let text = match preset(name) {
            Some(text) => text.to_owned(),
            None if path.extension().is_some_and(is_list) => bail!(
                "{name} is no dataflow file, which is in TOML; give a list of names to watch with \
                 --watchlist, and articles without an option"
            ),
            None if path.exists() => {
                std::fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?
            }
            None => {
                let presets: Vec<_> = PRESETS.iter().map(|(preset, _)| *preset).collect();
                bail!("dataflow {name:?} is neither a file nor a preset ({})", presets.join(", "));
            }
        };
        let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
        Ok(Self { name: name.to_owned(), text, folder, watchlist: None })
    }

    /// The one that a folder was last resolved by.
    pub fn of_folder(view: &View) -> Result<Option<Self>> {
        view.read(|database| {
            let origin = meta::<String>(database, "dataflow")?.map(|it| serde_json::from_str(&it));
            origin.transpose().context("it is damaged: its dataflow cannot be read")
        })
    }

    /// The dataflow file, if it is still there but no longer says the same.
    pub fn edited_file(&self) -> Option<PathBuf> {
        let path = self.folder.join(Path::new(&self.name).file_name()?);
        let text = std::fs::read_to_string(&path).ok().filter(|_| preset(&self.name).is_none())?;
        (text.parse::<toml::Table>().ok() != self.text.parse().ok()).then_some(path)
    }
}

/// What `--watchlist` names, as a folder remembers it; `None` for `off`.
pub fn watchlist_path(given: PathBuf) -> Result<Option<PathBuf>> {
    Ok((given != Path::new("off")).then(|| std::path::absolute(given)).transpose()?)
}

fn preset(name: &str) -> Option<&'static str> {
    PRESETS.iter().find(|(preset, _)| preset.eq_ignore_ascii_case(name)).map(|(_, text)| *text)
}

/// A dataflow file and the files that it names.
pub fn files_read(path: &Path) -> Vec<PathBuf> {
    let Ok(text) = std::fs::read_to_string(path) else { return Vec::new() };
    let folder = path.parent().unwrap_or(path);
    let mut values = Vec::from_iter(text.parse().map(toml::Value::Table));
    let mut files = vec![path.to_owned()];
    while let Some(value) = values.pop() {
        match value {
            toml::Value::Table(table) => values.extend(table.into_iter().map(|(_, value)| value)),
            toml::Value::Array(list) => values.extend(list),
            toml::Value::String(name) if folder.join(&name).is_file() => {
                files.push(folder.join(name))
            }
            _ => {}
        }
    }
    files
}

/// A string that names a file stands for what the file holds.
fn hash_setting(value: &toml::Value, folder: &Path, hash: &mut Xxh3) {
    match value {
        toml::Value::Table(table) => table.iter().for_each(|(key, value)| {
            hash.update(key.as_bytes());
            hash_setting(value, folder, hash);
        }),
        toml::Value::Array(list) => list.iter().for_each(|value| hash_setting(value, folder, hash)),
        toml::Value::String(path) if folder.join(path).is_file() => {
            hash.update(&std::fs::read(folder.join(path)).unwrap_or_default());
        }
        plain => hash.update(plain.to_string().as_bytes()),
    }
    hash.update(b"\n");
}

impl File {
    /// A mistake is reported as `NAME:LINE: cause`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let file: Self = toml::from_str(text).map_err(|error: toml::de::Error| {
            let before =
                &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
            let line = 1 + memchr::memchr_iter(b'\n', before).count();
            anyhow!("{name}:{line}: {}", error.message().trim_end())
        })?;
        if file.paper.is_some() {
            let tables: toml::Table = text.parse()?;
            if let Some(table) = NEWS_TABLES.iter().find(|table| tables.contains_key(**table)) {
                bail!("{name}: [{table}] belongs to the news method, which [paper] replaces");
            }
            if file.knowledge.aliases.is_some() {
                bail!("{name}: aliases belong to the news method, which [paper] replaces");
            }
        }
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commented_default_states_the_real_defaults() {
        let written = File::parse(DEFAULT, PRESETS[0].1).unwrap();
        assert_eq!(format!("{written:#?}"), format!("{:#?}", File::default()));
    }

    #[test]
    fn a_paper_table_defaults_to_model2_whose_names_the_baseline_shares() {
        let [model2, baseline] = [PAPER_DEFAULT, "constraints"].map(|name| {
            let (_, text) = PRESETS.iter().find(|(preset, _)| *preset == name).unwrap();
            File::parse(name, text).unwrap().paper.unwrap()
        });
        assert_eq!(model2, paper::Settings::default());
        assert_eq!(paper::Settings { context: model2.context, ..baseline }, model2);
    }
}
