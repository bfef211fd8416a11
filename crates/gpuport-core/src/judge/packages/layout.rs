//! Sorts an input's files into packages, and notes all about them that holds on any GPU.

use super::path_words::PathWords;
use super::policy::Policy;
use super::reach::Reach;
use crate::catalog::facts::Catalog;
use crate::judge::host::compiler::CompilerKind;
use crate::judge::host::needs::{FileNeeds, HostNeeds};
use crate::judge::selective::static_library_of;
use crate::member_path::{self, matches_end};
use crate::model::file::File;
use crate::model::image::Image;
use crate::model::module::{Module, Role};
use crate::model::package::{Package, normalized_name};
use crate::model::statement::Statement;
use crate::model::target::Api;
use indexmap::IndexMap;
use std::collections::BTreeSet;
use wildmatch::WildMatch;

/// How a file holds its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// A program, a shared library, or anything else that is judged by itself.
    Library,
    /// Nothing but GPU code for one generation, such as a cubin.
    Loose,
    /// An object file, or a member of a static library.
    Object,
}

/// A file, with what is known of it before any GPU is.
#[derive(Debug)]
pub(super) struct Entry<'a> {
    /// Its position among [all files](Statement::all_files).
    pub(super) position: usize,
    pub(super) file: &'a File,
    pub(super) form: Form,
    pub(super) words: PathWords,
    /// One for each shape of module.
    pub(super) reaches: Vec<Reach>,
    /// One for each module.
    pub(super) modules: Vec<ModuleFacts>,
    /// What it is, if the catalog says that such files are not run.
    pub(super) unused_as: Option<&'static str>,
    pub(super) is_optional: bool,
}

#[derive(Debug)]
pub(super) struct ModuleFacts {
    /// The size of its largest image, so that more targets do not make a module weigh more.
    pub(super) size: u64,
    pub(super) is_idle: bool,
}

impl<'a> Entry<'a> {
    fn new(position: usize, file: &'a File, catalog: &'static Catalog) -> Self {
        let reaches: Vec<_> = file
            .distinct_modules()
            .map(|module| Reach::of(module, catalog))
            .collect();
        let facts = |module: &Module| ModuleFacts {
            size: module.built_images().map(Image::size).max().unwrap_or(0),
            // A unit with no kernel still holds functions that other units need.
            is_idle: module.role() == Role::Loadable && module.is_idle(),
        };
        Self {
            position,
            file,
            form: form_of(file, &reaches),
            words: PathWords::of(file.path_in_input()),
            reaches,
            modules: file.modules().iter().map(facts).collect(),
            unused_as: catalog.packages.unused_file(file.path_in_input()),
            is_optional: false,
        }
    }

    /// A file with no GPU code, which is judged only by what it needs.
    fn of_host_file(
        needs: &FileNeeds<'a>,
        statement: &Statement,
        catalog: &'static Catalog,
    ) -> Self {
        let mut entry = Self::new(needs.position, needs.file, catalog);

        // An image with a whole toolkit has ptxas to build with, whatever its programs use.
        let is_ptxas = needs
            .compiler
            .is_some_and(|each| each.kind() == CompilerKind::Ptxas);
        let is_loose = needs.file.package().is_none() && !entry.is_named();
        if is_ptxas && is_loose && statement.modules().next().is_some() {
            entry.unused_as = Some("a build tool");
        }
        entry
    }

    /// Whether the caller named this very file, and so wants it whatever lies beside it.
    pub(super) fn is_named(&self) -> bool {
        self.file.path_in_input().is_empty()
    }

    pub(super) fn has_code(&self) -> bool {
        self.file
            .distinct_modules()
            .any(|module| module.role() != Role::Empty)
    }
}

fn form_of(file: &File, reaches: &[Reach]) -> Form {
    let path = file.path();
    if file.path_in_input().is_empty() {
        return Form::Library;
    }
    if static_library_of(path).is_some() || path.ends_with(".o") || path.ends_with(".obj") {
        return Form::Object;
    }

    // A file for several generations is general code, which no neighbour stands in for.
    let starts_with_code = file
        .modules()
        .first()
        .is_some_and(|first| first.offset() == 0);
    if starts_with_code && reaches.iter().all(|reach| reach.generations == 1) {
        Form::Loose
    } else {
        Form::Library
    }
}

/// A package, or files outside any that stand together.
#[derive(Debug)]
pub(super) struct Group<'a> {
    pub(super) package: Option<&'a Package>,
    pub(super) name: String,
    /// The files that hold GPU code or could not be read.
    pub(super) entries: Vec<Entry<'a>>,
    /// The host files that need something.
    pub(super) host_entries: Vec<Entry<'a>>,
    pub(super) apis: Vec<Api>,
    pub(super) is_optional: bool,
    /// A package in the input that tests the GPU before it uses this one.
    pub(super) careful_caller: Option<&'a Package>,
}

