//! Tells from the words after a block's fence how it is tested.

use crate::manual::page::Block;

#[derive(Debug, PartialEq)]
pub(super) enum Example<'a> {
    /// Commands after `$ `, each followed by what it prints.
    Transcript(Needs),
    /// Commands that must succeed.
    Script(Needs),
    /// A file of this name, which later commands of the page can use.
    File(&'a str),
    Rust,
    Json,
    /// pytest runs these.
    Python,
    /// The tests of `gpuport-c` compare these with its examples.
    C,
    /// The file at this path runs it.
    TestedBy(&'a str),
    /// It needs a network, a GPU or Docker.
    CannotBeRun,
    /// Text that is no example.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Needs {
    Nothing,
    /// Real packages.
    Download,
    /// It builds something in the checkout.
    Cargo,
}

impl<'a> Example<'a> {
    /// Panics if the block is marked in no known way, so that none is skipped by accident.
    pub(super) fn of(block: &'a Block) -> Self {
        let Block { place, info, .. } = block;
        Self::parse(info)
            .unwrap_or_else(|| panic!("{place}: nothing tests a block that is marked `{info}`"))
    }

    fn parse(info: &'a str) -> Option<Self> {
        let (language, mark) = info.split_once(' ').unwrap_or((info, ""));
        let (key, value) = mark.split_once('=').unwrap_or((mark, ""));
        Some(match (language, key, value) {
            ("console", "", _) => Self::Transcript(Needs::Nothing),
            ("console", "needs", "download") => Self::Transcript(Needs::Download),
            ("sh", "", _) => Self::Script(Needs::Nothing),
            ("sh", "needs", "download") => Self::Script(Needs::Download),
            ("sh", "needs", "cargo") => Self::Script(Needs::Cargo),
            ("toml" | "csv", "file", name) => Self::File(name),
            ("rust" | "rust,no_run", "", _) => Self::Rust,
            ("json", "", _) => Self::Json,
            ("python", "", _) => Self::Python,
            ("c", "", _) => Self::C,
            ("text", "", _) => Self::Text,
            (_, "tested-by", path) => Self::TestedBy(path),
            (_, "needs", "network" | "gpu" | "docker") => Self::CannotBeRun,
            _ => return None,
        })
    }
}

#[test]
fn a_mark_is_read() {
    let example = Example::parse("console needs=download");
    assert_eq!(example, Some(Example::Transcript(Needs::Download)));
}

#[test]
fn a_block_that_nothing_would_run_is_refused() {
    for info in ["", "bash", "toml", "yaml", "sh needs=downlaod", "sh skip"] {
        assert_eq!(Example::parse(info), None, "{info}");
    }
}
