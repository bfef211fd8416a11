//! Tells a Jetson and its JetPack from the files that Jetson Linux has.

use gpuport_core::{Catalog, Environment};
use std::fs;
use std::path::Path;

/// How the device tree names each system on a chip, and the product that stands for it.
const BOARDS: [(&str, &str); 5] = [
    ("nvidia,tegra210", "Tegra X1"),
    ("nvidia,tegra186", "Jetson TX2"),
    ("nvidia,tegra194", "Jetson Xavier"),
    ("nvidia,tegra234", "Jetson Orin"),
    ("nvidia,tegra264", "Jetson Thor"),
];

/// `root` is the root of the file system.
pub(super) fn detect(root: &Path, catalog: &'static Catalog) -> Option<Environment> {
    let release = fs::read_to_string(root.join("etc/nv_tegra_release")).ok()?;
    let driver = catalog.driver(&l4t_in(&release)?).ok()?;

    let compatible = fs::read_to_string(root.join("proc/device-tree/compatible")).ok()?;
    let (_, product) = BOARDS.iter().find(|(chip, _)| compatible.contains(chip))?;
    let gpu = catalog.gpu(product).ok()?;
    Some(Environment::from(gpu).with_reported_driver(driver))
}

/// `l4t35.4.1` for `# R35 (release), REVISION: 4.1, GCID: …`.
fn l4t_in(release: &str) -> Option<String> {
    let (major, rest) = release.strip_prefix("# R")?.split_once(' ')?;
    let (_, revision) = rest.split_once("REVISION: ")?;
    let (revision, _) = revision.split_once(',')?;
    Some(format!("l4t{major}.{revision}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_board_is_known_by_its_device_tree_and_its_release_file() {
        let root = tempfile::tempdir().unwrap();
        let release = "# R35 (release), REVISION: 4.1, GCID: 1, BOARD: t186ref, EABI: aarch64\n";
        for (path, text) in [
            ("etc/nv_tegra_release", release),
            (
                "proc/device-tree/compatible",
                "nvidia,p3737\0nvidia,tegra234\0",
            ),
        ] {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }

        let found = detect(root.path(), Catalog::builtin()).unwrap();
        assert_eq!(found.to_string(), "Jetson Orin (sm_87), JetPack 5.1");
    }
}
