//! Follows the pointers in an ELF file's registration records to the linked fat binaries.

use super::file::ElfFile;
use crate::host::registration::{self, POINTER_OFFSET};
use object::read::elf::{FileHeader, Rela, SectionHeader};
use std::cell::LazyCell;
use std::collections::HashMap;

/// The file offsets of the fat binaries that came from device linking.
pub(super) fn linked_fat_binaries<Elf: FileHeader>(file: &ElfFile<'_, Elf>) -> Vec<u64> {
    let section = file.section_named(registration::RECORDS_SECTION);
    let Some(records) = section.and_then(|section| file.place_of(section)) else {
        return Vec::new();
    };

    // Some linkers leave pointers zero, and put their values in relocations. There can be millions
    // of those, so they are read only if the first pointer is zero and a linked record turns up.
    let first_pointer = records.start.saturating_add(POINTER_OFFSET);
    let is_relocated = file.data.pointer_at(first_pointer) == Some(0);
    let relocated = LazyCell::new(|| relocated_pointers(file));

    registration::linked_fat_binaries(file.data, records, |pointer| {
        let address = match file.data.pointer_at(pointer)? {
            0 if is_relocated => *relocated.get(&pointer)?,
            0 => return None,
            address => address,
        };
        file.offset_of(address)
    })
}

/// The addresses that the loader writes into pointers, by the file offset of the pointer.
fn relocated_pointers<Elf: FileHeader>(file: &ElfFile<'_, Elf>) -> HashMap<u64, u64> {
    let mut addresses = HashMap::new();
    for relocation in dynamic_relocations(file).unwrap_or_default() {
        // Without a symbol, the addend is an address in this file.
        if relocation.r_sym(file.endian, false) == 0
            && let Some(pointer) = file.offset_of(relocation.r_offset(file.endian).into())
        {
            let addend: i64 = relocation.r_addend(file.endian).into();
            addresses.insert(pointer, addend as u64);
        }
    }
    addresses
}

fn dynamic_relocations<'a, Elf: FileHeader>(file: &ElfFile<'a, Elf>) -> Option<&'a [Elf::Rela]> {
    let section = file.section_named(".rela.dyn")?;
    let (relocations, _) = section.rela(file.endian, file.data).ok()??;
    Some(relocations)
}

#[cfg(test)]
mod tests {
    use crate::host::elf::testing::{ElfBuilder, address_of};
    use crate::host::testing::{describe, registration_record, with_links};
    use object::{LittleEndian as LE, elf, pod};

    fn linked(file: ElfBuilder) -> Vec<u64> {
        describe(&file.finish(), &with_links()).unwrap().linked
    }

    #[test]
    fn a_pointer_is_followed_to_its_offset_in_the_file() {
        let mut file = ElfBuilder::new(elf::EM_X86_64);
        let fat_binary = file.add_section(".nv_fatbin", elf::SHT_PROGBITS, &[0; 16]);
        let record = registration_record(2, address_of(fat_binary.start));
        file.add_section(".nvFatBinSegment", elf::SHT_PROGBITS, &record);

        assert_eq!(linked(file), [fat_binary.start]);
    }

    #[test]
    fn a_pointer_that_is_left_zero_is_taken_from_its_relocation() {
        let mut file = ElfBuilder::new(elf::EM_X86_64);
        let fat_binary = file.add_section(".nv_fatbin", elf::SHT_PROGBITS, &[0; 16]);
        let record = registration_record(2, 0);
        let records = file.add_section(".nvFatBinSegment", elf::SHT_PROGBITS, &record);
        let relocation = elf::Rela64::<LE> {
            r_offset: address_of(records.start + 8).into(),
            r_info: u64::from(elf::R_X86_64_RELATIVE.0).into(),
            r_addend: (address_of(fat_binary.start) as i64).into(),
        };
        file.add_section(".rela.dyn", elf::SHT_RELA, pod::bytes_of(&relocation));

        assert_eq!(linked(file), [fat_binary.start]);
    }
}
