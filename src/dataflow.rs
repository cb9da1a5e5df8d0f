//! Dataflow files: which method resolves the feed, with which models and settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;

use crate::annotate::{self, Annotator};
use crate::cluster::{self, News};
use crate::context::{self, Contexts};
use crate::names::Matcher;

pub const DEFAULT: &str = "news";

const PRESETS: &[(&str, &str)] = &[("news", include_str!("../dataflows/news.toml"))];

/// A dataflow file with its models loaded.
pub struct Dataflow {
    pub annotator: Annotator,
    pub method: Method,
}

pub enum Method {
    News(Arc<News>),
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
    cluster: cluster::Settings,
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
        let path = Path::new(name);
        let text = match PRESETS.iter().find(|(preset, _)| preset.eq_ignore_ascii_case(name)) {
            Some((_, text)) => (*text).to_owned(),
            None if path.exists() => {
                std::fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?
            }
            None => {
                let presets: Vec<_> = PRESETS.iter().map(|(preset, _)| *preset).collect();
                bail!("dataflow {name:?} is neither a file nor a preset ({})", presets.join(", "));
            }
        };
        let folder = path.parent().unwrap_or(Path::new(""));
        Self::load(File::parse(name, &text)?, folder).with_context(|| name.to_owned())
    }

    fn load(file: File, folder: &Path) -> Result<Self> {
        let matcher = match &file.names.model {
            Some(path) => Matcher::open(&folder.join(path))?,
            None => Matcher::shipped(),
        };
        let contexts = Contexts::new(&file.context, folder)?;
        let news = News { matcher, contexts, context: file.context, settings: file.cluster };
        let annotator = Annotator::new(&file.annotate, folder)?;
        Ok(Self { annotator, method: Method::News(Arc::new(news)) })
    }
}

impl File {
    /// A mistake is reported as `NAME:LINE: cause`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|error: toml::de::Error| {
            let before =
                &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
            let line = 1 + memchr::memchr_iter(b'\n', before).count();
            anyhow!("{name}:{line}: {}", error.message().trim_end())
        })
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
}
