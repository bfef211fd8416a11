//! PE images: programs and DLLs.

use super::dynamic::{self, Directory};
use super::machine;
use crate::host::binary::{HostBinary, Wanted, file_range};
use crate::host::dynamic::{Dynamic, Library, MAX_GPU_LIBRARIES};
use crate::host::kept::{HEAD_SIZE, Kept};
use crate::host::{registration, runtime};
use gpuport_core::Runtime;
use object::pe::{
    self, ImageDosHeader, ImageImportDescriptor, ImageNtHeaders32, ImageNtHeaders64,
    ImageSectionHeader,
};
use object::read::coff::SectionTable;
use object::read::pe::{ImageNtHeaders, ImageOptionalHeader};
use object::{LittleEndian as LE, ReadRef};
use std::ops::Range;

/// `.nvFatBinSegment`, cut to the eight characters that the name of a section has in an image.
const RECORDS_SECTION: &[u8] = b".nvFatBi";
/// The sections of which the start is kept.
const KEPT_SECTIONS: [&[u8]; 3] = [b".data", RECORDS_SECTION, b".kpackrf"];
const KEPT_OF_SECTION: u64 = 4 << 20;
/// How much is kept on each side of the start of the imports and of the exports. PyTorch's names
/// take less than a megabyte.
const KEPT_AROUND_DIRECTORY: u32 = 2 << 20;
const MAX_IMPORTED_LIBRARIES: u64 = 4096;

/// The parts of the file that [`describe`] needs, or `None` if this is no PE image.
pub(in crate::host) fn plan(head: &[u8]) -> Option<Vec<Range<u64>>> {
    let headers = Headers::parse(head)?;

    let mut needed = Vec::new();
    needed.push(0..HEAD_SIZE);
    for address in [headers.imports_address, headers.exports_address] {
        needed.extend(address.and_then(|address| headers.place_around(address)));
    }
    let sections = headers.sections.iter();
    let kept = sections.filter(|section| KEPT_SECTIONS.contains(&section.raw_name()));
    for section in kept.take(KEPT_SECTIONS.len()) {
        let Range { start, end } = place_of(section);
        needed.push(start..end.min(start + KEPT_OF_SECTION));
    }
    Some(needed)
}

/// Where its last section ends.
pub(in crate::host) fn end(head: &[u8]) -> Option<u64> {
    Some(Headers::parse(head)?.stated_length())
}

/// Only the platform and the sections.
pub(in crate::host) fn outline(file: Kept<'_>) -> Option<HostBinary> {
    let headers = Headers::parse(file.bytes_from(0))?;
    Some(outline_of(file, &headers))
}

fn outline_of(file: Kept<'_>, headers: &Headers<'_>) -> HostBinary {
    let mut binary = HostBinary::new(machine::host(headers.machine));
    let is_blank = |section| object::bytes_of(section).iter().all(|&byte| byte == 0);
    if headers.sections.iter().any(is_blank) {
        binary.report_lost_tables();
    }
    binary.check_length(file.file_length(), headers.stated_length());
    for section in headers.sections.iter() {
        binary.add_section(place_of(section), section.raw_name());
    }
    binary
}

pub(in crate::host) fn describe(file: Kept<'_>, wanted: &Wanted) -> Option<HostBinary> {
    let headers = Headers::parse(file.bytes_from(0))?;
    let mut binary = outline_of(file, &headers);
    binary.runtimes = imported_runtimes(file, &headers);
    binary.dynamic = read_dynamic(file, &headers, wanted);
    if wanted.links {
        binary.linked = linked_fat_binaries(file, &headers);
    }
    Some(binary)
}

fn read_dynamic(file: Kept<'_>, headers: &Headers<'_>, wanted: &Wanted) -> Dynamic {
    let mut tables = Dynamic::default();
    // Windows looks beside the program, which is where packages put a DLL's libraries too.
    tables.search_folders.push(".".into());

    if let Some(address) = headers.imports_address {
        let read_imports = match headers.width {
            Width::Bits32 => dynamic::read_imports::<ImageNtHeaders32>,
            Width::Bits64 => dynamic::read_imports::<ImageNtHeaders64>,
        };
        let imports = headers.directory(file, address);
        let is_read = imports
            .and_then(|imports| read_imports(imports, &mut tables))
            .is_some();
        tables.has_unread_imports = !is_read && (wanted.has_code || !tables.needed.is_empty());
    }
    if wanted.is_gpu_library {
        let exports = headers
            .exports_address
            .and_then(|address| headers.directory(file, address));
        tables.library = Some(Library {
            name: None,
            exports: exports.and_then(|exports| dynamic::exports(exports, &mut tables)),
        });
    }
    tables
}

