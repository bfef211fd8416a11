//! Reads what `nvidia-smi` prints.

use super::survey::Listed;
use super::visible_devices::Uuids;
use crate::environments::gpu_name;
use crate::text::decode_text;
use csv::{ReaderBuilder, StringRecord, Trim};
use gpuport_core::{Catalog, Environment};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum System {
    Native,
    /// Linux under Windows, whose driver is the one that is printed.
    Wsl,
}

struct Row<'a> {
    name: &'a str,
    driver: &'a str,
    /// Such as `9.0`. Old drivers do not report it.
    capability: Option<&'a str>,
}

impl<'a> Row<'a> {
    fn new(record: &'a StringRecord) -> Self {
        let mut fields = record.iter();
        Self {
            name: fields.next().unwrap_or_default(),
            driver: fields.next().unwrap_or_default(),
            capability: fields.next(),
        }
    }

    fn environment(&self, system: System, catalog: &'static Catalog) -> Option<Environment> {
        let gpu = gpu_name::identify(self.name, self.capability, catalog).ok()?;
        let driver = match system {
            System::Native => catalog.driver(self.driver),
            System::Wsl => catalog.driver(&format!("wsl{}", self.driver)),
        };
        Some(Environment::from(gpu).with_reported_driver(driver.ok()?))
    }
}

/// Reads the CSV of `--query-gpu=name,driver_version,compute_cap`, without a header.
pub(super) fn parse(output: &[u8], system: System, catalog: &'static Catalog) -> Vec<Listed> {
    let text = decode_text(output);
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    // Valid text in memory, with rows of any length, gives no error.
    let records: Vec<StringRecord> = reader.into_records().flatten().collect();

    let is_blank = |record: &StringRecord| record.iter().all(str::is_empty);
    let listed = |record: &StringRecord| match Row::new(record).environment(system, catalog) {
        Some(environment) => Listed::Known(environment),
        None => Listed::Skipped(Vec::from_iter(record).join(", ")),
    };
    let rows = records.iter().filter(|record| !is_blank(record));
    rows.map(listed).collect()
}

/// Reads the lines of `-L`, such as `GPU 0: Tesla T4 (UUID: GPU-8932f937)`, or bare UUIDs.
pub(super) fn parse_uuids(output: &[u8]) -> Uuids {
    let mut gpus: Vec<Vec<String>> = Vec::new();
    for line in decode_text(output).lines() {
        let last_word = line.split_whitespace().next_back().unwrap_or_default();
        let uuid = last_word.trim_end_matches(')').to_owned();
        if uuid.starts_with("GPU-") {
            gpus.push(vec![uuid]);
        } else if let Some(gpu) = gpus.last_mut().filter(|_| uuid.starts_with("MIG-")) {
            gpu.push(uuid);
        }
    }
    Uuids(gpus)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gpus(output: &str) -> Vec<String> {
        let listed = parse(output.as_bytes(), System::Native, Catalog::builtin());
        listed.iter().map(Listed::description).collect()
    }

    #[test]
    fn each_row_is_a_gpu() {
        let output = "NVIDIA H100 80GB HBM3, 580.95.05, 9.0\r\n".repeat(2);
        assert_eq!(gpus(&output), ["H100 (sm_90), driver 580.95.05"; 2]);
    }

    #[test]
    fn mig_slices_belong_to_the_gpu_above_them() {
        let output = b"GPU 0: A100 (UUID: GPU-aa)\n  MIG 1g.5gb Device 0: (UUID: MIG-bb)\n\
                       GPU 1: A100 (UUID: GPU-cc)\n";
        assert_eq!(
            parse_uuids(output).0,
            [&["GPU-aa", "MIG-bb"][..], &["GPU-cc"]]
        );
    }

    #[test]
    fn an_old_driver_gives_no_capability() {
        assert_eq!(gpus("Tesla T4, 470.82\n"), ["T4 (sm_75), driver 470.82"]);
    }

    #[test]
    fn an_unknown_product_goes_by_its_capability() {
        assert_eq!(gpus("Prototype, 580, 9.0"), ["sm_90, driver 580"]);
    }

    #[test]
    fn the_capability_overrules_the_product() {
        assert_eq!(gpus("Tesla T4, 580, 8.6"), ["sm_86, driver 580"]);
    }

    #[test]
    fn a_row_that_is_not_understood_is_kept_as_it_is() {
        assert_eq!(
            gpus("Prototype, 580, [N/A]\n \n"),
            ["Prototype, 580, [N/A]"]
        );
    }
}
