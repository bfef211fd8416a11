//! The words by which the table knows an instruction, whatever order its modifiers are written in.
//!
//! The words of `cvt.rn.f16.f32 h, r;` are `rn`, `f16`, `f32'2` and `#2`.

use crate::ast::{Instruction, Operand};
use crate::grammar::scan::words;
use crate::grammar::vocabulary::{is_state_space, is_type};
use std::hash::{Hash, Hasher};

/// No real instruction comes near these bounds.
const MAX_MODIFIERS: usize = 64;
const MAX_OPERANDS: usize = 999;

/// What matters about an instruction's operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    count: u16,
    mark: Option<Mark>,
}

/// A kind of operand that needs another version or target than the rest of its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mark {
    /// `ld` from `[a].unified`.
    Unified,
    /// `atom` or `mbarrier` whose result is `_`.
    Sink,
    /// `tex`, `tld4` or `mbarrier` with two results, as in `d|p`.
    Pair,
    /// `cp` with a predicate where a size could stand.
    Predicate,
    /// `st.bulk` with a 32-bit size.
    Size32,
    /// `tcgen05` with an immediate after its predicate, which scales the accumulator.
    Scaled,
    /// A texture or surface that is named, which is older than a handle in a register.
    Named,
}

impl Mark {
    const ALL: [Self; 7] = [
        Self::Unified,
        Self::Sink,
        Self::Pair,
        Self::Predicate,
        Self::Size32,
        Self::Scaled,
        Self::Named,
    ];

    fn word(self) -> &'static str {
        match self {
            Self::Unified => "#unified",
            Self::Sink => "#sink",
            Self::Pair => "#pair",
            Self::Predicate => "#pred",
            Self::Size32 => "#32",
            Self::Scaled => "#scaled",
            Self::Named => "#named",
        }
    }
}

/// Every instruction that is not plain has its shape hashed, and marks are too rare to include.
impl Hash for Shape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.count.hash(state);
    }
}

impl Shape {
    pub(crate) fn with_count(operands: usize) -> Self {
        Self {
            count: operands.min(MAX_OPERANDS) as u16,
            mark: None,
        }
    }

    /// Every shape with so many operands, the commonest first.
    pub(super) fn all_with_count(operands: usize) -> impl Iterator<Item = Self> {
        let plain = Self::with_count(operands);
        let marks = std::iter::once(None).chain(Mark::ALL.map(Some));
        marks.map(move |mark| Self { mark, ..plain })
    }

    /// `register_type` gives the declared type of a register.
    #[inline]
    pub(super) fn of<'t>(
        instruction: &Instruction<'_>,
        register_type: impl Fn(&str) -> Option<&'t str>,
    ) -> Self {
        if is_call(instruction.mnemonic) {
            return Self::of_call(instruction);
        }
        Self {
            count: instruction.operands.len().min(MAX_OPERANDS) as u16,
            mark: mark_of(instruction, register_type),
        }
    }

    /// A call's results and arguments do not matter, so only its bare names are counted: one for a
    /// direct call, and two for a call through a pointer with a prototype.
    fn of_call(instruction: &Instruction<'_>) -> Self {
        let operands = instruction.operands.iter();
        let names = operands.filter(|operand| matches!(operand.node, Operand::Name(_)));
        Self {
            count: names.count() as u16,
            mark: None,
        }
    }

    /// Whether a call of this shape goes through a pointer.
    pub(super) fn is_indirect_call(self) -> bool {
        self.count > 1
    }

    /// Whether all plain instructions with this mnemonic and as many operands have one shape.
    /// The shapes of the others depend on the types or kinds of their operands.
    pub(super) fn is_fixed_when_plain(mnemonic: &str) -> bool {
        let varies = |start: &&str| mnemonic.starts_with(start);
        !is_call(mnemonic) && !["cp.", "tcgen", "st.bulk", "txq", "suq"].iter().any(varies)
    }
}

#[inline]
pub(super) fn is_call(mnemonic: &str) -> bool {
    mnemonic.starts_with("call")
}

#[inline]
fn mark_of<'t>(
    instruction: &Instruction<'_>,
    register_type: impl Fn(&str) -> Option<&'t str>,
) -> Option<Mark> {
    let operand = |index: usize| instruction.operands.get(index).map(|each| &each.node);
    let type_of = |index: usize| match operand(index) {
        Some(Operand::Name(name)) => register_type(name),
        _ => None,
    };
    let is = |start: &str| instruction.mnemonic.starts_with(start);

    match operand(0)? {
        Operand::Sink if is("mbarrier") || is("atom") => return Some(Mark::Sink),
        Operand::Pair(_) if is("mbarrier") || is("tex") || is("tld4") => return Some(Mark::Pair),
        _ => {}
    }

    if is("ld.") {
        let is_unified = matches!(operand(1)?, Operand::Address(address) if address.unified);
        is_unified.then_some(Mark::Unified)
    } else if is("cp.") {
        (type_of(3)? == "pred").then_some(Mark::Predicate)
    } else if is("st.bulk") {
        type_of(1)?.ends_with("32").then_some(Mark::Size32)
    } else if is("tcgen") {
        let last = instruction.operands.len() - 1;
        let is_immediate = matches!(operand(last)?, Operand::Integer(_));
        (is_immediate && type_of(last.checked_sub(1)?)? == "pred").then_some(Mark::Scaled)
    } else if reads_a_reference(instruction.mnemonic) {
        let handle = [operand(0)?, operand(1)?].into_iter().find_map(base_of)?;
        register_type(handle).is_none().then_some(Mark::Named)
    } else {
        None
    }
}

