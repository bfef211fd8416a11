//! The ways in which a Vulkan device can offer something: `<enable>` in `vk.xml`.

use super::flags::Flag;
use crate::error::Error;
use crate::model::version::VulkanVersion;
use std::borrow::Cow;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Enable {
    /// This version or a later one.
    Version(VulkanVersion),
    Extension(&'static str),
    /// The feature or property with this key is true.
    Fact(Cow<'static, str>),
    /// The property with this key has the flag.
    Flag {
        key: &'static str,
        flag: Flag,
    },
}

impl Enable {
    /// Reads `1.2`, `VK_KHR_8bit_storage`, `shaderInt8` or `KEY&FLAG`.
    pub(super) fn parse(text: &'static str) -> Result<Self, Error> {
        if text.starts_with(|first: char| first.is_ascii_digit()) {
            Ok(Self::Version(text.parse()?))
        } else if text.starts_with("VK_") {
            Ok(Self::Extension(text))
        } else if let Some((key, flag)) = text.split_once('&') {
            let flag = Flag::parse(flag)?;
            Ok(Self::Flag { key, flag })
        } else {
            Ok(Self::Fact(text.into()))
        }
    }

    /// The key of the fact that it reads, if it reads one.
    pub(crate) fn key(&self) -> Option<&str> {
        match self {
            Self::Version(_) | Self::Extension(_) => None,
            Self::Fact(key) => Some(key),
            Self::Flag { key, .. } => Some(key),
        }
    }
}

impl fmt::Display for Enable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(version) => write!(f, "Vulkan {version}"),
            Self::Extension(name) => f.write_str(name),
            Self::Fact(key) => f.write_str(key),
            Self::Flag { key, flag } => write!(f, "{} in {key}", flag.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spelling_tells_the_kinds_apart() {
        let version = Enable::Version(VulkanVersion::new(1, 2));

        assert_eq!(Enable::parse("1.2"), Ok(version));
        assert_eq!(Enable::parse("VK_KHR_a"), Ok(Enable::Extension("VK_KHR_a")));
        assert_eq!(Enable::parse("int8"), Ok(Enable::Fact("int8".into())));
    }

    #[test]
    fn a_flag_is_shown_by_its_name() {
        let enable = Enable::parse("operations&VK_SUBGROUP_FEATURE_VOTE_BIT").unwrap();
        let expected = "VK_SUBGROUP_FEATURE_VOTE_BIT in operations";

        assert_eq!(enable.to_string(), expected);
    }

    #[test]
    fn a_bad_version_or_an_unknown_flag_is_an_error() {
        assert!(Enable::parse("1.x").is_err());
        assert!(Enable::parse("operations&64").is_err());
    }
}
