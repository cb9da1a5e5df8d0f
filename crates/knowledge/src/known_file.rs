//! Many known entities at once: a table, or FollowTheMoney entities as JSON Lines.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use coreflow_core::correction::KnownEntity;
use coreflow_core::document::EntityType;
use coreflow_core::table::Table;
use hashbrown::HashMap;
use serde::Deserialize;

use crate::listed::parse_type;

/// Between the names in one field.
const NAME_SEPARATORS: [char; 2] = ['|', ';'];
const BOM: char = '\u{feff}';

/// In the order of their first rows.
pub fn read(path: &Path) -> Result<Vec<KnownEntity>> {
    let cannot_read = || format!("cannot read {}", path.display());
    let mut file = BufReader::new(File::open(path).with_context(cannot_read)?);
    let start = String::from_utf8_lossy(file.fill_buf().with_context(cannot_read)?);
    let mut entities = Entities::default();
    if start.trim_start_matches(BOM).trim_start().starts_with('{') {
        read_follow_the_money(file, path, &mut entities)?;
    } else {
        read_table(path, &mut entities)?;
    }
    Ok(entities.list)
}

#[derive(Default)]
struct Entities {
    list: Vec<KnownEntity>,
    positions: HashMap<String, usize>,
}

impl Entities {
    /// A further row of an id adds its names, and whatever the earlier ones left blank.
    fn add(&mut self, row: KnownEntity) {
        let position = *self.positions.entry_ref(&row.id).or_insert(self.list.len());
        let Some(entity) = self.list.get_mut(position) else { return self.list.push(row) };
        entity.names.extend([row.name].into_iter().chain(row.names));
        entity.entity_type = entity.entity_type.take().or(row.entity_type);
        entity.about = entity.about.take().or(row.about);
        entity.watch |= row.watch;
    }
}

fn read_table(path: &Path, entities: &mut Entities) -> Result<()> {
    let mut table = Table::open(path, &["id", "name"])?;
    let (id, name) = (table.column("id")?, table.column("name")?);
    let names = ["names", "aliases", "alias"].into_iter().find_map(|it| table.optional_column(it));
    let [entity_type, about, watch] =
        ["type", "about", "watch"].map(|it| table.optional_column(it));
    while let Some(row) = table.next().transpose()? {
        for (column, heading) in [(id, "id"), (name, "name")] {
            if row.get(column).is_empty() {
                return Err(table.error(&row, format!("the {heading} is empty")));
            }
        }
        let field = |column: Option<usize>| column.map_or("", |column| row.get(column));
        let watch = match &*field(watch).to_lowercase() {
            "true" | "yes" | "y" | "x" | "1" | "1.0" => true,
            "false" | "no" | "n" | "0" | "0.0" | "" => false,
            other => return Err(table.error(&row, format!("watch is {other:?}, not yes or no"))),
        };
        let names = field(names).split(NAME_SEPARATORS).map(str::trim);
        entities.add(KnownEntity {
            id: row.get(id).into(),
            entity_type: parse_type(field(entity_type)),
            name: row.get(name).into(),
            names: names.filter(|name| !name.is_empty()).map(String::from).collect(),
            about: Some(field(about)).filter(|about| !about.is_empty()).map(String::from),
            watch,
            chains: Vec::new(),
        });
    }
    Ok(())
}

#[derive(Deserialize)]
struct FtmEntity {
    id: String,
    schema: String,
    caption: Option<String>,
    #[serde(default)]
    properties: FtmProperties,
}

/// `weakAlias` is left out: the schema says that it is not for matching.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FtmProperties {
    name: Vec<String>,
    alias: Vec<String>,
    previous_name: Vec<String>,
    abbreviation: Vec<String>,
    position: Vec<String>,
    description: Vec<String>,
}

/// Vessels, addresses, sanctions and the other schemata are passed over.
fn read_follow_the_money(file: impl BufRead, path: &Path, entities: &mut Entities) -> Result<()> {
    for (line, number) in file.lines().zip(1..) {
        let fault = |cause: &dyn std::fmt::Display| anyhow!("{}:{number}: {cause}", path.display());
        let line = line.map_err(|error| fault(&error))?;
        let json = line.trim_start_matches(BOM).trim();
        if json.is_empty() {
            continue;
        }
        let FtmEntity { id, schema, caption, properties } = serde_json::from_str(json)
            .map_err(|error| fault(&format_args!("not a FollowTheMoney entity: {error}")))?;
        let entity_type = match &*schema {
            "Person" => Some(EntityType::Person),
            "Organization" | "Company" | "PublicBody" => Some(EntityType::Organisation),
            "LegalEntity" => None,
            _ => continue,
        };
        let FtmProperties { name, alias, previous_name, abbreviation, position, description } =
            properties;
        let mut names = [name, alias, previous_name, abbreviation].concat();
        if names.is_empty() {
            // The caption of a nameless entity is only its schema's label.
            continue;
        }
        let shown = caption.and_then(|caption| names.iter().position(|name| *name == caption));
        let name = names.remove(shown.unwrap_or(0));
        let about = Some([position, description].concat().join(". ")).filter(|it| !it.is_empty());
        entities.add(KnownEntity { id, entity_type, name, names, about, ..KnownEntity::default() });
    }
    Ok(())
}
