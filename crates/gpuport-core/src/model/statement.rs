//! The portability statement: all that was found in an input.

use super::exclusions::Exclusions;
use super::file::File;
use super::image::Image;
use super::input_size::InputSize;
use super::linkage::Linkage;
use super::module::Module;
use super::package::{Package, normalized_name};
use super::provenance::Provenance;
use super::target::Api;
use indexmap::IndexSet;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

/// Everything that was found in an input, ready to be judged against any environment.
///
/// With the `serde` feature it can be saved, and every later release opens it. The form is
/// versioned, and needs a format that names its fields, such as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statement {
    files: Vec<File>,
    host_files: Vec<File>,
    library_folders: Vec<String>,
    packages: IndexSet<Arc<Package>>,
    input_sizes: Vec<InputSize>,
    exclusions: Exclusions,
    provenance: Vec<Provenance>,
}

impl Statement {
    /// A statement about these files. `packages` are all that were read, with or without GPU
    /// code.
    pub fn new(files: Vec<File>, packages: impl IntoIterator<Item = Arc<Package>>) -> Self {
        Self {
            files,
            packages: packages.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Records the [host files](Self::host_files).
    #[must_use]
    pub fn with_host_files(self, host_files: Vec<File>) -> Self {
        Self { host_files, ..self }
    }

    /// Records folders that the input's `ld.so.conf` puts on the library search path.
    #[must_use]
    pub fn with_library_folders(self, library_folders: Vec<String>) -> Self {
        Self {
            library_folders,
            ..self
        }
    }

    /// Records the size of one more input.
    #[must_use]
    pub fn with_input_size(mut self, size: InputSize) -> Self {
        self.input_sizes.push(size);
        self
    }

    /// Records what the caller's globs kept from being read.
    #[must_use]
    pub fn with_exclusions(self, exclusions: Exclusions) -> Self {
        Self { exclusions, ..self }
    }

    /// Records how each input was read.
    #[doc(hidden)]
    #[must_use]
    pub fn with_provenance(self, provenance: Vec<Provenance>) -> Self {
        Self { provenance, ..self }
    }

    /// Takes in the statement of another input.
    pub fn append(&mut self, other: Self) {
        self.files.extend(other.files);
        self.host_files.extend(other.host_files);
        self.library_folders.extend(other.library_folders);
        self.packages.extend(other.packages);
        self.input_sizes.extend(other.input_sizes);
        self.exclusions.append(other.exclusions);
        self.provenance.extend(other.provenance);
    }

    /// The statement as it would be with only these images.
    #[must_use]
    pub fn retaining(&self, keep: impl Fn(&Image) -> bool) -> Self {
        let files = self.files.iter().map(|file| file.retaining(&keep));
        self.with_files(files.collect())
    }

    /// The statement as it would be with these files in place of its own.
    #[doc(hidden)]
    #[must_use]
    pub fn with_files(&self, files: Vec<File>) -> Self {
        Self {
            files,
            host_files: self.host_files.clone(),
            library_folders: self.library_folders.clone(),
            packages: self.packages.clone(),
            input_sizes: self.input_sizes.clone(),
            exclusions: self.exclusions.clone(),
            provenance: self.provenance.clone(),
        }
    }

    /// Forgets the other packages.
    #[doc(hidden)]
    pub fn retain_packages(&mut self, keep: impl Fn(&Package) -> bool) {
        self.packages.retain(|package| keep(package));
    }

    /// Whether every input is known to have been read whole, with its kernels.
    #[doc(hidden)]
    pub fn is_deep(&self) -> bool {
        let inputs = self.provenance.iter().map(|each| each.input.as_str());
        let recorded: HashSet<&str> = inputs.collect();
        let is_recorded = |file: &File| recorded.contains(file.input());
        self.files.iter().all(is_recorded) && self.provenance.iter().all(|each| each.is_deep)
    }

    /// Every file that holds GPU code or has a gap.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// The programs and libraries that hold no GPU code, but use the driver or a GPU library, or
    /// are one.
    pub fn host_files(&self) -> &[File] {
        &self.host_files
    }

    /// Its [files](Self::files) and then its [host files](Self::host_files).
    pub fn all_files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().chain(&self.host_files)
    }

    pub(crate) fn library_folders(&self) -> &[String] {
        &self.library_folders
    }

    /// Every package that was read, with or without GPU code.
    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().map(Arc::as_ref)
    }

