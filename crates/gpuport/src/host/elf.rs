//! ELF host binaries.

use super::{HEAD, HostBinary, Kind, Wanted, linked_modules};
use crate::source::input::Remains;
use crate::{Cpu, Error, ErrorKind, Host, Os};
use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader, Rela, SectionHeader, SectionTable, Sym};
use object::{Endianness, ReadRef};
use std::{collections::HashMap, ops::Range};

/// Relocations lie near the start, and fat binaries' registration records at the end of the writable data.
const KEPT_START: u64 = 16 << 20;
const KEPT_DATA: u64 = 4 << 20;
/// Section names lie just before the section table or just after it.
const KEPT_AROUND_TABLE: u64 = 4 << 20;
const MAX_SEGMENTS: usize = 64;

fn is_64(start: &[u8]) -> bool {
    start.get(4) == Some(&2)
}

fn range((start, size): (u64, u64)) -> Range<u64> {
    start..start.saturating_add(size)
}

pub(super) fn plan(head: &[u8]) -> Option<(Kind, Vec<Range<u64>>)> {
    if is_64(head) {
        plan_of::<FileHeader64<Endianness>>(head)
    } else {
        plan_of::<FileHeader32<Endianness>>(head)
    }
}

fn plan_of<Elf: FileHeader<Endian = Endianness>>(head: &[u8]) -> Option<(Kind, Vec<Range<u64>>)> {
    let header = Elf::parse(head).ok()?;
    let endian = header.endian().ok()?;
    if [elf::EM_CUDA, elf::EM_AMDGPU].contains(&header.e_machine(endian)) {
        return None;
    }
    let table: u64 = header.e_shoff(endian).into();
    let mut ranges = vec![
        0..KEPT_START,
        table.saturating_sub(KEPT_AROUND_TABLE)..table.saturating_add(KEPT_AROUND_TABLE),
    ];
    let segments = header
        .program_headers(endian, head)
        .unwrap_or_default()
        .iter();
    let is_needed = |segment: &&Elf::ProgramHeader| match segment.p_type(endian) {
        elf::PT_LOAD => segment.p_flags(endian).contains(elf::PF_W),
        kind => kind == elf::PT_DYNAMIC,
    };
    for whole in segments
        .filter(is_needed)
        .take(6)
        .map(|segment| range(segment.file_range(endian)))
    {
        ranges.extend(
            (whole.end > KEPT_START)
                .then(|| whole.start.max(whole.end.saturating_sub(KEPT_DATA))..whole.end),
        );
    }
    Some((Kind::Elf(table), ranges))
}

pub(super) fn describe(remains: &Remains<'_>, wanted: &Wanted) -> HostBinary {
    let described = if is_64(remains.tail(0)) {
        describe_as::<FileHeader64<Endianness>>(remains, wanted)
    } else {
        describe_as::<FileHeader32<Endianness>>(remains, wanted)
    };
    described.unwrap_or_default()
}

