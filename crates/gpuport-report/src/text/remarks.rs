//! Sentences about what a verdict does not cover.

use crate::analysis::unchecked::Unchecked;
use crate::text::lists::{first_few, joined};

/// What no verdict covers. It is said once in each output.
pub(crate) const LOADING_ONLY: &str = "This checks loading only; launch limits, memory, \
                                       run-time compilation and host code are not checked.";

/// It is said once in each output that judges SPIR-V on a device.
pub(crate) const NOT_VALIDATED: &str =
    "Only the structure of SPIR-V is validated here; spirv-val does a full validation.";

/// It is said once in each output that gives a time for JIT.
pub(crate) const JIT_IS_ESTIMATED: &str =
    "Times for JIT are estimates, for all modules on one core of a server.";

/// A sentence for what `--deep` would check, and one for each other thing.
pub(crate) fn not_checked(unchecked: &Unchecked) -> Vec<String> {
    let mut sentences = Vec::new();
    if !unchecked.unread.is_empty() {
        let things = joined(&unchecked.unread, "; ");
        sentences.push(format!("Not checked without --deep: {things}."));
    }
    for thing in &unchecked.unanswerable {
        sentences.push(format!("Not checked: {thing}."));
    }
    sentences
}

/// Names at most `most` of the packages.
pub(crate) fn unchecked_dependencies(packages: &[&str], most: usize) -> String {
    let names = first_few(packages, most);
    format!("Depends on GPU packages that were not checked: {names}.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_is_named_only_where_it_would_help() {
        let unchecked = Unchecked {
            unread: ["a", "b"].into(),
            unanswerable: ["c"].into(),
        };
        assert_eq!(
            not_checked(&unchecked),
            ["Not checked without --deep: a; b.", "Not checked: c."]
        );
    }
}
