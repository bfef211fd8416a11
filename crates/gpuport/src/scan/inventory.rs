//! The modules and gaps that have been found in one file so far.

use super::gaps::Gaps;
use super::image::job::{Job, Place};
use crate::read::context::Context;
use crate::source::input::Input;
use gpuport_core::{Error, Module};

/// Looking at this many bytes for nothing costs as much as one magic number that starts nothing.
const BYTES_PER_FALSE_START: u64 = 64;

pub(super) struct Inventory<'a> {
    pub(super) context: Context<'a>,
    pub(super) path: &'a str,
    /// In file order.
    pub(super) modules: Vec<Module>,
    pub(super) gaps: Gaps,
    deferred: Vec<Deferred>,
}

/// An image that is to be read whole once the search is over.
struct Deferred {
    /// The index of its module.
    module: usize,
    job: Job,
}

impl<'a> Inventory<'a> {
    pub(super) fn new(context: Context<'a>, path: &'a str) -> Self {
        Self {
            context,
            path,
            modules: Vec::new(),
            gaps: Gaps::default(),
            deferred: Vec::new(),
        }
    }

    /// Adds a module, with the work that is left to do on its images.
    pub(super) fn add_module(&mut self, module: Module, jobs: Vec<Job>) {
        let index = self.modules.len();
        self.modules.push(module);
        for job in jobs {
            self.deferred.push(Deferred { module: index, job });
        }
    }

    /// Counts bytes that were parsed and proved to be nothing. The search goes on just after the
    /// magic number, so without this a file could have the same bytes parsed again and again.
    pub(super) fn count_wasted(&self, bytes: u64) {
        let false_starts = bytes / BYTES_PER_FALSE_START;
        self.context.budget.count_false_starts(false_starts);
    }

    pub(super) fn place(&self, module_offset: u64) -> Place<'a> {
        Place {
            path: self.path,
            module_offset,
        }
    }

    /// Reads the deferred images, in parallel, from the bytes of the whole file.
    pub(super) fn run_deferred(&mut self, file: &[u8]) {
        let deferred = std::mem::take(&mut self.deferred);
        let results = self
            .context
            .workers
            .map(deferred, |Deferred { module, job }| {
                let place = self.place(self.modules[module].offset());
                let outlined = &self.modules[module].images()[job.index];
                let result = job.run(self.context, place, outlined, &mut Input::memory(file));
                (Deferred { module, job }, result)
            });

        for (deferred, result) in results {
            let module = &mut self.modules[deferred.module];
            match result {
                Ok(image) => module.images_mut()[deferred.job.index] = image,
                Err(error) => add_gap(module, &mut self.gaps, error),
            }
        }
    }
}

fn add_gap(module: &mut Module, gaps: &mut Gaps, error: Error) {
    gaps.add(error);
    // Marking copies the module, which is too costly to repeat for each of many damaged images.
    if module.is_complete() {
        *module = module.clone().with_gap();
    }
}
