//! Generated inputs shaped like shipping libraries, made from the corpus.

use gpuport_fatbin::EntryKind;
use gpuport_fatbin::assemble::{self, EntryBuilder};
use gpuport_fatbin::layout::Flags;
use std::path::{Path, PathBuf};

/// How the entries of a fat binary are compressed.
#[derive(Clone, Copy, Debug)]
pub enum Codec {
    /// As CUDA 12 does by default.
    Lz4,
    /// As CUDA 13 does by default.
    Zstd,
}

/// A path from the root of the checkout.
pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(relative)
}

/// A file of the corpus.
pub fn corpus(name: &str) -> Vec<u8> {
    std::fs::read(path("corpus").join(name)).expect("the corpus is part of the checkout")
}

/// A fat binary of `images` cubins for `sm_70`, each padded to at least `size` bytes.
pub fn fat_binary(images: usize, size: usize, codec: Codec) -> Vec<u8> {
    let mut cubin = sm_70_cubin();
    cubin.extend(filler(size.saturating_sub(cubin.len())));

    let (method, stream) = match codec {
        Codec::Lz4 => (Flags::LZ4, lz4_flex::compress(&cubin)),
        Codec::Zstd => {
            let frame = zstd::bulk::compress(&cubin, zstd::DEFAULT_COMPRESSION_LEVEL);
            (Flags::ZSTD, frame.expect("it compresses"))
        }
    };
    let entry = EntryBuilder::compressed(EntryKind::CUBIN, 70, method, &stream, cubin.len());
    assemble::fat_binary(&entry.with_code_version(1, 7).finish().repeat(images))
}

/// About `bytes` in the shape of `libtorch_cuda.so`: a tenth of host code, then few large images.
pub fn large_library(bytes: usize) -> Vec<u8> {
    let mut library: Vec<u8> = filler(bytes / 10).collect();
    library.extend([0; 64]);

    let module = fat_binary(7, 1 << 20, Codec::Lz4);
    let module_count = (bytes / 10 * 9).div_ceil(module.len());
    for _ in 0..module_count {
        library.extend_from_slice(&module);
    }
    library
}

/// This many modules of one tiny image: the shape of cuFFT.
pub fn many_modules(count: usize) -> Vec<u8> {
    fat_binary(1, 0, Codec::Lz4).repeat(count)
}

/// nvcc's output, with its functions repeated up to about `bytes`.
pub fn ptx(bytes: usize) -> Vec<u8> {
    const END_OF_HEADER: &str = ".address_size 64";

    let text = String::from_utf8(corpus("ptx/nvcc.ptx")).expect("PTX is ASCII");
    let (header, body) = text.split_once(END_OF_HEADER).expect("it has a header");
    let bodies = body.repeat(bytes / body.len());
    [header, END_OF_HEADER, &bodies].concat().into_bytes()
}

/// A shader whose one function is repeated up to about `bytes`.
pub fn spirv(bytes: usize) -> Vec<u8> {
    /// An instruction starts with its length in words, and its opcode.
    const OP_FUNCTION: [u8; 4] = (5_u32 << 16 | 54).to_le_bytes();

    let module = corpus("spirv/large.spv");
    let (words, _) = module.as_chunks();
    let start = words.iter().position(|&word| word == OP_FUNCTION);
    let function = words[start.expect("it has a function")..].as_flattened();
    [&module[..], &function.repeat(bytes / function.len())].concat()
}

fn sm_70_cubin() -> Vec<u8> {
    let file = corpus("field/lz4.fatbin");
    let mut entries = gpuport_fatbin::entries(&file).expect("it is a fat binary");
    let (entry, stored) = entries
        .next()
        .and_then(Result::ok)
        .expect("it has an entry");
    let cubin = entry.decode(stored, &Default::default());
    cubin.expect("it decodes").into_owned()
}

/// Bytes that compress about as well as machine code does: three of noise in every sixteen.
fn filler(length: usize) -> impl Iterator<Item = u8> {
    (0..length as u64).map(|offset| if offset % 16 < 3 { noise(offset) } else { 0 })
}

/// A byte that looks random, and is the same on every run.
fn noise(seed: u64) -> u8 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

    let mixed = seed.wrapping_mul(GOLDEN_RATIO).rotate_left(23);
    (mixed.wrapping_mul(seed | 1) >> 56) as u8
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport::{Reader, Statement};

    /// A benchmark on a damaged input would time the reporting of the damage.
    fn read_without_gaps(bytes: &[u8]) -> Statement {
        let statement = Reader::new().with_kernels(true).read_bytes("input", bytes);
        assert!(!statement.has_gaps(), "{:?}", statement.files()[0].gaps());
        statement
    }

    #[test]
    fn a_fat_binary_has_the_images_that_were_asked_for() {
        for codec in [Codec::Lz4, Codec::Zstd] {
            let statement = read_without_gaps(&fat_binary(2, 100_000, codec));
            let sizes: Vec<u64> = statement.images().map(|image| image.size()).collect();
            assert_eq!(sizes, [100_000, 100_000], "{codec:?}");
        }
    }

    #[test]
    fn many_modules_are_read_apart() {
        assert_eq!(read_without_gaps(&many_modules(5)).modules().count(), 5);
    }

    #[test]
    fn repeated_functions_stay_one_module() {
        assert_eq!(read_without_gaps(&ptx(100_000)).modules().count(), 1);
        assert_eq!(read_without_gaps(&spirv(25_000)).modules().count(), 1);
    }
}
