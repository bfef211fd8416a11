//! Reads NVIDIA cubins of both ELF ABIs: target, toolkit, kernels and their resources.
//!
//! ```
//! let bytes = std::fs::read("../../corpus/driver/files/cubin-sm_90a-cuda12.4.cubin")?;
//! let cubin = gpuport_cubin::Cubin::parse(&bytes)?;
//! assert_eq!(cubin.target().to_string(), "sm_90a");
//! assert_eq!(cubin.kernels()?[0].name, "k");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attributes;
mod header;
mod kernels;
mod obstacles;

pub use gpuport_core::{Error, ErrorKind};
pub use header::{Header, guess_kernel_name, refine_with_compat};

use gpuport_core::{CubinRequirement, CudaTarget, CudaVersion, Sm, Suffix, Toolkit};
use object::LittleEndian as LE;
use object::elf::{FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader as _, SectionHeader as _, SectionTable};
use std::collections::HashMap;

type Elf = FileHeader64<LE>;

/// A whole cubin. It borrows its bytes, and reads kernels on demand.
#[derive(Debug)]
pub struct Cubin<'a> {
    bytes: &'a [u8],
    sections: SectionTable<'a, Elf>,
    by_name: HashMap<&'a [u8], &'a SectionHeader64<LE>>,
    requirement: CubinRequirement,
    virtual_target: Option<Sm>,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Damaged, format!("damaged cubin: {cause}")).at(0)
}

impl<'a> Cubin<'a> {
    /// Reads the headers, the section table and the notes.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let header = Header::parse(bytes)?;
        if header.size() > bytes.len() as u64 {
            let message = format!(
                "the cubin has {} bytes, and its tables end at {}",
                bytes.len(),
                header.size()
            );
            return Err(Error::new(ErrorKind::Truncated, message).at(bytes.len() as u64));
        }
        let sections = Elf::parse(bytes)
            .and_then(|elf| elf.sections(LE, bytes))
            .map_err(damaged)?;
        let mut by_name = HashMap::with_capacity(sections.len());
        let mut name_bytes = 0;
        for section in sections.iter() {
            let name = sections.section_name(LE, section).map_err(damaged)?;
            // Overlapping names would make reading quadratic.
            name_bytes += name.len();
            if name_bytes > bytes.len().saturating_mul(8) {
                return Err(damaged("its section names overlap"));
            }
            if name.starts_with(b".text.") {
                section.data(LE, bytes).map_err(damaged)?;
            }
            by_name.insert(name, section);
        }
        if !by_name.contains_key(&b".symtab"[..]) {
            return Err(damaged("it has no symbol table"));
        }
        let (requirement, virtual_target) = (header.requirement(), header.virtual_target());
        let mut cubin = Self {
            bytes,
            sections,
            by_name,
            requirement,
            virtual_target,
        };
        cubin.read_notes()?;
        Ok(cubin)
    }

    fn section(&self, name: &str) -> Result<Option<&'a [u8]>, Error> {
        self.by_name
            .get(name.as_bytes())
            .map(|section| section.data(LE, self.bytes).map_err(damaged))
            .transpose()
    }

    /// The descriptor of a section's first note, whose owner is always `NVIDIA Corp`.
    fn note(&self, name: &str) -> Result<Option<&'a [u8]>, Error> {
        Ok(self.section(name)?.and_then(|note| note.get(24..)))
    }

    fn read_notes(&mut self) -> Result<(), Error> {
        let word =
            |bytes: &[u8], at: usize| Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        let info = self
            .note(".note.nv.cuinfo")?
            .or(self.note(".note.nv.cuver")?)
            .unwrap_or_default();
        let tool = self.note(".note.nv.tkinfo")?.unwrap_or_default();
        self.virtual_target = word(info, 2).map(Sm::new).or(self.virtual_target);
        // The layout goes by the first field, not by the section's name.
        let tenths = if word(info, 0) == Some(1) {
            word(tool, 0)
        } else {
            word(info, 4)
        };
        if let Some(tenths) = tenths.filter(|&tenths| tenths >= 100) {
            self.requirement.toolkit = Some(CudaVersion::new(tenths / 10, tenths % 10).into());
        }
        let sm = self.requirement.target.sm();
        // `f` has no mark of its own; the only trace is the recorded command line.
        let is_family = memchr::memmem::find(tool, format!("-arch {sm}f").as_bytes()).is_some();
        if self
            .section(".nv.compat")?
            .and_then(attributes::architecture_mark)
            == Some(true)
        {
            self.requirement.target = CudaTarget::new(sm, Suffix::Architecture);
        } else if is_family && self.requirement.target.suffix() == Suffix::Plain {
            self.requirement.target = CudaTarget::new(sm, Suffix::Family);
        }
        self.requirement.label = self.requirement.target;
        Ok(())
    }

    /// The target of its machine code.
    pub fn target(&self) -> CudaTarget {
        self.requirement.target
    }

    /// The `compute_` target of the PTX that it was compiled from.
    pub fn virtual_target(&self) -> Option<Sm> {
        self.virtual_target
    }

    /// The toolkit that built it.
    pub fn toolkit(&self) -> Option<Toolkit> {
        self.requirement.toolkit
    }

    /// Whether it is an input to device linking.
    pub fn is_relocatable(&self) -> bool {
        self.requirement.relocatable
    }

    /// Whether it holds the debug information of `nvcc -G`.
    pub fn is_debug(&self) -> bool {
        self.by_name.contains_key(&b".nv_debug_info_reg_sass"[..])
            && self.by_name.contains_key(&b".debug_info"[..])
    }

    /// What it asks of the GPU and the driver.
    pub fn requirement(&self) -> Result<CubinRequirement, Error> {
        let mut requirement = self.requirement.clone();
        requirement.obstacle = self.first_obstacle()?;
        Ok(requirement)
    }
}
