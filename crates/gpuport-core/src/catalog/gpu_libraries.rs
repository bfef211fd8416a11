//! The shared libraries of GPU toolkits, and how their files are named on Linux and on Windows.

use super::lazy::parse_rows;
use super::table::{DataFile, Row, data_file};
use crate::error::Error;
use crate::model::target::Api;
use crate::model::version::number;
use std::sync::LazyLock;

const LIBRARIES: DataFile = data_file!("gpu-libraries.tsv");
const PARTS: DataFile = data_file!("library-parts.tsv");

/// auditwheel adds eight hexadecimal digits to a library's name, and delvewheel more.
const SHORTEST_HASH: usize = 8;

static SUITES: LazyLock<Vec<Suite>> = LazyLock::new(|| parse_rows(LIBRARIES, Suite::from_row));

/// Libraries that are released together under one version, such as all of cuDNN's.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Suite {
    stem: &'static str,
    pub(crate) api: Api,
    prefix: Option<&'static str>,
}

impl Suite {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            stem: row.text("stem")?,
            api: row.required("api")?,
            prefix: row.optional_text("prefix"),
        })
    }

    fn has_stem(&self, stem: &str) -> bool {
        match self.stem.strip_suffix('*') {
            Some(start) => stem.starts_with(start),
            None => stem == self.stem,
        }
    }

    /// Whether an import that names no library is one of this suite's, going by its name.
    pub(crate) fn claims(&self, symbol: &[u8]) -> bool {
        let rest = self
            .prefix
            .and_then(|prefix| symbol.strip_prefix(prefix.as_bytes()));
        rest.and_then(<[u8]>::first)
            .is_some_and(u8::is_ascii_uppercase)
    }
}

/// What the name of a GPU library says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LibraryName<'a> {
    pub(crate) text: &'a str,
    pub(crate) suite: &'static Suite,
    /// `cublaslt` for both `libcublasLt.so.12` and `cublasLt64_12.dll`.
    pub(crate) stem: String,
    /// Empty if the name has none.
    pub(crate) version: Vec<u16>,
    /// Whether a wheel gave it a name of its own, such as `libcudnn-463fd6d5.so.8.9.7`.
    pub(crate) is_private: bool,
}

impl<'a> LibraryName<'a> {
    /// `None` if this is no GPU library that the catalog knows.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let lower = text.to_ascii_lowercase();
        let dll = lower.strip_suffix(".dll");
        let (name, so_version) = match dll {
            Some(name) => (name, ""),
            None => lower.strip_prefix("lib")?.split_once(".so")?,
        };

        let public_name = without_hash(name);
        let (stem, version) = match dll {
            Some(_) => split_dll_version(public_name),
            None => (public_name, so_version),
        };
        let stem = stem.strip_suffix("64").unwrap_or(stem);
        let numbers = version.split(['.', '_']).filter(|part| !part.is_empty());
        Some(Self {
            text,
            suite: SUITES.iter().find(|suite| suite.has_stem(stem))?,
            stem: stem.to_owned(),
            version: numbers.map_while(number).collect(),
            is_private: public_name != name,
        })
    }

    /// Whether it is the CUDA driver's own library, which the machine supplies.
    pub(crate) fn is_driver(&self) -> bool {
        matches!(self.stem.as_str(), "cuda" | "nvcuda")
    }

    pub(crate) fn is_dll(&self) -> bool {
        self.text.to_ascii_lowercase().ends_with(".dll")
    }

    /// Whether both have a version, and neither is the start of the other as 12 is of 12.4.
    pub(crate) fn is_other_version_than(&self, other: &LibraryName<'_>) -> bool {
        let mut pairs = self.version.iter().zip(&other.version);
        pairs.any(|(own, others)| own != others)
    }

    /// The name of the library that this one opens at run time to do its work, if there is one.
    pub(crate) fn part(&self) -> Option<String> {
        static PARTS_BY_LIBRARY: LazyLock<Vec<Part>> =
            LazyLock::new(|| parse_rows(PARTS, Part::from_row));

        let major = *self.version.first()?;
        let mut parts = PARTS_BY_LIBRARY.iter();
        let part = parts.find(|part| part.owner == self.stem && part.major == major)?;
        Some(if self.is_dll() {
            format!("{}64_{major}.dll", part.stem)
        } else {
            format!("lib{}.so.{major}", part.stem)
        })
    }
}

