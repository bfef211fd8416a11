//! What holds for every command: the default command, help, streams, colour and reading options.

use crate::support::{Folder, Run, command, corpus, root, run};
use std::fs::File;

#[test]
fn a_later_path_may_be_named_like_a_command() {
    let folder = Folder::new()
        .with_file("a.so", corpus("field/lz4.fatbin"))
        .with_file("ptx", corpus("field/zstd.fatbin"));
    let result = folder.run("a.so ptx");
    result.exits(0).says("a.so, ptx: 2 modules");
}

#[test]
fn help_gives_the_status_of_no_gpu_code_for_both_kinds_of_command() {
    run("--help")
        .says("Exit status of check, gate and diff")
        .says("The other commands exit with 0, even if there is no GPU code");
    run("Cargo.toml").exits(0);
    run("check Cargo.toml --gpu a100").exits(3);
}

#[test]
fn help_names_every_mode_of_ptx_jit() {
    run("check --help").says("force-and-disable");
}

#[test]
fn json_is_printed_with_every_status() {
    for (line, status) in [
        ("check corpus/field/lz4.fatbin --gpu v100", 0),
        ("check corpus/field/lz4.fatbin --gpu v100,mi300x", 3),
        ("check corpus/field/lz4.fatbin --gpu v100,mi300x,t4,a100", 1),
        ("check corpus/field/lz4.fatbin missing --gpu a100", 2),
        ("check corpus/field/lz4.fatbin --gpu rtx5900", 2),
        ("check corpus/field/lz4.fatbin --no-such-flag", 2),
        ("check corpus/field/lz4.fatbin --gpu mi300x --driver 580", 2),
        ("check corpus/field/half.spv --device Cargo.toml", 2),
        ("check corpus/archives/encrypted.zip --gpu v100", 3),
        ("corpus/archives/encrypted.zip", 2),
    ] {
        let json = run(&format!("{line} --json")).exits(status).json();
        assert_eq!(json["schema"], 1, "{line}");
    }
}

#[test]
fn a_dash_is_standard_input() {
    let archive = File::open(root().join("corpus/archives/k.conda")).unwrap();
    let result = Run::of(command("check - --gpu v100").stdin(archive));
    result.exits(0).says("ready");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let result = Run::of(command("list corpus/driver/files").stdout(writer));
    assert_eq!(result.exits(0).stderr, "");
}

#[test]
fn colour_is_only_for_terminals() {
    const ESCAPE: &str = "\x1b";
    let mut inspect = command("corpus/field/lz4.fatbin");
    Run::of(&mut inspect).does_not_say(ESCAPE);
    Run::of(inspect.env("CLICOLOR_FORCE", "1")).says(ESCAPE);
    Run::of(inspect.env("NO_COLOR", "1")).does_not_say(ESCAPE);
}

#[test]
fn a_file_gives_the_same_whether_it_is_mapped_or_not() {
    // Small files are never mapped.
    let padding = vec![0; 4 << 20];
    let library = [padding, corpus("hosts/kernels.fatbin")].concat();
    let folder = Folder::new().with_file("large", library);

    let mapped = folder.run("list large --kernels");
    mapped.exits(0).says("module at 0x400000");
    let read = folder.run("list large --kernels --no-mmap");
    assert_eq!(read.stdout, mapped.stdout);
}

#[test]
fn a_limit_that_is_hit_is_named_by_its_flag() {
    let line = "list corpus/archives/k.conda --max-nesting 1";
    run(line).exits(2).says("--max-nesting raises the limit");
    let json = run(&format!("{line} --json")).json();
    assert_eq!(json["files"][0]["gaps"][0]["limit"], "max-nesting");
}

#[test]
fn the_deepest_nesting_that_may_be_allowed_fits_the_stack() {
    const DEPTH: usize = 256;
    let mut contents = corpus("field/lz4.fatbin");
    for _ in 0..DEPTH {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        let mut archive = tar::Builder::new(Vec::new());
        archive
            .append_data(&mut header, "a", &contents[..])
            .unwrap();
        contents = archive.into_inner().unwrap();
    }

    let folder = Folder::new().with_file("a", contents);
    let result = folder.run(&format!("check a --gpu v100 --max-nesting {DEPTH}"));
    result.exits(0);
}
