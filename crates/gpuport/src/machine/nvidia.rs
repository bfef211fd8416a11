//! Finds the NVIDIA GPUs that a CUDA program would see.

use super::programs::{self, Failure};
use super::survey::{Listed, Survey};
use super::visible_devices::{self, Uuids};
use super::{jetson, nvidia_smi};
use gpuport_core::Catalog;
use std::path::Path;
use std::{env, fs};

const VISIBLE_DEVICES: &str = "CUDA_VISIBLE_DEVICES";

pub(super) fn survey(catalog: &'static Catalog) -> Survey {
    let mut survey = match programs::nvidia_smi() {
        Ok(output) => Survey::of(nvidia_smi::parse(&output, system(), catalog)),
        Err(Failure::NotInstalled) => Survey::default(),
        Err(Failure::Said(message)) => Survey::failed(message),
    };

    // JetPack has no nvidia-smi before 6.0, and that one prints no driver.
    let is_known = |gpu: &Listed| matches!(gpu, Listed::Known(_));
    if !survey.gpus.iter().any(is_known)
        && let Some(jetson) = jetson::detect(Path::new("/"), catalog)
    {
        survey = Survey::of(vec![Listed::Known(jetson)]);
    }

    if let Ok(list) = env::var(VISIBLE_DEVICES)
        && !survey.gpus.is_empty()
    {
        keep_visible(&mut survey, &list);
    }
    survey
}

fn keep_visible(survey: &mut Survey, list: &str) {
    let mut uuids = Uuids::default();
    if visible_devices::has_uuids(list) {
        uuids = nvidia_smi::parse_uuids(&programs::nvidia_smi_uuids().unwrap_or_default());
        if uuids.0.len() != survey.gpus.len() {
            let note = format!("the UUIDs in {VISIBLE_DEVICES} could not be looked up");
            return survey
                .notes
                .push(format!("{note}, so every GPU is checked"));
        }
    }

    let first = survey.gpus[0].description();
    let are_alike = survey.gpus.iter().all(|gpu| gpu.description() == first);
    let count = survey.gpus.len();
    let positions = visible_devices::positions(list, count, |entry| uuids.position_of(entry));
    survey.keep_visible(VISIBLE_DEVICES, list, &positions);

    let is_in_bus_order = env::var("CUDA_DEVICE_ORDER").is_ok_and(|order| order == "PCI_BUS_ID");
    let goes_by_number = uuids.0.is_empty() && (1..count).contains(&survey.gpus.len());
    if goes_by_number && !are_alike && !is_in_bus_order {
        let note = "GPUs are numbered here as by nvidia-smi; CUDA puts the fastest first unless \
                    CUDA_DEVICE_ORDER=PCI_BUS_ID is set";
        survey.notes.push(note.into());
        survey.is_order_assumed = true;
    }
}

fn system() -> nvidia_smi::System {
    let kernel = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    if env::var_os("WSL_DISTRO_NAME").is_some() || kernel.contains("microsoft") {
        nvidia_smi::System::Wsl
    } else {
        nvidia_smi::System::Native
    }
}
