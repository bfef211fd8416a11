//! The images of an extraction, sorted by what became of them.

use crate::inputs::Inputs;
use crate::json::document::PathError;
use gpuport::extract::Extracted;
use gpuport::filter::Filter;
use std::path::Path;

#[derive(Debug)]
pub(super) struct Analysis<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) folder: &'a Path,
    pub(super) written: Vec<WrittenImage<'a>>,
    /// Files that could not be written.
    pub(super) failures: Vec<PathError>,
    /// How many images the filter takes that are obfuscated, or could not be read.
    pub(super) left_out: usize,
}

#[derive(Debug)]
pub(super) struct WrittenImage<'a> {
    pub(super) image: &'a Extracted,
    pub(super) size: u64,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(
        inputs: &'a Inputs,
        images: &'a [Extracted],
        folder: &'a Path,
        filter: &Filter,
    ) -> Self {
        let mut written = Vec::new();
        let mut failures = Vec::new();
        for image in images {
            match &image.result {
                &Ok(size) => written.push(WrittenImage { image, size }),
                Err(error) => failures.push(PathError {
                    path: Some(image.output.to_string_lossy().into_owned()),
                    message: error.to_string(),
                }),
            }
        }

        let all = inputs.statement().images();
        let wanted = all.filter(|image| filter.takes(image)).count();
        Self {
            inputs,
            folder,
            written,
            failures,
            left_out: wanted.saturating_sub(images.len()),
        }
    }
}
