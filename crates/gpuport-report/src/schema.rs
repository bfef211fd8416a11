//! The JSON Schema of all documents.

use crate::check::json::{Check, Summary, WithFiles};
use crate::json::document::Document;
#[cfg(feature = "rewrite")]
use crate::rewrite::json::Rewrite;
use crate::{diff, extract, gate, gpus, inspect, list, ptx, save, size};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::json;

/// The JSON Schema of what [`Report::write_json`](crate::Report::write_json) writes.
///
/// It has a definition under `$defs` for each command, by name, and for `check-summary` and
/// `usage-error`.
pub fn schema() -> String {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    let mut generator = settings.into_generator();
    let documents = documents(&mut generator);

    let mut definitions = generator.take_definitions(true);
    let mut references = Vec::new();
    for (name, schema) in documents {
        definitions.insert(name.to_owned(), schema.into());
        references.push(json!({ "$ref": format!("#/$defs/{name}") }));
    }

    let root = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "gpuport",
        "anyOf": references,
        "$defs": definitions,
    });
    format!("{root:#}")
}

/// Each document's schema by its name. The types that they refer to are left in `generator`.
fn documents(generator: &mut SchemaGenerator) -> Vec<(&'static str, Schema)> {
    vec![
        ("inspect", document::<inspect::json::Inspect>(generator)),
        ("check", document::<Check<WithFiles>>(generator)),
        ("check-summary", document::<Check<Summary>>(generator)),
        ("list", document::<list::json::List>(generator)),
        ("ptx", document::<ptx::json::Ptx>(generator)),
        ("gate", document::<gate::json::GateResult>(generator)),
        ("diff", document::<diff::json::Difference>(generator)),
        ("size", document::<size::json::Size>(generator)),
        ("extract", document::<extract::json::Extract>(generator)),
        #[cfg(feature = "rewrite")]
        ("prune", document::<Rewrite>(generator)),
        #[cfg(feature = "rewrite")]
        ("repair", document::<Rewrite>(generator)),
        ("save", document::<save::json::Save>(generator)),
        ("gpus", document::<gpus::json::Gpus>(generator)),
        ("usage-error", document::<()>(generator)),
    ]
}

fn document<Body: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    Document::<Body>::json_schema(generator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_values_are_given_as_examples() {
        let schema: serde_json::Value = serde_json::from_str(&schema()).unwrap();
        let route = &schema["$defs"]["CheckResult"]["properties"]["route"];
        assert_eq!(route["examples"], json!(["native", "jit", "link"]));
    }

    #[test]
    fn no_list_of_values_is_closed() {
        assert!(!schema().contains("\"enum\""));
    }
}
