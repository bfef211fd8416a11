//! ROCm's kpack archives, and the references to them that libraries are left with.
//!
//! **Not part of the public API:** this module may change in any release.
//!
//! An archive is a [`KpackHeader`], its code objects, and a table of contents in MessagePack. The
//! code objects lie back to back, either as they are or each in a zstd frame after its length.

use crate::layout::KpackHeader;
use gpuport_core::{AmdTarget, Error, ErrorKind};
use serde::Deserialize;
use std::collections::BTreeMap;
use zerocopy::FromBytes;

/// The section that holds a library's [`Reference`], in ELF and in PE.
pub const REFERENCE_SECTIONS: [&str; 2] = [".rocm_kpack_ref", ".kpackrf"];
/// The runtime reads no more of a reference.
pub const MAX_REFERENCE_SIZE: u64 = 64 << 10;
/// A table of contents takes about 60 bytes for each code object.
pub const MAX_CONTENTS_SIZE: u64 = 16 << 20;
/// What the runtime replaces with the GPU's target in a search path.
pub const TARGET_PLACEHOLDER: &str = "@GFXARCH@";

const VERSION: u32 = 1;
/// Real tables nest four deep.
const MAX_DEPTH: usize = 16;
const MAX_SEARCH_PATHS: usize = 64;

/// Where the table of contents of the archive that `start` begins is.
pub fn contents_offset(start: &[u8]) -> Result<u64, Error> {
    let header = KpackHeader::ref_from_prefix(start).map(|(header, _)| header);
    // Text can start with the letters of the magic, but has no zeros after them.
    let is_header = |header: &&KpackHeader| {
        header.magic == KpackHeader::MAGIC && header.version.get() <= u8::MAX.into()
    };
    let Some(header) = header.ok().filter(is_header) else {
        return Err(Error::new(ErrorKind::WrongFormat, "not a kpack archive").placed_at(0));
    };

    let version = header.version.get();
    if version != VERSION {
        let message = format!("a kpack archive of version {version}, which gpuport does not know");
        return Err(Error::new(ErrorKind::Unsupported, message).placed_at(0));
    }
    Ok(header.contents_offset.get())
}

/// One module of one library, with its code for each target in the archive.
#[derive(Debug, PartialEq, Eq)]
pub struct PackedModule<'a> {
    /// The [name](Reference::library) under which the library asks for it.
    pub library: &'a str,
    /// Its position among the library's modules.
    pub index: u32,
    /// Its code objects. HIP takes nothing else from an archive.
    pub images: Vec<PackedImage>,
}

/// One code object in an archive.
#[derive(Debug, PartialEq, Eq)]
pub struct PackedImage {
    /// What the runtime chooses it by.
    pub target: AmdTarget,
    /// Its position among the archive's code objects.
    pub ordinal: u32,
}

#[derive(Deserialize)]
struct Contents<'a> {
    /// By `library#index`, and then by target.
    #[serde(borrow)]
    toc: BTreeMap<&'a str, BTreeMap<&'a str, Item>>,
}

#[derive(Deserialize)]
struct Item {
    ordinal: u32,
}

/// Reads an archive's table of contents.
pub fn contents(table: &[u8]) -> Result<Vec<PackedModule<'_>>, Error> {
    let contents: Contents = decode(table, "kpack archive")?;

    let mut modules = Vec::new();
    for (key, items) in contents.toc {
        let numbered = key.rsplit_once('#');
        let numbered = numbered.and_then(|(library, index)| Some((library, index.parse().ok()?)));
        let (library, index) = numbered.unwrap_or((key, 0));

        let images = items.into_iter().filter_map(|(target, item)| {
            Some(PackedImage {
                target: target.parse().ok()?,
                ordinal: item.ordinal,
            })
        });
        modules.push(PackedModule {
            library,
            index,
            images: images.collect(),
        });
    }
    Ok(modules)
}

/// What stands in a library for the code that was moved out of it.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Reference {
    /// The library's name in an archive's table of contents.
    #[serde(rename = "kernel_name")]
    pub library: String,
    /// The archives, from the library's folder. A path may hold [`TARGET_PLACEHOLDER`].
    #[serde(rename = "kpack_search_paths")]
    pub search_paths: Vec<String>,
}

impl Reference {
    /// Reads the bytes of one of the [`REFERENCE_SECTIONS`].
    pub fn parse(section: &[u8]) -> Result<Self, Error> {
        let length = section.len().min(MAX_REFERENCE_SIZE as usize);
        let reference: Self = decode(&section[..length], "kpack reference")?;
        if !(1..=MAX_SEARCH_PATHS).contains(&reference.search_paths.len()) {
            let message = "damaged kpack reference: it names no archive, or too many";
            return Err(Error::new(ErrorKind::Damaged, message));
        }
        Ok(reference)
    }
}

fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8], what: &str) -> Result<T, Error> {
    let mut decoder = rmp_serde::Deserializer::from_read_ref(bytes);
    decoder.set_max_depth(MAX_DEPTH);
    // The decoder's own message may quote any amount of the input.
    T::deserialize(&mut decoder).map_err(|_| {
        let message = format!("damaged {what}: its table cannot be decoded");
        Error::new(ErrorKind::Damaged, message)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assemble::{kpack_archive, kpack_reference};

    fn table(archive: &[u8]) -> &[u8] {
        &archive[contents_offset(archive).unwrap() as usize..]
    }

    #[test]
    fn a_key_is_a_library_and_the_index_of_its_module() {
        let archive = kpack_archive(&[("a.so#1", "gfx942", b""), ("b.so", "gfx90a", b"")]);
        let modules = contents(table(&archive)).unwrap();

        assert_eq!((modules[0].library, modules[0].index), ("a.so", 1));
        assert_eq!((modules[1].library, modules[1].index), ("b.so", 0));
        assert_eq!(modules[1].images[0].target.to_string(), "gfx90a");
        assert_eq!(modules[1].images[0].ordinal, 1);
    }

    #[test]
    fn a_table_cut_anywhere_is_damaged() {
        let archive = kpack_archive(&[("a.so#0", "gfx942", b"")]);
        let table = table(&archive);
        for cut in 0..table.len() {
            assert!(contents(&table[..cut]).is_err(), "at {cut}");
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        const MAP_OF_ONE: u8 = 0x81;
        const KEY_X: [u8; 2] = [0xa1, b'x'];
        let nested = [MAP_OF_ONE, KEY_X[0], KEY_X[1]].repeat(100_000);
        assert_eq!(contents(&nested).unwrap_err().kind(), ErrorKind::Damaged);
    }

    #[test]
    fn text_is_no_archive_and_a_later_version_is_unsupported() {
        let error = contents_offset(b"KPAK is the magic of an archive").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WrongFormat);

        let mut later = kpack_archive(&[]);
        KpackHeader::mut_from_prefix(&mut later).unwrap().0.version = 2.into();
        assert_eq!(
            contents_offset(&later).unwrap_err().kind(),
            ErrorKind::Unsupported
        );
    }

    #[test]
    fn a_reference_may_be_padded_but_must_name_an_archive() {
        let padded = [kpack_reference("a.so", &["a.kpack"]), vec![0; 100]].concat();
        assert_eq!(Reference::parse(&padded).unwrap().search_paths, ["a.kpack"]);
        assert!(Reference::parse(&kpack_reference("a.so", &[])).is_err());
    }
}
