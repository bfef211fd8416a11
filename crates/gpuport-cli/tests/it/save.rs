//! `save`, and a saved statement in place of its input.

use crate::support::{Folder, Run, command, corpus, root, run};
use gpuport::{Catalog, Reader, Statement};
use serde_json::Value;
use std::fs;

const NEEDLE: &str = "corpus/packages/needle";
const GOLDEN_FILES: [&str; 2] = ["saved/format-1.json", "saved/format-1-values.json"];

/// A folder with the statement of `arguments` in `s.json`.
fn saved(arguments: &str) -> Folder {
    let folder = Folder::new();
    let mut save = command(&format!("save {arguments} -o"));
    Run::of(save.arg(folder.path().join("s.json"))).says("saved ");
    folder
}

fn saved_text(arguments: &str) -> String {
    fs::read_to_string(saved(arguments).path().join("s.json")).unwrap()
}

fn to_bytes(statement: &Statement) -> Vec<u8> {
    let mut bytes = Vec::new();
    gpuport::save(statement, &mut bytes).unwrap();
    bytes
}

fn corpus_folders() -> Vec<String> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(root().join("corpus")).unwrap() {
        let entry = entry.unwrap();
        if entry.path().is_dir() {
            folders.push(format!("corpus/{}", entry.file_name().display()));
        }
    }
    folders
}

/// `line` has `INPUT` where the path goes.
#[track_caller]
fn assert_same_answer(input: &str, statement: &Folder, line: &str) {
    let original = run(&line.replace("INPUT", input));
    let again = statement.run(&line.replace("INPUT", "s.json"));
    assert!(original.json() == again.json(), "{input}: {line}");
    again.exits(original.status);
}

#[test]
fn every_statement_of_the_corpus_comes_back_equal() {
    for reader in [Reader::new(), Reader::new().with_kernels(true)] {
        for folder in corpus_folders() {
            let statement = reader.read_path(root().join(&folder)).unwrap();
            let opened = reader.read_bytes("s.json", &to_bytes(&statement));
            assert!(opened == statement, "{folder}");
        }
    }
}

#[test]
fn check_gives_the_same_document_on_every_gpu_of_the_catalog() {
    let gpus = Catalog::builtin().gpus().map(|gpu| gpu.to_string());
    let gpus = gpus.collect::<Vec<_>>().join(",");
    let line = format!("check INPUT --json --gpu {gpus} --vulkan 1.0,1.3 --opencl 1.2,3.0");
    for folder in corpus_folders() {
        assert_same_answer(&folder, &saved(&folder), &line);
    }
}

#[test]
fn the_other_commands_give_the_same_documents() {
    let statement = saved(NEEDLE);
    for line in [
        "inspect INPUT --json",
        "list INPUT --json",
        "size INPUT --quick --json",
        "gate INPUT --json --arch 8.0;9.0 --min-driver 535 --max-download 1kB",
        "check INPUT --summary --gpu h100@570 --optional gadget",
    ] {
        assert_same_answer(NEEDLE, &statement, line);
    }
}

#[test]
fn a_deep_statement_has_the_kernels_and_the_stubs() {
    let input = "corpus/kernels";
    let statement = saved(&format!("{input} --deep"));
    for line in [
        "list INPUT --kernels --json",
        "size INPUT --json",
        "check INPUT --deep --summary --gpu a100,h100",
        "gate INPUT --json --arch 9.0 --no-stubs",
    ] {
        assert_same_answer(input, &statement, line);
    }
}

#[test]
fn a_shallow_statement_does_not_pass_a_deep_check() {
    let statement = saved("corpus/field/ptx-only-80.fatbin");
    statement.run("check s.json --gpu h100").exits(0);
    let check = statement.run("check s.json --gpu h100 --deep");
    check.exits(3).says("it was saved without --deep");
    let gate = statement.run("gate s.json --arch 8.0+PTX --no-stubs");
    assert_ne!(gate.says("it was saved without --deep").status, 0);
}

#[test]
fn diff_takes_a_statement_without_kernels_and_says_so() {
    let statement = saved(NEEDLE);
    let mut diff = command("diff");
    diff.arg(statement.path().join("s.json")).arg(NEEDLE);
    Run::of(&mut diff)
        .exits(0)
        .says("has no kernels, so they are left out");
}

#[test]
fn exclude_applies_to_the_saved_files() {
    let statement = saved(NEEDLE);
    let check = |glob| statement.run(&format!("check s.json --gpu h100@570 --exclude {glob}"));
    check("gadget").does_not_say("ptx-too-new");
    check("corpus").exits(1).says("matches no path");
}

#[test]
fn the_exclude_setting_hides_nothing_from_a_later_gate() {
    let folder = Folder::new()
        .with_file("gpuport.toml", "exclude = ['old.fatbin']")
        .with_file(
            "dist/new.fatbin",
            corpus("field/native-only-80-89-120.fatbin"),
        )
        .with_file("dist/old.fatbin", corpus("field/lz4.fatbin"));
    folder.run("save dist -o s.json").exits(0);

    for input in ["dist", "s.json"] {
        let gate = folder.run(&format!("gate {input} --arch 8.0;8.9;12.0"));
        gate.exits(1).says("old.fatbin");
        folder.run(&format!("check {input} --gpu sm_120")).exits(0);
    }
}

