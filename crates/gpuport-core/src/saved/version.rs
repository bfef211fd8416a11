//! The two fields that say what a document is. They come first, so that a newer file is refused
//! for its version and not for some field that is new.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const NEWEST: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(super) enum FormatName {
    #[serde(rename = "gpuport-statement")]
    Statement,
}

/// Is written as the newest version, and read from any that this release knows.
pub(super) struct FormatVersion;

impl Serialize for FormatVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(NEWEST)
    }
}

impl<'de> Deserialize<'de> for FormatVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u64::deserialize(deserializer)? {
            0 => Err(de::Error::custom("there is no format 0")),
            1..=NEWEST => Ok(Self),
            newer => Err(de::Error::custom(format!(
                "it was saved in format {newer}, and this release reads up to format {NEWEST}; \
                 upgrade gpuport, or save it again with this release"
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::*;

    /// An older release would call a file with a new value damaged, and not say to upgrade.
    #[test]
    fn a_new_value_of_a_saved_enum_needs_a_new_format() {
        assert_eq!(NEWEST, 1, "count the values again");
        assert_eq!(Compression::COUNT, 5);
        assert_eq!(Container::COUNT, 5);
        assert_eq!(Cpu::COUNT, 7);
        assert_eq!(Depth::COUNT, 3);
        assert_eq!(DescriptorKind::COUNT, 11);
        assert_eq!(ErrorKind::COUNT, 9);
        assert_eq!(KernelBody::COUNT, 6);
        assert_eq!(KernelUse::COUNT, 22);
        assert_eq!(Limit::COUNT, 9);
        assert_eq!(Observed::COUNT, 174);
        assert_eq!(Os::COUNT, 3);
        assert_eq!(PtxFaultKind::COUNT, 9);
        assert_eq!(Role::COUNT, 3);
        assert_eq!(Usage::COUNT, 8);
    }
}
