//! Reads `data/ptx-forms.txt`, whose notation is described at its top.

use super::choices::expand;
use super::operands::with_operands;
use std::cmp::Reverse;

const FILE: &str = include_str!("../../../data/ptx-forms.txt");

#[derive(Default)]
pub(crate) struct Listed {
    /// The instructions before their placeholders are filled.
    pub(crate) templates: Vec<String>,
    pub(crate) named: Vec<Named>,
}

/// A special register or a directive.
pub(crate) struct Named {
    /// Its name in the table.
    pub(crate) name: String,
    /// A line that uses it.
    pub(crate) line: String,
}

/// `$NAME` and what it stands for.
struct Macro {
    name: String,
    text: String,
}

pub(crate) fn listed() -> Listed {
    parse(FILE)
}

fn parse(file: &str) -> Listed {
    let mut listed = Listed::default();
    let mut macros = Vec::new();
    for line in file.lines() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }

        let line = substitute(line, &macros);
        if let Some((name, text)) = line.split_once(" := ") {
            macros.push(Macro {
                name: format!("${name}"),
                text: text.to_owned(),
            });
            // Longest first, so that `$INT` is not found inside `$INTEGER`.
            macros.sort_by_key(|each| Reverse(each.name.len()));
        } else if let Some((names, template)) = line.split_once(" => ") {
            listed.add_named(names, template);
        } else {
            listed.templates.extend(expand(&line));
        }
    }
    listed
}

fn substitute(line: &str, macros: &[Macro]) -> String {
    let mut line = line.to_owned();
    for Macro { name, text } in macros {
        line = line.replace(name, text);
    }
    line
}

impl Listed {
    pub(crate) fn instructions(&self) -> Vec<String> {
        let templates = self.templates.iter();
        templates.filter_map(|form| with_operands(form)).collect()
    }

    fn add_named(&mut self, names: &str, template: &str) {
        for name in expand(names) {
            // Many of these lines go into one module, so what they declare must not clash.
            let unique = format!("n{}", self.named.len());
            let spelling = name.trim_start_matches("pragma ");
            let line = template.replace("NAME", spelling).replace('@', &unique);
            self.named.push(Named { name, line });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_macro_wins() {
        let listed = parse("# note\nA := .s16\nAB := <.u32|.u64>\n\nneg$AB T, T");
        assert_eq!(listed.instructions(), ["neg.u32 r, r;", "neg.u64 d, d;"]);
    }

    #[test]
    fn each_named_line_declares_a_name_of_its_own() {
        let named = parse("<.weak|.common> => NAME .global .b8 @;").named;
        assert_eq!(named[1].name, ".common");
        assert_eq!(named[0].line, ".weak .global .b8 n0;");
        assert_eq!(named[1].line, ".common .global .b8 n1;");
    }
}
