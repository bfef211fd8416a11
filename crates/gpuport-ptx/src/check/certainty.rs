//! Tells an error from what may only be newer than gpuport.

use super::directives::is_directive;
use crate::requirements::table::forms::is_modifier;
use crate::requirements::table::headers::VERSIONS;
use gpuport_core::PtxVersion;
use std::ops::RangeInclusive;

/// In these versions, every directive that ptxas has is known here. They are not derived from it.
const ALL_DIRECTIVES_KNOWN: RangeInclusive<PtxVersion> =
    PtxVersion::new(2, 0)..=PtxVersion::new(9, 0);

/// Whether ptxas is sure to refuse what seems wrong at `offset`, in a module of this version.
pub(crate) fn is_certain(text: &str, offset: usize, version: PtxVersion) -> bool {
    if VERSIONS.iter().all(|known| known < version) {
        return false;
    }
    ALL_DIRECTIVES_KNOWN.contains(&version) || !is_unknown_directive_at(text, offset)
}

fn is_unknown_directive_at(text: &str, offset: usize) -> bool {
    let Some((before, rest)) = text.split_at_checked(offset) else {
        return false;
    };
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    // A dot that follows a word starts a modifier.
    let Some(rest) = rest
        .strip_prefix('.')
        .filter(|_| !before.ends_with(is_in_word))
    else {
        return false;
    };
    let word = rest.split(|c| !is_in_word(c)).next().unwrap_or_default();
    !is_directive(word) && !is_modifier(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_certain_in(version: &str, text: &str) -> bool {
        is_certain(text, text.find('.').unwrap_or(0), version.parse().unwrap())
    }

    #[test]
    fn nothing_is_certain_in_a_version_from_the_future() {
        assert!(is_certain_in("9.5", "^"));
        assert!(!is_certain_in("42.0", "^"));
    }

    #[test]
    fn the_newest_versions_may_have_more_directives() {
        assert!(is_certain_in("8.0", " .future;"));
        assert!(!is_certain_in("9.5", " .future;"));
        assert!(is_certain_in("9.5", " .maxntid;"));
        assert!(is_certain_in("9.5", " .aligned;"));
    }
}
