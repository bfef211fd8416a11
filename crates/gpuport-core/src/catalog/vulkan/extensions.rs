//! What enables each SPIR-V extension in Vulkan.

use super::enable::Enable;
use crate::catalog::lazy::{parse_rows, parse_words};
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use std::collections::HashMap;
use std::sync::LazyLock;

const FILE: DataFile = data_file!("vulkan/extensions.tsv");

/// By name.
static EXTENSIONS: LazyLock<HashMap<&str, Extension>> = LazyLock::new(|| {
    let all = parse_rows(FILE, Extension::from_row);
    all.into_iter().map(|it| (it.name, it)).collect()
});

struct Extension {
    name: &'static str,
    enables: Vec<Enable>,
}

impl Extension {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            name: row.text("name")?,
            enables: parse_words(row, "enabled-by", Enable::parse)?,
        })
    }
}

/// What enables an extension; any one is enough. `None` if the catalog lacks it.
pub(crate) fn enables(name: &str) -> Option<&'static [Enable]> {
    Some(&EXTENSIONS.get(name)?.enables)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::lazy::assert_unique;

    #[test]
    fn each_extension_is_unique_and_is_enabled_by_versions_and_extensions() {
        assert_unique(FILE, "name");
        for Extension { name, enables } in EXTENSIONS.values() {
            assert!(!enables.is_empty(), "{name}");
            assert!(enables.iter().all(|it| it.key().is_none()), "{name}");
        }
    }

    #[test]
    fn a_promoted_extension_is_enabled_by_its_version_too() {
        let enables = enables("SPV_KHR_8bit_storage").unwrap();
        let in_words = Vec::from_iter(enables.iter().map(Enable::to_string));

        assert_eq!(in_words, ["Vulkan 1.2", "VK_KHR_8bit_storage"]);
    }
}
