//! The names of Vulkan's structs about devices and of their members, in C's spelling and in ash's.

use crate::catalog::lazy::{parse_rows, words};
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use std::collections::HashMap;
use std::sync::LazyLock;

const FILE: DataFile = data_file!("vulkan/structs.tsv");

/// By each of its names, without `Vk`.
static STRUCTS: LazyLock<HashMap<&str, Struct>> = LazyLock::new(|| {
    let mut by_name = HashMap::new();
    for known in parse_rows(FILE, Struct::from_row) {
        for name in known.aliases.split(' ').chain([known.name]) {
            by_name.extend(name.strip_prefix("Vk").map(|name| (name, known.clone())));
        }
    }
    by_name
});

#[derive(Clone)]
pub(super) struct Struct {
    pub(super) name: &'static str,
    aliases: &'static str,
    members: Vec<&'static str>,
}

impl Struct {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            name: row.text("name")?,
            aliases: row.optional_text("aliases").unwrap_or_default(),
            members: words(row, "members"),
        })
    }

    /// Takes `VkPhysicalDeviceFeatures`, ash's `PhysicalDeviceFeatures`, or a path such as
    /// `std::any::type_name` gives.
    pub(super) fn find(name: &str) -> Option<&'static Self> {
        let (path, _generics) = name.split_once('<').unwrap_or((name, ""));
        let last = path.rsplit("::").next()?;
        STRUCTS.get(last.strip_prefix("Vk").unwrap_or(last))
    }

    /// C's spelling of `shaderInt8` or `shader_int8`. An index, as in `size[0]`, is kept.
    pub(super) fn member(&self, name: &str) -> Option<String> {
        let (name, index) = name.split_at(name.find('[').unwrap_or(name.len()));
        let member = self
            .members
            .iter()
            .find(|it| letters(it).eq(letters(name)))?;
        Some(format!("{member}{index}"))
    }
}

/// What the two spellings of a member have in common.
fn letters(name: &str) -> impl Iterator<Item = u8> {
    let bytes = name.bytes().filter(|&byte| byte != b'_');
    bytes.map(|byte| byte.to_ascii_lowercase())
}

/// Whether either name is as only ash would spell it. This spares device files the table.
pub(super) fn is_spelled_as_in_ash(structure: &str, member: &str) -> bool {
    let is_snake_case = member.contains('_') && !member.contains(char::is_uppercase);
    is_snake_case || structure.starts_with("PhysicalDevice") || structure.contains("::")
}

/// C's spelling of a member of any struct that has one of this name.
pub(super) fn member_of_any(name: &str) -> Option<String> {
    STRUCTS.values().find_map(|known| known.member(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_struct_is_found_by_an_alias_and_by_a_path() {
        for name in [
            "VkPhysicalDeviceFloat16Int8FeaturesKHR",
            "PhysicalDeviceShaderFloat16Int8Features",
            "ash::vk::definitions::PhysicalDeviceShaderFloat16Int8Features<'_>",
        ] {
            let found = Struct::find(name).unwrap();
            assert_eq!(found.name, "VkPhysicalDeviceShaderFloat16Int8Features");
        }
    }

    #[test]
    fn a_member_is_found_wherever_ash_puts_its_underscores() {
        let features = Struct::find("VkPhysicalDeviceVulkan11Features").unwrap();
        let member = features.member("storage_buffer16_bit_access");

        assert_eq!(member.unwrap(), "storageBuffer16BitAccess");
    }
}
