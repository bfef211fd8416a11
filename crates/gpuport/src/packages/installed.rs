//! Finds the installed packages that own files of an input, when their metadata lies outside it.
//!
//! Outside any environment this costs a few look-ups for each folder above the input, and lists
//! none of them.

use super::manifest::{MAX_SIZE, Manifest};
use crate::read::budget::Budget;
use crate::source::input::Input;
use crate::source::paths::{below, portable, resolve};
use crate::source::real_path::real_path;
use gpuport_core::member_path;
use indexmap::IndexSet;
use memchr::memmem::Finder;
use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

/// What the environment around an input knows of it.
pub(crate) struct Surroundings {
    /// The metadata of the packages that list a file of the input.
    pub(crate) manifests: Vec<Manifest>,
    /// The paths that their lists may have for the input, other than its real one.
    pub(crate) other_names: Vec<String>,
}

/// `real_input` is `input` with all links resolved.
pub(crate) fn around(input: &Path, real_input: &Path) -> Surroundings {
    let mut search = Search {
        real_input,
        names: IndexSet::from([text(real_input)]),
        stores: IndexSet::new(),
    };
    search.climb(real_input);
    // `site-packages/k` may itself be a link to a folder far from its metadata.
    if let Ok(typed) = std::path::absolute(input)
        && typed != real_input
        && !typed.components().any(|part| part == Component::ParentDir)
    {
        search.climb(&typed);
    }

    let mut manifests = Vec::new();
    for store in &search.stores {
        for entry in entries(store) {
            manifests.extend(search.read_package(&entry));
        }
    }
    Surroundings {
        manifests,
        other_names: search.names.into_iter().skip(1).collect(),
    }
}

struct Search<'a> {
    real_input: &'a Path,
    /// The paths that a package may have for the input, starting with the real one.
    names: IndexSet<String>,
    /// The real paths of folders that hold metadata: `site-packages` and `conda-meta`.
    stores: IndexSet<PathBuf>,
}

impl Search<'_> {
    /// Looks at each folder above `path`, up to the top of its environment.
    fn climb(&mut self, path: &Path) {
        let mut is_in_module = is_python_module(path);
        for folder in path.ancestors().skip(1) {
            let is_module = is_python_module(folder);
            // `pip install --target` and an unpacked wheel give the folder any name.
            if is_site(folder) || (is_in_module && !is_module) {
                self.add_name(folder, path);
                self.add_store(folder);
            }
            is_in_module = is_module;

            if folder.join("conda-meta").exists() || folder.join("pyvenv.cfg").exists() {
                self.add_name(folder, path);
                self.add_environment(folder);
                return;
            }
        }
    }

    /// A Python package can own files anywhere in its environment, such as `../../../bin/k`.
    fn add_environment(&mut self, top: &Path) {
        self.add_store(&top.join("conda-meta"));
        self.add_store(&top.join("Lib/site-packages"));
        for python in entries(&top.join("lib")) {
            if file_name(&python).starts_with("python") {
                self.add_store(&python.join("site-packages"));
            }
        }
    }

    fn add_store(&mut self, folder: &Path) {
        self.stores.extend(real_path(folder));
    }

    /// Adds `path` as it is named from `folder`, whatever links lie between them.
    fn add_name(&mut self, folder: &Path, path: &Path) {
        if let Ok(real_folder) = real_path(folder)
            && let Ok(rest) = path.strip_prefix(folder)
        {
            let name: PathBuf = real_folder.components().chain(rest.components()).collect();
            self.names.insert(text(&name));
        }
    }

    /// The metadata at one entry of a store, if it is a package's that lists a file of the input.
    fn read_package(&self, entry: &Path) -> Vec<Manifest> {
        if entry.extension() != Some(OsStr::new("dist-info")) {
            return self.read_list(entry).into_iter().collect();
        }
        let Some(record) = self.read_list(&entry.join("RECORD")) else {
            return Vec::new();
        };

        let mut manifests = vec![record];
        for name in ["METADATA", "WHEEL"] {
            let path = entry.join(name);
            if let Some(bytes) = self.contents(&path) {
                manifests.extend(parse(&path, &bytes));
            }
        }
        manifests
    }

    fn read_list(&self, path: &Path) -> Option<Manifest> {
        let bytes = self.contents(path)?;
        if !self.names.iter().any(|name| may_list(&bytes, name)) {
            return None;
        }

        let mut manifest = if file_name(path) == "RECORD" {
            parse(path, &self.rows_that_may_list(&bytes))?
        } else {
            parse(path, &bytes)?
        };
        let root = Manifest::root(&text(path));
        let files = &mut manifest.description.files;
        files.retain(|file| self.is_in_input(&root, file));
        let is_owner = !files.is_empty();
        is_owner.then_some(manifest)
    }

    /// The rows of a `RECORD` that are worth parsing. PyTorch's has 11,000, and one is wanted.
    fn rows_that_may_list<'r>(&self, record: &'r [u8]) -> Cow<'r, [u8]> {
        // A quoted path may be escaped, or span lines.
        if memchr::memchr(b'"', record).is_some() {
            return Cow::Borrowed(record);
        }

        let last_names = self.names.iter().map(|name| member_path::file_name(name));
        let finders: Vec<Finder<'_>> = last_names.map(Finder::new).collect();
        let mut rows = Vec::new();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', record).chain([record.len()]) {
            let row = &record[start..end];
            if finders.iter().any(|finder| finder.find(row).is_some()) {
                rows.extend_from_slice(row);
                rows.push(b'\n');
            }
            start = end + 1;
        }
        Cow::Owned(rows)
    }

    /// Whether a file that is listed from `root` is part of the input.
    fn is_in_input(&self, root: &str, file: &str) -> bool {
        // A list may have thousands of files, and the first test is much the cheaper.
        self.names.iter().any(|name| {
            file.contains(member_path::file_name(name))
                && below(&resolve(root, file), name).is_some()
        })
    }

    /// `None` for all but a readable metadata file that was not already read with the input.
    fn contents(&self, path: &Path) -> Option<Vec<u8>> {
        if !Manifest::is_at(&text(path)) || path.starts_with(self.real_input) {
            return None;
        }
        // Opening a pipe would wait for ever.
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let mut bytes = Vec::with_capacity(metadata.len().min(MAX_SIZE) as usize);
        let file = fs::File::open(path).ok()?;
        file.take(MAX_SIZE).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}

/// A quick test that spares parsing most lists: a list of the path's files spells its last name.
fn may_list(list: &[u8], path: &str) -> bool {
    let name = member_path::file_name(path);
    let may_be_escaped = !name.is_ascii() || name.contains('"');
    may_be_escaped || memchr::memmem::find(list, name.as_bytes()).is_some()
}

fn parse(path: &Path, bytes: &[u8]) -> Option<Manifest> {
    let budget = Budget::default();
    budget.allow_for_source(bytes.len() as u64);
    Manifest::read(&budget, &path.to_string_lossy(), &mut Input::memory(bytes))
}

fn is_site(folder: &Path) -> bool {
    matches!(file_name(folder), "site-packages" | "dist-packages")
}

fn is_python_module(folder: &Path) -> bool {
    folder.join("__init__.py").exists()
}

/// The paths in a folder. One that cannot be listed is outside the input, and so is no gap.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.map_while(Result::ok).map(|entry| entry.path())
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

fn text(path: &Path) -> String {
    portable(&path.to_string_lossy())
}
