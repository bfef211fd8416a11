//! A module while it is being read: how much of each image to decompress, and when.

use super::Findings;
use super::payload::{self, Contents, Depth};
use crate::read::found::Context;
use crate::read::visitor::Payload;
use crate::source::input::Input;
use crate::{
    Compression, Container, Error, ErrorKind, Image, ImageKind, Limit, Module, Requirement, Role,
};
use std::borrow::Cow;

/// Images this small are always read whole. That is how an empty module is known.
const SMALL: u64 = 16 << 10;
/// An uncompressed cubin's tables can be read without touching its code, though a stream must hold it meanwhile.
const LARGEST_HELD: u64 = 16 << 20;
/// Enough for a cubin's header and first section names, or for PTX's header.
const HEADER: usize = 512;
/// How far to look for a kernel's name, at first and then at most.
const NAME_SEARCH: [usize; 2] = [4 << 10, 128 << 10];
/// zstd decodes a whole block, however little is asked for.
const ZSTD_BLOCK: u64 = 128 << 10;

/// Where an image's bytes lie in an input.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub(super) offset: u64,
    pub(super) length: u64,
    pub(super) compression: Compression,
    pub(super) size: u64,
}

/// An image in memory that is to be read whole later, when threads can share the work.
pub(super) struct Deferred {
    module: usize,
    index: usize,
    stored: Stored,
    depth: Option<Depth>,
}

pub(super) struct Draft {
    container: Container,
    offset: u64,
    pub(super) images: Vec<Image>,
    contents: Contents,
    has_gap: bool,
    pub(super) name: Option<String>,
    pub(super) is_link_input: bool,
    /// Whether offsets of [`Stored`] images are the file's own, not those of a decompressed container.
    pub(super) is_in_place: bool,
}

impl Stored {
    pub(super) fn plain(offset: u64, size: u64) -> Self {
        Self {
            offset,
            length: size,
            compression: Compression::None,
            size,
        }
    }

    pub(super) fn whole<'i>(
        self,
        context: Context<'_>,
        input: &'i mut Input<'_>,
    ) -> Result<Cow<'i, [u8]>, Error> {
        context
            .budget
            .limits
            .check(Limit::ImageSize, self.size.max(self.length))?;
        let stored = input.get(self.offset, self.length);
        match self.compression {
            _ if (stored.len() as u64) < self.length => Err(Error::new(
                ErrorKind::Truncated,
                "the file ends inside an image",
            )),
            #[cfg(feature = "cuda")]
            method if method != Compression::None => {
                context.budget.spend(Limit::DecodedSize, self.size)?;
                gpuport_fatbin::compression::decode(method, stored, self.size)
            }
            _ => Ok(stored.into()),
        }
    }

    pub(super) fn start<'i>(
        self,
        context: Context<'_>,
        input: &'i mut Input<'_>,
        length: usize,
    ) -> Result<Cow<'i, [u8]>, Error> {
        #[cfg(feature = "cuda")]
        if self.compression != Compression::None {
            use gpuport_fatbin::compression::{decode_start, stored_bytes_for};
            let cost = if self.compression == Compression::Zstd {
                ZSTD_BLOCK
            } else {
                length as u64
            };
            context
                .budget
                .spend(Limit::DecodedSize, cost.min(self.size))?;
            let stored = input.get(
                self.offset,
                self.length
                    .min(stored_bytes_for(self.compression, length) as u64),
            );
            return decode_start(self.compression, stored, length);
        }
        Ok(input
            .get(self.offset, self.length.min(length as u64))
            .into())
    }
}

impl Draft {
    pub(super) fn new(container: Container, offset: u64) -> Self {
        let (images, contents, has_gap, name, is_link_input) = Default::default();
        Self {
            container,
            offset,
            images,
            contents,
            has_gap,
            name,
            is_link_input,
            is_in_place: true,
        }
    }

    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    pub(super) fn gap(&mut self, found: &mut Findings<'_>, error: Error) {
        self.has_gap = true;
        found.gap(error);
    }

