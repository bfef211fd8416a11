//! The C in the manual is taken from the examples, which `run.sh` builds and runs.

use std::fs;

fn without_indentation(code: &str) -> String {
    let lines: Vec<&str> = code.lines().map(str::trim).collect();
    lines.join("\n")
}

fn c_blocks_in(page: &str) -> Vec<String> {
    let text = without_indentation(&fs::read_to_string(page).unwrap());
    let starts = text.split("```c\n").skip(1);
    starts
        .map(|rest| rest.split_once("```").unwrap().0.to_owned())
        .collect()
}

#[test]
fn every_c_block_is_part_of_an_example() {
    let examples = ["examples/check.c", "examples/pick.c"]
        .map(|path| without_indentation(&fs::read_to_string(path).unwrap()));

    for page in ["README.md", "../../docs/c.md"] {
        let blocks = c_blocks_in(page);
        assert!(!blocks.is_empty(), "{page} has no C");
        for block in blocks {
            let is_found = examples.iter().any(|example| example.contains(&block));
            assert!(is_found, "{page} has C that no example has:\n{block}");
        }
    }
}
