//! What each release offered on the command line and in JSON is still offered.
//!
//! The files in `corpus/released/` were written from the released program. Unlike snapshots,
//! nothing ever rewrites them.

#[path = "it/launch.rs"]
mod launch;

use gpuport::catalog::Evidence;
use gpuport::gate::Rule;
use gpuport::*;
use serde_json::{Value, json};
use std::fmt::{Debug, Display};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::str::FromStr;

/// Fields whose text may change: words for people, and the catalog's date.
const FREE_TEXT: [&str; 5] = ["message", "fix", "alternatives", "source", "date"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The text of the file `name` of every release.
fn released(name: &str) -> Vec<String> {
    let releases = fs::read_dir(root().join("corpus/released")).unwrap();
    let texts: Vec<String> = releases
        .map(|release| fs::read_to_string(release.unwrap().path().join(name)).unwrap())
        .collect();
    assert!(!texts.is_empty(), "no release is recorded");
    texts
}

fn gpuport(arguments: &str) -> Output {
    launch::program()
        .args(arguments.split_whitespace())
        .current_dir(root())
        .output()
        .unwrap()
}

/// Arguments are parsed up to `--help`, and then nothing is run.
fn is_accepted(arguments: &str) -> bool {
    gpuport(&format!("{arguments} --help")).status.success()
}

#[test]
fn every_released_flag_takes_its_released_values() {
    assert!(!is_accepted("check --no-such-flag"));
    assert!(!is_accepted("check --ptx-jit no-such-value"));

    for flags in released("flags.txt") {
        let refused: Vec<&str> = flags.lines().filter(|line| !is_accepted(line)).collect();
        assert!(refused.is_empty(), "no longer accepted: {refused:#?}");
    }
}

/// The variant that `name` parses to, if it also prints as `name`.
fn variant<T: FromStr + Debug + Display>(name: &str) -> Option<String> {
    let value: T = name.parse().ok()?;
    (value.to_string() == name).then(|| format!("{value:?}"))
}

fn variant_of(type_name: &str, name: &str) -> Option<String> {
    match type_name {
        "Api" => variant::<Api>(name),
        "Compression" => variant::<Compression>(name),
        "Container" => variant::<Container>(name),
        "Coverage" => variant::<Coverage>(name),
        "Cpu" => variant::<Cpu>(name),
        "DriverError" => variant::<DriverError>(name),
        "ErrorKind" => variant::<ErrorKind>(name),
        "Evidence" => variant::<Evidence>(name),
        "ImageKind" => variant::<ImageKind>(name),
        "Limit" => variant::<Limit>(name),
        "Os" => variant::<Os>(name),
        "Outcome" => variant::<Outcome>(name),
        "PtxFaultKind" => variant::<PtxFaultKind>(name),
        "PtxJit" => variant::<PtxJit>(name),
        "ReasonCode" => variant::<ReasonCode>(name),
        "Role" => variant::<Role>(name),
        "Route" => variant::<Route>(name),
        "Rule" => variant::<Rule>(name),
        "Usage" => variant::<Usage>(name),
        _ => panic!("{type_name} is not a known enum"),
    }
}

#[test]
fn every_released_enum_value_keeps_its_name() {
    for values in released("values.tsv") {
        for row in values.lines().skip(1) {
            let cells: Vec<&str> = row.split('\t').collect();
            let [type_name, variant, name] = cells[..] else {
                panic!("malformed row: {row}");
            };
            let found = variant_of(type_name, name);
            assert_eq!(found.as_deref(), Some(variant), "{type_name} `{name}`");
        }
    }
}

/// Two schemas, walked side by side. Definitions may be renamed, so references are followed.
struct Schemas<'a> {
    old: &'a Value,
    new: &'a Value,
}

fn resolve<'a>(schema: &'a Value, node: &'a Value) -> &'a Value {
    match node["$ref"].as_str() {
        Some(reference) => resolve(schema, schema.pointer(&reference[1..]).unwrap()),
        None => node,
    }
}

fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

