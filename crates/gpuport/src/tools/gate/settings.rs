//! A gate's settings in `gpuport.toml`, or under `[tool.gpuport]` in `pyproject.toml`.

use super::{Gate, Promise};
use crate::{Device, Error, ErrorKind, decode_text, parse_size};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const KEYS: &str =
    "arch, min-driver, max-size, no-extra-targets, no-debug, vulkan, profile, ignore";

type Value<'a> = Spanned<DeValue<'a>>;

fn invalid(message: impl Into<String>, at: usize) -> Error {
    Error::new(ErrorKind::InvalidValue, message).at(at as u64)
}

/// A value, or each of a list. Numbers are taken as written, so that `580.10` keeps its zero.
fn words<'t>(value: &'t Value<'_>, text: &'t str) -> Result<Vec<(&'t str, usize)>, Error> {
    let word = |item: &'t Value<'_>| match item.get_ref() {
        DeValue::String(string) => Ok((&**string, item.span().start + 1)),
        DeValue::Integer(_) | DeValue::Float(_) => Ok((&text[item.span()], item.span().start)),
        _ => Err(invalid("expected text or a number", item.span().start)),
    };
    value.get_ref().as_array().map_or_else(
        || word(value).map(|word| vec![word]),
        |items| items.iter().map(word).collect(),
    )
}

fn each<T>(
    value: &Value<'_>,
    text: &str,
    parse: impl Fn(&str) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    words(value, text)?
        .into_iter()
        .map(|(word, at)| parse(word).map_err(|error| error.at(at as u64)))
        .collect()
}

impl Gate {
    /// Reads `gpuport.toml`. An error's offset is into the [decoded text](decode_text).
    pub fn from_settings(bytes: &[u8]) -> Result<Self, Error> {
        Ok(Self::from_table(&decode_text(bytes), &[])?.unwrap_or_default())
    }

    /// Reads `[tool.gpuport]` of `pyproject.toml`, if it is there.
    pub fn from_pyproject(bytes: &[u8]) -> Result<Option<Self>, Error> {
        Self::from_table(&decode_text(bytes), &["tool", "gpuport"])
    }

    fn from_table(text: &str, path: &[&str]) -> Result<Option<Self>, Error> {
        let syntax = |error: toml::de::Error| {
            Error::new(ErrorKind::Syntax, error.message())
                .at(error.span().map_or(0, |at| at.start as u64))
        };
        let document = DeTable::parse(text).map_err(syntax)?;
        let table = path.iter().try_fold(document.get_ref(), |table, key| {
            table.get(*key)?.get_ref().as_table()
        });
        let Some(table) = table else { return Ok(None) };
        let mut gate = Self::default();
        for (key, value) in table {
            let switch = || {
                value
                    .get_ref()
                    .as_bool()
                    .ok_or_else(|| invalid("expected true or false", value.span().start))
            };
            match key.get_ref().replace('_', "-").as_str() {
                "arch" => {
                    // Each item is read alone first, so that an error points into it.
                    each(value, text, str::parse::<Promise>)?;
                    let all: Vec<_> = words(value, text)?
                        .into_iter()
                        .map(|(word, _)| word)
                        .collect();
                    gate.arch = all
                        .join(";")
                        .parse()
                        .map_err(|error: Error| invalid(error.message(), value.span().start))?;
                }
                "min-driver" => gate.min_drivers = each(value, text, str::parse)?,
                "max-size" => gate.max_size = each(value, text, parse_size)?.into_iter().min(),
                "no-extra-targets" => gate.no_extra_targets = switch()?,
                "no-debug" => gate.no_debug = switch()?,
                "vulkan" => gate.profiles.extend(each(value, text, |version| {
                    Device::vulkan(version.parse()?)
                })?),
                "profile" => gate.profiles.extend(each(value, text, Device::profile)?),
                "ignore" => gate.ignore = each(value, text, str::parse)?,
                _ => {
                    return Err(invalid(
                        format!(
                            "unknown key `{}`; the keys are {KEYS}",
                            key.get_ref().escape_debug()
                        ),
                        key.span().start,
                    ));
                }
            }
        }
        Ok(Some(gate))
    }
}
