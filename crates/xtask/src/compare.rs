//! gpuport beside its peers, as whole processes that take turns.

use crate::shell::{entries, fetched, root, run as execute};
use anyhow::{Context, Result, ensure};
use gpuport::{ImageKind, Origin, Reader, extract::Extractor, filter::Filter};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const CHECK: &str = "check --gpu h100 --driver 580";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How often each side runs; its best run counts
    #[arg(long, default_value_t = 3)]
    rounds: usize,
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    peak_megabytes: f64,
}

struct Row {
    name: &'static str,
    ours: &'static str,
    peer: Vec<String>,
    file: PathBuf,
    /// How many times better we are to be.
    target: f64,
}

/// Runs under GNU time, which reports processor time and peak resident memory.
fn measure(line: &[String], file: &Path) -> Result<Cost> {
    let (report, start) = (tempfile::NamedTempFile::new()?, Instant::now());
    let mut command = Command::new("/usr/bin/time");
    command
        .args(["-q", "-f", "%U %S %M", "-o"])
        .arg(report.path())
        .args(line)
        .arg(file)
        .stdout(Stdio::null());
    let status = command
        .status()
        .context("this needs GNU time, from the package `time`")?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(status.success(), "{line:?} failed");
    let figures: Vec<f64> = std::fs::read_to_string(report.path())?
        .split_whitespace()
        .flat_map(str::parse)
        .collect();
    let [user, system, kibibytes] = figures[..] else {
        anyhow::bail!("cannot read the report of GNU time")
    };
    Ok(Cost {
        seconds,
        cpu_seconds: user + system,
        peak_megabytes: kibibytes * 1024.0 / 1e6,
    })
}

/// The most memory that is the process's own, without mapped files, in megabytes. It is sampled, in a run of its own.
fn peak_heap(line: &[String], file: &Path) -> Result<f64> {
    let mut child = Command::new(&line[0])
        .args(&line[1..])
        .arg(file)
        .stdout(Stdio::null())
        .spawn()?;
    let mut peak = 0.0_f64;
    while child.try_wait()?.is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()))?;
        let kibibytes = status
            .split_whitespace()
            .skip_while(|&word| word != "RssAnon:")
            .nth(1);
        peak = peak.max(
            kibibytes
                .and_then(|figure| figure.parse().ok())
                .unwrap_or(0.0),
        );
    }
    Ok(peak * 1024.0 / 1e6)
}

/// The floor: map the file, find each fat binary, and step through its entry headers.
#[allow(unsafe_code)]
pub(crate) fn walk_headers(path: &Path) -> Result<()> {
    // SAFETY: nothing writes to the fetched files.
    let bytes = unsafe { memmap2::Mmap::map(&std::fs::File::open(path)?)? };
    let (finder, mut at, mut count) = (memchr::memmem::Finder::new(&gpuport_fatbin::MAGIC), 0, 0);
    while let Some(within) = finder.find(&bytes[at..]) {
        let rest = &bytes[at + within..];
        count += gpuport_fatbin::entries(rest).map_or(0, Iterator::count);
        at += within
            + gpuport_fatbin::entries_size(rest)
                .map_or(4, |size| size as usize + 16)
                .min(rest.len());
    }
    println!("{count}");
    Ok(())
}

/// A ratio means something only if both sides found the same things.
fn require_same_findings(row: &Row) -> Result<()> {
    let statement = Reader::new()
        .with_jobs(2)
        .with_mapping(true)
        .with_kernels(row.ours.contains("--kernels"))
        .read_path(&row.file)?;
    let listing = execute(
        Command::new(&row.peer[0])
            .args(&row.peer[1..])
            .arg(&row.file),
    )?;
    let standard = statement
        .modules()
        .filter(|module| module.section().is_none_or(|name| name == ".nv_fatbin"));
    let cubins = standard
        .flat_map(|module| module.images())
        .filter(|image| image.kind() == ImageKind::Cubin);
    let (ours, theirs) = match row.peer[1].as_str() {
        "-lelf" => (cubins.count(), listing.lines().count()),
        "-res-usage" => (
            cubins
                .map(|image| image.kernels().map_or(0, <[_]>::len))
                .sum(),
            listing.matches("CONSTANT[0]").count(),
        ),
        // unzip and ptxas list nothing; each side must find the file sound.
        _ => (0, 0),
    };
    ensure!(
        ours == theirs && !statement.has_gaps(),
        "{}: we find {ours}, the peer {theirs}",
        row.name
    );
    Ok(())
}