fn imported_runtimes(file: Kept<'_>, headers: &Headers<'_>) -> Vec<Runtime> {
    const DESCRIPTOR_SIZE: u64 = size_of::<ImageImportDescriptor>() as u64;
    let Some(imports) = headers.imports_offset() else {
        return Vec::new();
    };

    let name_offset = |index: u64| {
        let offset = imports + index * DESCRIPTOR_SIZE;
        let descriptor: &ImageImportDescriptor = file.read_at(offset).ok()?;
        match descriptor.name.get(LE) {
            // The list ends with a descriptor of zeros.
            0 => None,
            name => headers.offset_of(name),
        }
    };
    (0..MAX_IMPORTED_LIBRARIES)
        .map_while(name_offset)
        .filter_map(|name| runtime::named_at(file, name))
        .take(MAX_GPU_LIBRARIES)
        .collect()
}

fn linked_fat_binaries(file: Kept<'_>, headers: &Headers<'_>) -> Vec<u64> {
    let mut sections = headers.sections.iter();
    let Some(records) = sections.find(|section| section.raw_name() == RECORDS_SECTION) else {
        return Vec::new();
    };
    registration::linked_fat_binaries(file, place_of(records), |pointer| {
        let relative_address = file.pointer_at(pointer)?.checked_sub(headers.image_base)?;
        headers.offset_of(relative_address.try_into().ok()?)
    })
}

fn place_of(section: &ImageSectionHeader) -> Range<u64> {
    file_range(section.pe_file_range())
}

/// What is needed of the headers of a 32-bit or a 64-bit image.
struct Headers<'a> {
    machine: pe::Machine,
    /// The address that pointers assume the image to be loaded at. Other addresses count from it.
    image_base: u64,
    width: Width,
    imports_address: Option<u32>,
    exports_address: Option<u32>,
    sections: SectionTable<'a>,
}

enum Width {
    Bits32,
    Bits64,
}

impl<'a> Headers<'a> {
    fn parse(head: &'a [u8]) -> Option<Self> {
        Self::parse_as::<ImageNtHeaders64>(head)
            .or_else(|| Self::parse_as::<ImageNtHeaders32>(head))
    }

    fn parse_as<Pe: ImageNtHeaders>(head: &'a [u8]) -> Option<Self> {
        let mut offset = ImageDosHeader::parse(head).ok()?.nt_headers_offset().into();
        let (headers, directories) = Pe::parse(head, &mut offset).ok()?;
        let address_of = |entry| Some(directories.get(entry)?.virtual_address.get(LE));
        Some(Self {
            machine: headers.file_header().machine.get(LE),
            image_base: headers.optional_header().image_base(),
            width: if headers.is_type_64() {
                Width::Bits64
            } else {
                Width::Bits32
            },
            imports_address: address_of(pe::IMAGE_DIRECTORY_ENTRY_IMPORT),
            exports_address: address_of(pe::IMAGE_DIRECTORY_ENTRY_EXPORT),
            sections: headers.sections(head, offset).ok()?,
        })
    }

    /// How long the file must be to hold all of its sections.
    fn stated_length(&self) -> u64 {
        let places = self.sections.iter().map(place_of);
        let stored = places.filter(|place| !place.is_empty());
        stored.map(|place| place.end).max().unwrap_or(0)
    }

    /// The part of the file that is kept for the directory at `address`. It lies in one section.
    fn place_around(&self, address: u32) -> Option<Range<u64>> {
        let section = place_of(self.sections.section_containing(address)?);
        let offset = self.offset_of(address)?;
        let reach = u64::from(KEPT_AROUND_DIRECTORY);
        Some(offset.saturating_sub(reach).max(section.start)..(offset + reach).min(section.end))
    }

