//! Links between pages, and from pages to other files.

use crate::manual::page::{Page, pages};
use crate::support::root;

fn resolves(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = match file {
        "" => page.path.clone(),
        _ => page.path.with_file_name(file),
    };
    let has_anchor = || Page::read(&path).anchors().contains(&anchor.to_owned());
    root().join(&path).exists() && (anchor.is_empty() || has_anchor())
}

#[test]
fn every_relative_link_resolves() {
    let mut broken = Vec::new();
    for page in pages() {
        for link in page.links() {
            if !link.contains("://") && !resolves(&page, &link) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_link_needs_both_its_file_and_its_anchor() {
    let readme = Page::read("README.md".as_ref());
    assert!(resolves(&readme, "docs/command-line.md#check"));
    assert!(!resolves(&readme, "docs/command-line.md#no-such-heading"));
    assert!(!resolves(&readme, "docs/no-such-page.md"));
}

#[test]
fn the_readme_links_to_every_page_of_the_manual() {
    let links = Page::read("README.md".as_ref()).links();
    for page in pages() {
        let is_linked = links.iter().any(|link| page.path == *link);
        let is_in_manual = page.path.starts_with("docs");
        assert!(is_linked || !is_in_manual, "{}", page.path.display());
    }
}
