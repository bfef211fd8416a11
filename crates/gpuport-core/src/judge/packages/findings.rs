//! A package's problems, and what was left out of its verdict.

use super::status::{Basis, LeftOutCode, PackageStatus};
use crate::judge::code::{DriverError, ReasonCode};
use crate::judge::reason::Reason;
use crate::model::driver::Driver;
use crate::model::file::File;
use crate::model::module::Module;

/// A file, with those of its modules that a problem or an inference is about.
#[derive(Clone, Debug)]
pub struct AffectedFile<'a> {
    pub(super) file: &'a File,
    pub(super) known_name: Option<&'static str>,
    pub(super) modules: Vec<&'a Module>,
    pub(super) code_size: u64,
}

impl<'a> AffectedFile<'a> {
    /// The file.
    pub fn file(&self) -> &'a File {
        self.file
    }

    /// What people call this library, such as `FlashAttention 2`, if the catalog knows.
    pub fn known_name(&self) -> Option<&'static str> {
        self.known_name
    }

    /// The modules, in file order. There are none if it is about something that was not read, or
    /// about what the file needs of the host.
    pub fn modules(&self) -> &[&'a Module] {
        &self.modules
    }

    /// The decompressed bytes of the modules, counting the largest image of each.
    pub fn code_size(&self) -> u64 {
        self.code_size
    }
}

fn count_modules(files: &[AffectedFile<'_>]) -> usize {
    files.iter().map(|file| file.modules.len()).sum()
}

/// One cause that keeps a package from being ready.
#[derive(Clone, Debug)]
pub struct Problem<'a> {
    pub(super) code: ReasonCode,
    pub(super) status: PackageStatus,
    pub(super) message: String,
    pub(super) reason: Option<Reason>,
    pub(super) fix: Option<String>,
    pub(super) files: Vec<AffectedFile<'a>>,
}

impl<'a> Problem<'a> {
    /// The stable name of the cause.
    pub fn code(&self) -> ReasonCode {
        self.code
    }

    /// The status that this problem alone would give its package.
    pub fn status(&self) -> PackageStatus {
        self.status
    }

    /// The cause in words.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What the reader can do. For a package that is a driver or another release, since its users
    /// do not build it; for a file outside any package it may be a compiler's flag.
    pub fn fix(&self) -> Option<&str> {
        self.fix.as_deref()
    }

    /// The reason of the module that needs the newest driver, or else of the largest one. There
    /// is none for something that was not read, or that only the catalog knows.
    pub fn reason(&self) -> Option<&Reason> {
        self.reason.as_ref()
    }

    /// The error that the driver returns, where that is known.
    pub fn driver_error(&self) -> Option<DriverError> {
        self.reason.as_ref()?.driver_error()
    }

    /// The oldest driver on which the problem goes away, if a driver is all that it takes.
    pub fn better_driver(&self) -> Option<Driver> {
        self.reason.as_ref()?.better_driver()
    }

    /// The files that have it, with the most code first.
    pub fn files(&self) -> &[AffectedFile<'a>] {
        &self.files
    }

    /// How many modules have it.
    pub fn module_count(&self) -> usize {
        count_modules(&self.files)
    }

    /// The [size](AffectedFile::code_size) of all modules that have it.
    pub fn code_size(&self) -> u64 {
        self.files
            .iter()
            .map(AffectedFile::code_size)
            .fold(0, u64::saturating_add)
    }
}

/// Code that does not load or was not read, and is inferred not to matter.
#[derive(Clone, Debug)]
pub struct LeftOut<'a> {
    pub(super) code: LeftOutCode,
    pub(super) basis: Basis,
    pub(super) message: String,
    pub(super) files: Vec<AffectedFile<'a>>,
}

impl<'a> LeftOut<'a> {
    /// The stable name of the inference.
    pub fn code(&self) -> LeftOutCode {
        self.code
    }

    /// What the inference rests on.
    pub fn basis(&self) -> Basis {
        self.basis
    }

    /// What the code is taken to be, such as `built for other GPUs`.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The files that it is in, with the most code first.
    pub fn files(&self) -> &[AffectedFile<'a>] {
        &self.files
    }

    /// How many modules were left out.
    pub fn module_count(&self) -> usize {
        count_modules(&self.files)
    }
}
