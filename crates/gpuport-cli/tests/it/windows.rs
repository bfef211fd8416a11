//! Paths as they are typed on Windows.

use crate::support::{Folder, Run, corpus, items};

/// `good.dll` loads on a V100, and `bad.dll` does not.
fn dist() -> Folder {
    Folder::new()
        .with_file("dist[1]/lib/good.dll", corpus("field/lz4.fatbin"))
        .with_file("dist[1]/lib/bad.dll", corpus("field/ptx-only-80.fatbin"))
}

#[test]
fn wildcards_in_paths_are_expanded() {
    let json = dist().run(r"list dist[1]\l?b\*.DLL --json").exits(0).json();
    let paths = Vec::from_iter(items(&json["files"]).iter().map(|file| &file["path"]));
    assert_eq!(paths, [r"dist[1]\lib\bad.dll", r"dist[1]\lib\good.dll"]);
}

#[test]
fn a_pattern_that_matches_nothing_is_an_error() {
    dist().run("check *.whl --gpu v100").exits(2).says("*.whl");
}

#[test]
fn a_pattern_for_one_path_must_match_only_one() {
    let folder = dist();
    folder.run(r"diff *\lib\g* *\lib\g*").exits(0);
    let result = folder.run(r"prune *\lib\* --gpu v100 --dry-run");
    result.exits(2).says("2 paths match");
}

#[test]
fn the_glob_of_a_flag_may_have_either_separator() {
    let folder = dist();
    folder.run("check dist[1] --gpu v100").exits(1);
    for flag in ["--exclude", "--optional"] {
        for glob in ["lib/bad.*", r"lib\bad.*"] {
            let line = format!("check dist[1] --gpu v100 {flag} {glob}");
            folder.run(&line).exits(0);
        }
    }
}

#[test]
fn a_path_may_start_with_a_drive_or_be_verbatim() {
    let folder = dist();
    for path in [folder.path().into(), folder.path().canonicalize().unwrap()] {
        let mut check = folder.command("check --gpu v100 --exclude lib/bad.dll");
        Run::of(check.arg(path)).exits(0);
    }
}

#[test]
fn the_place_of_an_installed_package_starts_with_its_drive() {
    let folder = Folder::new()
        .with_file("site-packages/k/k.dll", corpus("field/lz4.fatbin"))
        .with_file("site-packages/k-1.dist-info/RECORD", "k/k.dll,,");
    let json = folder
        .run(r"check site-packages\k --gpu v100 --json")
        .json();
    let location = json["results"][0]["packages"][0]["location"].as_str();
    assert_eq!(location.and_then(|path| path.get(1..3)), Some(r":\"));
}
