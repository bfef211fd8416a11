//! Derives the table of the CUDA driver's host functions from the toolkit's headers.
//!
//! `cudaTypedefs.h` has a type for each version of a function, named after the release that brought
//! it: `PFN_cuCtxCreate_v3020`. The driver exports the first version as `cuCtxCreate`, the second
//! as `cuCtxCreate_v2`, and so on.

use crate::shell::{entries, fetched, root};
use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

const TABLE: &str = "crates/gpuport-core/data/driver-api.tsv";
/// Only Linux's headers have EGL and VDPAU, and only Windows's have Direct3D.
const HEADER_FOLDERS: [&str; 2] = [
    "tools/cuda/nvidia/cu13/include",
    "unpacked/runtime-windows/nvidia/cu13/include",
];
const HEAD: &str = "\
# The functions that the CUDA driver exports to host code, and the release that brought each.
# Written by `cargo xtask driver-api`, in order of name.
name\trelease\tsource
";

/// A release as the headers number it: 12040 is CUDA 12.4.
type Release = u32;

/// The releases that brought a version of one function.
#[derive(Default)]
struct Versions {
    plain: BTreeSet<Release>,
    /// Those for a default stream of each thread, by their suffix: `_ptsz` or `_ptds`.
    per_thread: BTreeMap<String, BTreeSet<Release>>,
}

pub(crate) fn generate() -> Result<()> {
    let mut headers = String::new();
    for folder in HEADER_FOLDERS {
        for path in entries(&fetched(folder)?)? {
            if path.to_string_lossy().ends_with("Typedefs.h") {
                headers += &fs::read_to_string(path)?;
            }
        }
    }

    let exports = exports(&headers)?;
    ensure!(!exports.is_empty(), "the headers declare no function");
    let mut table = HEAD.to_owned();
    for (name, release) in &exports {
        let major = release / 1000;
        let minor = release % 1000 / 10;
        writeln!(table, "{name}\t{major}.{minor}\tdriver-headers")?;
    }
    fs::write(root().join(TABLE), table)?;
    println!("wrote {} functions to {TABLE}", exports.len());
    Ok(())
}

/// Each name that the driver exports, with its first release.
fn exports(headers: &str) -> Result<BTreeMap<String, Release>> {
    let mut exports = BTreeMap::new();
    for (function, versions) in declared_versions(headers)? {
        // A variant belongs to the latest version that there was when it came.
        let name_in = |release: Release| match versions.plain.range(..=release).count() {
            0 | 1 => function.clone(),
            number => format!("{function}_v{number}"),
        };
        for &release in &versions.plain {
            exports.insert(name_in(release), release);
        }
        for (suffix, releases) in &versions.per_thread {
            for &release in releases {
                exports.entry(name_in(release) + suffix).or_insert(release);
            }
        }
    }
    Ok(exports)
}

fn declared_versions(headers: &str) -> Result<BTreeMap<String, Versions>> {
    let typedef = Regex::new(r"\*PFN_(cu\w+?)_v(\d{4,5})(_ptsz|_ptds)?\)")?;
    let mut functions: BTreeMap<String, Versions> = BTreeMap::new();
    for found in typedef.captures_iter(headers) {
        let release = found[2].parse().context("a release is out of range")?;
        let versions = functions.entry(found[1].to_owned()).or_default();
        let releases = match found.get(3) {
            Some(suffix) => versions
                .per_thread
                .entry(suffix.as_str().into())
                .or_default(),
            None => &mut versions.plain,
        };
        releases.insert(release);
    }
    Ok(functions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_numbered_in_order_of_release() {
        let headers = "(*PFN_cuCopy_v7000_ptds) (*PFN_cuCopy_v3020) (*PFN_cuCopy_v2000)";
        let exports: Vec<_> = exports(headers).unwrap().into_iter().collect();
        let expected = [
            ("cuCopy", 2000),
            ("cuCopy_v2", 3020),
            ("cuCopy_v2_ptds", 7000),
        ];
        assert_eq!(
            exports,
            expected.map(|(name, release)| (name.to_owned(), release))
        );
    }
}
