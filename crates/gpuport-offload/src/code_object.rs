//! AMD code objects.

use crate::{Error, ErrorKind, error, field};
use gpuport_core::{AmdRequirement, AmdTarget, Gfx, Kernel, Requirement, Target};
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};
use std::collections::HashMap;

const EM_AMDGPU: u64 = 224;
const OS_ABI_HSA: u8 = 64;

/// An AMD code object, or just the start of one.
#[derive(Clone, Copy, Debug)]
pub struct CodeObject<'a> {
    /// At least the ELF header.
    bytes: &'a [u8],
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    error(
        ErrorKind::Damaged,
        format!("damaged AMD code object: {cause}"),
    )
}

impl<'a> CodeObject<'a> {
    /// Whether the bytes start like a code object for ROCm.
    pub fn is_start(bytes: &[u8]) -> bool {
        bytes.starts_with(b"\x7fELF\x02\x01")
            && field::<2>(bytes, 18) == Some(EM_AMDGPU)
            && bytes[7] == OS_ABI_HSA
    }

    /// Reads the header. Only [`kernels`](Self::kernels) needs more than the first 64 bytes.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        match bytes.len() {
            _ if !Self::is_start(bytes) => {
                Err(error(ErrorKind::WrongFormat, "not an AMD code object"))
            }
            ..64 => Err(error(
                ErrorKind::Truncated,
                "the AMD code object ends inside its header",
            )),
            _ => Ok(Self { bytes }),
        }
    }

    /// The length of the whole object, which ends with its section table.
    pub fn size(&self) -> u64 {
        let table = field::<2>(self.bytes, 58)
            .zip(field::<2>(self.bytes, 60))
            .map_or(0, |(each, count)| each * count);
        field::<8>(self.bytes, 40)
            .unwrap_or(0)
            .saturating_add(table)
            .max(64)
    }

    /// Whether it must be linked before it can be loaded.
    pub fn is_relocatable(&self) -> bool {
        self.bytes[16] == 1
    }

    /// What it asks of the GPU; [`Requirement::Unknown`] if the catalog lacks its processor.
    pub fn requirement(&self) -> Requirement {
        self.requirement_labelled(None)
    }

    /// As [`requirement`](Self::requirement), taking the processor from a container's label if the catalog lacks it.
    pub fn requirement_labelled(&self, label: Option<Target>) -> Requirement {
        let version = self.bytes[8].saturating_add(2);
        // From version 4: 0 unsupported, 1 any, 2 off, 3 on.
        let mode = |shift: u8| {
            Some(self.bytes[49] >> shift & 3)
                .filter(|&mode| version >= 4 && mode >= 2)
                .map(|mode| mode == 3)
        };
        let labelled = if let Some(Target::Amd(target)) = label {
            Some(target.processor())
        } else {
            None
        };
        match Gfx::from_elf_machine(self.bytes[48]).or(labelled) {
            Some(processor) => {
                let target = AmdTarget::new(processor)
                    .with_xnack(mode(0))
                    .with_sramecc(mode(2));
                Requirement::AmdCodeObject(AmdRequirement::new(target, version))
            }
            None => Requirement::Unknown(None),
        }
    }

    /// Its kernels, from their descriptors. Register counts are not read.
    pub fn kernels(&self) -> Result<Vec<Kernel>, Error> {
        let file = ElfFile64::<LittleEndian>::parse(self.bytes).map_err(damaged)?;
        let table = if file.symbols().next().is_some() {
            file.symbols()
        } else {
            file.dynamic_symbols()
        };
        let (mut symbols, mut name_bytes) = (Vec::new(), 0);
        for symbol in table {
            let name = symbol.name().map_err(damaged)?;
            name_bytes += name.len();
            if name_bytes > self.bytes.len().saturating_mul(2) {
                return Err(damaged("its symbol names overlap"));
            }
            symbols.push((name, symbol));
        }
        let sizes: HashMap<_, _> = symbols
            .iter()
            .map(|(name, symbol)| (*name, symbol.size()))
            .collect();
        let kernels = symbols.iter().filter_map(|(name, symbol)| {
            let mut kernel = Kernel::new(name.strip_suffix(".kd")?);
            let section = file.section_by_index(symbol.section_index()?).ok()?;
            let descriptor = section
                .data_range(symbol.address(), 8)
                .ok()
                .flatten()
                .unwrap_or_default();
            (kernel.shared, kernel.stack) = (
                field::<4>(descriptor, 0),
                field::<4>(descriptor, 4).map(|bytes| bytes as u32),
            );
            kernel.size = sizes
                .get(kernel.name.as_str())
                .map_or(0, |&size| size.min(self.bytes.len() as u64));
            Some(kernel)
        });
        Ok(kernels.collect())
    }
}
