//! The kinds of entry in a tar file.

/// What an entry puts at its path.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "archives"), allow(dead_code))]
pub(crate) enum Entry<'a> {
    Folder,
    /// A regular file, a device or a pipe.
    File,
    /// Its target is named from the link's folder.
    SymbolicLink(&'a str),
    /// Its target is named from the top of the archive.
    HardLink(&'a str),
}
