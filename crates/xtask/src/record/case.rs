//! What gpuport predicts for a module, what the driver answers, and whether they agree.

use crate::cuda_driver::Request;
use gpuport::{DriverError, Environment, ModuleVerdict, Outcome, Reader, Statement};
use gpuport_core::member_path;
use std::collections::BTreeMap;
use std::fmt;

const SUCCESS: &str = "CUDA_SUCCESS";

/// One module to load.
pub(super) struct Case {
    pub(super) request: Request,
    prediction: Prediction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Prediction {
    Loads,
    Refused(DriverError),
    /// Any other outcome, for which gpuport names no error.
    Other(Outcome),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Answer {
    /// The name of the driver's result.
    Returned(String),
    /// The load killed the process; this says how.
    Crashed(String),
}

/// A reader that decodes every image that the driver may choose.
pub(super) fn deep_reader(environment: &Environment) -> Reader {
    Reader::new().with_deep(std::slice::from_ref(environment))
}

/// A case for each module that can be cut out of a file on disk.
pub(super) fn cases(statement: &Statement, environment: &Environment) -> Vec<Case> {
    let mut cases = Vec::new();
    for file in statement.check(environment).files() {
        let path = file.file().path();
        if member_path::on_disk(path) != path {
            continue;
        }
        for judged in file.modules().filter(|each| each.module.is_complete()) {
            cases.push(Case {
                request: Request {
                    path: path.to_owned(),
                    offset: judged.module.offset(),
                    size: judged.module.size(),
                },
                prediction: Prediction::from_verdict(judged.verdict),
            });
        }
    }
    cases
}

/// Prints each difference, and how often each pair occurred. Returns the number of differences.
pub(super) fn report(title: &str, cases: &[Case], answers: &[Answer]) -> usize {
    let mut counts = BTreeMap::new();
    let mut differences = 0;
    for (case, answer) in cases.iter().zip(answers) {
        let prediction = case.prediction;
        *counts.entry((prediction, answer)).or_insert(0_usize) += 1;
        if !prediction.allows(answer) {
            differences += 1;
            let Request { path, offset, .. } = &case.request;
            println!("{path} at {offset}: gpuport says {prediction}, the driver {answer}");
        }
    }

    println!("{title}: {} loads, {differences} differences", cases.len());
    for ((prediction, answer), count) in counts {
        println!("  {count:>6}  gpuport {prediction}, the driver {answer}");
    }
    differences
}

impl Prediction {
    fn from_verdict(verdict: &ModuleVerdict) -> Self {
        match (verdict.outcome(), verdict.driver_error()) {
            (Outcome::Loads, _) => Self::Loads,
            (_, Some(error)) => Self::Refused(error),
            (outcome, None) => Self::Other(outcome),
        }
    }

    fn allows(self, answer: &Answer) -> bool {
        match (self, answer) {
            (Self::Loads, Answer::Returned(result)) => result == SUCCESS,
            (Self::Refused(error), Answer::Returned(result)) => result == error.as_str(),
            // The module does not load, either way.
            (Self::Refused(_), Answer::Crashed(_)) => true,
            // gpuport names no error where the driver's varies, as for too much shared memory.
            (Self::Other(Outcome::Fails), Answer::Returned(result)) => result != SUCCESS,
            (Self::Other(Outcome::Unknown), _) => true,
            _ => false,
        }
    }
}

impl fmt::Display for Prediction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Loads => SUCCESS,
            Self::Refused(error) => error.as_str(),
            Self::Other(outcome) => outcome.as_str(),
        })
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(text) | Self::Crashed(text) => f.write_str(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn returned(result: &str) -> Answer {
        Answer::Returned(result.into())
    }

    fn crashed() -> Answer {
        Answer::Crashed("signal: 11 (SIGSEGV)".into())
    }

    #[test]
    fn loads_allows_only_success() {
        assert!(Prediction::Loads.allows(&returned("CUDA_SUCCESS")));
        assert!(!Prediction::Loads.allows(&returned("CUDA_ERROR_INVALID_PTX")));
        assert!(!Prediction::Loads.allows(&crashed()));
    }

    #[test]
    fn a_refusal_allows_its_own_error_or_a_crash() {
        let refused = Prediction::Refused(DriverError::NoBinaryForGpu);
        assert!(refused.allows(&returned("CUDA_ERROR_NO_BINARY_FOR_GPU")));
        assert!(refused.allows(&crashed()));
        assert!(!refused.allows(&returned("CUDA_ERROR_INVALID_PTX")));
        assert!(!refused.allows(&returned("CUDA_SUCCESS")));
    }

    #[test]
    fn a_failure_without_a_named_error_allows_any_error_but_not_success() {
        let fails = Prediction::Other(Outcome::Fails);
        assert!(fails.allows(&returned("CUDA_ERROR_INVALID_PTX")));
        assert!(!fails.allows(&returned("CUDA_SUCCESS")));
    }

    #[test]
    fn unknown_allows_anything() {
        let unknown = Prediction::Other(Outcome::Unknown);
        assert!(unknown.allows(&returned("CUDA_ERROR_INVALID_PTX")));
        assert!(unknown.allows(&returned("CUDA_SUCCESS")));
    }
}
