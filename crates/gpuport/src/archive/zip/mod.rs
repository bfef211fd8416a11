//! Zip files: wheels, APKs, JARs, NuGet and `.conda` packages.

#[cfg(test)]
mod builder;
mod descriptor;
mod directory;
mod layout;
mod member;
mod stream;

use super::members::{Archive, Sink};
use crate::source::input::Input;
use directory::Outcome;
use gpuport_core::Error;

/// A file on disk is read by its central directory, with its members in parallel. Anything else,
/// and a file whose directory cannot be trusted, is read from front to back.
pub(super) fn read(
    archive: Archive<'_>,
    input: &mut Input<'_>,
    sink: &mut impl Sink,
) -> Result<(), Error> {
    if let Some(file) = input.file()
        && directory::read(archive, file, sink)? == Outcome::Read
    {
        input.abandon();
        return Ok(());
    }
    stream::read(archive, input, sink)
}

#[cfg(test)]
mod tests {
    use super::builder::Builder;
    use super::*;
    use crate::archive::recorder::{Recorder, member};
    use gpuport_core::ErrorKind;
    use std::io::{Seek, Write};

    #[test]
    fn a_file_without_a_directory_is_salvaged_as_a_stream() {
        // It is longer than the first read, so the stream goes on from the file's position.
        let contents = vec![7; 100_000];
        let mut file = tempfile::tempfile().unwrap();
        let cut = Builder::default()
            .stored("a", &contents)
            .without_directory();
        file.write_all(&cut).unwrap();
        file.rewind().unwrap();

        let mut input = Input::stream(&file).with_file(Some(&file));
        input.get(0, 4);
        let read = Recorder::run(read, input);
        assert!(read.events == [member("a", &contents)]);
        assert_eq!(read.failure, Some(ErrorKind::Truncated));
    }
}
