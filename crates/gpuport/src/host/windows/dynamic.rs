//! Reads what a PE image imports from GPU libraries, and what it exports if it is one.
//!
//! Delay-loaded imports are not read: a program asks for those only if it means to use them.

use crate::host::dynamic::{Dynamic, MAX_GPU_LIBRARIES, MAX_SYMBOLS};
use crate::host::kept::name_at;
use gpuport_core::Symbol;
use gpuport_core::catalog::is_gpu_library;
use object::pe::{ImageExportDirectory, ImageImportDescriptor};
use object::pod::{self, Pod};
use object::read::pe::{ImageNtHeaders, ImageThunkData};
use object::{LittleEndian as LE, U32};

const MAX_NEEDED: usize = 1024;
/// An import's name follows a guess at its position among the exports.
const HINT_SIZE: u32 = 2;

/// The part of an image in which linkers put a directory, with the tables and names that it
/// points at.
#[derive(Clone, Copy)]
pub(super) struct Directory<'a> {
    pub(super) bytes: &'a [u8],
    /// The address of the first of those bytes.
    pub(super) start: u32,
    /// The address of the directory itself.
    pub(super) address: u32,
}

impl<'a> Directory<'a> {
    fn name_at(self, address: u32) -> Option<&'a [u8]> {
        name_at(self.bytes, address.checked_sub(self.start)?)
    }

    /// As many items from `address` on as there are bytes for.
    fn items_at<T: Pod>(self, address: u32) -> Option<&'a [T]> {
        let bytes = self
            .bytes
            .get(address.checked_sub(self.start)? as usize..)?;
        let (items, _) = pod::slice_from_bytes(bytes, bytes.len() / size_of::<T>()).ok()?;
        Some(items)
    }
}

/// `None` if some could not be read.
pub(super) fn read_imports<Pe: ImageNtHeaders>(
    directory: Directory<'_>,
    dynamic: &mut Dynamic,
) -> Option<()> {
    let descriptors: &[ImageImportDescriptor] = directory.items_at(directory.address)?;
    let count = descriptors
        .iter()
        .take(MAX_NEEDED)
        .position(|each| each.name.get(LE) == 0)?;

    let mut room = MAX_SYMBOLS;
    for descriptor in &descriptors[..count] {
        // delvewheel puts the names of a wheel's own copies elsewhere. Those came with the file.
        let library = directory.name_at(descriptor.name.get(LE));
        let library = library.and_then(|name| str::from_utf8(name).ok());
        let Some(library) = library.filter(|name| is_gpu_library(name)) else {
            continue;
        };
        if dynamic.needed.len() == MAX_GPU_LIBRARIES {
            return None;
        }
        let library = dynamic.copy(library.as_bytes());
        let entry = dynamic.needed.entry(library);
        let index = entry.index();
        entry.or_default();

        let thunks = match descriptor.original_first_thunk.get(LE) {
            0 => descriptor.first_thunk.get(LE),
            address => address,
        };
        let thunks: &[Pe::ImageThunkData] = directory.items_at(thunks)?;
        let count = thunks
            .iter()
            .take(room)
            .position(|thunk| thunk.raw() == 0)?;
        room -= count;
        for thunk in thunks[..count].iter().filter(|thunk| !thunk.is_ordinal()) {
            let name = directory.name_at(thunk.address().checked_add(HINT_SIZE)?)?;
            let symbol = Symbol::new(dynamic.copy(name), None);
            dynamic.needed[index].push(symbol);
        }
    }
    Some(())
}

/// `None` if some could not be read.
pub(super) fn exports(directory: Directory<'_>, dynamic: &mut Dynamic) -> Option<Vec<Symbol>> {
    let header: &ImageExportDirectory = directory.items_at(directory.address)?.first()?;
    let count = header.number_of_names.get(LE) as usize;
    if count > MAX_SYMBOLS {
        return None;
    }

    let addresses: &[U32<LE>] = directory.items_at(header.address_of_names.get(LE))?;
    let mut exports = Vec::new();
    for address in addresses.get(..count)? {
        let name = directory.name_at(address.get(LE))?;
        exports.push(Symbol::new(dynamic.copy(name), None));
    }
    Some(exports)
}
