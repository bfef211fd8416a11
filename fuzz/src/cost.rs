//! Fails a run whose time or memory is out of proportion to its input.

use cpu_time::ThreadTime;
use peak_alloc::PeakAlloc;
use std::time::Duration;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// What any input may cost: the tables that are built once, and what the
/// [limits](crate::properties::limits) let it decompress. Instrumented code is ten times slower.
const FIXED: Cost = Cost {
    time: Duration::from_secs(2),
    memory: 64 << 20,
};
const PER_BYTE: Cost = Cost {
    time: Duration::from_micros(50),
    memory: 2000,
};

/// What a run took.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// On the processor, so that other programs do not add to it.
    pub time: Duration,
    /// The most that it had allocated at once.
    pub memory: usize,
}

impl Cost {
    pub fn of(run: impl FnOnce()) -> Self {
        HEAP.reset_peak_usage();
        let held_before = HEAP.current_usage();
        let start = ThreadTime::now();
        run();

        // A replay of the seeds is a test, is not optimised, and must not depend on its machine.
        let is_timed = cfg!(fuzzing);
        Self {
            time: if is_timed {
                start.elapsed()
            } else {
                Duration::ZERO
            },
            memory: HEAP.peak_usage().saturating_sub(held_before),
        }
    }
}

/// Runs a target, and asserts that its cost is at most linear in the length of its input.
pub fn bounded<T: AsRef<[u8]> + ?Sized>(input: &T, target: impl FnOnce(&T)) {
    let length = input.as_ref().len();
    let cost = Cost::of(|| target(input));
    assert!(
        cost.time <= FIXED.time + PER_BYTE.time * length as u32,
        "{length} bytes took {:?}",
        cost.time
    );
    assert!(
        cost.memory <= FIXED.memory + PER_BYTE.memory * length,
        "{length} bytes took {} bytes of memory",
        cost.memory
    );
}
