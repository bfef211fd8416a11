//! Decoding text files, whichever way an editor or a shell saved them.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark.
///
/// Bytes of any other encoding become U+FFFD.
pub fn decode_text(bytes: &[u8]) -> String {
    let encoding = encoding_of(bytes);

    // `echo >> file` leaves one byte after the last UTF-16 unit, which is no part of the text.
    let stray_bytes = if encoding == UTF_8 {
        0
    } else {
        bytes.len() % 2
    };
    let bytes = &bytes[..bytes.len() - stray_bytes];

    let (text, _had_errors) = encoding.decode_with_bom_removal(bytes);
    text.into_owned()
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return marked;
    }

    // Settings and JSON start with ASCII, each character of which has a zero byte in UTF-16.
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Has characters of one, two and four UTF-8 bytes; the last is a surrogate pair in UTF-16.
    const TEXT: &str = "name = \"\u{b5}\u{1f680}\"\r\n";

    fn with_mark(text: &str) -> String {
        format!("\u{feff}{text}")
    }

    fn little_endian(text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    fn big_endian(text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    }

    #[test]
    fn a_byte_order_mark_chooses_the_encoding_and_is_dropped() {
        let marked = with_mark(TEXT);
        assert_eq!(decode_text(marked.as_bytes()), TEXT);
        assert_eq!(decode_text(&little_endian(&marked)), TEXT);
        assert_eq!(decode_text(&big_endian(&marked)), TEXT);
    }

    #[test]
    fn text_without_a_mark_is_recognised_by_its_start() {
        assert_eq!(decode_text(TEXT.as_bytes()), TEXT);
        assert_eq!(decode_text(&little_endian(TEXT)), TEXT);
        assert_eq!(decode_text(&big_endian(TEXT)), TEXT);
    }

    #[test]
    fn a_byte_appended_to_utf_16_is_ignored() {
        let mut bytes = little_endian(&with_mark(TEXT));
        bytes.push(b'\n');
        assert_eq!(decode_text(&bytes), TEXT);
    }

    #[test]
    fn latin_1_becomes_replacement_characters() {
        assert_eq!(decode_text(b"5 \xb5s"), "5 \u{fffd}s");
    }

    #[test]
    fn an_empty_file_is_empty_text() {
        assert_eq!(decode_text(b""), "");
        assert_eq!(decode_text(&little_endian(&with_mark(""))), "");
    }
}
