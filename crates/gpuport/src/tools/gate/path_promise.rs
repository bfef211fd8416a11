//! A promise for some files only.

use super::glob::PathGlob;
use super::promise::Promise;
use gpuport_core::{Error, ErrorKind};
use std::str::FromStr;

/// The targets of the files that match a glob, written `GLOB=LIST`.
///
/// The glob (`*`, `?`) matches a whole path or its end.
#[derive(Clone, Debug)]
pub struct PathPromise {
    pub(super) paths: PathGlob,
    pub(super) promise: Promise,
}

impl PathPromise {
    /// Promises these targets for the files that match `glob`.
    pub fn new(glob: &str, promise: Promise) -> Self {
        Self {
            paths: PathGlob::new(glob),
            promise,
        }
    }
}

/// The error's offset is that of the word that is not understood.
impl FromStr for PathPromise {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // A list can hold `=` itself, as in `-arch=sm_90`, so the first one ends the glob.
        let parts = text.split_once('=');
        let Some((glob, list)) = parts.filter(|(glob, _)| !glob.trim().is_empty()) else {
            let message = "expected a glob, `=` and a list of targets, such as `_hopper.so=9.0a`";
            return Err(Error::new(ErrorKind::InvalidValue, message).at(0));
        };

        let list_offset = (text.len() - list.len()) as u64;
        let promise = list.parse().map_err(|error: Error| error.at(list_offset))?;
        Ok(Self::new(glob, promise))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_may_hold_an_equals_sign() {
        let entry: PathPromise = "k.so=-arch=sm_90".parse().unwrap();
        assert!(entry.paths.matches("lib/k.so"));
        assert_eq!(entry.promise, "9.0+PTX".parse().unwrap());
    }

    #[test]
    fn both_halves_are_needed() {
        for text in ["9.0a", "=9.0a", "k.so="] {
            assert!(text.parse::<PathPromise>().is_err(), "{text}");
        }
    }

    #[test]
    fn an_error_points_into_the_list() {
        let error = "k.so=8.0 8.5".parse::<PathPromise>().unwrap_err();
        assert_eq!(error.offset(), Some(9));
    }
}
