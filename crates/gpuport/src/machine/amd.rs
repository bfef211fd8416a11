//! Finds the AMD GPUs that a HIP program would see, and the release of ROCm that is installed.

use super::programs::{self, Failure};
use super::rocminfo::{self, Agent};
use super::survey::{Listed, Survey};
use super::visible_devices::{self, Uuids};
use super::{kfd, rocm_release};
use gpuport_core::{Catalog, Driver, Environment, Gpu};
use std::env;
use std::path::Path;

const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";

/// Whether to ask the kernel for GPUs if `rocminfo` is not installed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Search {
    /// Beside an NVIDIA GPU, one that has no ROCm only drives the screen.
    RocmOnly,
    /// A wheel may bring its own ROCm.
    KernelToo,
}

pub(super) fn survey(search: Search, catalog: &'static Catalog) -> Survey {
    let agents = match programs::rocminfo() {
        Ok(output) => rocminfo::parse(&output),
        Err(Failure::Said(message)) => return Survey::failed(message),
        Err(Failure::NotInstalled) if search == Search::KernelToo => visible_to_rocr(),
        Err(Failure::NotInstalled) => Vec::new(),
    };
    if agents.is_empty() {
        return Survey::default();
    }

    let mut survey = Survey::default();
    let release = rocm_release::installed();
    if release.is_none() {
        let note = "found no installed ROCm, so the oldest release that works is assumed";
        survey.notes.push(note.into());
    }
    let stand_in = overriding_gpu(catalog, &mut survey.notes);

    for agent in &agents {
        let gpu = identify(agent, catalog).map(|own| overridden(own, stand_in));
        survey.gpus.push(match gpu {
            Some(gpu) => Listed::Known(with_release(gpu, release)),
            None => Listed::Skipped(format!("{} ({})", agent.product, agent.target)),
        });
    }

    // HIP takes CUDA's variable too, where its own is not set.
    let variables = ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];
    if let Some((variable, list)) = variables.into_iter().find_map(with_value) {
        survey.keep_visible(variable, &list, &positions(&list, &agents));
    }
    survey
}

/// `rocminfo` obeys this variable by itself, and the kernel does not.
fn visible_to_rocr() -> Vec<Agent> {
    let agents = kfd::agents(Path::new("/"));
    let Some((_, list)) = with_value("ROCR_VISIBLE_DEVICES") else {
        return agents;
    };
    let visible = positions(&list, &agents).into_iter();
    visible.map(|position| agents[position].clone()).collect()
}

fn with_value(variable: &str) -> Option<(&str, String)> {
    let value = env::var(variable).ok().filter(|value| !value.is_empty())?;
    Some((variable, value))
}

fn positions(list: &str, agents: &[Agent]) -> Vec<usize> {
    let uuids = Uuids(agents.iter().map(|each| vec![each.uuid.clone()]).collect());
    visible_devices::positions(list, agents.len(), |entry| uuids.position_of(entry))
}

/// The product is the better name, unless it would lose the GPU's modes.
fn identify(agent: &Agent, catalog: &'static Catalog) -> Option<Gpu> {
    let chip = catalog.gpu(&agent.target).ok()?;
    let product = catalog.gpu(&agent.product).ok();
    let product = product.filter(|product| product.amd_target() == chip.amd_target());
    Some(product.unwrap_or(chip))
}

/// The processor that the override makes every GPU pass for.
fn overriding_gpu(catalog: &'static Catalog, notes: &mut Vec<String>) -> Option<Gpu> {
    let (_, version) = with_value(OVERRIDE)?;
    let numbers: Result<Vec<u32>, _> = version.trim().split('.').map(str::parse).collect();
    let gpu = match numbers.as_deref() {
        Ok(&[major, minor @ 0..10, stepping @ 0..16]) => {
            catalog.gpu(&kfd::processor(major, minor, stepping)).ok()
        }
        _ => None,
    };

    notes.push(match gpu {
        Some(gpu) => format!(
            "{OVERRIDE}={version} makes AMD GPUs load code for {gpu}; whether that code runs \
             correctly on them is not checked"
        ),
        None => format!("{OVERRIDE}={version} names no processor, and was ignored"),
    });
    gpu
}

/// A GPU that is reported as the stand-in already keeps its modes.
fn overridden(own: Gpu, stand_in: Option<Gpu>) -> Gpu {
    let processor = |gpu: Gpu| gpu.amd_target().map(|target| target.processor());
    let other = stand_in.filter(|&stand_in| processor(stand_in) != processor(own));
    other.unwrap_or(own)
}

fn with_release(gpu: Gpu, release: Option<Driver>) -> Environment {
    let environment = Environment::from(gpu);
    match release {
        Some(release) => environment.with_driver(release),
        None => environment,
    }
}
