//! Kernel names without the parts that change from one build to the next.
//!
//! nvcc names an anonymous namespace, and one of its own for symbols with internal linkage, after
//! hashes of the source file's path and contents:
//!
//! ```text
//! _ZN 36 _GLOBAL__N__e1cc7a35_4_k_cu_48d786e6 4fill EPi
//!     the length, and then the name
//! ```

use std::borrow::Cow;

/// What the names of those namespaces start with.
const MARKERS: [&str; 2] = ["_GLOBAL__N", "_INTERNAL_"];

/// Such a name holds one file name, so its length has no more digits than this.
const MOST_LENGTH_DIGITS: usize = 3;

/// A name that is the same in every build.
pub(super) fn lasting_name(mangled: &str) -> Cow<'_, str> {
    let mut name = Cow::Borrowed(mangled);
    for marker in MARKERS {
        if name.contains(marker) {
            name = Cow::Owned(without_hashes(&name, marker));
        }
    }
    name
}

/// Puts the marker alone in the place of each identifier that starts with it.
fn without_hashes(name: &str, marker: &str) -> String {
    let mut lasting = String::with_capacity(name.len());
    let mut rest = name;
    while let Some(at) = rest.find(marker) {
        let (before, from_marker) = rest.split_at(at);
        match Identifier::around(before, from_marker, marker) {
            Some(identifier) => {
                lasting.push_str(identifier.before);
                rest = identifier.after;
            }
            None => {
                lasting.push_str(before);
                rest = &from_marker[marker.len()..];
            }
        }
        lasting.push_str(marker);
    }
    lasting + rest
}

/// The text on both sides of an identifier and its length.
struct Identifier<'a> {
    before: &'a str,
    after: &'a str,
}

impl<'a> Identifier<'a> {
    /// The digits of a length can run on from those of the name before it, as in `5sm_8036_GLO…`.
    /// The fewest that give a possible length are taken.
    fn around(before: &'a str, from_marker: &'a str, marker: &str) -> Option<Self> {
        let shortest = marker
            .len()
            .saturating_add(file_name_length(&from_marker[marker.len()..]));
        for digits in 1..=MOST_LENGTH_DIGITS {
            let (before, length) = before.split_at_checked(before.len().checked_sub(digits)?)?;
            let length: usize = length.parse().ok()?;
            if length >= shortest {
                let after = from_marker.get(length..)?;
                return Some(Self { before, after });
            }
        }
        None
    }
}

/// The length that `__e1cc7a35_4_k_cu…` states for its file's name, or 0 if it states none.
fn file_name_length(after_marker: &str) -> usize {
    const HASH_DIGITS: usize = 8;
    let mut fields = after_marker.trim_start_matches('_').split('_');
    match (fields.next(), fields.next()) {
        (Some(hash), Some(length)) if hash.len() == HASH_DIGITS => length.parse().unwrap_or(0),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `fill(int*)` in these nested namespaces.
    fn fill_in(namespaces: &[&str]) -> String {
        let parts = namespaces
            .iter()
            .map(|name| format!("{}{name}", name.len()));
        format!("_ZN{}4fillEPi", parts.collect::<String>())
    }

    #[test]
    fn an_anonymous_namespace_loses_its_hashes() {
        let name = fill_in(&["_GLOBAL__N__e1cc7a35_4_k_cu_48d786e6"]);
        assert_eq!(lasting_name(&name), "_ZN_GLOBAL__N4fillEPi");
    }

    #[test]
    fn clangs_anonymous_namespace_is_the_same_one() {
        let name = fill_in(&["_GLOBAL__N_1"]);
        assert_eq!(lasting_name(&name), "_ZN_GLOBAL__N4fillEPi");
    }

    #[test]
    fn both_kinds_can_be_in_one_name() {
        let name = fill_in(&[
            "_INTERNAL_0a1b2c3d_4_k_cu_48d786e6_1234",
            "_GLOBAL__N__e1cc7a35_4_k_cu_48d786e6",
        ]);
        assert_eq!(lasting_name(&name), "_ZN_INTERNAL__GLOBAL__N4fillEPi");
    }

    #[test]
    fn the_digits_of_the_name_before_it_stay() {
        let name = fill_in(&["sm_80", "_INTERNAL_0a1b2c3d_4_k_cu_48d786e6"]);
        assert_eq!(lasting_name(&name), "_ZN5sm_80_INTERNAL_4fillEPi");
    }

    #[test]
    fn a_long_file_name_gives_a_length_of_three_digits() {
        let namespace = format!("_INTERNAL_0a1b2c3d_95_{}_48d786e6", "k".repeat(95));
        assert_eq!(
            lasting_name(&fill_in(&[&namespace])),
            "_ZN_INTERNAL_4fillEPi"
        );
    }

    #[test]
    fn a_name_that_only_looks_like_one_stays() {
        for name in ["copy_INTERNAL_rows", "_INTERNAL_", "é99_INTERNAL_"] {
            assert_eq!(lasting_name(name), name);
        }
    }
}