/// A library that another opens at run time.
struct Part {
    owner: &'static str,
    major: u16,
    stem: &'static str,
}

impl Part {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            owner: row.text("stem")?,
            major: row.required("major")?,
            stem: row.text("part")?,
        })
    }
}

fn without_hash(name: &str) -> &str {
    let is_hash =
        |text: &str| text.len() >= SHORTEST_HASH && text.bytes().all(|c| c.is_ascii_hexdigit());
    match name.rsplit_once(['-', '.']) {
        Some((rest, last)) if is_hash(last) => rest,
        _ => name,
    }
}

/// `cudnn_ops64_9` is `cudnn_ops64` and `_9`.
fn split_dll_version(name: &str) -> (&str, &str) {
    let mut pairs = name.as_bytes().windows(2);
    let start = pairs.position(|pair| pair[0] == b'_' && pair[1].is_ascii_digit());
    name.split_at(start.unwrap_or(name.len()))
}

/// Whether a shared library of this name, such as `libcublas.so.12` or `nvcuda.dll`, is known to
/// be part of a GPU toolkit or to be the CUDA driver.
pub fn is_gpu_library(name: &str) -> bool {
    LibraryName::parse(name).is_some()
}

/// Whether an import that names no library may be from the CUDA driver or a GPU library.
pub fn is_gpu_symbol(name: &[u8]) -> bool {
    static WITH_PREFIX: LazyLock<Vec<&Suite>> = LazyLock::new(|| {
        SUITES
            .iter()
            .filter(|suite| suite.prefix.is_some())
            .collect()
    });

    WITH_PREFIX.iter().any(|suite| suite.claims(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(text: &str) -> LibraryName<'_> {
        LibraryName::parse(text).unwrap()
    }

    #[test]
    fn linux_and_windows_name_one_library_differently() {
        for text in [
            "libcudnn_ops.so.9",
            "cudnn_ops64_9.dll",
            "CUDNN_OPS64_9.DLL",
        ] {
            assert_eq!(name(text).stem, "cudnn_ops", "{text}");
            assert_eq!(name(text).version, [9], "{text}");
        }
        assert_eq!(name("nvJitLink_120_0.dll").version, [120, 0]);
    }

    #[test]
    fn a_hash_marks_a_wheels_own_copy() {
        assert!(name("libcudnn-463fd6d5.so.8.9.7").is_private);
        assert!(name("libnvjpeg.8dd2b5e6.so.12").is_private);
        assert!(!name("libcudnn.so.8").is_private);
    }

    #[test]
    fn a_name_that_only_starts_alike_is_no_gpu_library() {
        for text in [
            "libcurl.so.4",
            "libcudacam.so",
            "libnvrtc-builtins.so.12.8",
            "cuda",
        ] {
            assert!(!is_gpu_library(text), "{text}");
        }
    }

    #[test]
    fn versions_differ_only_where_both_have_a_number() {
        let differ = |a, b| name(a).is_other_version_than(&name(b));
        assert!(differ("libcudart.so.12", "libcudart.so.13"));
        assert!(differ("libcudart.so.10.1", "libcudart.so.10.2"));
        assert!(!differ("libcudart.so.12", "libcudart.so.12.4.127"));
        assert!(!differ("libamdhip64.so", "libamdhip64.so.6"));
    }

    #[test]
    fn cudnn_opens_its_parts_by_its_major_version() {
        let part = |text| name(text).part();
        assert_eq!(
            part("libcudnn-463fd6d5.so.8.9.7").unwrap(),
            "libcudnn_ops_infer.so.8"
        );
        assert_eq!(part("cudnn64_9.dll").unwrap(), "cudnn_graph64_9.dll");
        assert_eq!(part("libcudnn.so.7"), None);
    }

    #[test]
    fn a_prefix_is_followed_by_a_capital() {
        assert!(is_gpu_symbol(b"cuInit"));
        assert!(is_gpu_symbol(b"ncclCommShrink"));
        assert!(!is_gpu_symbol(b"curl_easy_init"));
    }
}
