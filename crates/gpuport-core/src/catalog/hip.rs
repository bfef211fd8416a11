//! Which ROCm releases ship each major version of the HIP runtime.
//!
//! The two numbers are not the same: ROCm 10 ships `libamdhip64.so.7`.

use super::lazy::parse_rows;
use super::table::data_file;
use crate::model::version::RocmVersion;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct HipRuntime {
    major: u16,
    pub(crate) first_rocm: RocmVersion,
    /// `None` while it is current.
    pub(crate) last_rocm: Option<RocmVersion>,
}

static RUNTIMES: LazyLock<Vec<HipRuntime>> = LazyLock::new(|| {
    parse_rows(data_file!("hip-runtimes.tsv"), |row| {
        Ok(HipRuntime {
            major: row.required("hip")?,
            first_rocm: row.required("first-rocm")?,
            last_rocm: row.optional("last-rocm")?,
        })
    })
});

pub(crate) fn runtime(major: u16) -> Option<HipRuntime> {
    RUNTIMES.iter().find(|each| each.major == major).copied()
}
