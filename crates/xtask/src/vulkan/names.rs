//! Derives the names of Vulkan's extensions and of its structs about devices, from `vk.xml`.

use super::data_file::{DataFile, Provenance};
use super::registry::{self, Registry, is_for_vulkan, named, version_in};
use crate::shell::fetched;
use anyhow::{Context, Result};
use roxmltree::Document;
use std::fs;
use std::iter::Peekable;

const STRUCTS: &str = "\
The structs in which a device states its features, properties and limits.
aliases: the other names of the struct.";
const EXTENSIONS: &str = "\
Vulkan's own extensions.
kind: whether the instance or the device enables it.
depends: what it must be enabled with. Any one word is enough, and + joins what a word needs.";

pub(crate) fn generate() -> Result<()> {
    let text = fs::read_to_string(fetched("tools/vk-xml/vulkan_object/vk.xml")?)?;
    let xml = Document::parse(&text)?;
    let provenance = Provenance {
        task: "vulkan-names",
        sources: vec![format!(
            "vk.xml {}, by The Khronos Group",
            registry::release(&xml)?
        )],
    };

    structs(&Registry::read(&xml)?).write(&provenance)?;
    extensions(&xml)?.write(&provenance)
}

fn structs(registry: &Registry<'_>) -> DataFile<3> {
    let mut table = DataFile::new("structs.tsv", STRUCTS, ["name", "aliases", "members"]);
    for (&name, members) in &registry.structs {
        let states_facts = ["Features", "Properties", "Limits"]
            .iter()
            .any(|it| name.contains(it));
        if name.starts_with("VkPhysicalDevice") && states_facts {
            let mut aliases = Vec::from_iter(registry.old_names(name));
            aliases.sort_unstable();
            table.add_row([name, &aliases.join(" "), &members.join(" ")]);
        }
    }
    table
}

fn extensions(xml: &Document<'_>) -> Result<DataFile<3>> {
    let mut table = DataFile::new(
        "api-extensions.tsv",
        EXTENSIONS,
        ["name", "kind", "depends"],
    );
    for (name, node) in named(xml, "extension").filter(|(_, node)| is_for_vulkan(node)) {
        let kind = node.attribute("type").context("an extension has no type")?;
        let depends = node
            .attribute("depends")
            .map(alternatives)
            .unwrap_or_default();
        table.add_row([name, kind, &depends.join(" ")]);
    }
    Ok(table)
}

/// Multiplies out an expression such as `(A,B)+C`, in which a comma is "or", to `A+C` and `B+C`.
fn alternatives(expression: &str) -> Vec<String> {
    let spaced = expression
        .replace('(', " ( ")
        .replace(')', " ) ")
        .replace('+', " + ")
        .replace(',', " , ");
    read_expression(&mut spaced.split_whitespace().peekable())
}

/// In the registry both operators bind equally, from the left.
fn read_expression<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>) -> Vec<String> {
    let mut left = read_operand(tokens);
    while let Some(operator) = tokens.next_if(|token| matches!(*token, "+" | ",")) {
        let right = read_operand(tokens);
        if operator == "," {
            left.extend(right);
        } else {
            let joined =
                |one: &String| Vec::from_iter(right.iter().map(|it| format!("{one}+{it}")));
            left = left.iter().flat_map(joined).collect();
        }
    }
    left
}

fn read_operand<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>) -> Vec<String> {
    match tokens.next() {
        Some("(") => {
            let inner = read_expression(tokens);
            tokens.next();
            inner
        }
        Some(name) => vec![version_in(name).map_or(name.to_owned(), |it| it.to_string())],
        None => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expression_is_multiplied_out() {
        let expected = ["A+C", "1.1+C", "1.2"];
        assert_eq!(
            alternatives("((A,VK_VERSION_1_1)+C),VK_VERSION_1_2"),
            expected
        );
    }
}
