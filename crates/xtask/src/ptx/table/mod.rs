//! Derives `gpuport-ptx`'s table of requirements from ptxas.

mod entries;
mod files;
mod gates;
mod references;

use super::ptxas::Ptxas;
use crate::shell::root;
use anyhow::Result;
use std::fs;

pub(crate) fn generate() -> Result<()> {
    let ptxas = Ptxas::find()?;
    let table = entries::derive(&ptxas)?;
    eprintln!("{} forms in the table", table.len());

    let folder = root().join("crates/gpuport-ptx/data");
    for file in files::render(&table, &ptxas.headers, &ptxas.release) {
        fs::write(folder.join(file.name), file.text)?;
    }
    Ok(())
}
