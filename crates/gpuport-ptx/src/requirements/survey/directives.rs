//! Finds the directives, and the details of directives, that only some headers allow.
//!
//! The names that are counted here are those of the table.

use super::uses::{Used, Uses};
use crate::ast::{Declaration, Operand, Qualifier, Values, Variable};
use crate::grammar::vocabulary::is_state_space;

/// ptxas ignores a pragma that it does not know, and ties only these to a version.
const GATED_PRAGMAS: [&str; 4] = [
    "pragma used_bytes_mask",
    "pragma enable_smem_spilling",
    "pragma frequency",
    "pragma mma_throughput",
];

pub(super) fn count_declaration<'a>(declaration: &Declaration<'a>, uses: &mut Uses<'a>) {
    let is_array = |variable: &Variable<'_>| !variable.dimensions.is_empty();
    let has_only_arrays = declaration.variables.iter().all(is_array);
    for qualifier in &declaration.qualifiers {
        // ptxas lets any header have an array of `.b128`.
        if !(has_only_arrays && qualifier.name == "b128") {
            count_qualifier(qualifier, uses);
        }
    }
}

pub(super) fn count_qualifiers<'a>(qualifiers: &[Qualifier<'a>], uses: &mut Uses<'a>) {
    for qualifier in qualifiers {
        count_qualifier(qualifier, uses);
    }
}

fn count_qualifier<'a>(qualifier: &Qualifier<'a>, uses: &mut Uses<'a>) {
    match qualifier.name {
        "attribute" => count_attributes(qualifier.arguments, uses),
        "pragma" => {
            let quoted = qualifier.arguments.split('"').skip(1).step_by(2);
            for text in quoted {
                count_pragma(text, uses);
            }
        }
        name if is_always_allowed(name) => {}
        name => {
            uses.count(Used::Qualifier(name));
        }
    }
}

/// These are as old as PTX and frequent, so they are not worth counting.
fn is_always_allowed(qualifier: &str) -> bool {
    match qualifier {
        "align" | "entry" | "func" | "visible" | "extern" | "v2" | "v4" => true,
        "pred" | "samplerref" | "f32" | "f64" => true,
        "b8" | "b16" | "b32" | "b64" => true,
        "u8" | "u16" | "u32" | "u64" => true,
        "s8" | "s16" | "s32" | "s64" => true,
        "tex" => false,
        _ => is_state_space(qualifier) && !qualifier.contains(':'),
    }
}

/// Counts `managed` and `unified` in `(.managed, .unified(1, 2))`.
fn count_attributes<'a>(list: &'a str, uses: &mut Uses<'a>) {
    for attribute in list.split('.').skip(1) {
        let end = attribute.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        uses.count(Used::Qualifier(
            &attribute[..end.unwrap_or(attribute.len())],
        ));
    }
}

/// `text` is one of a pragma's strings, such as `used_bytes_mask 0xf`.
pub(super) fn count_pragma(text: &str, uses: &mut Uses<'_>) {
    let first_word = text.split_whitespace().next();
    for name in GATED_PRAGMAS {
        if name.strip_prefix("pragma ") == first_word {
            uses.count_named(name);
        }
    }
}

/// Counts `head(argument)` in an initialiser, where the head is `generic` or a mask.
pub(super) fn count_operator(head: &str, argument: &Operand<'_>, uses: &mut Uses<'_>) {
    uses.count_named(match argument {
        _ if head == "generic" => "generic() in an initializer",
        Operand::Integer(_) => "mask() of an integer",
        _ => "mask() of an address",
    });
}

/// Counts what a line of a section, such as `.b32 end-start`, uses.
pub(super) fn count_section_data(element_type: &str, values: &Values<'_>, uses: &mut Uses<'_>) {
    if element_type == "b16" {
        uses.count_named(".b16 in a section");
    }

    // Debug sections run to megabytes of plain numbers, which need not be parsed again.
    if !values.text().contains(['-', '+']) {
        return;
    }
    for value in values.iter() {
        match value.node {
            Operand::Binary("+", _) => uses.count_named("label+offset in a section"),
            Operand::Binary(..) => uses.count_named("label difference in a section"),
            Operand::Unary(..) => uses.count_named("negative value in a section"),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Source;

    fn counted(text: &str) -> Vec<String> {
        let analysis = Source::new(text.as_bytes()).analyze();
        let features = analysis.features().iter();
        features.map(|feature| feature.name().to_owned()).collect()
    }

    #[test]
    fn only_qualifiers_that_came_later_are_counted() {
        let text = ".visible .entry k(.param .align 8 .b128 a) .maxnreg 8 {}";
        assert_eq!(counted(text), [".maxnreg", ".b128"]);
    }

    #[test]
    fn each_attribute_is_counted() {
        let text = ".global .attribute(.managed, .unified(1, 2)) .b8 a;";
        assert_eq!(counted(text), [".managed", ".unified"]);
    }

    #[test]
    fn a_pragma_is_known_by_its_first_word() {
        let text = r#".pragma "nounroll", "used_bytes_mask 0xf", "";"#;
        assert_eq!(counted(text), ["pragma used_bytes_mask"]);
    }

    #[test]
    fn operators_of_initialisers_are_counted() {
        let expected = [
            "generic() in an initializer",
            "mask() of an integer",
            "mask() of an address",
        ];
        let text = ".global .b8 a[3] = {generic(b), 0xff(1), 0xff(b)};";
        assert_eq!(counted(text), expected);
    }

    #[test]
    fn arithmetic_in_a_section_is_counted() {
        let expected = [
            "label+offset in a section",
            "label difference in a section",
            "negative value in a section",
        ];
        assert_eq!(
            counted(".section .debug_info { .b32 a+1, a-b, -1, 1 }"),
            expected
        );
    }
}
