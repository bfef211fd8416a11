//! The environment variables that say whether and when the CUDA driver compiles PTX.

use super::jit_cache;
use gpuport_core::{Environment, PtxJit};

/// A GPU of this machine, as the variables set it up. `variable` gives the value of one by its name.
pub(super) fn apply(gpu: Environment, variable: impl Fn(&str) -> Option<String>) -> Environment {
    let mut gpu = gpu.with_ptx_jit(ptx_jit(&variable));
    if let Some(cache) = jit_cache::find(&variable) {
        gpu = gpu.with_jit_cache(cache);
    }
    if let Some(Ok(loading)) = variable("CUDA_MODULE_LOADING").map(|value| value.parse()) {
        gpu = gpu.with_module_loading(loading);
    }
    gpu
}

fn ptx_jit(variable: impl Fn(&str) -> Option<String>) -> PtxJit {
    // In each pair, the variable with `PTX` in its name overrides the other, even when it is 0.
    let force = variable("CUDA_FORCE_PTX_JIT").or_else(|| variable("CUDA_FORCE_JIT"));
    let disable = variable("CUDA_DISABLE_PTX_JIT").or_else(|| variable("CUDA_DISABLE_JIT"));

    match (is_on(force), is_on(disable)) {
        (false, false) => PtxJit::Default,
        (true, false) => PtxJit::Force,
        (false, true) => PtxJit::Disable,
        (true, true) => PtxJit::ForceAndDisable,
    }
}

fn is_on(value: Option<String>) -> bool {
    let number = value.and_then(|value| value.trim().parse::<i64>().ok());
    number.is_some_and(|number| number != 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    fn mode(variables: &[(&str, &str)]) -> PtxJit {
        let variables: HashMap<&str, &str> = variables.iter().copied().collect();
        ptx_jit(|name| variables.get(name).map(ToString::to_string))
    }

    #[test]
    fn any_number_but_zero_switches_a_variable_on() {
        assert_eq!(mode(&[("CUDA_FORCE_PTX_JIT", "2")]), PtxJit::Force);
        assert_eq!(mode(&[("CUDA_FORCE_PTX_JIT", "0")]), PtxJit::Default);
        assert_eq!(mode(&[("CUDA_FORCE_PTX_JIT", "yes")]), PtxJit::Default);
    }

    #[test]
    fn the_variable_for_ptx_overrides_the_general_one() {
        let general = ("CUDA_DISABLE_JIT", "1");
        let for_ptx = ("CUDA_DISABLE_PTX_JIT", "0");
        assert_eq!(mode(&[general]), PtxJit::Disable);
        assert_eq!(mode(&[general, for_ptx]), PtxJit::Default);
    }

    #[test]
    fn both_can_be_on() {
        let both = [("CUDA_FORCE_JIT", "1"), ("CUDA_DISABLE_PTX_JIT", "1")];
        assert_eq!(mode(&both), PtxJit::ForceAndDisable);
    }
}
