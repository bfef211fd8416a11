//! The driver that a file needs because of the driver's functions that it imports.

use crate::catalog::driver_api;
use crate::judge::host_cause::{HostCause, Imports};
use crate::judge::machine::Machine;
use crate::judge::module_verdict::ModuleVerdict;
use crate::model::linkage::{Binding, Linkage};
use crate::model::version::CudaVersion;

#[derive(Clone, Debug)]
pub(super) struct DriverImports {
    newest: Option<Newest>,
    unknown: Option<Imports>,
    binding: Binding,
}

/// The imports that came with the latest release.
#[derive(Clone, Debug)]
struct Newest {
    release: CudaVersion,
    functions: Imports,
}

impl Newest {
    fn of(linkage: &Linkage) -> Option<Self> {
        let release = linkage.imports().filter_map(driver_api::release_of).max()?;
        let is_newest = |name: &&str| driver_api::release_of(name) == Some(release);
        let functions = Imports::of(linkage.imports().filter(is_newest))?;
        Some(Self { release, functions })
    }
}

impl DriverImports {
    /// `None` if it imports nothing from the driver.
    pub(super) fn of(linkage: &Linkage) -> Option<Self> {
        let is_unknown = |name: &&str| {
            driver_api::is_named_like_driver_function(name)
                && driver_api::release_of(name).is_none()
        };
        let imports = Self {
            newest: Newest::of(linkage),
            unknown: Imports::of(linkage.imports().filter(is_unknown)),
            binding: linkage.binding,
        };
        (imports.newest.is_some() || imports.unknown.is_some()).then_some(imports)
    }

    pub(super) fn judge(&self, machine: &Machine, verdict: &mut ModuleVerdict) {
        if let Some(newest) = &self.newest
            && let Some(floor) = machine
                .catalog()
                .releases
                .drivers_from(newest.release.into())
        {
            let floor = machine.own_floor(floor);
            if !machine.require(floor, verdict) {
                verdict.add(HostCause::DriverLacksFunctions {
                    functions: newest.functions.clone(),
                    binding: self.binding,
                    floor,
                    upgrade: machine.upgrade_to(floor),
                });
            }
        }
        if let Some(unknown) = &self.unknown {
            verdict.add(HostCause::UnknownFunctions(unknown.clone()));
        }
    }
}
