//! JSON as tools write it and people edit it. A value of the wrong type counts as absent.

use crate::text::decode_text;
use gpuport_core::{Error, ErrorKind};
use jsonc_parser::ParseOptions;
use serde_json::Value;

pub(super) fn parse(bytes: &[u8]) -> Result<Value, Error> {
    let text = decode_text(bytes);
    let not_json = |why: &dyn std::fmt::Display| {
        let message = format!("not a device description: it is not JSON ({why})");
        Error::new(ErrorKind::Syntax, message)
    };

    // The parser gives `null` for a file that has no value at all.
    match jsonc_parser::parse_to_serde_value(&text, &ParseOptions::default()) {
        Ok(Value::Null) => Err(not_json(&"it is empty")),
        Ok(value) => Ok(value),
        Err(error) => Err(not_json(&error)),
    }
}

/// The error for a description that lacks a required part.
pub(super) fn missing(part: &str) -> Error {
    let message = format!("the device description has no {part}");
    Error::new(ErrorKind::Damaged, message)
}

/// A number, or a boolean as 1 or 0, however the tool spelled it.
pub(super) fn number(value: &Value) -> Option<u64> {
    match value {
        Value::Bool(is_true) => Some(u64::from(*is_true)),
        Value::Number(number) => number.as_u64().or_else(|| {
            let float = number.as_f64()?;
            (float >= 0.0).then_some(float as u64)
        }),
        Value::String(text) => number_in_text(text),
        _ => None,
    }
}

fn number_in_text(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok();
    }
    match text.as_str() {
        "true" | "vk_true" => Some(1),
        "false" | "vk_false" => Some(0),
        digits => digits.parse().ok(),
    }
}

/// The items of an array.
pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The strings in an array.
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    items(value).filter_map(Value::as_str)
}

/// The words of a string.
pub(super) fn words(value: &Value) -> impl Iterator<Item = &str> {
    value.as_str().unwrap_or_default().split_whitespace()
}

/// The keys and values of an object.
pub(super) fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = value.as_object().into_iter().flatten();
    members.map(|(key, value)| (key.as_str(), value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn comments_and_trailing_commas_are_skipped_outside_strings() {
        let text = br#"{ // a line
            "a": [1, /* a block */ 2, ],
            "b": "https://example.org/*,]", }"#;
        let expected = json!({ "a": [1, 2], "b": "https://example.org/*,]" });

        assert_eq!(parse(text).unwrap(), expected);
    }

    #[test]
    fn a_key_may_be_repeated_as_clinfo_does() {
        assert_eq!(parse(br#"{"a": 1, "a": 2}"#).unwrap(), json!({ "a": 2 }));
    }

    #[test]
    fn a_syntax_error_names_its_line() {
        let error = parse(b"{\n// note\n\"a\": }").unwrap_err();

        assert_eq!(error.kind(), ErrorKind::Syntax);
        assert!(error.message().contains("line 3"), "{error}");
    }

    #[test]
    fn an_empty_file_is_not_json() {
        assert_eq!(parse(b" \n").unwrap_err().kind(), ErrorKind::Syntax);
    }

    #[test]
    fn deep_nesting_is_an_error_and_not_a_stack_overflow() {
        for opening in ["[", "{\"a\":"] {
            let error = parse(opening.repeat(100_000).as_bytes()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Syntax);
        }
    }

    #[test]
    fn numbers_and_booleans_have_many_spellings() {
        for (value, expected) in [
            (json!(true), Some(1)),
            (json!("VK_FALSE"), Some(0)),
            (json!(u64::MAX), Some(u64::MAX)),
            (json!(16.0), Some(16)),
            (json!(" 16 "), Some(16)),
            (json!("0x10"), Some(16)),
            (json!(-1), None),
            (json!("VK_SHADER_STAGE_ALL"), None),
        ] {
            assert_eq!(number(&value), expected, "{value}");
        }
    }
}
