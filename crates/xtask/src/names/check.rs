//! Gives gpuport every name in the sources, and compares the chip that it answers with.

use super::pci_ids::{COUNTERFEITS, Device};
use super::sources::{Arguments, Named, Sources};
use anyhow::{Result, ensure};
use gpuport::{Gpu, Sm, Target};
use std::collections::BTreeSet;

/// The share of the devices in `pci.ids` that must be read by their names alone.
const WANTED_OF_PCI_IDS: f64 = 0.95;

/// What became of the names of one table.
#[derive(Default)]
struct Tally {
    right: usize,
    refused: BTreeSet<String>,
    refusals: usize,
    wrong: Vec<String>,
}

impl Tally {
    fn of<'a>(names: impl IntoIterator<Item = (&'a str, Target)>) -> Self {
        let mut tally = Self::default();
        for (name, chip) in names {
            match name.parse::<Gpu>() {
                Ok(gpu) if gpu.to_string() == chip.to_string() => tally.right += 1,
                Ok(gpu) => tally.wrong.push(format!("{name} is {chip}, not {gpu}")),
                Err(_) => {
                    tally.refusals += 1;
                    tally.refused.insert(name.into());
                }
            }
        }
        tally
    }

    fn total(&self) -> usize {
        self.right + self.refusals + self.wrong.len()
    }

    fn share(&self) -> f64 {
        self.right as f64 / self.total() as f64
    }

    fn print(&self, table: &str) {
        let percent = 100.0 * self.share();
        let wrong = self.wrong.len();
        println!(
            "{table}: {} of {} read ({percent:.1}%), {wrong} wrong",
            self.right,
            self.total()
        );
        for mistake in &self.wrong {
            println!("  wrong: {mistake}");
        }
        if !self.refused.is_empty() {
            let refused: Vec<&str> = self.refused.iter().map(String::as_str).collect();
            println!("  refused: {}", refused.join("; "));
        }
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let sources = Sources::read(arguments)?;
    let mut passes = true;
    let mut report = |table: &str, tally: Tally, wanted: f64| {
        tally.print(table);
        passes &= tally.wrong.is_empty() && tally.share() >= wanted;
    };

    let listings = &sources.listings;
    let readme = sources.nvidia(&listings.products);
    ensure!(
        readme.len() == listings.products.len(),
        "a device in the README has no chip"
    );
    report("NVIDIA's README", of_named(&readme), 1.0);
    // The GTX 860M was sold with two chips.
    report(
        "NVIDIA's other names, with vGPUs",
        of_named(&sources.nvidia_beyond_readme()),
        0.999,
    );
    report(
        "AMD's specifications",
        of_named(&sources.amd_specifications),
        1.0,
    );
    report(
        "AMD's amdgpu.ids",
        of_named(&sources.amd_marketing_names),
        1.0,
    );

    let mut all = Vec::new();
    let mut genuine = Vec::new();
    for (id, device) in &sources.nvidia_devices {
        if is_kepler_or_later(device) {
            all.push(device);
            if !COUNTERFEITS.contains(id) {
                genuine.push(device);
            }
        }
    }
    let amd: Vec<&Device> = sources.amd_devices.values().collect();

    report(
        "pci.ids, NVIDIA from Kepler on, as lspci prints them",
        of_lines(&all),
        WANTED_OF_PCI_IDS,
    );
    report(
        "pci.ids, NVIDIA from Kepler on, by name alone",
        of_names(&genuine),
        WANTED_OF_PCI_IDS,
    );
    report(
        "pci.ids, AMD, as lspci prints them",
        of_lines(&amd),
        WANTED_OF_PCI_IDS,
    );
    report("pci.ids, AMD, by name alone", of_names(&amd), 0.0);
    ensure!(
        passes,
        "too many names are refused, or one gives a wrong chip"
    );
    Ok(())
}

fn is_kepler_or_later(device: &Device) -> bool {
    const KEPLER: Sm = Sm::new(30);
    matches!(device.chip, Some(Target::Cuda(chip)) if chip.sm() >= KEPLER)
}

fn of_named(names: &[Named]) -> Tally {
    let with_chips = names
        .iter()
        .filter_map(|each| Some((each.name.as_str(), each.chip?)));
    Tally::of(BTreeSet::from_iter(with_chips))
}

fn of_lines(devices: &[&Device]) -> Tally {
    let named = devices.iter().filter(|device| device.name().is_some());
    Tally::of(named.filter_map(|device| Some((device.line.as_str(), device.chip?))))
}

fn of_names(devices: &[&Device]) -> Tally {
    Tally::of(
        devices
            .iter()
            .filter_map(|device| Some((device.name()?, device.chip?))),
    )
}
