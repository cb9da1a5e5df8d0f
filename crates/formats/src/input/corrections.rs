//! The lines in which users say what they know: `same`, `different`, `known` and `ignore`.

use anyhow::{Context, Result, bail, ensure};
use coreflow_core::correction::{Correction, IgnoredNames, KnownEntity, Reference, Ruling};
use hashbrown::HashSet;
use serde::Deserialize;
use serde_json::{Value, json};

use super::chains::entity_type;
use super::frame::quote;
use super::json::JsonString;
use super::record::{Field, Record};
use super::{Options, article, limits};

const KNOWN_FIELDS: &[&str] = &["type", "name", "names", "about", "watch", "chains"];

/// `None` if the object is no correction. Its id is still to be given its prefix.
pub fn read(record: &Record, options: &Options, id_prefix: &str) -> Result<Option<Correction>> {
    let id = |what| article::id(record, options)?.with_context(|| format!("{what} needs an id"));
    let ruled = match (record.get("same"), record.get("different")) {
        (Some(_), Some(_)) => bail!("a ruling is either \"same\" or \"different\", not both"),
        (same, different) => same.or(different).map(|chains| (same.is_some(), chains)),
    };
    if let Some((same, chains)) = ruled {
        let chains = references(chains, id_prefix).context("ruling")?;
        ensure!(chains.len() >= 2, "ruling: it needs two or more chains");
        return Ok(Some(Correction::Ruling(Ruling { id: id("a ruling")?, same, chains })));
    }
    let (known, ignored) = (record.get("known"), record.get("ignore"));
    if known.or(ignored).is_none() || article::has_text_or_title(record, options) {
        return Ok(None);
    }
    Ok(Some(match (known, ignored) {
        (Some(known), None) => {
            let entity = known_entity(known, id_prefix).context("known entity")?;
            Correction::Known(KnownEntity { id: id("a known entity")?, ..entity })
        }
        (None, Some(ignored)) => {
            let names = names(ignored).context("in \"ignore\"")?;
            ensure!(!names.is_empty(), "\"ignore\" needs one or more names");
            Correction::Ignore(IgnoredNames { id: id("an \"ignore\" line")?, names })
        }
        _ => bail!("a line is either \"known\" or \"ignore\", not both"),
    }))
}

/// The correction as a line of input.
pub fn correction_json(correction: &Correction) -> Value {
    let chains = Vec::from_iter(correction.references().iter().map(|reference| {
        let Reference { doc, chain, name, doubt } = reference;
        without_defaults(json!({"doc": doc, "chain": chain, "name": name, "doubt": doubt}))
    }));
    match correction {
        Correction::Ruling(Ruling { id, same, .. }) => {
            json!({"id": id, if *same { "same" } else { "different" }: chains})
        }
        Correction::Known(KnownEntity { id, entity_type, name, names, about, watch, .. }) => {
            let entity_type = entity_type.as_ref().map(|entity_type| entity_type.as_str());
            let known = json!({
                "type": entity_type, "name": name, "names": names, "about": about, "watch": watch,
                "chains": chains,
            });
            json!({"id": id, "known": without_defaults(known)})
        }
        Correction::Ignore(IgnoredNames { id, names }) => json!({"id": id, "ignore": names}),
    }
}

fn without_defaults(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| ![Value::Null, json!(false), json!([])].contains(value));
    }
    object
}

fn known_entity(field: Field, id_prefix: &str) -> Result<KnownEntity> {
    let known = field.object().context("expected an object with a name")?;
    let text = |name: &str| {
        let word = known.get(name).map(Field::word).transpose();
        let word = word.with_context(|| format!("in \"{name}\""))?;
        anyhow::Ok(word.map(|word| word.trim().to_owned()).filter(|word| !word.is_empty()))
    };
    let name = text("name")?.with_context(|| {
        format!("it needs a \"name\" (its fields are: {})", KNOWN_FIELDS.join(", "))
    })?;
    check_name(&name)?;
    let about = text("about")?;
    limits::check(about.as_ref().map_or(0, String::len), limits::ABOUT_BYTES, "bytes in about")?;
    let chains = known.get("chains").map(|chains| references(chains, id_prefix));
    Ok(KnownEntity {
        id: String::new(),
        entity_type: text("type")?.map(|label| entity_type(&label)).transpose()?,
        name,
        names: known
            .get("names")
            .map(names)
            .transpose()
            .context("in \"names\"")?
            .unwrap_or_default(),
        about,
        watch: known.flag("watch")?,
        chains: chains.transpose().context("in \"chains\"")?.unwrap_or_default(),
    })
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

fn check_name(name: &str) -> Result<()> {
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
