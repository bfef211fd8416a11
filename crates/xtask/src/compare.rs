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
    #[arg(long, default_value_t = 2)]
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
    command.args(["-q", "-f", "%U %S %M", "-o"]).arg(report.path()).args(line).arg(file).stdout(Stdio::null());
    let status = command.status().context("this needs GNU time, from the package `time`")?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(status.success(), "{line:?} failed");
    let figures: Vec<f64> = std::fs::read_to_string(report.path())?.split_whitespace().flat_map(str::parse).collect();
    let [user, system, kibibytes] = figures[..] else { anyhow::bail!("cannot read the report of GNU time") };
    Ok(Cost { seconds, cpu_seconds: user + system, peak_megabytes: kibibytes * 1024.0 / 1e6 })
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
        at += within + gpuport_fatbin::entries_size(rest).map_or(4, |size| size as usize + 16).min(rest.len());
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
    let listing = execute(Command::new(&row.peer[0]).args(&row.peer[1..]).arg(&row.file))?;
    let standard = statement.modules().filter(|module| module.section().is_none_or(|name| name == ".nv_fatbin"));
    let cubins = standard.flat_map(|module| module.images()).filter(|image| image.kind() == ImageKind::Cubin);
    let (ours, theirs) = match row.peer[1].as_str() {
        "-lelf" => (cubins.count(), listing.lines().count()),
        "-res-usage" => {
            (cubins.map(|image| image.kernels().map_or(0, <[_]>::len)).sum(), listing.matches("CONSTANT[0]").count())
        }
        // unzip and ptxas list nothing; each side must find the file sound.
        _ => (0, 0),
    };
    ensure!(ours == theirs && !statement.has_gaps(), "{}: we find {ours}, the peer {theirs}", row.name);
    Ok(())
}

fn rows(scratch: &Path) -> Result<Vec<Row>> {
    let tool = |path: &str, arguments: &str| {
        anyhow::Ok(
            [fetched(path)?.display().to_string()].into_iter().chain(arguments.split(' ').map(String::from)).collect(),
        )
    };
    let cuobjdump = |flag| tool("tools/cuobjdump/nvidia/cu13/bin/cuobjdump", flag);
    let torch = fetched("unpacked/torch/torch/lib/libtorch_cuda.so")?;
    let thrust = fetched("unpacked/cupy/cupy/cuda/thrust.cpython-312-x86_64-linux-gnu.so")?;
    let extractor = Extractor::new(scratch, Filter::default().with_kinds(&[ImageKind::Ptx]))?;
    let module = extractor.extract(&Reader::new(), Origin::Path(&thrust))?.1.remove(0).output;
    let row = |name, ours, peer, file, target| Row { name, ours, peer, file, target };
    Ok(vec![
        row("check libtorch_cuda.so", CHECK, cuobjdump("-lelf")?, torch.clone(), 100.0),
        row(
            "check libcublasLt.so.12",
            CHECK,
            cuobjdump("-lelf")?,
            fetched("unpacked/cublas/nvidia/cublas/lib/libcublasLt.so.12")?,
            10.0,
        ),
        row("list --kernels", "list --kernels", cuobjdump("-res-usage")?, torch, 5.0),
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
            tool("tools/cuda/nvidia/cu13/bin/ptxas", "-arch=compute_100 -o /dev/null")?,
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

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    execute(Command::new("cargo").args(["build", "--release", "--package", "gpuport-cli"]).current_dir(root()))?;
    let (program, scratch) = (root().join("target/release/gpuport").display().to_string(), tempfile::tempdir()?);
    let floor = vec![std::env::current_exe()?.display().to_string(), "walk-headers".into()];
    println!(
        "| Work | gpuport | Peer | Ratio | Target | Peak resident, ours and the peer's | Over the floor |\n{}|",
        "| --- ".repeat(7)
    );
    for row in rows(scratch.path())? {
        require_same_findings(&row)?;
        let ours: Vec<_> = [&*program].into_iter().chain(row.ours.split(' ')).map(String::from).collect();
        let sides: Vec<_> =
            [&ours, &row.peer].into_iter().chain(row.name.starts_with("check lib").then_some(&floor)).collect();
        let time = |cost: &Cost| if row.ours == "ptx" { cost.cpu_seconds } else { cost.seconds };
        let mut costs = vec![Vec::new(); sides.len()];
        for _ in 0..arguments.rounds * if row.target == 1.0 { 30 } else { 1 } {
            sides
                .iter()
                .zip(&mut costs)
                .try_for_each(|(line, costs)| measure(line, &row.file).map(|cost| costs.push(cost)))?;
        }
        let best: Vec<Cost> = costs
            .into_iter()
            .filter_map(|costs| costs.into_iter().min_by(|a, b| time(a).total_cmp(&time(b))))
            .collect();
        let (ours, peer, ratio) = (time(&best[0]), time(&best[1]), time(&best[1]) / time(&best[0]));
        let over_floor = best.get(2).map_or(String::new(), |floor| format!("{:.1}", ours / time(floor)));
        let (memory, missed) = (
            format!("{:.0} MB, {:.0} MB", best[0].peak_megabytes, best[1].peak_megabytes),
            if ratio < row.target { ", missed" } else { "" },
        );
        println!(
            "| {} | {ours:.4} s | {peer:.4} s | {ratio:.1} | {}{missed} | {memory} | {over_floor} |",
            row.name, row.target
        );
    }
    Ok(())
}
