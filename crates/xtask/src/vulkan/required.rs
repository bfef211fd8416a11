//! The features that each Vulkan version and extension requires, from `vk.xml`.

use super::data_file::DataFile;
use super::facts::Facts;
use super::registry::{is_for_vulkan, named, version_in};
use indexmap::IndexSet;
use roxmltree::{Document, Node};

/// A feature, and all that must hold for a device to be required to have it.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Required {
    key: String,
    conditions: String,
}

pub(super) fn features<'a>(xml: &'a Document<'a>, facts: &Facts<'a>) -> DataFile<2> {
    let mut table = DataFile::new(
        "required-features.tsv",
        "The features that a device must have, for those that some rule reads.\n\
         when: the versions, extensions and keys of facts.tsv that together require it.",
        ["key", "when"],
    );
    for required in all(xml, facts) {
        table.add_row([&required.key, &required.conditions]);
    }
    table
}

fn all<'a>(xml: &'a Document<'a>, facts: &Facts<'a>) -> IndexSet<Required> {
    let mut all = IndexSet::new();
    for (name, owner) in named(xml, "feature").chain(named(xml, "extension")) {
        let lists = owner.children().filter(|it| it.has_tag_name("require"));
        for list in lists.filter(|list| is_for_vulkan(&owner) && is_for_vulkan(list)) {
            for conditions in alternatives(name, list.attribute("depends"), facts) {
                for key in list.children().filter_map(|node| key_of(node, facts)) {
                    let conditions = conditions.clone();
                    all.insert(Required { key, conditions });
                }
            }
        }
    }
    all
}

/// A requirement of one of several features (`a,b`) guarantees none of them, and has no key.
fn key_of<'a>(node: Node<'a, 'a>, facts: &Facts<'a>) -> Option<String> {
    let key = facts.find(node.attribute("struct")?, node.attribute("name")?)?;
    Some(key.into())
}

/// Each way to meet a list's `depends`, in which `,` is "or" and `+` is "and". A way is left out if
/// it has brackets or a feature that no rule reads, which only guarantees less.
fn alternatives<'a>(owner: &'a str, depends: Option<&'a str>, facts: &Facts<'a>) -> Vec<String> {
    let spell_all = |way: &'a str| {
        let terms = [owner].into_iter().chain(way.split_terminator('+'));
        let terms: Option<Vec<_>> = terms.map(|term| spell(term, facts)).collect();
        Some(terms?.join(" "))
    };
    match depends.unwrap_or_default() {
        depends if depends.contains('(') => Vec::new(),
        depends => depends.split(',').filter_map(spell_all).collect(),
    }
}

fn spell<'a>(term: &'a str, facts: &Facts<'a>) -> Option<String> {
    if let Some((holder, member)) = term.split_once("::") {
        return facts.find(holder, member).map(String::from);
    }
    match version_in(term) {
        Some(version) => Some(version.to_string()),
        None => Some(term.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vulkan::registry::Registry;

    const XML: &str = r#"<registry>
        <type category="struct" name="S">
            <member><name>a</name></member><member><name>b</name></member>
        </type>
        <feature name="VK_VERSION_1_2">
            <require><feature name="a" struct="S"/><feature name="a,b" struct="S"/></require>
            <require depends="VK_x+VK_y,S::a,S::unread"><feature name="b" struct="S"/></require>
        </feature>
    </registry>"#;

    #[test]
    fn a_feature_has_a_row_for_each_way_in_which_it_is_required() {
        let xml = Document::parse(XML).unwrap();
        let registry = Registry::read(&xml).unwrap();
        let mut facts = Facts::new(&registry);
        facts.add("S", "a").unwrap();
        facts.add("S", "b").unwrap();

        let in_words = |it: &Required| format!("{}: {}", it.key, it.conditions);
        let rows = Vec::from_iter(all(&xml, &facts).iter().map(in_words));
        assert_eq!(rows, ["a: 1.2", "b: 1.2 VK_x VK_y", "b: 1.2 a"]);
    }
}
