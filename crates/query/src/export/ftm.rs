//! Entities for tools that read FollowTheMoney.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use crate::profile::Claim;
use crate::scope::Scope;
use crate::summary::Summary;
use coreflow_core::document::EntityType;
use coreflow_table::Entity;

/// People and organisations; the other types have no schema there.
pub fn write<'a>(scope: &Scope<'a>, entities: &[&'a Entity], out: &mut dyn Write) -> Result<()> {
    Summary::of_each(scope, entities, |summary| {
        let heading = &summary.heading;
        let schema = match heading.entity_type {
            EntityType::Person => "Person",
            EntityType::Organisation => "Organization",
            _ => return Ok(()),
        };
        let mut properties = json!({"name": [&heading.name], "alias": summary.other_names()});
        let profile = &summary.profile;
        let positions = profile.roles.iter().filter(|_| schema == "Person").map(Claim::label);
        let stated = [
            ("description", Vec::from_iter(profile.description.clone())),
            ("position", positions.collect()),
            (
                "country",
                Vec::from_iter(profile.stated_country().and_then(|it| it.code).map(str::to_owned)),
            ),
        ];
        for (property, values) in stated.into_iter().filter(|(_, values)| !values.is_empty()) {
            properties[property] = json!(values);
        }
        let mut line = json!({"id": heading.entity, "schema": schema, "properties": properties});
        if let Some(known) = &heading.known {
            // `referents` is where those tools look for an entity's other ids.
            (line["known"], line["referents"]) = (json!(known), json!([known]));
        }
        if let Some(latin) = &heading.latin {
            line["latin"] = json!(latin);
        }
        Ok(writeln!(out, "{line}")?)
    })
}
