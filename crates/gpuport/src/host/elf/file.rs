//! The header, the segments and the sections of an ELF file, and what follows directly from them.

use crate::host::binary::file_range;
use crate::host::dynamic::MAX_GPU_LIBRARIES;
use crate::host::kept::Kept;
use crate::host::runtime;
use gpuport_core::{Cpu, Host, Os, Runtime};
use object::elf;
use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionHeader, SectionTable};
use std::ops::Range;

/// Intel's GPUs. Clang wraps SPIR-V in an ELF file for this machine.
const EM_INTELGT: elf::Machine = elf::Machine(205);

/// Real files have a dozen. Every address is looked up among them, so their number is bounded.
const MAX_SEGMENTS: usize = 64;
const MAX_DYNAMIC_ENTRIES: usize = 1 << 16;

/// A table that is damaged, or was not kept, is empty here, and the others can still be read.
pub(super) struct ElfFile<'a, Elf: FileHeader> {
    pub(super) data: Kept<'a>,
    pub(super) endian: Elf::Endian,
    pub(super) sections: SectionTable<'a, Elf, Kept<'a>>,
    header: &'a Elf,
    segments: &'a [Elf::ProgramHeader],
}

impl<'a, Elf: FileHeader> ElfFile<'a, Elf> {
    pub(super) fn parse(data: Kept<'a>) -> Option<Self> {
        let header = Elf::parse(data).ok()?;
        let endian = header.endian().ok()?;
        let segments = header.program_headers(endian, data).unwrap_or_default();
        Some(Self {
            data,
            endian,
            sections: header.sections(endian, data).unwrap_or_default(),
            header,
            segments: &segments[..segments.len().min(MAX_SEGMENTS)],
        })
    }

    pub(super) fn host(&self) -> Host {
        let cpu = match self.header.e_machine(self.endian) {
            elf::EM_X86_64 => Cpu::X86_64,
            elf::EM_AARCH64 => Cpu::Aarch64,
            elf::EM_PPC64 => Cpu::Ppc64,
            elf::EM_RISCV => Cpu::Riscv64,
            elf::EM_386 => Cpu::X86,
            elf::EM_ARM => Cpu::Arm,
            // These only wrap GPU code, and are for no CPU.
            elf::EM_NONE | EM_INTELGT => return Host::new(None, None),
            _ => Cpu::Other,
        };
        Host::new(Some(Os::Linux), Some(cpu))
    }

    /// How long the file must be to hold all that its tables describe.
    pub(super) fn stated_length(&self) -> u64 {
        let mut length = match self.end_of_section_table() {
            Some(end) => end,
            None => self.end_of_loaded_segments(),
        };
        for section in self.sections.iter() {
            if let Some(place) = self.place_of(section)
                && !place.is_empty()
            {
                length = length.max(place.end);
            }
        }
        length
    }

    /// Whether its header names tables that hold something else, as the zeros of a download that
    /// was never finished. A table that was stripped, or that a stream did not keep, is not lost.
    pub(super) fn has_lost_its_tables(&self) -> bool {
        match self.header.section_headers(self.endian, self.data) {
            Ok([]) if self.end_of_section_table().is_none() => self.has_blank_dynamic_segment(),
            Ok(headers) => self.has_lost_section_names(headers),
            Err(_) => false,
        }
    }

    fn has_lost_section_names(&self, headers: &[Elf::SectionHeader]) -> bool {
        let Ok(index) = self.header.section_strings_index(self.endian, self.data) else {
            // A file need not name its sections.
            let is_blank = |each: &Elf::SectionHeader| each.sh_type(self.endian) == elf::SHT_NULL;
            return self.header.e_shnum(self.endian) != 1 && headers.iter().all(is_blank);
        };
        let Some(names) = headers.get(index.0) else {
            return true;
        };
        if names.sh_type(self.endian) != elf::SHT_STRTAB {
            return true;
        }
        let names = names.data(self.endian, self.data).unwrap_or_default();
        names.len() > 1 && names.iter().all(|&byte| byte == 0)
    }

    fn has_blank_dynamic_segment(&self) -> bool {
        let first = self.dynamic_entries().first();
        first.is_some_and(|entry| entry.d_tag(self.endian) == elf::DT_NULL)
    }

