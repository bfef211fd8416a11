//! Turns the pointers that C passes into references, or into an error that names the argument.

use crate::error::Error;
use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::path::Path;
use std::slice;

pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Result<T, Error> {
    argument.ok_or_else(|| Error::new(&format!("the argument `{name}` is NULL")))
}

/// # Safety
///
/// `start` is null, or a string with a NUL at its end that stays as it is for `'a`.
pub(crate) unsafe fn c_string<'a>(start: *const c_char) -> Option<&'a CStr> {
    if start.is_null() {
        return None;
    }
    // SAFETY: it is not null, and the caller promises the rest.
    Some(unsafe { CStr::from_ptr(start) })
}

/// As [`c_string`], with U+FFFD in place of what is not UTF-8.
pub(crate) unsafe fn text<'a>(start: *const c_char) -> Option<Cow<'a, str>> {
    // SAFETY: the caller makes the same promise.
    unsafe { c_string(start) }.map(CStr::to_string_lossy)
}

/// # Safety
///
/// `start` is null, or the first of `length` items that stay as they are for `'a`.
pub(crate) unsafe fn array<'a, T>(
    start: *const T,
    length: usize,
    name: &str,
) -> Result<&'a [T], Error> {
    // An empty array often has no address, as with an empty std::vector.
    if length == 0 {
        return Ok(&[]);
    }
    // This is what becomes of a -1 from a failed read() or ftell().
    if length > isize::MAX.unsigned_abs() / size_of::<T>() {
        let message = format!("the argument `{name}` cannot have a length of {length}");
        return Err(Error::new(&message));
    }
    let start = required((!start.is_null()).then_some(start), name)?;

    // SAFETY: it is not null and not too long, and the caller promises the rest.
    Ok(unsafe { slice::from_raw_parts(start, length) })
}

/// A path is any bytes.
#[cfg(unix)]
pub(crate) fn to_path(path: &CStr) -> Result<&Path, Error> {
    use std::os::unix::ffi::OsStrExt;
    Ok(Path::new(std::ffi::OsStr::from_bytes(path.to_bytes())))
}

/// A path is UTF-8.
#[cfg(not(unix))]
pub(crate) fn to_path(path: &CStr) -> Result<&Path, Error> {
    let text = path
        .to_str()
        .map_err(|_| Error::new("the path is not UTF-8"))?;
    Ok(Path::new(text))
}
