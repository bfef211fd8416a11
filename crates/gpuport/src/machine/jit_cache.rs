//! The CUDA driver's cache of compiled PTX on this machine.

use gpuport_core::JitCache;
use std::path::{Path, PathBuf};

/// `None` if it is as the driver has it by default. `variable` gives the value of an environment
/// variable by its name.
pub(super) fn find(variable: impl Fn(&str) -> Option<String>) -> Option<JitCache> {
    let number = |name| variable(name)?.trim().parse::<u64>().ok();
    if number("CUDA_CACHE_DISABLE").is_some_and(|value| value != 0) {
        return Some(JitCache::Disabled);
    }

    let folder = folder(&variable);
    if !can_be_written(&folder) {
        return Some(JitCache::Unwritable(folder));
    }
    number("CUDA_CACHE_MAXSIZE").map(JitCache::with_max_size)
}

fn folder(variable: impl Fn(&str) -> Option<String>) -> PathBuf {
    let path_in = |name| {
        variable(name)
            .filter(|path| !path.is_empty())
            .map(PathBuf::from)
    };
    if let Some(chosen) = path_in("CUDA_CACHE_PATH") {
        return chosen;
    }
    if cfg!(windows) {
        let data = path_in("APPDATA").unwrap_or_default();
        return data.join("NVIDIA").join("ComputeCache");
    }
    let home = path_in("HOME").or_else(std::env::home_dir);
    home.unwrap_or_default().join(".nv/ComputeCache")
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
        assert_eq!(with("CUDA_CACHE_DISABLE", "0"), None);
    }
}
