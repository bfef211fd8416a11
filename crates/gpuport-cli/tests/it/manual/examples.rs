//! The examples that need no shell.

use crate::manual::example::Example;
use crate::manual::page::{Block, Page, pages};
use crate::support::{Folder, corpus, root};
use std::fs;

const RUST_EXAMPLES: &str = "crates/downstream/tests/api.rs";
const PAGES_WITH_C: [&str; 2] = ["docs/c.md", "crates/gpuport-c/README.md"];

#[test]
fn every_block_is_tested_or_says_why_not() {
    for page in pages() {
        for block in page.blocks() {
            let place = &block.place;
            match Example::of(&block) {
                Example::File(name) => assert_opens(name, &block),
                Example::Rust => assert_compiled(&page, &block),
                Example::Json => {
                    let parsed = serde_json::from_str::<serde_json::Value>(&block.code);
                    assert!(parsed.is_ok(), "{place}: {parsed:?}");
                }
                Example::TestedBy(path) => {
                    assert!(root().join(path).is_file(), "{place}: there is no {path}");
                }
                Example::Text => {
                    let has_prompt = block.code.starts_with("$ ");
                    assert!(!has_prompt, "{place}: a command belongs in `console`");
                }
                Example::C => {
                    let is_tested = PAGES_WITH_C.iter().any(|&path| page.path == *path);
                    assert!(is_tested, "{place}: C is not tested on this page");
                }
                Example::Transcript(_)
                | Example::Script(_)
                | Example::Python
                | Example::CannotBeRun => {}
            }
        }
    }
}

/// Gives the block to the program as settings, a fleet or a catalog file, by its name.
fn assert_opens(name: &str, block: &Block) {
    const BAD_USAGE: i32 = 2;
    let line = match name {
        "gpuport.toml" | "pyproject.toml" => format!("gate k.fatbin --config {name}"),
        _ if name.ends_with(".csv") => format!("check k.fatbin --fleet {name}"),
        _ => format!("gpus --catalog {name}"),
    };
    let folder = Folder::new()
        .with_file("k.fatbin", corpus("field/lz4.fatbin"))
        .with_file(name, &block.code);

    let result = folder.run(&line);
    assert_ne!(result.status, BAD_USAGE, "{}: {result}", block.place);
}

/// A crate's README is a doctest of that crate. Other pages' lines are in [`RUST_EXAMPLES`].
fn assert_compiled(page: &Page, block: &Block) {
    let place = &block.place;
    if let Ok(library) = fs::read_to_string(root().join(&page.path).with_file_name("src/lib.rs")) {
        let is_doctest = library.contains(r#"#[doc = include_str!("../README.md")]"#);
        assert!(is_doctest, "{place}: lib.rs does not include this page");
        return;
    }

    // The manual's paths start at the root of the checkout.
    let tests = fs::read_to_string(root().join(RUST_EXAMPLES)).unwrap();
    let tests = tests.replace("../../", "");
    for line in block.code.lines() {
        let is_tested = line.starts_with("use ") || tests.contains(line);
        assert!(is_tested, "{place}: {RUST_EXAMPLES} lacks `{line}`");
    }
}
