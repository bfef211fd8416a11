//! The smallest host libraries that can carry GPU code.

use object::elf::{self, Dyn64, FileHeader64, ProgramHeader64};
use object::pod::{self, Pod};
use object::{I64, LittleEndian as LE, U64};

/// An ELF library for x86-64 that links the library `needed`, and has `code` as its data.
///
/// It has no sections, and one segment that maps each byte of the file to the same address.
pub(crate) fn elf_library(needed: &str, code: &[u8]) -> Vec<u8> {
    let strings = format!("{needed}\0");
    let segments_offset = size_of::<FileHeader64<LE>>();
    let dynamic_offset = segments_offset + size_of::<[ProgramHeader64<LE>; 2]>();
    let strings_offset = dynamic_offset + size_of::<[Dyn64<LE>; 3]>();
    let file_size = strings_offset + strings.len() + code.len();

    let dynamic = [
        dynamic_entry(elf::DT_NEEDED, 0),
        dynamic_entry(elf::DT_STRTAB, strings_offset),
        dynamic_entry(elf::DT_NULL, 0),
    ];
    let segments = [
        segment(elf::PT_LOAD, 0, file_size),
        segment(elf::PT_DYNAMIC, dynamic_offset, size_of_val(&dynamic)),
    ];

    let mut header: FileHeader64<LE> = zeroed();
    header.e_ident.magic = elf::ELFMAG;
    header.e_ident.class = elf::ELFCLASS64;
    header.e_ident.data = elf::ELFDATA2LSB;
    header.e_ident.version = elf::EV_CURRENT;
    header.e_type.set(LE, elf::ET_DYN);
    header.e_machine.set(LE, elf::EM_X86_64);
    header.e_phoff.set(LE, segments_offset as u64);
    header
        .e_phentsize
        .set(LE, size_of::<ProgramHeader64<LE>>() as u16);
    header.e_phnum.set(LE, segments.len() as u16);

    [
        pod::bytes_of(&header),
        pod::bytes_of_slice(&segments),
        pod::bytes_of_slice(&dynamic),
        strings.as_bytes(),
        code,
    ]
    .concat()
}

fn segment(kind: elf::ProgramType, offset: usize, size: usize) -> ProgramHeader64<LE> {
    let mut segment: ProgramHeader64<LE> = zeroed();
    segment.p_type.set(LE, kind);
    segment.p_offset.set(LE, offset as u64);
    segment.p_vaddr.set(LE, offset as u64);
    segment.p_filesz.set(LE, size as u64);
    segment.p_memsz.set(LE, size as u64);
    segment
}

fn dynamic_entry(tag: elf::DynamicTag, value: usize) -> Dyn64<LE> {
    Dyn64 {
        d_tag: I64::new(LE, tag),
        d_val: U64::new(LE, value as u64),
    }
}

fn zeroed<T: Pod>() -> T {
    let zeros = vec![0; size_of::<T>()];
    let (value, _) = pod::from_bytes(&zeros).unwrap();
    *value
}

/// The values of `CPU_TYPE_*` in Apple's `mach/machine.h`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum MachCpu {
    X86_64 = 0x0100_0007,
    Arm64 = 0x0100_000c,
}

/// A Mach-O library without load commands: Apple's `mach_header_64`, and then `code`.
pub(crate) fn mach_o_library(cpu: MachCpu, code: &[u8]) -> Vec<u8> {
    const MH_MAGIC_64: u32 = 0xfeed_facf;
    const MH_DYLIB: u32 = 6;

    let cpu_subtype = 0;
    let command_count = 0;
    let commands_size = 0;
    let flags = 0;
    let reserved = 0;
    let header = [
        MH_MAGIC_64,
        cpu as u32,
        cpu_subtype,
        MH_DYLIB,
        command_count,
        commands_size,
        flags,
        reserved,
    ];
    [header.map(u32::to_le_bytes).as_flattened(), code].concat()
}
