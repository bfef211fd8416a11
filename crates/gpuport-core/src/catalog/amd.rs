//! AMD's processors. Nothing here was measured on hardware.

use super::cells;
use super::source::{Source, Sources};
use super::table::Row;
use super::tables::Table;
use crate::error::Error;
use crate::model::amd_target::Gfx;
use crate::model::version::RocmVersion;

#[derive(Debug)]
pub(crate) struct AmdProcessor {
    pub(crate) gfx: Gfx,
    pub(crate) generation: &'static str,
    /// The generic processor whose code it runs.
    generic: Option<Gfx>,
    /// Its `EF_AMDGPU_MACH` code.
    elf_machine: Option<u8>,
    /// Set where the runtime may know it before its first release.
    pub(crate) earliest_rocm: Option<RocmVersion>,
    pub(crate) first_rocm: Option<RocmVersion>,
    pub(crate) last_rocm: Option<RocmVersion>,
    /// The processors whose code people run on it with `HSA_OVERRIDE_GFX_VERSION`, best first.
    pub(crate) stand_ins: Vec<Gfx>,
    /// Where the first ROCm comes from, or the processor itself if it has none.
    pub(crate) source: Source,
}

impl AmdProcessor {
    fn from_row(row: &Row, sources: &Sources) -> Result<Self, Error> {
        let hexadecimal = |text: &str| u8::from_str_radix(text.trim_start_matches("0x"), 16);
        let rocm_source = sources.in_column(row, "rocm-source")?;
        let processors = |text| cells::list(text).map(cells::gfx).collect();
        let stand_ins = row.optional_with("stand-ins", processors)?;
        Ok(Self {
            gfx: row.required_with("chip", cells::gfx)?,
            generation: row.text("generation")?,
            generic: row.optional_with("generic", cells::gfx)?,
            elf_machine: row.optional_with("elf-machine", hexadecimal)?,
            earliest_rocm: row.optional("earliest-rocm")?,
            first_rocm: row.optional("first-rocm")?,
            last_rocm: row.optional("last-rocm")?,
            stand_ins: stand_ins.unwrap_or_default(),
            source: rocm_source.unwrap_or(sources.of(row)?),
        })
    }
}

/// Real and generic processors, in order of number.
#[derive(Debug)]
pub(crate) struct AmdProcessors(Vec<AmdProcessor>);

impl AmdProcessors {
    pub(super) fn from_table(table: &Table, sources: &Sources) -> Result<Self, Error> {
        let mut processors = table.parse(|row| AmdProcessor::from_row(row, sources))?;
        processors.sort_by_key(|processor| processor.gfx);
        Ok(Self(processors))
    }

    /// The processors that are real GPUs.
    pub(crate) fn gpus(&self) -> impl Iterator<Item = &AmdProcessor> {
        self.0
            .iter()
            .filter(|processor| !processor.gfx.is_generic())
    }

    pub(crate) fn find_gpu(&self, gfx: Gfx) -> Option<&AmdProcessor> {
        self.gpus().find(|gpu| gpu.gfx == gfx)
    }

    /// The first release that chooses this generic processor's code from a bundle, if known.
    pub(crate) fn first_rocm_for_generic(&self, generic: Gfx) -> Option<RocmVersion> {
        self.0.iter().find(|each| each.gfx == generic)?.first_rocm
    }

    pub(super) fn with_elf_machine(&self, code: u8) -> Option<Gfx> {
        let processor = self.0.iter().find(|each| each.elf_machine == Some(code))?;
        Some(processor.gfx)
    }

    /// Whether code that was built for `target` runs on `gpu`.
    pub(crate) fn runs_on(&self, target: Gfx, gpu: Gfx) -> bool {
        target == gpu
            || self
                .find_gpu(gpu)
                .is_some_and(|known| known.generic == Some(target))
    }
}