#[test]
fn a_pruned_file_still_fails_on_a_gpu_that_it_lost() {
    let library = corpus("driver/files/nvcc12.4-all-major.fatbin");
    let folder = Folder::new().with_file("all.fatbin", library);
    folder
        .run("prune all.fatbin --gpu t4 -o t4.fatbin")
        .exits(0);
    folder.run("save t4.fatbin -o s.json").exits(0);
    folder.run("check s.json --gpu t4").exits(0);
    folder.run("check s.json --gpu a100").exits(1);
}

#[test]
fn a_command_that_needs_the_code_refuses_a_statement() {
    let statement = saved(NEEDLE);
    for line in [
        "ptx s.json",
        "extract s.json -o out",
        "prune s.json --gpu h100 -o out.json",
        "repair s.json --gpu h100@570 -o out.json",
    ] {
        let refusal = statement.run(line);
        refusal.exits(2).says("does not hold the code itself");
    }
}

#[test]
fn golden_files_open_whole() {
    for name in GOLDEN_FILES {
        let golden = corpus(name);
        let again = to_bytes(&Reader::new().read_bytes(name, &golden));
        let parse = |bytes| serde_json::from_slice::<Value>(bytes).unwrap();
        assert!(parse(&again) == parse(&golden), "{name}");
    }
}

#[test]
fn the_golden_file_gives_the_answers_that_people_reported() {
    let table = String::from_utf8(corpus("field/expected.tsv")).unwrap();
    for row in table.lines().skip(1) {
        let [file, arguments, outcome, _] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("`{row}` does not have four columns");
        };
        let mut check = command(&format!("check ../saved/format-1.json --json {arguments}"));
        let json = Run::of(check.current_dir(root().join("corpus/field"))).json();
        let mut files = json["results"][0]["files"].as_array().unwrap().iter();
        let verdict = files.find(|each| each["path"] == format!("corpus/field/{file}"));
        assert_eq!(verdict.unwrap()["outcome"], outcome, "{row}");
    }
}

#[test]
fn a_newer_format_is_named_as_the_cause() {
    let newer = saved_text(NEEDLE).replace(r#""$version":1,"#, r#""$version":2,"new":0,"#);
    let folder = Folder::new().with_file("s.json", newer);
    let check = folder.run("check s.json --gpu a100");
    check.exits(3).says("format 2").says("upgrade gpuport");
}

#[test]
fn a_statement_that_is_damaged_never_loads() {
    let text = saved_text("corpus/field/ptx-only-80.fatbin");
    for (damaged, cause) in [
        (text[..text.len() / 2].to_owned(), "ends too soon"),
        (text.repeat(2), "is damaged"),
        (text.replace(r#""role""#, r#""new":1,"role""#), "`new`"),
        (
            text.replace(r#""modules""#, r#""package":9,"modules""#),
            "package is not listed",
        ),
    ] {
        let folder = Folder::new().with_file("s.json", damaged);
        folder.run("check s.json --gpu h100").exits(3).says(cause);
    }
}

#[test]
fn a_statement_opens_however_it_was_stored_again() {
    let text = saved_text(NEEDLE);
    let sorted: Value = serde_json::from_str(&text).unwrap();
    let indented = format!("{sorted:#}").replace('\n', "\r\n");
    let marked = format!("\u{feff}{indented}");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();

    for bytes in [indented.into_bytes(), marked.into_bytes(), utf16] {
        let folder = Folder::new().with_file("s.json", bytes);
        assert_same_answer(NEEDLE, &folder, "check INPUT --json --gpu h100@570");
    }
}

#[test]
fn a_statement_from_another_table_gets_a_note() {
    let text = saved_text(NEEDLE);
    let mut older: Value = serde_json::from_str(&text).unwrap();
    older["read_by"][0]["ptx_table"] = "12.0.1".into();
    let folder = Folder::new()
        .with_file("current.json", text)
        .with_file("older.json", older.to_string());
    folder.run("older.json").says("ptxas 12.0.1");
    folder.run("current.json").does_not_say("ptxas");
}

#[test]
fn a_statement_in_a_folder_does_not_speak_for_the_folder() {
    let folder = saved("corpus/field/ptx-only-80.fatbin");
    let check = folder.run("check . --gpu h100");
    check.exits(3).says("only if it is named itself");

    let folder = folder.with_file("k.fatbin", corpus("field/native-only-80-89-120.fatbin"));
    folder.run("check . --gpu a100").exits(0);
    folder.run("check . --gpu h100").exits(1);
}

#[test]
fn nothing_is_saved_if_a_path_is_missing_or_the_output_is_an_input() {
    let code = corpus("field/ptx-only-80.fatbin");
    let folder = Folder::new().with_file("k.fatbin", &code);
    folder.run("save k.fatbin typo -o s.json").exits(2);
    folder.run("save k.fatbin -o k.fatbin").exits(2);
    assert_eq!(folder.count_entries(""), 1);
    assert_eq!(fs::read(folder.path().join("k.fatbin")).unwrap(), code);
}