/// What the files of one group have in common.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Package(&'a Package),
    /// Loose files whose paths name their targets, under one folder.
    Family {
        input: &'a str,
        folder: &'a str,
    },
    /// Builds of one library.
    Builds {
        input: &'a str,
        pattern: String,
    },
    StaticLibrary(&'a str),
    Alone(usize),
}

impl<'a> Key<'a> {
    fn of(entry: &Entry<'a>) -> Self {
        let file = entry.file;
        let input = file.input();
        if let Some(package) = file.package() {
            return Self::Package(package);
        }
        if let Some(library) = static_library_of(file.path()) {
            return Self::StaticLibrary(library);
        }
        if let (Form::Loose, Some(at)) = (entry.form, entry.words.target_at) {
            let folder = folder_of(&file.path_in_input()[..at]);
            return Self::Family { input, folder };
        }
        match &entry.words.pattern {
            Some(pattern) => Self::Builds {
                input,
                pattern: pattern.clone(),
            },
            None => Self::Alone(entry.position),
        }
    }
}

/// The path up to and with its last separator.
fn folder_of(path: &str) -> &str {
    &path[..path.len() - member_path::file_name(path).len()]
}

#[derive(Debug)]
pub(super) struct Layout<'a> {
    pub(super) groups: Vec<Group<'a>>,
    /// The policy's optional entries that match no package and no file.
    pub(super) unmatched: Vec<String>,
}

impl<'a> Layout<'a> {
    pub(super) fn of(
        statement: &'a Statement,
        needs: &HostNeeds<'a>,
        policy: &Policy,
        catalog: &'static Catalog,
    ) -> Self {
        let mut members: IndexMap<Key<'a>, Vec<Entry<'a>>> = IndexMap::new();
        for (position, file) in statement.files().iter().enumerate() {
            let entry = Entry::new(position, file, catalog);
            members.entry(Key::of(&entry)).or_default().push(entry);
        }
        for of_file in &needs.files {
            if of_file.position >= statement.files().len() {
                let entry = Entry::of_host_file(of_file, statement, catalog);
                members.entry(Key::of(&entry)).or_default().push(entry);
            }
        }

        let group = |entries| Group::new(entries, statement, needs, catalog);
        let mut layout = Self {
            groups: members.into_values().map(group).collect(),
            unmatched: Vec::new(),
        };
        for entry in &policy.optional {
            if !layout.mark_optional(entry, statement) {
                layout.unmatched.push(entry.clone());
            }
        }
        layout
    }

    /// Says whether the entry matched anything.
    fn mark_optional(&mut self, text: &str, statement: &Statement) -> bool {
        let name_glob = WildMatch::new(&normalized_name(text.trim()));
        let path_glob = member_path::path_glob(text.trim());
        let is_package_meant =
            |package: &Package| name_glob.matches(&normalized_name(&package.name));

        let mut has_matched = statement.packages().any(is_package_meant);
        for group in &mut self.groups {
            if group.package.is_some_and(is_package_meant) {
                group.is_optional = true;
                has_matched = true;
                continue;
            }
            for entry in group.entries.iter_mut().chain(&mut group.host_entries) {
                let path = entry.file.path();
                let mut paths = member_path::archives(path).chain([path]);
                if paths.any(|path| matches_end(&path_glob, path)) {
                    entry.is_optional = true;
                    has_matched = true;
                }
            }
        }
        has_matched
    }
}

impl<'a> Group<'a> {
    fn new(
        mut entries: Vec<Entry<'a>>,
        statement: &'a Statement,
        needs: &HostNeeds<'a>,
        catalog: &Catalog,
    ) -> Self {
        let package = entries.first().and_then(|entry| entry.file.package());
        let name = match package {
            Some(package) => package.name.clone(),
            None => common_path(&entries),
        };

        let callers = package
            .map(|package| catalog.packages.careful_callers(package))
            .unwrap_or_default();
        let careful_caller = callers.iter().find_map(|caller| {
            statement
                .packages()
                .find(|other| normalized_name(&other.name) == *caller)
        });

        let modules = entries
            .iter()
            .flat_map(|entry| entry.file.distinct_modules());
        let images = modules.flat_map(Module::built_images);
        let mut apis: BTreeSet<Api> = images
            .filter_map(|image| image.requirement().api())
            .collect();
        if entries.iter().any(|entry| needs.compiles(entry.position)) {
            apis.insert(Api::Cuda);
        }

        let with_code = entries.partition_point(|entry| entry.position < statement.files().len());
        Self {
            package,
            name,
            host_entries: entries.split_off(with_code),
            entries,
            apis: apis.into_iter().collect(),
            is_optional: false,
            careful_caller,
        }
    }
}

/// The path of a single file, or the folder that several share followed by `*`.
fn common_path(entries: &[Entry<'_>]) -> String {
    let [first, others @ ..] = entries else {
        return String::new();
    };
    if others.is_empty() {
        return first.file.path().to_owned();
    }

    let mut folder = folder_of(first.file.path());
    for other in others {
        while !other.file.path().starts_with(folder) {
            folder = folder_of(&folder[..folder.len() - 1]);
        }
    }
    format!("{folder}*")
}
