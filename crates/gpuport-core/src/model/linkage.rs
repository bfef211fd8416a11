//! What a host binary takes from the driver and from GPU libraries, and what it gives to others.

use super::version::CudaVersion;

/// A function or a variable that one host binary exports and another imports.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    pub(crate) name: String,
    pub(crate) version: Option<String>,
}

impl Symbol {
    /// The symbol `name@version`. Only ELF files give symbols a version.
    pub fn new(name: impl Into<String>, version: Option<String>) -> Self {
        Self {
            name: name.into(),
            version,
        }
    }
}

/// When the system's loader looks up a binary's imports, and so when a missing one does harm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Binding {
    /// When the file is opened, as for every DLL and for ELF files that were linked with `-z now`.
    #[default]
    AtLoad,
    /// As whoever opens the library chooses. Python has them all looked up at once.
    ByOpener,
    /// When each function is first called, as in most programs.
    AtFirstCall,
}

/// A GPU library that a binary needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NeededLibrary {
    pub(crate) name: String,
    /// The imports that name this library.
    pub(crate) symbols: Vec<Symbol>,
}

/// What a program or a shared library needs of the GPU's driver and libraries, and what it
/// provides if it is such a library itself. Weak and delay-loaded imports are not needs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linkage {
    pub(crate) binding: Binding,
    pub(crate) needed: Vec<NeededLibrary>,
    /// Imports that do not say which library they are from, in the order of the file's table.
    pub(crate) unbound: Vec<String>,
    pub(crate) has_unread_imports: bool,
    /// The folder that it is in, and those in which it asks for its libraries to be looked for.
    pub(crate) folder: String,
    pub(crate) search_folders: Vec<String>,
    pub(crate) library_name: Option<String>,
    /// Sorted. `None` if they could not all be read.
    pub(crate) exports: Option<Vec<Symbol>>,
    pub(crate) compiler_release: Option<CudaVersion>,
}

impl Linkage {
    /// A binary that needs nothing and provides nothing.
    pub fn new(binding: Binding) -> Self {
        Self {
            binding,
            ..Self::default()
        }
    }

    /// Adds a library that it needs, with the imports that name that library.
    #[must_use]
    pub fn with_needed(mut self, name: impl Into<String>, symbols: Vec<Symbol>) -> Self {
        let name = name.into();
        self.needed.push(NeededLibrary { name, symbols });
        self
    }

    /// Records the imports that name no library, as in ELF all those without a version.
    #[must_use]
    pub fn with_unbound_imports(self, unbound: Vec<String>) -> Self {
        Self { unbound, ..self }
    }

    /// Records that its imports could not all be read.
    #[must_use]
    pub fn with_unread_imports(self) -> Self {
        Self {
            has_unread_imports: true,
            ..self
        }
    }

    /// Records its own folder, and those in which it has its libraries looked for first. Paths
    /// that name one folder must be equal.
    #[must_use]
    pub fn with_folders(self, folder: String, search_folders: Vec<String>) -> Self {
        Self {
            folder,
            search_folders,
            ..self
        }
    }

    /// Records that it is the library that others ask for by `name`. `exports` is `None` if they
    /// could not all be read.
    #[must_use]
    pub fn with_library(mut self, name: impl Into<String>, exports: Option<Vec<Symbol>>) -> Self {
        self.library_name = Some(name.into());
        self.exports = exports;
        if let Some(exports) = &mut self.exports {
            exports.sort();
        }
        self
    }

    /// Records that it is ptxas, NVRTC or nvJitLink of this release.
    #[must_use]
    pub fn with_compiler_release(self, release: CudaVersion) -> Self {
        Self {
            compiler_release: Some(release),
            ..self
        }
    }

    /// The names of all of its imports.
    pub(crate) fn imports(&self) -> impl Iterator<Item = &str> {
        let bound = self.needed.iter().flat_map(|library| &library.symbols);
        let names = bound.map(|symbol| &symbol.name).chain(&self.unbound);
        names.map(String::as_str)
    }

    /// Whether it is a run-time compiler, or calls NVRTC.
    pub(crate) fn compiles(&self) -> bool {
        let is_call = |name| matches!(name, "nvrtcCompileProgram" | "nvrtcGetPTX");
        self.compiler_release.is_some() || self.imports().any(is_call)
    }

    pub(crate) fn has_known_exports(&self) -> bool {
        self.exports.is_some()
    }

    /// Whether it exports the symbol. Versions must be equal only where both sides have one.
    pub(crate) fn exports(&self, name: &str, version: Option<&str>) -> bool {
        let exports = self.exports.as_deref().unwrap_or_default();
        let has = |version: Option<&str>| {
            let order = |export: &Symbol| {
                (export.name.as_str(), export.version.as_deref()).cmp(&(name, version))
            };
            exports.binary_search_by(order).is_ok()
        };
        match version {
            Some(_) => has(version) || has(None),
            None => exports
                .binary_search_by(|export| export.name.as_str().cmp(name))
                .is_ok(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_must_be_equal_only_where_both_sides_have_one() {
        let exports = vec![
            Symbol::new("versioned", Some("V1".into())),
            Symbol::new("plain", None),
        ];
        let library = Linkage::default().with_library("libk.so", Some(exports));

        assert!(library.exports("versioned", Some("V1")));
        assert!(!library.exports("versioned", Some("V2")));
        assert!(library.exports("versioned", None));
        assert!(library.exports("plain", Some("V2")));
        assert!(!library.exports("other", None));
    }
}
