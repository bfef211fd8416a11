//! Sends an input to the code for its kind. An archive's members come back here.

use super::context::Context;
use super::found::{ArchiveSize, Found};
use super::memory;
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
use crate::saved;
use crate::scan::{Carried, Scan};
use crate::source::input::Input;
use gpuport_core::{Error, member_path};

/// Reads one file or member, of whatever kind.
pub(crate) fn read(context: Context<'_>, path: &str, mut input: Input<'_>) -> Found {
    match Format::of(input.get(0, Format::SNIFF_LENGTH)) {
        Some(format) => read_archive(context, format, path, input),
        None => read_plain(context, path, input),
    }
}

fn read_plain(context: Context<'_>, path: &str, mut input: Input<'_>) -> Found {
    let is_saved = saved::recognise::starts(&mut input);
    if is_saved && path == context.input {
        return read_saved(context, path, input);
    }

    let mut metadata = read_metadata(context, path, &mut input);
    if is_saved {
        metadata.unopened_saved = Some(path.into());
    }
    if let Err(limit) = context.budget.check() {
        return Found::unreadable(path, limit);
    }

    let mut scan = Scan::new(context, path, input);
    let carried = match scan.search() {
        Some(archive) => read_carried(context, archive, path, scan.input()),
        None => Found::default(),
    };

    let mut found = scan.finish();
    found.append(metadata);
    context.budget.record_memory(found.memory());
    found.append(carried);
    found
}

fn read_saved(context: Context<'_>, path: &str, input: Input<'_>) -> Found {
    match saved::open::open(context, input) {
        Ok(statement) => Found {
            saved: Some(Box::new(statement)),
            ..Found::default()
        },
        Err(error) => Found::unreadable(path, error),
    }
}

/// What the file says of packages, container images and search paths, if its name suggests any.
fn read_metadata(context: Context<'_>, path: &str, input: &mut Input<'_>) -> Found {
    let mut found = Found::default();
    let budget = context.budget;
    found.manifests.extend(Manifest::read(budget, path, input));
    found.documents.extend(Document::read(budget, path, input));
    found.layers.extend(Layer::empty(path, input));
    found.library_folders = search_path::read(path, input);
    found
}

/// Reads the archive that makes up the rest of an installer or a launcher.
fn read_carried(context: Context<'_>, archive: Carried, path: &str, file: &mut Input<'_>) -> Found {
    let path = member_path::join(path, &format!("archive at {}", archive.offset));
    let rest = Input::stream(file.cursor(archive.offset));
    read_archive(context, archive.format, &path, rest)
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
        record_damage(context, &mut found, path, error);
    }
    found
}

fn record_damage(context: Context<'_>, found: &mut Found, path: &str, error: Error) {
    context.budget.record_memory(memory::of_damage(path));
    found.add_damage(path, error);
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
        context.budget.count_memory(memory::of_path(path))?;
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
        let top = self.archive.len() + member_path::SEPARATOR.len();
        let (top, name) = path.split_at(top);
        let budget = self.context.budget;
        if let Some(link) = link_to_layer(top, path, entry) {
            budget.record_memory(memory::of_path(&link.path) + memory::of_path(&link.target));
            self.found.links.push(link);
        }
        if let Some(layer) = &mut self.layer {
            budget.record_memory(Layer::memory_for(name, entry));
            layer.add(name, entry);
        }
    }

    #[cfg(feature = "archives")]
    fn damage(&mut self, path: &str, error: Error) {
        record_damage(self.context, &mut self.found, path, error);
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
