//! The many ways in which one product's name is written.
//!
//! Names are compared in a squashed form, with only their letters and digits, in lower case. So
//! `NVIDIA A100-SXM4-40GB` is the brand `nvidia`, the product `a100` and the variant `sxm440gb`.

use crate::model::target::Api;

/// Words before a product's name that never change which chip it has.
pub(super) const BRANDS: &[&str] = &[
    "nvidia", "amd", "geforce", "tesla", "grid", "hgx", "instinct", "radeon",
];

/// Words after a product's name that never change which chip it has. Where two share a start,
/// the longer comes first.
const VARIANT_WORDS: &[&str] = &[
    "ti",
    "super",
    "laptop",
    "mobile",
    "gpu",
    "with",
    "maxq",
    "design",
    "generation",
    "blackwell",
    "server",
    "workstation",
    "edition",
    "sff",
    "pcie",
    "nvl",
    "sxm2",
    "sxm3",
    "sxm4",
    "sxm5",
    "sxm6",
    "sxm",
    "hbm2e",
    "hbm2",
    "hbm3e",
    "hbm3",
    "3e",
    "ac",
    "dgxs",
    "nvgpu",
    "xtx",
    "xt",
    "gre",
    "oam",
    "graphics",
    "v2",
    "oem",
    "embedded",
    "engineeringsample",
    "developerkit",
    "active",
    "fhhl",
    "lc",
    "vf",
    "hf",
    "mxgpu",
    "shared",
    "dc",
    "d",
];

/// What `lspci` prints before a device, `MIG` before a slice of one, and so on.
const VENDORS_OF_LSPCI: [&str; 2] = ["nvidia corporation ", "[amd/ati] "];
const AFTERTHOUGHTS: [&str; 4] = [" mig ", "-mig-", "(radv ", "(rev "];

pub(super) fn squash(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

pub(super) fn without_prefixes<'a>(mut name: &'a str, prefixes: &[&str]) -> &'a str {
    while let Some(rest) = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)) {
        name = rest;
    }
    name
}

/// The squashed name without its brands. A number keeps the brand before it, since the GeForce
/// 840M is not the Radeon 840M.
pub fn key(name: &str) -> String {
    let squashed = squash(&without_decoration(name));
    let mut key = squashed.as_str();
    while let Some(rest) = BRANDS.iter().find_map(|brand| key.strip_prefix(brand))
        && rest.starts_with(|c: char| c.is_alphabetic())
    {
        key = rest;
    }
    key.to_owned()
}

/// The name in lower case, without what tools print around it: `(TM)`, the address that `lspci`
/// starts with, or the `MIG 1g.10gb` of a slice.
pub(super) fn without_decoration(name: &str) -> String {
    let lower = name.trim().to_ascii_lowercase();
    let mut name = lower.as_str();
    for vendor in VENDORS_OF_LSPCI {
        name = name.split_once(vendor).map_or(name, |(_, device)| device);
    }
    for afterthought in AFTERTHOUGHTS {
        name = name.split_once(afterthought).map_or(name, |(name, _)| name);
    }
    name.replace("(tm)", "").replace("(r)", "")
}

/// The vendor that the name's first word gives away.
pub(super) fn vendor_in(squashed: &str) -> Option<Api> {
    let starts_with = |brands: &[&str]| brands.iter().any(|brand| squashed.starts_with(brand));
    if starts_with(&["nvidia", "geforce", "tesla", "grid", "quadro"]) {
        Some(Api::Cuda)
    } else if starts_with(&["amd", "radeon", "instinct"]) {
        Some(Api::Rocm)
    } else {
        None
    }
}

/// The board of a virtual GPU: `GRID A100D` for `GRID A100D-4C` and for `GRID A100D-1-10C`.
pub fn without_vgpu_profile(name: &str) -> Option<&str> {
    fn without_number(name: &str) -> Option<&str> {
        let (board, profile) = name.rsplit_once('-')?;
        let is_profile = profile.starts_with(|c: char| c.is_ascii_digit())
            && profile.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_profile.then_some(board)
    }
    let board = without_number(name)?;
    Some(without_number(board).unwrap_or(board))
}

/// Whether `rest` only tells variants of one product apart, as `80gbhbm3` does.
pub fn is_variant(mut rest: &str) -> bool {
    loop {
        rest = without_prefixes(rest, VARIANT_WORDS);
        match after_memory_size(rest) {
            Some(after) => rest = after,
            None => return rest.is_empty(),
        }
    }
}

/// What follows a size such as `80gb` or `144g`.
fn after_memory_size(text: &str) -> Option<&str> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digit_count = text.len() - unit.len();
    if !(1..=3).contains(&digit_count) || text.starts_with('0') {
        return None;
    }
    unit.strip_prefix("gb").or(unit.strip_prefix('g'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_sizes_and_form_factors_are_variants() {
        for rest in ["", "80gbhbm3", "sxm440gb", "tilaptopgpu", "144ghbm3e"] {
            assert!(is_variant(rest), "{rest}");
        }
    }

    #[test]
    fn more_digits_make_another_product() {
        // `A100` followed by `0` is an RTX A1000, and `A10` followed by `080gb` is an A100.
        for rest in ["0", "080gb", "s"] {
            assert!(!is_variant(rest), "{rest}");
        }
    }

    #[test]
    fn a_key_keeps_a_brand_only_before_a_number() {
        assert_eq!(key("NVIDIA GeForce RTX 3050 Ti"), "rtx3050ti");
        assert_eq!(key("AMD Radeon(TM) 840M"), "radeon840m");
    }

    #[test]
    fn a_vgpu_profile_has_one_number_or_two() {
        assert_eq!(without_vgpu_profile("L40S-4Q"), Some("L40S"));
        assert_eq!(without_vgpu_profile("A30-1-6CME"), Some("A30"));
        assert_eq!(without_vgpu_profile("RTX6000-Ada-4Q"), Some("RTX6000-Ada"));
        assert_eq!(without_vgpu_profile("A100-PCIE"), None);
    }
}
