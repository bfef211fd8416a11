//! What SPIR-V an OpenCL device accepts, and what each OpenCL version guarantees.

use super::lazy::{parse_rows, parse_words, words};
use super::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::device::{Coverage, Device};
use crate::model::version::{OpenClVersion, SpirvVersion};
use std::sync::LazyLock;

const RULES_FILE: DataFile = data_file!("opencl/rules.tsv");
const VERSIONS_FILE: DataFile = data_file!("opencl/versions.tsv");

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| parse_rows(RULES_FILE, Rule::from_row));
static VERSIONS: LazyLock<Vec<Version>> =
    LazyLock::new(|| parse_rows(VERSIONS_FILE, Version::from_row));

/// When a device accepts a SPIR-V capability or extension. Any one query or extension is enough.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rule {
    name: &'static str,
    /// Device queries whose answer must not be 0.
    pub(crate) queries: Vec<&'static str>,
    pub(crate) extensions: Vec<&'static str>,
}

impl Rule {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            name: row.text("name")?,
            queries: words(row, "queries"),
            extensions: words(row, "extensions"),
        })
    }

    /// Whether every device accepts it.
    pub(crate) fn is_unconditional(&self) -> bool {
        self.queries.is_empty() && self.extensions.is_empty()
    }
}

/// The rule for a SPIR-V capability or extension.
pub(crate) fn rule(name: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.name == name)
}

/// What one version guarantees.
struct Version {
    version: OpenClVersion,
    spirv: Vec<SpirvVersion>,
    queries: Vec<&'static str>,
}

impl Version {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            version: row.required("version")?,
            spirv: parse_words(row, "spirv", str::parse)?,
            queries: words(row, "queries"),
        })
    }
}

impl Device {
    /// Only what this OpenCL version guarantees of a full-profile device.
    pub fn opencl(version: OpenClVersion) -> Result<Self, Error> {
        let Some(known) = VERSIONS.iter().find(|known| known.version == version) else {
            let all = Vec::from_iter(VERSIONS.iter().map(|known| known.version.to_string()));
            let expected = format!("a known OpenCL version ({})", all.join(", "));
            return Err(Error::invalid_value(&version.to_string(), &expected));
        };

        let name = format!("OpenCL {version}");
        let mut device = Self::new_opencl(name, known.spirv.clone(), Coverage::Promise);
        for query in &known.queries {
            device.add_fact(query, 1);
        }
        Ok(device)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::lazy::assert_unique;
    use crate::catalog::vulkan::capabilities;

    fn device(version: &str) -> Result<Device, Error> {
        Device::opencl(version.parse().unwrap())
    }

    #[test]
    fn each_row_is_unique() {
        assert_unique(RULES_FILE, "name");
        assert_unique(VERSIONS_FILE, "version");
    }

    #[test]
    fn each_rule_is_for_an_extension_or_a_capability_of_the_grammar() {
        for Rule { name, .. } in RULES.iter() {
            let is_known = name.starts_with("SPV_") || capabilities::named(name).is_some();
            assert!(is_known, "{name}");
        }
    }

    #[test]
    fn each_guaranteed_query_is_read_by_a_rule() {
        for query in VERSIONS.iter().flat_map(|version| &version.queries) {
            let is_read = RULES.iter().any(|rule| rule.queries.contains(query));
            assert!(is_read, "{query}");
        }
    }

    #[test]
    fn version_3_0_guarantees_less_spirv_than_2_2() {
        let up_to_1_2 = [0, 1, 2].map(|minor| SpirvVersion::new(1, minor));

        assert_eq!(device("2.2").unwrap().spirv_versions(), up_to_1_2);
        assert_eq!(device("3.0").unwrap().spirv_versions(), []);
    }

    #[test]
    fn an_unknown_version_is_refused_with_the_known_ones() {
        let error = device("2.3").unwrap_err();
        assert!(error.message().contains("2.2, 3.0"), "{error}");
    }
}
