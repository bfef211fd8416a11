//! Which releases of NVIDIA's open kernel modules list each device.

use crate::shell;
use anyhow::Result;
use gpuport::{Driver, catalog};
use regex_lite::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

/// The driver's own table, which has virtual GPUs too. The README has only the physical ones.
const NAME_TABLE: &str = "src/nvidia/generated/g_nv_name_released.h";

/// Vulkan's beta drivers. They keep a low number while they gain the products of later releases.
const BETA_SERIES: [&str; 7] = [
    "515.49.", "525.47.", "535.43.", "550.40.", "570.123.", "580.94.", "595.44.",
];

pub(super) struct Listings {
    /// Oldest first.
    pub(super) releases: Vec<Driver>,
    by_device: BTreeMap<u16, BTreeSet<Driver>>,
    /// Each device id with each name that any README gave it.
    pub(super) products: BTreeSet<(u16, String)>,
    /// The same for the names that only the driver's table has.
    pub(super) others: BTreeSet<(u16, String)>,
}

impl Listings {
    pub(super) fn read(repository: &Path) -> Result<Self> {
        let git = |arguments: &[&str]| {
            shell::run(
                Command::new("git")
                    .arg("-C")
                    .arg(repository)
                    .args(arguments),
            )
        };
        let in_readme = Regex::new(r"(?m)^\| (?<name>.*?) *\| (?<id>[0-9A-F]{4}) ")?;
        let in_table = Regex::new(r#"\{ 0x(?<id>[0-9A-Fa-f]{4}), .*"(?<name>.*)" \}"#)?;

        let mut listings = Self {
            releases: Vec::new(),
            by_device: BTreeMap::new(),
            products: BTreeSet::new(),
            others: BTreeSet::new(),
        };
        for tag in git(&["tag"])?.lines() {
            if BETA_SERIES.iter().any(|series| tag.starts_with(series)) {
                continue;
            }
            let release: Driver = tag.parse()?;
            let products = rows(&in_readme, &git(&["show", &format!("{tag}:README.md")])?)?;
            let others = rows(&in_table, &git(&["show", &format!("{tag}:{NAME_TABLE}")])?)?;
            for (id, _) in products.iter().chain(&others) {
                listings.by_device.entry(*id).or_default().insert(release);
            }
            listings.products.extend(products);
            listings.others.extend(others);
            listings.releases.push(release);
        }

        listings.releases.sort();
        listings.others = &listings.others - &listings.products;
        Ok(listings)
    }

    /// The first release of each branch that lists one of the devices, up to the one from which
    /// all do. It is empty if none does, or if the oldest does, since the devices may be older.
    pub(super) fn first_releases(&self, devices: &BTreeSet<u16>) -> Vec<Driver> {
        let lists = |release: &Driver| {
            let mut listed = devices.iter().filter_map(|id| self.by_device.get(id));
            listed.any(|releases| releases.contains(release))
        };
        if self.releases.first().is_none_or(lists) || !self.releases.iter().any(lists) {
            return Vec::new();
        }

        let mut firsts = Vec::new();
        let mut is_settled = false;
        for branch in self
            .releases
            .chunk_by(|a, b| a.whole_branch() == b.whole_branch())
        {
            let first = branch.iter().copied().find(lists);
            let continues = is_settled && first == branch.first().copied();
            if !continues {
                firsts.extend(first);
            }
            is_settled = first.is_some();
        }

        // The newest branch has yet to gain it, so the next one is the first that is sure to.
        if !is_settled {
            let branches = catalog::cuda_releases().iter();
            let mut branches = branches.map(|release| release.linux_driver().whole_branch());
            firsts.extend(branches.find(|branch| Some(branch) > self.releases.last()));
        }
        firsts
    }
}

fn rows(pattern: &Regex, text: &str) -> Result<Vec<(u16, String)>> {
    let mut rows = Vec::new();
    for row in pattern.captures_iter(text) {
        let id = u16::from_str_radix(&row["id"], 16)?;
        rows.push((id, row["name"].trim().to_owned()));
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RELEASES: [&str; 6] = ["535.1", "535.2", "545.1", "550.1", "550.2", "555.1"];

    fn firsts(listing: &[&str]) -> Vec<String> {
        let parse = |text: &&str| text.parse::<Driver>().unwrap();
        let listings = Listings {
            releases: RELEASES.iter().map(parse).collect(),
            by_device: [(1, listing.iter().map(parse).collect())].into(),
            products: BTreeSet::new(),
            others: BTreeSet::new(),
        };
        let firsts = listings.first_releases(&[1].into());
        firsts.iter().map(Driver::to_string).collect()
    }

    #[test]
    fn a_branch_that_ended_before_a_product_came_is_left_out() {
        assert_eq!(firsts(&["535.2", "550.2", "555.1"]), ["535.02", "550.02"]);
    }

    #[test]
    fn a_product_in_the_oldest_release_has_no_first_one() {
        assert!(firsts(&RELEASES).is_empty());
    }
}
