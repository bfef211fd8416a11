//! Follows the lengths of the units in `.debug_info`, which ptxas reads in a debug build.

use crate::ast::Values;
use crate::grammar::scan::integer_value;

/// Where the data so far ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Units {
    /// This many bytes before the end of a unit. The next starts with its length, as a `.b32`.
    Within(u64),
    /// Beyond the end of a unit, in the middle of a line; or a length was no number.
    Overrun,
    /// A length was the distance between two labels.
    Unfollowed,
}

impl Units {
    pub(super) const START: Self = Self::Within(0);

    /// After one more line of the section.
    pub(super) fn after(self, element_type: &str, values: &Values<'_>) -> Self {
        let size = match element_type {
            "b8" | "byte" => 1,
            "b16" => 2,
            "b32" | "4byte" => 4,
            _ => 8,
        };
        match self {
            Self::START if size == 4 && values.text().contains('-') => Self::Unfollowed,
            Self::START if size == 4 => {
                integer_value(values.text()).map_or(Self::Overrun, Self::Within)
            }
            Self::Within(left) => {
                let bytes = size * values.text().split(',').count() as u64;
                left.checked_sub(bytes).map_or(Self::Overrun, Self::Within)
            }
            Self::Overrun | Self::Unfollowed => self,
        }
    }

    /// Whether the section may end here.
    pub(super) fn may_end(self) -> bool {
        matches!(self, Self::START | Self::Unfollowed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn may_end_after(lines: &[&str]) -> bool {
        let mut units = Units::START;
        for line in lines {
            let (element_type, values) = line.split_once(' ').unwrap();
            units = units.after(element_type, &Values::parse(values).unwrap());
        }
        units.may_end()
    }

    #[test]
    fn each_unit_is_as_long_as_it_says() {
        assert!(may_end_after(&["b32 2", "b8 1, 2", "b32 8", "b64 a"]));
        assert!(!may_end_after(&["b32 3", "b8 1, 2"]));
        assert!(!may_end_after(&["b32 1", "b8 1, 2"]));
    }

    #[test]
    fn a_length_between_labels_is_not_followed() {
        assert!(may_end_after(&["b32 end-start", "b8 1"]));
    }
}
