//! Why a module does not load, and what would fix it.

use super::cause::{Cause, Lack};
use super::code::{DriverError, ReasonCode};
use super::cuda_cause::CudaCause;
use super::explanation::Explanation;
use super::remedy::Remedy;
use crate::model::driver::Driver;

/// One reason why a module fails, or why that is not known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reason {
    cause: Cause,
    explanation: Explanation,
    message: String,
    fix: Option<String>,
}

impl Reason {
    pub(super) fn new(cause: impl Into<Cause>) -> Self {
        let cause = cause.into();
        let explanation = cause.explain();

        let message = match &explanation.detail {
            Some(detail) => format!("{}; {detail}", explanation.summary),
            None => explanation.summary.clone(),
        };
        let fix = match (&explanation.machine_fix, &explanation.build_fix) {
            (Some(on_machine), Some(in_build)) => Some(format!("{on_machine}, or {in_build}")),
            (on_machine, in_build) => on_machine.as_ref().or(in_build.as_ref()).cloned(),
        };
        Self {
            cause,
            explanation,
            message,
            fix,
        }
    }

    /// The stable name.
    pub fn code(&self) -> ReasonCode {
        self.explanation.code
    }

    /// The target, capability, extension or instruction that it is about.
    pub fn subject(&self) -> Option<&str> {
        self.explanation.subject.as_deref()
    }

    /// The id of the rule that it rests on, where a specification has one: a Vulkan VUID.
    pub fn rule(&self) -> Option<&'static str> {
        self.explanation.rule
    }

    /// The reason in words.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The message without what it says of the driver at hand, so that it is the same for every
    /// driver that has the problem.
    pub fn summary(&self) -> &str {
        &self.explanation.summary
    }

    /// What would fix it.
    pub fn fix(&self) -> Option<&str> {
        self.fix.as_deref()
    }

    /// The part of the [fix](Self::fix) that is open to someone who cannot rebuild the code.
    pub(super) fn machine_fix(&self) -> Option<&str> {
        self.explanation.machine_fix.as_deref()
    }

    /// Whether it makes the module fail, rather than leaving the outcome unknown.
    pub fn is_certain(&self) -> bool {
        self.explanation.is_certain
    }

    pub(super) fn driver_error(&self) -> Option<DriverError> {
        if self.is_certain() {
            self.explanation.error
        } else {
            None
        }
    }

    /// A driver with which this reason goes away.
    pub(super) fn better_driver(&self) -> Option<Driver> {
        self.explanation.better_driver
    }

    pub(super) fn lack(&self) -> Option<Lack> {
        self.cause.lack()
    }

    pub(super) fn is_missing_target(&self) -> bool {
        self.cause.is_missing_target()
    }

    pub(super) fn is_pruned(&self) -> bool {
        matches!(self.cause, Cause::Pruned(_))
    }

    /// The change to the file with which this reason may go away, if it needs no rebuild.
    #[doc(hidden)]
    pub fn remedy(&self) -> Option<Remedy> {
        Remedy::of(&self.cause)
    }

    /// Whether it shows only that the module was built for other hardware.
    pub(super) fn is_for_other_hardware(&self) -> bool {
        match self.code() {
            // With JIT forced there is code for the GPU, and the driver was told to ignore it.
            ReasonCode::NoCompatibleImage => {
                !matches!(self.cause, Cause::Cuda(CudaCause::JitForcedWithoutPtx(_)))
                    && !self.is_pruned()
            }
            ReasonCode::CapabilityMissing | ReasonCode::ExtensionMissing => true,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{fat_binary, judge, ptx};

    #[test]
    fn the_words_name_the_driver_and_both_fixes() {
        let verdict = judge(fat_binary([ptx("sm_80", "8.3")]), "l4@535");
        let reason = &verdict.reasons()[0];

        assert_eq!(reason.summary(), "PTX 8.3 needs driver 545.23.06");
        assert_eq!(
            reason.message(),
            "PTX 8.3 needs driver 545.23.06; 535 compiles up to 8.2"
        );
        let fix = reason.fix().unwrap();
        assert!(
            fix.starts_with("use driver 545.23.06 or later, or build with -gencode"),
            "{fix}"
        );
    }

    #[test]
    fn no_driver_is_advised_that_has_dropped_the_gpu() {
        let verdict = judge(fat_binary([ptx("sm_70", "9.1")]), "v100@580");
        let reason = &verdict.reasons()[0];

        assert!(
            reason
                .message()
                .ends_with("no driver after 580 supports this GPU")
        );
        assert!(reason.fix().unwrap().starts_with("build with"));
        assert_eq!(reason.better_driver(), None);
    }
}
