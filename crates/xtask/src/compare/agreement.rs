//! Checks that gpuport and its peer find the same things, without which a ratio means nothing.

use super::measure::Invocation;
use super::tasks::{PeerWork, Task};
use crate::shell;
use anyhow::{Context, Result, ensure};
use gpuport::{Image, ImageKind, Origin, Reader, Statement};
use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::Command;

/// One figure, as each side gives it.
struct Figures {
    what: &'static str,
    ours: usize,
    theirs: usize,
}

impl Figures {
    fn require_equal(&self) -> Result<()> {
        let Self { what, ours, theirs } = *self;
        ensure!(
            ours == theirs,
            "{what} is {ours} for gpuport, and {theirs} for the peer"
        );
        ensure!(ours != 0, "{what} is 0 for both, which shows nothing");
        Ok(())
    }
}

pub(super) fn require(task: &Task) -> Result<()> {
    let figures = match task.peer_work {
        PeerWork::ListCubins => count_cubins(task),
        PeerWork::ListKernels => count_kernels(task),
        PeerWork::TestZip => count_images_in_zip(task),
        PeerWork::ParsePtx => find_planted_error(task),
        PeerWork::ReadFolder => count_bytes_in_folder(task),
    };
    figures
        .and_then(|figures| figures.require_equal())
        .context(task.name)
}

fn count_cubins(task: &Task) -> Result<Figures> {
    let statement = read_whole(&reader(), &task.file)?;
    let listing = shell::run(&mut task.peer_invocation().command())?;
    Ok(Figures {
        what: "the number of cubins",
        ours: cubins_that_cuobjdump_sees(&statement).count(),
        theirs: listing.lines().count(),
    })
}

fn count_kernels(task: &Task) -> Result<Figures> {
    let statement = read_whole(&reader().with_kernels(true), &task.file)?;
    let kernels = cubins_that_cuobjdump_sees(&statement).filter_map(Image::kernels);
    let listing = shell::run(&mut task.peer_invocation().command())?;
    Ok(Figures {
        what: "the number of kernels",
        ours: kernels.flatten().count(),
        // cuobjdump lists device functions too, but only a kernel has constant bank 0.
        theirs: listing.matches("CONSTANT[0]").count(),
    })
}

/// unzip knows nothing of GPU code, so the images are counted in the files that it unpacks.
fn count_images_in_zip(task: &Task) -> Result<Figures> {
    let unpacked = tempfile::tempdir()?;
    let mut unzip = Command::new(&task.peer_program);
    shell::run(unzip.arg("-qd").arg(unpacked.path()).arg(&task.file))?;
    Ok(Figures {
        what: "the number of images",
        ours: read_whole(&reader(), &task.file)?.images().count(),
        theirs: read_whole(&reader(), unpacked.path())?.images().count(),
    })
}

/// `cat` is given no link, and gpuport follows those that lead out of the folder, such as the one
/// to Python. So the bytes are counted with links followed, and each file once.
fn count_bytes_in_folder(task: &Task) -> Result<Figures> {
    let statement = read_whole(&reader(), &task.file)?;
    let mut find = Command::new("find");
    find.arg("-L").arg(&task.file);
    let listing = shell::run(find.args(["-type", "f", "-printf", "%D:%i %s\n"]))?;

    let files: HashSet<&str> = listing.lines().collect();
    let sizes = files.into_iter().filter_map(|file| file.split_once(' '));
    let ours = statement.input_sizes().iter().map(|size| size.bytes());
    Ok(Figures {
        what: "the number of bytes",
        ours: ours.sum::<u64>() as usize,
        theirs: sizes
            .map(|(_, size)| size.parse::<usize>())
            .sum::<Result<_, _>>()?,
    })
}

/// ptxas lists nothing. But if an error is added at the end of the module, a side that names its
/// line has parsed all that comes before.
fn find_planted_error(task: &Task) -> Result<Figures> {
    read_whole(&reader(), &task.file)?;
    let text = fs::read_to_string(&task.file)?;
    let spoiled = tempfile::NamedTempFile::with_suffix(".ptx")?;
    fs::write(&spoiled, text + "\n.entry planted() { mov.u32 %r1, ; }\n")?;

    let (_, reports) = gpuport::ptx::analyze(&reader(), Origin::Path(spoiled.path()))?;
    let our_error = reports.iter().flat_map(|report| &report.errors).next();

    let arguments = task.peer_work.arguments();
    let ptxas = Invocation::new(&task.peer_program, arguments, spoiled.path());
    let messages = ptxas.command().output()?.stderr;
    let their_line = line_of_fatal_error(&String::from_utf8_lossy(&messages));

    Ok(Figures {
        what: "the line of the first syntax error",
        ours: our_error.context("gpuport finds no syntax error")?.line,
        theirs: their_line.context("ptxas finds no syntax error")?,
    })
}

/// Reads `ptxas FILE, line 234; fatal   : Parsing error ...`.
fn line_of_fatal_error(messages: &str) -> Option<usize> {
    let (before, _) = messages.split_once("; fatal")?;
    let (_, number) = before.rsplit_once(", line ")?;
    number.parse().ok()
}

fn reader() -> Reader {
    Reader::new().with_jobs(2).with_mapping(true)
}

fn read_whole(reader: &Reader, path: &Path) -> Result<Statement> {
    let statement = reader.read_path(path)?;
    ensure!(
        !statement.has_gaps(),
        "a part of {} could not be read",
        path.display()
    );
    Ok(statement)
}

/// In a library, cuobjdump looks only in the standard section.
fn cubins_that_cuobjdump_sees(statement: &Statement) -> impl Iterator<Item = &Image> {
    statement
        .modules()
        .filter(|module| module.section().is_none_or(|name| name == ".nv_fatbin"))
        .flat_map(|module| module.images())
        .filter(|image| image.kind() == ImageKind::Cubin)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::tasks;

    fn agree(ours: usize, theirs: usize) -> bool {
        let what = "the count";
        Figures { what, ours, theirs }.require_equal().is_ok()
    }

    #[test]
    fn figures_must_be_equal() {
        assert!(agree(3, 3));
        assert!(!agree(3, 4));
    }

    #[test]
    fn finding_nothing_is_no_agreement() {
        assert!(!agree(0, 0));
    }

    #[test]
    fn a_warning_of_ptxas_is_not_taken_for_its_error() {
        let messages = "ptxas a.ptx, line 7; warning : Instruction is deprecated\n\
                        ptxas a.ptx, line 234; fatal   : Parsing error near ';': syntax error\n";
        assert_eq!(line_of_fatal_error(messages), Some(234));
    }

    #[test]
    #[ignore = "needs `cargo xtask fetch`"]
    fn gpuport_agrees_with_its_peer_on_every_task() {
        let scratch = tempfile::tempdir().unwrap();
        for task in tasks::all(&scratch.path().join("extracted")).unwrap() {
            require(&task).unwrap();
        }
    }
}
