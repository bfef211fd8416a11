//! The capabilities in Khronos's SPIR-V grammar, `spirv.core.grammar.json`.

use anyhow::{Context, Result};
use serde_json::Value;

pub(super) struct Grammar {
    /// As the file states it, such as `1.6 revision 7`.
    pub(super) version: String,
    pub(super) capabilities: Vec<Capability>,
}

pub(super) struct Capability {
    pub(super) number: u64,
    pub(super) name: String,
    aliases: Vec<String>,
    /// The names of the capabilities that it declares implicitly.
    pub(super) implies: Vec<String>,
    /// The SPIR-V extensions that have it.
    extensions: Vec<String>,
}

/// The name that a capability has in one vendor's extension.
#[derive(Debug, PartialEq)]
pub(super) struct VendorName<'a> {
    pub(super) extension: &'a str,
    pub(super) name: &'a str,
}

impl Grammar {
    pub(super) fn parse(json: &Value) -> Result<Self> {
        let capabilities = items(&json["operand_kinds"])
            .find(|kind| kind["kind"] == "Capability")
            .context("the grammar has no capabilities")?;
        let capabilities = items(&capabilities["enumerants"])
            .map(Capability::parse)
            .collect::<Result<_>>()?;

        let major = &json["major_version"];
        let minor = &json["minor_version"];
        let revision = &json["revision"];
        Ok(Self {
            version: format!("{major}.{minor} revision {revision}"),
            capabilities,
        })
    }

    /// The number of a capability, by any of its names.
    pub(super) fn number_of(&self, name: &str) -> Option<u64> {
        let has_name = |it: &&Capability| it.name == name || it.aliases.iter().any(|it| it == name);
        Some(self.capabilities.iter().find(has_name)?.number)
    }
}

impl Capability {
    fn parse(json: &Value) -> Result<Self> {
        let name = json["enumerant"].as_str();
        let number = json["value"].as_u64();
        Ok(Self {
            number: number.context("a capability has no number")?,
            name: name.context("a capability has no name")?.into(),
            aliases: strings(&json["aliases"]),
            implies: strings(&json["capabilities"]),
            extensions: strings(&json["extensions"]),
        })
    }

    /// Pairs each alias with the extensions of the vendor that it ends in: `ShadingRateNV` goes
    /// with `SPV_NV_shading_rate`.
    pub(super) fn vendor_names(&self) -> Vec<VendorName<'_>> {
        let mut names = Vec::new();
        for name in &self.aliases {
            for extension in &self.extensions {
                let vendor = extension.split('_').nth(1);
                if vendor.is_some_and(|vendor| name.ends_with(vendor)) {
                    names.push(VendorName { extension, name });
                }
            }
        }
        names
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn strings(list: &Value) -> Vec<String> {
    let strings = items(list).filter_map(Value::as_str);
    strings.map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn grammar() -> Grammar {
        let capability = json!({
            "enumerant": "FragmentDensityEXT",
            "value": 5291,
            "aliases": ["ShadingRateNV"],
            "extensions": ["SPV_EXT_fragment_invocation_density", "SPV_NV_shading_rate"],
        });
        let kind = json!({ "kind": "Capability", "enumerants": [capability] });
        Grammar::parse(&json!({ "operand_kinds": [kind] })).unwrap()
    }

    #[test]
    fn a_capability_is_found_by_its_name_or_an_alias() {
        assert_eq!(grammar().number_of("FragmentDensityEXT"), Some(5291));
        assert_eq!(grammar().number_of("ShadingRateNV"), Some(5291));
        assert_eq!(grammar().number_of("Shader"), None);
    }

    #[test]
    fn an_alias_goes_with_its_vendors_extension() {
        let expected = VendorName {
            extension: "SPV_NV_shading_rate",
            name: "ShadingRateNV",
        };
        assert_eq!(grammar().capabilities[0].vendor_names(), [expected]);
    }
}
