//! Chooses, from the head of an ELF file, the parts of it to keep.

use crate::host::binary::file_range;
use crate::host::kept::HEAD_SIZE;
use object::Endianness;
use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader};
use std::ops::Range;

/// The dynamic symbols and the relocations lie near the start of the file.
const KEPT_START: u64 = 16 << 20;
/// In the largest libraries they take more, up to this: TensorFlow's end at 72 MB.
const MOST_KEPT_START: u64 = 96 << 20;
/// The names of the sections mostly lie just before the section table, or just after it.
const KEPT_AROUND_SECTION_TABLE: u64 = 4 << 20;
/// The registration records of fat binaries lie at the end of the writable data.
const KEPT_END_OF_SEGMENT: u64 = 4 << 20;
/// patchelf moves the dynamic symbols and their names to writable segments of their own, after the
/// data. PyTorch has 7 MB of names.
const KEPT_OF_ADDED_SEGMENT: u64 = 16 << 20;
const MAX_KEPT_SEGMENTS: usize = 6;
/// The full symbol table and its names lie before the section table.
const KEPT_SYMBOLS: u64 = 64 << 20;

pub(in crate::host) struct Plan {
    /// The offset of the section table.
    pub(in crate::host) section_table: u64,
    /// Where the section table and the segments end.
    pub(in crate::host) end: u64,
    pub(in crate::host) needed: Vec<Range<u64>>,
}

impl Plan {
    /// `None` if this is no ELF file, or one that is GPU code itself.
    pub(in crate::host) fn new(head: &[u8]) -> Option<Self> {
        Self::read_as::<FileHeader64<Endianness>>(head)
            .or_else(|| Self::read_as::<FileHeader32<Endianness>>(head))
    }

    fn read_as<Elf: FileHeader>(head: &[u8]) -> Option<Self> {
        let header = Elf::parse(head).ok()?;
        let endian = header.endian().ok()?;
        if matches!(header.e_machine(endian), elf::EM_CUDA | elf::EM_AMDGPU) {
            return None;
        }

        let section_table: u64 = header.e_shoff(endian).into();
        let before_table = section_table.saturating_sub(KEPT_AROUND_SECTION_TABLE);
        let after_table = section_table.saturating_add(KEPT_AROUND_SECTION_TABLE);

        let segments = header.program_headers(endian, head).unwrap_or_default();
        let start = 0..end_of_dynamic_tables(segments, endian);
        let mut needed = vec![start, before_table..after_table];

        let with_tables = segments.iter().filter(|each| holds_tables(*each, endian));
        let mut most_kept = KEPT_END_OF_SEGMENT;
        for segment in with_tables.take(MAX_KEPT_SEGMENTS) {
            let Range { start, end } = file_range(segment.file_range(endian));
            if end > KEPT_START {
                needed.push(start.max(end - most_kept)..end);
            }
            if segment.p_type(endian) == elf::PT_LOAD {
                most_kept = KEPT_OF_ADDED_SEGMENT;
            }
        }

        let table_size = u64::from(header.e_shnum(endian)) * u64::from(header.e_shentsize(endian));
        let ends = segments
            .iter()
            .map(|each| file_range(each.file_range(endian)).end);
        Some(Self {
            section_table,
            end: ends.fold(section_table.saturating_add(table_size), u64::max),
            needed,
        })
    }
}

/// Where the symbol tables are likely to be.
pub(in crate::host) fn symbol_tables(section_table: u64) -> Range<u64> {
    section_table.saturating_sub(KEPT_SYMBOLS)..section_table.saturating_add(HEAD_SIZE)
}

/// How far the dynamic symbols and the relocations may reach. Most linkers put them in a first
/// segment that is only read, and lld adds the read-only data to it.
fn end_of_dynamic_tables<Segment: ProgramHeader>(
    segments: &[Segment],
    endian: Segment::Endian,
) -> u64 {
    let is_loaded = |segment: &&Segment| segment.p_type(endian) == elf::PT_LOAD;
    match segments.iter().find(is_loaded) {
        Some(first) if first.p_flags(endian) == elf::PF_R => {
            let end = file_range(first.file_range(endian)).end;
            end.clamp(KEPT_START, MOST_KEPT_START)
        }
        _ => KEPT_START,
    }
}

/// Whether the segment can hold registration records, or the list of needed libraries.
fn holds_tables<Segment: ProgramHeader>(segment: &Segment, endian: Segment::Endian) -> bool {
    match segment.p_type(endian) {
        elf::PT_LOAD => segment.p_flags(endian).contains(elf::PF_W),
        elf::PT_DYNAMIC => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::elf::testing::ElfBuilder;

    const MIB: u64 = 1 << 20;

    fn keeps(flags: elf::ProgramFlags, offset: u64) -> bool {
        let mut file = ElfBuilder::new(elf::EM_X86_64);
        file.add_segment(elf::PT_LOAD, 100 * MIB..200 * MIB).p_flags = flags.into();

        let plan = Plan::new(&file.finish()).unwrap();
        plan.needed.iter().any(|range| range.contains(&offset))
    }

    #[test]
    fn only_the_end_of_writable_data_is_kept() {
        assert!(keeps(elf::PF_W, 199 * MIB));
        assert!(!keeps(elf::PF_W, 150 * MIB));
    }

    #[test]
    fn more_is_kept_of_a_segment_that_patchelf_added() {
        let mut file = ElfBuilder::new(elf::EM_X86_64);
        for place in [100 * MIB..101 * MIB, 200 * MIB..210 * MIB] {
            file.add_segment(elf::PT_LOAD, place).p_flags = elf::PF_W.into();
        }
        let plan = Plan::new(&file.finish()).unwrap();
        assert!(plan.needed.contains(&(200 * MIB..210 * MIB)));
    }

    #[test]
    fn read_only_data_is_not_kept() {
        assert!(!keeps(elf::PF_R, 199 * MIB));
    }

    #[test]
    fn a_large_first_segment_is_kept_further_unless_it_holds_code() {
        assert!(keeps(elf::PF_R, 72 * MIB));
        assert!(!keeps(elf::PF_R | elf::PF_X, 72 * MIB));
    }

    #[test]
    fn gpu_code_is_no_host_binary() {
        assert!(Plan::new(&ElfBuilder::new(elf::EM_CUDA).finish()).is_none());
        assert!(Plan::new(&ElfBuilder::new(elf::EM_AMDGPU).finish()).is_none());
    }
}
