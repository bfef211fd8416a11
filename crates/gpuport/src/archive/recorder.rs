//! A sink for tests, which writes down what an archive hands over.

use super::members::{Archive, Sink};
use crate::read::fixture::Fixture;
use crate::source::input::Input;
use gpuport_core::{Error, ErrorKind, member_path};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Event {
    Member { name: String, contents: Vec<u8> },
    Damage { name: String, kind: ErrorKind },
}

pub(super) fn member(name: &str, contents: &[u8]) -> Event {
    Event::Member {
        name: name.into(),
        contents: contents.into(),
    }
}

pub(super) fn damage(name: &str, kind: ErrorKind) -> Event {
    Event::Damage {
        name: name.into(),
        kind,
    }
}

#[derive(Debug, Default)]
pub(super) struct Recorder {
    pub(super) events: Vec<Event>,
    /// What was wrong with the archive as a whole.
    pub(super) failure: Option<ErrorKind>,
}

impl Recorder {
    /// Runs the `read` function of one format.
    pub(super) fn run<'i>(
        read: impl FnOnce(Archive<'_>, &mut Input<'i>, &mut Self) -> Result<(), Error>,
        mut input: Input<'i>,
    ) -> Self {
        let fixture = Fixture::new();
        let archive = Archive {
            context: fixture.context(),
            path: "archive",
        };
        let mut recorder = Self::default();
        let walked = read(archive, &mut input, &mut recorder);
        recorder.failure = walked.err().map(|error| error.kind());
        recorder
    }
}

impl Sink for Recorder {
    fn member(&mut self, path: &str, mut contents: Input<'_>) {
        let name = member_path::within_archive(path);
        self.events.push(member(name, contents.get(0, u64::MAX)));
        if let Some(error) = contents.finish().error {
            self.events.push(damage(name, error.kind()));
        }
    }

    #[cfg(feature = "archives")]
    fn damage(&mut self, path: &str, error: Error) {
        let name = member_path::within_archive(path);
        self.events.push(damage(name, error.kind()));
    }

    #[cfg(feature = "archives")]
    fn fork(&self) -> Self {
        Self::default()
    }

    #[cfg(feature = "archives")]
    fn join(&mut self, fork: Self) {
        self.events.extend(fork.events);
    }
}
