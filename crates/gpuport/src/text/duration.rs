//! Lengths of time, as people type and read them.

use gpuport_core::{Error, ErrorKind};
use std::time::Duration;

/// Reads a time with its unit, such as `500ms`, `30s`, `1.5m` or `1h 30m`.
pub fn parse_duration(text: &str) -> Result<Duration, Error> {
    humantime::parse_duration(text).map_err(|_| {
        let text = text.escape_debug();
        let message = format!("`{text}` is not a time with a unit, such as 500ms, 30s or 5m");
        Error::new(ErrorKind::InvalidValue, message)
    })
}

/// A time to about two digits, as suits an estimate: `20 ms`, `1.4 s`, `45 s`, `15 min`, `2.5 h`.
pub fn rounded_duration(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    match seconds {
        ..0.1 => format!("{:.0} ms", seconds * 1000.0),
        ..9.95 => format!("{seconds:.1} s"),
        ..100.0 => format!("{seconds:.0} s"),
        ..6000.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_has_a_unit_and_may_have_a_fraction() {
        assert_eq!(parse_duration("1ms"), Ok(Duration::from_millis(1)));
        assert_eq!(parse_duration("1.5m"), Ok(Duration::from_secs(90)));
        assert_eq!(parse_duration("2 min"), Ok(Duration::from_secs(120)));
        assert!(parse_duration("30").unwrap_err().message().contains("unit"));
    }

    #[test]
    fn each_range_has_its_own_unit() {
        let rounded = |millis| rounded_duration(Duration::from_millis(millis));
        assert_eq!(rounded(21), "21 ms");
        assert_eq!(rounded(1_440), "1.4 s");
        assert_eq!(rounded(9_990), "10 s");
        assert_eq!(rounded(890_000), "15 min");
        assert_eq!(rounded(9_000_000), "2.5 h");
    }
}
