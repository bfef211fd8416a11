//! Compares each published crate's public API with the listing that was frozen at a release.
//!
//! A listing has one line for each public item, trait implementation and cargo feature. Every
//! released line must still be there, so a removal and a changed signature both fail.

mod spelling;

use crate::shell::{entries, root, run};
use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use regex_lite::{Captures, Regex};
use serde_json::Value;
use spelling::Spelling;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::process::Command;

/// Holds a folder for each release.
const RELEASES: &str = "corpus/released";

/// A published library.
struct Library {
    package: String,
    features: Vec<String>,
}

/// The lines of a library's API, each with the line of the item that it is a member of.
type Listing = IndexMap<String, Option<String>>;

/// Fails if a program written for any release might no longer compile.
pub(crate) fn check() -> Result<()> {
    let current = list_workspace(root())?;

    let spelling = Spelling::new()?;
    let mut breaks = 0;
    for release in entries(&root().join(RELEASES))? {
        for file in entries(&release.join("api"))? {
            let package = file.file_stem().unwrap_or_default().to_string_lossy();
            let listing = current
                .get(&*package)
                .with_context(|| format!("{package} was released, and is gone"))?;
            let released = spelling.normalise_lines(&fs::read_to_string(&file)?);

            for problem in breaking_changes(&released, listing) {
                eprintln!("{package}: {problem}");
                breaks += 1;
            }
            println!("{package}: {} released items", released.lines().count());
        }
    }
    ensure!(breaks == 0, "{breaks} changes break the released API");
    Ok(())
}

/// Writes the listings of a new release from the workspace at `checkout`.
pub(crate) fn freeze(release: &str, checkout: Option<&Path>) -> Result<()> {
    let folder = root().join(RELEASES).join(release).join("api");
    ensure!(!folder.exists(), "{release} is frozen already");

    let listings = list_workspace(checkout.unwrap_or(root()))?;
    fs::create_dir_all(&folder)?;
    for (package, listing) in listings {
        let text: String = listing.keys().map(|line| format!("{line}\n")).collect();
        fs::write(folder.join(format!("{package}.txt")), text)?;
    }
    Ok(())
}

fn breaking_changes(released: &str, current: &Listing) -> Vec<String> {
    let released: BTreeSet<&str> = released.lines().collect();
    let mut problems = Vec::new();

    for &line in &released {
        if !current.contains_key(line) {
            problems.push(format!("removed or changed: {line}"));
        }
    }
    for (line, parent) in current {
        let Some(parent) = parent else { continue };
        let is_new_member = !released.contains(line.as_str()) && !line.starts_with("impl");
        if is_new_member && released.contains(parent.as_str()) && is_closed(parent) {
            problems.push(format!("added to an item that cannot grow: {line}"));
        }
    }
    problems
}

/// Whether callers may match, build or implement the item in full, so that a new variant, field
/// or method would break them. The line of an open item starts with `#[non_exhaustive]`.
fn is_closed(line: &str) -> bool {
    ["pub enum ", "pub struct ", "pub trait "]
        .iter()
        .any(|start| line.starts_with(start))
}

fn list_workspace(checkout: &Path) -> Result<IndexMap<String, Listing>> {
    let libraries = published_libraries(checkout)?;
    let target = root().join("target/api");

    let mut rustdoc = Command::new("cargo");
    rustdoc.args(["doc", "--locked", "--no-deps", "--lib", "--all-features"]);
    rustdoc.arg("--target-dir").arg(&target);
    for library in &libraries {
        rustdoc.args(["--package", &library.package]);
    }
    // rustdoc's JSON is unstable, and this is how a stable toolchain is asked for it.
    rustdoc.env("RUSTC_BOOTSTRAP", "1");
    rustdoc.env("RUSTDOCFLAGS", "-Z unstable-options --output-format json");
    run(rustdoc.current_dir(checkout))?;

    let mut listings = IndexMap::new();
    for library in libraries {
        let listing = list_library(&library, &target.join("doc"))?;
        listings.insert(library.package, listing);
    }
    Ok(listings)
}

