//! How an archive hands over its members.

#[cfg(feature = "archives")]
use super::entry::Entry;
use crate::read::context::Context;
use crate::read::work::Work;
use crate::source::adapters::ReadWith;
use crate::source::input::Input;
use gpuport_core::{Error, ErrorKind, member_path};
use std::io::Read;

/// A name is cut where its path would grow longer than this, as it is repeated in the path of all
/// that the member holds.
pub(super) const MAX_NAME_LENGTH: usize = 4096;
/// This much of a name is kept however long the archive's own path is.
const MIN_NAME_LENGTH: usize = 255;

/// Takes the members of an archive.
pub(crate) trait Sink: Send + Sync {
    /// Takes one member. A failure to read it shows as a failure of `contents`.
    fn member(&mut self, path: &str, contents: Input<'_>);

    /// Is told of each entry of a tar file, even one that is excluded or has no contents.
    #[cfg(feature = "archives")]
    fn entry(&mut self, _path: &str, _entry: Entry<'_>) {}

    /// Takes a fault in the member that was just handed over, or in one that cannot be.
    #[cfg(feature = "archives")]
    fn damage(&mut self, path: &str, error: Error);

    /// An empty sink for one member. It may go to another thread, and its damage cannot be taken
    /// for that of an earlier member of the same name.
    #[cfg(feature = "archives")]
    fn fork(&self) -> Self;

    /// Takes in what a fork was given.
    #[cfg(feature = "archives")]
    fn join(&mut self, fork: Self);
}

/// The archive that is being read.
#[derive(Clone, Copy)]
pub(crate) struct Archive<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) path: &'a str,
}

impl Archive<'_> {
    /// Counts a member against the limits, and gives its path.
    pub(super) fn admit(self, name: &[u8]) -> Result<String, Error> {
        let room = MAX_NAME_LENGTH.saturating_sub(self.path.len());
        let kept = name.len().min(room.max(MIN_NAME_LENGTH));
        let name = String::from_utf8_lossy(&name[..kept]);
        let path = member_path::join(self.path, name.trim_start_matches("./"));

        self.context.budget.count_member()?;
        self.context.budget.count_work(Work::member(&path))?;
        Ok(path)
    }

    /// Whether the caller excluded this member. Ask once, since it is counted.
    pub(super) fn skips(self, path: &str) -> bool {
        self.context.excluder.skips_member(self.path, path)
    }
}

/// A reader of `size` bytes, which fails if there are fewer.
pub(super) fn exactly(reader: impl Read, size: u64) -> impl Read {
    let mut reader = reader.take(size);
    ReadWith(move |buffer: &mut [u8]| {
        let count = reader.read(buffer)?;
        if count == 0 && reader.limit() > 0 && !buffer.is_empty() {
            return Err(cut_member().into());
        }
        Ok(count)
    })
}

pub(super) fn cut_member() -> Error {
    Error::new(ErrorKind::Truncated, "the archive ends inside this member")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::Fixture;
    use gpuport_core::Limit;
    use std::io;

    #[test]
    fn members_are_named_after_their_archive_and_counted() {
        let fixture = Fixture::limited(Limit::Members, 1);
        let archive = Archive {
            context: fixture.context(),
            path: "k.tar",
        };
        assert_eq!(archive.admit(b"./lib/k.so").unwrap(), "k.tar!/lib/k.so");
        assert_eq!(archive.admit(b"b").unwrap_err().kind(), ErrorKind::Limit);
    }

    #[test]
    fn a_member_ends_at_its_size_and_not_before() {
        let read = |size| io::read_to_string(exactly(&b"abc"[..], size)).map_err(Error::from);
        assert_eq!(read(2), Ok("ab".into()));
        assert_eq!(read(4), Err(cut_member()));
    }
}
