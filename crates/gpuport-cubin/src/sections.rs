//! A cubin's section table, checked once and then searched by name.

use crate::nvidia::{FileHeader, SectionHeader};
use foldhash::{HashMap, HashMapExt};
use gpuport_core::{Error, ErrorKind};
use object::read::elf::{FileHeader as _, SectionHeader as _, SectionTable, SymbolTable};
use object::{LittleEndian as LE, SectionIndex, elf};
use std::fmt::Display;

/// Names may share their bytes, but reading many long ones that overlap would take quadratic time.
/// Together they may be this many times as long as the file.
const MAX_NAME_SHARING: usize = 8;

pub(crate) type Symbols<'a> = SymbolTable<'a, FileHeader>;

#[derive(Debug)]
pub(crate) struct Sections<'a> {
    /// The whole cubin.
    bytes: &'a [u8],
    table: SectionTable<'a, FileHeader>,
    by_name: HashMap<&'a [u8], &'a SectionHeader>,
}

impl<'a> Sections<'a> {
    /// Also checks that all code lies inside the file, and that there is a symbol table.
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let header = FileHeader::parse(bytes).map_err(damaged)?;
        let table = header.sections(LE, bytes).map_err(damaged)?;

        let mut by_name = HashMap::with_capacity(table.len());
        let mut name_bytes = 0;
        for section in table.iter() {
            let name = table.section_name(LE, section).map_err(damaged)?;
            name_bytes += name.len();
            if name_bytes > bytes.len().saturating_mul(MAX_NAME_SHARING) {
                return Err(damaged("its section names overlap"));
            }
            if name.starts_with(b".text.") {
                section.data(LE, bytes).map_err(damaged)?;
            }
            by_name.insert(name, section);
        }

        let sections = Self {
            bytes,
            table,
            by_name,
        };
        if !sections.contains(".symtab") {
            return Err(damaged("it has no symbol table"));
        }
        Ok(sections)
    }

    pub(crate) fn file_size(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name.as_bytes())
    }

    pub(crate) fn get(&self, index: SectionIndex) -> Result<&'a SectionHeader, Error> {
        self.table.section(index).map_err(damaged)
    }

    pub(crate) fn in_file_order(&self) -> impl Iterator<Item = &'a SectionHeader> {
        self.table.iter()
    }

    /// Each name with its section, in no particular order.
    pub(crate) fn named(&self) -> impl Iterator<Item = (&'a [u8], &'a SectionHeader)> {
        self.by_name.iter().map(|(&name, &section)| (name, section))
    }

    pub(crate) fn data(&self, section: &SectionHeader) -> Result<&'a [u8], Error> {
        section.data(LE, self.bytes).map_err(damaged)
    }

    /// The contents of the section with this name, if there is one.
    pub(crate) fn data_of(&self, name: &str) -> Result<Option<&'a [u8]>, Error> {
        match self.by_name.get(name.as_bytes()) {
            Some(section) => self.data(section).map(Some),
            None => Ok(None),
        }
    }

    pub(crate) fn symbols(&self) -> Result<Symbols<'a>, Error> {
        self.table
            .symbols(LE, self.bytes, elf::SHT_SYMTAB)
            .map_err(damaged)
    }
}

pub(crate) fn damaged(cause: impl Display) -> Error {
    Error::new(ErrorKind::Damaged, format!("damaged cubin: {cause}")).placed_at(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::CubinBuilder;

    #[test]
    fn sections_are_found_by_name() {
        let mut cubin = CubinBuilder::sm_90();
        cubin.add_section(".nv.info", b"data");
        let bytes = cubin.finish();

        let sections = Sections::parse(&bytes).unwrap();
        assert_eq!(sections.data_of(".nv.info"), Ok(Some(&b"data"[..])));
        assert_eq!(sections.data_of(".nv.compat"), Ok(None));
    }

    #[test]
    fn code_beyond_the_end_is_damage() {
        let mut cubin = CubinBuilder::sm_90();
        let code = cubin.add_section(".text.k", b"code");
        cubin.section(code).sh_size.set(LE, 1 << 20);

        let error = Sections::parse(&cubin.finish()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
    }

    #[test]
    fn many_sections_with_one_long_name_are_refused() {
        let mut cubin = CubinBuilder::sm_90();
        let first = cubin.add_section(&"n".repeat(10_000), &[]);
        let long_name = cubin.section(first).sh_name;
        for _ in 0..100 {
            let index = cubin.add_section("", &[]);
            cubin.section(index).sh_name = long_name;
        }

        let error = Sections::parse(&cubin.finish()).unwrap_err();
        assert_eq!(error, damaged("its section names overlap"));
    }
}
