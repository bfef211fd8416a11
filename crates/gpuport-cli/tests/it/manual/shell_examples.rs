//! The examples that are commands. `SNAPSHOTS=overwrite` refreshes their output in the pages.

use crate::manual::example::{Example, Needs};
use crate::manual::page::{Page, pages};
use crate::manual::shell::Shell;
use crate::support::{Run, assert_snapshot, root};
use snapbox::Data;
use snapbox::filter::NormalizeToExpected;
use std::process::Command;

const PROMPT: &str = "$ ";

#[test]
fn commands_that_need_nothing_do_what_the_manual_says() {
    run_pages(Needs::Nothing);
}

#[test]
#[ignore = "needs `cargo xtask fetch` and `cargo xtask stacks`"]
fn commands_on_real_packages_do_what_the_manual_says() {
    run_pages(Needs::Download);
}

#[test]
#[ignore = "starts cargo, so .ci/run runs it alone"]
fn commands_that_build_an_example_succeed() {
    for block in pages().iter().flat_map(Page::blocks) {
        if Example::of(&block) == Example::Script(Needs::Cargo) {
            let mut shell = Command::new("sh");
            Run::of(shell.args(["-ec", &block.code]).current_dir(root())).exits(0);
        }
    }
}

fn run_pages(wanted: Needs) {
    for page in pages() {
        assert_snapshot(&page.path, &with_fresh_output(&page, wanted));
    }
}

/// Runs the commands that need `wanted`, and gives the page with what they print now.
fn with_fresh_output(page: &Page, wanted: Needs) -> String {
    let mut shell = Shell::new();
    let mut fresh = String::new();
    let mut copied = 0;
    for block in page.blocks() {
        match Example::of(&block) {
            Example::File(name) => shell.write_file(name, &block.code),
            Example::Script(needs) if needs == wanted => {
                let result = shell.run(&format!("set -e\n{}", block.code));
                assert_eq!(result.status, 0, "{}: {result}", block.place);
            }
            Example::Transcript(needs) if needs == wanted => {
                assert!(block.code.starts_with(PROMPT), "{}", block.place);
                fresh += &page.text[copied..block.range.start];
                fresh += &replay(&block.code, &mut shell);
                copied = block.range.end;
            }
            _ => {}
        }
    }
    fresh + &page.text[copied..]
}

/// The transcript with what each command prints now. A line `...` stays if it still fits.
fn replay(transcript: &str, shell: &mut Shell) -> String {
    let mut fresh = String::new();
    let mut lines = transcript.split_inclusive('\n').peekable();
    while let Some(command) = lines.next() {
        let mut shown = String::new();
        while let Some(line) = lines.next_if(|line| !line.starts_with(PROMPT)) {
            shown += line;
        }

        let printed = Data::text(shell.run(&command[PROMPT.len()..]).stdout);
        let shorten = NormalizeToExpected::new().redact();
        fresh += command;
        fresh += &shorten.normalize(printed, &Data::text(shown)).to_string();
    }
    fresh
}

#[test]
fn output_that_is_out_of_date_is_replaced() {
    let fresh = replay("$ echo new\nold\n", &mut Shell::new());
    assert_eq!(fresh, "$ echo new\nnew\n");
}

#[test]
fn three_dots_stand_for_lines_that_are_not_shown() {
    let transcript = "$ seq 5\n1\n...\n4\n...\n$ echo next\nnext\n";
    assert_eq!(replay(transcript, &mut Shell::new()), transcript);
}
