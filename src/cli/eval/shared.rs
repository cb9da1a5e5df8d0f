//! What the subcommands of `eval` have in common.

use anyhow::Result;
use coreflow_core::document::EntityType;
use coreflow_eval::Score;
use serde::Serialize;

pub fn entity_type(label: &str) -> Result<EntityType, &'static str> {
    if label.trim().is_empty() {
        Err("a type cannot be blank")
    } else {
        Ok(EntityType::parse(label))
    }
}

pub fn json_line(report: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(report)? + "\n")
}

pub fn score_table(rows: &[(&str, Score)]) -> String {
    let mut table = format!("{:14}{:>10}{:>8}{:>8}\n", "", "precision", "recall", "F1");
    for (name, Score { p: precision, r: recall, f1 }) in rows {
        table += &format!("{name:14}{precision:10.2}{recall:8.2}{f1:8.2}\n");
    }
    table
}