    /// Reads no more of a file in memory than a stream keeps, so that both give the same.
    fn directory<'f>(&self, file: Kept<'f>, address: u32) -> Option<Directory<'f>> {
        let place = self.place_around(address)?;
        let before = u32::try_from(self.offset_of(address)?.checked_sub(place.start)?).ok()?;
        Some(Directory {
            bytes: file
                .read_bytes_at(place.start, place.end.checked_sub(place.start)?)
                .ok()?,
            start: address.checked_sub(before)?,
            address,
        })
    }

    fn imports_offset(&self) -> Option<u64> {
        self.offset_of(self.imports_address?)
    }

    fn offset_of(&self, relative_address: u32) -> Option<u64> {
        let (offset, _) = self.sections.pe_file_range_at(relative_address)?;
        Some(offset.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::testing::{describe, registration_record, with_links, zeroed};
    use gpuport_core::{Cpu, ErrorKind, Host, Os, Toolkit};
    use object::pod;

    const IMAGE_BASE: u64 = 0x1_8000_0000;
    // The image has one section, which starts with the import table.
    const SECTION_OFFSET: u32 = 0x400;
    const SECTION_ADDRESS: u32 = 0x1000;

    fn image(section_name: &[u8; 8], contents: &[u8]) -> Vec<u8> {
        let dos = ImageDosHeader {
            e_magic: pe::IMAGE_DOS_SIGNATURE.into(),
            e_lfanew: (size_of::<ImageDosHeader>() as u32).into(),
            ..zeroed()
        };
        let mut directories: [pe::ImageDataDirectory; 2] = zeroed();
        directories[pe::IMAGE_DIRECTORY_ENTRY_IMPORT] = pe::ImageDataDirectory {
            virtual_address: SECTION_ADDRESS.into(),
            size: (contents.len() as u32).into(),
        };
        let optional_size = size_of::<pe::ImageOptionalHeader64>() + size_of_val(&directories);

        let mut nt: ImageNtHeaders64 = zeroed();
        nt.signature = pe::IMAGE_NT_SIGNATURE.into();
        nt.file_header.machine = pe::IMAGE_FILE_MACHINE_ARM64.into();
        nt.file_header.number_of_sections = 1.into();
        nt.file_header.size_of_optional_header = (optional_size as u16).into();
        nt.optional_header.magic = pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC.into();
        nt.optional_header.image_base = IMAGE_BASE.into();
        nt.optional_header.number_of_rva_and_sizes = (directories.len() as u32).into();

        let section = ImageSectionHeader {
            name: *section_name,
            virtual_address: SECTION_ADDRESS.into(),
            virtual_size: (contents.len() as u32).into(),
            pointer_to_raw_data: SECTION_OFFSET.into(),
            size_of_raw_data: (contents.len() as u32).into(),
            ..zeroed()
        };

        let headers = [
            pod::bytes_of(&dos),
            pod::bytes_of(&nt),
            pod::bytes_of(&directories),
            pod::bytes_of(&section),
        ];
        let mut file = headers.concat();
        file.resize(SECTION_OFFSET as usize, 0);
        file.extend_from_slice(contents);
        file
    }

    #[test]
    fn the_headers_give_the_platform_and_the_sections() {
        let binary = describe(&image(b".nv_fatb", &[0; 32]), &Wanted::default()).unwrap();
        let windows_on_arm = Host::new(Some(Os::Windows), Some(Cpu::Aarch64));
        assert_eq!(binary.host, windows_on_arm);
        assert_eq!(binary.sections, [(0x400..0x420, ".nv_fatb".into())]);
        assert_eq!(binary.damage, None);
    }

    #[test]
    fn a_file_that_ends_inside_a_section_is_cut_short() {
        let mut file = image(b".nv_fatb", &[0; 32]);
        file.pop();
        let damage = describe(&file, &Wanted::default()).unwrap().damage;
        assert_eq!(damage.unwrap().kind(), ErrorKind::Truncated);
    }

    #[test]
    fn imports_are_read_up_to_the_empty_descriptor() {
        let names = "KERNEL32.dll\0cudart64_12.dll\0amdhip64_6.dll\0";
        let names_address = SECTION_ADDRESS + size_of::<[ImageImportDescriptor; 4]>() as u32;
        let import = |name| ImageImportDescriptor {
            name: (names_address + names.find(name).unwrap() as u32).into(),
            ..zeroed()
        };
        let table = [import("KERNEL"), import("cuda"), zeroed(), import("amd")];
        let contents = [pod::bytes_of(&table), names.as_bytes()].concat();

        let binary = describe(&image(b".rdata\0\0", &contents), &Wanted::default()).unwrap();
        assert_eq!(binary.runtimes, [Runtime::Cuda(Toolkit::any_of(12))]);
    }

    #[test]
    fn a_pointer_counts_from_the_base_of_the_image() {
        let record = registration_record(2, IMAGE_BASE + u64::from(SECTION_ADDRESS) + 24);
        let file = image(b".nvFatBi", &[record, vec![0; 16]].concat());

        let linked = describe(&file, &with_links()).unwrap().linked;
        assert_eq!(linked, [u64::from(SECTION_OFFSET) + 24]);
    }
}