    /// How thoroughly the caller's options ask for the next image to be read, if at all.
    pub(super) fn wanted(&self, context: Context<'_>, image: &Image) -> Option<Option<Depth>> {
        let is_visited = context.visitor.map(|visitor| visitor.wants(image));
        if context.options.kernels && is_visited != Some(false) {
            Some(Some(Depth::Kernels))
        } else if context
            .options
            .deep
            .iter()
            .any(|environment| environment.may_choose(image, &self.images))
            || self.may_be_unlinked(image)
        {
            Some(Some(Depth::Verified))
        } else {
            (is_visited == Some(true)).then_some(None)
        }
    }

    /// A relocatable cubin that starts a file is loaded as it is, so its relocations decide the verdict.
    fn may_be_unlinked(&self, image: &Image) -> bool {
        let is_relocatable = |image: &Image| matches!(image.requirement(), Requirement::Cubin(cubin) if cubin.relocatable);
        // Of a compressed module, only the first image may have been looked into.
        self.offset == 0
            && image.kind() == ImageKind::Cubin
            && self
                .images
                .first()
                .into_iter()
                .chain([image])
                .any(is_relocatable)
    }

    /// Adds an image whose bytes are not to be read.
    pub(super) fn add_unread(&mut self, found: &mut Findings<'_>, image: Image) {
        self.add_read(found, image, Contents::Something);
    }

    pub(super) fn add_read(&mut self, found: &mut Findings<'_>, image: Image, contents: Contents) {
        if !matches!(self.contents, Contents::Kernel(_)) {
            self.contents = contents.max(std::mem::take(&mut self.contents));
        }
        match found.context.budget.spend(Limit::Modules, 1) {
            Ok(()) => self.images.push(image),
            Err(_) => self.has_gap = true,
        }
    }

    /// Adds an image, reading as little of it as the options allow.
    pub(super) fn add(
        &mut self,
        found: &mut Findings<'_>,
        input: &mut Input<'_>,
        image: Image,
        stored: Stored,
    ) {
        let (context, index) = (found.context, self.images.len());
        let read = self
            .outline(context, input, &image, stored)
            .map(|(mut image, contents)| {
                let is_small_ptx = image.kind() == ImageKind::Ptx && stored.size <= SMALL;
                let wanted = match self.wanted(context, &image) {
                    None | Some(None) if is_small_ptx => Some(Some(Depth::Verified)),
                    wanted => wanted,
                };
                match wanted {
                    Some(depth) if self.is_in_place && input.as_memory().is_some() => {
                        found.deferred.push(Deferred {
                            module: found.modules.len(),
                            index,
                            stored,
                            depth,
                        });
                    }
                    // As for a deferred image, what the outline found stands if the rest is damaged.
                    Some(depth) => {
                        match read_whole(
                            found,
                            self.offset,
                            &Deferred {
                                module: 0,
                                index,
                                stored,
                                depth,
                            },
                            &image,
                            input,
                        ) {
                            Ok(whole) => image = whole,
                            Err(error) => self.gap(found, in_image(error, self.offset, index)),
                        }
                    }
                    None => {}
                }
                (image, contents)
            });
        let (image, contents) = read.unwrap_or_else(|error| {
            self.gap(found, in_image(error, self.offset, index));
            (image, Contents::Something)
        });
        self.add_read(found, image, contents);
    }

