//! Reading a list: a table, OpenSanctions' simple CSV among them, or FollowTheMoney JSON Lines.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use coreflow_core::correction::Listed;
use coreflow_core::document::EntityType;
use coreflow_core::table::Table;
use hashbrown::HashMap;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::country_codes::countries_in;

/// In a notice.
const MOST_NAMED: usize = 12;
const BOM: char = '\u{feff}';
/// What each column of a list may be headed.
const TYPE: &[&str] = &["type", "schema"];
const NAMES: &[&str] = &["names", "aliases", "alias"];
const COUNTRY: &[&str] = &["country", "countries"];

/// Each entry after its id, in the order of their first rows. With `watch_all`, all are watched but
/// those that the file says are no targets.
pub fn read_list(
    path: &Path,
    watch_all: bool,
    notices: &mut Vec<String>,
) -> Result<impl Iterator<Item = (String, Listed)> + use<>> {
    let cannot_read = || format!("cannot read {}", path.display());
    let mut file = BufReader::new(File::open(path).with_context(cannot_read)?);
    let start = String::from_utf8_lossy(file.fill_buf().with_context(cannot_read)?);
    let mut entries = Entries::default();
    if start.trim_start_matches(BOM).trim_start().starts_with('{') {
        read_follow_the_money(file, path, watch_all, &mut entries)?;
    } else {
        read_table(path, watch_all, &mut entries, notices)?;
    }
    let fields = entries.list.iter().filter_map(|(_, listed)| listed.country.as_deref());
    let unknown: BTreeSet<_> = fields.flat_map(countries_in).filter_map(Result::err).collect();
    notices.extend((!unknown.is_empty()).then(|| {
        let more = if unknown.len() > MOST_NAMED { ", …" } else { "" };
        let some = Vec::from_iter(unknown.into_iter().take(MOST_NAMED)).join(", ");
        format!(
            "{}: these countries are not known, and count for nothing: {some}{more}",
            path.display()
        )
    }));
    // The rows' memory is given back as they are taken, since the index grows meanwhile.
    let mut list = entries.list;
    list.reverse();
    Ok(std::iter::from_fn(move || {
        if 2 * list.len() < list.capacity() {
            list.shrink_to_fit();
        }
        list.pop()
    }))
}

/// Calls `take` for each row: with its `type`, or else once for people, organisations and places.
pub fn read_names<const COLUMNS: usize>(
    path: &Path,
    headings: [&str; COLUMNS],
    mut take: impl FnMut([&str; COLUMNS], &EntityType) -> Result<(), String>,
) -> Result<()> {
    let mut table = Table::open(path, &headings)?;
    let columns = headings.iter().map(|heading| table.column(heading));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    let type_column = table.optional_column("type");
    while let Some(row) = table.next().transpose()? {
        let fields: [&str; COLUMNS] = std::array::from_fn(|field| row.get(columns[field]));
        if let Some(empty) = fields.iter().position(|field| field.is_empty()) {
            return Err(table.error(&row, format!("the {} is empty", headings[empty])));
        }
        let entity_type = parse_type(type_column.map_or("", |column| row.get(column)));
        for entity_type in (Listed { entity_type, ..Listed::default() }).types() {
            take(fields, entity_type).map_err(|cause| table.error(&row, cause))?;
        }
    }
    Ok(())
}

/// Lists name types as FollowTheMoney's schemata and the sanctions lists do.
fn parse_type(label: &str) -> Option<EntityType> {
    let label = String::from_iter(label.nfkc()).to_lowercase().replace([' ', '_', '.'], "");
    match &*label {
        "" | "legalentity" => None,
        "individual" | "people" | "naturalperson" => Some(EntityType::Person),
        "company" | "publicbody" | "entity" | "business" | "firm" => Some(EntityType::Organisation),
        _ => Some(EntityType::parse(&label)),
    }
}

#[derive(Default)]
struct Entries {
    list: Vec<(String, Listed)>,
    positions: HashMap<String, usize>,
}

impl Entries {
    /// A further row of an id adds its names, and whatever the earlier ones left blank.
    fn add(&mut self, id: &str, row: Listed) {
        let position = *self.positions.entry_ref(id).or_insert(self.list.len());
        let Some((_, entry)) = self.list.get_mut(position) else {
            return self.list.push((id.into(), row));
        };
        entry.names.extend([row.name].into_iter().chain(row.names));
        entry.not.extend(row.not);
        entry.entity_type = entry.entity_type.take().or(row.entity_type);
        entry.about = entry.about.take().or(row.about);
        entry.country = entry.country.take().or(row.country);
        entry.watch |= row.watch;
    }
}

