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

fn describe_as<Elf: FileHeader>(data: Kept<'_>, wanted: &Wanted) -> Option<HostBinary> {
    let file = ElfFile::<Elf>::parse(data)?;

    let mut binary = HostBinary::new(file.host());
    binary.check_length(data.file_length(), file.stated_length());
    for section in file.sections.iter() {
        if let (Some(place), Some(name)) = (file.place_of(section), file.name_of(section)) {
            binary.add_section(place, name);
        }
    }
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
