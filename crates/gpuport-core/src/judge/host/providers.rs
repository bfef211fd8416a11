//! Finds the files of the input that the system's loader might take for a library.

use crate::catalog::gpu_libraries::{LibraryName, Suite};
use crate::member_path;
use crate::model::file::File;
use crate::model::linkage::Linkage;
use crate::model::statement::Statement;
use std::collections::HashMap;

/// Real inputs have a few copies of a library at most. The bound keeps the work linear.
const MAX_CANDIDATES: usize = 32;

/// A GPU library in the input.
#[derive(Debug)]
pub(super) struct Provider<'a> {
    pub(super) file: &'a File,
    pub(super) linkage: &'a Linkage,
    pub(super) name: LibraryName<'a>,
}

impl<'a> Provider<'a> {
    pub(super) fn of(file: &'a File) -> Option<Self> {
        let linkage = file.linkage()?;
        // Toolkits have stubs to link against, which no program loads.
        if member_path::file_name(&linkage.folder) == "stubs" {
            return None;
        }
        Some(Self {
            file,
            linkage,
            name: LibraryName::parse(linkage.library_name.as_deref()?)?,
        })
    }

    /// Its package and that package's version, or else its folder.
    pub(super) fn origin(&self) -> String {
        match self.file.package() {
            Some(package) => format!("{} {}", end_of(&package.name), end_of(&package.version)),
            None if self.linkage.folder.is_empty() => "the current folder".to_owned(),
            None => end_of(&self.linkage.folder).to_owned(),
        }
    }
}

/// Every file that needs a library gets a copy of its origin, so that must be short.
fn end_of(text: &str) -> &str {
    const LONGEST: usize = 200;
    &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST))..]
}

/// Positions in [`Providers::all`].
type Positions = Vec<usize>;

#[derive(Default)]
pub(super) struct Providers<'a> {
    all: Vec<Provider<'a>>,
    /// Names are in lower case, since Windows ignores case.
    by_name: HashMap<String, Positions>,
    by_folder_and_name: HashMap<(&'a str, String), usize>,
    /// Without the private copies of wheels, which nothing else can use.
    by_suite: HashMap<&'static Suite, Positions>,
}

impl<'a> Providers<'a> {
    pub(super) fn of(statement: &'a Statement) -> Self {
        let mut providers = Self::default();
        for provider in statement.all_files().filter_map(Provider::of) {
            providers.add(provider);
        }
        providers
    }

    fn add(&mut self, provider: Provider<'a>) {
        let position = self.all.len();

        // The loader goes by the file's name, and links give a file its own name as well.
        let mut names = vec![
            provider.name.text,
            member_path::file_name(provider.file.path()),
        ];
        names.dedup();
        for name in names {
            let name = name.to_ascii_lowercase();
            let place = (provider.linkage.folder.as_str(), name.clone());
            self.by_folder_and_name.insert(place, position);
            self.by_name.entry(name).or_default().push(position);
        }
        if !provider.name.is_private {
            let suite = self.by_suite.entry(provider.name.suite);
            suite.or_default().push(position);
        }
        self.all.push(provider);
    }

    /// What `user` may get when it asks for the library: the copy in one of its own search folders,
    /// or else any copy.
    pub(super) fn candidates(&self, user: &File, name: &str) -> Vec<&Provider<'a>> {
        let name = name.to_ascii_lowercase();
        let folders = user
            .linkage()
            .into_iter()
            .flat_map(|own| &own.search_folders);
        for folder in folders {
            if let Some(&position) = self.by_folder_and_name.get(&(folder, name.clone())) {
                return vec![&self.all[position]];
            }
        }
        self.for_host_of(user, self.by_name.get(&name))
    }

    /// The libraries of a suite that `user` could open, other than itself.
    pub(super) fn of_suite(&self, user: &File, suite: &Suite) -> Vec<&Provider<'a>> {
        let mut members = self.for_host_of(user, self.by_suite.get(suite));
        members.retain(|member| !std::ptr::eq(member.file, user));
        members
    }

    /// None at all where there are too many to compare, so that no verdict rests on some of them.
    fn for_host_of(&self, user: &File, positions: Option<&Positions>) -> Vec<&Provider<'a>> {
        let positions = positions.filter(|all| all.len() <= MAX_CANDIDATES);
        let providers = positions.into_iter().flatten().map(|&each| &self.all[each]);
        providers
            .filter(|provider| !provider.file.host().conflicts_with(user.host()))
            .collect()
    }
}
