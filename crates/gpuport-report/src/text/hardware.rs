//! GPUs, drivers, and how code loads on them, in words.

use crate::analysis::loading::Loading;
use crate::text::lists::joined;
use crate::text::numbers::grouped;
use gpuport::{Driver, Gpu, Route};
use indexmap::IndexMap;

/// `9.0` or `gfx942`
pub(crate) fn chip(gpu: Gpu) -> String {
    match gpu.sm() {
        Some(sm) => format!("{}.{}", sm.major(), sm.minor()),
        None => gpu.to_string(),
    }
}

/// `Hopper (sm_90), Blackwell (sm_100, sm_120)`
pub(crate) fn gpu_list(gpus: &[Gpu]) -> String {
    let mut generations: IndexMap<&str, Vec<Gpu>> = IndexMap::new();
    for &gpu in gpus {
        let generation = gpu.generation().unwrap_or_default();
        generations.entry(generation).or_default().push(gpu);
    }
    let groups = generations
        .iter()
        .map(|(generation, gpus)| format!("{generation} ({})", joined(gpus, ", ")));
    joined(groups, ", ")
}

/// `525.60.13 to 580`, or `ROCm 6.3+` if there is no last one.
pub(crate) fn driver_range(first: Driver, last: Option<Driver>) -> String {
    let vendor = if first.rocm().is_some() { "ROCm " } else { "" };
    match last {
        Some(last) => format!("{vendor}{first} to {last}"),
        None => format!("{vendor}{first}+"),
    }
}

/// `native`, `JIT, selective` or `partial, 3/4`
pub(crate) fn loading_in_words(loading: Loading) -> String {
    match loading {
        Loading::All(route) => route_in_words(route).to_owned(),
        Loading::Selective(route) => format!("{}, selective", route_in_words(route)),
        Loading::Partial { loads, total } => {
            format!("partial, {}/{}", grouped(loads), grouped(total))
        }
        Loading::Fails => "no".to_owned(),
        Loading::NoCode => "no code".to_owned(),
        Loading::Unknown => "unknown".to_owned(),
    }
}

fn route_in_words(route: Route) -> &'static str {
    match route {
        Route::Native => "native",
        Route::Link => "linked by driver",
        _ => "JIT",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gpus_are_listed_by_generation() {
        let gpus = ["sm_80", "sm_90", "sm_86"].map(|name| name.parse().unwrap());
        assert_eq!(gpu_list(&gpus), "Ampere (sm_80, sm_86), Hopper (sm_90)");
    }

    #[test]
    fn a_range_of_drivers_may_be_open() {
        let driver = |name: &str| name.parse::<Driver>().unwrap();
        let closed = driver_range(driver("525"), Some(driver("580")));
        assert_eq!(closed, "525 to 580");
        assert_eq!(driver_range(driver("rocm6.3"), None), "ROCm 6.3+");
    }
}
