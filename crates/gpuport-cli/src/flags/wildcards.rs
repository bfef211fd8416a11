//! Expands `*` and `?` in paths on Windows, whose shells leave that to each program.
//!
//! Only paths are expanded, so a flag such as `--exclude *.so` keeps its glob.

use std::path::PathBuf;

/// The paths that match, in order. If none does, the pattern stays, and fails when it is opened.
#[cfg(windows)]
pub(crate) fn expand(pattern: PathBuf) -> Vec<PathBuf> {
    let Some(text) = pattern.to_str().filter(|text| text.contains(['*', '?'])) else {
        return vec![pattern];
    };
    let options = glob::MatchOptions {
        case_sensitive: false,
        ..glob::MatchOptions::new()
    };
    // Brackets are ordinary characters to Windows.
    let Ok(matches) = glob::glob_with(&text.replace('[', "[[]"), options) else {
        return vec![pattern];
    };

    // A folder that cannot be listed is kept too, so that reading it reports the error.
    let paths: Vec<PathBuf> = matches
        .map(|found| found.unwrap_or_else(|error| error.path().to_owned()))
        .collect();
    if paths.is_empty() {
        return vec![pattern];
    }
    paths
}

#[cfg(not(windows))]
pub(crate) fn expand(pattern: PathBuf) -> Vec<PathBuf> {
    vec![pattern]
}

/// Parses an argument that is a single path.
pub(crate) fn one_path() -> impl clap::builder::TypedValueParser<Value = PathBuf> {
    use clap::builder::{PathBufValueParser, TypedValueParser};

    PathBufValueParser::new().try_map(|pattern| match <[_; 1]>::try_from(expand(pattern)) {
        Ok([path]) => Ok(path),
        Err(paths) => Err(format!(
            "{} paths match, but only one is taken",
            paths.len()
        )),
    })
}
