//! The questions that are put to a host binary, and its answers.

use super::dynamic::Dynamic;
use gpuport_core::{Error, ErrorKind, Host, Runtime};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// Which of the costlier tables to read. That depends on the modules that were found.
#[derive(Default)]
pub(crate) struct Wanted {
    /// The file offsets to find symbols for, in ascending order.
    pub(crate) symbols_at: Vec<u64>,
    /// Whether to find out which fat binaries came from device linking.
    pub(crate) links: bool,
    /// Whether the file holds GPU code, so that its imports matter whatever libraries it names.
    pub(crate) has_code: bool,
    /// Whether the file is named like a GPU library, so that its exports matter.
    pub(crate) is_gpu_library: bool,
}

/// What could be read of a host binary's tables.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct HostBinary {
    pub(crate) host: Host,
    /// The place and the name of each section that has bytes in the file, in file order.
    pub(crate) sections: Vec<(Range<u64>, Arc<str>)>,
    /// The GPU runtimes that it is linked against.
    pub(crate) runtimes: Vec<Runtime>,
    pub(crate) dynamic: Dynamic,
    /// The names of the objects at the offsets that were asked for.
    pub(crate) symbols: HashMap<u64, String>,
    /// The offsets of the fat binaries that came from device linking.
    pub(crate) linked: Vec<u64>,
    /// Whether its GPU code was moved to kpack archives.
    pub(crate) has_code_elsewhere: bool,
    /// Set if the file is shorter than its tables say, or they are overwritten.
    pub(crate) damage: Option<Error>,
}

impl HostBinary {
    pub(super) fn new(host: Host) -> Self {
        Self {
            host,
            ..Self::default()
        }
    }

    pub(super) fn add_section(&mut self, place: Range<u64>, name: &[u8]) {
        if !place.is_empty() {
            let name = String::from_utf8_lossy(name);
            self.sections.push((place, name.into()));
        }
    }

    pub(super) fn sort_sections(&mut self) {
        self.sections.sort_by_key(|(place, _)| place.start);
    }

    /// Whatever wiped out the tables may have wiped out GPU code, and nothing tells where that was.
    pub(super) fn report_lost_tables(&mut self) {
        let message = "the tables of this program or library are damaged, so code may be missing";
        self.damage = Some(Error::new(ErrorKind::Damaged, message));
    }

    pub(super) fn check_length(&mut self, actual: u64, stated: u64) {
        if stated > actual {
            let message =
                format!("the file is cut short: its tables say that it has {stated} bytes or more");
            self.damage = Some(Error::new(ErrorKind::Truncated, message).placed_at(actual));
        }
    }
}

/// Turns an offset and a size, as `object` gives them, into a range.
pub(super) fn file_range<N: Into<u64>>((offset, size): (N, N)) -> Range<u64> {
    let start = offset.into();
    start..start.saturating_add(size.into())
}
