//! Checks debug information: `.file`, `.loc` and sections.

use super::dwarf::Units;
use super::findings::{Checked, Finding, quoted, require};
use super::lists::{check_data, is_label_or_sum};
use super::place::offset_in;
use crate::ast::{SourceLocation, Values};
use crate::grammar::scan::integer_value;
use foldhash::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct DebugInfo<'a> {
    /// Where `.target` has the `debug` option.
    pub(super) option: Option<usize>,
    has_section: bool,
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

    pub(super) fn line(&mut self, element_type: &str, values: &Values<'_>, text: &str) -> Checked {
        self.units = self.units.map(|units| units.after(element_type, values));
        check_data(element_type, values, text)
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
