//! Vulkan's own extensions, and what each must be enabled with.

use super::enable::Enable;
use crate::catalog::lazy::{find_row, parse_words};
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;

const FILE: DataFile = data_file!("vulkan/api-extensions.tsv");

pub(crate) struct ApiExtension {
    /// Whether the instance enables it, and not the device.
    pub(crate) is_of_instance: bool,
    /// All versions and extensions of any one item are needed. There are no items if none is.
    pub(crate) depends: Vec<Vec<Enable>>,
}

impl ApiExtension {
    fn from_row(row: &Row) -> Result<Self, Error> {
        let all_of = |word: &'static str| word.split('+').map(Enable::parse).collect();
        Ok(Self {
            is_of_instance: row.text("kind")? == "instance",
            depends: parse_words(row, "depends", all_of)?,
        })
    }

    pub(crate) fn find(name: &str) -> Option<Self> {
        find_row(FILE, name, Self::from_row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::lazy::parse_rows;

    #[test]
    fn each_extension_depends_only_on_known_ones() {
        for extension in parse_rows(FILE, ApiExtension::from_row) {
            for needed in extension.depends.iter().flatten() {
                if let Enable::Extension(name) = needed {
                    assert!(ApiExtension::find(name).is_some(), "{name}");
                }
            }
        }
    }

    #[test]
    fn the_start_of_a_name_is_not_an_extension() {
        assert!(ApiExtension::find("VK_KHR_ray_query").is_some());
        assert!(ApiExtension::find("VK_KHR_ray").is_none());
    }
}
