//! Runs ptxas.

use super::headers::Headers;
use crate::shell::{fetched, run};
use anyhow::{Context, Result, ensure};
use gpuport::{CudaTarget, PtxVersion, Sm};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The name under which ptxas sees a module, and which its messages repeat.
pub(super) const INPUT: &str = "in.ptx";
const OUTPUT: &str = "out.cubin";

pub(super) struct Ptxas {
    program: PathBuf,
    /// Such as `13.5.37`.
    pub(super) release: String,
    pub(super) headers: Headers,
}

/// What ptxas made of a module.
pub(super) struct Assembly {
    /// Its errors.
    pub(super) log: String,
    /// `None` if it refused the module.
    pub(super) cubin: Option<Vec<u8>>,
}

impl Ptxas {
    pub(super) fn find() -> Result<Self> {
        let program = fetched("tools/cuda/nvidia/cu13/bin/ptxas")?;

        let listed = run(Command::new(&program).arg("--list-version"))?;
        let versions: Vec<PtxVersion> = listed.split_whitespace().flat_map(str::parse).collect();
        ensure!(!versions.is_empty(), "ptxas lists no PTX version");

        let banner = run(Command::new(&program).arg("--version"))?;
        let release = release_in(&banner).context("ptxas does not name its release")?;
        Ok(Self {
            program,
            release: release.to_owned(),
            headers: Headers::with_versions(versions),
        })
    }

    /// Compiles a module whose `.target` is `target`, with warnings off.
    pub(super) fn assemble(
        &self,
        text: &str,
        target: CudaTarget,
        options: &[&str],
    ) -> Result<Assembly> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(INPUT), text)?;

        let output = self.command(folder.path(), target).args(options).output()?;

        let mut cubin = None;
        if output.status.success() {
            cubin = Some(fs::read(folder.path().join(OUTPUT))?);
        }
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        Ok(Assembly { log, cubin })
    }

    /// The command that compiles the file [`INPUT`] of this folder, with warnings off.
    pub(super) fn command(&self, folder: &Path, target: CudaTarget) -> Command {
        let mut command = Command::new(&self.program);
        command
            .current_dir(folder)
            .args([INPUT, "-w", "-o", OUTPUT])
            .args(["-arch", &nearest_architecture(target).to_string()]);
        command
    }
}

fn release_in(banner: &str) -> Option<&str> {
    let (_, rest) = banner.split_once(", V")?;
    rest.lines().next()
}

/// The nearest GPU that this ptxas still builds for. It checks a module against its own `.target`.
pub(super) fn nearest_architecture(target: CudaTarget) -> CudaTarget {
    let number = match target.sm().number() {
        // No GPU has this number.
        82 => 86,
        // CUDA 13 renamed Thor.
        101 => 110,
        // CUDA 13 dropped all before Turing.
        number => number.max(75),
    };
    CudaTarget::new(Sm::new(number), target.suffix())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_release_is_read_from_the_banner() {
        let banner = "Cuda compilation tools, release 13.5, V13.5.37\nBuild cuda_13.5";
        assert_eq!(release_in(banner), Some("13.5.37"));
    }

    #[test]
    fn dropped_targets_are_built_for_a_later_gpu() {
        let nearest = |target: &str| nearest_architecture(target.parse().unwrap()).to_string();
        assert_eq!(nearest("sm_35"), "sm_75");
        assert_eq!(nearest("sm_101a"), "sm_110a");
        assert_eq!(nearest("sm_90a"), "sm_90a");
    }
}
