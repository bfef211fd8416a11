//! What each key of the settings means.

use crate::environments::devices_at;
use crate::settings::check_options::CheckOptions;
use crate::settings::gate_options::GateOptions;
use crate::settings::table::Setting;
use crate::text::{parse_duration, parse_size};
use crate::tools::gate::{PathPromise, Promise};
use gpuport_core::{Catalog, Device, Error};
use std::path::Path;
use std::time::Duration;

/// The key that names a catalog file.
pub(super) const CATALOG: &str = "catalog";
/// The key that names the files of devices.
pub(super) const DEVICE: &str = "device";

/// The keys of [`CheckOptions`].
pub(super) const FOR_CHECK: [&str; 5] = ["optional", "exclude", "fleet", "max-jit", "max_jit"];

const ALL: &str = "arch, arch-for, allow-specialised, min-driver, max-size, max-download, \
                   max-jit, no-extra-targets, no-debug, no-stubs, vulkan, profile, device, \
                   ignore, deep, optional, exclude, fleet, catalog";

/// Reads every key that is about the gate, and refuses those that mean nothing. Paths start from
/// `folder`.
pub(super) fn gate_options(
    settings: &[Setting<'_>],
    folder: &Path,
    catalog: &'static Catalog,
) -> Result<GateOptions, Error> {
    let mut options = GateOptions::default();
    for setting in settings {
        match setting.key().replace('_', "-").as_str() {
            "arch" => options.arch = promise(setting)?,
            "arch-for" => options.arch_for = path_promises(setting)?,
            "allow-specialised" | "allow-specialized" => {
                options.allow_specialised = setting.boolean()?
            }
            "min-driver" => {
                options.min_drivers = setting.parse_each(|text| catalog.driver(text))?
            }
            "max-size" => options.max_size = ceiling(setting)?,
            "max-download" => options.max_download = ceiling(setting)?,
            "no-extra-targets" => options.no_extra_targets = setting.boolean()?,
            "no-debug" => options.no_debug = setting.boolean()?,
            "no-stubs" => options.no_stubs = setting.boolean()?,
            "max-jit" => options.max_jit = time_limit(setting)?,
            "vulkan" => options.vulkan = setting.parse_each(vulkan_version)?,
            "profile" => options.profiles = setting.parse_each(Device::profile)?,
            DEVICE => {
                let devices = setting.parse_each(|path| devices_at(&folder.join(path)))?;
                options.devices = devices.concat();
            }
            "ignore" => options.ignore = setting.parse_each(str::parse)?,
            "deep" => options.deep = setting.boolean()?,
            // It is read first, since other values depend on it.
            CATALOG => {}
            key if FOR_CHECK.contains(&key) => {}
            _ => {
                let key = setting.key().escape_debug();
                let message = format!("unknown key `{key}`; the keys are {ALL}");
                return Err(setting.error_at_key(message));
            }
        }
    }
    Ok(options)
}

/// Reads the keys that are about packages and fleets. Paths start from `folder`.
pub(super) fn check_options(
    settings: &[Setting<'_>],
    folder: &Path,
) -> Result<CheckOptions, Error> {
    let text = |word: &str| Ok(word.to_owned());
    let mut options = CheckOptions::default();
    for setting in settings {
        match setting.key() {
            "optional" => options.optional = setting.parse_each(text)?,
            "exclude" => options.exclude = setting.parse_each(text)?,
            "fleet" => options.fleet_files = setting.parse_each(|path| Ok(folder.join(path)))?,
            "max-jit" | "max_jit" => options.max_jit = time_limit(setting)?,
            _ => {}
        }
    }
    Ok(options)
}

fn promise(setting: &Setting<'_>) -> Result<Promise, Error> {
    // Each item is first read alone, so that an error can point into it.
    setting.parse_each(str::parse::<Promise>)?;

    let items: Vec<&str> = setting.words()?.iter().map(|word| word.text).collect();
    let whole: Result<Promise, Error> = items.join(";").parse();
    whole.map_err(|error| setting.error_at_value(error.message()))
}

/// A table from globs to lists of targets.
fn path_promises(setting: &Setting<'_>) -> Result<Vec<PathPromise>, Error> {
    let mut promises = Vec::new();
    for entry in setting.entries()? {
        // TOML reads `k.so = "9.0"` as a table `k` with the key `so`.
        if entry.entries().is_ok() {
            return Err(entry.error_at_key("a glob that has a dot must be in quotes"));
        }
        promises.push(PathPromise::new(entry.key(), promise(&entry)?));
    }
    Ok(promises)
}

fn ceiling(setting: &Setting<'_>) -> Result<Option<u64>, Error> {
    Ok(setting.parse_each(parse_size)?.into_iter().min())
}

fn time_limit(setting: &Setting<'_>) -> Result<Option<Duration>, Error> {
    Ok(setting.parse_each(parse_duration)?.into_iter().min())
}

fn vulkan_version(text: &str) -> Result<Device, Error> {
    Device::vulkan(text.parse()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::table::{self, Layout};

    fn read(document: &str) -> Result<GateOptions, Error> {
        let settings = table::parse(document, Layout::TopLevel)?.unwrap();
        gate_options(&settings, Path::new(""), Catalog::builtin())
    }

    #[test]
    fn a_key_may_have_underscores() {
        assert!(read("no_debug = true").unwrap().no_debug);
    }

    #[test]
    fn the_items_of_arch_make_one_list() {
        let options = read(r#"arch = [8.0, "9.0+PTX"]"#).unwrap();
        assert_eq!(options.arch, "8.0;9.0+PTX".parse().unwrap());
    }

    #[test]
    fn specialised_may_be_spelled_with_a_z() {
        assert!(read("allow-specialized = true").unwrap().allow_specialised);
    }

    #[test]
    fn a_mistake_in_a_promise_by_path_is_pointed_at() {
        let document = "[arch-for]\n'k.so' = '8.0 8.5'";
        let error = read(document).unwrap_err();
        assert_eq!(error.offset(), document.find("8.5").map(|at| at as u64));
    }

    #[test]
    fn a_glob_without_quotes_is_explained() {
        let error = read("[arch-for]\nk.so = '8.0'").unwrap_err();
        assert!(error.message().contains("quotes"), "{error}");
    }

    #[test]
    fn an_unknown_key_is_pointed_at() {
        let document = "deep = true\nmin-drivr = 535";
        let error = read(document).unwrap_err();
        assert_eq!(error.offset(), document.find("min").map(|at| at as u64));
    }
}
