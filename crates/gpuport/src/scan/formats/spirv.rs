//! SPIR-V modules, as files and within other data.

use crate::read::work::Work;
use crate::scan::draft::Draft;
use crate::scan::image::stored::Stored;
use crate::scan::scanner::{Scanner, Shown};
use gpuport_core::{Container, Depth, Error, Image, Limits, Requirement};
use gpuport_spirv::Module;

/// A module's first word, in either byte order.
pub(in crate::scan) const MAGIC: u32 = 0x0723_0203;
/// The header and the first instruction's first word, which tell a module from chance.
const HEAD: u64 = 24;
/// The first word of an `OpFunction`: opcode 54, in an instruction of five words.
const OP_FUNCTION: u32 = 5 << 16 | 54;

/// SPIR-V has no label, so a module is parsed whole as soon as it is found.
pub(super) fn image(bytes: &[u8], limits: Limits) -> Result<Image, Error> {
    let requirement = Module::unwalked(bytes)?.with_limits(limits).requirement()?;
    let image = Image::new(Requirement::Spirv(requirement.into()), bytes.len() as u64);
    Ok(image.with_depth(Depth::Full))
}

/// Reads the whole input as one module if it starts as one, and says whether it did.
pub(in crate::scan) fn try_read_file(scanner: &mut Scanner<'_, '_>) -> bool {
    if !Module::has_magic(scanner.input.get(0, HEAD)) {
        return false;
    }
    let context = scanner.context();
    let just_too_large = scanner.largest_image().saturating_add(1);
    let bytes = scanner.input.get(0, just_too_large);

    let held = context.check_held(bytes.len() as u64);
    match held.and_then(|()| image(bytes, context.options.limits)) {
        Ok(image) => record(scanner, 0, image),
        // These are left to the search.
        Err(_) if are_modules_end_to_end(bytes) => return false,
        Err(error) => scanner.inventory.gaps.add(error.at(0)),
    }
    true
}

fn are_modules_end_to_end(bytes: &[u8]) -> bool {
    Module::is_start(bytes)
        && find_end(bytes, Shown::All).is_some_and(|end| Module::is_start(&bytes[end..]))
}

pub(super) fn find_end(bytes: &[u8], shown: Shown) -> Option<usize> {
    Module::measure(bytes, shown == Shown::All)
}

pub(in crate::scan) fn probe(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<u64> {
    if !Module::is_start(scanner.input.get(at, HEAD)) {
        return None;
    }
    let length = match scanner.measure(at, Work::SCANNED_BYTE, find_end) {
        Ok(length) => length,
        Err(error) => {
            scanner.inventory.gaps.add(error);
            return None;
        }
    };

    let limits = scanner.context().options.limits;
    let bytes = scanner.input.get(at, length);
    match image(bytes, limits) {
        Ok(image) => {
            scanner.keep_symbols();
            record(scanner, at, image);
            Some(at + length)
        }
        Err(error) => {
            scanner.inventory.count_wasted(length);
            // Drivers and tools hold the first words of modules as templates, without functions.
            if scanner.host.is_none() || has_function(bytes) {
                scanner.inventory.gaps.add(error.placed_at(at));
            }
            None
        }
    }
}

fn has_function(bytes: &[u8]) -> bool {
    let (words, _) = bytes.as_chunks();
    words.contains(&OP_FUNCTION.to_le_bytes())
}

fn record(scanner: &mut Scanner<'_, '_>, at: u64, image: Image) {
    let stored = Stored::uncompressed(at, image.size());
    let mut draft = Draft::new(Container::Bare, at);
    draft.add(&mut scanner.inventory, &mut scanner.input, image, stored);
    draft.finish(&mut scanner.inventory, at + stored.size);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::corpus_file;

    #[test]
    fn a_compiled_shader_has_a_function_and_its_first_words_have_none() {
        let shader = corpus_file("spirv/atomics.spv");
        assert!(has_function(&shader));
        assert!(!has_function(&shader[..HEAD as usize]));
    }

    #[test]
    fn two_modules_are_told_from_one() {
        let shader = corpus_file("spirv/atomics.spv");
        assert!(are_modules_end_to_end(&shader.repeat(2)));
        assert!(!are_modules_end_to_end(&shader));
    }
}
