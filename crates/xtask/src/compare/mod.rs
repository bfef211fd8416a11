//! Times gpuport beside its peers, as whole processes that take turns, and prints a Markdown table.

mod agreement;
mod floor;
mod measure;
mod tasks;

pub(crate) use floor::walk_headers;

use crate::shell::{self, root};
use anyhow::{Result, ensure};
use measure::Invocation;
use std::path::{Path, PathBuf};
use std::process::Command;
use tasks::Task;

const COLUMNS: [&str; 8] = [
    "Work",
    "gpuport",
    "Peer",
    "Ratio",
    "Target",
    "Peak resident, ours and the peer's",
    "Heap",
    "Over the floor",
];

/// The time for a smaller file is that of starting a process, which is noisy and depends on how the
/// program is linked.
const SMALL_FILE: u64 = 1 << 20;
const SMALL_FILE_REPEATS: usize = 100;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How often each side runs; its best run counts
    #[arg(long, default_value_t = 3)]
    rounds: usize,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    ensure!(arguments.rounds > 0, "it takes at least one round");
    let scratch = tempfile::tempdir()?;
    let static_flags = ["-C", "target-feature=+crt-static"];
    let static_program = build(&static_flags, scratch.path().join("static"))?;
    let program = build(&[], scratch.path().join("gpuport"))?;

    print_cells(&COLUMNS);
    print_cells(&COLUMNS.map(|_| "---"));
    for task in tasks::all(&scratch.path().join("extracted"))? {
        agreement::require(&task)?;
        if task.file.is_file() && task.file.metadata()?.len() < SMALL_FILE {
            let rounds = arguments.rounds * SMALL_FILE_REPEATS;
            print_row(task.name, &task, &program, rounds)?;
            print_row(
                "the same, linked statically",
                &task,
                &static_program,
                rounds,
            )?;
        } else {
            print_row(task.name, &task, &program, arguments.rounds)?;
        }
    }
    Ok(())
}

/// Builds the program with these flags for rustc, and copies it to `copy`.
fn build(rustc_flags: &[&str], copy: PathBuf) -> Result<PathBuf> {
    let mut cargo = Command::new("cargo");
    cargo.args(["rustc", "--release", "--package", "gpuport-cli", "--"]);
    shell::run(cargo.args(rustc_flags).current_dir(root()))?;

    std::fs::copy(root().join("target/release/gpuport"), &copy)?;
    Ok(copy)
}

fn print_row(name: &str, task: &Task, program: &Path, rounds: usize) -> Result<()> {
    let mut ours = measure::Side::new(task.our_invocation(program), task.clock);
    let mut peer = measure::Side::new(task.peer_invocation(), task.clock);
    let mut floor = None;
    if task.has_floor {
        let invocation = Invocation::new(std::env::current_exe()?, &["walk-headers"], &task.file);
        floor = Some(measure::Side::new(invocation, task.clock));
    }

    // Taking turns spreads the noise of the machine over all sides.
    for _ in 0..rounds {
        ours.run()?;
        peer.run()?;
        if let Some(floor) = &mut floor {
            floor.run()?;
        }
    }

    let ratio = peer.best_seconds / ours.best_seconds;
    let target = task.target_ratio;
    let missed = if ratio < target { ", missed" } else { "" };
    let over_floor = match floor {
        Some(floor) => format!("{:.1}", ours.best_seconds / floor.best_seconds),
        None => String::new(),
    };
    print_cells(&[
        name,
        &format!("{:.4} s", ours.best_seconds),
        &format!("{:.4} s", peer.best_seconds),
        &format!("{ratio:.2}"),
        &format!("{target}{missed}"),
        &format!("{}, {}", ours.peak_resident, peer.peak_resident),
        &format!("{}, {}", ours.peak_heap()?, peer.peak_heap()?),
        &over_floor,
    ]);
    Ok(())
}

fn print_cells(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}
