//! Counts and sizes in words.

use gpuport::{JitCost, rounded_duration};
use std::fmt::Display;
use std::time::Duration;

/// `1,234,567`
pub(crate) fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    let mut text = String::with_capacity(digits.len() + digits.len() / 3);
    for (index, digit) in digits.char_indices() {
        let digits_left = digits.len() - index;
        if index > 0 && digits_left.is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 module` or `2,000 modules`
pub(crate) fn counted<N>(count: N, noun: &str) -> String
where
    N: Display + PartialEq + From<u8>,
{
    let ending = if count == N::from(1) { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(count))
}

/// `about 15 min`
pub(crate) fn about(time: Duration) -> String {
    format!("about {}", rounded_duration(time))
}

/// `about 15 min`, or `0.8 s to 20 min` if much of that is unlikely to be spent.
pub(crate) fn jit_time(cost: JitCost) -> String {
    if !is_mostly_on_demand(cost) {
        return about(cost.time);
    }
    let likely = rounded_duration(cost.likely_time());
    format!("{likely} to {}", rounded_duration(cost.time))
}

pub(crate) fn is_mostly_on_demand(cost: JitCost) -> bool {
    cost.likely_time() < cost.time / 2
}

/// `932 B` or `11.8 kB`
pub(crate) fn bytes(size: u64) -> String {
    if size < 1000 {
        return format!("{size} B");
    }
    let mut amount = size as f64 / 1000.0;
    for unit in ["kB", "MB", "GB"] {
        if amount < 1000.0 {
            return format!("{amount:.1} {unit}");
        }
        amount /= 1000.0;
    }
    format!("{amount:.1} TB")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_grouped_in_threes_from_the_right() {
        assert_eq!(grouped(999), "999");
        assert_eq!(grouped(1_234_567), "1,234,567");
    }

    #[test]
    fn only_one_is_singular() {
        assert_eq!(counted(0, "file"), "0 files");
        assert_eq!(counted(1, "file"), "1 file");
    }

    #[test]
    fn sizes_count_in_thousands() {
        assert_eq!(bytes(999), "999 B");
        assert_eq!(bytes(1000), "1.0 kB");
        assert_eq!(bytes(2_500_000_000), "2.5 GB");
        assert_eq!(bytes(10_u64.pow(15)), "1000.0 TB");
    }
}
