//! What the tables for dynamic linking say about GPU libraries, in any format.

use crate::source::paths::{folder_of, portable, resolve};
use gpuport_core::{Binding, CudaVersion, Linkage, Symbol, member_path};
use indexmap::IndexMap;

/// The largest GPU libraries export some thousands.
pub(super) const MAX_SYMBOLS: usize = 1 << 16;
/// A binary needs a dozen at most.
pub(super) const MAX_GPU_LIBRARIES: usize = 64;
/// A long name costs as much memory as several short ones.
const BYTES_PER_COUNT: usize = 64;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Dynamic {
    pub(super) binding: Binding,
    /// The GPU libraries that it needs, each with the imports that name it.
    pub(super) needed: IndexMap<String, Vec<Symbol>>,
    /// Imports that name no library, and may be from a GPU library.
    pub(super) unbound: Vec<String>,
    pub(super) has_unread_imports: bool,
    /// Where it has its libraries looked for first, relative to its own folder.
    pub(super) search_folders: Vec<String>,
    pub(super) library: Option<Library>,
    cost: u64,
}

/// A file that is a GPU library itself.
#[derive(Debug, PartialEq)]
pub(super) struct Library {
    /// `None` if it goes by the name of its file.
    pub(super) name: Option<String>,
    /// `None` if they could not all be read.
    pub(super) exports: Option<Vec<Symbol>>,
}

impl Dynamic {
    /// Copies a name out of the file, and counts the memory that this takes.
    pub(super) fn copy(&mut self, name: &[u8]) -> String {
        self.cost += 1 + (name.len() / BYTES_PER_COUNT) as u64;
        String::from_utf8_lossy(name).into_owned()
    }

    /// What its names count for against the limit on modules. Each search folder will hold a copy
    /// of the file's `path`.
    pub(crate) fn cost(&self, path: &str) -> u64 {
        let folders = self.search_folders.iter();
        let bytes: usize = folders.map(|folder| path.len() + folder.len()).sum();
        self.cost + (bytes / BYTES_PER_COUNT) as u64
    }

    /// What its names take in memory, each with a symbol around it.
    pub(crate) fn memory(&self, path: &str) -> u64 {
        self.cost(path) * 2 * BYTES_PER_COUNT as u64
    }

    /// `None` if the file at `path` has nothing to do with GPU libraries.
    pub(crate) fn into_linkage(self, path: &str, compiler: Option<CudaVersion>) -> Option<Linkage> {
        let has_imports = !self.needed.is_empty() || !self.unbound.is_empty();
        if !has_imports && !self.has_unread_imports && self.library.is_none() && compiler.is_none()
        {
            return None;
        }

        let folder = portable(folder_of(path));
        let search_folders = self
            .search_folders
            .iter()
            .map(|each| resolve(&folder, each));
        let mut linkage = Linkage::new(self.binding)
            .with_folders(resolve(&folder, "."), search_folders.collect())
            .with_unbound_imports(self.unbound);
        for (name, symbols) in self.needed {
            linkage = linkage.with_needed(name, symbols);
        }
        if self.has_unread_imports {
            linkage = linkage.with_unread_imports();
        }
        if let Some(Library { name, exports }) = self.library {
            let name = name.as_deref().unwrap_or(member_path::file_name(path));
            linkage = linkage.with_library(name, exports);
        }
        if let Some(release) = compiler {
            linkage = linkage.with_compiler_release(release);
        }
        Some(linkage)
    }
}
