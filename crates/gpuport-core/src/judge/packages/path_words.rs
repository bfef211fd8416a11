//! The words in a path that name a GPU, a toolkit or a platform.
//!
//! `lib/cuda_v12/libk.so` and `lib/cuda_v13/libk.so` differ only by such a word, so they are two
//! builds of one library.

use crate::model::target::Api;

/// What a word names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Meaning {
    /// A GPU, when a number follows: `sm_90a`, `gfx942`.
    Target(Api),
    /// A toolkit. Its version may follow: `cuda124`, `cuda-12.4`, `rocm`.
    Toolkit(Api),
    /// A toolkit, but only when a version follows, since `cu` is also a file's extension.
    ShortToolkit(Api),
    Platform,
}

/// Where two words share a start, the longer comes first.
const WORDS: &[(&str, Meaning)] = &[
    ("sm", Meaning::Target(Api::Cuda)),
    ("compute", Meaning::Target(Api::Cuda)),
    ("gfx", Meaning::Target(Api::Rocm)),
    ("cuda", Meaning::Toolkit(Api::Cuda)),
    ("cu", Meaning::ShortToolkit(Api::Cuda)),
    ("rocm", Meaning::Toolkit(Api::Rocm)),
    ("xpu", Meaning::Toolkit(Api::OpenCl)),
    ("sycl", Meaning::Toolkit(Api::OpenCl)),
    ("jetpack", Meaning::ShortToolkit(Api::Cuda)),
    ("x86_64", Meaning::Platform),
    ("x86-64", Meaning::Platform),
    ("x64", Meaning::Platform),
    ("amd64", Meaning::Platform),
    ("aarch64", Meaning::Platform),
    ("arm64", Meaning::Platform),
    ("sbsa", Meaning::Platform),
    ("ppc64le", Meaning::Platform),
    ("linux", Meaning::Platform),
    ("windows", Meaning::Platform),
    ("win", Meaning::Platform),
];

/// Stands in a pattern for each word. No path holds it.
const WILDCARD: char = '\0';

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct PathWords {
    /// The path without those words; `None` if it has none. Builds of one library share it.
    pub(super) pattern: Option<String>,
    /// Where the last word that names a GPU starts.
    pub(super) target_at: Option<usize>,
    /// The kind of driver that the last such word is about.
    pub(super) api: Option<Api>,
}

impl PathWords {
    pub(super) fn of(path: &str) -> Self {
        let lower = path.to_ascii_lowercase();
        let mut words = Self::default();
        let mut pattern = String::with_capacity(path.len());

        let mut names_toolkit = false;
        let mut at = 0;
        while let Some(character) = path[at..].chars().next() {
            let Some(word) = word_at(path, &lower, at) else {
                pattern.push(character);
                at += character.len_utf8();
                continue;
            };
            match word.meaning {
                Meaning::Target(api) => {
                    words.target_at = Some(at);
                    words.api = Some(api);
                }
                Meaning::Toolkit(api) | Meaning::ShortToolkit(api) => {
                    words.api = Some(api);
                    names_toolkit = true;
                }
                Meaning::Platform => {}
            }
            pattern.push(WILDCARD);
            at += word.length;
        }

        if names_toolkit {
            pattern.truncate(without_soname_version(&pattern).len());
        }
        if pattern.contains(WILDCARD) {
            words.pattern = Some(pattern);
        }
        words
    }
}

struct Word {
    meaning: Meaning,
    length: usize,
}

fn word_at(path: &str, lower: &str, at: usize) -> Option<Word> {
    if !starts_word(path, at) {
        return None;
    }
    WORDS.iter().find_map(|&(name, meaning)| {
        let rest = lower[at..].strip_prefix(name)?;
        let number_length = match meaning {
            Meaning::Target(_) => target_number_length(rest)?,
            Meaning::Toolkit(_) => version_length(rest).unwrap_or(0),
            Meaning::ShortToolkit(_) => version_length(rest)?,
            Meaning::Platform => 0,
        };
        let length = name.len() + number_length;
        ends_word(path, at + length).then_some(Word { meaning, length })
    })
}

