//! Reading a number of bytes with a unit.

use gpuport_core::{Error, ErrorKind};

/// Reads a number of bytes such as `4096`, `1.5GB` or `64 MiB`.
///
/// `K`, `M`, `G` and `T` count in thousands, or in 1024s when an `i` follows. The `B` is optional,
/// and case and underscores do not matter.
pub fn parse_size(text: &str) -> Result<u64, Error> {
    bytes_in(text).ok_or_else(|| {
        let text = text.escape_debug();
        let message = format!("`{text}` is not a size such as 500MB or 2GiB");
        Error::new(ErrorKind::InvalidValue, message)
    })
}

fn bytes_in(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase().replace('_', "");
    let unit_start = text.find(char::is_alphabetic).unwrap_or(text.len());
    let (number, unit) = text.split_at(unit_start);

    let number: f64 = number.trim().parse().ok()?;
    if number < 0.0 {
        return None;
    }

    // The cast saturates, so a size too large to count is as good as no limit.
    let bytes = number * bytes_per_unit(unit)?;
    Some(bytes.round() as u64)
}

/// The size of a unit that is written in lower case.
fn bytes_per_unit(unit: &str) -> Option<f64> {
    let unit = unit.strip_suffix('b').unwrap_or(unit);
    let base: f64 = if unit.ends_with('i') { 1024.0 } else { 1000.0 };
    let power = match unit.strip_suffix('i').unwrap_or(unit) {
        "" => 0,
        "k" => 1,
        "m" => 2,
        "g" => 3,
        "t" => 4,
        _ => return None,
    };
    Some(base.powi(power))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_number_counts_bytes() {
        assert_eq!(parse_size("0"), Ok(0));
        assert_eq!(parse_size("4096"), Ok(4096));
        assert_eq!(parse_size("4096B"), Ok(4096));
    }

    #[test]
    fn decimal_units_count_in_thousands() {
        assert_eq!(parse_size("2kB"), Ok(2_000));
        assert_eq!(parse_size("2MB"), Ok(2_000_000));
        assert_eq!(parse_size("2GB"), Ok(2_000_000_000));
        assert_eq!(parse_size("2TB"), Ok(2_000_000_000_000));
    }

    #[test]
    fn binary_units_count_in_1024s() {
        assert_eq!(parse_size("2KiB"), Ok(2 << 10));
        assert_eq!(parse_size("2MiB"), Ok(2 << 20));
        assert_eq!(parse_size("2GiB"), Ok(2 << 30));
        assert_eq!(parse_size("2TiB"), Ok(2 << 40));
    }

    #[test]
    fn the_b_is_optional() {
        assert_eq!(parse_size("2G"), Ok(2_000_000_000));
        assert_eq!(parse_size("2Gi"), Ok(2 << 30));
    }

    #[test]
    fn case_spaces_and_underscores_do_not_matter() {
        assert_eq!(parse_size(" 64 mib\n"), Ok(64 << 20));
        assert_eq!(parse_size("1_000_000"), Ok(1_000_000));
    }

    #[test]
    fn a_fraction_is_rounded_to_whole_bytes() {
        assert_eq!(parse_size("1.5GB"), Ok(1_500_000_000));
        assert_eq!(parse_size(".5KiB"), Ok(512));
        assert_eq!(parse_size("0.7KiB"), Ok(717));
    }

    #[test]
    fn a_size_too_large_to_count_is_the_largest() {
        assert_eq!(parse_size("99999999999TiB"), Ok(u64::MAX));
    }

    #[test]
    fn anything_else_is_an_invalid_value() {
        for text in ["", "MB", "-1", "1,5GB", "1e6", "1PB", "1 G B", "inf", "NaN"] {
            let kind = parse_size(text).map_err(|error| error.kind());
            assert_eq!(kind, Err(ErrorKind::InvalidValue), "{text:?}");
        }
    }

    #[test]
    fn the_error_quotes_the_text_with_control_characters_escaped() {
        let error = parse_size("big\n").unwrap_err();
        assert_eq!(
            error.message(),
            r"`big\n` is not a size such as 500MB or 2GiB"
        );
    }
}
