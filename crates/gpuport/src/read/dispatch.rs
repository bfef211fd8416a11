//! Sends an input to the code for its kind. An archive's members come back here.

use super::context::Context;
use super::found::{ArchiveSize, Found};
use crate::archive;
#[cfg(feature = "archives")]
use crate::archive::entry::Entry;
use crate::archive::format::Format;
use crate::archive::members::{Archive, Sink};
use crate::container::document::Document;
use crate::container::layer::Layer;
#[cfg(feature = "archives")]
use crate::container::layer::link_to_layer;
use crate::host::search_path;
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
    let document = Document::read(context.budget, path, &mut input);
    let empty_layer = Layer::empty(path, &mut input);
    let library_folders = search_path::read(path, &mut input);

    let mut found = scan::file(context, path, input);
    found.library_folders = library_folders;
    found.manifests.extend(manifest);
    found.documents.extend(document);
    found.layers.extend(empty_layer);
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
    let mut members = Members::new(context, path);
    // A layer's manifest lies beside it, so the input itself is none.
    if format == Format::Tar && path != context.input {
        members.layer = Some(Layer::new(path));
    }
    let walked = archive::read(format, Archive { context, path }, input, &mut members);
    found.append(members.found);
    found.layers.extend(members.layer);
    walked
}

/// Reads each member of an archive like any other input.
struct Members<'a> {
    context: Context<'a>,
    /// The path of the archive.
    #[cfg_attr(not(feature = "archives"), expect(dead_code))]
    archive: &'a str,
    found: Found,
    layer: Option<Layer>,
}

impl<'a> Members<'a> {
    fn new(context: Context<'a>, archive: &'a str) -> Self {
        Self {
            context,
            archive,
            found: Found::default(),
            layer: None,
        }
    }
}

impl Sink for Members<'_> {
    fn member(&mut self, path: &str, contents: Input<'_>) {
        self.found.append(read(self.context, path, contents));
    }

    #[cfg(feature = "archives")]
    fn entry(&mut self, path: &str, entry: Entry<'_>) {
        let top = self.archive.len() + gpuport_core::member_path::SEPARATOR.len();
        let (top, name) = path.split_at(top);
        self.found.links.extend(link_to_layer(top, path, entry));
        if let Some(layer) = &mut self.layer {
            layer.add(name, entry);
        }
    }

    #[cfg(feature = "archives")]
    fn damage(&mut self, path: &str, error: Error) {
        self.found.add_damage(path, error);
    }

    #[cfg(feature = "archives")]
    fn fork(&self) -> Self {
        Self::new(self.context, self.archive)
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
