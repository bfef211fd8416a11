//! Decompresses one member of a zip file, and sums it as it passes.

use super::layout::method;
use crate::archive::members::Sink;
use crate::read::budget::Budget;
use crate::source::adapters::ReadWith;
use crate::source::codec::formats::{self, Decoded};
use crate::source::input::Input;
use gpuport_core::{Error, ErrorKind};
use std::io::{BufRead, Read};

pub(super) struct Member {
    pub(super) path: String,
    /// How it is compressed; see [`method`].
    pub(super) method: u16,
    pub(super) is_encrypted: bool,
}

impl Member {
    /// Hands the contents to the sink. There is a digest if the sink read them to their end.
    pub(super) fn read(
        &self,
        budget: &Budget,
        data: impl BufRead,
        sink: &mut impl Sink,
    ) -> Option<Digest> {
        let mut decoder = match self.decoder(budget, data) {
            Ok(decoder) => decoder,
            Err(error) => {
                sink.damage(&self.path, error);
                return None;
            }
        };

        let mut crc = flate2::Crc::new();
        let mut size = 0;
        let mut has_ended = false;
        let summed = ReadWith(|buffer: &mut [u8]| {
            let count = decoder.read(buffer)?;
            crc.update(&buffer[..count]);
            size += count as u64;
            has_ended = count == 0;
            Ok(count)
        });
        sink.member(&self.path, Input::stream(summed));

        let crc = crc.sum();
        has_ended.then_some(Digest { crc, size })
    }

    fn decoder<'a>(&self, budget: &'a Budget, data: impl BufRead + 'a) -> Decoded<'a> {
        if self.is_encrypted {
            return Err(Error::new(ErrorKind::Encrypted, "the member is encrypted"));
        }
        match self.method {
            method::STORED => Ok(Box::new(data)),
            method::DEFLATE => formats::deflate(budget, data),
            method::BZIP2 => formats::bzip2(budget, data),
            method::ZSTD => formats::zstd(budget, data),
            method::XZ => formats::xz(budget, data),
            other => Err(Error::new(
                ErrorKind::Unsupported,
                format!("zip compression method {other}, which gpuport cannot read"),
            )),
        }
    }
}

/// The checksum and the length of a member's contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Digest {
    pub(super) crc: u32,
    pub(super) size: u64,
}

impl Digest {
    /// Compares what was read with what the archive states.
    pub(super) fn verify(self, stated: Self) -> Result<(), Error> {
        let message = if self.size != stated.size {
            format!(
                "the member holds {} bytes, but the archive states {}",
                self.size, stated.size
            )
        } else if self.crc != stated.crc {
            format!(
                "wrong checksum: its CRC is {:08x}, but the archive states {:08x}",
                self.crc, stated.crc
            )
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Damaged, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::recorder::{Recorder, damage};

    /// The check value that catalogues of CRCs give for CRC-32.
    const CHECK: Digest = Digest {
        crc: 0xCBF4_3926,
        size: 9,
    };

    fn read_with(method: u16, recorder: &mut Recorder) -> Option<Digest> {
        let member = Member {
            path: "a".into(),
            method,
            is_encrypted: false,
        };
        member.read(&Budget::default(), &b"123456789"[..], recorder)
    }

    #[test]
    fn contents_are_summed_as_they_pass() {
        let digest = read_with(method::STORED, &mut Recorder::default());
        assert_eq!(digest, Some(CHECK));
    }

    #[test]
    fn an_unknown_method_is_reported() {
        let ppmd = 98;
        let mut recorder = Recorder::default();
        assert_eq!(read_with(ppmd, &mut recorder), None);
        assert_eq!(recorder.events, [damage("a", ErrorKind::Unsupported)]);
    }

    #[test]
    fn both_the_checksum_and_the_size_must_match() {
        assert!(CHECK.verify(CHECK).is_ok());
        assert!(CHECK.verify(Digest { crc: 0, ..CHECK }).is_err());
        assert!(CHECK.verify(Digest { size: 8, ..CHECK }).is_err());
    }
}
