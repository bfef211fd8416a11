//! What a user downloads.

use gpuport_core::{InputSize, Package, Statement, member_path};

/// The size of each input as it lies on disk, with its host code and after its own compression.
///
/// In a folder such as `dist`, each wheel or other package is a download of its own, and the
/// folder stands for whatever else it holds.
pub fn downloads(statement: &Statement) -> Vec<InputSize> {
    let archives: Vec<InputSize> = statement.packages().filter_map(archive_on_disk).collect();

    let mut downloads = Vec::new();
    for input in statement.input_sizes() {
        let mut rest = input.bytes();
        let mut has_archives = false;
        for archive in &archives {
            if is_in_folder(archive.path(), input.path()) {
                rest = rest.saturating_sub(archive.bytes());
                has_archives = true;
                downloads.push(archive.clone());
            }
        }
        if rest > 0 || !has_archives {
            downloads.push(InputSize::new(input.path(), rest));
        }
    }
    downloads
}

/// The package's archive, unless that is itself within another.
fn archive_on_disk(package: &Package) -> Option<InputSize> {
    let bytes = package.archive_size?;
    let mut archives = member_path::archives(&package.location);
    let path = archives.next()?;
    archives
        .next()
        .is_none()
        .then(|| InputSize::new(path, bytes))
}

fn is_in_folder(path: &str, folder: &str) -> bool {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    path.strip_prefix(folder.trim_end_matches(SEPARATORS))
        .is_some_and(|rest| rest.starts_with(SEPARATORS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    fn wheel(path: &str, bytes: u64) -> Arc<Package> {
        let mut package = Package::default();
        package.location = member_path::join(path, "");
        package.archive_size = Some(bytes);
        Arc::new(package)
    }

    fn downloads_of(input: InputSize, wheels: &[Arc<Package>]) -> Vec<InputSize> {
        downloads(&Statement::new(Vec::new(), wheels.to_vec()).with_input_size(input))
    }

    #[test]
    fn a_wheel_counts_once() {
        let input = InputSize::new("k.whl", 70);
        assert_eq!(downloads_of(input.clone(), &[wheel("k.whl", 70)]), [input]);
    }

    #[test]
    fn each_wheel_of_a_folder_is_a_download() {
        let wheels = [wheel("dist/a.whl", 70), wheel("dist/b.whl", 25)];
        assert_eq!(
            downloads_of(InputSize::new("dist/", 100), &wheels),
            [
                InputSize::new("dist/a.whl", 70),
                InputSize::new("dist/b.whl", 25),
                InputSize::new("dist/", 5)
            ]
        );
    }

    #[test]
    fn a_wheel_within_an_archive_comes_with_it() {
        let input = InputSize::new("dist", 50);
        let wheels = [wheel("dist/all.zip!/a.whl", 70)];
        assert_eq!(downloads_of(input.clone(), &wheels), [input]);
    }
}
