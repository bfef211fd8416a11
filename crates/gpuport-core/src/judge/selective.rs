//! Libraries that carry modules for one GPU each, and pick among them at run time.

use super::environment::Environment;
use super::module_verdict::ModuleVerdict;
use super::verdict::FileVerdict;
use crate::member_path::{self, matches_end};
use indexmap::IndexMap;
use wildmatch::WildMatch;

/// Marks the failures of selective libraries as expected, where they only show that a module is
/// for other hardware and the library has others that load.
pub(super) fn mark_expected(files: &mut [FileVerdict<'_>], environment: &Environment) {
    if files.iter().all(|file| file.tally.fails == 0) {
        return;
    }

    let mut libraries: IndexMap<&str, Vec<&mut FileVerdict<'_>>> = IndexMap::new();
    for verdict in files {
        if let Some(library) = selective_library(verdict.file.path(), environment) {
            libraries.entry(library).or_default().push(verdict);
        }
    }

    for members in libraries.into_values() {
        if members.iter().all(|member| member.tally.loads == 0) {
            continue;
        }
        for member in members {
            member.is_expected = member.tally.fails > 0
                && member
                    .counting_verdicts()
                    .all(ModuleVerdict::is_for_other_hardware);
        }
    }
}

/// The selective library that the file is, or is an object of: `libcufft.a` for
/// `libcufft.a!/plan.o`.
fn selective_library<'a>(path: &'a str, environment: &Environment) -> Option<&'a str> {
    let known = &environment.catalog().selective_libraries;
    let is_selective =
        |path| matches_any(known, path) || matches_any(environment.selective_globs(), path);

    if let Some(archive) = static_library_of(path)
        && is_selective(archive)
    {
        return Some(archive);
    }
    is_selective(path).then_some(path)
}

/// The static library that the file is an object of.
pub(super) fn static_library_of(path: &str) -> Option<&str> {
    let archive = member_path::archives(path).next()?;
    (archive.ends_with(".a") || archive.ends_with(".lib")).then_some(archive)
}

pub(super) fn matches_any(globs: &[WildMatch], path: &str) -> bool {
    // This runs for every failing file on every driver that is tried, so the name is found once.
    let name = member_path::file_name(path);
    globs.iter().any(|glob| {
        if glob.pattern_chars().contains(&'/') {
            matches_end(glob, path)
        } else {
            glob.matches(name)
        }
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    fn loads(path: &str, other: crate::Image, machine: &str) -> bool {
        let file = library(path, [fat_binary([cubin("sm_90")]), fat_binary([other])]);
        statement([file]).check(&environment(machine)).loads()
    }

    #[test]
    fn only_a_selective_library_may_lack_the_gpu_in_some_modules() {
        assert!(loads("lib/libcufft.so.11", cubin("sm_80"), "h100"));
        assert!(!loads("libcufft/libk.so", cubin("sm_80"), "h100"));
    }

    #[test]
    fn code_for_this_gpu_that_fails_is_never_expected() {
        assert!(!loads("libcufft.so.11", ptx("sm_80", "9.0"), "h100@570"));
    }

    #[test]
    fn the_objects_of_a_static_library_are_one_library() {
        let objects = statement([
            library("libcufft_static.a!/a.o", [fat_binary([cubin("sm_80")])]),
            library("libcufft_static.a!/b.o", [fat_binary([cubin("sm_90")])]),
        ]);
        assert!(objects.check(&environment("h100")).loads());
        assert!(!objects.check(&environment("t4")).loads());
    }
}
