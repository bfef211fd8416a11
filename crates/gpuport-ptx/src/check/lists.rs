//! Checks lists of values that are no initialisers: `.calltargets`, and the lines of a section.

use super::directives::is_directive;
use super::findings::{Checked, Finding, require};
use super::place::offset_in;
use crate::ast::{Operand, Spanned, Values};
use crate::grammar::scan::{WARP_SIZE_NAME, blank, integer_value};

/// The grammar reads every list as it reads an initialiser, which may have braces.
pub(super) fn forbid_braces(values: &Values<'_>, text: &str) -> Checked {
    let mut rest = values.text();
    loop {
        if rest.starts_with('{') {
            let message = "expected a value without braces";
            return Err(Finding::error(offset_in(text, rest), message));
        }
        let after_value = values.value_at(rest).map(|(after, _value)| after);
        match after_value.and_then(|after| after.strip_prefix(',')) {
            Some(next) => rest = blank(next),
            None => return Ok(()),
        }
    }
}

/// A line of a section, such as `.b8 1, 2` or `.b64 label+4`.
pub(super) fn check_data(element_type: &str, values: &Values<'_>, text: &str) -> Checked {
    let bits = match element_type {
        "b8" | "byte" => 8,
        "b16" => 16,
        _ => 64,
    };
    // Sections run to megabytes of single bytes, which need not be parsed again.
    let is_byte = |text: &str| !text.starts_with('+') && text.parse::<u8>().is_ok();
    if values.text().split(',').map(str::trim_ascii).all(is_byte) {
        return Ok(());
    }

    forbid_braces(values, text)?;
    let is_alone = values.iter().nth(1).is_none();
    for value in values.iter() {
        let offset = value.span().start;
        if let Some(number) = integer_of(&value) {
            let fits = bits == 64 || (-(1 << (bits - 1))..1 << bits).contains(&number);
            require(fits, offset, "this number is too large for its type")?;
        } else {
            require(
                is_label_or_sum(&value),
                offset,
                "expected an integer or a label",
            )?;
            let message = "a label must be the only value of a .b32 or a .b64";
            require(is_alone && bits == 64, offset, message)?;

            let mut outcome = Ok(());
            value.node.visit_names(&mut |name| {
                if outcome.is_ok() && name.starts_with('.') {
                    outcome = check_section_name(name, offset_in(text, name));
                }
            });
            outcome?;
        }
    }
    Ok(())
}

/// A word that ptxas knows, such as `.b32` or `.rn`, is no name for it.
pub(super) fn check_section_name(name: &str, offset: usize) -> Checked {
    let Some(word) = name.strip_prefix('.') else {
        return Err(Finding::error(
            offset,
            "the name of a section starts with a dot",
        ));
    };
    if word.starts_with("debug_") || word.starts_with("nv_") {
        return Ok(());
    }
    require(
        !is_directive(word),
        offset,
        "expected the name of a section",
    )?;
    Err(Finding::doubt(offset, "a section of this name"))
}

fn integer_of(value: &Spanned<Operand<'_>>) -> Option<i128> {
    let literal = |operand: &Operand<'_>| match operand {
        Operand::Integer(text) => integer_value(text).map(i128::from),
        _ => None,
    };
    match &value.node {
        Operand::Unary("-", inner) => literal(&inner.node).map(|number| -number),
        other => literal(other),
    }
}

/// `label`, `label+4` or `end-start`.
pub(super) fn is_label_or_sum(value: &Spanned<Operand<'_>>) -> bool {
    match &value.node {
        Operand::Binary("+", sides) => {
            is_label(&sides[0].node) && matches!(sides[1].node, Operand::Integer(_))
        }
        Operand::Binary("-", sides) => sides.iter().all(|side| is_label(&side.node)),
        other => is_label(other),
    }
}

/// A name with no selector. That of a section starts with a dot.
fn is_label(operand: &Operand<'_>) -> bool {
    let Operand::Name(name) = *operand else {
        return false;
    };
    name != WARP_SIZE_NAME && name.rfind('.').is_none_or(|dot| dot == 0)
}
