//! Packs cubins and PTX 8.0 into a fat binary, and writes that to standard output.
//!
//! `cargo run --example pack -- METHOD EFFORT LAYOUT TARGET=FILE...`, as in
//! `zstd low grouped sm_80=a.cubin sm_90=b.ptx`.

use gpuport_core::{Compression, Limits, PtxVersion};
use gpuport_fatbin::compression::Effort;
use gpuport_fatbin::{FatBinary, StoredEntry};
use std::error::Error;
use std::io::Write;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [method, effort, layout, files @ ..] = &arguments[..] else {
        return Err(
            "usage: pack none|lz4|zstd low|medium|high plain|grouped TARGET=FILE...".into(),
        );
    };
    let method: Compression = method.parse()?;
    let effort = match effort.as_str() {
        "high" => Effort::High,
        "medium" => Effort::Medium,
        _ => Effort::Low,
    };

    let mut images = Vec::new();
    for file in files {
        let (target, path) = file.split_once('=').ok_or("expected TARGET=FILE")?;
        let contents = std::fs::read(path)?;
        images.push(if path.ends_with(".ptx") {
            StoredEntry::ptx(target.parse()?, PtxVersion::new(8, 0), &contents)?
        } else {
            StoredEntry::cubin(target.parse()?, &contents)?
        });
    }

    let mut binary = FatBinary::new();
    if layout == "grouped" {
        binary.push(StoredEntry::group(&images, method, effort)?);
    } else {
        for image in images {
            binary.push(image.with_compression(method, effort, &Limits::default())?);
        }
    }
    Ok(std::io::stdout().write_all(&binary.to_bytes())?)
}
