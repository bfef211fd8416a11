//! How many registers one block of threads may use.

use super::cells;
use super::lazy::parse_rows;
use super::table::{Row, data_file};
use crate::error::Error;
use crate::model::cuda_target::Sm;
use std::sync::LazyLock;

const USUAL_REGISTERS: u32 = 65_536;

struct Exception {
    sm: Sm,
    registers: u32,
}

static EXCEPTIONS: LazyLock<Vec<Exception>> =
    LazyLock::new(|| parse_rows(data_file!("block-registers.tsv"), exception));

fn exception(row: &Row) -> Result<Exception, Error> {
    Ok(Exception {
        sm: row.required_with("chip", cells::sm)?,
        registers: row.required("registers")?,
    })
}

/// For a GPU from Kepler on.
pub(crate) fn registers_of_block(sm: Sm) -> u32 {
    let exception = EXCEPTIONS.iter().find(|exception| exception.sm == sm);
    exception.map_or(USUAL_REGISTERS, |exception| exception.registers)
}
