//! The modules and gaps that have been found in one file so far.

use super::gaps::Gaps;
use super::image::job::{Job, Place};
use crate::read::context::Context;
use crate::read::memory;
use crate::read::work::Work;
use crate::source::input::Input;
use gpuport_core::{Error, Image, Module};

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

    /// Takes in what was found in the part of the file that follows.
    pub(super) fn append(&mut self, later: Inventory<'_>) {
        let earlier_modules = self.modules.len();
        self.modules.extend(later.modules);
        for gap in later.gaps.into_list() {
            self.gaps.add(gap);
        }
        for Deferred { module, job } in later.deferred {
            let module = earlier_modules + module;
            self.deferred.push(Deferred { module, job });
        }
    }

    /// Counts bytes that were parsed and proved to be nothing. The search goes on just after the
    /// magic number, so without this a file could have the same bytes parsed again and again.
    pub(super) fn count_wasted(&self, bytes: u64) {
        let work = Work::PARSED_BYTE.times(bytes);
        self.context.budget.record_work(work);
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
                let result = job
                    .run(self.context, place, outlined, &mut Input::memory(file))
                    .and_then(|image| self.keep(image));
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

    /// Counts an image that is to replace its outline.
    fn keep(&self, image: Image) -> Result<Image, Error> {
        self.context.budget.count_memory(memory::of_image(&image))?;
        Ok(image)
    }
}

fn add_gap(module: &mut Module, gaps: &mut Gaps, error: Error) {
    gaps.add(error);
    // Marking copies the module, which is too costly to repeat for each of many damaged images.
    if module.is_complete() {
        *module = module.clone().with_gap();
    }
}
