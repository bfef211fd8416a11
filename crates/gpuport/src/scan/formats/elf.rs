//! ELF files that no container holds. Most are host code, and are passed over.

use super::cubin;
#[cfg(feature = "offload")]
use super::offload::code_object;
use crate::scan::scanner::Scanner;
use object::LittleEndian;
use object::elf::{FileHeader64, SectionHeader64};

/// GPU code is always 64-bit and little-endian.
pub(in crate::scan) const MAGIC: &[u8] = b"\x7fELF\x02\x01";

pub(in crate::scan) fn probe(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<u64> {
    let head = scanner.input.get(at, cubin::HEAD as u64);
    // Within other data, a header alone can be a tool's template for the files that it writes.
    if at != 0 && !has_section_table(head) {
        return None;
    }

    #[cfg(feature = "offload")]
    if gpuport_offload::CodeObject::is_start(head) {
        return Some(code_object::read(scanner, at));
    }
    if !gpuport_cubin::Header::is_start(head) {
        return None;
    }
    let header = gpuport_cubin::Header::parse(head);
    Some(cubin::read_uncompressed(scanner, at, header))
}

fn has_section_table(head: &[u8]) -> bool {
    type Header = FileHeader64<LittleEndian>;
    let Ok((header, _)) = object::pod::from_bytes::<Header>(head) else {
        return false;
    };
    let entry_size = usize::from(header.e_shentsize.get(LittleEndian));
    entry_size == size_of::<SectionHeader64<LittleEndian>>()
        && header.e_shnum.get(LittleEndian) != 0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::corpus_file;

    #[test]
    fn a_header_that_counts_no_sections_is_a_template() {
        let mut cubin = corpus_file("driver/files/cubin-sm_90-cuda12.4.cubin");
        assert!(has_section_table(&cubin));

        let (header, _) =
            object::pod::from_bytes_mut::<FileHeader64<LittleEndian>>(&mut cubin).unwrap();
        header.e_shnum.set(LittleEndian, 0);
        assert!(!has_section_table(&cubin));
    }
}
