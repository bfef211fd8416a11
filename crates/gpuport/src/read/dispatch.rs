//! Sends an input to the code for its kind. An archive's members come back here.

use super::context::Context;
use super::found::{ArchiveSize, Found};
use crate::archive;
use crate::archive::format::Format;
use crate::archive::members::{Archive, Sink};
use crate::packages::manifest::Manifest;
use crate::scan;
use crate::source::input::Input;
use gpuport_core::Error;

/// Reads one file or member, of whatever kind.
pub(crate) fn read(context: Context<'_>, path: &str, mut input: Input<'_>) -> Found {
    match Format::of(input.get(0, Format::SNIFF_LENGTH)) {
        Some(format) => read_archive(context, format, path, input),
        None => read_plain(context, path, input),
    }
}

fn read_plain(context: Context<'_>, path: &str, mut input: Input<'_>) -> Found {
    let manifest = Manifest::read(path, &mut input);
    let mut found = scan::file(context, path, input);
    found.manifests.extend(manifest);
    found
}

fn read_archive(context: Context<'_>, format: Format, path: &str, mut input: Input<'_>) -> Found {
    let mut found = Found::default();
    let walked = read_members(context, format, path, &mut input, &mut found);

    let length_on_disk = input.length_on_disk();
    let is_abandoned = context.budget.is_spent();
    if is_abandoned {
        input.abandon();
    }
    let remains = input.finish();

    let is_read_through = !is_abandoned && remains.error.is_none();
    let length = length_on_disk.or(is_read_through.then_some(remains.length));
    if let Some(bytes) = length
        && !found.manifests.is_empty()
    {
        let path = path.into();
        found.archive_sizes.push(ArchiveSize { path, bytes });
    }

    // If the source failed, what the archive complains of is only a consequence of that.
    if let Some(error) = remains.error.or(walked.err()) {
        found.add_damage(path, error);
    }
    found
}

/// Adds what the members hold to `found`. An error is about the archive as a whole.
fn read_members(
    context: Context<'_>,
    format: Format,
    path: &str,
    input: &mut Input<'_>,
    found: &mut Found,
) -> Result<(), Error> {
    let context = context.nested()?;
    let mut members = Members::new(context);
    let walked = archive::read(format, Archive { context, path }, input, &mut members);
    found.append(members.found);
    walked
}

/// Reads each member of an archive like any other input.
struct Members<'a> {
    context: Context<'a>,
    found: Found,
}

impl<'a> Members<'a> {
    fn new(context: Context<'a>) -> Self {
        Self {
            context,
            found: Found::default(),
        }
    }
}

impl Sink for Members<'_> {
    fn member(&mut self, path: &str, contents: Input<'_>) {
        self.found.append(read(self.context, path, contents));
    }

    #[cfg(feature = "archives")]
    fn damage(&mut self, path: &str, error: Error) {
        self.found.add_damage(path, error);
    }

    #[cfg(feature = "archives")]
    fn fork(&self) -> Self {
        Self::new(self.context)
    }

    #[cfg(feature = "archives")]
    fn join(&mut self, fork: Self) {
        self.found.append(fork.found);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::Fixture;
    use crate::source::adapters::ReadWith;
    use gpuport_core::{ErrorKind, Limit};
    use std::io::{self, Read};

    const EMPTY_AR: &[u8] = b"!<arch>\n";

    fn only_gap(found: &Found) -> &Error {
        let [file] = &found.files[..] else {
            panic!("expected one file, found {:?}", found.files);
        };
        assert_eq!(file.gaps().len(), 1);
        &file.gaps()[0]
    }

    #[test]
    fn an_archive_nested_too_deeply_is_not_opened() {
        let fixture = Fixture::limited(Limit::Nesting, 0);
        let found = read(fixture.context(), "a", Input::memory(EMPTY_AR));
        assert_eq!(only_gap(&found).kind(), ErrorKind::Limit);
    }

    #[test]
    fn a_failing_source_is_reported_in_place_of_the_damage_that_it_causes() {
        let failing = ReadWith(|_: &mut [u8]| Err(io::Error::other("connection lost")));
        let stream = EMPTY_AR.chain(&b"half a header"[..]).chain(failing);
        let found = read(Fixture::new().context(), "a", Input::stream(stream));
        assert_eq!(only_gap(&found).kind(), ErrorKind::Io);
    }
}
