//! Where a tool's input comes from.

use crate::read::visitor::Visitor;
use crate::reader::Reader;
use gpuport_core::{Error, Statement};
use std::io::Read;
use std::path::Path;

/// A path or a stream, for the tools that look at whole images while they read.
#[non_exhaustive]
pub enum Origin<'a> {
    /// A file, an archive or a folder.
    Path(&'a Path),
    /// A stream, and the name that stands for its path.
    Stream(&'a str, &'a mut dyn Read),
}

impl Origin<'_> {
    /// Reads the input, and shows the visitor the images that it wants.
    pub(crate) fn read(
        self,
        reader: &Reader,
        visitor: Option<&dyn Visitor>,
    ) -> Result<Statement, Error> {
        match self {
            Self::Path(path) => reader.visit_path(path, visitor),
            Self::Stream(name, stream) => Ok(reader.visit_stream(name, stream, visitor)),
        }
    }
}

impl Reader {
    /// Reads a path or a stream.
    pub fn read(&self, origin: Origin<'_>) -> Result<Statement, Error> {
        origin.read(self, None)
    }
}
