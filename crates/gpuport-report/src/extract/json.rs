//! `extract` as JSON.

use crate::extract::analysis::{Analysis, WrittenImage};
use schemars::JsonSchema;
use serde::Serialize;
use std::borrow::Cow;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Extract<'a> {
    written: Vec<Written<'a>>,
    /// How many images the filters take that are obfuscated, or could not be read.
    left_out: usize,
}

#[derive(Serialize, JsonSchema)]
struct Written<'a> {
    /// The file that held it.
    path: &'a str,
    /// The offset of its module.
    offset: u64,
    /// Its index among the module's images.
    image: usize,
    /// The file that was written.
    output: Cow<'a, str>,
    size: u64,
}

impl<'a> Extract<'a> {
    pub(super) fn new(analysis: &Analysis<'a>) -> Self {
        Self {
            written: analysis.written.iter().map(Written::new).collect(),
            left_out: analysis.left_out,
        }
    }
}

impl<'a> Written<'a> {
    fn new(written: &WrittenImage<'a>) -> Self {
        let image = written.image;
        Self {
            path: &image.path,
            offset: image.offset,
            image: image.image,
            output: image.output.to_string_lossy(),
            size: written.size,
        }
    }
}
