//! Reads the GPUs of one vendor from the PCI ID Repository's `pci.ids`.

use gpuport::Target;
use gpuport_core::catalog::names::chips_of_die;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

pub(super) const NVIDIA: &str = "10de";
pub(super) const AMD: &str = "1002";

/// NVIDIA's devices that are listed under the name that counterfeit cards claim.
pub(super) const COUNTERFEITS: [u16; 3] = [0x0fc5, 0x11c7, 0x1404];

/// Parts of the names of other functions on a GPU's die.
const NOT_GPUS: [&str; 7] = [
    "Audio",
    "USB",
    "NVSwitch",
    "Bridge",
    "bridge",
    "Port",
    "Coprocessor",
];
const MI300_IDS: RangeInclusive<u16> = 0x74a0..=0x74bf;
/// These are listed under the MI300's code name.
const MI350_IDS: RangeInclusive<u16> = 0x75a0..=0x75bf;

pub(super) struct Device {
    /// All that `lspci` prints after the vendor: `GA102 [GeForce RTX 3090]`.
    pub(super) line: String,
    /// `None` for a die that the catalog lacks.
    pub(super) chip: Option<Target>,
}

impl Device {
    /// The part in brackets.
    pub(super) fn name(&self) -> Option<&str> {
        let (_, rest) = self.line.split_once('[')?;
        Some(rest.rsplit_once(']')?.0)
    }
}

/// By device id.
pub(super) fn devices(text: &str, vendor: &str) -> BTreeMap<u16, Device> {
    let after_vendor = text
        .lines()
        .skip_while(|line| !line.starts_with(vendor))
        .skip(1);
    let section = after_vendor.take_while(|line| line.starts_with(['\t', '#']));

    let mut devices = BTreeMap::new();
    for line in section {
        // A subsystem has two tabs, so its id does not parse.
        let Some((id, line)) = line
            .strip_prefix('\t')
            .and_then(|rest| rest.split_once("  "))
        else {
            continue;
        };
        if let Ok(id) = u16::from_str_radix(id, 16)
            && !NOT_GPUS.iter().any(|word| line.contains(word))
        {
            let chip = chip_of(id, line);
            let line = line.to_owned();
            devices.insert(id, Device { line, chip });
        }
    }
    devices
}

/// The chip of one of AMD's devices.
pub(super) fn amd_chip(id: u16, devices: &BTreeMap<u16, Device>) -> Option<Target> {
    match devices.get(&id) {
        Some(device) => device.chip,
        // `pci.ids` lacks some virtual functions and variants of these.
        None if MI300_IDS.contains(&id) => "gfx942".parse().ok(),
        None if MI350_IDS.contains(&id) => "gfx950".parse().ok(),
        None => None,
    }
}

fn chip_of(id: u16, line: &str) -> Option<Target> {
    let die = line.split('[').next()?;
    match chips_of_die(die)[..] {
        [chip] => Some(chip),
        [_, mi350] if MI350_IDS.contains(&id) => Some(mi350),
        [mi300, _] => Some(mi300),
        _ => None,
    }
}

/// The names in a list such as `Radeon RX 6700/6700 XT / 6800M`. A model number takes the series
/// of the name before it. `Max-Q` and `16GB` only continue a name, and are left out.
pub(super) fn split_names(list: &str) -> Vec<String> {
    let has_digit = |word: &str| word.contains(|c: char| c.is_ascii_digit());
    let mut names = Vec::new();
    let mut series = String::new();
    for piece in list.split('/').map(str::trim) {
        let first_word = piece.split(' ').next().unwrap_or_default();
        if !names.is_empty()
            && (!has_digit(piece) || piece.starts_with("Max-Q") || first_word.ends_with("GB"))
        {
            continue;
        }
        if has_digit(first_word) {
            names.push(format!("{series}{piece}"));
            continue;
        }
        let words = piece.split_inclusive(' ');
        series = words.take_while(|word| !has_digit(word)).collect();
        names.push(piece.to_owned());
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_number_takes_the_series_before_it() {
        let names = split_names("Radeon RX 6600/6600 XT / PRO W6600/W6600M");
        assert_eq!(
            names,
            [
                "Radeon RX 6600",
                "Radeon RX 6600 XT",
                "PRO W6600",
                "PRO W6600M"
            ]
        );
    }

    #[test]
    fn what_only_continues_a_name_is_left_out() {
        let names = split_names("GeForce RTX 3080 Mobile / Max-Q 8GB/16GB");
        assert_eq!(names, ["GeForce RTX 3080 Mobile"]);
    }
}
