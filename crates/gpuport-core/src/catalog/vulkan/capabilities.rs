//! SPIR-V's capabilities: their names, what they imply, and what enables them in Vulkan.

use super::enable::Enable;
use crate::catalog::lazy::{parse_rows, parse_words};
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::spirv::{Capability, SpirvRequirement};
use indexmap::IndexSet;
use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

const CAPABILITIES_FILE: DataFile = data_file!("vulkan/capabilities.tsv");
const ALIASES_FILE: DataFile = data_file!("vulkan/capability-aliases.tsv");

static CAPABILITIES: LazyLock<HashMap<Capability, Known>> = LazyLock::new(|| {
    let all = parse_rows(CAPABILITIES_FILE, Known::from_row);
    all.into_iter().map(|it| (it.capability, it)).collect()
});
static ALIASES: LazyLock<Vec<Alias>> = LazyLock::new(|| parse_rows(ALIASES_FILE, Alias::from_row));

struct Known {
    capability: Capability,
    name: &'static str,
    implies: Vec<Capability>,
    enables: Vec<Enable>,
}

impl Known {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            capability: Capability(row.required("number")?),
            name: row.text("name")?,
            implies: parse_words(row, "implies", |number| number.parse().map(Capability))?,
            enables: parse_words(row, "enabled-by", Enable::parse)?,
        })
    }
}

/// The name that a capability has in one extension.
struct Alias {
    capability: Capability,
    extension: &'static str,
    name: &'static str,
}

impl Alias {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            capability: Capability(row.required("number")?),
            extension: row.text("extension")?,
            name: row.text("name")?,
        })
    }
}

/// What enables a capability; any one is enough. The list is empty if Vulkan does not allow the
/// capability, and `None` if the catalog lacks it.
pub(crate) fn enables(capability: Capability) -> Option<&'static [Enable]> {
    Some(&CAPABILITIES.get(&capability)?.enables)
}

/// The name by which the module's author knows a capability. One that was promoted keeps its old
/// name in a module that declares the old extension.
pub(crate) fn name_in(module: &SpirvRequirement, capability: Capability) -> String {
    let is_declared = |extension| module.extensions.iter().any(|each| each == extension);
    let mut aliases = ALIASES.iter();
    match aliases.find(|alias| alias.capability == capability && is_declared(alias.extension)) {
        Some(alias) => alias.name.into(),
        None => capability.to_string(),
    }
}

#[cfg(test)]
pub(crate) fn named(name: &str) -> Option<Capability> {
    let known = CAPABILITIES.values().find(|known| known.name == name)?;
    Some(known.capability)
}

impl Capability {
    /// Its name in Khronos's grammar, if the catalog has it.
    pub fn name(self) -> Option<&'static str> {
        Some(CAPABILITIES.get(&self)?.name)
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => write!(f, "Capability({})", self.0),
        }
    }
}

impl SpirvRequirement {
    /// The declared capabilities, then those that they imply.
    pub fn all_capabilities(&self) -> Vec<Capability> {
        let mut all: IndexSet<Capability> = self.capabilities.iter().copied().collect();
        // The set grows while it is walked, so what an implied capability implies is added too.
        let mut next = 0;
        while let Some(capability) = all.get_index(next) {
            if let Some(known) = CAPABILITIES.get(capability) {
                all.extend(&known.implies);
            }
            next += 1;
        }
        all.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::lazy::assert_unique;
    use crate::catalog::vulkan::facts::assert_known;
    use crate::model::version::SpirvVersion;

    fn module() -> SpirvRequirement {
        SpirvRequirement::new(SpirvVersion::new(1, 0))
    }

    #[test]
    fn numbers_and_names_are_unique() {
        assert_unique(CAPABILITIES_FILE, "number");
        assert_unique(CAPABILITIES_FILE, "name");
    }

    #[test]
    fn every_reference_is_to_a_known_capability_or_fact() {
        for known in CAPABILITIES.values() {
            for implied in &known.implies {
                assert!(implied.name().is_some(), "{} implies {implied}", known.name);
            }
            for key in known.enables.iter().filter_map(Enable::key) {
                assert_known(key);
            }
        }
        for alias in ALIASES.iter() {
            assert!(alias.capability.name().is_some(), "{}", alias.name);
        }
    }

    #[test]
    fn the_constants_have_the_grammars_numbers() {
        assert_eq!(Capability::SHADER.name(), Some("Shader"));
        assert_eq!(Capability::LINKAGE.name(), Some("Linkage"));
        assert_eq!(Capability::KERNEL.name(), Some("Kernel"));
    }

    #[test]
    fn implications_are_followed_to_the_end() {
        let mut module = module();
        module.capabilities.push(named("Geometry").unwrap());

        let all = module.all_capabilities();
        let names = Vec::from_iter(all.iter().map(Capability::to_string));
        assert_eq!(names, ["Geometry", "Shader", "Matrix"]);
    }

    #[test]
    fn a_promoted_capability_goes_by_the_name_in_the_declared_extension() {
        let capability = named("ShaderNonUniform").unwrap();
        let mut module = module();
        assert_eq!(name_in(&module, capability), "ShaderNonUniform");

        module.extensions.push("SPV_EXT_descriptor_indexing".into());
        assert_eq!(name_in(&module, capability), "ShaderNonUniformEXT");
    }
}
