//! Finds the Markdown pages, and their code blocks, links and anchors.

use crate::support::root;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// Folders that hold what was built or fetched.
const NOT_OURS: [&str; 2] = ["target", "real"];

pub(super) struct Page {
    /// From the root of the checkout.
    pub(super) path: PathBuf,
    pub(super) text: String,
}

pub(super) struct Block {
    /// What follows the opening fence, such as `toml file=gpuport.toml`.
    pub(super) info: String,
    pub(super) code: String,
    /// Where the code is in the page.
    pub(super) range: Range<usize>,
    /// `README.md:12`
    pub(super) place: String,
}

/// Every page of the checkout.
pub(super) fn pages() -> Vec<Page> {
    let root = root();
    let walk = WalkDir::new(&root).min_depth(1).sort_by_file_name();

    let mut pages = Vec::new();
    for entry in walk.into_iter().filter_entry(is_ours) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(Page::read(path.strip_prefix(&root).unwrap()));
        }
    }
    pages
}

fn is_ours(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_virtual_environment = entry.path().join("pyvenv.cfg").exists();
    !name.starts_with('.') && !NOT_OURS.contains(&&*name) && !is_virtual_environment
}

impl Page {
    pub(super) fn read(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            text: fs::read_to_string(root().join(path)).unwrap(),
        }
    }

    fn parser(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut open: Option<Block> = None;
        for (event, range) in self.parser().into_offset_iter() {
            match (event, &mut open) {
                (Event::Start(Tag::CodeBlock(kind)), _) => {
                    open = Some(self.empty_block(kind, range.start));
                }
                (Event::Text(text), Some(block)) => {
                    if block.code.is_empty() {
                        block.range.start = range.start;
                    }
                    block.range.end = range.end;
                    block.code += &text;
                }
                (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
                _ => {}
            }
        }
        blocks
    }

    fn empty_block(&self, kind: CodeBlockKind<'_>, start: usize) -> Block {
        let info = match kind {
            CodeBlockKind::Fenced(info) => info.into_string(),
            CodeBlockKind::Indented => String::new(),
        };
        let line = self.text[..start].matches('\n').count() + 1;
        Block {
            info,
            code: String::new(),
            range: start..start,
            place: format!("{}:{line}", self.path.display()),
        }
    }

    /// Where each link and picture leads.
    pub(super) fn links(&self) -> Vec<String> {
        let mut links = Vec::new();
        for event in self.parser() {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event {
                links.push(dest_url.into_string());
            }
        }
        links
    }

    /// The anchor of each heading.
    pub(super) fn anchors(&self) -> Vec<String> {
        let mut anchors = Vec::new();
        let mut heading = String::new();
        for event in self.parser() {
            match event {
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::Text(text) | Event::Code(text) => heading += &text,
                Event::End(TagEnd::Heading(_)) => anchors.push(anchor_of(&heading)),
                _ => {}
            }
        }
        anchors
    }
}

/// As GitHub makes it.
fn anchor_of(heading: &str) -> String {
    let mut anchor = heading.to_lowercase().replace(' ', "-");
    anchor.retain(|letter| letter.is_alphanumeric() || letter == '-' || letter == '_');
    anchor
}

#[test]
fn pages_are_found_in_every_folder() {
    let pages = pages();
    for path in [
        "README.md",
        "docs/guides/will-it-run.md",
        "crates/gpuport/README.md",
    ] {
        let is_found = pages.iter().any(|page| page.path == Path::new(path));
        assert!(is_found, "{path}");
    }
}

#[test]
fn a_block_has_its_info_its_code_and_its_place() {
    let page = Page {
        path: "a.md".into(),
        text: "Text\n\n```sh needs=gpu\none\ntwo\n```\n".to_owned(),
    };
    let block = &page.blocks()[0];

    assert_eq!(block.info, "sh needs=gpu");
    assert_eq!(block.code, "one\ntwo\n");
    assert_eq!(page.text[block.range.clone()], block.code);
    assert_eq!(block.place, "a.md:3");
}

#[test]
fn an_anchor_has_no_punctuation() {
    let anchor = anchor_of("Windows, WSL and Jetson?");
    assert_eq!(anchor, "windows-wsl-and-jetson");
}