    /// The size of each input, in the order in which they were read.
    pub fn input_sizes(&self) -> &[InputSize] {
        &self.input_sizes
    }

    /// What the caller's globs kept from being read.
    pub fn exclusions(&self) -> &Exclusions {
        &self.exclusions
    }

    /// How each input was read.
    #[doc(hidden)]
    pub fn provenance(&self) -> &[Provenance] {
        &self.provenance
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
        self.files.iter().any(|file| !file.gaps().is_empty())
    }

    /// GPU packages that the packages with GPU code depend on, and that were not part of the input.
    pub fn unchecked_dependencies(&self) -> Vec<&str> {
        // A package with no GPU code matters only when it is all there is: it then exists to
        // pull others in.
        let dependents: Vec<&Package> = if self.files.is_empty() {
            self.packages.iter().map(Arc::as_ref).collect()
        } else {
            self.files.iter().filter_map(File::package).collect()
        };
        let wanted: IndexSet<&str> = dependents
            .iter()
            .flat_map(|package| &package.gpu_dependencies)
            .map(String::as_str)
            .collect();

        let present: IndexSet<String> = self
            .packages
            .iter()
            .map(|package| normalized_name(&package.name))
            .collect();
        wanted
            .into_iter()
            .filter(|name| !present.contains(&normalized_name(name)))
            .collect()
    }

    /// Whether it has a compiler that makes CUDA code at run time, or calls one.
    ///
    /// A build for ROCm does not, though its Triton may come with ptxas.
    pub fn compiles_at_run_time(&self) -> bool {
        let mut linkages = self.all_files().filter_map(File::linkage);
        if !linkages.any(Linkage::compiles) {
            return false;
        }
        let apis = self.apis_of_images();
        apis.contains(&Api::Cuda) || !apis.contains(&Api::Rocm)
    }

    /// The kinds of driver that its images are for, or that it compiles code for at run time.
    pub fn apis(&self) -> Vec<Api> {
        let mut apis = self.apis_of_images();
        if self.compiles_at_run_time() {
            apis.insert(Api::Cuda);
        }
        apis.into_iter().collect()
    }

    fn apis_of_images(&self) -> BTreeSet<Api> {
        let modules = self.files.iter().flat_map(File::distinct_modules);
        let images = modules.flat_map(Module::built_images);
        images
            .filter_map(|image| image.requirement().api())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cubin, fat_binary, library};

    fn package(name: &str, dependencies: &[&str]) -> Arc<Package> {
        Arc::new(Package {
            name: name.into(),
            gpu_dependencies: dependencies.iter().map(|&name| name.into()).collect(),
            ..Package::default()
        })
    }

    #[test]
    fn a_dependency_is_found_under_any_spelling_of_its_name() {
        let torch = package("torch", &["nvidia-cublas-cu12", "triton"]);
        let cublas = package("Nvidia_cuBLAS_cu12", &[]);
        let file =
            library("libtorch.so", [fat_binary([cubin("sm_80")])]).with_package(torch.clone());

        let statement = Statement::new(vec![file], [torch, cublas]);
        assert_eq!(statement.unchecked_dependencies(), ["triton"]);
    }

    #[test]
    fn a_package_that_only_pulls_others_in_names_them() {
        let statement = Statement::new(Vec::new(), [package("tensorrt", &["tensorrt-cu12"])]);
        assert_eq!(statement.unchecked_dependencies(), ["tensorrt-cu12"]);
    }
}
