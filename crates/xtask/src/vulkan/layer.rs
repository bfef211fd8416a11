//! What the errors of the validation layer say about a module.

use anyhow::Result;
use regex_lite::Regex;
use std::collections::BTreeSet;

/// The rules about what is enabled, and about a shader's code, stage and layout. The layer's other
/// errors are about the rest of the pipeline, which the comparison makes up.
const ABOUT_THE_SHADER: [&str; 8] = [
    "VUID-vkCreateDevice-",
    "VUID-VkDeviceCreateInfo-",
    "VUID-RuntimeSpirv-",
    "VUID-StandaloneSpirv-",
    "VUID-VkShaderModuleCreateInfo-",
    "VUID-VkPipelineShaderStageCreateInfo-",
    "VUID-VkPipelineLayoutCreateInfo-",
    "VUID-VkPushConstantRange-",
];
/// A capability or an extension that Vulkan does not have, as far as the layer knows.
const UNKNOWN_TO_THE_LAYER: [&str; 2] = ["08739", "08741"];
const NOT_ENABLED: [&str; 2] = ["08740", "08742"];
/// A run-time rule that asks for a flag of the pipeline, and nothing of the device.
const FULL_SUBGROUPS: &str = "10770";
const SPIRV_VAL: &str = "08737";
/// The layout lacks a descriptor or a push constant that the shader uses, or has another kind.
const WRONG_LAYOUT: [&str; 5] = ["07987", "07988", "07990", "07991", "10069"];

/// The errors of one module, sorted by what they mean.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Errors {
    /// The rules that it breaks for want of a feature, an extension or a higher limit.
    pub(super) unmet: BTreeSet<String>,
    /// The capabilities and extensions that those errors name.
    pub(super) missing: BTreeSet<String>,
    /// The rules that it breaks on any device, unless it is too new for the layer to tell.
    pub(super) invalid: BTreeSet<String>,
    /// Where the pipeline's layout does not fit it.
    pub(super) wrong_layout: Vec<String>,
    /// The layer or the driver crashed, so there may be more.
    pub(super) has_crashed: bool,
}

pub(super) struct LogReader {
    declared: Regex,
    /// Matches the text of a rule that names a feature or a limit.
    of_the_device: Regex,
}

impl LogReader {
    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            declared: Regex::new(r"SPIR-V (?:Capability|Extension) (\w+) was declared")?,
            of_the_device: Regex::new(
                r"VkPhysicalDevice| feature|\bm(ax|in)[A-Z]|is not enabled|is VK_FALSE|subgroupSupp",
            )?,
        })
    }

    /// Each line of the log has a rule's id and a message, with a tab between them.
    pub(super) fn read(&self, log: &str) -> Errors {
        let mut errors = Errors::default();
        for (rule, message) in log.lines().filter_map(|line| line.split_once('\t')) {
            self.add(rule, message, &mut errors);
        }
        errors
    }

    fn add(&self, rule: &str, message: &str, errors: &mut Errors) {
        let is_one_of = |numbers: &[&str]| numbers.iter().any(|it| rule.ends_with(it));
        let is_about_the_shader = ABOUT_THE_SHADER.iter().any(|it| rule.starts_with(it))
            && !rule.ends_with(FULL_SUBGROUPS);

        if rule == "crashed" {
            errors.has_crashed = true;
        } else if is_one_of(&WRONG_LAYOUT) {
            // A shader that uses descriptor heaps wants no layout at all.
            if !message.contains("use descriptor heaps") {
                errors.wrong_layout.push(message.to_owned());
            }
        } else if !is_about_the_shader || rule.ends_with("-parameter") {
            // The second kind is a stage whose extension is off, which has an error of its own.
        } else if is_one_of(&NOT_ENABLED) {
            errors.unmet.insert(rule.to_owned());
            let names = self.declared.captures(message);
            errors
                .missing
                .extend(names.map(|names| names[1].to_owned()));
        } else if self.depends_on_the_device(rule, message) && !is_one_of(&UNKNOWN_TO_THE_LAYER) {
            errors.unmet.insert(rule.to_owned());
        } else {
            errors.invalid.insert(rule.to_owned());
        }
    }

    fn depends_on_the_device(&self, rule: &str, message: &str) -> bool {
        if rule.ends_with(SPIRV_VAL) || message.contains("spirv-val produced an error") {
            return message.contains("may be allowed if you enable");
        }
        let (_, rule_text) = message.split_once("spec states").unwrap_or(("", message));
        self.of_the_device.is_match(rule_text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(log: &str) -> Errors {
        LogReader::new().unwrap().read(log)
    }

    #[test]
    fn a_capability_that_is_not_enabled_is_named() {
        let log = "VUID-VkShaderModuleCreateInfo-pCode-08740\tSPIR-V Capability Int8 was declared";
        assert_eq!(read(log).missing, BTreeSet::from(["Int8".to_owned()]));
    }

    #[test]
    fn a_rule_is_about_the_device_if_its_text_names_a_limit() {
        let over = read("VUID-RuntimeSpirv-x-06429\tThe Vulkan spec states: under maxSize");
        let invalid = read("VUID-RuntimeSpirv-x-00001\tmaxSize. The Vulkan spec states: never");

        assert_eq!(over.unmet.len(), 1);
        assert!(over.invalid.is_empty());
        assert!(invalid.unmet.is_empty());
        assert_eq!(invalid.invalid.len(), 1);
    }

    #[test]
    fn the_rest_of_the_pipeline_is_no_fault_of_the_module() {
        let log = "VUID-VkGraphicsPipelineCreateInfo-stage-02096\tthere is no vertex shader";
        assert_eq!(read(log), Errors::default());
    }
}
