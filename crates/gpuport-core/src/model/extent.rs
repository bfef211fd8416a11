//! A size together with how certain it is.

use std::fmt;

/// A size that a module states, or suggests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Extent {
    /// It is this.
    Fixed(u64),
    /// It is this unless specialization constants change it.
    Default(u64),
    /// It is this or less.
    AtMost(u64),
    /// It could not be worked out.
    Unknown,
}

impl Extent {
    /// The number, however certain it is.
    #[inline]
    pub fn value(self) -> Option<u64> {
        match self {
            Self::Fixed(value) | Self::Default(value) | Self::AtMost(value) => Some(value),
            Self::Unknown => None,
        }
    }

    /// Combines two sizes into one that is as uncertain as the less certain of them.
    #[must_use]
    pub fn combine(self, other: Self, operation: impl FnOnce(u64, u64) -> u64) -> Self {
        let (Some(left), Some(right)) = (self.value(), other.value()) else {
            return Self::Unknown;
        };

        let value = operation(left, right);
        match (self, other) {
            (Self::Default(_), _) | (_, Self::Default(_)) => Self::Default(value),
            (Self::AtMost(_), _) | (_, Self::AtMost(_)) => Self::AtMost(value),
            _ => Self::Fixed(value),
        }
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(value) => write!(f, "{value}"),
            Self::Default(value) => write!(f, "{value} by default"),
            Self::AtMost(value) => write!(f, "at most {value}"),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Extent::{AtMost, Default, Fixed, Unknown};

    #[test]
    fn a_sum_is_as_uncertain_as_its_less_certain_term() {
        let add = u64::saturating_add;

        assert_eq!(Fixed(1).combine(Fixed(2), add), Fixed(3));
        assert_eq!(Fixed(1).combine(AtMost(2), add), AtMost(3));
        assert_eq!(AtMost(1).combine(Default(2), add), Default(3));
        assert_eq!(Default(1).combine(Unknown, add), Unknown);
    }
}
