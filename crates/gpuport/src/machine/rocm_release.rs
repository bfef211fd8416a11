//! Which release of ROCm is installed.

use super::programs;
use crate::text::decode_text;
use gpuport_core::{Driver, RocmVersion};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Asks the installation that the environment points at, then ROCm's programs, then `/opt/rocm`.
pub(super) fn installed() -> Option<Driver> {
    let named = env::var_os("ROCM_PATH").map(PathBuf::from);
    let release = named
        .and_then(|folder| release_in(&folder))
        .or_else(|| release_in(&folder_of_rocminfo()?))
        .or_else(|| from_amd_smi(&decode_text(&programs::amd_smi_version().ok()?)))
        .or_else(|| leading_version(&decode_text(&programs::hipconfig_version().ok()?)))
        .or_else(|| release_in(Path::new("/opt/rocm")))?;
    Some(release.into())
}

/// The installation whose `bin` holds the `rocminfo` in `PATH`.
fn folder_of_rocminfo() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let mut candidates = env::split_paths(&path).map(|folder| folder.join("rocminfo"));
    let program = candidates.find_map(|candidate| candidate.canonicalize().ok())?;
    Some(program.parent()?.parent()?.into())
}

fn release_in(folder: &Path) -> Option<RocmVersion> {
    leading_version(&fs::read_to_string(folder.join(".info/version")).ok()?)
}

fn from_amd_smi(output: &str) -> Option<RocmVersion> {
    let (_, rest) = output.split_once("ROCm version:")?;
    leading_version(rest)
}

/// 6.3 for `6.3.1-48`. HIP's version starts with ROCm's up to 7, and sorts before ROCm 10.
fn leading_version(text: &str) -> Option<RocmVersion> {
    let mut numbers = text.trim().split(|c: char| !c.is_ascii_digit());
    let major = numbers.next()?.parse().ok()?;
    let minor = numbers.next()?.parse().ok()?;
    Some(RocmVersion::new(major, minor))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amd_smi_names_rocm_among_other_versions() {
        let output =
            |release| format!("AMDSMI Tool: 25.3.0 | ROCm version: {release} | amdgpu: 6.12");
        assert_eq!(from_amd_smi(&output("6.4.1")), Some(RocmVersion::new(6, 4)));
        assert_eq!(from_amd_smi(&output("N/A")), None);
    }
}
