//! Which promise each file is compared with.

use super::checks::Gate;
use super::glob::PathGlob;
use super::promise::Promise;
use gpuport_core::{File, Statement};

/// One promise, and the files that it is made for.
pub(super) struct Scope<'g, 'a> {
    pub(super) promise: &'g Promise,
    /// `None` for the general promise, which takes the files that no glob does.
    pub(super) paths: Option<&'g PathGlob>,
    pub(super) files: Vec<PlacedFile<'a>>,
    /// Those that hold no GPU code.
    pub(super) host_files: Vec<PlacedFile<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct PlacedFile<'a> {
    /// Its position among all files of the statement, and so in a verdict.
    pub(super) position: usize,
    pub(super) file: &'a File,
}

impl<'g, 'a> Scope<'g, 'a> {
    /// One for each promise by path, and then the general one. A file is in the first that fits.
    pub(super) fn all(gate: &'g Gate, statement: &'a Statement) -> Vec<Self> {
        let empty = |promise, paths| Self {
            promise,
            paths,
            files: Vec::new(),
            host_files: Vec::new(),
        };
        let mut scopes = Vec::new();
        for entry in &gate.arch_for {
            scopes.push(empty(&entry.promise, Some(&entry.paths)));
        }
        scopes.push(empty(&gate.arch, None));

        for (position, file) in statement.all_files().enumerate() {
            let fits = |scope: &&mut Self| scope.paths.is_none_or(|glob| glob.matches(file.path()));
            if let Some(scope) = scopes.iter_mut().find(fits) {
                let files = if position < statement.files().len() {
                    &mut scope.files
                } else {
                    &mut scope.host_files
                };
                files.push(PlacedFile { position, file });
            }
        }
        scopes
    }
}