    fn outline(
        &self,
        context: Context<'_>,
        input: &mut Input<'_>,
        image: &Image,
        stored: Stored,
    ) -> Result<(Image, Contents), Error> {
        if stored.compression != Compression::None {
            context.budget.limits.check(Limit::ImageSize, stored.size)?;
        }
        let is_cubin_with_toolkit =
            matches!(image.requirement(), Requirement::Cubin(cubin) if cubin.toolkit.is_some());
        let needs_name = !matches!(self.contents, Contents::Kernel(_));
        let is_cheap_whole = match (image.kind(), stored.compression) {
            (ImageKind::Spirv, _) => true,
            (ImageKind::AmdCodeObject, _) => needs_name && stored.size <= LARGEST_HELD,
            (ImageKind::Cubin, Compression::None) => stored.size <= LARGEST_HELD,
            (ImageKind::Cubin | ImageKind::Ptx, _) => stored.size <= SMALL,
            _ => false,
        };
        if is_cheap_whole {
            return payload::from_whole(
                image,
                &stored.whole(context, input)?,
                Depth::Outline,
                context.budget.limits,
            );
        }
        let is_label_enough = stored.compression == Compression::Zstd
            && (is_cubin_with_toolkit || image.kind() == ImageKind::Ptx);
        if !matches!(image.kind(), ImageKind::Cubin | ImageKind::Ptx) {
            return Ok((image.clone(), Contents::Something));
        } else if is_label_enough && !needs_name {
            let is_frame = input.get(stored.offset, stored.length.min(4)) == b"\x28\xb5\x2f\xfd";
            let damaged = || {
                Error::new(
                    ErrorKind::Damaged,
                    "damaged zstd data: no frame starts here",
                )
            };
            return is_frame
                .then(|| (image.clone(), Contents::Something))
                .ok_or_else(damaged);
        }
        let mut read = payload::from_start(
            image,
            &stored.start(
                context,
                input,
                if needs_name { NAME_SEARCH[0] } else { HEADER },
            )?,
        )?;
        // If the first image has no kernel so far in, the others will not either.
        if needs_name && read.1 == Contents::Something && self.images.is_empty() {
            read = payload::from_start(image, &stored.start(context, input, NAME_SEARCH[1])?)?;
        }
        Ok(read)
    }

    /// Records the module, which ends at `end`, and gives `end` back.
    pub(super) fn finish(self, found: &mut Findings<'_>, end: u64) -> u64 {
        let mut module = Module::new(
            self.container,
            self.offset,
            end.saturating_sub(self.offset),
            self.images,
        );
        module = match &self.contents {
            Contents::Nothing => module.with_role(Role::Empty),
            Contents::Something => module,
            Contents::Kernel(name) => module.with_example_kernel(name),
        };
        if self.is_link_input && module.role() == Role::Loadable {
            module = module.with_role(Role::LinkInput);
        }
        if let Some(name) = &self.name {
            module = module.with_name(name);
        }
        let is_over_limit = found.context.budget.spend(Limit::Modules, 1).is_err();
        found.modules.push(if self.has_gap || is_over_limit {
            module.with_gap()
        } else {
            module
        });
        end
    }
}

/// Offsets within decompressed bytes mean nothing in the file, so the module's stands for them.
fn in_image(error: Error, module_offset: u64, index: usize) -> Error {
    Error::new(
        error.kind(),
        format!("image {index} of the module here: {}", error.message()),
    )
    .at(module_offset)
}

fn read_whole(
    found: &Findings<'_>,
    module_offset: u64,
    job: &Deferred,
    image: &Image,
    input: &mut Input<'_>,
) -> Result<Image, Error> {
    let (context, bytes) = (found.context, job.stored.whole(found.context, input)?);
    let image = match job.depth {
        Some(depth) => payload::from_whole(image, &bytes, depth, context.budget.limits)?.0,
        None => image.clone(),
    };
    context
        .budget
        .spend(Limit::Modules, image.kernels().map_or(0, <[_]>::len) as u64)?;
    if let Some(visitor) = context.visitor.filter(|visitor| visitor.wants(&image)) {
        visitor.visit(Payload {
            path: found.path,
            module_offset,
            index: job.index,
            image: &image,
            bytes: &bytes,
        });
    }
    Ok(image)
}

pub(super) fn run_deferred(found: &mut Findings<'_>, bytes: &[u8]) {
    let jobs = std::mem::take(&mut found.deferred);
    let results = found.context.workers.map(jobs, |job| {
        let module = found.modules.get(job.module)?;
        Some((
            read_whole(
                found,
                module.offset(),
                &job,
                module.images().get(job.index)?,
                &mut Input::memory(bytes),
            ),
            job,
        ))
    });
    let mut damaged = std::collections::HashSet::new();
    for (result, job) in results.into_iter().flatten() {
        match result {
            Ok(image) => found.modules[job.module].images_mut()[job.index] = image,
            Err(error) => {
                found.gap(in_image(
                    error,
                    found.modules[job.module].offset(),
                    job.index,
                ));
                damaged.insert(job.module);
            }
        }
    }
    for index in damaged {
        found.modules[index] = found.modules[index].clone().with_gap();
    }
}