fn describe_as<Elf: FileHeader<Endian = Endianness>>(
    remains: &Remains<'_>,
    wanted: &Wanted,
) -> Option<HostBinary> {
    let header = Elf::parse(remains).ok()?;
    let endian = header.endian().ok()?;
    let cpu = match header.e_machine(endian) {
        elf::EM_X86_64 => Some(Cpu::X86_64),
        elf::EM_AARCH64 => Some(Cpu::Aarch64),
        elf::EM_PPC64 => Some(Cpu::Ppc64),
        elf::EM_RISCV => Some(Cpu::Riscv64),
        elf::EM_386 => Some(Cpu::X86),
        elf::EM_ARM => Some(Cpu::Arm),
        // Wrappers of GPU code that are for no CPU.
        elf::EM_NONE => None,
        machine if machine.0 == 205 => None,
        _ => Some(Cpu::Other),
    };
    let mut binary = HostBinary {
        host: Host::new(cpu.map(|_| Os::Linux), cpu),
        ..HostBinary::default()
    };
    let segments = header.program_headers(endian, remains).unwrap_or_default();
    let segments = &segments[..segments.len().min(MAX_SEGMENTS)];
    let loaded = || {
        segments
            .iter()
            .filter(|segment| segment.p_type(endian) == elf::PT_LOAD)
    };
    let offset_of = |address: u64| {
        loaded().find_map(|segment| {
            let (start, size) = segment.file_range(endian);
            address
                .checked_sub(segment.p_vaddr(endian).into())
                .filter(|&within| within < size)?
                .checked_add(start)
        })
    };

    let table_size =
        u64::from(header.e_shnum(endian).max(1)) * u64::from(header.e_shentsize(endian));
    let end = match header.e_shoff(endian).into() {
        0 => loaded()
            .map(|segment| range(segment.file_range(endian)).end)
            .max()
            .unwrap_or(0),
        table => table.saturating_add(table_size),
    };
    let sections = header.sections(endian, remains).unwrap_or_default();
    let stored = sections
        .iter()
        .filter_map(|section| Some((range(section.file_range(endian)?), section)));
    let end = stored
        .clone()
        .filter(|(range, _)| !range.is_empty())
        .map(|(range, _)| range.end)
        .fold(end, u64::max);
    if end > remains.length {
        let message =
            format!("the file is cut short: its ELF tables say that it has at least {end} bytes");
        binary.damage = Some(Error::new(ErrorKind::Truncated, message).at(remains.length));
    }
    let name = |section| {
        Some(String::from_utf8_lossy(sections.section_name(endian, section).ok()?).into())
    };
    binary.sections = stored
        .filter_map(|(range, section)| Some((range, name(section)?)))
        .collect();

    let dynamic = segments
        .iter()
        .find_map(|segment| segment.dynamic(endian, remains).ok()?)
        .unwrap_or_default();
    let values = |tag| {
        dynamic
            .iter()
            .take(HEAD as usize)
            .filter(move |entry| entry.d_tag(endian) == tag)
            .map(|e| e.d_val(endian).into())
    };
    if let Some(strings) = values(elf::DT_STRTAB).next().and_then(offset_of) {
        binary.runtimes = values(elf::DT_NEEDED)
            .filter_map(|name: u64| remains.runtime_at(strings.checked_add(name)?))
            .collect();
    }
    if !wanted.symbols_at.is_empty() {
        binary.symbols = symbols(remains, endian, &sections, &wanted.symbols_at);
    }
    let records = binary
        .sections
        .iter()
        .find(|(_, name)| &**name == ".nvFatBinSegment")
        .map(|(range, _)| range.clone());
    if let Some(records) = records.filter(|_| wanted.links) {
        // Some linkers leave pointers zero and put their values in relocations, of which there can be millions.
        let is_relocated = remains.u64_at(records.start.saturating_add(8)) == Some(0);
        let is_dynamic = |section: &&Elf::SectionHeader| {
            sections.section_name(endian, section) == Ok(b".rela.dyn")
        };
        let table = sections.iter().find(is_dynamic).filter(|_| is_relocated);
        let relocations = table
            .and_then(|section| section.rela(endian, remains).ok()?)
            .into_iter()
            .flat_map(|(all, _)| all);
        let addends = std::cell::LazyCell::new(|| {
            let relative = relocations.filter(|rela| rela.r_sym(endian, false) == 0);
            let placed = relative.filter_map(|rela| {
                Some((
                    offset_of(rela.r_offset(endian).into())?,
                    rela.r_addend(endian).into() as u64,
                ))
            });
            placed.collect::<HashMap<u64, u64>>()
        });
        let pointer = |at| {
            remains
                .u64_at(at)
                .filter(|&address| address != 0)
                .or_else(|| addends.get(&at).copied())
        };
        binary.linked = linked_modules(remains, records, |at| offset_of(pointer(at)?));
    }
    Some(binary)
}

/// `offsets` are in ascending order.
fn symbols<'a, Elf: FileHeader<Endian = Endianness>, R: ReadRef<'a>>(
    data: R,
    endian: Endianness,
    sections: &SectionTable<'a, Elf, R>,
    offsets: &[u64],
) -> HashMap<u64, String> {
    let mut names = HashMap::new();
    for table in [elf::SHT_DYNSYM, elf::SHT_SYMTAB]
        .into_iter()
        .filter_map(|kind| sections.symbols(endian, data, kind).ok())
    {
        let objects = table.enumerate().filter(|(_, symbol)| {
            symbol.st_type() == elf::STT_OBJECT || symbol.st_bind() != elf::STB_LOCAL
        });
        names.extend(objects.filter_map(|(index, symbol)| {
            let section = sections
                .section(table.symbol_section(endian, symbol, index).ok()??)
                .ok()?;
            let within = symbol
                .st_value(endian)
                .into()
                .checked_sub(section.sh_addr(endian).into())?;
            let offset = section
                .file_range(endian)?
                .0
                .checked_add(within)
                .filter(|at| offsets.binary_search(at).is_ok())?;
            Some((
                offset,
                String::from_utf8_lossy(table.symbol_name(endian, symbol).ok()?).into_owned(),
            ))
        }));
    }
    names
}
