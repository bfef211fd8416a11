//! The names of the bits in Vulkan's sets of subgroup operations and of shader stages. The values
//! of `VkShaderFloatControlsIndependence` count as bits too.

use crate::catalog::lazy::parse_rows;
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use std::sync::LazyLock;

const FILE: DataFile = data_file!("vulkan/flags.tsv");

static FLAGS: LazyLock<Vec<Flag>> = LazyLock::new(|| parse_rows(FILE, Flag::from_row));

/// One bit, such as `VK_SUBGROUP_FEATURE_CLUSTERED_BIT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Flag {
    pub(crate) name: &'static str,
    pub(crate) value: u64,
}

impl Flag {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            name: row.text("name")?,
            value: row.required("value")?,
        })
    }

    /// Finds a flag whatever vendor suffix it has, since that changes when a flag is promoted.
    pub(super) fn find(name: &str) -> Option<Self> {
        let wanted = stem(name);
        FLAGS.iter().copied().find(|flag| stem(flag.name) == wanted)
    }

    pub(super) fn parse(name: &str) -> Result<Self, Error> {
        Self::find(name).ok_or_else(|| Error::invalid_value(name, "a flag of flags.tsv"))
    }
}

/// `VK_SHADER_STAGE_TASK` for both `VK_SHADER_STAGE_TASK_BIT_NV` and `…_BIT_EXT`.
fn stem(name: &str) -> &str {
    match name.split_once("_BIT") {
        Some((stem, _)) => stem,
        None => name.trim_end_matches("_KHR"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_flag_is_one_bit_and_is_found_by_its_own_name() {
        for &flag in FLAGS.iter() {
            assert!(flag.value.is_power_of_two(), "{flag:?}");
            assert_eq!(Flag::find(flag.name), Some(flag));
        }
    }

    #[test]
    fn the_vendor_suffix_does_not_matter() {
        let task = Flag::find("VK_SHADER_STAGE_TASK_BIT_NV").unwrap();
        assert_eq!(task.value, 0x40);
    }

    #[test]
    fn a_name_that_starts_like_another_is_a_flag_of_its_own() {
        let shuffle_relative = Flag::find("VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT").unwrap();
        assert_eq!(shuffle_relative.value, 0x20);
    }
}
