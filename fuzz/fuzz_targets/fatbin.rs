//! The start of a payload is the start of the whole, and whole and streamed reads agree.
#![no_main]

use gpuport_fatbin::compression::decode_start;
use gpuport_fuzz::{limits, read, wrap};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let wrapped =
        (!data.starts_with(&gpuport_fatbin::MAGIC)).then(|| wrap::fat_binary(data, data.len() / 8));
    let input = wrapped.as_deref().unwrap_or(data);
    for (entry, stored) in gpuport_fatbin::entries(input)
        .into_iter()
        .flatten()
        .flatten()
    {
        _ = (
            entry.image(),
            entry.members(),
            entry.identifier(),
            entry.options(),
            entry.compat(),
        );
        if let Ok(whole) = entry.decode(stored, &limits()) {
            let half = whole.len() / 2;
            assert_eq!(
                *decode_start(
                    entry.compression(),
                    &stored[..entry.unpadded_size() as usize],
                    half
                )
                .unwrap(),
                whole[..half]
            );
        }
    }
    read(input);
});
