//! Opens a saved statement, if this caller and this build can use one.

#[cfg(feature = "serde")]
use super::parse::parse;
use crate::read::context::Context;
use crate::source::input::Input;
use gpuport_core::{Error, ErrorKind, Statement};

pub(crate) fn open(context: Context<'_>, input: Input<'_>) -> Result<Statement, Error> {
    if context.options.needs_code || context.visitor.is_some() {
        return Err(Error::new(
            ErrorKind::WrongFormat,
            "it is a saved statement, which does not hold the code itself; \
             name the file that it was made from",
        ));
    }
    parse(context, input)
}

#[cfg(not(feature = "serde"))]
fn parse(_: Context<'_>, _: Input<'_>) -> Result<Statement, Error> {
    let message = "a saved statement, and gpuport was built without its `serde` feature";
    Err(Error::new(ErrorKind::Unsupported, message))
}
