//! The CUDA driver's cache of compiled PTX on this machine. How the driver reads its variables was
//! measured with driver 580 on Linux.

use gpuport_core::JitCache;
use std::path::{Path, PathBuf};

/// `None` if it is as the driver has it by default. `variable` gives the value of an environment
/// variable by its name.
pub(super) fn find(variable: impl Fn(&str) -> Option<String>) -> Option<JitCache> {
    let number = |name| variable(name).as_deref().map(leading_number);
    if number("CUDA_CACHE_DISABLE") == Some(1) {
        return Some(JitCache::Disabled);
    }

    let folder = folder(&variable);
    if !can_be_written(&folder) {
        return Some(JitCache::Unwritable(folder));
    }
    number("CUDA_CACHE_MAXSIZE").map(JitCache::with_max_size)
}

/// The driver reads digits for as long as there are any. So to it `1G` is one byte.
fn leading_number(value: &str) -> u64 {
    let value = value.trim_start();
    let digits = value.bytes().take_while(u8::is_ascii_digit).count();
    match digits {
        0 => 0,
        _ => value[..digits].parse().unwrap_or(u64::MAX),
    }
}

/// It is empty if the variables name none. The driver then has no cache.
fn folder(variable: impl Fn(&str) -> Option<String>) -> PathBuf {
    let usual = || {
        if cfg!(windows) {
            Some(variable("APPDATA")? + r"\NVIDIA\ComputeCache")
        } else {
            Some(variable("HOME")? + "/.nv/ComputeCache")
        }
    };
    let path = variable("CUDA_CACHE_PATH").or_else(usual);
    path.unwrap_or_default().into()
}

/// The driver makes the folder if it is missing, so the nearest one that exists decides.
fn can_be_written(folder: &Path) -> bool {
    let Ok(folder) = std::path::absolute(folder) else {
        return false;
    };
    let existing = folder.ancestors().find(|each| each.exists());
    existing.is_some_and(|existing| tempfile::tempfile_in(existing).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache_with(folder: &Path, others: &[(&str, &str)]) -> Option<JitCache> {
        find(|name| match name {
            "CUDA_CACHE_PATH" => Some(folder.display().to_string()),
            _ => {
                let (_, value) = others.iter().find(|(other, _)| *other == name)?;
                Some((*value).to_owned())
            }
        })
    }

    #[test]
    fn a_folder_that_can_be_made_is_as_good_as_the_default() {
        let home = tempfile::tempdir().unwrap();
        assert_eq!(cache_with(&home.path().join("new"), &[]), None);
        assert_eq!(home.path().read_dir().unwrap().count(), 0);
    }

    #[test]
    fn a_folder_below_a_file_cannot_be_written() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let folder = file.path().join("cache");
        let cache = cache_with(&folder, &[]);
        assert_eq!(cache, Some(JitCache::Unwritable(folder)));
    }

    #[test]
    fn variables_resize_it_or_turn_it_off() {
        let home = tempfile::tempdir().unwrap();
        let with = |name, value| cache_with(home.path(), &[(name, value)]);
        assert_eq!(
            with("CUDA_CACHE_MAXSIZE", "4096"),
            Some(JitCache::Holds(4096))
        );
        assert_eq!(with("CUDA_CACHE_DISABLE", "1"), Some(JitCache::Disabled));
        assert_eq!(with("CUDA_CACHE_MAXSIZE", "1G"), Some(JitCache::Holds(1)));
        assert_eq!(with("CUDA_CACHE_DISABLE", "2"), None);
        assert_eq!(with("CUDA_CACHE_DISABLE", "true"), None);
    }

    #[test]
    fn without_a_home_there_is_no_cache() {
        assert_eq!(find(|_| None), Some(JitCache::Unwritable(PathBuf::new())));
    }
}
