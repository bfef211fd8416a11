//! Parsers for the cells that several tables have.

use crate::error::Error;
use crate::model::amd_target::{AmdTarget, Gfx};
use crate::model::cuda_target::{CudaTarget, Sm, Suffix};
use crate::model::driver::Driver;
use crate::model::target::Api;
use crate::words::split_at_byte;

pub(super) fn sm(text: &str) -> Result<Sm, Error> {
    let target: CudaTarget = text.parse()?;
    if target.suffix() != Suffix::Plain {
        return Err(Error::invalid_value(
            text,
            "a GPU such as sm_90, with no suffix",
        ));
    }
    Ok(target.sm())
}

pub(super) fn gfx(text: &str) -> Result<Gfx, Error> {
    text.parse().map(AmdTarget::processor)
}

pub(super) fn nvidia_driver(text: &str) -> Result<Driver, Error> {
    match Driver::from_version(text) {
        Ok(driver) if driver.api() == Api::Cuda => Ok(driver),
        _ => Err(Error::invalid_value(
            text,
            "an NVIDIA driver such as 580 or 580.95.05",
        )),
    }
}

/// The items of a list that is separated by commas.
pub(super) fn list(text: &'static str) -> impl Iterator<Item = &'static str> {
    split_at_byte(text, b',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_that_was_pasted_may_have_no_break_spaces() {
        assert_eq!(Vec::from_iter(list("N100,\u{a0}N200")), ["N100", "N200"]);
    }
}
