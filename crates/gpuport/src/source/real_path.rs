//! Resolves the links in a path that may be shown to a user.

use std::io;
use std::path::{Path, PathBuf};

/// As [`Path::canonicalize`], but on Windows in the usual form: `C:\env`, and not `\\?\C:\env`.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    let usual = real.to_str().and_then(without_verbatim_prefix);
    Ok(usual.map_or(real, PathBuf::from))
}

/// `None` if it has no such prefix, or needs it, as a volume without a drive letter does.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    if let Some(share) = rest.strip_prefix(r"UNC\") {
        return Some(format!(r"\\{share}"));
    }
    let has_drive = rest.get(1..2) == Some(":");
    has_drive.then(|| rest.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_and_a_share_lose_the_prefix() {
        let usual = |path| without_verbatim_prefix(path).unwrap();
        assert_eq!(usual(r"\\?\C:\env"), r"C:\env");
        assert_eq!(usual(r"\\?\UNC\server\env"), r"\\server\env");
    }

    #[test]
    fn a_volume_without_a_drive_letter_keeps_it() {
        assert_eq!(without_verbatim_prefix(r"\\?\Volume{1}\env"), None);
    }
}
