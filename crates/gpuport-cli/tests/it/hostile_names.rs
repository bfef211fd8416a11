//! Names from an input stay plain text in every output.

use crate::{Run, command, root};
use std::fs;

const NAME: &str = "../<script>x</script>|[a](b)\n::error::x\x1b[2J##[error]\u{202e}";

/// A static library whose member is called `NAME`, and holds a cubin with a kernel called so too.
fn hostile_library() -> Vec<u8> {
    let mut cubin = fs::read(root().join("corpus/hosts/long-name.cubin")).unwrap();
    let (name, placeholder) = (format!("{NAME:_<80}"), "k".repeat(82));
    while let Some(at) = cubin
        .windows(placeholder.len())
        .position(|window| window == placeholder.as_bytes())
    {
        cubin[at..at + name.len()].copy_from_slice(name.as_bytes());
    }
    let header = format!(
        "!<arch>\n{:<48}{:<10}`\n{NAME}",
        format!("#1/{}", NAME.len()),
        NAME.len() + cubin.len()
    );
    [header.as_bytes(), &cubin].concat()
}

#[test]
fn nothing_in_a_name_is_acted_on() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("lib.a"), hostile_library()).unwrap();
    fs::copy(
        root().join("corpus/field/lz4.fatbin"),
        folder.path().join("old"),
    )
    .unwrap();
    let run = |line: &str| Run::from(command(line).current_dir(folder.path()));
    for line in [
        "check lib.a --gpu v100",
        "list lib.a --kernels",
        "size lib.a --by kernel",
        "size lib.a --by file",
        "diff old lib.a",
        "gate lib.a --arch 7.0",
        "gate lib.a --arch 7.0 --format github",
    ] {
        let text = run(line).stdout;
        assert!(
            text.contains("<script>")
                && !text.contains(['\x1b', '\u{202e}'])
                && !text.contains("##["),
            "{line}: {text}"
        );
        let commands = text
            .lines()
            .filter(|line| line.trim_start().starts_with("::"))
            .count();
        assert_eq!(
            commands,
            usize::from(line.ends_with("github")),
            "{line}: {text}"
        );
    }
    run("inspect lib.a --html page.html").says(0, &[]);
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(page.contains("\\u003cscript\\u003ex") && !page.contains("<script>x"));

    run("extract lib.a -o out/in").says(0, &["wrote 1 image"]);
    let listed = |path: &str| fs::read_dir(folder.path().join(path)).unwrap().count();
    assert_eq!((listed("out"), listed("out/in")), (1, 1));

    #[cfg(unix)]
    {
        fs::rename(
            folder.path().join("lib.a"),
            folder.path().join("<b>|[a](b)"),
        )
        .unwrap();
        run("inspect <b>|[a](b) --format markdown")
            .says(0, &["&lt;b&gt;\\|\\[a\\]\\(b\\)", "| Ampere |"]);
    }
}
