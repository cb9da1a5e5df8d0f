//! Entities for tools that read FollowTheMoney.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use crate::scope::Scope;
use crate::summary::Summary;
use coreflow_core::document::EntityType;
use coreflow_table::Entity;

/// People and organisations; the other types have no schema there.
pub fn write<'a>(scope: &Scope<'a>, entities: &[&'a Entity], out: &mut dyn Write) -> Result<()> {
    for entity in entities {
        let schema = match entity.heading.entity_type {
            EntityType::Person => "Person",
            EntityType::Organisation => "Organization",
            _ => continue,
        };
        let summary = Summary::of(scope, entity);
        let properties = json!({"name": [&entity.heading.name], "alias": summary.other_names()});
        let mut line = json!({"id": entity.id, "schema": schema, "properties": properties});
        if let Some(known) = &entity.heading.known {
            // `referents` is where those tools look for an entity's other ids.
            (line["known"], line["referents"]) = (json!(known), json!([known]));
        }
        if let Some(latin) = &entity.heading.latin {
            line["latin"] = json!(latin);
        }
        writeln!(out, "{line}")?;
    }
    Ok(())
}
