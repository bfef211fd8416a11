//! What an input needs of the host, as far as that is the same on every machine.

use gpuport::{Catalog, Compiler, CompilerKind, Driver, Statement, Toolkit};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug)]
pub(crate) struct HostSummary<'a> {
    pub(crate) compilers: Vec<CompilerUse<'a>>,
    pub(crate) compatibility_drivers: BTreeSet<Driver>,
    pub(crate) unchecked_libraries: Vec<String>,
    /// The paths of the files whose imports could not be read.
    pub(crate) unchecked_files: Vec<&'a str>,
}

/// One release of a run-time compiler, with the files that are it or call it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct CompilerUse<'a> {
    pub(crate) kind: CompilerKind,
    pub(crate) toolkit: Toolkit,
    pub(crate) is_bundled: bool,
    pub(crate) min_driver: Option<Driver>,
    pub(crate) min_driver_for_ptx: Option<Driver>,
    pub(crate) paths: Vec<&'a str>,
}

impl<'a> CompilerUse<'a> {
    fn new(compiler: Compiler<'a>, catalog: &Catalog) -> Self {
        Self {
            kind: compiler.kind(),
            toolkit: compiler.toolkit(),
            is_bundled: false,
            min_driver: compiler.min_driver(catalog),
            min_driver_for_ptx: compiler.min_driver_for_ptx(catalog),
            paths: Vec::new(),
        }
    }
}

impl<'a> HostSummary<'a> {
    pub(crate) fn of(statement: &'a Statement, catalog: &Catalog) -> Self {
        let needs = statement.host_needs();

        let mut compilers = BTreeMap::new();
        for compiler in needs.compilers() {
            let entry = compilers.entry((compiler.kind(), compiler.toolkit()));
            let known = entry.or_insert_with(|| CompilerUse::new(compiler, catalog));
            known.is_bundled |= compiler.is_bundled();
            known.paths.push(compiler.file().path());
        }

        Self {
            compilers: compilers.into_values().collect(),
            compatibility_drivers: needs.compatibility_drivers().collect(),
            unchecked_libraries: needs.unchecked_libraries().map(String::from).collect(),
            unchecked_files: needs.unchecked_files().map(|file| file.path()).collect(),
        }
    }
}
