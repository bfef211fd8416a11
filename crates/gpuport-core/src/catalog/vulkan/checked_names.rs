//! Building a device in code, where a mistyped name must not pass for a missing feature.

use super::api_extensions::ApiExtension;
use super::facts::key_of;
use super::flags::Flag;
use super::names::{self, Struct};
use crate::error::Error;
use crate::model::device::Device;

/// What ash leaves out of the name of a flag.
const FLAG_PREFIXES: [&str; 3] = ["", "VK_SUBGROUP_FEATURE_", "VK_SHADER_STAGE_"];
const VENDOR_SUFFIXES: [&str; 4] = ["_KHR", "_EXT", "_NV", "_HUAWEI"];

impl Device {
    /// As [`add_extension`](Self::add_extension), but it is an error if Vulkan has no extension of
    /// this name. The extension is recorded all the same, since it may be newer than the catalog.
    pub fn try_add_extension(&mut self, name: &str) -> Result<(), Error> {
        self.add_extension(name);
        match ApiExtension::find(name) {
            Some(_) => Ok(()),
            None => Err(Error::invalid_value(name, "a known Vulkan extension")),
        }
    }

    /// As [`add_member`](Self::add_member), but it is an error if Vulkan has no such member.
    ///
    /// ```
    /// use gpuport_core::{Coverage, Device};
    ///
    /// let mut device = Device::new_vulkan("GPU", "1.2".parse()?, Coverage::Complete);
    /// device.try_add_member("VkPhysicalDeviceVulkan12Features", "shaderFloat16", 1)?;
    /// device.try_add_member("PhysicalDeviceVulkan12Features", "shader_int8", 1)?;
    /// assert!(device.try_add_member("VkPhysicalDeviceFeatures", "shaderInt8", 1).is_err());
    /// # Ok::<(), gpuport_core::Error>(())
    /// ```
    pub fn try_add_member(
        &mut self,
        struct_or_extension: &str,
        member: &str,
        value: u64,
    ) -> Result<(), Error> {
        let place = Place::find(struct_or_extension, member)?;
        self.add_member(place.holder, &place.member, value);
        Ok(())
    }

    /// As [`add_number`](Self::add_number), but it is an error if Vulkan has no such member.
    pub fn try_add_number(
        &mut self,
        struct_or_extension: &str,
        member: &str,
        value: f64,
    ) -> Result<(), Error> {
        let place = Place::find(struct_or_extension, member)?;
        self.add_number(place.holder, &place.member, value);
        Ok(())
    }

    /// As [`add_flags`](Self::add_flags), but it is an error if Vulkan has no such member, or a
    /// name is not that of one subgroup operation or shader stage. ash's `BALLOT` is one.
    pub fn try_add_flags<'a>(
        &mut self,
        struct_or_extension: &str,
        member: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<(), Error> {
        let place = Place::find(struct_or_extension, member)?;
        let flags: Result<Vec<&str>, Error> = names.into_iter().map(flag_in_c).collect();
        self.add_flags(place.holder, &place.member, flags?);
        Ok(())
    }
}

/// A member as C spells it.
struct Place<'a> {
    holder: &'a str,
    member: String,
}

impl<'a> Place<'a> {
    fn find(holder: &'a str, name: &str) -> Result<Self, Error> {
        let (holder, member) = match Struct::find(holder) {
            Some(known) => (known.name, known.member(name)),
            None if ApiExtension::find(holder).is_some() => (holder, names::member_of_any(name)),
            None => {
                let expected = "a Vulkan extension, or a struct of features or properties";
                return Err(Error::invalid_value(holder, expected));
            }
        };
        let Some(member) = member else {
            return Err(Error::invalid_value(name, &format!("a member of {holder}")));
        };

        let (bare, _index) = member.split_once('[').unwrap_or((&member, ""));
        let is_read = |member: &str| key_of(holder, member).is_some();
        if !is_read(&member) && (is_read(bare) || is_read(&format!("{bare}[0]"))) {
            let expected = "a member with the right index; each item of an array is one: `name[0]`";
            return Err(Error::invalid_value(name, expected));
        }
        Ok(Self { holder, member })
    }
}

fn flag_in_c(name: &str) -> Result<&'static str, Error> {
    let mut suffixes = VENDOR_SUFFIXES.iter();
    let stem = suffixes
        .find_map(|it| name.strip_suffix(it))
        .unwrap_or(name);
    let mut prefixes = FLAG_PREFIXES.iter();
    match prefixes.find_map(|prefix| Flag::find(&format!("{prefix}{stem}"))) {
        Some(flag) => Ok(flag.name),
        None => Err(Error::invalid_value(
            name,
            "one subgroup operation or shader stage",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::device::Coverage;
    use crate::model::version::VulkanVersion;

    const LIMITS: &str = "vk::PhysicalDeviceLimits";

    fn device() -> Device {
        Device::new_vulkan("", VulkanVersion::new(1, 3), Coverage::Complete)
    }

    #[test]
    fn ashs_spellings_state_the_same_facts() {
        let mut device = device();
        device.add_member("PhysicalDeviceFeatures", "shader_int64", 1);
        device
            .try_add_member(LIMITS, "max_compute_work_group_size[2]", 64)
            .unwrap();
        device
            .try_add_member("VK_KHR_ray_query", "ray_query", 1)
            .unwrap();
        let stages = ["COMPUTE", "RAYGEN_KHR"];
        device
            .try_add_flags(
                "PhysicalDeviceSubgroupProperties",
                "supported_stages",
                stages,
            )
            .unwrap();

        assert_eq!(device.fact("shaderInt64"), Some(1));
        assert_eq!(device.fact("maxComputeWorkGroupSize[2]"), Some(64));
        assert_eq!(device.fact("rayQuery"), Some(1));
        assert_eq!(device.fact("subgroupSupportedStages"), Some(0x120));
    }

    #[test]
    fn a_member_that_no_rule_reads_is_no_error() {
        assert_eq!(
            device().try_add_member("VkPhysicalDeviceFeatures", "wideLines", 1),
            Ok(())
        );
    }

    #[test]
    fn an_unknown_name_is_reported() {
        let errors = [
            (
                device().try_add_member("VkPhysicalDeviceFeature", "wideLines", 1),
                "Feature`",
            ),
            (
                device().try_add_member(LIMITS, "maxPushConstantSize", 1),
                "ConstantSize`",
            ),
            (
                device().try_add_member(LIMITS, "maxComputeWorkGroupSize", 1),
                "[0]",
            ),
            (
                device().try_add_member(LIMITS, "maxComputeWorkGroupSize[3]", 1),
                "[3]`",
            ),
            (device().try_add_extension("VK_KHR_ray_querry"), "querry`"),
            (
                device().try_add_flags(LIMITS, "maxViewports", ["BALOT"]),
                "BALOT`",
            ),
        ];
        for (result, part) in errors {
            let error = result.unwrap_err();
            assert!(error.message().contains(part), "{error}");
        }
    }
}
