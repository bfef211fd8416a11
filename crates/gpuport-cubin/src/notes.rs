//! The notes in which ABI 8 records how a cubin was built.

use crate::sections::Sections;
use gpuport_core::{CudaVersion, Error, Sm};
use memchr::memmem;
use object::{LittleEndian as LE, elf};
use zerocopy::little_endian::U16;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// Every note has this owner, whose name needs no padding.
pub(crate) const OWNER: &[u8] = b"NVIDIA Corp\0";
const DESCRIPTOR_OFFSET: usize = size_of::<elf::NoteHeader32<LE>>() + OWNER.len();

/// The start of the descriptor of `.note.nv.cuinfo`, which CUDA 12 calls `.note.nv.cuver`.
#[derive(FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
struct CudaInfo {
    /// 1 from CUDA 12, and 2 from CUDA 13. It does not always go with the section's name.
    layout: U16,
    virtual_sm: U16,
}

/// The descriptors of a cubin's notes. They are empty in ABI 7, which has no notes.
pub(crate) struct Notes<'a> {
    /// Starts with a [`CudaInfo`].
    cuda_info: &'a [u8],
    /// The name, version and command line of each tool that worked on the cubin.
    tool_info: &'a [u8],
}

impl<'a> Notes<'a> {
    pub(crate) fn read(sections: &Sections<'a>) -> Result<Self, Error> {
        let under_new_name = descriptor(sections, ".note.nv.cuinfo")?;
        let under_old_name = descriptor(sections, ".note.nv.cuver")?;
        Ok(Self {
            cuda_info: under_new_name.or(under_old_name).unwrap_or_default(),
            tool_info: descriptor(sections, ".note.nv.tkinfo")?.unwrap_or_default(),
        })
    }

    pub(crate) fn virtual_target(&self) -> Option<Sm> {
        let (info, _) = CudaInfo::ref_from_prefix(self.cuda_info).ok()?;
        Some(Sm::new(info.virtual_sm.get()))
    }

    pub(crate) fn toolkit(&self) -> Option<CudaVersion> {
        let (info, after_info) = CudaInfo::ref_from_prefix(self.cuda_info).ok()?;
        let holder = match info.layout.get() {
            1 => self.tool_info,
            _ => after_info,
        };

        // 128 stands for CUDA 12.8. CUDA 13 writes the constant 2 where CUDA 12 had the version.
        let (tenths, _) = U16::read_from_prefix(holder).ok()?;
        match tenths.get() {
            ..100 => None,
            tenths => Some(CudaVersion::new(tenths / 10, tenths % 10)),
        }
    }

    /// Whether a tool was asked for the `f` target of `sm`. The cubin has no other trace of that.
    pub(crate) fn mentions_family_target(&self, sm: Sm) -> bool {
        let option = format!("-arch {sm}f");
        memmem::find(self.tool_info, option.as_bytes()).is_some()
    }
}

/// The rest of a section from the descriptor of its first note on, with any later notes.
fn descriptor<'a>(sections: &Sections<'a>, name: &str) -> Result<Option<&'a [u8]>, Error> {
    let section = sections.data_of(name)?;
    Ok(section.and_then(|section| section.get(DESCRIPTOR_OFFSET..)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuda_info(layout: u16, next_word: u32) -> Vec<u8> {
        let info = CudaInfo {
            layout: layout.into(),
            virtual_sm: 90.into(),
        };
        [info.as_bytes(), &next_word.to_le_bytes()].concat()
    }

    #[test]
    fn cuda_12_states_its_version_in_the_tool_note() {
        let notes = Notes {
            cuda_info: &cuda_info(1, 1),
            tool_info: &128_u32.to_le_bytes(),
        };
        assert_eq!(notes.toolkit(), Some(CudaVersion::new(12, 8)));
    }

    #[test]
    fn cuda_13_states_its_version_after_the_virtual_target() {
        let notes = Notes {
            cuda_info: &cuda_info(2, 134),
            tool_info: &2_u32.to_le_bytes(),
        };
        assert_eq!(notes.toolkit(), Some(CudaVersion::new(13, 4)));
        assert_eq!(notes.virtual_target(), Some(Sm::new(90)));
    }

    #[test]
    fn a_small_constant_is_no_version() {
        let notes = Notes {
            cuda_info: &cuda_info(1, 1),
            tool_info: &2_u32.to_le_bytes(),
        };
        assert_eq!(notes.toolkit(), None);
    }

    #[test]
    fn a_family_target_counts_only_for_its_own_number() {
        let notes = Notes {
            cuda_info: &[],
            tool_info: b"ptxas\0-arch sm_100f -m 64\0",
        };
        assert!(notes.mentions_family_target(Sm::new(100)));
        assert!(!notes.mentions_family_target(Sm::new(103)));
    }
}
