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
