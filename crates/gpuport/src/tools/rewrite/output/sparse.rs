//! Writes a file with holes where it has only zeros, which is how pruning frees disk space.

use gpuport_core::Error;
use std::fs;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};

/// The unit in which most file systems give out space.
const BLOCK_SIZE: usize = 4096;
const BUFFER_SIZE: usize = 64 * BLOCK_SIZE;

/// Has `write` fill an empty file.
pub(crate) fn write_sparsely<T>(
    file: &fs::File,
    write: impl FnOnce(&mut BufWriter<Sparse<'_>>) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut buffered = BufWriter::with_capacity(BUFFER_SIZE, Sparse { file, length: 0 });
    let result = write(&mut buffered)?;
    buffered.flush()?;
    // A file that ends with a hole has not reached its length yet.
    file.set_len(buffered.get_ref().length)?;
    Ok(result)
}

pub(crate) struct Sparse<'a> {
    file: &'a fs::File,
    /// How much has been written or jumped over.
    length: u64,
}

impl Write for Sparse<'_> {
    /// Takes the first run of blocks that are all empty, or all not.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let rest_of_block = BLOCK_SIZE - (self.length % BLOCK_SIZE as u64) as usize;
        let (first, later) = bytes.split_at(rest_of_block.min(bytes.len()));
        let is_hole = is_empty(first);
        let alike = later
            .chunks(BLOCK_SIZE)
            .take_while(|block| is_empty(block) == is_hole);
        let run = first.len() + alike.map(<[u8]>::len).sum::<usize>();

        self.length += run as u64;
        if is_hole {
            self.file.seek(SeekFrom::Start(self.length))?;
        } else {
            self.file.write_all(&bytes[..run])?;
        }
        Ok(run)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn is_empty(block: &[u8]) -> bool {
    static ZEROS: [u8; BLOCK_SIZE] = [0; BLOCK_SIZE];
    ZEROS.starts_with(block)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_read_back_wherever_they_lie() {
        let zeros = vec![0; 3 * BUFFER_SIZE + 5];
        let parts: [&[u8]; 5] = [&zeros, b"code", &zeros[..10], b"more", &zeros];
        let file = tempfile::NamedTempFile::new().unwrap();
        write_sparsely(file.as_file(), |output| {
            for part in parts {
                output.write_all(part)?;
            }
            Ok(())
        })
        .unwrap();
        assert!(fs::read(&file).unwrap() == parts.concat());
    }
}
