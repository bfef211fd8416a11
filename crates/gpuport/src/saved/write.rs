//! Writes a saved statement.

use gpuport_core::{Error, Statement};
use std::io::{self, BufWriter, Write};

/// Saves a statement, which a [`Reader`](crate::Reader) then takes in place of its inputs.
///
/// ```
/// let reader = gpuport::Reader::new();
/// let ptx = b".version 8.0 .target sm_80 .address_size 64 .entry k() { ret; }";
/// let mut saved = Vec::new();
/// gpuport::save(&reader.read_bytes("k.ptx", ptx), &mut saved)?;
///
/// let statement = reader.read_bytes("k.gpuport.json", &saved);
/// assert!(statement.check(&"h100".parse()?).loads());
/// # Ok::<(), gpuport::Error>(())
/// ```
pub fn save(statement: &Statement, out: impl Write) -> Result<(), Error> {
    let mut out = BufWriter::new(out);
    serde_json::to_writer(&mut out, statement).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}
