//! What a statement records of this release.

use crate::read::options::Options;
use gpuport_core::Provenance;

/// How this release reads `input` with these options.
pub(crate) fn of(input: &str, options: &Options) -> Provenance {
    Provenance {
        input: input.into(),
        release: env!("CARGO_PKG_VERSION").into(),
        ptx_table: PTX_TABLE.map(String::from),
        is_deep: options.kernels,
        is_outdated: false,
        are_kernels_missed: false,
    }
}

/// Whether it was read by this release, with its table of PTX instructions.
pub(super) fn is_current(provenance: &Provenance) -> bool {
    provenance.release == env!("CARGO_PKG_VERSION") && provenance.ptx_table.as_deref() == PTX_TABLE
}

#[cfg(feature = "cuda")]
const PTX_TABLE: Option<&str> = Some(gpuport_ptx::TABLE_RELEASE);
#[cfg(not(feature = "cuda"))]
const PTX_TABLE: Option<&str> = None;
