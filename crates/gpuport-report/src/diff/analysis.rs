//! The differences between two builds, and whether they can be trusted.

use crate::inputs::Inputs;
use crate::json::document::PathError;
use crate::status::Status;
use gpuport::diff::Diff;
use gpuport::{Catalog, Driver};

#[derive(Debug)]
pub(super) struct Analysis<'a> {
    pub(super) old: &'a Inputs,
    pub(super) new: &'a Inputs,
    pub(super) catalog: &'static Catalog,
    /// Those of both builds.
    pub(super) errors: Vec<PathError>,
    /// Empty if there are errors: against a build that cannot be opened, all would seem lost.
    pub(super) diff: Diff<'a>,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(old: &'a Inputs, new: &'a Inputs, catalog: &'static Catalog) -> Self {
        let errors = [old.errors(), new.errors()].concat();
        let diff = if errors.is_empty() {
            Diff::between_in(catalog, old.statement(), new.statement())
        } else {
            Diff::default()
        };
        Self {
            old,
            new,
            catalog,
            errors,
            diff,
        }
    }

    pub(super) fn status(&self) -> Status {
        if !self.errors.is_empty() {
            Status::Error
        } else if !self.diff.lost.is_empty() {
            Status::Failure
        } else if self.is_in_doubt() {
            Status::Unknown
        } else {
            Status::Success
        }
    }

    pub(super) fn has_gpu_code(&self) -> bool {
        !self.diff.files.is_empty()
    }

    /// The oldest driver that compiles the newest PTX of the old build, and that of the new.
    pub(super) fn ptx_drivers(&self) -> [Option<Driver>; 2] {
        let versions = self.diff.ptx;
        versions.map(|version| self.catalog.first_driver_for_ptx(version?))
    }

    fn is_in_doubt(&self) -> bool {
        self.old.statement().has_gaps()
            || self.new.statement().has_gaps()
            || !self.diff.in_doubt.is_empty()
            || !self.has_gpu_code()
    }
}
