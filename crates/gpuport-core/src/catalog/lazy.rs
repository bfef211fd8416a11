//! What the tables share that are parsed when they are first asked for, so that judging CUDA or
//! ROCm code costs none of Vulkan's and OpenCL's.

use super::table::{DataFile, Row};
use crate::error::Error;

/// Why parsing a built-in table cannot fail.
pub(super) const VALIDATED: &str = "the built-in data files are validated by tests";

/// Parses each row of a built-in table.
pub(super) fn parse_rows<T>(file: DataFile, parse: impl Fn(&Row) -> Result<T, Error>) -> Vec<T> {
    let parsed: Result<_, Error> = file.each_row().map(|row| parse(&row?)).collect();
    parsed.expect(VALIDATED)
}

/// Parses only the row that has `key` in its first column.
pub(super) fn find_row<T>(
    file: DataFile,
    key: &str,
    parse: impl Fn(&Row) -> Result<T, Error>,
) -> Option<T> {
    let parsed = file.row(key)?.and_then(|row| parse(&row));
    Some(parsed.expect(VALIDATED))
}

/// The words in a column, which may be empty.
pub(super) fn words(row: &Row, column: &str) -> Vec<&'static str> {
    let text = row.optional_text(column).unwrap_or_default();
    text.split_whitespace().collect()
}

/// The value of each word in a column, which may be empty.
pub(super) fn parse_words<T, E: std::fmt::Display>(
    row: &Row,
    column: &str,
    parse: impl Fn(&'static str) -> Result<T, E>,
) -> Result<Vec<T>, Error> {
    let values = row.optional_with(column, |text| text.split_whitespace().map(parse).collect())?;
    Ok(values.unwrap_or_default())
}

/// Panics unless each row has a key of its own.
#[cfg(test)]
pub(super) fn assert_unique(file: DataFile, column: &str) {
    let mut seen = std::collections::HashSet::new();
    for row in file.rows().unwrap() {
        let key = row.text(column).unwrap();
        assert!(seen.insert(key), "{} has {key} twice", file.name);
    }
}
