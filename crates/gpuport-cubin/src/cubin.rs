//! A whole cubin.

use crate::exits;
use crate::header::Header;
use crate::kernels::Detail;
use crate::notes::Notes;
use crate::sections::Sections;
use crate::{compat, kernels, obstacles};
use gpuport_core::{CubinRequirement, CudaTarget, Error, ErrorKind, Kernel, Sm, Suffix, Toolkit};
use object::LittleEndian as LE;

/// The starts of the names of sections that hold functions or variables.
const DEFINITION_SECTIONS: [&[u8]; 3] = [b".text.", b".nv.global", b".nv.constant"];

/// A whole cubin. It borrows its bytes, and reads kernels on demand.
#[derive(Debug)]
pub struct Cubin<'a> {
    sections: Sections<'a>,
    /// Without the obstacle, which takes a walk over the symbols to find.
    requirement: CubinRequirement,
    virtual_target: Option<Sm>,
}

impl<'a> Cubin<'a> {
    /// Reads the headers, the section table and the notes.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let header = Header::parse(bytes)?;
        let length = bytes.len() as u64;
        let tables_end = header.size();
        if tables_end > length {
            let message =
                format!("the cubin has {length} bytes, but its tables end at {tables_end}");
            return Err(Error::new(ErrorKind::Truncated, message).placed_at(length));
        }

        let sections = Sections::parse(bytes)?;
        let notes = Notes::read(&sections)?;

        let mut requirement = header.requirement();
        requirement.target = target_with_suffix(requirement.target, &sections, &notes)?;
        requirement.label = requirement.target;
        if let Some(version) = notes.toolkit() {
            requirement.toolkit = Some(version.into());
        }

        Ok(Self {
            sections,
            requirement,
            virtual_target: notes.virtual_target().or(header.virtual_target()),
        })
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
        self.sections.contains(".nv_debug_info_reg_sass") && self.sections.contains(".debug_info")
    }

    /// Whether it defines no function and no variable, like the stub that the host link adds.
    pub fn is_empty(&self) -> bool {
        !self.sections.named().any(|(name, section)| {
            let is_for_definitions = DEFINITION_SECTIONS
                .iter()
                .any(|prefix| name.starts_with(prefix));
            is_for_definitions && section.sh_size.get(LE) > 0
        })
    }

    /// Its kernels: their resources, how they are launched, and whether they are stubs.
    pub fn kernels(&self) -> Result<Vec<Kernel>, Error> {
        kernels::read(&self.sections, Detail::Full(&self.requirement))
    }

    /// Its kernels with only the figures that `cuobjdump -res-usage` prints. This touches no code.
    pub fn kernel_outlines(&self) -> Result<Vec<Kernel>, Error> {
        kernels::read(&self.sections, Detail::Outline)
    }

    /// Whether it has functions, and all of them return at once.
    pub fn has_only_empty_functions(&self) -> bool {
        exits::all_return_at_once(&self.sections)
    }

    /// What it asks of the GPU and the driver.
    pub fn requirement(&self) -> Result<CubinRequirement, Error> {
        let symbols = self.sections.symbols()?;
        let mut requirement = self.requirement.clone();
        requirement.obstacle = obstacles::sampler(&symbols)?;
        if requirement.obstacle.is_none() && self.is_relocatable() {
            requirement.obstacle = obstacles::unresolved_reference(&self.sections, &symbols)?;
        }
        Ok(requirement)
    }
}

/// The header never shows the suffix `f`, and from CUDA 13 on it does not show `a` either.
fn target_with_suffix(
    in_header: CudaTarget,
    sections: &Sections<'_>,
    notes: &Notes<'_>,
) -> Result<CudaTarget, Error> {
    let sm = in_header.sm();
    let records = sections.data_of(".nv.compat")?.unwrap_or_default();
    let suffix = if compat::architecture_mark(records) == Some(true) {
        Suffix::Architecture
    } else if in_header.suffix() == Suffix::Plain && notes.mentions_family_target(sm) {
        Suffix::Family
    } else {
        in_header.suffix()
    };
    Ok(CudaTarget::new(sm, suffix))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{CubinBuilder, SM_100_ABI_8, byte_record, note};

    fn sm_100_with(sections: &[(&str, &[u8])]) -> Cubin<'static> {
        let mut cubin = CubinBuilder::new(8, SM_100_ABI_8);
        for (name, data) in sections {
            cubin.add_section(name, data);
        }
        Cubin::parse(cubin.finish().leak()).unwrap()
    }

    #[test]
    fn the_suffix_a_comes_from_the_compat_section() {
        let cubin = sm_100_with(&[(".nv.compat", &byte_record(compat::ACCELERATOR_TARGET, 1))]);
        assert_eq!(cubin.target().to_string(), "sm_100a");
        assert_eq!(cubin.requirement().unwrap().label, cubin.target());
    }

    #[test]
    fn the_suffix_f_comes_from_the_command_line() {
        let cubin = sm_100_with(&[(".note.nv.tkinfo", &note(b"-arch sm_100f\0\0\0"))]);
        assert_eq!(cubin.target().to_string(), "sm_100f");
    }

    #[test]
    fn a_note_gives_the_exact_toolkit() {
        // Layout 2, compute_90, CUDA 13.4.
        let descriptor = [2, 90, 134, 0].map(u16::to_le_bytes).concat();
        let cubin = sm_100_with(&[(".note.nv.cuinfo", &note(&descriptor))]);
        assert_eq!(cubin.toolkit().unwrap().to_string(), "13.4");
        assert_eq!(cubin.virtual_target(), Some(Sm::new(90)));
    }

    #[test]
    fn code_or_variables_make_it_not_empty() {
        assert!(sm_100_with(&[(".nv.info", b"info"), (".nv.global", b"")]).is_empty());
        assert!(!sm_100_with(&[(".text.k", b"code")]).is_empty());
        assert!(!sm_100_with(&[(".nv.global.init", b"data")]).is_empty());
    }

    #[test]
    fn debug_takes_both_debug_sections() {
        let dwarf = (".debug_info", &b""[..]);
        let registers = (".nv_debug_info_reg_sass", &b""[..]);
        assert!(sm_100_with(&[dwarf, registers]).is_debug());
        assert!(!sm_100_with(&[dwarf]).is_debug());
    }

    #[test]
    fn a_cut_cubin_is_truncated_at_its_end() {
        let mut bytes = CubinBuilder::sm_90().finish();
        bytes.pop();

        let error = Cubin::parse(&bytes).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated);
        assert_eq!(error.offset(), Some(bytes.len() as u64));
    }
}