fn rows(scratch: &Path) -> Result<Vec<Row>> {
    let tool = |path: &str, arguments: &str| {
        anyhow::Ok(
            [fetched(path)?.display().to_string()]
                .into_iter()
                .chain(arguments.split(' ').map(String::from))
                .collect(),
        )
    };
    let cuobjdump = |flag| tool("tools/cuobjdump/nvidia/cu13/bin/cuobjdump", flag);
    let torch = fetched("unpacked/torch/torch/lib/libtorch_cuda.so")?;
    let thrust = fetched("unpacked/cupy/cupy/cuda/thrust.cpython-312-x86_64-linux-gnu.so")?;
    let extractor = Extractor::new(scratch, Filter::default().with_kinds(&[ImageKind::Ptx]))?;
    let module = extractor
        .extract(&Reader::new(), Origin::Path(&thrust))?
        .1
        .remove(0)
        .output;
    let row = |name, ours, peer, file, target| Row {
        name,
        ours,
        peer,
        file,
        target,
    };
    Ok(vec![
        row(
            "check libtorch_cuda.so",
            CHECK,
            cuobjdump("-lelf")?,
            torch.clone(),
            100.0,
        ),
        row(
            "check libcublasLt.so.12",
            CHECK,
            cuobjdump("-lelf")?,
            fetched("unpacked/cublas/nvidia/cublas/lib/libcublasLt.so.12")?,
            10.0,
        ),
        row(
            "list --kernels",
            "list --kernels",
            cuobjdump("-res-usage")?,
            torch,
            5.0,
        ),
        row(
            "check the torch wheel",
            CHECK,
            vec!["unzip".into(), "-tq".into()],
            entries(&fetched("packages/torch")?)?.remove(0),
            3.3,
        ),
        row(
            "ptx, by CPU time",
            "ptx",
            tool(
                "tools/cuda/nvidia/cu13/bin/ptxas",
                "-arch=compute_100 -o /dev/null",
            )?,
            module,
            40.0,
        ),
        row(
            "check a small file",
            CHECK,
            cuobjdump("-lelf")?,
            root().join("corpus/driver/files/sass90-ptx90.fatbin"),
            1.0,
        ),
    ])
}

/// Builds the program with these flags for rustc, and gives the path of a copy.
fn build(flags: &[&str], copy: PathBuf) -> Result<String> {
    let arguments = ["rustc", "--release", "--package", "gpuport-cli", "--"];
    execute(
        Command::new("cargo")
            .args(arguments)
            .args(flags)
            .current_dir(root()),
    )?;
    std::fs::copy(root().join("target/release/gpuport"), &copy)?;
    Ok(copy.display().to_string())
}

fn print_row(name: &str, row: &Row, program: &str, rounds: usize) -> Result<()> {
    let floor = vec![
        std::env::current_exe()?.display().to_string(),
        "walk-headers".into(),
    ];
    let ours: Vec<_> = [program]
        .into_iter()
        .chain(row.ours.split(' '))
        .map(String::from)
        .collect();
    let sides: Vec<_> = [&ours, &row.peer]
        .into_iter()
        .chain(name.starts_with("check lib").then_some(&floor))
        .collect();
    let time = |cost: &Cost| {
        if row.ours == "ptx" {
            cost.cpu_seconds
        } else {
            cost.seconds
        }
    };
    let mut costs = vec![Vec::new(); sides.len()];
    for _ in 0..rounds {
        for (line, costs) in sides.iter().zip(&mut costs) {
            costs.push(measure(line, &row.file)?);
        }
    }
    let fastest = |costs: Vec<Cost>| costs.into_iter().min_by(|a, b| time(a).total_cmp(&time(b)));
    let best: Vec<Cost> = costs.into_iter().filter_map(fastest).collect();
    let (seconds, peer, ratio) = (
        time(&best[0]),
        time(&best[1]),
        time(&best[1]) / time(&best[0]),
    );
    let over_floor = best.get(2).map_or(String::new(), |floor| {
        format!("{:.1}", seconds / time(floor))
    });
    let resident = format!(
        "{:.0} MB, {:.0} MB",
        best[0].peak_megabytes, best[1].peak_megabytes
    );
    let heap = format!(
        "{:.0} MB, {:.0} MB",
        peak_heap(&ours, &row.file)?,
        peak_heap(&row.peer, &row.file)?
    );
    let (target, missed) = (row.target, if ratio < row.target { ", missed" } else { "" });
    println!(
        "| {name} | {seconds:.4} s | {peer:.4} s | {ratio:.2} | {target}{missed} | {resident} | {heap} | {over_floor} |"
    );
    Ok(())
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    ensure!(arguments.rounds > 0, "it takes at least one round");
    let scratch = tempfile::tempdir()?;
    let linked_statically = build(
        &["-C", "target-feature=+crt-static"],
        scratch.path().join("static"),
    )?;
    let program = build(&[], scratch.path().join("gpuport"))?;
    println!(
        "| Work | gpuport | Peer | Ratio | Target | Peak resident, ours and the peer's | Heap | Over the floor |"
    );
    println!("{}|", "| --- ".repeat(8));
    for row in rows(&scratch.path().join("extracted"))? {
        require_same_findings(&row)?;
        // A small file's time is that of starting a process, which is noisy and depends on how it is linked.
        let is_small = row.file.metadata()?.len() < 1 << 20;
        let rounds = arguments.rounds * if is_small { 100 } else { 1 };
        print_row(row.name, &row, &program, rounds)?;
        if is_small {
            print_row(
                "the same, linked statically",
                &row,
                &linked_statically,
                rounds,
            )?;
        }
    }
    Ok(())
}
