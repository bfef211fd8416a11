//! SPIR-V modules, as files and within other data.

use super::Scan;
use super::draft::{Draft, Stored};
use crate::{Container, Error, Image, Limit, Requirement};
use gpuport_spirv::Module;

pub(super) fn image(bytes: &[u8]) -> Result<Image, Error> {
    Ok(Image::new(
        Requirement::Spirv(Module::parse(bytes)?.requirement()?.into()),
        bytes.len() as u64,
    ))
}

fn record(scan: &mut Scan<'_, '_>, at: u64, image: Image) -> u64 {
    let (mut draft, size) = (Draft::new(Container::Bare, at), image.size());
    draft.add(
        &mut scan.found,
        &mut scan.input,
        image,
        Stored::plain(at, size),
    );
    draft.finish(&mut scan.found, at + size)
}

/// Reads the whole input as one module, if it starts as one.
pub(super) fn file(scan: &mut Scan<'_, '_>) -> bool {
    if !Module::has_magic(scan.input.get(0, 4)) {
        return false;
    }
    let limits = scan.found.context.budget.limits;
    let bytes = scan
        .input
        .get(0, limits.get(Limit::ImageSize).saturating_add(1));
    let are_several =
        || Module::measure(bytes, true).is_some_and(|length| Module::is_start(&bytes[length..]));
    match limits
        .check(Limit::ImageSize, bytes.len() as u64)
        .and_then(|()| image(bytes))
    {
        Ok(image) => _ = record(scan, 0, image),
        // Modules end to end are left to the search.
        Err(_) if Module::is_start(bytes) && are_several() => return false,
        Err(error) => scan.found.gap(error.at(0)),
    }
    true
}

pub(super) fn embedded(scan: &mut Scan<'_, '_>, at: u64) -> Option<u64> {
    if !Module::is_start(scan.input.get(at, 24)) {
        return None;
    }
    let length = scan
        .measure(at, Module::measure)
        .map_err(|error| scan.found.gap(error))
        .ok()?;
    let bytes = scan.input.get(at, length as u64);
    match image(bytes) {
        Ok(image) => {
            if let Some(host) = scan
                .host
                .filter(|_| !std::mem::replace(&mut scan.keeps_symbols, true))
            {
                host.keep_symbols(&mut scan.input);
            }
            Some(record(scan, at, image))
        }
        Err(error) => {
            scan.found.wasted(length);
            // Drivers and tools hold the first words of modules as templates. With a function, it is a real one.
            const FUNCTION: [u8; 4] = 0x0005_0036_u32.to_le_bytes();
            if scan.host.is_none() || bytes.as_chunks().0.contains(&FUNCTION) {
                scan.found
                    .gap(Error::new(error.kind(), error.message()).at(at));
            }
            None
        }
    }
}
