//! All that an input's host binaries need, whatever the machine.

use super::compat::{self, CompatDriver};
use super::compiler::Compiler;
use super::driver_imports::DriverImports;
use super::libraries::{self, Mismatch};
use super::own_hip::OwnHip;
use super::providers::Providers;
use crate::model::driver::Driver;
use crate::model::file::File;
use crate::model::statement::Statement;
use std::collections::BTreeSet;

/// What the programs and libraries of an input need beyond the GPU code that they hold.
#[derive(Clone, Debug, Default)]
pub struct HostNeeds<'a> {
    /// Those that have something to judge, in order of position.
    pub(in crate::judge) files: Vec<FileNeeds<'a>>,
    pub(in crate::judge) own_hip: OwnHip,
    unchecked_libraries: BTreeSet<String>,
    unread_files: Vec<&'a File>,
}

#[derive(Clone, Debug)]
pub(in crate::judge) struct FileNeeds<'a> {
    /// Its position among [all files](Statement::all_files).
    pub(in crate::judge) position: usize,
    pub(in crate::judge) file: &'a File,
    pub(in crate::judge) compiler: Option<Compiler<'a>>,
    pub(super) driver_imports: Option<DriverImports>,
    pub(super) mismatches: Vec<Mismatch>,
    pub(super) compat: Option<CompatDriver>,
}

impl FileNeeds<'_> {
    fn is_empty(&self) -> bool {
        self.driver_imports.is_none()
            && self.mismatches.is_empty()
            && self.compiler.is_none()
            && self.compat.is_none()
    }
}

impl Statement {
    /// What its host binaries need. [`check`](Self::check) takes all of that into account.
    pub fn host_needs(&self) -> HostNeeds<'_> {
        let providers = Providers::of(self);
        let compiles = self.compiles_at_run_time();

        let mut needs = HostNeeds {
            own_hip: OwnHip::of(self),
            ..HostNeeds::default()
        };
        for (position, file) in self.all_files().enumerate() {
            let Some(linkage) = file.linkage() else {
                continue;
            };
            if linkage.has_unread_imports {
                needs.unread_files.push(file);
            }
            let comparison = libraries::compare(file, linkage, &providers);
            needs.unchecked_libraries.extend(comparison.unchecked);

            let of_file = FileNeeds {
                position,
                file,
                compiler: if compiles {
                    Compiler::of(file, linkage, &providers)
                } else {
                    None
                },
                driver_imports: DriverImports::of(linkage),
                mismatches: comparison.mismatches,
                compat: CompatDriver::of(file, self.library_folders()),
            };
            if !of_file.is_empty() {
                needs.files.push(of_file);
            }
        }
        compat::select_newest(
            needs
                .files
                .iter_mut()
                .filter_map(|each| each.compat.as_mut()),
        );
        needs
    }
}

impl<'a> HostNeeds<'a> {
    /// The run-time compilers in the input, and the calls of NVRTC.
    pub fn compilers(&self) -> impl Iterator<Item = Compiler<'a>> {
        self.files.iter().filter_map(|needs| needs.compiler)
    }

    /// Whether the file at this position is a compiler or calls one.
    pub(in crate::judge) fn compiles(&self, position: usize) -> bool {
        let index = self
            .files
            .binary_search_by_key(&position, |each| each.position);
        index.is_ok_and(|index| self.files[index].compiler.is_some())
    }

    /// The versions of the forward-compatibility drivers in the input.
    pub fn compatibility_drivers(&self) -> impl Iterator<Item = Driver> {
        let drivers = self.files.iter().filter_map(|needs| needs.compat);
        drivers.map(|driver| driver.version)
    }

    /// The GPU libraries that are needed, and that are not in the input or could not be read.
    pub fn unchecked_libraries(&self) -> impl Iterator<Item = &str> {
        self.unchecked_libraries.iter().map(String::as_str)
    }

    /// The files whose imports could not all be read.
    pub fn unchecked_files(&self) -> impl Iterator<Item = &'a File> {
        self.unread_files.iter().copied()
    }
}
