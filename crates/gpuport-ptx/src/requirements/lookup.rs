//! Remembers the gates of instruction forms from one module to the next.
//!
//! Finding a load's row may mean trying a hundred patterns, which takes longer than reading a small
//! module. A library holds thousands of modules, and they use much the same forms.

use super::form::{Shape, words_of};
use super::table::forms::gate_of;
use super::table::gate::Gate;
use crate::grammar::scan::words;
use foldhash::HashMap;
use std::sync::{LazyLock, RwLock};

/// The memory is never freed, so these bound it. Real libraries stay well below both.
const MAX_FORMS: usize = 4096;
const LONGEST_MNEMONIC: usize = 200;

static REMEMBERED: LazyLock<RwLock<HashMap<Form, &'static Gate>>> = LazyLock::new(RwLock::default);

#[derive(PartialEq, Eq, Hash)]
struct Form {
    mnemonic: String,
    shape: Shape,
}

/// The gate of an instruction; `None` if the table lacks its form.
pub(super) fn gate_of_instruction(mnemonic: &str, shape: Shape) -> Option<&'static Gate> {
    if mnemonic.len() > LONGEST_MNEMONIC {
        return search(mnemonic, shape);
    }

    let form = Form {
        mnemonic: mnemonic.to_owned(),
        shape,
    };
    if let Ok(remembered) = REMEMBERED.read()
        && let Some(&gate) = remembered.get(&form)
    {
        return Some(gate);
    }

    let gate = search(mnemonic, shape)?;
    if let Ok(mut remembered) = REMEMBERED.write()
        && remembered.len() < MAX_FORMS
    {
        remembered.insert(form, gate);
    }
    Some(gate)
}

/// Whether the table has this mnemonic with so many operands, of whatever kinds.
pub(crate) fn is_listed(mnemonic: &str, operands: usize) -> bool {
    Shape::all_with_count(operands).any(|shape| gate_of_instruction(mnemonic, shape).is_some())
}

fn search(mnemonic: &str, shape: Shape) -> Option<&'static Gate> {
    let opcode = words(mnemonic).next()?;
    gate_of(opcode, &words_of(mnemonic, shape))
}

#[cfg(test)]
mod tests {
    use crate::Source;

    fn is_known(line: &str) -> bool {
        let text = format!("{{ {line} }}");
        Source::new(text.as_bytes()).analyze().features()[0].is_known()
    }

    #[test]
    fn a_remembered_mnemonic_does_not_answer_for_other_operands() {
        for _ in 0..2 {
            assert!(is_known("xor.b32 a, b, c;"));
            assert!(!is_known("xor.b32 a, b;"));
        }
    }

    #[test]
    fn a_mnemonic_that_is_too_long_to_remember_is_still_found() {
        assert!(is_known(&format!("xor{}.b32 a, b, c;", " ".repeat(500))));
    }
}