fn published_libraries(checkout: &Path) -> Result<Vec<Library>> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--no-deps", "--format-version", "1"]);
    let metadata: Value = serde_json::from_str(&run(cargo.current_dir(checkout))?)?;

    let mut libraries = Vec::new();
    for package in items(&metadata["packages"]) {
        let is_published = package["publish"].is_null();
        let is_library = items(&package["targets"]).any(|target| target["kind"][0] == "lib");
        if is_published && is_library {
            libraries.push(Library {
                package: package["name"].as_str().context("no name")?.to_owned(),
                features: feature_lines(&package["features"]),
            });
        }
    }
    Ok(libraries)
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn feature_lines(features: &Value) -> Vec<String> {
    let names = features.as_object().into_iter().flat_map(|map| map.keys());
    let defaults = items(&features["default"]).filter_map(Value::as_str);

    let mut lines: Vec<String> = names.map(|name| format!("feature {name}")).collect();
    lines.extend(defaults.map(|name| format!("default feature {name}")));
    lines
}

fn list_library(library: &Library, documents: &Path) -> Result<Listing> {
    let name = library.package.replace('-', "_");
    let api = public_api::Builder::from_rustdoc_json(documents.join(format!("{name}.json")))
        .omit_blanket_impls(true)
        .build()
        .context("cannot read rustdoc's JSON; the public-api crate must match the toolchain")?;

    let foreign_paths = ForeignPaths::new(&name)?;
    let spelling = Spelling::new()?;
    let line_of = |item: &public_api::PublicItem| {
        spelling.normalise(&foreign_paths.shorten(&item.to_string()))
    };
    let lines_by_id: HashMap<_, _> = api.items().map(|item| (item.id(), line_of(item))).collect();

    let mut listing = Listing::new();
    for feature in &library.features {
        listing.insert(feature.clone(), None);
    }
    for item in api.items() {
        let line = line_of(item);
        if !is_unstable_trait(&line) {
            let parent = item.parent_id().and_then(|id| lines_by_id.get(&id));
            listing.insert(line, parent.cloned());
        }
    }
    Ok(listing)
}

/// Whether the line is about a trait that no stable program can name, or about the lack of one.
fn is_unstable_trait(line: &str) -> bool {
    [
        "Freeze for",
        "UnsafeUnpin for",
        "StructuralPartialEq for",
        " !",
    ]
    .iter()
    .any(|marker| line.starts_with("impl") && line.contains(marker))
}

/// Drops the modules from the paths of other crates' types. rustdoc names the private module
/// that defines such a type, and that may change freely.
struct ForeignPaths<'a> {
    own_crate: &'a str,
    path: Regex,
}

impl<'a> ForeignPaths<'a> {
    fn new(own_crate: &'a str) -> Result<Self> {
        let path = Regex::new(r"\b(?<crate>[a-z_]+)::(?:[a-z_0-9]+::)+(?<name>[A-Z]\w*)")?;
        Ok(Self { own_crate, path })
    }

    fn shorten(&self, line: &str) -> String {
        let shortened = self.path.replace_all(line, |path: &Captures<'_>| {
            if &path["crate"] == self.own_crate {
                path[0].to_owned()
            } else {
                format!("{}::{}", &path["crate"], &path["name"])
            }
        });
        shortened.into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing_with_member(parent: &str, member: &str) -> Listing {
        Listing::from([
            (parent.to_owned(), None),
            (member.to_owned(), Some(parent.to_owned())),
        ])
    }

    #[test]
    fn a_changed_signature_is_a_break() {
        let current = Listing::from([("pub fn k::size() -> u32".to_owned(), None)]);
        assert_eq!(
            breaking_changes("pub fn k::size() -> u64", &current),
            ["removed or changed: pub fn k::size() -> u64"]
        );
    }

    #[test]
    fn only_an_open_enum_may_gain_a_variant() {
        let closed = "pub enum k::Mode";
        let current = listing_with_member(closed, "pub k::Mode::New");
        assert_eq!(breaking_changes(closed, &current).len(), 1);

        let open = "#[non_exhaustive] pub enum k::Mode";
        let current = listing_with_member(open, "pub k::Mode::New");
        assert!(breaking_changes(open, &current).is_empty());
    }

    #[test]
    fn only_other_crates_lose_their_modules() {
        let line = "pub fn k::gate::Gate::driver(&self) -> k_core::model::driver::Driver";
        assert_eq!(
            ForeignPaths::new("k").unwrap().shorten(line),
            "pub fn k::gate::Gate::driver(&self) -> k_core::Driver"
        );
    }
}
