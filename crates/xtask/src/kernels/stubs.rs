//! Compares the kernels that gpuport calls stubs with nvdisasm's listing of them.

use super::images::{Images, read_with_kernels};
use crate::shell;
use anyhow::{Result, ensure};
use gpuport::filter::Filter;
use gpuport::{ImageKind, Kernel, KernelBody};
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// nvdisasm takes seconds for each megabyte.
const LARGEST_CUBIN: usize = 2_000_000;
const EXAMPLES_SHOWN: usize = 5;

/// The starts of the mnemonics that write to memory which outlives the thread.
const STORES: [&str; 9] = [
    "ST", "ATOM", "RED", "SU", "UTMA", "UBLK", "LDGSTS", "SYNCS", "UTC",
];
/// These start in the same way, and do not.
const NOT_STORES: [&str; 2] = ["STL", "REDUX"];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Libraries, or anything else that holds cubins
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// How many cubins with stubs to take from each path, and how many without
    #[arg(long, default_value_t = 50)]
    sample: usize,
    /// The disassembler. That of CUDA 13 refuses targets before sm_75
    #[arg(long, default_value = "nvdisasm")]
    nvdisasm: PathBuf,
}

struct Cubin<'a> {
    file: &'a Path,
    kernels: Vec<Kernel>,
}

#[derive(Default)]
struct Tally {
    kernels: usize,
    stubs: usize,
    refused_cubins: usize,
    /// Kernels that store, and are called stubs.
    wrong: Vec<String>,
    /// Kernels that store nothing, and are not called stubs. Many wait, or check their input.
    without_stores: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let mut wrong = 0;
    for path in &arguments.paths {
        let images = Images::of(path, Filter::default().with_kinds(&[ImageKind::Cubin]))?;
        let sample = sample(&images.files, arguments.sample)?;
        let listings: Vec<_> = sample
            .par_iter()
            .map(|cubin| shell::run(Command::new(&arguments.nvdisasm).arg("-c").arg(cubin.file)))
            .collect();

        let mut tally = Tally::default();
        for (cubin, listing) in sample.iter().zip(listings) {
            match listing {
                Ok(listing) => tally.compare(cubin, &listing)?,
                Err(_) => tally.refused_cubins += 1,
            }
        }
        tally.print(path);
        ensure!(tally.kernels > 0, "nvdisasm listed no kernel of it");
        wrong += tally.wrong.len();
    }
    ensure!(wrong == 0, "{wrong} kernels that store are called stubs");
    Ok(())
}

fn sample(files: &[PathBuf], count: usize) -> Result<Vec<Cubin<'_>>> {
    let mut with_stubs = Vec::new();
    let mut without_stubs = Vec::new();
    for file in files {
        if with_stubs.len() == count && without_stubs.len() == count {
            break;
        }
        let bytes = fs::read(file)?;
        if bytes.len() > LARGEST_CUBIN {
            continue;
        }
        let statement = read_with_kernels(&bytes);
        let kernels = statement.images().find_map(|image| image.kernels());
        let kernels = kernels.unwrap_or_default().to_vec();

        // Nearly every cubin has CUB's empty kernel, so one stub is not enough.
        let stubs = kernels.iter().filter(|kernel| kernel.body.is_stub());
        let group = if stubs.count() > 1 {
            &mut with_stubs
        } else {
            &mut without_stubs
        };
        if group.len() < count && !kernels.is_empty() {
            group.push(Cubin { file, kernels });
        }
    }
    with_stubs.append(&mut without_stubs);
    Ok(with_stubs)
}

impl Tally {
    fn compare(&mut self, cubin: &Cubin<'_>, listing: &str) -> Result<()> {
        let functions = mnemonics_by_function(listing);
        for kernel in &cubin.kernels {
            let mnemonics = functions.get(kernel.name.as_str());
            let Some(mnemonics) = mnemonics.filter(|mnemonics| !mnemonics.is_empty()) else {
                anyhow::bail!("nvdisasm lists no code for {}", kernel.name);
            };
            let stores = mnemonics.iter().any(|mnemonic| is_store(mnemonic));
            let in_words = || format!("{:.70}: {mnemonics:?}", kernel.name);

            self.kernels += 1;
            self.stubs += usize::from(kernel.body.is_stub());
            if stores && kernel.body.is_stub() {
                self.wrong.push(in_words());
            } else if !stores && kernel.body == KernelBody::Works {
                self.without_stores.push(in_words());
            }
        }
        Ok(())
    }

    fn print(&self, path: &Path) {
        println!(
            "{}: {} kernels and {} stubs, of which {} store; {} others store nothing; \
             nvdisasm refused {} cubins",
            path.display(),
            self.kernels,
            self.stubs,
            self.wrong.len(),
            self.without_stores.len(),
            self.refused_cubins
        );
        for kernel in self.wrong.iter().take(EXAMPLES_SHOWN) {
            println!("  stores: {kernel}");
        }
        for kernel in self.without_stores.iter().take(EXAMPLES_SHOWN) {
            println!("  stores nothing: {kernel}");
        }
    }
}

fn is_store(mnemonic: &str) -> bool {
    STORES.iter().any(|start| mnemonic.starts_with(start)) && !NOT_STORES.contains(&mnemonic)
}

fn mnemonics_by_function(listing: &str) -> IndexMap<&str, IndexSet<&str>> {
    let mut functions: IndexMap<&str, IndexSet<&str>> = IndexMap::new();
    for line in listing.lines() {
        if let Some(label) = line.strip_prefix(".text.") {
            functions.insert(label.trim_end_matches(':'), IndexSet::new());
        } else if let Some((_, mnemonics)) = functions.last_mut() {
            mnemonics.extend(mnemonic_in(line));
        }
    }
    functions
}

/// The `STG` of `/*0040*/ @P0 STG.E [R2], R5 ;`
fn mnemonic_in(line: &str) -> Option<&str> {
    let (_, instruction) = line.trim_start().strip_prefix("/*")?.split_once("*/")?;
    let mut words = instruction.split_whitespace();
    let word = words.find(|word| !word.starts_with(['@', '{']))?;
    word.split(['.', ';']).next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_gives_the_mnemonics_of_each_function() {
        let listing = ".text.k:\n  /*0000*/ @P0 STG.E [R2], R5 ;\n  /*0010*/ NOP;\n.text.f:\n";
        let functions = mnemonics_by_function(listing);
        assert_eq!(functions["k"], IndexSet::from(["STG", "NOP"]));
        assert!(functions["f"].is_empty());
    }

    #[test]
    fn the_stack_does_not_outlive_its_thread() {
        assert!(is_store("STS"));
        assert!(!is_store("STL"));
    }
}
