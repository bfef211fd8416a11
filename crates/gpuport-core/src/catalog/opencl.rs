//! What SPIR-V an OpenCL device accepts, and what each OpenCL version guarantees.

use super::lazy::{parse_rows, parse_words, words};
use super::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::device::{Coverage, Device};
use crate::model::version::{OpenClVersion, SpirvVersion};
use std::fmt;
use std::sync::LazyLock;

const FLAGS_FILE: DataFile = data_file!("opencl/flags.tsv");
const RULES_FILE: DataFile = data_file!("opencl/rules.tsv");
const VERSIONS_FILE: DataFile = data_file!("opencl/versions.tsv");

static FLAGS: LazyLock<Vec<Flag>> = LazyLock::new(|| parse_rows(FLAGS_FILE, Flag::from_row));
static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| parse_rows(RULES_FILE, Rule::from_row));
static VERSIONS: LazyLock<Vec<Version>> =
    LazyLock::new(|| parse_rows(VERSIONS_FILE, Version::from_row));

/// When a device accepts a part of a SPIR-V module. Any one query or extension is enough.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rule {
    name: &'static str,
    pub(crate) queries: Vec<Query>,
    pub(crate) extensions: Vec<&'static str>,
}

impl Rule {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            name: row.text("name")?,
            queries: parse_words(row, "queries", Query::parse)?,
            extensions: words(row, "extensions"),
        })
    }

    /// Whether every device accepts it.
    pub(crate) fn is_unconditional(&self) -> bool {
        self.queries.is_empty() && self.extensions.is_empty()
    }

    /// Each way to meet it, in words.
    pub(crate) fn alternatives(&self) -> Vec<String> {
        let queries = self.queries.iter().map(Query::to_string);
        let extensions = self.extensions.iter().map(|&name| name.into());
        queries.chain(extensions).collect()
    }

    /// The flag, query or extension of the first way to meet it.
    pub(crate) fn first_name(&self) -> Option<&'static str> {
        match self.queries.first() {
            Some(query) => Some(query.flag.map_or(query.name, |flag| flag.name)),
            None => self.extensions.first().copied(),
        }
    }
}

/// A device query whose answer must not be 0, or must have a flag.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Query {
    pub(crate) name: &'static str,
    flag: Option<Flag>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Flag {
    name: &'static str,
    value: u64,
}

impl Query {
    /// Reads `QUERY` or `QUERY&FLAG`.
    fn parse(text: &'static str) -> Result<Self, Error> {
        let Some((name, flag)) = text.split_once('&') else {
            return Ok(Self {
                name: text,
                flag: None,
            });
        };
        match FLAGS.iter().copied().find(|known| known.name == flag) {
            None => Err(Error::invalid_value(flag, "a flag of flags.tsv")),
            flag => Ok(Self { name, flag }),
        }
    }

    pub(crate) fn holds_for(&self, answer: u64) -> bool {
        answer & self.flag.map_or(u64::MAX, |flag| flag.value) != 0
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.flag {
            Some(flag) => write!(f, "{} in {}", flag.name, self.name),
            None => f.write_str(self.name),
        }
    }
}

impl Flag {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            name: row.text("name")?,
            value: 1 << row.required::<u32>("bit")?,
        })
    }
}

/// The rule for a SPIR-V capability, extension or instruction set, or for a use.
pub(crate) fn rule(name: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.name == name)
}

/// What one version guarantees.
struct Version {
    version: OpenClVersion,
    spirv: Vec<SpirvVersion>,
    queries: Vec<Query>,
    /// Those whose features it took in.
    extensions: Vec<&'static str>,
}

impl Version {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            version: row.required("version")?,
            spirv: parse_words(row, "spirv", str::parse)?,
            queries: parse_words(row, "queries", Query::parse)?,
            extensions: words(row, "extensions"),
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
            device.add_fact(query.name, query.flag.map_or(1, |flag| flag.value));
        }
        for extension in &known.extensions {
            device.add_extension(extension);
        }
        Ok(device)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::lazy::assert_unique;
    use crate::catalog::vulkan::capabilities;
    use crate::model::kernel_use::KernelUse;

    fn device(version: &str) -> Result<Device, Error> {
        Device::opencl(version.parse().unwrap())
    }

    #[test]
    fn each_row_is_unique() {
        assert_unique(RULES_FILE, "name");
        assert_unique(VERSIONS_FILE, "version");
    }

    #[test]
    fn each_rule_is_for_something_that_a_module_can_have() {
        for Rule { name, .. } in RULES.iter() {
            let is_known = name.starts_with("SPV_")
                || name.starts_with("OpenCL.")
                || name.parse::<KernelUse>().is_ok()
                || capabilities::named(name).is_some();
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