fn read_table(
    path: &Path,
    watch_all: bool,
    entries: &mut Entries,
    notices: &mut Vec<String>,
) -> Result<()> {
    let mut table = Table::open(path, &["name"])?;
    let name = table.column("name")?;
    let columns = [&["id"], TYPE, NAMES, &["not"], &["about"], COUNTRY, &["watch"], &["target"]]
        .map(|headings: &[&str]| headings.iter().find_map(|it| table.optional_column(it)));
    let headings = table.header().iter().enumerate();
    let unused =
        headings.filter(|(at, it)| *at != name && !columns.contains(&Some(*at)) && !it.is_empty());
    let unused = Vec::from_iter(unused.map(|(_, heading)| &**heading)).join(", ");
    notices.extend(
        (!unused.is_empty()).then(|| format!("{}: columns not used: {unused}", path.display())),
    );
    let [id, entity_type, names, not, about, country, watch, target] = columns;
    let mut other_types = Vec::new();
    while let Some(row) = table.next().transpose()? {
        let id = id.unwrap_or(name);
        for (column, heading) in [(name, "name"), (id, "id")] {
            if row.get(column).is_empty() {
                return Err(table.error(&row, format!("the {heading} is empty")));
            }
        }
        let field = |column: Option<usize>| column.map_or("", |column| row.get(column));
        let text = |column| Some(field(column)).filter(|it| !it.is_empty()).map(Box::from);
        let flag = |column, heading| match &*field(column).to_lowercase() {
            "true" | "yes" | "y" | "x" | "1" | "1.0" => Ok(Some(true)),
            "false" | "no" | "n" | "0" | "0.0" => Ok(Some(false)),
            "" => Ok(None),
            other => Err(table.error(&row, format!("{heading} is {other:?}, not yes or no"))),
        };
        let is_target = flag(target, "target")? != Some(false);
        let listed = Listed {
            entity_type: parse_type(field(entity_type)),
            name: row.get(name).into(),
            names: names_in(field(names)),
            not: names_in(field(not)),
            about: text(about),
            country: text(country),
            watch: flag(watch, "watch")? == Some(true) || watch_all && is_target,
            chains: Vec::new(),
        };
        if let Some(EntityType::Other(label)) = &listed.entity_type
            && !other_types.contains(&**label)
        {
            other_types.push(label.to_string());
        }
        entries.add(row.get(id), listed);
    }
    notices.extend((!other_types.is_empty()).then(|| {
        let (path, types) = (path.display(), other_types.join(", "));
        format!("{path}: the tagger finds no names of these types, so only supplied chains fit them: {types}")
    }));
    Ok(())
}

/// Names are parted by `|` or `;`, and one that holds those is quoted as in CSV.
fn names_in(field: &str) -> Vec<String> {
    let (mut names, mut is_quoted) = (vec![String::new()], false);
    let mut letters = field.chars().peekable();
    while let Some(letter) = letters.next() {
        let name = names.last_mut().expect("there is always a name");
        match letter {
            '"' if is_quoted && letters.next_if_eq(&'"').is_some() => name.push('"'),
            '"' if is_quoted || name.trim().is_empty() => is_quoted = !is_quoted,
            '|' | ';' if !is_quoted => names.push(String::new()),
            _ => name.push(letter),
        }
    }
    names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}

#[derive(Deserialize)]
struct FtmEntity {
    id: String,
    schema: String,
    caption: Option<String>,
    /// False for those that a dataset only holds because they are related to its targets.
    target: Option<bool>,
    #[serde(default)]
    properties: HashMap<String, Vec<serde_json::Value>>,
}

/// Vessels, addresses, sanctions and the other schemata are passed over.
fn read_follow_the_money(
    file: impl BufRead,
    path: &Path,
    watch_all: bool,
    entries: &mut Entries,
) -> Result<()> {
    for (line, number) in file.lines().zip(1..) {
        let fault = |cause: &dyn std::fmt::Display| anyhow!("{}:{number}: {cause}", path.display());
        let line = line.map_err(|error| fault(&error))?;
        let json = line.trim_start_matches(BOM).trim();
        if json.is_empty() {
            continue;
        }
        let FtmEntity { id, schema, caption, target, properties } = serde_json::from_str(json)
            .map_err(|error| fault(&format_args!("not a FollowTheMoney entity: {error}")))?;
        let entity_type = parse_type(&schema);
        if matches!(entity_type, Some(EntityType::Other(_) | EntityType::Location)) {
            continue;
        }
        let values = |keys: &[&str]| -> Vec<String> {
            let values = keys.iter().filter_map(|key| properties.get(*key)).flatten();
            values.filter_map(|value| Some(value.as_str()?.to_owned())).collect()
        };
        // `weakAlias` is left out: the schema says that it is not for matching.
        let mut names = values(&["name", "alias", "previousName", "abbreviation"]);
        if names.is_empty() {
            let parts = ["firstName", "lastName"].map(|part| values(&[part]).into_iter().next());
            // The caption of a nameless entity is only its schema's label.
            let caption = caption.clone().filter(|caption| *caption != schema);
            names.extend(if let [Some(first), Some(last)] = parts {
                Some(format!("{first} {last}"))
            } else {
                caption
            });
        }
        if names.is_empty() {
            continue;
        }
        let shown = caption.and_then(|caption| names.iter().position(|name| *name == caption));
        let joined =
            |keys, gap| Some(values(keys).join(gap)).filter(|it| !it.is_empty()).map(Box::from);
        let listed = Listed {
            entity_type,
            name: names.remove(shown.unwrap_or(0)),
            names,
            about: joined(&["position", "description"], ". "),
            country: joined(&["country", "nationality", "citizenship", "jurisdiction"], ";"),
            watch: watch_all && target != Some(false),
            ..Listed::default()
        };
        entries.add(&id, listed);
    }
    Ok(())
}
