//! The Vulkan versions, and which SPIR-V each accepts.

use crate::catalog::lazy::parse_rows;
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::spirv::SpirvRequirement;
use crate::model::version::{SpirvVersion, VulkanVersion};
use std::sync::LazyLock;

const FILE: DataFile = data_file!("vulkan/versions.tsv");

static VERSIONS: LazyLock<Vec<Version>> = LazyLock::new(|| parse_rows(FILE, Version::from_row));

pub(super) struct Version {
    pub(super) version: VulkanVersion,
    newest_spirv: SpirvVersion,
    spirv_extension: Option<SpirvExtension>,
}

/// An extension that raises the newest SPIR-V of a Vulkan version.
struct SpirvExtension {
    name: &'static str,
    newest_spirv: SpirvVersion,
}

impl Version {
    fn from_row(row: &Row) -> Result<Self, Error> {
        let spirv_extension = match row.optional_text("extension") {
            Some(name) => Some(SpirvExtension {
                name,
                newest_spirv: row.required("extension-spirv")?,
            }),
            None => None,
        };
        Ok(Self {
            version: row.required("version")?,
            newest_spirv: row.required("spirv")?,
            spirv_extension,
        })
    }
}

/// Oldest first.
pub(super) fn all() -> &'static [Version] {
    &VERSIONS
}

pub(super) fn find(version: VulkanVersion) -> Option<&'static Version> {
    VERSIONS.iter().find(|known| known.version == version)
}

pub(crate) fn is_newer_than_catalog(version: VulkanVersion) -> bool {
    VERSIONS.iter().all(|known| known.version < version)
}

/// The extension with which a Vulkan version accepts SPIR-V that is otherwise too new for it.
pub(crate) fn extension_for(spirv: SpirvVersion, vulkan: VulkanVersion) -> Option<&'static str> {
    let extension = find(vulkan)?.spirv_extension.as_ref()?;
    (spirv <= extension.newest_spirv).then_some(extension.name)
}

/// The extensions with which versions before `first` accept this SPIR-V.
pub(crate) fn extensions_for(
    spirv: SpirvVersion,
    first: VulkanVersion,
) -> impl Iterator<Item = &'static str> {
    let earlier = VERSIONS.iter().filter(move |known| known.version < first);
    earlier.filter_map(move |known| extension_for(spirv, known.version))
}

/// Whether a Vulkan version accepts this SPIR-V with no extension.
pub(crate) fn accepts(vulkan: VulkanVersion, spirv: SpirvVersion) -> bool {
    let mut up_to = VERSIONS.iter().filter(|known| known.version <= vulkan);
    up_to.any(|known| spirv <= known.newest_spirv)
}

impl SpirvRequirement {
    /// The first Vulkan version that accepts its SPIR-V version with no extension; `None` if none
    /// is known to.
    pub fn min_vulkan(&self) -> Option<VulkanVersion> {
        let mut versions = VERSIONS.iter();
        let first = versions.find(|known| self.version <= known.newest_spirv)?;
        Some(first.version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_in_order() {
        assert!(VERSIONS.is_sorted_by(|earlier, later| earlier.version < later.version));
        assert!(VERSIONS.is_sorted_by_key(|known| known.newest_spirv));
    }

    #[test]
    fn each_spirv_version_has_a_first_vulkan_version() {
        let first = |minor| SpirvRequirement::new(SpirvVersion::new(1, minor)).min_vulkan();
        let vulkan = |minor| Some(VulkanVersion::new(1, minor));

        assert_eq!(first(0), vulkan(0));
        assert_eq!(first(1), vulkan(1));
        assert_eq!(first(3), vulkan(1));
        assert_eq!(first(4), vulkan(2));
        assert_eq!(first(5), vulkan(2));
        assert_eq!(first(6), vulkan(3));
        assert_eq!(first(99), None);
    }

    #[test]
    fn an_extension_gives_spirv_1_4_to_vulkan_1_1() {
        let extension = |spirv: &str, vulkan: &str| {
            extension_for(spirv.parse().unwrap(), vulkan.parse().unwrap())
        };

        assert_eq!(extension("1.4", "1.1"), Some("VK_KHR_spirv_1_4"));
        assert_eq!(extension("1.5", "1.1"), None);
        assert_eq!(extension("1.4", "1.0"), None);
    }
}
