//! A file and the modules that were found in it.

use super::host::{Host, Runtime};
use super::image::Image;
use super::linkage::Linkage;
use super::module::Module;
use super::package::Package;
use super::shapes::Shapes;
use crate::error::Error;
use crate::member_path;
use std::sync::Arc;

/// A file or archive member that holds GPU code, could not be read in full, or is a
/// [host file](crate::Statement::host_files).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    path: String,
    /// How much of the path is the input that the caller named.
    input_length: usize,
    host: Host,
    runtimes: Vec<Runtime>,
    linkage: Option<Arc<Linkage>>,
    package: Option<Arc<Package>>,
    modules: Vec<Module>,
    gaps: Vec<Error>,
    shapes: Shapes,
}

impl File {
    /// A file with these modules, in file order, and these gaps.
    pub fn new(path: impl Into<String>, modules: Vec<Module>, gaps: Vec<Error>) -> Self {
        Self {
            path: path.into(),
            input_length: 0,
            host: Host::default(),
            runtimes: Vec::new(),
            linkage: None,
            package: None,
            shapes: Shapes::of(&modules),
            modules,
            gaps,
        }
    }

    /// Replaces its modules, which are in file order.
    #[must_use]
    pub fn with_modules(self, modules: Vec<Module>) -> Self {
        Self {
            shapes: Shapes::of(&modules),
            modules,
            ..self
        }
    }

    /// Records the platform that the file runs on, and the GPU runtimes that it links.
    #[must_use]
    pub fn with_host(self, host: Host, runtimes: Vec<Runtime>) -> Self {
        Self {
            host,
            runtimes,
            ..self
        }
    }

    /// Records what the file needs of the driver and of GPU libraries.
    #[must_use]
    pub fn with_linkage(self, linkage: Linkage) -> Self {
        Self {
            linkage: Some(Arc::new(linkage)),
            ..self
        }
    }

    /// Records the path that the caller named, which is the file itself or a folder or an archive
    /// that holds it. It is ignored unless the file's path starts with it.
    #[must_use]
    pub fn with_input(mut self, input: &str) -> Self {
        if self.path.starts_with(input) {
            self.input_length = input.len();
        }
        self
    }

    /// Records the file's package. A file with no platform or runtime of its own takes the
    /// package's.
    #[must_use]
    pub fn with_package(mut self, package: Arc<Package>) -> Self {
        if self.host == Host::default() {
            self.host = package.host;
        }
        if self.runtimes.is_empty() {
            self.runtimes.clone_from(&package.runtimes);
        }
        self.with_package_only(package)
    }

    /// Records the file's package, and takes nothing from it.
    pub(crate) fn with_package_only(mut self, package: Arc<Package>) -> Self {
        self.package = Some(package);
        self
    }

    /// Adds a gap that came to light after the file was read, such as a wrong checksum. All of
    /// its modules are then in doubt.
    #[must_use]
    pub fn with_damage(mut self, gap: Error) -> Self {
        // One fault can be met twice: where reading stopped, and again with no place of its own.
        let unplaced = |error: &Error| error.clone().placed_at(0);
        if !self
            .gaps
            .iter()
            .any(|known| unplaced(known) == unplaced(&gap))
        {
            self.gaps.push(gap);
        }

        self.modules = self.modules.into_iter().map(Module::with_gap).collect();
        self.shapes = Shapes::of(&self.modules);
        self
    }

    /// The file as it would be with only these images.
    pub(crate) fn retaining(&self, keep: impl Fn(&Image) -> bool) -> Self {
        let modules = self.modules.iter().map(|module| module.retaining(&keep));
        let mut file = Self::new(&self.path, modules.collect(), self.gaps.clone());
        file.input_length = self.input_length;
        file.package.clone_from(&self.package);
        file.linkage.clone_from(&self.linkage);
        file.with_host(self.host, self.runtimes.clone())
    }

    /// The path as it was given; a member is `a.whl!/pkg/lib.so`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The path that the caller named, and that led to this file.
    pub fn input(&self) -> &str {
        &self.path[..self.input_length]
    }

    /// The rest of the path after the [input](Self::input): `pkg/lib.so` for `a.whl!/pkg/lib.so`.
    /// It is empty if the caller named this very file.
    pub fn path_in_input(&self) -> &str {
        let rest = &self.path[self.input_length..];
        let rest = rest.strip_prefix(member_path::SEPARATOR).unwrap_or(rest);
        rest.trim_start_matches(['/', '\\'])
    }

    /// The platform that it runs on; unstated for a file of bare GPU code.
    pub fn host(&self) -> Host {
        self.host
    }

    /// The GPU runtimes that it, or else its package, links dynamically.
    pub fn runtimes(&self) -> &[Runtime] {
        &self.runtimes
    }

    /// What it needs of the driver and of GPU libraries, if anything.
    pub fn linkage(&self) -> Option<&Linkage> {
        self.linkage.as_deref()
    }

    /// The package that it belongs to.
    pub fn package(&self) -> Option<&Package> {
        self.package.as_deref()
    }

    /// Its modules, in file order.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// Whatever could not be read.
    pub fn gaps(&self) -> &[Error] {
        &self.gaps
    }

    /// The images of all of its modules.
    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.modules.iter().flat_map(Module::images)
    }

    /// The position among [`modules`](Self::modules) of the module that starts at `offset`.
    pub(crate) fn position_of(&self, offset: u64) -> Option<usize> {
        self.modules
            .binary_search_by_key(&offset, Module::offset)
            .ok()
    }

    /// For each module, the position of its shape in [`Self::distinct_modules`].
    pub(crate) fn shape_of_each_module(&self) -> &[usize] {
        &self.shapes.of_each_module
    }

    /// One module of each shape.
    pub(crate) fn distinct_modules(&self) -> impl Iterator<Item = &Module> {
        self.shapes
            .first_modules
            .iter()
            .map(|&index| &self.modules[index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;
    use crate::testing::{cubin, fat_binary, library};

    #[test]
    fn damage_is_recorded_once_and_puts_every_module_in_doubt() {
        let damage = Error::new(ErrorKind::Damaged, "wrong checksum");
        let file = library("libk.so", [fat_binary([cubin("sm_80")])])
            .with_damage(damage.clone().at(40))
            .with_damage(damage);

        assert_eq!(file.gaps().len(), 1);
        assert!(!file.modules()[0].is_complete());
    }

    #[test]
    fn only_a_file_with_no_platform_takes_that_of_its_package() {
        let linux = "linux-x86_64".parse().unwrap();
        let windows = "windows-x86_64".parse().unwrap();
        let package = Arc::new(Package {
            host: linux,
            ..Package::default()
        });

        let bare = library("k.cubin", []);
        assert_eq!(bare.with_package(package.clone()).host(), linux);

        let binary = library("k.dll", []).with_host(windows, Vec::new());
        assert_eq!(binary.with_package(package).host(), windows);
    }
}
