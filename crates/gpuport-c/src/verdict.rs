//! Judging a statement in an environment.

use crate::arguments::required;
use crate::environment::Environment;
use crate::error::{Error, guard};
use crate::statement::Statement;
use crate::strings::{hand_over, written};
use gpuport::PackageStatus;
use gpuport_report::{CheckReport, Colour, Inputs, Report};
use std::ffi::c_char;
use std::sync::Arc;

/// Whether an input will run. Later releases may add values; take those as unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum Status {
    /// A fact is missing, or a part that could matter could not be read.
    Unknown = 0,
    /// All that is meant for this GPU loads.
    Ready = 1,
    /// Its general code loads, but a part of it is not built for this GPU.
    Limited = 2,
    /// Its general code is not built for this GPU, or something meant for this GPU does not load.
    Broken = 3,
    /// It is built for another vendor's GPUs, or has no GPU code.
    NotApplicable = 4,
}

impl From<PackageStatus> for Status {
    fn from(status: PackageStatus) -> Self {
        match status {
            PackageStatus::Ready => Self::Ready,
            PackageStatus::Limited => Self::Limited,
            PackageStatus::Broken => Self::Broken,
            PackageStatus::NotApplicable => Self::NotApplicable,
            _ => Self::Unknown,
        }
    }
}

/// Whether a statement will run in an environment and, if not, why. It may outlive both.
#[derive(Debug)]
pub struct Verdict {
    status: Status,
    inputs: Arc<Inputs>,
    environment: Environment,
}

impl Verdict {
    /// Most callers want only the status, so the report is made on request.
    fn report(&self) -> CheckReport<'_> {
        CheckReport::new(&self.inputs, &self.environment.list)
    }
}

/// Judges a statement in an environment.
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_check(
    statement: Option<&Statement>,
    environment: Option<&Environment>,
    error: Option<&mut Option<Box<Error>>>,
) -> Option<Box<Verdict>> {
    guard(error, || {
        let inputs = &required(statement, "statement")?.inputs;
        let environment = required(environment, "environment")?;

        let assessment = inputs.statement().assess(environment.gpu());
        Ok(Box::new(Verdict {
            status: assessment.status().into(),
            inputs: Arc::clone(inputs),
            environment: environment.clone(),
        }))
    })
}

/// The worst status of the input's packages. It is GPUPORT_STATUS_UNKNOWN if `verdict` is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_verdict_status(verdict: Option<&Verdict>) -> Status {
    verdict.map_or(Status::Unknown, |verdict| verdict.status)
}

/// The text that `gpuport check` prints, without colours. Its wording may change.
///
/// Free it with gpuport_string_free().
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_verdict_text(
    verdict: Option<&Verdict>,
    error: Option<&mut Option<Box<Error>>>,
) -> *mut c_char {
    hand_over(guard(error, || {
        let report = required(verdict, "verdict")?.report();
        written(|out| report.write_text(out, Colour::Off))
    }))
}

/// The document that `gpuport check --json` prints. It only ever gains fields and values.
///
/// Free it with gpuport_string_free().
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_verdict_json(
    verdict: Option<&Verdict>,
    error: Option<&mut Option<Box<Error>>>,
) -> *mut c_char {
    hand_over(guard(error, || {
        let report = required(verdict, "verdict")?.report();
        written(|out| report.write_json(out))
    }))
}

/// Frees a verdict.
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_verdict_free(verdict: Option<Box<Verdict>>) {
    drop(verdict);
}
