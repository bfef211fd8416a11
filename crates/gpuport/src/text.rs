//! Text as people save and type it.

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark. Bytes of any other encoding become U+FFFD.
pub fn decode_text(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(
            &bytes
                .as_chunks()
                .0
                .iter()
                .map(|&pair| unit(pair))
                .collect::<Vec<_>>(),
        )
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=127, 0, 1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=127, 0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into(),
    }
}

/// Reads a number of bytes such as `4096`, `1.5GB` or `64 MiB`. `K`, `M`, `G` and `T` alone count in thousands.
pub fn parse_size(text: &str) -> Result<u64, crate::Error> {
    let lower = text.trim().to_ascii_lowercase().replace('_', "");
    let (number, unit) = lower.split_at(
        lower
            .find(|c: char| c.is_alphabetic())
            .unwrap_or(lower.len()),
    );
    let unit = unit.strip_suffix('b').unwrap_or(unit);
    let (prefix, base) = unit
        .strip_suffix('i')
        .map_or((unit, 1000_f64), |prefix| (prefix, 1024.0));
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|known| *known == prefix);
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|number| *number >= 0.0)
        .zip(power);
    bytes
        .map(|(number, power)| (number * base.powi(power as i32)).round() as u64)
        .ok_or_else(|| {
            crate::Error::new(
                crate::ErrorKind::InvalidValue,
                format!(
                    "`{}` is not a size such as 500MB or 2GiB",
                    text.escape_debug()
                ),
            )
        })
}

/// A C++ kernel name as people read it; any other name as it is.
pub fn demangle(name: &str) -> std::borrow::Cow<'_, str> {
    /// Back-references let a short name expand exponentially.
    struct Bounded(String);
    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            (self.0.len() < 16 << 10)
                .then(|| self.0.push_str(text))
                .ok_or(std::fmt::Error)
        }
    }
    let symbol = name
        .starts_with("_Z")
        .then(|| cpp_demangle::Symbol::new(name.as_bytes()).ok())
        .flatten();
    let mut text = Bounded(String::new());
    let options = cpp_demangle::DemangleOptions::new().no_return_type();
    match symbol.map(|symbol| symbol.structured_demangle(&mut text, &options)) {
        Some(Ok(())) => text.0.into(),
        _ => name.into(),
    }
}
