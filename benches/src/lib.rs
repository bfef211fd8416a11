//! Generated inputs shaped like shipping libraries, made from the corpus.

use std::path::{Path, PathBuf};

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

/// Bytes that compress about as well as machine code does.
fn filler(length: usize) -> impl Iterator<Item = u8> {
    (0..length as u64).map(|at| {
        if at % 16 < 3 {
            (at.wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .rotate_left(23)
                .wrapping_mul(at | 1)
                >> 56) as u8
        } else {
            0
        }
    })
}

/// A fat binary of `images` cubins, each padded to `size` bytes and compressed with zstd or LZ4.
pub fn fat_binary(images: usize, size: usize, use_zstd: bool) -> Vec<u8> {
    let template = corpus("field/lz4.fatbin");
    let mut entries = gpuport_fatbin::entries(&template).expect("it is a fat binary");
    let (entry, stored) = entries
        .next()
        .and_then(Result::ok)
        .expect("it has an entry");
    let mut cubin = entry
        .decode(stored, &Default::default())
        .expect("it decodes")
        .into_owned();
    cubin.extend(filler(size.saturating_sub(cubin.len())));
    let mut payload = if use_zstd {
        zstd::bulk::compress(&cubin, 3).expect("it compresses")
    } else {
        lz4_flex::compress(&cubin)
    };
    let mut header = template[16..][..entry.header_size()].to_vec();
    header[16..20].copy_from_slice(&(payload.len() as u32).to_le_bytes());
    payload.resize(payload.len().next_multiple_of(8), 0);
    header[8..16].copy_from_slice(&(payload.len() as u64).to_le_bytes());
    header[41] = if use_zstd { 0x80 } else { 0x20 };
    header[56..64].copy_from_slice(&(cubin.len() as u64).to_le_bytes());
    let entries = [header, payload].concat().repeat(images);
    [
        &template[..8],
        &(entries.len() as u64).to_le_bytes(),
        &entries,
    ]
    .concat()
}

/// About `bytes` of few large images, after a tenth as much of host code: the shape of `libtorch_cuda.so`.
pub fn large_library(bytes: usize) -> Vec<u8> {
    let module = fat_binary(7, 1 << 20, false);
    filler(bytes / 10)
        .chain([0; 64])
        .collect::<Vec<_>>()
        .into_iter()
        .chain(module.repeat((bytes / 10 * 9).div_ceil(module.len())))
        .collect()
}

/// This many modules of one tiny image: the shape of cuFFT.
pub fn many_modules(count: usize) -> Vec<u8> {
    fat_binary(1, 0, false).repeat(count)
}

/// nvcc's output, with its functions repeated up to about `bytes`.
pub fn ptx(bytes: usize) -> Vec<u8> {
    let text = String::from_utf8(corpus("ptx/nvcc.ptx")).expect("PTX is ASCII");
    let (header, body) = text
        .split_once(".address_size 64")
        .expect("it has a header");
    format!(
        "{header}.address_size 64{}",
        body.repeat(bytes / body.len())
    )
    .into()
}

/// A shader whose one function is repeated up to about `bytes`.
pub fn spirv(bytes: usize) -> Vec<u8> {
    let module = corpus("spirv/large.spv");
    let function = &module[4 * module
        .chunks(4)
        .position(|word| word == [0x36, 0, 5, 0])
        .expect("it has a function")..];
    [&module[..], &function.repeat(bytes / function.len())].concat()
}
