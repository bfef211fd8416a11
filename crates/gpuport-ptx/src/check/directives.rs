//! Checks the directives between a function's parameters and its body.

use super::findings::{Checked, Finding, quoted, require};
use super::layout::plain_integer;
use super::state::Checker;
use crate::ast::{Function, Qualifier};
use std::ops::RangeInclusive;

const CONFLICTS: [[&str; 2]; 2] = [
    ["maxntid", "reqntid"],
    ["reqnctapercluster", "maxclusterrank"],
];

/// What a directive takes, and what it may stand on.
struct Usage {
    is_for_kernels: bool,
    arguments: RangeInclusive<usize>,
    smallest: u64,
}

impl Usage {
    fn of(name: &str) -> Option<Self> {
        let usage = |is_for_kernels, arguments, smallest| Self {
            is_for_kernels,
            arguments,
            smallest,
        };
        Some(match name {
            "maxntid" | "reqntid" => usage(true, 1..=3, 1),
            "maxnreg" | "minnctapersm" | "maxnctapersm" => usage(true, 1..=1, 1),
            "reqnctapercluster" => usage(true, 1..=3, 0),
            "maxclusterrank" => usage(true, 1..=1, 0),
            "explicitcluster" | "blocksareclusters" => usage(true, 0..=0, 0),
            "noreturn" => usage(false, 0..=0, 0),
            "abi_preserve" | "abi_preserve_control" => usage(false, 1..=1, 0),
            _ => return None,
        })
    }
}

/// Whether a word is that of a directive on functions.
pub(super) fn is_function_directive(word: &str) -> bool {
    Usage::of(word).is_some()
}

impl<'a> Checker<'a> {
    pub(super) fn directives(&self, function: &Function<'a>) -> Checked {
        for directive in &function.directives {
            if directive.name != "pragma" {
                self.directive(directive, function)?;
            }
        }

        let find = |name| function.directives.iter().find(|each| each.name == name);
        for [first, second] in CONFLICTS {
            if let (Some(_), Some(directive)) = (find(first), find(second)) {
                let message = format!("a kernel cannot have both `.{first}` and `.{second}`");
                return Err(Finding::error(self.dot_before(directive), message));
            }
        }
        match find("blocksareclusters") {
            Some(directive) => require(
                find("reqntid").is_some() && find("reqnctapercluster").is_some(),
                self.dot_before(directive),
                "`.blocksareclusters` needs `.reqntid` and `.reqnctapercluster`",
            ),
            None => Ok(()),
        }
    }

    fn dot_before(&self, directive: &Qualifier<'_>) -> usize {
        self.offset_of(directive.name).saturating_sub(".".len())
    }

    fn directive(&self, directive: &Qualifier<'_>, function: &Function<'_>) -> Checked {
        let offset = self.dot_before(directive);
        let Some(usage) = Usage::of(directive.name) else {
            return Err(unknown_directive(&format!(".{}", directive.name), offset));
        };
        let error = |problem: &str| {
            let message = format!("`.{}` {problem}", directive.name);
            Err(Finding::error(offset, message))
        };

        if usage.is_for_kernels && !(function.is_kernel() && function.has_body) {
            return error("is only for the definition of a kernel");
        }
        if !usage.is_for_kernels && function.is_kernel() {
            return error("is not for kernels");
        }
        if directive.arguments.contains('/') {
            return Err(Finding::doubt(offset, "these numbers, among comments"));
        }

        let numbers = directive.arguments.split_terminator(',').map(str::trim);
        if !usage.arguments.contains(&numbers.clone().count()) {
            return error(match usage.arguments.end() {
                0 => "takes no number",
                1 => "takes one number",
                _ => "takes one to three numbers",
            });
        }
        let range = usage.smallest..=u32::MAX.into();
        if !numbers
            .map(plain_integer)
            .all(|value| value.is_some_and(|it| range.contains(&it)))
        {
            return error(&format!(
                "takes numbers from {} to {}",
                range.start(),
                range.end()
            ));
        }
        Ok(())
    }
}

/// `name` has its dot.
pub(super) fn unknown_directive(name: &str, offset: usize) -> Finding {
    Finding::error(
        offset,
        format!("{} is not a directive that may stand here", quoted(name)),
    )
}

/// `text` is one of the strings of a `.pragma`. ptxas ignores those that it does not know.
pub(super) fn check_pragma(text: &str, offset: usize) -> Checked {
    let (name, argument) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    if !matches!(name, "used_bytes_mask" | "frequency") {
        return Ok(());
    }
    require(!argument.is_empty(), offset, "this pragma needs a number")?;
    match plain_integer(argument.trim()) {
        Some(_) => Ok(()),
        None => Err(Finding::doubt(offset, "this argument of a pragma")),
    }
}
