//! Names from an input stay plain text in every output.

use crate::support::{Folder, Run, corpus};
use std::fs;

const NAME: &str = "../<script>x</script>|[a](b)\n::error::x\x1b[2J##[error]\u{202e}";

/// `long-name.cubin`, with `NAME` written over the start of its kernel's name.
fn hostile_cubin() -> Vec<u8> {
    let placeholder = [b'k'; 82];
    let name = format!("{NAME:_<80}");

    let mut cubin = corpus("hosts/long-name.cubin");
    for start in 0..cubin.len() {
        if cubin[start..].starts_with(&placeholder) {
            cubin[start..start + name.len()].copy_from_slice(name.as_bytes());
        }
    }
    cubin
}

/// A static library whose one member is called `NAME`, in the way that BSD's `ar` stores names.
fn hostile_library() -> Vec<u8> {
    let cubin = hostile_cubin();
    let name_field = format!("#1/{}", NAME.len());
    let date_owner_and_mode = "";
    let size = NAME.len() + cubin.len();
    let header = format!("!<arch>\n{name_field:<16}{date_owner_and_mode:<32}{size:<10}`\n");
    [header.as_bytes(), NAME.as_bytes(), &cubin].concat()
}

fn folder() -> Folder {
    Folder::new()
        .with_file("lib.a", hostile_library())
        .with_file("old", corpus("field/lz4.fatbin"))
}

#[track_caller]
fn assert_shown_and_harmless(result: &Run) {
    result
        .says("<script>")
        .does_not_say("\x1b")
        .does_not_say("\u{202e}")
        .does_not_say("##[");
}

/// How many lines GitHub Actions would obey.
fn count_commands(result: &Run) -> usize {
    let lines = result.stdout.lines().chain(result.stderr.lines());
    let commands = lines.filter(|line| line.trim_start().starts_with("::"));
    commands.count()
}

#[test]
fn text_steers_no_terminal_and_no_ci_runner() {
    let folder = folder();
    for line in [
        "check lib.a --gpu v100",
        "list lib.a --kernels",
        "size lib.a --by kernel",
        "size lib.a --by file",
        "diff old lib.a",
        "gate lib.a --arch 7.0",
    ] {
        let result = folder.run(line);
        assert_shown_and_harmless(&result);
        assert_eq!(count_commands(&result), 0, "{result}");
    }
}

#[test]
fn an_annotation_stays_one_command() {
    let result = folder().run("gate lib.a --arch 7.0 --format github");
    assert_shown_and_harmless(&result);
    assert_eq!(count_commands(&result), 1, "{result}");
}

#[test]
fn the_page_gets_no_script() {
    let folder = folder();
    folder.run("inspect lib.a --html page.html").exits(0);
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(page.contains(r"\u003cscript\u003ex"));
    assert!(!page.contains("<script>x"));
}

#[test]
fn an_extracted_file_stays_in_its_folder() {
    let folder = folder();
    let result = folder.run("extract lib.a -o out/in");
    result.exits(0).says("wrote 1 image");
    assert_eq!(folder.count_entries("out"), 1);
    assert_eq!(folder.count_entries("out/in"), 1);
}

#[test]
#[cfg(unix)] // On Windows no name has `<` or `|`.
fn markdown_gets_no_tag_cell_or_link() {
    Folder::new()
        .with_file("<b>|[a](b)", hostile_library())
        .run("inspect <b>|[a](b) --format markdown")
        .exits(0)
        .says(r"&lt;b&gt;\|\[a\]\(b\)")
        .says("| Ampere |");
}
