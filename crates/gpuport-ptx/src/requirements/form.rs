//! The words by which the table knows an instruction, whatever order its modifiers are written in.

use crate::ast::{Instruction, Operand};
use crate::grammar::{is_state_space, is_type};

/// What matters about an instruction's operands: how many there are, and a mark for some of their kinds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    count: u16,
    mark: Option<&'static str>,
}

/// This is hashed for every instruction, and marks are too rare to be worth it.
impl std::hash::Hash for Shape {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.count.hash(state);
    }
}

impl Shape {
    /// The shape of an instruction of names, integers and plain addresses, unless its registers or names matter.
    pub(super) fn of_plain(mnemonic: &str, count: usize) -> Option<Self> {
        let is_special = ["cp.", "tcg", "cal", "st.bulk"]
            .iter()
            .any(|start| mnemonic.starts_with(start));
        (!is_special).then_some(Self {
            count: count as u16,
            mark: None,
        })
    }
}

/// `register_type` gives the declared type of a register.
#[inline]
pub(super) fn shape_of<'t>(
    instruction: &Instruction<'_>,
    register_type: impl Fn(&str) -> Option<&'t str>,
) -> Shape {
    let operand = |index: usize| instruction.operands.get(index).map(|operand| &operand.node);
    let type_of = |index| {
        if let Some(Operand::Name(name)) = operand(index) {
            register_type(name)
        } else {
            None
        }
    };
    let (mnemonic, last) = (
        instruction.mnemonic,
        instruction.operands.len().wrapping_sub(1),
    );
    let mark = match (mnemonic.as_bytes().first_chunk(), operand(0)) {
        (Some(b"ld."), _) if matches!(operand(1), Some(Operand::Address(a)) if a.unified) => {
            Some("#unified")
        }
        (Some(b"mba"), Some(Operand::Sink)) => Some("#sink"),
        (Some(b"tex" | b"tld" | b"mba"), Some(Operand::Pair(_))) => Some("#pair"),
        (Some(b"ato"), Some(Operand::Sink)) => Some("#sink"),
        (Some(b"cp."), _) if type_of(3) == Some("pred") => Some("#pred"),
        (Some(b"st."), _)
            if mnemonic.starts_with("st.bulk") && type_of(1).is_some_and(|t| t.ends_with("32")) =>
        {
            Some("#32")
        }
        // An immediate after the predicate scales the accumulator.
        (Some(b"tcg"), _)
            if matches!(operand(last), Some(Operand::Integer(_)))
                && type_of(last.wrapping_sub(1)) == Some("pred") =>
        {
            Some("#scaled")
        }
        // The operands of a call vary, and matter only in whether it is indirect.
        (Some(b"cal"), _) => {
            let is_name = |operand: &&crate::ast::Spanned<Operand<'_>>| {
                matches!(operand.node, Operand::Name(_))
            };
            return Shape {
                count: instruction.operands.iter().filter(is_name).count() as u16,
                mark: None,
            };
        }
        _ => None,
    };
    Shape {
        count: instruction.operands.len().min(999) as u16,
        mark,
    }
}

/// Order matters only among types, among state spaces and among layouts, so later ones carry their rank: `f16'2`.
pub(super) fn words_of(instruction: &Instruction<'_>, shape: Shape) -> Vec<String> {
    let mut ranks = [0; 3];
    let ranked = instruction.modifiers().take(64).map(|word| {
        let class = [
            is_type(word),
            is_state_space(word),
            matches!(word, "row" | "col"),
        ]
        .iter()
        .position(|&is| is);
        let rank = class.map_or(1, |class| {
            ranks[class] += 1;
            ranks[class]
        });
        if rank == 1 {
            word.to_owned()
        } else {
            format!("{word}'{rank}")
        }
    });
    ranked
        .chain([format!("#{}", shape.count)])
        .chain(shape.mark.map(String::from))
        .collect()
}

/// The words of an instruction, for the generator of the table.
pub fn form_of<'t>(
    instruction: &Instruction<'_>,
    register_type: impl Fn(&str) -> Option<&'t str>,
) -> Vec<String> {
    words_of(instruction, shape_of(instruction, register_type))
}
