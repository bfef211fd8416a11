//! Finds the release of ptxas, NVRTC or nvJitLink, which only a string in its data tells.

use gpuport_core::{CompilerKind, CudaVersion, member_path};
use memchr::memmem;

/// What `ptxas --version` prints before `12.8, V12.8.93`. The libraries have the same string.
const BANNER: &[u8] = b"Cuda compilation tools, release ";
/// Room for `12.10,`.
const LONGEST_RELEASE: usize = 8;

/// Looks through a file piece by piece, if it is named like a compiler.
#[derive(Clone, Copy)]
pub(crate) enum ReleaseSearch {
    NoCompiler,
    Searching,
    Found(CudaVersion),
}

impl ReleaseSearch {
    /// Pieces must overlap by this much.
    pub(crate) const OVERLAP: usize = "// ".len() + BANNER.len() + LONGEST_RELEASE;

    pub(crate) fn for_file(path: &str) -> Self {
        match CompilerKind::of_file_name(member_path::file_name(path)) {
            Some(_) => Self::Searching,
            None => Self::NoCompiler,
        }
    }

    pub(crate) fn look_in(&mut self, bytes: &[u8]) {
        if let Self::Searching = self
            && let Some(release) = first_release(bytes)
        {
            *self = Self::Found(release);
        }
    }

    pub(crate) fn release(self) -> Option<CudaVersion> {
        match self {
            Self::Found(release) => Some(release),
            Self::NoCompiler | Self::Searching => None,
        }
    }
}

fn first_release(bytes: &[u8]) -> Option<CudaVersion> {
    memmem::find_iter(bytes, BANNER).find_map(|start| {
        // Embedded PTX has the banner of whatever compiled it, as a comment.
        if start == 0 || bytes[start - 1] == b' ' {
            return None;
        }
        let rest = &bytes[start + BANNER.len()..];
        let length = rest
            .iter()
            .take(LONGEST_RELEASE)
            .position(|&byte| byte == b',')?;
        str::from_utf8(&rest[..length]).ok()?.parse().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_format_strings_are_passed_over() {
        let data = b"\0// Cuda compilation tools, release 11.0, V11.0.1\
                     \0Cuda compilation tools, release %d.%d,\
                     \0Cuda compilation tools, release 12.3, V12.3.52";
        assert_eq!(first_release(data), Some(CudaVersion::new(12, 3)));
    }

    #[test]
    fn a_release_that_is_cut_short_is_not_taken() {
        assert_eq!(first_release(b"\0Cuda compilation tools, release 12"), None);
    }

    #[test]
    fn other_tools_of_the_toolkit_are_no_compilers() {
        let mut search = ReleaseSearch::for_file("bin/cuobjdump");
        search.look_in(b"\0Cuda compilation tools, release 12.3,");
        assert_eq!(search.release(), None);
    }
}
