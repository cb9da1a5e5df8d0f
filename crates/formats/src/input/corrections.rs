//! The lines in which users say what they know and want.

use anyhow::{Context, Result, bail, ensure};
use coreflow_core::correction::{Correction, Label, Listed, Move, Reference, Statement};
use hashbrown::HashSet;
use serde::Deserialize;

use super::chains::entity_type;
use super::fields::CORRECTIONS;
use super::frame::quote;
use super::json::JsonString;
use super::record::{Field, Record};
use super::{Options, article, limits};

/// `None` if the object is no correction. Its id is still to be given its prefix.
pub fn read(record: &Record, options: &Options, id_prefix: &str) -> Result<Option<Correction>> {
    let mut given = CORRECTIONS.into_iter().filter_map(|kind| Some((kind, record.get(kind)?)));
    let Some((kind, field)) = given.next() else { return Ok(None) };
    let is_ruling = matches!(kind, "same" | "different");
    // Articles have fields of these names too, such as a classifier's label.
    let is_article = || {
        article::has_text_or_title(record, options)
            || !matches!(kind, "known" | "ignore")
                && (record.get("chains").is_some() || !field.is_list() && field.object().is_none())
    };
    if !is_ruling && is_article() {
        return Ok(None);
    }
    if let Some((other, _)) = given.find(|(other, _)| CORRECTIONS[..4].contains(other)) {
        let what = if is_ruling { "a ruling" } else { "a line" };
        bail!("{what} is either \"{kind}\" or \"{other}\", not both");
    }
    let what = match kind {
        _ if is_ruling => "ruling",
        "known" => "known entity",
        other => other,
    };
    let says = statement(kind, field, id_prefix).context(what)?;
    let id = article::id(record, options)?;
    let id = id.with_context(|| match kind {
        "ignore" => "an \"ignore\" line needs an id".to_owned(),
        _ => format!("a {what} needs an id"),
    })?;
    Ok(Some(Correction { id, says }))
}

fn statement(kind: &str, field: Field, id_prefix: &str) -> Result<Statement> {
    let several = || {
        let chains = references(field, id_prefix)?;
        ensure!(chains.len() >= 2, "it needs two or more chains");
        Ok(chains)
    };
    let fields = || {
        let object = field.object().context("expected an object")?;
        anyhow::Ok(Fields { object, id_prefix })
    };
    Ok(match kind {
        "same" => Statement::Same(several()?),
        "different" => Statement::Different(several()?),
        "join" => Statement::Join(several()?),
        "ignore" => {
            let names = names(field)?;
            ensure!(!names.is_empty(), "it needs one or more names");
            Statement::Ignore(names)
        }
        "known" => {
            let known = fields()?.listed()?;
            let all = "type, name, names, not, about, country, watch, chains";
            ensure!(!known.name.is_empty(), "it needs a \"name\" (its fields are: {all})");
            Statement::Known(known)
        }
        "watch" => {
            let watch = fields()?.listed()?;
            let has_subject = watch.all_names().next().is_some() || !watch.chains.is_empty();
            ensure!(has_subject, "it needs a \"name\", \"names\" or \"chains\"");
            Statement::Watch(watch)
        }
        "label" => {
            let Listed { name, chains, .. } = fields()?.listed()?;
            ensure!(!name.is_empty() && !chains.is_empty(), "it needs a \"name\" and \"chains\"");
            Statement::Label(Label { name, chains })
        }
        _ => {
            let fields = fields()?;
            let [chains, from, to] = ["chains", "from", "to"].map(|list| fields.references(list));
            let only = fields.object.flag("only")?;
            let moved = Move { chains: chains?, from: from?, to: to?, only };
            ensure!(!moved.chains.is_empty(), "it needs \"chains\"");
            Statement::Move(moved)
        }
    })
}

struct Fields<'a> {
    object: Record<'a>,
    id_prefix: &'a str,
}

impl<'a> Fields<'a> {
    fn listed(&self) -> Result<Listed> {
        let name = self.text("name")?;
        name.as_deref().map(check_name).transpose()?;
        let about = self.text("about")?;
        limits::check(
            about.as_ref().map_or(0, String::len),
            limits::ABOUT_BYTES,
            "bytes in about",
        )?;
        let countries = self.read("country", names)?.join(";");
        Ok(Listed {
            entity_type: self.text("type")?.map(|label| entity_type(&label)).transpose()?,
            name: name.unwrap_or_default(),
            names: self.read("names", names)?,
            not: self.read("not", names)?,
            about: about.map(Into::into),
            country: (!countries.is_empty()).then(|| countries.into()),
            watch: self.object.flag("watch")?,
            chains: self.references("chains")?,
        })
    }

    fn text(&self, name: &str) -> Result<Option<String>> {
        let text = self.read(name, |field| Ok(field.word()?.trim().to_owned()))?;
        Ok(Some(text).filter(|text| !text.is_empty()))
    }

    fn references(&self, name: &str) -> Result<Vec<Reference>> {
        self.read(name, |list| references(list, self.id_prefix))
    }

    /// The default if the field is absent.
    fn read<Value: Default>(
        &self,
        name: &str,
        read: impl Fn(Field) -> Result<Value>,
    ) -> Result<Value> {
        let value = self.object.get(name).map(read).transpose();
        Ok(value.with_context(|| format!("in \"{name}\""))?.unwrap_or_default())
    }
}

/// A list of names, or one on its own.
fn names(field: Field) -> Result<Vec<String>> {
    let items = if field.is_list() { field.items()? } else { vec![field] };
    limits::check(items.len(), limits::CHAINS, "names")?;
    let name = |item: Field| {
        let name = item.word()?.trim().to_owned();
        check_name(&name).map(|()| name)
    };
    items.into_iter().map(name).collect()
}

/// Of a name that a user gives.
pub fn check_name(name: &str) -> Result<()> {
    ensure!(name.chars().any(char::is_alphanumeric), "the name {} has no letter", quote(name));
    limits::check_name(name)
}

fn references(list: Field, id_prefix: &str) -> Result<Vec<Reference>> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with doc and chain")]
    struct Given<'a> {
        #[serde(borrow)]
        doc: JsonString<'a>,
        #[serde(borrow)]
        chain: JsonString<'a>,
        name: Option<String>,
        doubt: Option<bool>,
    }

    let items = list.items()?;
    limits::check(items.len(), limits::CHAINS, "chains")?;
    let mut references = Vec::new();
    let mut seen = HashSet::new();
    for item in items {
        let Given { doc: JsonString(doc), chain: JsonString(chain), name, doubt } = item.parse()?;
        limits::check(doc.len().max(chain.len()), limits::ID_BYTES, "bytes in an id")?;
        let name = name.filter(|name| !name.trim().is_empty());
        name.as_deref().map(limits::check_name).transpose()?;
        let is_new = seen.insert((doc.clone(), chain.clone(), name.clone()));
        ensure!(is_new, "chain {} of {} is named twice", quote(&chain), quote(&doc));
        let (doc, doubt) = (format!("{id_prefix}{doc}"), doubt.unwrap_or(false));
        references.push(Reference { doc, chain: chain.into(), name, doubt });
    }
    Ok(references)
}
