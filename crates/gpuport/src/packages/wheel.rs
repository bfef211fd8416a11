//! The files of a Python package's `.dist-info` folder.

use super::description::Description;
use super::fields;
use gpuport_core::{Cpu, Host, Os};

/// `METADATA`: the name, the version and the dependencies.
pub(super) fn metadata(text: &str) -> Description {
    let name = fields::first(text, "Name");
    let mut description = Description::named(name, fields::first(text, "Version"));
    description.require(fields::all(text, "Requires-Dist"));
    description
}

/// `WHEEL`: the platform, if all tags such as `cp312-cp312-win_amd64` agree on one.
pub(super) fn tags(text: &str) -> Option<Description> {
    let mut hosts = fields::all(text, "Tag").filter_map(platform);
    let host = hosts.next()?;
    if hosts.any(|other| other != host) {
        return None;
    }

    let mut description = Description::default();
    description.package.host = host;
    Some(description)
}

/// A tag for a processor that is not known, such as `linux_mips64`, is still not one for any host.
fn platform(tag: &str) -> Option<Host> {
    let platform = tag.rsplit('-').next()?;
    if let Ok(host) = platform.parse() {
        return Some(host);
    }

    let system: Host = platform.split('_').next()?.parse().ok()?;
    // macOS has tags such as `universal2` for several processors at once.
    let cpu = (system.os()? != Os::MacOs).then_some(Cpu::Other);
    Some(Host::new(system.os(), cpu))
}

/// `RECORD`: the files. `stem` is the folder's name without `.dist-info`, such as `torch-2.4.0`.
pub(super) fn record(stem: &str, text: &str) -> Description {
    let (name, version) = stem.rsplit_once('-').unwrap_or((stem, ""));
    Description {
        files: recorded_paths(text),
        ..Description::named(name, version)
    }
}

/// A row is `path,hash,size`.
fn recorded_paths(text: &str) -> Vec<String> {
    let mut rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());

    let mut paths = Vec::new();
    let mut row = csv::StringRecord::new();
    while let Ok(true) = rows.read_record(&mut row) {
        paths.extend(row.get(0).map(String::from));
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_for_a_rare_platform_is_not_one_for_any_host() {
        let host = |tag| platform(tag).unwrap().to_string();
        assert_eq!(host("cp312-cp312-win32"), "windows-x86");
        assert_eq!(host("cp312-cp312-manylinux_2_17_mips64"), "linux-other");
        assert_eq!(host("cp312-cp312-macosx_11_0_universal2"), "macos");
    }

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
    fn a_recorded_path_may_hold_commas_and_quotes() {
        let rows = ["k.so,sha256=x,12", r#""a,b.so",,"#, r#""a""b.so",,"#];
        let description = record("demo-1.0", &rows.join("\r\n"));
        assert_eq!(description.files, ["k.so", "a,b.so", r#"a"b.so"#]);
    }
}
