//! Checks the directives between a function's parameters and its body.

use super::findings::{Checked, Finding, quoted, require};
use super::state::Checker;
use crate::ast::{Function, Qualifier};
use crate::grammar::scan::integer_value;
use crate::grammar::vocabulary::{is_type, starts_statement};
use std::ops::RangeInclusive;

const REGISTERS_PER_SM: u64 = 65_536;
/// A thread's registers are allotted in multiples of this.
const REGISTER_STEP: u64 = 8;

const CONFLICTS: [[&str; 2]; 2] = [
    ["maxntid", "reqntid"],
    ["reqnctapercluster", "maxclusterrank"],
];

/// What a directive takes, and what it may stand on.
struct Usage {
    on: Owner,
    /// How many numbers.
    arguments: RangeInclusive<usize>,
    /// The least that each may be.
    smallest: u64,
}

#[derive(Clone, Copy)]
enum Owner {
    Kernel,
    DeviceFunction,
}

impl Usage {
    fn of(name: &str) -> Option<Self> {
        let (on, arguments) = match name {
            "maxntid" | "reqntid" | "reqnctapercluster" => (Owner::Kernel, 1..=3),
            "maxnreg" | "minnctapersm" | "maxnctapersm" | "maxclusterrank" => {
                (Owner::Kernel, 1..=1)
            }
            "explicitcluster" | "blocksareclusters" => (Owner::Kernel, 0..=0),
            "noreturn" => (Owner::DeviceFunction, 0..=0),
            "abi_preserve" | "abi_preserve_control" => (Owner::DeviceFunction, 1..=1),
            _ => return None,
        };
        let may_be_zero = name.contains("cluster") || name.starts_with("abi_");
        Some(Self {
            on,
            arguments,
            smallest: u64::from(!may_be_zero),
        })
    }
}

/// Whether a word is that of a directive, or of a qualifier in a declaration.
pub(super) fn is_directive(word: &str) -> bool {
    is_type(word)
        || starts_statement(word)
        || Usage::of(word).is_some()
        || matches!(
            word,
            "version" | "address_size" | "loc" | "ptr" | "v2" | "v4" | "v8"
        )
        || matches!(word, "branchtargets" | "calltargets" | "callprototype")
}

impl<'a> Checker<'a> {
    pub(super) fn directives(&self, function: &Function<'a>) -> Checked {
        for (index, directive) in function.directives.iter().enumerate() {
            if directive.name != "pragma" {
                self.directive(directive, function)?;
            }
            if !function.is_kernel() {
                self.place_in_head(directive, &function.directives[..index])?;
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

    /// A device function has each directive at most once, and `.noreturn` first.
    fn place_in_head(&self, directive: &Qualifier<'_>, earlier: &[Qualifier<'_>]) -> Checked {
        let problem = match directive.name {
            "pragma" => "cannot stand in the head of a device function",
            "noreturn" if !earlier.is_empty() => "must be the first directive",
            name if earlier.iter().any(|each| each.name == name) => "is given twice",
            _ => return Ok(()),
        };
        let message = format!("`.{}` {problem}", directive.name);
        Err(Finding::error(self.dot_before(directive), message))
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

        match usage.on {
            Owner::Kernel if !(function.is_kernel() && function.has_body) => {
                return error("is only for the definition of a kernel");
            }
            Owner::DeviceFunction if function.is_kernel() => return error("is not for kernels"),
            _ => {}
        }
        if directive.arguments.contains('/') {
            return Err(Finding::doubt(offset, "these numbers, among comments"));
        }

        let mut numbers = directive.arguments.split_terminator(',').map(str::trim);
        if !usage.arguments.contains(&numbers.clone().count()) {
            return error(match usage.arguments.end() {
                0 => "takes no number",
                1 => "takes one number",
                _ => "takes one to three numbers",
            });
        }
        let smallest = usage.smallest;
        let largest = u64::from(u32::MAX);
        let is_in_range =
            |text| integer_value(text).is_some_and(|it| (smallest..=largest).contains(&it));
        if !numbers.all(is_in_range) {
            return error(&format!("takes numbers from {smallest} to {largest}"));
        }
        Ok(())
    }
}

/// How many registers each thread of a kernel may have, if its directives bound that.
pub(super) fn most_registers(function: &Function<'_>) -> Option<u64> {
    let product_of = |name: &str| {
        let directive = function.directives.iter().rfind(|each| each.name == name)?;
        let mut numbers = directive.arguments.split(',').map(str::trim);
        numbers.try_fold(1_u64, |product, it| product.checked_mul(integer_value(it)?))
    };
    let by_threads = || {
        let threads = product_of("maxntid").or_else(|| product_of("reqntid"))?;
        let blocks = product_of("minnctapersm").unwrap_or(1);
        let most = REGISTERS_PER_SM.checked_div(threads.checked_mul(blocks)?)?;
        Some(most - most % REGISTER_STEP)
    };
    [product_of("maxnreg"), by_threads()]
        .into_iter()
        .flatten()
        .min()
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
    match integer_value(argument.trim()) {
        Some(_) => Ok(()),
        None => Err(Finding::doubt(offset, "this argument of a pragma")),
    }
}
