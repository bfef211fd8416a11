//! The largest block with which a kernel launches.
//!
//! The rule for registers is that of the toolkit's occupancy calculator, `cuda_occupancy.h`.

use crate::catalog::blocks::registers_of_block;
use crate::catalog::gpu::Gpu;
use crate::model::cuda_target::Sm;
use crate::model::kernel::{Kernel, LaunchBounds};

/// No GPU launches a larger block.
const MOST_THREADS: u32 = 1024;
const THREADS_OF_WARP: u32 = 32;
/// A warp is given registers in multiples of this.
const REGISTER_UNIT: u32 = 256;
/// A block's warps are spread over this many register files, so registers are set aside for a
/// multiple of this many warps.
const REGISTER_FILES: u32 = 4;
/// Earlier GPUs hand out registers in another way.
const FIRST_KEPLER: Sm = Sm::new(30);

impl Kernel {
    /// The threads of the largest block that launches on this GPU, given the kernel's registers and
    /// launch bounds. Whether the GPU can load the kernel at all is another question.
    ///
    /// PTX has no register count until it is compiled. So its answer is `None`, unless it has launch
    /// bounds, which the compiler keeps to.
    ///
    /// ```
    /// let mut kernel = gpuport_core::Kernel::new("k");
    /// kernel.registers = Some(168);
    /// assert_eq!(kernel.max_threads("h100".parse()?), Some(384));
    /// # Ok::<(), gpuport_core::Error>(())
    /// ```
    pub fn max_threads(&self, gpu: Gpu) -> Option<u32> {
        let by_bounds = self.launch_bounds.map(LaunchBounds::threads);
        let by_registers = match (gpu.sm(), self.registers) {
            (Some(sm), Some(registers)) => Some(threads_that_fit(registers, sm)?),
            _ => None,
        };
        let threads = by_bounds.into_iter().chain(by_registers).min()?;
        Some(threads.min(MOST_THREADS))
    }
}

fn threads_that_fit(registers_of_thread: u32, sm: Sm) -> Option<u32> {
    if sm < FIRST_KEPLER {
        return None;
    }
    let needed = registers_of_thread.max(1).checked_mul(THREADS_OF_WARP)?;
    let registers_of_warp = needed.checked_next_multiple_of(REGISTER_UNIT)?;

    let warps = registers_of_block(sm) / registers_of_warp;
    let evenly_spread = warps - warps % REGISTER_FILES;
    Some(evenly_spread * THREADS_OF_WARP)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn max_threads(registers: Option<u32>, bounds: Option<u32>, gpu: &str) -> Option<u32> {
        let mut kernel = Kernel::new("k");
        kernel.registers = registers;
        kernel.launch_bounds = bounds.map(LaunchBounds::AtMost);
        kernel.max_threads(gpu.parse().unwrap())
    }

    #[test]
    fn registers_are_given_to_four_warps_at_a_time() {
        assert_eq!(max_threads(Some(64), None, "sm_90"), Some(1024));
        assert_eq!(max_threads(Some(65), None, "sm_90"), Some(896));
        assert_eq!(max_threads(Some(255), None, "sm_90"), Some(256));
    }

    #[test]
    fn a_jetson_tx2_has_half_the_registers_for_a_block() {
        assert_eq!(max_threads(Some(40), None, "sm_61"), Some(1024));
        assert_eq!(max_threads(Some(40), None, "sm_62"), Some(768));
    }

    #[test]
    fn the_tighter_of_bounds_and_registers_counts() {
        assert_eq!(max_threads(Some(32), Some(128), "sm_90"), Some(128));
        assert_eq!(max_threads(Some(32), Some(2048), "sm_90"), Some(1024));
        assert_eq!(max_threads(Some(64), Some(1024), "sm_62"), Some(512));
    }

    #[test]
    fn without_registers_only_bounds_can_tell() {
        assert_eq!(max_threads(None, Some(256), "sm_90"), Some(256));
        assert_eq!(max_threads(None, None, "sm_90"), None);
    }

    #[test]
    fn an_amd_kernel_is_compiled_to_fit_its_bounds() {
        assert_eq!(max_threads(Some(128), Some(1024), "gfx942"), Some(1024));
    }
}
