//! How large an input was.

/// The size of a path or a stream that the caller named, before any decompression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputSize {
    path: String,
    bytes: u64,
}

impl InputSize {
    /// The input that was named `path` had this many bytes.
    pub fn new(path: impl Into<String>, bytes: u64) -> Self {
        Self {
            path: path.into(),
            bytes,
        }
    }

    /// The path as it was given, which is the [input](crate::File::input) of its files.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// A file's length on disk, the bytes that a stream gave, or the total of a folder's files
    /// without the excluded ones.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }
}