/// Words start after punctuation, or with a capital as in `fmhaSm100aKernel`.
fn starts_word(path: &str, at: usize) -> bool {
    let bytes = path.as_bytes();
    at == 0
        || !bytes[at - 1].is_ascii_alphanumeric()
        || (bytes[at].is_ascii_uppercase() && bytes[at - 1].is_ascii_lowercase())
}

fn ends_word(path: &str, at: usize) -> bool {
    match path.as_bytes().get(at) {
        Some(next) => !next.is_ascii_alphanumeric() || starts_word(path, at),
        None => true,
    }
}

fn digit_count(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// The length of `_90a`, `100f` or `90a-xnack+` at the start of the text.
fn target_number_length(text: &str) -> Option<usize> {
    let number = text.strip_prefix(['_', '-']).unwrap_or(text);
    let digits = digit_count(number);
    if !(2..=4).contains(&digits) {
        return None;
    }
    let rest = &number[digits..];
    let rest = rest.strip_prefix(['a', 'c', 'f']).unwrap_or(rest);
    let rest = rest
        .strip_prefix("-xnack+")
        .or(rest.strip_prefix("-xnack-"))
        .unwrap_or(rest);
    Some(text.len() - rest.len())
}

/// The length of `124`, `-12.4` or `_v12` at the start of the text.
fn version_length(text: &str) -> Option<usize> {
    let rest = text.strip_prefix(['_', '-']).unwrap_or(text);
    let mut rest = rest.strip_prefix('v').unwrap_or(rest);
    if digit_count(rest) == 0 {
        return None;
    }
    loop {
        rest = &rest[digit_count(rest)..];
        match rest.strip_prefix('.') {
            Some(next) if digit_count(next) > 0 => rest = next,
            _ => return Some(text.len() - rest.len()),
        }
    }
}

/// A library's own version changes with its toolkit: `libcublas.so.12` is `libcublas.so.13`.
fn without_soname_version(path: &str) -> &str {
    let stem = path.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if stem.ends_with(".so") { stem } else { path }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_builds_of_one_library(first: &str, second: &str) -> bool {
        let pattern = PathWords::of(first).pattern;
        pattern.is_some() && pattern == PathWords::of(second).pattern
    }

    #[test]
    fn builds_differ_by_toolkit_target_or_platform() {
        let pairs = [
            ["libk_cuda118.so", "libk_cuda130.so"],
            ["libk_cuda124.so", "libk_xpu.so"],
            ["cuda_v12/libcublas.so.12.8", "cuda_v13/libcublas.so.13"],
            ["cuda-12.4/libk.so", "cuda-13.0/libk.so"],
            ["sm80/gemm.cubin", "sm_90a/gemm.cubin"],
            ["fmhaSm100aKernel.cubin", "fmhaSm103aKernel.cubin"],
            ["k-gfx90a-xnack-.hsaco", "k-gfx1030.hsaco"],
            ["linux-x64/k.node", "win-arm64/k.node"],
        ];
        for [first, second] in pairs {
            assert!(are_builds_of_one_library(first, second), "{first}");
        }
    }

    #[test]
    fn other_differences_make_another_library() {
        let pairs = [
            ["libk_cuda.so", "libk_cuda_linalg.so"],
            ["_fa2_cuda.so", "_fa3_cuda.so"],
            ["libcublas.so.12", "libcublas.so.13"],
            ["x86_64-linux-gnu/libk.so.1", "x86_64-linux-gnu/libk.so.2"],
            ["plasm80.so", "plasm90.so"],
            ["sm80x.so", "sm90x.so"],
        ];
        for [first, second] in pairs {
            assert!(!are_builds_of_one_library(first, second), "{first}");
        }
    }

    #[test]
    fn a_path_tells_its_target_and_its_vendor() {
        let words = PathWords::of("é/hsa/gfx942/k.co");
        assert_eq!(words.target_at, Some("é/hsa/".len()));
        assert_eq!(words.api, Some(Api::Rocm));
        assert_eq!(PathWords::of("k.cu.o"), PathWords::default());
    }
}
