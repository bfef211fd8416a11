//! A user's additions to the catalog.

use crate::text::decode_text;
use gpuport_core::{Catalog, Error};

/// Reads a catalog file, in any encoding that [`decode_text`] takes; see
/// [`Catalog::with_additions`]. An error's offset is into the decoded text.
pub fn read_catalog(bytes: &[u8]) -> Result<&'static Catalog, Error> {
    Catalog::with_additions(&decode_text(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_by_notepad_reads_as_a_clean_one_does() {
        let text = "\u{feff}[[product]]\r\nnames = \"Lab Card\"\r\nchip = \"sm_89\"\r\n";
        let utf_16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();

        for bytes in [text.as_bytes(), &utf_16] {
            let gpu = read_catalog(bytes).unwrap().gpu("lab card").unwrap();
            assert_eq!(gpu.to_string(), "sm_89");
        }
    }
}
