//! The files of a Python package's `.dist-info` folder.

use super::description::Description;
use super::fields;
use gpuport_core::Host;

/// `METADATA`: the name, the version and the dependencies.
pub(super) fn metadata(text: &str) -> Description {
    let name = fields::first(text, "Name");
    let mut description = Description::named(name, fields::first(text, "Version"));
    description.require(fields::all(text, "Requires-Dist"));
    description
}

/// `WHEEL`: the platform, if all tags such as `cp312-cp312-win_amd64` agree on one.
pub(super) fn tags(text: &str) -> Option<Description> {
    let platform = |tag: &str| tag.rsplit('-').next()?.parse::<Host>().ok();
    let mut hosts = fields::all(text, "Tag").filter_map(platform);
    let host = hosts.next()?;
    if hosts.any(|other| other != host) {
        return None;
    }

    let mut description = Description::default();
    description.package.host = host;
    Some(description)
}

/// `RECORD`: the files. `stem` is the folder's name without `.dist-info`, such as `torch-2.4.0`.
pub(super) fn record(stem: &str, text: &str) -> Description {
    let (name, version) = stem.rsplit_once('-').unwrap_or((stem, ""));
    Description {
        files: text.lines().map(recorded_path).collect(),
        ..Description::named(name, version)
    }
}

/// A row is `path,hash,size`. Only the path can hold commas, and it is then in quotes.
fn recorded_path(row: &str) -> String {
    let path = row.rsplitn(3, ',').last().unwrap_or(row);
    path.trim_matches('"').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn metadata_gives_the_name_and_version() {
        let package = metadata("Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n").package;
        assert_eq!(package.name, "demo");
        assert_eq!(package.version, "1.0");
    }

    #[test]
    fn a_name_that_only_starts_like_a_gpu_packages_is_no_gpu_dependency() {
        let text = "Requires-Dist: hiplot\nRequires-Dist: torchmetrics>=1\nRequires-Dist: torch\n";
        assert_eq!(metadata(text).package.gpu_dependencies, ["torch"]);
    }

    #[test]
    fn tags_give_a_platform_only_if_they_agree() {
        let linux = "Tag: py3-none-manylinux_2_28_x86_64\n";
        let windows = "Tag: py3-none-win_amd64\n";
        let host = tags(&linux.repeat(2)).unwrap().package.host;
        assert_eq!(host, "manylinux_2_28_x86_64".parse().unwrap());
        assert!(tags(&[linux, windows].concat()).is_none());
    }

    #[test]
    fn a_recorded_path_may_hold_commas() {
        let description = record("demo-1.0", "k.so,sha256=x,12\n\"a,b.so\",,\n");
        assert_eq!(description.files, ["k.so", "a,b.so"]);
    }
}
