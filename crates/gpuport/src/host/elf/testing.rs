//! Assembles 64-bit ELF files for the unit tests.

use crate::host::testing::zeroed;
use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64, Sym64};
use object::{LittleEndian as LE, pod};
use std::ops::Range;

/// The whole file is loaded here, so that a test fails if it takes an address for an offset.
const BASE_ADDRESS: u64 = 0x40_0000;

pub(super) fn address_of(offset: u64) -> u64 {
    BASE_ADDRESS + offset
}

pub(super) struct ElfBuilder {
    machine: elf::Machine,
    /// The contents of the sections, which follow the header.
    contents: Vec<u8>,
    segments: Vec<ProgramHeader64<LE>>,
    sections: Vec<SectionHeader64<LE>>,
    symbols: Vec<Sym64<LE>>,
    /// The names of both sections and symbols.
    strings: Vec<u8>,
}

impl ElfBuilder {
    pub(super) fn new(machine: elf::Machine) -> Self {
        Self {
            machine,
            contents: Vec::new(),
            segments: Vec::new(),
            sections: vec![zeroed()],
            symbols: vec![zeroed()],
            strings: vec![0],
        }
    }

    /// Returns the place of the section in the file.
    pub(super) fn add_section(
        &mut self,
        name: &str,
        kind: elf::SectionType,
        data: &[u8],
    ) -> Range<u64> {
        let start = self.append(data);
        let section = SectionHeader64 {
            sh_name: self.add_string(name).into(),
            sh_type: kind.into(),
            sh_addr: address_of(start).into(),
            sh_offset: start.into(),
            sh_size: (data.len() as u64).into(),
            ..zeroed()
        };
        self.sections.push(section);
        start..self.end()
    }

    pub(super) fn add_segment(
        &mut self,
        kind: elf::ProgramType,
        place: Range<u64>,
    ) -> &mut ProgramHeader64<LE> {
        self.segments.push(ProgramHeader64 {
            p_type: kind.into(),
            p_offset: place.start.into(),
            p_vaddr: address_of(place.start).into(),
            p_filesz: (place.end - place.start).into(),
            ..zeroed()
        });
        self.segments.last_mut().unwrap()
    }

    /// Adds a symbol for a file offset in the latest section.
    pub(super) fn add_symbol(&mut self, name: &str, info: elf::SymbolInfo, offset: u64) {
        let symbol = Sym64 {
            st_name: self.add_string(name).into(),
            st_info: info,
            st_shndx: self.latest_section().into(),
            st_value: address_of(offset).into(),
            ..zeroed()
        };
        self.symbols.push(symbol);
    }

    /// Adds the tables of symbols, of strings, of segments and of sections, in that order.
    pub(super) fn finish(mut self) -> Vec<u8> {
        let symbols = pod::bytes_of_slice(&self.symbols).to_vec();
        self.add_section(".symtab", elf::SHT_SYMTAB, &symbols);
        let next_section = self.sections.len() as u32;
        self.sections.last_mut().unwrap().sh_link = next_section.into();
        // The string table is nameless, since its name would have to be in it already.
        self.add_section("", elf::SHT_STRTAB, &[&self.strings[..], b"\0"].concat());
        self.add_segment(elf::PT_LOAD, 0..self.end());

        let mut header: FileHeader64<LE> = zeroed();
        header.e_ident.magic = elf::ELFMAG;
        header.e_ident.class = elf::ELFCLASS64;
        header.e_ident.data = elf::ELFDATA2LSB;
        header.e_ident.version = elf::EV_CURRENT;
        header.e_machine = self.machine.into();
        header.e_shstrndx = self.latest_section().into();

        let segments = pod::bytes_of_slice(&self.segments).to_vec();
        header.e_phoff = self.append(&segments).into();
        header.e_phnum = (self.segments.len() as u16).into();
        header.e_phentsize = (size_of::<ProgramHeader64<LE>>() as u16).into();

        let sections = pod::bytes_of_slice(&self.sections).to_vec();
        header.e_shoff = self.append(&sections).into();
        header.e_shnum = (self.sections.len() as u16).into();
        header.e_shentsize = (size_of::<SectionHeader64<LE>>() as u16).into();

        [pod::bytes_of(&header), &self.contents].concat()
    }

    /// Returns the offset of the data in the file.
    fn append(&mut self, data: &[u8]) -> u64 {
        let offset = self.end();
        self.contents.extend_from_slice(data);
        offset
    }

    fn add_string(&mut self, text: &str) -> u32 {
        let offset = self.strings.len() as u32;
        self.strings.extend_from_slice(text.as_bytes());
        self.strings.push(0);
        offset
    }

    fn latest_section(&self) -> elf::SymbolSection {
        elf::SymbolSection(self.sections.len() as u16 - 1)
    }

    fn end(&self) -> u64 {
        (size_of::<FileHeader64<LE>>() + self.contents.len()) as u64
    }
}