    fn dynamic_entries(&self) -> &'a [Elf::Dyn] {
        let mut segments = self.segments.iter();
        let entries = segments.find_map(|segment| segment.dynamic(self.endian, self.data).ok()?);
        entries.unwrap_or_default()
    }

    /// The GPU runtimes among the libraries that it needs.
    pub(super) fn runtimes(&self) -> Vec<Runtime> {
        let strings_address = self.dynamic_values(elf::DT_STRTAB).next();
        let Some(strings) = strings_address.and_then(|address| self.offset_of(address)) else {
            return Vec::new();
        };
        self.dynamic_values(elf::DT_NEEDED)
            .filter_map(|name| runtime::named_at(self.data, strings.checked_add(name)?))
            .take(MAX_GPU_LIBRARIES)
            .collect()
    }

    /// Whether it is a program, as opposed to a library that something else opens.
    pub(super) fn is_program(&self) -> bool {
        let mut flags = self.dynamic_values(elf::DT_FLAGS_1);
        self.header.e_type(self.endian) == elf::ET_EXEC
            || flags.any(|flags| elf::DynamicFlags1(flags).contains(elf::DF_1_PIE))
    }

    /// The kept bytes from the start of the table that the dynamic segment has under this tag.
    pub(super) fn dynamic_table(&self, tag: elf::DynamicTag) -> Option<&'a [u8]> {
        let offset = self.offset_of(self.dynamic_values(tag).next()?)?;
        Some(self.data.bytes_from(offset))
    }

    /// The file offset of the byte that is loaded at `address`.
    pub(super) fn offset_of(&self, address: u64) -> Option<u64> {
        self.loaded_segments().find_map(|segment| {
            let (start, size) = segment.file_range(self.endian);
            let within = address.checked_sub(segment.p_vaddr(self.endian).into())?;
            if within < size {
                start.checked_add(within)
            } else {
                None
            }
        })
    }

    pub(super) fn section_named(&self, name: &str) -> Option<&'a Elf::SectionHeader> {
        let (_, section) = self
            .sections
            .section_by_name(self.endian, name.as_bytes())?;
        Some(section)
    }

    pub(super) fn name_of(&self, section: &Elf::SectionHeader) -> Option<&'a [u8]> {
        self.sections.section_name(self.endian, section).ok()
    }

    /// `None` for a section like `.bss`, which has no bytes in the file.
    pub(super) fn place_of(&self, section: &Elf::SectionHeader) -> Option<Range<u64>> {
        section.file_range(self.endian).map(file_range)
    }

    /// `None` if the table has been stripped.
    fn end_of_section_table(&self) -> Option<u64> {
        let offset: u64 = self.header.e_shoff(self.endian).into();
        if offset == 0 {
            return None;
        }
        // A count of 0 means that the real count is in the first entry, so there is at least one.
        let count = self.header.e_shnum(self.endian).max(1);
        let entry_size = self.header.e_shentsize(self.endian);
        Some(offset.saturating_add(u64::from(count) * u64::from(entry_size)))
    }

    fn end_of_loaded_segments(&self) -> u64 {
        self.loaded_segments()
            .map(|segment| file_range(segment.file_range(self.endian)).end)
            .max()
            .unwrap_or(0)
    }

    fn loaded_segments(&self) -> impl Iterator<Item = &'a Elf::ProgramHeader> {
        self.segments
            .iter()
            .filter(|segment| segment.p_type(self.endian) == elf::PT_LOAD)
    }

    /// The values of the dynamic segment's entries that have this tag.
    pub(super) fn dynamic_values(&self, tag: elf::DynamicTag) -> impl Iterator<Item = u64> {
        self.dynamic_entries()
            .iter()
            .take(MAX_DYNAMIC_ENTRIES)
            .filter(move |entry| entry.d_tag(self.endian) == tag)
            .map(|entry| entry.d_val(self.endian).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::binary::{HostBinary, Wanted};
    use crate::host::elf::testing::{ElfBuilder, address_of};
    use crate::host::testing;
    use gpuport_core::{ErrorKind, Toolkit};
    use object::{LittleEndian as LE, pod};

    fn describe(file: &[u8]) -> HostBinary {
        testing::describe(file, &Wanted::default()).unwrap()
    }

    #[test]
    fn the_machine_gives_the_platform() {
        let host = |machine| describe(&ElfBuilder::new(machine).finish()).host;
        let linux = |cpu| Host::new(Some(Os::Linux), Some(cpu));
        assert_eq!(host(elf::EM_AARCH64), linux(Cpu::Aarch64));
        assert_eq!(host(elf::EM_S390), linux(Cpu::Other));
        assert_eq!(host(elf::Machine(205)), Host::new(None, None));
    }

    #[test]
    fn only_sections_with_bytes_in_the_file_are_listed() {
        let mut file = ElfBuilder::new(elf::EM_X86_64);
        file.add_section(".bss", elf::SHT_NOBITS, &[0; 8]);
        file.add_section(".empty", elf::SHT_PROGBITS, &[]);
        let place = file.add_section(".nv_fatbin", elf::SHT_PROGBITS, &[0; 16]);

        let sections = describe(&file.finish()).sections;
        assert_eq!(sections[0], (place, ".nv_fatbin".into()));
    }

    #[test]
    fn a_file_that_ends_inside_its_section_table_is_cut_short() {
        let mut file = ElfBuilder::new(elf::EM_X86_64).finish();
        assert_eq!(describe(&file).damage, None);

        file.pop();
        let damage = describe(&file).damage.unwrap();
        assert_eq!(damage.kind(), ErrorKind::Truncated);
        assert_eq!(damage.offset(), Some(file.len() as u64));
    }

    #[test]
    fn only_needed_libraries_are_runtimes() {
        let names = "libc.so.6\0libamdhip64.so.6\0libcudart.so.12\0";
        let name = |start| names.find(start).unwrap() as u64;
        let entry = |tag: elf::DynamicTag, value: u64| elf::Dyn64::<LE> {
            d_tag: tag.into(),
            d_val: value.into(),
        };

        let mut file = ElfBuilder::new(elf::EM_X86_64);
        let strings = file.add_section(".dynstr", elf::SHT_STRTAB, names.as_bytes());
        let entries = [
            entry(elf::DT_NEEDED, name("libc.")),
            entry(elf::DT_NEEDED, name("libcudart")),
            entry(elf::DT_SONAME, name("libamdhip")),
            entry(elf::DT_STRTAB, address_of(strings.start)),
        ];
        let dynamic = file.add_section(".dynamic", elf::SHT_DYNAMIC, pod::bytes_of(&entries));
        file.add_segment(elf::PT_DYNAMIC, dynamic);

        let runtimes = describe(&file.finish()).runtimes;
        assert_eq!(runtimes, [Runtime::Cuda(Toolkit::any_of(12))]);
    }
}
