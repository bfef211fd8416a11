//! A list of environments, with where each came from.

use gpuport_core::{Api, Environment};
use std::path::{Path, PathBuf};

/// One of the [`Environments`].
#[derive(Clone, Debug)]
pub struct Entry {
    pub(crate) environment: Environment,
    pub(crate) device_file: Option<PathBuf>,
    /// `None` unless it came from a fleet file.
    pub(crate) hosts: Option<Vec<String>>,
}

impl Entry {
    /// The GPU and its driver, or the device.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Whether it is a kind of node from a fleet file.
    pub fn is_from_fleet(&self) -> bool {
        self.hosts.is_some()
    }

    /// The nodes of this kind, as far as a fleet file names them.
    pub fn hosts(&self) -> &[String] {
        self.hosts.as_deref().unwrap_or_default()
    }

    /// The file that describes the device, if it came from one.
    pub fn device_file(&self) -> Option<&Path> {
        self.device_file.as_deref()
    }
}

impl From<Environment> for Entry {
    fn from(environment: Environment) -> Self {
        Self {
            environment,
            device_file: None,
            hosts: None,
        }
    }
}

/// The environments that an input is checked against, in the order of their verdicts.
#[derive(Clone, Debug, Default)]
pub struct Environments {
    pub(crate) entries: Vec<Entry>,
    pub(crate) notes: Vec<String>,
    pub(crate) missing_apis: Vec<Api>,
    pub(crate) skipped_gpus: Vec<String>,
}

impl Environments {
    /// Each environment.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The environments alone, as [`Reader::with_deep`](crate::Reader::with_deep) takes them.
    pub fn to_vec(&self) -> Vec<Environment> {
        let environments = self.entries.iter().map(Entry::environment);
        environments.cloned().collect()
    }

    /// What was skipped while the list was built, in words for the user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The kinds of code that should be checked, but for which no device was found.
    ///
    /// While there is one, it is unknown whether the whole input loads.
    pub fn missing_apis(&self) -> &[Api] {
        &self.missing_apis
    }

    /// What this machine reported of each GPU whose name or driver was not understood.
    ///
    /// While there is one, it is unknown whether the input loads on the whole machine.
    pub fn skipped_gpus(&self) -> &[String] {
        &self.skipped_gpus
    }
}

impl FromIterator<Environment> for Environments {
    fn from_iter<I: IntoIterator<Item = Environment>>(environments: I) -> Self {
        Self {
            entries: environments.into_iter().map(Entry::from).collect(),
            ..Self::default()
        }
    }
}
