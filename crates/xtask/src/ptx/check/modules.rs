//! Checks on real modules that printing and renaming keep the machine code, and that advised
//! headers compile.

use crate::ptx::ptxas::Ptxas;
use crate::shell::{entries, fetched, root};
use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use gpuport::extract::Extractor;
use gpuport::filter::Filter;
use gpuport::{CudaTarget, ImageKind, Origin, Reader};
use gpuport_ptx::ast::Statement;
use gpuport_ptx::{Arena, Header, Source};
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection};
use rayon::prelude::*;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

const LIBRARIES: [&str; 6] = [
    "cublas",
    "cufft",
    "cusparse",
    "nccl",
    "curand-arm",
    "torchvision-new",
];
const MODULES_OF_EACH_LIBRARY: usize = 8;
/// Smaller modules are mostly empty, and larger ones take ptxas too long.
const MODULE_BYTES: Range<u64> = 5_000..150_000;
/// The other sections of a cubin hold the PTX's own line numbers and text, which printing changes.
const CODE_SECTIONS: [&str; 3] = [".text.", ".nv.constant", ".nv.global"];

/// Gives the number of modules that failed.
pub(super) fn compare(ptxas: &Ptxas, random: &mut Rng) -> Result<usize> {
    let mut paths = entries(&root().join("corpus/ptx"))?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "ptx"));

    let folder = tempfile::tempdir()?;
    for library in LIBRARIES {
        let modules = extract_modules(library, folder.path())?;
        paths.extend(random.choose_multiple(modules, MODULES_OF_EACH_LIBRARY));
    }

    let results: Vec<Result<()>> = paths.par_iter().map(|path| check(ptxas, path)).collect();
    let mut wrong = 0;
    for (path, result) in paths.iter().zip(results) {
        if let Err(problem) = result {
            eprintln!("{}: {problem:#}", path.display());
            wrong += 1;
        }
    }
    println!(
        "{} modules printed, renamed and lowered: {wrong} wrong",
        paths.len()
    );
    Ok(wrong)
}

/// Writes a library's PTX into the folder, and gives the files of a useful size.
fn extract_modules(library: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    let input = fetched(&format!("unpacked/{library}"))?;
    let extractor = Extractor::new(folder, Filter::default().with_kinds(&[ImageKind::Ptx]))?;
    let (_statement, written) = extractor.extract(&Reader::new(), Origin::Path(&input))?;

    let mut paths = Vec::new();
    for module in written {
        if module
            .result
            .is_ok_and(|bytes| MODULE_BYTES.contains(&bytes))
        {
            paths.push(module.output);
        }
    }
    Ok(paths)
}

fn check(ptxas: &Ptxas, path: &Path) -> Result<()> {
    let text = fs::read_to_string(path)?;
    let source = Source::new(text.as_bytes());
    let target = source.header()?.target;

    let original = compile(ptxas, &text, target)?;
    let printed = compile(ptxas, &source.tree().to_string(), target).context("as printed")?;
    ensure!(
        machine_code(&original)? == machine_code(&printed)?,
        "the printed tree gives other machine code"
    );

    let renamed = compile(ptxas, &with_other_names(&source)?, target).context("as renamed")?;
    // In a debug build, the names decide which registers ptxas picks.
    ensure!(
        source.header()?.debug || machine_code(&original)? == machine_code(&renamed)?,
        "the renamed tree gives other machine code"
    );

    let analysis = source.analyze();
    for advice in [analysis.lowest_version(), analysis.lowest_header()] {
        let Some(header) = advice else {
            bail!("no lowest header: {:?}", analysis.requirement()?.faults);
        };
        compile(ptxas, &with_header(&source, header), target)
            .with_context(|| format!("as PTX {} for {}", header.version, header.target))?;
    }
    Ok(())
}

fn compile(ptxas: &Ptxas, text: &str, target: CudaTarget) -> Result<Vec<u8>> {
    let assembly = ptxas.assemble(text, target, &["--compile-only"])?;
    let first_error = assembly.log.lines().next().unwrap_or_default();
    assembly
        .cubin
        .with_context(|| format!("refused: {first_error}"))
}

fn machine_code(cubin: &[u8]) -> Result<Vec<&[u8]>> {
    let mut code = Vec::new();
    for section in ElfFile64::<LittleEndian>::parse(cubin)?.sections() {
        let name = section.name()?;
        if CODE_SECTIONS.iter().any(|start| name.starts_with(start)) {
            code.push(section.data()?);
        }
    }
    Ok(code)
}

/// The module's text, comments and all, with a new name for all that its functions declare.
fn with_other_names(source: &Source<'_>) -> Result<String> {
    let arena = Arena::new();
    let renamed = source.tree_with_comments().rename(&arena, |symbol| {
        let is_local = symbol.function.is_some();
        is_local.then(|| format!("other_{}", symbol.name.replace('%', "$")))
    });
    Ok(renamed?.to_string())
}

/// The module's text with another `.version` and `.target`.
fn with_header(source: &Source<'_>, header: Header) -> String {
    let mut tree = source.tree();
    for item in &mut tree.items {
        match &mut item.statement.node {
            Statement::Version(version) => *version = header.version,
            Statement::Target(Some(target), _) => *target = header.target,
            _ => {}
        }
    }
    tree.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_header_keeps_the_options_of_the_target() {
        let source = Source::new(b".version 8.0 .target sm_90, debug");
        let header = Source::new(b".version 7.0 .target sm_80").header().unwrap();
        assert_eq!(
            with_header(&source, header),
            ".version 7.0\n.target sm_80, debug\n"
        );
    }
}
