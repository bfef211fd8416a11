//! Moves the code in kpack archives to the libraries that ask for it.

use super::parts::{Archive, Library, Parts, Share};
use crate::source::paths::{folder_of, portable, resolve};
use gpuport_core::{
    BundleId, Container, Error, ErrorKind, File, Limit, Limits, Module, Requirement, Target,
    member_path,
};
use gpuport_offload::kpack::TARGET_PLACEHOLDER;
use std::collections::{BTreeMap, HashMap, HashSet};

/// Code that no library in the input asks for stays with its archive.
pub(crate) fn join(files: &mut Vec<File>, mut parts: Parts, limits: Limits) {
    if parts.archives.is_empty() && parts.libraries.is_empty() {
        return;
    }
    // The order of reading must not show, and a container image may have dropped some files.
    parts.archives.sort_by(|a, b| a.path.cmp(&b.path));
    parts.libraries.sort_by(|a, b| a.path.cmp(&b.path));
    let mut joiner = Joiner::new(files, &parts.archives, limits);

    let mut joined: HashMap<&str, Result<Vec<Module>, Error>> = HashMap::new();
    for library in &parts.libraries {
        if joiner.files.contains_key(&*library.path) {
            joined.insert(&library.path, joiner.modules_of(library));
        }
    }
    let mut left_over: HashMap<&str, Vec<Module>> = HashMap::new();
    for archive in &parts.archives {
        left_over.insert(&archive.path, joiner.left_over_in(archive));
    }

    for file in std::mem::take(files) {
        if let Some(modules) = joined.remove(file.path()) {
            files.push(with_packed_modules(file, modules));
        } else if let Some(modules) = left_over.remove(file.path()) {
            if !modules.is_empty() || !file.gaps().is_empty() {
                files.push(file.with_modules(modules));
            }
        } else {
            files.push(file);
        }
    }
}

fn with_packed_modules(file: File, packed: Result<Vec<Module>, Error>) -> File {
    // What is left of the library's own bundles is never loaded.
    let is_own = |module: &&Module| {
        !module
            .section()
            .is_some_and(|name| name.starts_with(".hip_fat"))
    };
    let mut modules: Vec<Module> = file.modules().iter().filter(is_own).cloned().collect();
    match packed {
        Ok(packed) => {
            modules.extend(packed);
            modules.sort_by_key(Module::offset);
            file.with_modules(modules)
        }
        Err(gap) => file.with_modules(modules).with_damage(gap),
    }
}

/// A share, with the archive that it is in.
#[derive(Clone, Copy)]
struct Located<'a> {
    archive: &'a File,
    share: &'a Share,
}

struct Joiner<'a> {
    files: HashMap<&'a str, &'a File>,
    by_library: HashMap<&'a str, Vec<Located<'a>>>,
    /// The archives whose tables could not be read.
    unreadable: Vec<&'a str>,
    /// The archive's path and the library's name, of each share that a library took.
    taken: HashSet<(&'a str, &'a str)>,
    /// Many libraries may ask for the same shares, so the work on them is bounded.
    work_left: u64,
}

impl<'a> Joiner<'a> {
    fn new(files: &'a [File], archives: &'a [Archive], limits: Limits) -> Self {
        let files: HashMap<_, _> = files.iter().map(|file| (file.path(), file)).collect();
        let mut by_library: HashMap<&str, Vec<Located>> = HashMap::new();
        let mut unreadable = Vec::new();
        for listed in archives {
            let Some(&archive) = files.get(&*listed.path) else {
                continue;
            };
            if listed.shares.is_empty() && !archive.gaps().is_empty() {
                unreadable.push(archive.path());
            }
            for share in &listed.shares {
                let shares = by_library.entry(&share.library).or_default();
                shares.push(Located { archive, share });
            }
        }
        Self {
            files,
            by_library,
            unreadable,
            taken: HashSet::new(),
            work_left: limits.get(Limit::Modules),
        }
    }

