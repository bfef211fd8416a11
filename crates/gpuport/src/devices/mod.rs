//! Device descriptions in JSON.

mod opencl;
mod profiles;
mod vulkan;

use crate::{Device, Error, ErrorKind, decode_text};
use serde_json::Value;

/// Reads the devices or profiles in a description: `vulkaninfo --json` old or new, a Vulkan Profiles file, either
/// form of gpuinfo.org, or `clinfo --json`. UTF-16, comments and trailing commas are fine.
///
/// ```
/// let devices = gpuport::read_devices(&std::fs::read("../../corpus/devices/nvidia-h200-580.json")?)?;
/// let statement = gpuport::read("../../corpus/field/half.spv")?;
/// assert!(statement.check(&devices[0].clone().into()).loads());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_devices(bytes: &[u8]) -> Result<Vec<Device>, Error> {
    let json: Value =
        serde_json::from_slice(&strict_json(decode_text(bytes))).map_err(|error| {
            Error::new(
                ErrorKind::Syntax,
                format!("not a device description: it is not JSON ({error})"),
            )
        })?;
    let has = |key: &str| json.get(key).is_some();
    let devices = if json["profiles"].is_object() && has("capabilities") {
        profiles::read(&json)?
    } else if has("VkPhysicalDeviceProperties") {
        vec![vulkan::read_old_vulkaninfo(&json)?]
    } else if has("environment") && has("properties") {
        vec![vulkan::read_gpuinfo_report(&json)?]
    } else if has("platforms") {
        opencl::read(&json)
    } else {
        Vec::new()
    };
    let kinds = "vulkaninfo --json, a Vulkan profile, a gpuinfo.org report or clinfo --json";
    let none = || {
        Error::new(
            ErrorKind::WrongFormat,
            format!("not a device description: it has no device as in {kinds}"),
        )
    };
    Some(devices)
        .filter(|devices| !devices.is_empty())
        .ok_or_else(none)
}

fn lacks(what: &str) -> Error {
    Error::new(
        ErrorKind::Damaged,
        format!("the device description lacks {what}"),
    )
}

/// Blanks out comments and trailing commas, so that line and column numbers stay as they were.
fn strict_json(text: String) -> Vec<u8> {
    let mut bytes = text.into_bytes();
    let (mut at, mut last_comma) = (0, None);
    while at < bytes.len() {
        let rest = &bytes[at..];
        let comment = match rest {
            [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'/', b'*', body @ ..] => {
                memchr::memmem::find(body, b"*/").map_or(rest.len(), |end| end + 4)
            }
            _ => 0,
        };
        bytes[at..at + comment]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
        match bytes[at] {
            b',' => last_comma = Some(at),
            b'}' | b']' => last_comma
                .take()
                .into_iter()
                .for_each(|comma| bytes[comma] = b' '),
            b'"' => {
                last_comma = None;
                at += 1;
                while at < bytes.len() && bytes[at] != b'"' {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
            }
            other if !other.is_ascii_whitespace() => last_comma = None,
            _ => {}
        }
        at += comment.max(1);
    }
    bytes
}

/// A boolean or a number, however the tool spelled it.
fn number(value: &Value) -> Option<u64> {
    match value {
        Value::Bool(yes) => Some((*yes).into()),
        Value::Number(number) => number
            .as_u64()
            .or_else(|| number.as_f64().filter(|n| *n >= 0.0).map(|n| n as u64)),
        Value::String(text) => match text.trim().to_ascii_lowercase().as_str() {
            "true" | "vk_true" => Some(1),
            "false" | "vk_false" => Some(0),
            text => text.strip_prefix("0x").map_or_else(
                || text.parse().ok(),
                |hex| u64::from_str_radix(hex, 16).ok(),
            ),
        },
        _ => None,
    }
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
