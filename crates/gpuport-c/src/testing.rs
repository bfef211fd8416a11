//! What the unit tests share.

use crate::arguments::text;
use crate::error::{Error, gpuport_error_message};

/// The message as C would see it.
pub(crate) fn message_of(error: Option<Box<Error>>) -> String {
    // SAFETY: the message is a string that lasts as long as `error`.
    let message = unsafe { text(gpuport_error_message(error.as_deref())) };
    message.unwrap().into_owned()
}
