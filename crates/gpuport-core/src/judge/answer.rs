//! Whether a device has something, as far as its description tells.

use crate::model::device::{Coverage, Device};

/// Ordered so that the greatest of several answers says whether any of them holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Answer {
    No,
    Unknown,
    Yes,
}

/// Why a device cannot be counted on to have something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Absence {
    /// Its description shows that it does not have it.
    Certain,
    /// A version or profile does not guarantee it.
    NotPromised,
    /// The description of a real device does not say.
    NotMentioned,
}

impl Absence {
    /// For something that the description does not settle.
    pub(super) fn uncertain_on(device: &Device) -> Self {
        match device.coverage() {
            Coverage::Promise => Self::NotPromised,
            Coverage::Complete | Coverage::Lossy => Self::NotMentioned,
        }
    }
}

impl Answer {
    /// Yes if any is yes, and no if all are no.
    pub(super) fn any(answers: impl IntoIterator<Item = Self>) -> Self {
        answers.into_iter().max().unwrap_or(Self::No)
    }

    /// For something that the description states. What a version or profile states is only a
    /// minimum, so there it is never no.
    pub(super) fn as_stated(holds: bool, device: &Device) -> Self {
        if holds {
            Self::Yes
        } else if device.coverage() == Coverage::Promise {
            Self::Unknown
        } else {
            Self::No
        }
    }

    pub(super) fn has_extension(device: &Device, name: &str) -> Self {
        if device.lists_extension(name) {
            Self::Yes
        } else if device.coverage() == Coverage::Complete {
            Self::No
        } else {
            Self::Unknown
        }
    }

    /// `None` for yes.
    pub(super) fn absence(self, device: &Device) -> Option<Absence> {
        match self {
            Self::Yes => None,
            Self::No => Some(Absence::Certain),
            Self::Unknown => Some(Absence::uncertain_on(device)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Answer::{No, Unknown, Yes};
    use super::*;

    fn device(coverage: Coverage) -> Device {
        Device::new_opencl("", Vec::new(), coverage)
    }

    #[test]
    fn one_yes_is_enough_and_one_unknown_prevents_a_no() {
        assert_eq!(Answer::any([No, Yes, Unknown]), Yes);
        assert_eq!(Answer::any([No, Unknown]), Unknown);
        assert_eq!(Answer::any([No, No]), No);
        assert_eq!(Answer::any([]), No);
    }

    #[test]
    fn a_promise_never_says_no() {
        assert_eq!(Answer::as_stated(false, &device(Coverage::Lossy)), No);
        assert_eq!(
            Answer::as_stated(false, &device(Coverage::Promise)),
            Unknown
        );
    }

    #[test]
    fn only_a_complete_report_rules_out_an_extension_that_it_does_not_list() {
        let answer = |coverage| Answer::has_extension(&device(coverage), "cl_khr_fp16");

        assert_eq!(answer(Coverage::Complete), No);
        assert_eq!(answer(Coverage::Lossy), Unknown);
        assert_eq!(answer(Coverage::Promise), Unknown);
    }
}
