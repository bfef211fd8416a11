//! Errors, and the guard that turns a panic into one.

use std::any::Any;
use std::ffi::{CString, c_char};
use std::panic::{self, AssertUnwindSafe};

/// Why a call failed.
#[derive(Debug)]
pub struct Error {
    message: CString,
}

impl Error {
    pub(crate) fn new(message: &str) -> Self {
        let without_nul = message.replace('\0', "\\0");
        Self {
            message: CString::new(without_nul).unwrap_or_default(),
        }
    }

    fn of_panic(payload: &(dyn Any + Send)) -> Self {
        let literal = payload.downcast_ref::<&str>().copied();
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let cause = literal.or(formatted).unwrap_or("no message");
        Self::new(&format!("a bug in gpuport stopped this call: {cause}"))
    }
}

impl From<gpuport::Error> for Error {
    fn from(error: gpuport::Error) -> Self {
        Self::new(&error.to_string())
    }
}

/// Runs the body of an exported function. A failure or a panic gives `None`, and is stored in
/// `slot` unless that is null or holds an earlier error.
pub(crate) fn guard<T>(
    slot: Option<&mut Option<Box<Error>>>,
    body: impl FnOnce() -> Result<T, Error>,
) -> Option<T> {
    // No call changes a handle, so a panic cannot leave one half changed.
    let error = match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(error)) => error,
        Err(payload) => Error::of_panic(&*payload),
    };
    if let Some(slot) = slot {
        slot.get_or_insert(Box::new(error));
    }
    None
}

/// The message, for people. It lasts as long as the error, and is "" if `error` is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_error_message(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

/// Frees an error.
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_error_free(error: Option<Box<Error>>) {
    drop(error);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::message_of;

    /// A panic that left this function would abort the tests.
    extern "C" fn element(index: usize, error: Option<&mut Option<Box<Error>>>) -> i32 {
        guard(error, || Ok([7][index])).unwrap_or(-1)
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let mut error = None;
        assert_eq!(element(1, Some(&mut error)), -1);

        let expected = "a bug in gpuport stopped this call: index out of bounds";
        assert!(message_of(error).starts_with(expected));
    }

    #[test]
    fn a_panic_is_caught_even_if_no_error_is_wanted() {
        assert_eq!(element(1, None), -1);
    }

    #[test]
    fn success_stores_no_error() {
        let mut error = None;
        assert_eq!(element(0, Some(&mut error)), 7);
        assert_eq!(message_of(error), "");
    }

    #[test]
    fn the_first_error_is_kept() {
        let mut error = None;
        guard::<()>(Some(&mut error), || Err(Error::new("first")));
        guard::<()>(Some(&mut error), || Err(Error::new("second")));
        assert_eq!(message_of(error), "first");
    }

    #[test]
    fn a_nul_does_not_cut_a_message_short() {
        assert_eq!(message_of(Some(Box::new(Error::new("a\0b")))), r"a\0b");
    }
}
