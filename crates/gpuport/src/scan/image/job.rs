//! The second reading of an image, which decompresses all of it.

use super::need::Need;
use super::reading::Kernels;
use super::stored::Stored;
use super::whole;
use crate::read::context::Context;
use crate::read::visitor::Payload;
use crate::source::input::Input;
use gpuport_core::{Error, Image};

pub(in crate::scan) struct Job {
    /// The image's position in its module.
    pub(in crate::scan) index: usize,
    /// What the container says. An analysis starts from this, so it repeats nothing of an outline.
    pub(in crate::scan) label: Image,
    pub(in crate::scan) stored: Stored,
    pub(in crate::scan) need: Need,
}

/// Which module an image belongs to.
#[derive(Clone, Copy)]
pub(in crate::scan) struct Place<'a> {
    pub(in crate::scan) path: &'a str,
    pub(in crate::scan) module_offset: u64,
}

impl Place<'_> {
    /// Shows an image of this module to the visitor, if there is one and it wants the image.
    pub(in crate::scan) fn show(
        self,
        context: Context<'_>,
        index: usize,
        image: &Image,
        bytes: &[u8],
    ) {
        if let Some(visitor) = context.visitor
            && visitor.wants(image)
        {
            visitor.visit(Payload {
                path: self.path,
                module_offset: self.module_offset,
                index,
                image,
                bytes,
            });
        }
    }
}

impl Job {
    /// Gives the image that replaces `outlined`. An error is placed in the file.
    pub(in crate::scan) fn run(
        &self,
        context: Context<'_>,
        place: Place<'_>,
        outlined: &Image,
        input: &mut Input<'_>,
    ) -> Result<Image, Error> {
        let result = context.workers.with_buffer(|buffer| {
            let bytes = self.stored.whole_in(context, input, buffer)?;
            let analysed = self.analyse(context, &bytes)?;
            let image = analysed.unwrap_or_else(|| outlined.clone());

            let kernels = match image.kernels() {
                Some(all) => all.len(),
                None => image.stubs().map_or(0, Iterator::count),
            };
            context.budget.count_modules(kernels as u64)?;
            place.show(context, self.index, &image, &bytes);
            Ok(image)
        });
        result.map_err(|error| in_image(error, place.module_offset, self.index))
    }

    /// `None` if no analysis is needed, or there is none for this kind of image.
    fn analyse(&self, context: Context<'_>, bytes: &[u8]) -> Result<Option<Image>, Error> {
        let kernels = match self.need {
            Need::Nothing | Need::Bytes => return Ok(None),
            Need::Analysis => Kernels::KeepStubs,
            Need::Kernels => Kernels::Keep,
        };
        let analysis = whole::analyse(context, &self.label, bytes, kernels)?;
        Ok(analysis.map(|analysis| analysis.apply_to(&self.label, kernels).image))
    }
}

/// An offset within decompressed bytes means nothing in the file, so the module's stands for it.
pub(in crate::scan) fn in_image(error: Error, module_offset: u64, index: usize) -> Error {
    let message = format!("image {index} of the module here: {}", error.message());
    Error::new(error.kind(), message).at(module_offset)
}
