//! PE images and COFF objects.

use super::{HEAD, HostBinary, Kind, Wanted, linked_modules};
use crate::source::input::Remains;
use crate::{Cpu, Error, ErrorKind, Host, Os};
use object::pe::{
    self, AnonObjectHeaderBigobj, ImageDosHeader, ImageFileHeader, ImageNtHeaders32,
    ImageNtHeaders64,
};
use object::read::coff::{CoffHeader, SectionTable};
use object::read::pe::{ImageNtHeaders, ImageOptionalHeader};
use object::{FileKind, LittleEndian as LE, ReadRef};
use std::ops::Range;

/// An object's section names follow its symbols, at its end.
const KEPT_SYMBOLS: u64 = 32 << 20;
const KEPT_DATA: u64 = 4 << 20;
const IMPORT_SIZE: u64 = 20;

struct Image<'a> {
    machine: pe::Machine,
    base: u64,
    sections: SectionTable<'a>,
    imports: Option<u64>,
}

impl<'a> Image<'a> {
    fn parse(head: &'a [u8]) -> Option<Self> {
        Self::parse_as::<ImageNtHeaders64>(head)
            .or_else(|| Self::parse_as::<ImageNtHeaders32>(head))
    }

    fn parse_as<Pe: ImageNtHeaders>(head: &'a [u8]) -> Option<Self> {
        let mut offset = ImageDosHeader::parse(head).ok()?.nt_headers_offset().into();
        let (headers, directories) = Pe::parse(head, &mut offset).ok()?;
        let (machine, base) = (
            headers.file_header().machine.get(LE),
            headers.optional_header().image_base(),
        );
        let mut image = Self {
            machine,
            base,
            sections: headers.sections(head, offset).ok()?,
            imports: None,
        };
        let imports = directories.get(pe::IMAGE_DIRECTORY_ENTRY_IMPORT);
        image.imports =
            imports.and_then(|directory| image.offset_of(directory.virtual_address.get(LE).into()));
        Some(image)
    }

    fn offset_of(&self, relative_address: u64) -> Option<u64> {
        Some(
            self.sections
                .pe_file_range_at(relative_address.try_into().ok()?)?
                .0
                .into(),
        )
    }

    fn sections(&self) -> impl Iterator<Item = (Range<u64>, &'a [u8])> {
        self.sections
            .iter()
            .map(|section| (range(section.pe_file_range()), section.raw_name()))
    }
}

fn range((start, size): (u32, u32)) -> Range<u64> {
    start.into()..u64::from(start) + u64::from(size)
}

pub(super) fn plan(head: &[u8]) -> Option<(Kind, Vec<Range<u64>>)> {
    let symbols = match FileKind::parse(head).ok()? {
        FileKind::Pe32 | FileKind::Pe64 => {
            let image = Image::parse(head)?;
            let data = image
                .sections()
                .filter(|(_, name)| matches!(*name, b".data" | b".nvFatBi"))
                .take(2);
            let data = data.map(|(range, _)| range.start..range.end.min(range.start + KEPT_DATA));
            return Some((
                Kind::Pe,
                [0].into_iter()
                    .chain(image.imports)
                    .map(|at| at..at + HEAD)
                    .chain(data)
                    .collect(),
            ));
        }
        // Two bytes are all the magic that an object has, so it must also lack an optional header.
        FileKind::Coff if head.get(16..18) == Some(&[0, 0]) => ImageFileHeader::parse(head, &mut 0)
            .ok()?
            .pointer_to_symbol_table(),
        FileKind::CoffBig => AnonObjectHeaderBigobj::parse(head, &mut 0)
            .ok()?
            .pointer_to_symbol_table(),
        _ => return None,
    };
    Some((
        Kind::Coff,
        vec![
            0..KEPT_DATA,
            symbols.into()..u64::from(symbols) + KEPT_SYMBOLS,
        ],
    ))
}

fn binary_for(machine: pe::Machine) -> HostBinary {
    let cpu = match machine {
        pe::IMAGE_FILE_MACHINE_AMD64 => Cpu::X86_64,
        pe::IMAGE_FILE_MACHINE_ARM64 => Cpu::Aarch64,
        pe::IMAGE_FILE_MACHINE_I386 => Cpu::X86,
        _ => Cpu::Other,
    };
    HostBinary {
        host: Host::new(Some(Os::Windows), Some(cpu)),
        ..HostBinary::default()
    }
}

fn cut_short(binary: &HostBinary, length: u64) -> Option<Error> {
    let ends = binary
        .sections
        .iter()
        .filter(|(range, _)| !range.is_empty())
        .map(|(range, _)| range.end);
    let end = ends.max().filter(|&end| end > length)?;
    Some(
        Error::new(
            ErrorKind::Truncated,
            format!("the file is cut short: its sections end at {end}"),
        )
        .at(length),
    )
}

pub(super) fn describe_image(remains: &Remains<'_>, wanted: &Wanted) -> HostBinary {
    let Some(image) = Image::parse(remains.tail(0)) else {
        return HostBinary::default();
    };
    let mut binary = binary_for(image.machine);
    binary.sections = image
        .sections()
        .map(|(range, name)| (range, String::from_utf8_lossy(name).into()))
        .collect();
    binary.damage = cut_short(&binary, remains.length);
    let names = (0..HEAD / IMPORT_SIZE).map_while(|index| {
        let name = remains.u64_at(image.imports? + index * IMPORT_SIZE + 12)? & u64::from(u32::MAX);
        image.offset_of(name).filter(|_| name != 0)
    });
    binary.runtimes = names.filter_map(|name| remains.runtime_at(name)).collect();
    if let Some((records, _)) = image
        .sections()
        .find(|(_, name)| wanted.links && *name == b".nvFatBi")
    {
        binary.linked = linked_modules(remains, records, |at| {
            image.offset_of(remains.u64_at(at)?.checked_sub(image.base)?)
        });
    }
    binary
}

pub(super) fn describe_object(remains: &Remains<'_>) -> HostBinary {
    let described = match FileKind::parse(remains) {
        Ok(FileKind::CoffBig) => object_as::<AnonObjectHeaderBigobj, _>(remains),
        _ => object_as::<ImageFileHeader, _>(remains),
    };
    described.unwrap_or_default()
}

fn object_as<'a, Coff: CoffHeader, R: ReadRef<'a>>(data: R) -> Option<HostBinary> {
    let mut offset = 0;
    let header = Coff::parse(data, &mut offset).ok()?;
    let (sections, strings) = (
        header.sections(data, offset).ok()?,
        header.symbols(data).ok()?.strings(),
    );
    let named = sections.iter().filter_map(|section| {
        Some((
            range(section.coff_file_range()?),
            String::from_utf8_lossy(section.name(strings).ok()?).into(),
        ))
    });
    Some(HostBinary {
        sections: named.collect(),
        ..binary_for(header.machine())
    })
}
