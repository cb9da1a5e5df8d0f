//! Entities for tools that read FollowTheMoney.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use crate::query::catalog::Entity;
use crate::query::scope::Scope;
use crate::query::summary::Summary;
use coreflow_core::document::EntityType;

/// People and organisations; the other types have no schema there.
pub fn write<'a>(scope: &Scope<'a>, entities: &[&'a Entity], out: &mut dyn Write) -> Result<()> {
    for entity in entities {
        let schema = match entity.row.entity_type {
            EntityType::Person => "Person",
            EntityType::Organisation => "Organization",
            _ => continue,
        };
        let summary = Summary::of(scope, entity);
        let properties = json!({"name": [&entity.row.name], "alias": summary.other_names()});
        let mut line = json!({"id": entity.row.id, "schema": schema, "properties": properties});
        if let Some(known) = &entity.row.known {
            // `referents` is where those tools look for an entity's other ids.
            (line["known"], line["referents"]) = (json!(known), json!([known]));
        }
        if let Some(latin) = &entity.row.latin {
            line["latin"] = json!(latin);
        }
        writeln!(out, "{line}")?;
    }
    Ok(())
}