/// Whether it is a texture or surface instruction.
#[inline]
fn reads_a_reference(mnemonic: &str) -> bool {
    matches!(
        mnemonic.as_bytes().first_chunk(),
        Some(b"tex" | b"tld" | b"txq" | b"sul" | b"sus" | b"sur" | b"suq")
    )
}

fn base_of<'a>(operand: &Operand<'a>) -> Option<&'a str> {
    match operand {
        Operand::Address(address) => address.base,
        _ => None,
    }
}

/// Counts the modifiers whose order matters: `cvt.f16.f32` is not `cvt.f32.f16`.
#[derive(Default)]
struct Ranks {
    types: u32,
    state_spaces: u32,
    layouts: u32,
}

impl Ranks {
    /// The place of this modifier among those of its kind, from 1.
    fn next(&mut self, modifier: &str) -> u32 {
        let count = if is_type(modifier) {
            &mut self.types
        } else if is_state_space(modifier) {
            &mut self.state_spaces
        } else if matches!(modifier, "row" | "col") {
            &mut self.layouts
        } else {
            return 1;
        };
        *count += 1;
        *count
    }
}

/// The words of an instruction with this mnemonic and shape.
pub(crate) fn words_of(mnemonic: &str, shape: Shape) -> Vec<String> {
    let mut form = Vec::new();
    let mut ranks = Ranks::default();
    for modifier in words(mnemonic).skip(1).take(MAX_MODIFIERS) {
        form.push(match ranks.next(modifier) {
            1 => modifier.to_owned(),
            rank => format!("{modifier}'{rank}"),
        });
    }

    form.push(format!("#{}", shape.count));
    if let Some(mark) = shape.mark {
        form.push(mark.word().to_owned());
    }
    form
}

/// The words of an instruction, for the generator of the table.
pub fn form_of<'t>(
    instruction: &Instruction<'_>,
    register_type: impl Fn(&str) -> Option<&'t str>,
) -> Vec<String> {
    words_of(instruction.mnemonic, Shape::of(instruction, register_type))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;
    use crate::ast::Statement;

    fn form(line: &str) -> String {
        let text = format!("{{ {line} }}");
        let source = Source::new(text.as_bytes());
        let statement = source.statements().nth(1).unwrap().unwrap();
        let Statement::Instruction(instruction) = statement.node else {
            panic!("not an instruction: {line}");
        };
        let register_type = |name: &str| match name {
            "p" => Some("pred"),
            "r" => Some("b32"),
            "d" => Some("b64"),
            _ => None,
        };
        form_of(&instruction, register_type).join(" ")
    }

    #[test]
    fn later_types_spaces_and_layouts_carry_their_rank() {
        assert_eq!(form("cvt.rn.f16.f32 h, r;"), "rn f16 f32'2 #2");
        assert_eq!(form("cp.shared.global [r], [d];"), "shared global'2 #2");
        assert_eq!(form("mma.row.col r;"), "row col'2 #1");
    }

    #[test]
    fn a_call_counts_only_its_bare_names() {
        assert_eq!(form("call (r), f, (r, r);"), "#1");
        assert_eq!(form("call (r), d, (r), prototype;"), "#2");
    }

    #[test]
    fn operands_that_came_later_are_marked() {
        assert_eq!(form("ld.b32 r, [d].unified;"), "b32 #2 #unified");
        assert_eq!(form("atom.add _, [d], r;"), "add #3 #sink");
        assert_eq!(form("tex.1d {r, r}|p, [d, r];"), "1d #2 #pair");
        assert_eq!(form("cp.async [r], [d], 4, p;"), "async #4 #pred");
        assert_eq!(form("st.bulk [d], r, 0;"), "bulk #3 #32");
        assert_eq!(form("tcgen05.mma [r], p, 1;"), "mma #3 #scaled");
    }

    #[test]
    fn a_named_texture_or_surface_is_told_from_a_handle() {
        assert_eq!(form("tex.1d {r}, [image, {r}];"), "1d #2 #named");
        assert_eq!(form("sust.b [image, {r}], r;"), "b #2 #named");
        assert_eq!(form("tex.1d {r}, [d, {r}];"), "1d #2");
    }

    #[test]
    fn their_older_counterparts_are_not() {
        assert_eq!(form("cp.async [r], [d], 4, r;"), "async #4");
        assert_eq!(form("st.bulk [d], d, 0;"), "bulk #3");
        assert_eq!(form("tcgen05.mma 1;"), "mma #1");
    }
}
