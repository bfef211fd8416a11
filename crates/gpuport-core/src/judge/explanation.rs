//! What a cause means to the user: its code, its words, and what would fix it.

use super::code::{DriverError, ReasonCode};
use crate::model::driver::Driver;

/// All that is derived from a cause. Nothing is ever read back out of its words.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Explanation {
    pub(super) code: ReasonCode,
    /// False if the cause only leaves the outcome unknown.
    pub(super) is_certain: bool,
    pub(super) subject: Option<String>,
    /// The id of the rule in a specification.
    pub(super) rule: Option<&'static str>,
    /// What is wrong, in words that hold on any driver that has the problem.
    pub(super) summary: String,
    /// More about the driver at hand.
    pub(super) detail: Option<String>,
    /// What can be done on the machine, by someone who cannot rebuild the code.
    pub(super) machine_fix: Option<String>,
    /// What the author of the code can do.
    pub(super) build_fix: Option<String>,
    pub(super) error: Option<DriverError>,
    /// A driver with which the cause goes away.
    pub(super) better_driver: Option<Driver>,
}

/// Whether a later driver can be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Upgrade {
    To(Driver),
    /// The driver that would help no longer supports the GPU.
    Impossible {
        last: Driver,
    },
}

impl Explanation {
    /// The module fails.
    pub(super) fn failure(code: ReasonCode, summary: impl Into<String>) -> Self {
        Self {
            code,
            is_certain: true,
            subject: None,
            rule: None,
            summary: summary.into(),
            detail: None,
            machine_fix: None,
            build_fix: None,
            error: None,
            better_driver: None,
        }
    }

    /// Whether the module loads is not known.
    pub(super) fn doubt(code: ReasonCode, summary: impl Into<String>) -> Self {
        Self {
            is_certain: false,
            ..Self::failure(code, summary)
        }
    }

    pub(super) fn about(mut self, subject: impl ToString) -> Self {
        self.subject = Some(subject.to_string());
        self
    }

    /// Records the rule of a specification, and names it at the end of the summary.
    pub(super) fn citing(mut self, rule: &'static str) -> Self {
        self.summary = format!("{} ({rule})", self.summary);
        self.rule = Some(rule);
        self
    }

    pub(super) fn with_detail(mut self, detail: String) -> Self {
        self.detail = Some(detail);
        self
    }

    /// Records the error that the driver returns.
    pub(super) fn seen_as(mut self, error: DriverError) -> Self {
        self.error = Some(error);
        self
    }

    pub(super) fn fixed_on_machine(mut self, fix: impl Into<String>) -> Self {
        self.machine_fix = Some(fix.into());
        self
    }

    pub(super) fn fixed_in_build(mut self, fix: impl Into<String>) -> Self {
        self.build_fix = Some(fix.into());
        self
    }

    pub(super) fn fixed_by_upgrade(mut self, upgrade: Upgrade) -> Self {
        match upgrade {
            Upgrade::To(driver) => {
                self.better_driver = Some(driver);
                self.fixed_on_machine(format!("use {} or later", driver.in_words()))
            }
            Upgrade::Impossible { last } => {
                let later = match last.rocm() {
                    Some(_) => "release after ROCm",
                    None => "driver after",
                };
                self.with_detail(format!("no {later} {last} supports this GPU"))
            }
        }
    }
}
