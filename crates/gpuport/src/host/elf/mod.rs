//! ELF host binaries.

mod dynamic;
mod file;
mod links;
pub(super) mod plan;
mod symbols;
#[cfg(test)]
mod testing;
mod versions;

use super::binary::{HostBinary, Wanted};
use super::kept::Kept;
use file::ElfFile;
use object::Endianness;
use object::elf::{FileHeader32, FileHeader64};
use object::read::elf::FileHeader;

pub(super) fn describe(data: Kept<'_>, wanted: &Wanted) -> Option<HostBinary> {
    describe_as::<FileHeader64<Endianness>>(data, wanted)
        .or_else(|| describe_as::<FileHeader32<Endianness>>(data, wanted))
}

/// Only the platform and the sections. A 32-bit file is too old to hold much GPU code.
pub(super) fn outline(data: Kept<'_>) -> Option<HostBinary> {
    let file = ElfFile::<FileHeader64<Endianness>>::parse(data)?;
    Some(outline_of(&file))
}

fn outline_of<Elf: FileHeader>(file: &ElfFile<'_, Elf>) -> HostBinary {
    let mut binary = HostBinary::new(file.host());
    if file.has_lost_its_tables() {
        binary.report_lost_tables();
    }
    binary.check_length(file.data.file_length(), file.stated_length());
    for section in file.sections.iter() {
        if let (Some(place), Some(name)) = (file.place_of(section), file.name_of(section)) {
            binary.add_section(place, name);
        }
    }
    binary
}

fn describe_as<Elf: FileHeader>(data: Kept<'_>, wanted: &Wanted) -> Option<HostBinary> {
    let file = ElfFile::<Elf>::parse(data)?;
    let mut binary = outline_of(&file);
    binary.runtimes = file.runtimes();
    binary.dynamic = dynamic::read(&file, wanted);

    if !wanted.symbols_at.is_empty() {
        binary.symbols = symbols::names_at(&file, &wanted.symbols_at);
    }
    if wanted.links {
        binary.linked = links::linked_fat_binaries(&file);
    }
    Some(binary)
}
