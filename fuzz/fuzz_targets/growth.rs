//! Repeating a part of the input eight times as often costs about eight times as much.
//!
//! No input of a fuzzer's size is slow, even in quadratic code. So the input is only a recipe: its
//! last bytes say which part to repeat.
#![no_main]

use gpuport::Reader;
use gpuport_fuzz::cost::Cost;
use gpuport_fuzz::{properties, reports};
use std::time::Duration;

const SHORT: usize = 24 << 10;
const FACTOR: usize = 8;
/// Between the factor and its square. Caches and growing buffers explain less than this.
const OUT_OF_PROPORTION: u32 = 24;
/// Below these, the ratio is noise.
const NOTICEABLE: Cost = Cost {
    time: Duration::from_millis(400),
    memory: 32 << 20,
};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(recipe) = Recipe::of(data) else {
        return;
    };
    let short = recipe.cost(SHORT);
    let long = recipe.cost(SHORT * FACTOR);

    let allowed_time = NOTICEABLE.time.max(short.time * OUT_OF_PROPORTION);
    assert!(long.time <= allowed_time, "from {short:?} to {long:?}");
    let allowed_memory = NOTICEABLE
        .memory
        .max(short.memory * OUT_OF_PROPORTION as usize);
    assert!(long.memory <= allowed_memory, "from {short:?} to {long:?}");
});

struct Recipe<'a> {
    before: &'a [u8],
    repeated: &'a [u8],
    after: &'a [u8],
    command: usize,
}

impl<'a> Recipe<'a> {
    fn of(data: &'a [u8]) -> Option<Self> {
        let (data, command) = split_off_number(data)?;
        let (data, length) = split_off_number(data)?;
        let (data, start) = split_off_number(data)?;

        let (before, rest) = data.split_at(start.checked_rem(data.len())?);
        let (repeated, after) = rest.split_at(1 + length % rest.len());
        Some(Self {
            before,
            repeated,
            after,
            command,
        })
    }

    /// Of reading and reporting, with the repeated part grown to about this length.
    fn cost(&self, length: usize) -> Cost {
        let middle = self.repeated.repeat(length.div_ceil(self.repeated.len()));
        let input = [self.before, &middle, self.after].concat();
        let reader = Reader::new()
            .with_limits(properties::limits())
            .with_kernels(true);
        Cost::of(|| {
            reports::write(reader.read_bytes("input", &input), self.command);
        })
    }
}

fn split_off_number(data: &[u8]) -> Option<(&[u8], usize)> {
    let (rest, &number) = data.split_last_chunk()?;
    Some((rest, u16::from_le_bytes(number).into()))
}
