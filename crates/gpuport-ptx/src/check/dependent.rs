//! Rules that the table cannot hold, since it takes each operand by itself and knows few values.

use super::describe::one_of;
use super::findings::{Checked, Finding, quoted, require};
use super::kind::{Kind, Kinds};
use super::matching::Given;
use super::part::{Oddity, Part};
use super::place::offset_in;
use super::table::rules::Role;
use crate::ast::{Instruction, Operand, Spanned};
use crate::typed::constant::Constant;

/// Whether a plain instruction of this name can break a rule here, or one that spans its function.
pub(super) fn has_dependent_operands(name: &str) -> bool {
    let starts = ["cp.async", "createpolicy", "mma", "tcgen05", "wgmma"];
    is_video(name) || starts.iter().any(|start| name.starts_with(start))
}

/// `name` is that of the instruction's rule, which its operands have passed.
pub(super) fn check(given: &Given<'_>, instruction: &Instruction<'_>, name: &str) -> Checked {
    check_unified(instruction)?;
    if name != "mov"
        && let Some(part) = given
            .parts
            .iter()
            .find(|it| it.oddity == Oddity::SpecialVector)
    {
        let message = "only `mov` can read all elements of a special register at once";
        return Err(Finding::error(part.span.start, message));
    }

    let is_vector = |part: &Part| matches!(part.role, Role::Vector(_));
    match (name, given.parts) {
        ("mov", [to, from]) if is_vector(to) && is_vector(from) => {
            let moves_vectors = instruction.modifiers().any(|word| word.starts_with('v'));
            let message = "`mov` cannot both pack and unpack";
            require(moves_vectors, from.span.start, message)
        }
        ("cp.async", [_, _, size, read, ..]) if read.kind == Kind::Integer => {
            let message = "`cp.async` cannot read more bytes than it copies";
            require(read.value <= size.value, read.span.start, message)
        }
        ("createpolicy.fractional" | "createpolicy.range", _) => check_policy(given, instruction),
        ("mma", _) if given.mnemonic.contains(".block_scale") => check_selectors(instruction),
        ("mma", _) if given.mnemonic.contains(".s32") => check_integer_matrices(given.parts),
        _ if is_video(name) => check_video(given.parts, name),
        _ if uses_tensor_memory(name) => check_tensor_addresses(given.parts),
        _ => Ok(()),
    }
}

fn is_video(name: &str) -> bool {
    name.starts_with('v') && !name.starts_with("vote")
}

fn uses_tensor_memory(name: &str) -> bool {
    name.starts_with("tcgen05") && !matches!(name, "tcgen05.alloc" | "tcgen05.commit")
}

fn check_unified(instruction: &Instruction<'_>) -> Checked {
    for operand in &instruction.operands {
        if matches!(&operand.node, Operand::Address(address) if address.unified) {
            let offset = operand.span().start;
            match instruction.opcode() {
                "ld" | "ldu" | "atom" => {}
                "st" | "red" | "prefetch" => {
                    return Err(Finding::error(offset, "only a load can be `.unified`"));
                }
                _ => return Err(Finding::doubt(offset, "a `.unified` address here")),
            }
        }
    }
    Ok(())
}

fn check_policy(given: &Given<'_>, instruction: &Instruction<'_>) -> Checked {
    let mut priorities = instruction.modifiers().filter(|it| it.starts_with("L2::"));
    if let Some(second @ ("L2::evict_last" | "L2::evict_normal")) = priorities.nth(1) {
        let message = format!("{} cannot be the second priority", quoted(second));
        return Err(Finding::error(offset_in(given.text, second), message));
    }

    let [_, operand] = &instruction.operands[..] else {
        return Ok(());
    };
    let fraction = match operand.node.value() {
        Some(Constant::F32(fraction)) => fraction.into(),
        Some(Constant::F64(fraction)) => fraction,
        _ => return Ok(()),
    };
    let is_outside = fraction <= 0.0 || fraction > 1.0;
    let message = "expected a fraction above 0, and at most 1";
    require(!is_outside, operand.span().start, message)
}

/// After each scale of `mma` comes `{byte, thread}`, which says where its factors are.
fn check_selectors(instruction: &Instruction<'_>) -> Checked {
    let [.., of_a, _scale, of_b] = &instruction.operands[..] else {
        return Ok(());
    };
    let has = |word| instruction.modifiers().any(|each| each == word);
    let bytes: &[u64] = if has("scale_vec::4X") {
        &[0]
    } else if has("kind::mxf8f6f4") {
        &[0, 1, 2, 3]
    } else {
        &[0, 2]
    };
    check_selector(of_a, [bytes, &[0, 1]])?;
    check_selector(of_b, [bytes, &[0, 1, 2, 3]])
}

/// `choices` has the values that each element may have, if it is a constant.
fn check_selector(selector: &Spanned<Operand<'_>>, choices: [&[u64]; 2]) -> Checked {
    let Operand::Vector(elements) = &selector.node else {
        return Ok(());
    };
    for (element, choices) in elements.iter().zip(choices) {
        let Some(constant) = element.node.value() else {
            continue;
        };
        let offset = element.span().start;
        let value = constant.to_u64();
        if value.is_some_and(|value| value > u16::MAX.into()) {
            return Err(Finding::doubt(offset, "a selector of more than 16 bits"));
        }
        if !value.is_some_and(|value| choices.contains(&value)) {
            let choices: Vec<String> = choices.iter().map(u64::to_string).collect();
            let message = format!("expected {} as this selector", one_of(&choices));
            return Err(Finding::error(offset, message));
        }
    }
    Ok(())
}

/// ptxas expands some shapes into other instructions, which are stricter about types.
fn check_integer_matrices(parts: &[Part]) -> Checked {
    match parts.iter().find(|part| part.kind == Kind::F32) {
        Some(part) => Err(Finding::doubt(
            part.span.start,
            "floats in a matrix of integers",
        )),
        None => Ok(()),
    }
}

fn check_video(parts: &[Part], name: &str) -> Checked {
    if let Some(part) = parts.iter().find(|part| part.oddity == Oddity::Lane) {
        let message = "a video instruction cannot take an element of a vector";
        return Err(Finding::error(part.span.start, message));
    }
    if let [result, ..] = parts {
        let is_place = result.kind.is_register() || Kinds::SELECTED.has(result.kind);
        require(
            is_place,
            result.span.start,
            "expected a register for the result",
        )?;
    }

    if let ("vmad", [_, a, b, addend]) = (name, parts) {
        let is_negated = |part: &Part| part.kind == Kind::Negated;
        let negates_both = is_negated(a) != is_negated(b) && is_negated(addend);
        let message = "`vmad` cannot negate both the product and the addend";
        require(!negates_both, addend.span.start, message)?;
    }
    Ok(())
}

/// ptxas refuses others only once it has expanded the instruction, if it is not dead code.
fn check_tensor_addresses(parts: &[Part]) -> Checked {
    let is_word = |kind: Kind| kind.is_register() && kind.bytes() == 4;
    let mut bases = parts.iter().filter(|part| part.role == Role::Base);
    match bases.find(|base| !is_word(base.kind)) {
        Some(base) => {
            let what = "a tensor memory address that is no 32-bit register";
            Err(Finding::doubt(base.span.start, what))
        }
        None => Ok(()),
    }
}
