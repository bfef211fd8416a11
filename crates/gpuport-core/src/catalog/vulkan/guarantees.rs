//! The features and limits that the specification requires, whatever a description says of them.

use super::enable::Enable;
use crate::catalog::lazy::{parse_rows, parse_words};
use crate::catalog::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::device::{Coverage, Device};
use crate::model::fact::FactKind;
use std::sync::LazyLock;

const FILES: [DataFile; 2] = [
    data_file!("vulkan/required-features.tsv"),
    data_file!("vulkan/required-limits.tsv"),
];

static GUARANTEES: LazyLock<Vec<Guarantee>> = LazyLock::new(|| {
    let rows = FILES.map(|file| parse_rows(file, Guarantee::from_row));
    rows.into_iter().flatten().collect()
});

/// The least capable value that a fact can have.
struct Guarantee {
    key: &'static str,
    value: u64,
    /// All of these must hold. With none, the fact is a limit of some optional feature.
    conditions: Vec<Enable>,
}

impl Guarantee {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            key: row.text("key")?,
            value: row.optional("value")?.unwrap_or(1),
            conditions: parse_words(row, "when", Enable::parse)?,
        })
    }

    fn holds_on(&self, device: &Device) -> bool {
        self.conditions.iter().all(|condition| match condition {
            Enable::Version(first) => device.vulkan_version() >= Some(*first),
            // Some drivers list an extension and implement only a part of it.
            Enable::Extension(name) => {
                device.coverage() == Coverage::Promise && device.lists_extension(name)
            }
            Enable::Fact(key) => device.fact(key).is_some_and(|value| value != 0),
            Enable::Flag { .. } => false,
        })
    }
}

/// What the specification guarantees of a fact on this device.
///
/// For a limit of an optional feature, such as `maxGeometryOutputVertices`, that is the value on
/// any device that has the feature. A module that uses the limit asks for the feature too.
pub(crate) fn value(device: &Device, key: &str) -> Option<u64> {
    let guarantees = GUARANTEES.iter().filter(|each| each.key == key);
    let values = guarantees.filter_map(|each| each.holds_on(device).then_some(each.value));
    values.reduce(|one, other| FactKind::of(key).more_capable(one, other))
}

/// Whether a limit belongs to an optional feature. A device without the feature states it as 0.
pub(crate) fn is_of_optional_feature(key: &str) -> bool {
    let mut guarantees = GUARANTEES.iter();
    guarantees.any(|each| each.key == key && each.conditions.is_empty())
}

/// Adds to a version or a profile all that follows from what it promises.
pub(super) fn add_to(promise: &mut Device) {
    // Features come first, since some limits depend on them.
    for guarantee in GUARANTEES.iter() {
        if !guarantee.conditions.is_empty() && guarantee.holds_on(promise) {
            promise.add_fact(guarantee.key, guarantee.value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::vulkan::facts::assert_known;

    fn device(version: &str, coverage: Coverage) -> Device {
        Device::new_vulkan("", version.parse().unwrap(), coverage)
    }

    #[test]
    fn each_guarantee_is_of_known_facts() {
        for guarantee in GUARANTEES.iter() {
            assert_known(guarantee.key);
            for key in guarantee.conditions.iter().filter_map(Enable::key) {
                assert_known(key);
            }
        }
    }

    #[test]
    fn a_limit_has_the_value_of_the_newest_version_that_the_device_reaches() {
        let range = |version| value(&device(version, Coverage::Lossy), "maxUniformBufferRange");

        assert_eq!(range("1.3"), Some(16384));
        assert_eq!(range("1.4"), Some(65536));
    }

    #[test]
    fn vulkan_1_2_has_the_layer_output_only_with_its_extension() {
        let mut promise = device("1.2", Coverage::Promise);
        assert_eq!(value(&promise, "shaderOutputLayer"), None);

        promise.add_extension("VK_EXT_shader_viewport_index_layer");
        assert_eq!(value(&promise, "shaderOutputLayer"), Some(1));
    }

    #[test]
    fn an_extension_guarantees_its_feature_in_a_profile_but_not_in_a_report() {
        let scalar_layout = |coverage| {
            let mut device = device("1.1", coverage);
            device.add_extension("VK_EXT_scalar_block_layout");
            value(&device, "scalarBlockLayout")
        };

        assert_eq!(scalar_layout(Coverage::Promise), Some(1));
        assert_eq!(scalar_layout(Coverage::Complete), None);
    }

    #[test]
    fn a_version_does_not_list_the_limits_of_features_that_it_may_lack() {
        let mut promise = device("1.0", Coverage::Promise);
        add_to(&mut promise);

        assert_eq!(promise.fact("maxVertexInputAttributes"), Some(16));
        assert_eq!(promise.fact("maxGeometryOutputVertices"), None);
        assert_eq!(value(&promise, "maxGeometryOutputVertices"), Some(256));
    }
}
