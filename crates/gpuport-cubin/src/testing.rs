//! Assembles cubins for the unit tests.

use crate::attributes::{FORMAT_SIZED, RecordHeader};
use crate::notes::OWNER;
use crate::nvidia::{FileHeader, SectionHeader, Symbol};
use object::elf::{self, SymbolSection};
use object::pod::{self, Pod};
use object::{LittleEndian as LE, SymbolIndex};
use zerocopy::IntoBytes;

// `e_flags` as ptxas writes them.
pub(crate) const SM_86_ABI_7: u32 = 0x0056_0556;
pub(crate) const SM_90_ABI_8: u32 = 0x0600_5a04;
pub(crate) const SM_100_ABI_8: u32 = 0x0600_6402;

pub(crate) struct CubinBuilder {
    pub(crate) header: FileHeader,
    /// The contents of the sections, which follow the header.
    contents: Vec<u8>,
    sections: Vec<SectionHeader>,
    symbols: Vec<Symbol>,
    /// The names of both sections and symbols.
    strings: Vec<u8>,
}

impl CubinBuilder {
    pub(crate) fn new(abi_version: u8, flags: u32) -> Self {
        let mut header: FileHeader = zeroed();
        header.e_ident.magic = elf::ELFMAG;
        header.e_ident.class = elf::ELFCLASS64;
        header.e_ident.data = elf::ELFDATA2LSB;
        header.e_ident.version = elf::EV_CURRENT;
        header.e_ident.abi_version = abi_version;
        header.e_type = elf::ET_EXEC.into();
        header.e_machine = elf::EM_CUDA.into();
        header.e_version = 1.into();
        header.e_flags = elf::FileFlags(flags).into();
        header.e_shentsize = (size_of::<SectionHeader>() as u16).into();
        Self {
            header,
            contents: Vec::new(),
            sections: vec![zeroed()],
            symbols: vec![zeroed()],
            strings: vec![0],
        }
    }

    pub(crate) fn sm_90() -> Self {
        Self::new(8, SM_90_ABI_8)
    }

    pub(crate) fn add_section(&mut self, name: &str, data: &[u8]) -> SymbolSection {
        let mut section: SectionHeader = zeroed();
        section.sh_name = self.add_string(name).into();
        section.sh_type = elf::SHT_PROGBITS.into();
        section.sh_offset = self.end().into();
        section.sh_size = (data.len() as u64).into();
        self.contents.extend_from_slice(data);
        self.sections.push(section);
        SymbolSection(self.sections.len() as u16 - 1)
    }

    pub(crate) fn section(&mut self, index: SymbolSection) -> &mut SectionHeader {
        &mut self.sections[usize::from(index.0)]
    }

    /// Adds a global symbol.
    pub(crate) fn add_symbol(
        &mut self,
        name: &str,
        kind: elf::SymbolType,
        section: SymbolSection,
    ) -> SymbolIndex {
        let mut symbol: Symbol = zeroed();
        symbol.st_name = self.add_string(name).into();
        symbol.st_info = elf::SymbolInfo::new(elf::STB_GLOBAL, kind);
        symbol.st_shndx = section.into();
        self.symbols.push(symbol);
        SymbolIndex(self.symbols.len() - 1)
    }

    pub(crate) fn symbol(&mut self, index: SymbolIndex) -> &mut Symbol {
        &mut self.symbols[index.0]
    }

    /// Adds the tables of symbols, of strings and of sections, in that order.
    pub(crate) fn finish(mut self) -> Vec<u8> {
        let symbols = pod::bytes_of_slice(&self.symbols).to_vec();
        let symtab = self.add_section(".symtab", &symbols);
        let strtab = self.add_section(".strtab", &[]);
        self.contents.extend_from_slice(&self.strings);

        self.section(symtab).sh_type = elf::SHT_SYMTAB.into();
        self.section(symtab).sh_link = u32::from(strtab.0).into();
        self.section(strtab).sh_type = elf::SHT_STRTAB.into();
        self.section(strtab).sh_size = (self.strings.len() as u64).into();
        self.header.e_shoff = self.end().into();
        self.header.e_shnum = (self.sections.len() as u16).into();
        self.header.e_shstrndx = strtab.into();

        let table = pod::bytes_of_slice(&self.sections);
        [pod::bytes_of(&self.header), &self.contents, table].concat()
    }

    fn add_string(&mut self, text: &str) -> u32 {
        let offset = self.strings.len() as u32;
        self.strings.extend_from_slice(text.as_bytes());
        self.strings.push(0);
        offset
    }

    fn end(&self) -> u64 {
        (size_of::<FileHeader>() + self.contents.len()) as u64
    }
}

/// An attribute record whose value is one byte.
pub(crate) fn byte_record(attribute: u8, value: u8) -> Vec<u8> {
    const FORMAT_BYTE: u8 = 2;
    let header = RecordHeader {
        format: FORMAT_BYTE,
        attribute,
        value: u16::from(value).into(),
    };
    header.as_bytes().to_vec()
}

/// An attribute record whose value follows its header.
pub(crate) fn sized_record(attribute: u8, value: &[u8]) -> Vec<u8> {
    let header = RecordHeader {
        format: FORMAT_SIZED,
        attribute,
        value: (value.len() as u16).into(),
    };
    [header.as_bytes(), value].concat()
}

pub(crate) fn note(descriptor: &[u8]) -> Vec<u8> {
    let mut header: elf::NoteHeader32<LE> = zeroed();
    header.n_namesz = (OWNER.len() as u32).into();
    header.n_descsz = (descriptor.len() as u32).into();
    [pod::bytes_of(&header), OWNER, descriptor].concat()
}

fn zeroed<T: Pod>() -> T {
    *pod::from_bytes(&vec![0; size_of::<T>()]).unwrap().0
}
