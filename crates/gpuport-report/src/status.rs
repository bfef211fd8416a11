//! How a command ended.

use gpuport::PackageStatus;

/// How a command ended. Statuses are ordered by rank: of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Status {
    /// It loads, or passes.
    Success,
    /// A fact is missing, or there is no GPU code to judge.
    Unknown,
    /// It fails, a gate does not pass, or a GPU was lost.
    Failure,
    /// The request was wrong, or something that was needed could not be read or written.
    Error,
}

impl Status {
    /// The exit status of the `gpuport` program.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failure => 1,
            Self::Error => 2,
            Self::Unknown => 3,
        }
    }

    pub(crate) fn of_packages(status: PackageStatus) -> Self {
        match status {
            PackageStatus::Ready => Self::Success,
            PackageStatus::Limited | PackageStatus::Broken => Self::Failure,
            _ => Self::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_outranks_a_doubt_although_its_code_is_lower() {
        assert_eq!(Status::Unknown.max(Status::Failure).exit_code(), 1);
    }

    #[test]
    fn an_error_outranks_a_failure() {
        assert_eq!(Status::Failure.max(Status::Error).exit_code(), 2);
    }

    #[test]
    fn nothing_to_judge_is_not_a_success() {
        assert_eq!(
            Status::of_packages(PackageStatus::NotApplicable),
            Status::Unknown
        );
    }
}