impl Schemas<'_> {
    /// Everything that a reader of `old` relies on and that `new` does not promise.
    fn losses(&self, place: &str, old: &Value, new: &Value) -> Vec<String> {
        let old = resolve(self.old, old);
        let new = resolve(self.new, new);
        if old["type"] != new["type"] {
            return vec![format!("{place}: {} became {}", old["type"], new["type"])];
        }

        let mut losses = Vec::new();
        for name in items(&old["required"]) {
            if !items(&new["required"]).contains(name) {
                losses.push(format!("{place}: {name} is no longer always there"));
            }
        }
        for (name, field) in old["properties"].as_object().into_iter().flatten() {
            let place = format!("{place}.{name}");
            losses.extend(self.losses(&place, field, &new["properties"][name]));
        }
        if let Some(item) = old.get("items") {
            losses.extend(self.losses(&format!("{place}[]"), item, &new["items"]));
        }
        for keyword in ["anyOf", "prefixItems"] {
            for (index, part) in items(&old[keyword]).iter().enumerate() {
                losses.extend(self.losses(place, part, &new[keyword][index]));
            }
        }
        losses
    }
}

#[test]
fn the_schema_promises_all_that_it_did() {
    let new: Value = serde_json::from_slice(&gpuport("generate schema").stdout).unwrap();

    for text in released("schema.json") {
        let old: Value = serde_json::from_str(&text).unwrap();
        let schemas = Schemas {
            old: &old,
            new: &new,
        };
        // Each command's definition is found by its name, which therefore must not change.
        for command in items(&old["anyOf"]) {
            let losses = schemas.losses(command["$ref"].as_str().unwrap(), command, command);
            assert!(losses.is_empty(), "{losses:#?}");
        }
    }
}

#[test]
fn a_field_that_leaves_the_schema_is_noticed() {
    let old = json!({ "type": "object", "properties": { "gpu": { "type": "string" } } });
    let new = json!({ "type": "object", "properties": {} });
    let schemas = Schemas {
        old: &old,
        new: &new,
    };
    assert_eq!(
        schemas.losses("check", &old, &new),
        [r#"check.gpu: "string" became null"#]
    );
}

/// Where `new` differs from `old`, other than by added fields and reworded text.
fn differences(place: &str, old: &Value, new: &Value) -> Vec<String> {
    let mut found = Vec::new();
    match (old, new) {
        (Value::Object(old_fields), Value::Object(new_fields)) => {
            for (name, value) in old_fields {
                let place = format!("{place}.{name}");
                match new_fields.get(name) {
                    None => found.push(format!("{place} is gone")),
                    Some(_) if FREE_TEXT.contains(&name.as_str()) => {}
                    // In a verdict this is a list of sentences; in a table of support it is a flag.
                    Some(_) if name == "inferred" && value.is_array() => {}
                    Some(new_value) => found.extend(differences(&place, value, new_value)),
                }
            }
        }
        (Value::Array(old_items), Value::Array(new_items))
            if old_items.len() == new_items.len() =>
        {
            for (index, (old, new)) in old_items.iter().zip(new_items).enumerate() {
                found.extend(differences(&format!("{place}[{index}]"), old, new));
            }
        }
        // A list grows when the catalog does, and then each old item must be somewhere in it.
        (Value::Array(old_items), Value::Array(new_items)) if old_items.len() < new_items.len() => {
            for old in old_items {
                let is_same = |new| differences(place, old, new).is_empty();
                if !new_items.iter().any(is_same) {
                    found.push(format!("{place} no longer has {old}"));
                }
            }
        }
        _ if old != new => found.push(format!("{place}: {old} became {new}")),
        _ => {}
    }
    found
}

#[test]
fn released_commands_give_their_released_documents_and_statuses() {
    for documents in released("documents.jsonl") {
        for line in documents.lines() {
            let old: Value = serde_json::from_str(line).unwrap();
            let arguments = old["arguments"].as_str().unwrap();

            let output = gpuport(&format!("{arguments} --json"));
            assert_eq!(output.status.code().unwrap(), old["status"], "{arguments}");

            let new: Value = serde_json::from_slice(&output.stdout).unwrap();
            let found = differences("", &old["document"], &new);
            assert!(found.is_empty(), "{arguments}: {found:#?}");
        }
    }
}