    fn modules_of(&mut self, library: &Library) -> Result<Vec<Module>, Error> {
        let candidates = self.by_library.get(&*library.reference.library);
        let candidates = candidates.map_or(&[][..], Vec::as_slice);
        let paths = library.reference.search_paths.iter();
        let folder = portable(folder_of(&library.path));
        let patterns: Vec<String> = paths.map(|path| resolve(&folder, path)).collect();

        let is_named = |path: &str| patterns.iter().any(|pattern| names_archive(pattern, path));

        let objects: usize = candidates.iter().map(|each| each.share.objects.len()).sum();
        let comparisons = (candidates.len() + self.unreadable.len()) * patterns.len();
        let work_left = self.work_left.checked_sub((objects + comparisons) as u64);
        self.work_left = work_left.ok_or_else(|| too_much_work(library))?;

        let mut by_index: BTreeMap<u32, Vec<Located>> = BTreeMap::new();
        for &located in candidates {
            let path = located.archive.path();
            if is_named(path) {
                by_index
                    .entry(located.share.index)
                    .or_default()
                    .push(located);
                self.taken.insert((path, &located.share.library));
            }
        }
        if self.unreadable.iter().any(|path| is_named(path)) {
            let message = "a kpack archive that holds its GPU code could not be read";
            return Err(Error::new(ErrorKind::Damaged, message).at(library.offset));
        }
        if by_index.is_empty() {
            return Err(no_archive(library));
        }

        // The modules have no place in the library, so they are counted from its reference.
        let modules = by_index
            .iter()
            .map(|(&index, shares)| module_of(shares, library.offset.saturating_add(index.into())));
        Ok(modules.collect())
    }

    fn left_over_in(&self, listed: &Archive) -> Vec<Module> {
        let Some(&archive) = self.files.get(&*listed.path) else {
            return Vec::new();
        };
        let mut modules = Vec::new();
        for share in &listed.shares {
            let first_offset = share.objects.iter().map(|object| object.offset).min();
            if let Some(offset) = first_offset
                && !self.taken.contains(&(archive.path(), &*share.library))
            {
                let module = module_of(&[Located { archive, share }], offset);
                modules.push(module.with_name(&share.library));
            }
        }
        modules.sort_by_key(Module::offset);
        modules
    }
}

/// Whether a search path names the archive. Packages of one installation are unpacked into the
/// same folders, so two members of different archives are compared by their names within them.
fn names_archive(pattern: &str, path: &str) -> bool {
    let path = resolve("", &portable(path));
    let pattern = resolve("", pattern);
    let path = member_path::within_archive(&path);
    let pattern = member_path::within_archive(&pattern);

    let Some((start, end)) = pattern.split_once(TARGET_PLACEHOLDER) else {
        return pattern == path;
    };
    let target = path
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end));
    target.is_some_and(|target| target.starts_with("gfx") && !target.contains('/'))
}

/// One module of the code objects that were each read as one.
fn module_of(shares: &[Located<'_>], offset: u64) -> Module {
    let mut images = Vec::new();
    let mut size = 0;
    let mut is_complete = true;
    let mut example_kernel = None;
    for Located { archive, share } in shares {
        let modules = archive.modules();
        for object in &share.objects {
            let Ok(position) = modules.binary_search_by_key(&object.offset, Module::offset) else {
                is_complete = false;
                continue;
            };
            let alone = &modules[position];
            size += alone.size();
            is_complete &= alone.is_complete();
            example_kernel = example_kernel.or(alone.example_kernel());

            for image in alone.images() {
                let requirement = match image.requirement() {
                    Requirement::AmdCodeObject(code) => {
                        let id = BundleId::Hip(object.target);
                        Requirement::AmdCodeObject(code.clone().with_bundle_id(id))
                    }
                    _ => Requirement::Unknown(Some(Target::Amd(object.target))),
                };
                images.push(image.clone().with_requirement(requirement));
            }
        }
    }

    let mut module = Module::new(Container::Kpack, offset, size, images);
    if let Some(kernel) = example_kernel {
        module = module.with_example_kernel(kernel);
    }
    if is_complete {
        module
    } else {
        module.with_gap()
    }
}

fn no_archive(library: &Library) -> Error {
    let path = library
        .reference
        .search_paths
        .first()
        .map_or("", String::as_str);
    let message = format!(
        "its GPU code was moved to a kpack archive ({}), which is not in the input; name a folder \
         that holds both",
        path.replace(TARGET_PLACEHOLDER, "gfx*")
    );
    Error::new(ErrorKind::Unsupported, message).at(library.offset)
}

fn too_much_work(library: &Library) -> Error {
    let message = "the input's libraries ask kpack archives for more modules than the limit allows";
    Error::new(ErrorKind::Limit, message).at(library.offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_placeholder_stands_for_one_target() {
        let pattern = "sdk/.kpack/blas_@GFXARCH@.kpack";
        assert!(names_archive(
            pattern,
            "./sdk/.kpack/blas_gfx90a:xnack+.kpack"
        ));
        assert!(!names_archive(pattern, "sdk/.kpack/blas_lib_gfx942.kpack"));
        assert!(!names_archive(pattern, "old/.kpack/blas_gfx942.kpack"));
    }

    #[test]
    fn an_archive_may_be_in_another_wheel() {
        assert!(names_archive(
            "libs.whl!/sdk/a.kpack",
            "device.whl!/sdk/a.kpack"
        ));
    }
}
