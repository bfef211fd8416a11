//! Packages, their files and their vendors in words. Nothing here is escaped yet.

use crate::text::lists::{first_few, joined};
use gpuport::{AffectedFile, Api, PackageStatus, PackageVerdict, member_path};

/// Generated kernels have file names of hundreds of characters.
const LONGEST_FILE_NAME: usize = 48;

/// `vllm 0.19.1`, or the path of a file outside any package.
pub(super) fn package_name(verdict: &PackageVerdict<'_>) -> String {
    match verdict.package() {
        Some(package) => format!("{} {}", package.name, package.version),
        None => verdict.name().to_owned(),
    }
}

/// Whether the package's name says nothing of which file is meant.
pub(super) fn needs_file_names(verdict: &PackageVerdict<'_>) -> bool {
    verdict.package().is_some() || verdict.files().len() > 1
}

/// `FlashAttention 2 (_vllm_fa2_C.abi3.so), _moe_C.abi3.so and 1 more`
pub(super) fn file_names(files: &[AffectedFile<'_>], most: usize) -> String {
    let is_full_list = most == usize::MAX;
    let names = files.iter().map(|affected| {
        let name = if is_full_list {
            affected.file().path().to_owned()
        } else {
            short_file_name(affected, files)
        };
        match affected.known_name() {
            Some(known) => format!("{known} ({name})"),
            None => name,
        }
    });
    first_few(names, most)
}

/// The file's name, with its folder if another of `files` has that name too.
fn short_file_name(affected: &AffectedFile<'_>, files: &[AffectedFile<'_>]) -> String {
    let path = affected.file().path();
    let mut name = member_path::file_name(path);
    let has_name = |other: &&AffectedFile<'_>| member_path::file_name(other.file().path()) == name;
    if files.iter().filter(has_name).count() > 1 {
        let folder = path[..path.len() - name.len()].trim_end_matches(['/', '\\']);
        name = &path[folder.len() - member_path::file_name(folder).len()..];
    }

    match name.char_indices().nth(LONGEST_FILE_NAME) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    }
}

pub(super) fn api_name(api: Api) -> &'static str {
    match api {
        Api::Cuda => "CUDA",
        Api::Rocm => "ROCm",
        Api::Vulkan => "Vulkan",
        Api::OpenCl => "OpenCL",
        _ => api.as_str(),
    }
}

/// `CUDA build`, if that is why the package does not apply to a driver of the kind `api`.
pub(super) fn other_vendors_build(verdict: &PackageVerdict<'_>, api: Api) -> Option<String> {
    let apis = verdict.apis();
    if verdict.status() != PackageStatus::NotApplicable || apis.is_empty() || apis.contains(&api) {
        return None;
    }
    Some(format!(
        "{} build",
        joined(apis.iter().map(|&api| api_name(api)), " and ")
    ))
}

/// `a CUDA build`, `an OpenCL build`
pub(super) fn with_article(words: &str) -> String {
    let article = if words.starts_with(['A', 'E', 'I', 'O']) {
        "an"
    } else {
        "a"
    };
    format!("{article} {words}")
}
