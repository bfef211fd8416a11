//! Reads what `nvidia-smi --query-gpu=name,driver_version,compute_cap` prints.

use crate::environments::gpu_name;
use crate::text::decode_text;
use csv::{ReaderBuilder, StringRecord, Trim};
use gpuport_core::{Catalog, Environment};
use indexmap::IndexSet;

/// The distinct GPUs of a machine.
#[derive(Debug, Default)]
pub(super) struct Listing {
    pub(super) gpus: Vec<Environment>,
    /// The rows whose GPU or driver was not understood.
    pub(super) unknown_rows: Vec<String>,
}

#[derive(PartialEq, Eq, Hash)]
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

    fn environment(&self, catalog: &'static Catalog) -> Option<Environment> {
        let gpu = gpu_name::identify(self.name, self.capability, catalog).ok()?;
        let driver = catalog.driver(self.driver).ok()?;
        Some(Environment::from(gpu).with_driver(driver))
    }
}

/// Reads CSV without a header.
pub(super) fn parse(output: &[u8], catalog: &'static Catalog) -> Listing {
    let text = decode_text(output);
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    // Valid text in memory, with rows of any length, gives no error.
    let records: Vec<StringRecord> = reader.into_records().flatten().collect();

    let mut listing = Listing::default();
    let mut seen = IndexSet::new();
    for record in &records {
        let is_blank = record.iter().all(str::is_empty);
        if is_blank || !seen.insert(Row::new(record)) {
            continue;
        }
        match Row::new(record).environment(catalog) {
            Some(environment) => listing.gpus.push(environment),
            None => listing.unknown_rows.push(Vec::from_iter(record).join(", ")),
        }
    }
    listing
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gpus(output: &str) -> Vec<String> {
        let listing = parse(output.as_bytes(), Catalog::builtin());
        listing.gpus.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn equal_gpus_are_listed_once() {
        let output = "NVIDIA H100 80GB HBM3, 580.95.05, 9.0\r\n".repeat(8);
        assert_eq!(gpus(&output), ["H100 (sm_90), driver 580.95.05"]);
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
    fn a_row_that_is_not_understood_is_kept_for_a_note() {
        let listing = parse(b"Prototype, 580, [N/A]\n \n", Catalog::builtin());
        assert_eq!(listing.unknown_rows, ["Prototype, 580, [N/A]"]);
    }
}
