//! The portability statement: files, their packages and their modules.

use crate::{Api, Environment, Error, Gpu, Host, Image, Module, Runtime, Support, Verdict, judge};
use indexmap::{IndexMap, IndexSet};
use std::sync::Arc;

/// The package that a file was installed from or found in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Package {
    /// Its name, such as `torch`.
    pub name: String,
    /// Its version.
    pub version: String,
    /// The platform that it is built for.
    pub host: Host,
    /// The packages of GPU libraries that it depends on.
    pub gpu_dependencies: Vec<String>,
    /// For each vendor, the oldest runtime that its binaries link.
    pub runtimes: Vec<Runtime>,
}

/// A file or archive member that holds GPU code, or could not be read in full.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    path: String,
    host: Host,
    runtimes: Vec<Runtime>,
    package: Option<Arc<Package>>,
    modules: Vec<Module>,
    gaps: Vec<Error>,
    /// For each module, which of `exemplars` it is judged like. Libraries repeat a few shapes thousands of times.
    shapes: Vec<usize>,
    exemplars: Vec<usize>,
}

impl File {
    /// A file with these modules, in file order, and these gaps.
    pub fn new(path: impl Into<String>, modules: Vec<Module>, gaps: Vec<Error>) -> Self {
        let mut exemplars = IndexMap::new();
        let shapes = modules.iter().enumerate().map(|(index, module)| {
            let entry = exemplars.entry(judge::Shape(module));
            let shape = entry.index();
            entry.or_insert(index);
            shape
        });
        let shapes = shapes.collect();
        let exemplars = exemplars.into_values().collect();
        let (host, runtimes, package) = Default::default();
        Self {
            path: path.into(),
            host,
            runtimes,
            package,
            modules,
            gaps,
            shapes,
            exemplars,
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

    /// Records the file's package. A file with no platform or runtime of its own takes the package's.
    #[must_use]
    pub fn with_package(mut self, package: Arc<Package>) -> Self {
        if self.host == Host::default() {
            self.host = package.host;
        }
        if self.runtimes.is_empty() {
            self.runtimes.clone_from(&package.runtimes);
        }
        Self {
            package: Some(package),
            ..self
        }
    }

    /// Adds a gap that came to light after the file was read, such as a wrong checksum. All of its modules are
    /// then in doubt.
    #[must_use]
    pub fn with_damage(mut self, gap: Error) -> Self {
        if !self
            .gaps
            .iter()
            .any(|known| known.message() == gap.message())
        {
            self.gaps.push(gap);
        }
        let modules = std::mem::take(&mut self.modules);
        self.with_modules(modules.into_iter().map(Module::with_gap).collect())
    }

    fn with_modules(&self, modules: Vec<Module>) -> Self {
        let fresh = Self::new(&self.path, modules, self.gaps.clone());
        Self {
            host: self.host,
            runtimes: self.runtimes.clone(),
            package: self.package.clone(),
            ..fresh
        }
    }

    /// The path as it was given; a member is `a.whl!/pkg/lib.so`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The platform that it runs on; open for a file of bare GPU code.
    pub fn host(&self) -> Host {
        self.host
    }

    /// The GPU runtimes that it, or else its package, links dynamically.
    pub fn runtimes(&self) -> &[Runtime] {
        &self.runtimes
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

    pub(crate) fn shapes(&self) -> &[usize] {
        &self.shapes
    }

    pub(crate) fn exemplars(&self) -> impl Iterator<Item = &Module> {
        self.exemplars.iter().map(|&index| &self.modules[index])
    }
}

/// Everything that was found in an input, ready to be judged against any environment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statement {
    files: Vec<File>,
    packages: IndexSet<Arc<Package>>,
}

impl Statement {
    /// A statement about these files. `packages` are all that were read, with or without GPU code.
    pub fn new(files: Vec<File>, packages: impl IntoIterator<Item = Arc<Package>>) -> Self {
        Self {
            files,
            packages: packages.into_iter().collect(),
        }
    }

    /// Takes in the statement of another input.
    pub fn append(&mut self, other: Self) {
        self.files.extend(other.files);
        self.packages.extend(other.packages);
    }

    /// The statement as it would be with only these images.
    #[must_use]
    pub fn retaining(&self, keep: impl Fn(&Image) -> bool) -> Self {
        let file = |file: &File| {
            file.with_modules(
                file.modules
                    .iter()
                    .map(|module| module.retaining(&keep))
                    .collect(),
            )
        };
        Self {
            files: self.files.iter().map(file).collect(),
            packages: self.packages.clone(),
        }
    }

    /// Every file that holds GPU code or has a gap.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// The modules of all files.
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.files.iter().flat_map(File::modules)
    }

    /// The images of all files.
    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.files.iter().flat_map(File::images)
    }

    /// Whether anything could not be read.
    pub fn has_gaps(&self) -> bool {
        self.files.iter().any(|file| !file.gaps.is_empty())
    }

    /// GPU packages that the packages with GPU code depend on, and that were not part of the input.
    pub fn unchecked_dependencies(&self) -> Vec<&str> {
        let normal = |name: &str| name.to_ascii_lowercase().replace(['_', '.'], "-");
        let read: IndexSet<String> = self
            .packages
            .iter()
            .map(|package| normal(&package.name))
            .collect();
        let is_meta_package = self.files.is_empty();
        let owners = self.files.iter().filter_map(File::package);
        let packages = owners.chain(
            self.packages
                .iter()
                .map(|package| &**package)
                .filter(|_| is_meta_package),
        );
        let wanted: IndexSet<&str> = packages
            .flat_map(|p| &p.gpu_dependencies)
            .map(String::as_str)
            .collect();
        wanted
            .into_iter()
            .filter(|name| !read.contains(&normal(name)))
            .collect()
    }

    /// The kinds of driver that its images are for.
    pub fn apis(&self) -> Vec<Api> {
        let images = self
            .files
            .iter()
            .flat_map(File::exemplars)
            .flat_map(Module::images);
        let mut apis: IndexSet<Api> = images
            .filter_map(|image| image.requirement().api())
            .collect();
        apis.sort();
        apis.into_iter().collect()
    }

    /// Can this environment load it?
    ///
    /// Where the environment names no driver, the verdict is for the oldest driver that does best.
    pub fn check(&self, environment: &Environment) -> Verdict<'_> {
        judge::statement(self, environment)
    }

    /// What can load it? One row for each GPU in the catalog of the vendors present, taken from [`check`](Self::check).
    pub fn support(&self) -> Vec<Support> {
        self.support_with(&[])
    }

    /// As [`support`](Self::support), with more libraries taken as [selective](Environment::with_selective).
    pub fn support_with(&self, selective: &[String]) -> Vec<Support> {
        let apis = self.apis();
        let row = |gpu| {
            Support::of(
                gpu,
                &self.check(&Environment::from(gpu).with_selective(selective)),
            )
        };
        Gpu::all()
            .filter(|gpu| apis.contains(&gpu.api()))
            .map(row)
            .collect()
    }
}
