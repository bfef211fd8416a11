//! The strings that the library hands out.

use crate::error::Error;
use std::ffi::{CString, c_char};
use std::io;

/// A string with what `write` writes.
pub(crate) fn written(
    write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
) -> Result<CString, Error> {
    let mut bytes = Vec::new();
    write(&mut bytes).map_err(gpuport::Error::from)?;
    // Reports escape control characters, so there is no NUL.
    CString::new(bytes).map_err(|error| Error::new(&error.to_string()))
}

/// Gives C the string to own, or null.
pub(crate) fn hand_over(string: Option<CString>) -> *mut c_char {
    string.map_or(std::ptr::null_mut(), CString::into_raw)
}

/// Frees a `char *` that this library returned. Do not use free(), and do not change the string's
/// length first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuport_string_free(string: *mut c_char) {
    if !string.is_null() {
        // SAFETY: it came from `hand_over`, and the header forbids any use after this one.
        drop(unsafe { CString::from_raw(string) });
    }
}

/// The version of the library, such as "0.1.0". It is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn gpuport_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
