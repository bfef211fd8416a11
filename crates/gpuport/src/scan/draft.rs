//! A module while its container is being read.

use super::image::job::{Job, in_image};
use super::image::need::{Need, Neighbours};
use super::image::outline::Outliner;
use super::image::reading::{Contents, Reading};
use super::image::stored::Stored;
use super::inventory::Inventory;
use crate::read::memory;
use crate::source::input::Input;
use gpuport_core::{Container, Error, Image, Module, Role};

pub(super) struct Draft {
    container: Container,
    offset: u64,
    pub(super) images: Vec<Image>,
    /// The most that any of the images is known to define.
    contents: Contents,
    /// The images that are to be read whole once the search is over.
    deferred: Vec<Job>,
    has_gap: bool,
    /// The source file that the module was built from.
    pub(super) name: Option<String>,
    /// Whether the container says that the module must be linked before it is loaded.
    pub(super) is_link_input: bool,
    pub(super) compressed_bundle_version: Option<u16>,
}

/// When an image is read whole, if it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Timing {
    /// Now, since its bytes will not be at hand later.
    Now,
    /// After the search, when threads can share the work.
    Later,
}

impl Draft {
    pub(super) fn new(container: Container, offset: u64) -> Self {
        Self {
            container,
            offset,
            images: Vec::new(),
            contents: Contents::Nothing,
            deferred: Vec::new(),
            has_gap: false,
            name: None,
            is_link_input: false,
            compressed_bundle_version: None,
        }
    }

    /// Records that part of this module could not be read.
    pub(super) fn add_gap(&mut self, inventory: &mut Inventory<'_>, error: Error) {
        self.has_gap = true;
        inventory.gaps.add(error);
    }

    /// What comes before the next image.
    pub(super) fn neighbours(&self) -> Neighbours<'_> {
        Neighbours {
            module_offset: self.offset,
            earlier: &self.images,
        }
    }

    /// Adds an image, and reads as much of it as is needed. `label` is what its container says.
    ///
    /// `input` is the file itself or a stream, never a buffer of decompressed bytes.
    pub(super) fn add(
        &mut self,
        inventory: &mut Inventory<'_>,
        input: &mut Input<'_>,
        label: Image,
        stored: Stored,
    ) {
        let timing = match input.as_memory() {
            Some(_) => Timing::Later,
            None => Timing::Now,
        };
        self.read_and_add(inventory, input, label, stored, timing);
    }

    /// Adds an image that lies in a buffer of decompressed bytes.
    #[cfg(feature = "cuda")]
    pub(super) fn add_decoded(
        &mut self,
        inventory: &mut Inventory<'_>,
        decoded: &[u8],
        label: Image,
        stored: Stored,
    ) {
        let mut input = Input::memory(decoded);
        self.read_and_add(inventory, &mut input, label, stored, Timing::Now);
    }

    /// Adds an image whose bytes are not to be read.
    pub(super) fn add_unread(&mut self, inventory: &Inventory<'_>, label: Image) {
        self.add_read(inventory, Reading::unread(label));
    }

    /// Adds an image that the caller has read.
    pub(super) fn add_read(&mut self, inventory: &Inventory<'_>, reading: Reading) {
        self.contents.merge(reading.contents);
        let budget = inventory.context.budget;
        budget.record_memory(memory::of_image(&reading.image));
        match budget.count_modules(1) {
            Ok(()) => self.images.push(reading.image),
            Err(_) => self.has_gap = true,
        }
    }

    fn read_and_add(
        &mut self,
        inventory: &mut Inventory<'_>,
        input: &mut Input<'_>,
        label: Image,
        stored: Stored,
        timing: Timing,
    ) {
        let context = inventory.context;
        let index = self.images.len();
        let outliner = Outliner {
            context,
            container: self.container,
            index,
            needs_kernel_name: !self.contents.has_kernel(),
        };
        let mut reading = match outliner.read(input, &label, stored) {
            Ok(reading) => reading,
            Err(error) => {
                self.add_gap(inventory, in_image(error, self.offset, index));
                return self.add_unread(inventory, label);
            }
        };

        let need = Need::of(context, &reading.image, self.neighbours());
        if need != Need::Nothing {
            let job = Job {
                index,
                label,
                stored,
                need,
            };
            match timing {
                Timing::Later => self.deferred.push(job),
                Timing::Now => {
                    match job.run(context, inventory.place(self.offset), &reading.image, input) {
                        Ok(image) => reading.image = image,
                        // What the outline found stands if the rest is damaged.
                        Err(error) => self.add_gap(inventory, error),
                    }
                }
            }
        }
        self.add_read(inventory, reading);
    }

    /// Records the module, which ends at `end`.
    pub(super) fn finish(mut self, inventory: &mut Inventory<'_>, end: u64) {
        // An image that came after the limit on modules was left out.
        self.deferred.retain(|job| job.index < self.images.len());

        let size = end.saturating_sub(self.offset);
        let mut module = Module::new(self.container, self.offset, size, self.images);
        match &self.contents {
            Contents::Nothing => module = module.with_role(Role::Empty),
            Contents::Something => {}
            Contents::Kernel(name) => module = module.with_example_kernel(name),
        }
        if self.is_link_input && module.role() == Role::Loadable {
            module = module.with_role(Role::LinkInput);
        }
        if let Some(version) = self.compressed_bundle_version {
            module = module.with_compressed_bundle_version(version);
        }
        if let Some(name) = &self.name {
            module = module.with_name(name);
        }

        let budget = inventory.context.budget;
        budget.record_memory(memory::of_module(&module, inventory.path));
        let is_over_limit = budget.count_modules(1).is_err();
        if self.has_gap || is_over_limit {
            module = module.with_gap();
        }
        inventory.add_module(module, self.deferred);
    }
}
