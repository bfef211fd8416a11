//! COFF objects, which a static library for Windows is made of.

use super::machine;
use crate::host::binary::{HostBinary, file_range};
use crate::host::kept::Kept;
use object::pe::{AnonObjectHeaderBigobj, ImageFileHeader};
use object::read::coff::CoffHeader;
use object::{FileKind, LittleEndian as LE};
use std::ops::Range;

/// The section table follows the header.
const KEPT_START: u64 = 4 << 20;
/// Section names of more than eight characters follow the symbols, at the end of the file.
const KEPT_SYMBOLS: u64 = 32 << 20;

/// The parts of the file that [`describe`] needs, or `None` if this is no COFF object.
pub(in crate::host) fn plan(head: &[u8]) -> Option<Vec<Range<u64>>> {
    let symbols = match FileKind::parse(head).ok()? {
        FileKind::Coff => {
            // Two bytes are all the magic that it has. It must also lack an optional header.
            let header = ImageFileHeader::parse(head, &mut 0).ok()?;
            if header.size_of_optional_header.get(LE) != 0 {
                return None;
            }
            header.pointer_to_symbol_table()
        }
        FileKind::CoffBig => {
            let header = AnonObjectHeaderBigobj::parse(head, &mut 0).ok()?;
            header.pointer_to_symbol_table()
        }
        _ => return None,
    };

    let symbols = u64::from(symbols);
    Some(vec![0..KEPT_START, symbols..symbols + KEPT_SYMBOLS])
}

pub(in crate::host) fn describe(file: Kept<'_>) -> Option<HostBinary> {
    match FileKind::parse(file) {
        Ok(FileKind::CoffBig) => describe_as::<AnonObjectHeaderBigobj>(file),
        _ => describe_as::<ImageFileHeader>(file),
    }
}

fn describe_as<Coff: CoffHeader>(file: Kept<'_>) -> Option<HostBinary> {
    let mut offset = 0;
    let header = Coff::parse(file, &mut offset).ok()?;
    let sections = header.sections(file, offset).ok()?;
    let strings = header.symbols(file).ok()?.strings();

    let mut binary = HostBinary::new(machine::host(header.machine()));
    for section in sections.iter() {
        if let (Some(place), Ok(name)) = (section.coff_file_range(), section.name(strings)) {
            binary.add_section(file_range(place), name);
        }
    }
    Some(binary)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::binary::Wanted;
    use crate::host::testing::{describe, zeroed};
    use gpuport_core::{Cpu, Host, Os};
    use object::{pe, pod};

    const DATA: Range<u64> = 100..116;

    /// An object with one section, whose name is the first in the string table.
    fn object(size_of_optional_header: u16) -> Vec<u8> {
        let header = ImageFileHeader {
            machine: pe::IMAGE_FILE_MACHINE_AMD64.into(),
            number_of_sections: 1.into(),
            pointer_to_symbol_table: (DATA.end as u32).into(),
            size_of_optional_header: size_of_optional_header.into(),
            ..zeroed()
        };
        let section = pe::ImageSectionHeader {
            name: *b"/4\0\0\0\0\0\0",
            pointer_to_raw_data: (DATA.start as u32).into(),
            size_of_raw_data: ((DATA.end - DATA.start) as u32).into(),
            ..zeroed()
        };
        let mut file = [pod::bytes_of(&header), pod::bytes_of(&section)].concat();
        file.resize(DATA.end as usize, 0);

        let name = b"__nv_relfatbin\0";
        let table_size = (size_of::<u32>() + name.len()) as u32;
        [&file[..], &table_size.to_le_bytes(), name].concat()
    }

    #[test]
    fn a_long_section_name_comes_from_the_string_table() {
        let binary = describe(&object(0), &Wanted::default()).unwrap();
        assert_eq!(binary.host, Host::new(Some(Os::Windows), Some(Cpu::X86_64)));
        assert_eq!(binary.sections, [(DATA, "__nv_relfatbin".into())]);
    }

    #[test]
    fn a_file_with_an_optional_header_is_no_object() {
        assert_eq!(plan(&object(8)), None);
    }
}
