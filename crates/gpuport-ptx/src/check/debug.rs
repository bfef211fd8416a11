//! Checks debug information: `.file`, `.loc` and sections.

use super::dwarf::Units;
use super::findings::{Checked, Finding, quoted, require};
use super::place::offset_in;
use crate::ast::{Operand, SourceLocation, Spanned, Values};
use crate::grammar::scan::integer_value;
use foldhash::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct DebugInfo<'a> {
    /// Where `.target` has the `debug` option.
    pub(super) option: Option<usize>,
    pub(super) has_section: bool,
    pub(super) is_in_section: bool,
    /// While `.debug_info` is open in a debug build.
    units: Option<Units>,
    files: HashSet<Option<u64>>,
    positions: HashSet<[u32; 3]>,
    labels: HashSet<&'a str>,
    /// The labels that name inlined functions, each with its first use.
    function_names: HashMap<&'a str, usize>,
}

impl<'a> DebugInfo<'a> {
    pub(super) fn file(&mut self, index: &str, offset: usize) -> Checked {
        let is_new = self.files.insert(integer_value(index));
        require(is_new, offset, "another `.file` has this number")
    }

    pub(super) fn location(
        &mut self,
        location: &SourceLocation<'a>,
        text: &str,
        offset: usize,
    ) -> Checked {
        let mut outcome = Ok(());
        if let Some((function, call)) = location.inlined.as_deref() {
            let message = "expected the label of a function's name";
            require(is_label_or_sum(function), function.span().start, message)?;
            function.node.visit_names(&mut |name| {
                // `.debug_str+8` needs no label.
                if !name.starts_with('.') {
                    self.function_names
                        .entry(name)
                        .or_insert(offset_in(text, name));
                }
            });
            let message = "no earlier `.loc` has the position that `inlined_at` names";
            outcome = require(self.positions.contains(call), offset, message);
        }
        self.positions.insert(location.position);
        outcome
    }

    pub(super) fn open_section(&mut self, name: &str) {
        self.has_section = true;
        self.is_in_section = true;
        self.units = (self.option.is_some() && name == ".debug_info").then_some(Units::START);
    }

    pub(super) fn line(&mut self, element_type: &str, values: &Values<'_>) -> Checked {
        self.units = self.units.map(|units| units.after(element_type, values));
        data(element_type, values)
    }

    pub(super) fn close_section(&mut self, offset: usize) -> Checked {
        self.is_in_section = false;
        if self.units.take().is_none_or(Units::may_end) {
            return Ok(());
        }
        Err(Finding::doubt(
            offset,
            "a .debug_info that is not as long as it says",
        ))
    }

    pub(super) fn label(&mut self, name: &'a str, offset: usize) -> Checked {
        if self.labels.insert(name) {
            return Ok(());
        }
        Err(Finding::error(
            offset,
            format!("{} is declared already", quoted(name)),
        ))
    }

    /// What only the whole module shows.
    pub(super) fn finish(&self) -> impl Iterator<Item = Finding> {
        let names = self.function_names.iter();
        let missing = names.filter(|(name, _)| !self.labels.contains(*name));
        let first_missing = missing
            .min_by_key(|&(_, offset)| offset)
            .map(|(name, &offset)| {
                Finding::error(offset, format!("no section has the label {}", quoted(name)))
            });

        let message = "a `debug` target needs sections of debug information";
        let option = self.option.filter(|_| !self.has_section);
        first_missing
            .into_iter()
            .chain(option.map(|offset| Finding::error(offset, message)))
    }
}

/// A line of a section, such as `.b8 1, 2` or `.b64 label+4`.
fn data(element_type: &str, values: &Values<'_>) -> Checked {
    let bits = match element_type {
        "b8" | "byte" => 8,
        "b16" => 16,
        _ => 64,
    };
    // Sections run to megabytes of single bytes, which need not be parsed again.
    let is_byte = |text: &str| text.trim_ascii().parse::<u8>().is_ok();
    if values.text().split(',').all(is_byte) {
        return Ok(());
    }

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
        }
    }
    Ok(())
}

fn integer_of(value: &Spanned<Operand<'_>>) -> Option<i128> {
    match &value.node {
        Operand::Integer(text) => integer_value(text).map(i128::from),
        Operand::Unary("-", inner) => integer_of(inner).map(|number| -number),
        _ => None,
    }
}

/// `label`, `label+4` or `end-start`.
fn is_label_or_sum(value: &Spanned<Operand<'_>>) -> bool {
    match &value.node {
        Operand::Binary("+", sides) => is_label(&sides[0].node) && sides[1].node.value().is_some(),
        Operand::Binary("-", sides) => is_label(&sides[0].node),
        other => is_label(other),
    }
}

/// A name with no selector. That of a section starts with a dot.
fn is_label(operand: &Operand<'_>) -> bool {
    matches!(operand, Operand::Name(name) if name.rfind('.').is_none_or(|dot| dot == 0))
}
