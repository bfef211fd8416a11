//! Extracting images from real files, and from several threads at once.

use crate::support::archive::tar;
use crate::support::bytes;
use gpuport::extract::{Extracted, Extractor};
use gpuport::filter::Filter;
use gpuport::{Origin, Reader};
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, Sender};
use std::{fs, thread};

fn extract(extractor: &Extractor, name: &str, mut stream: impl Read) -> Vec<Extracted> {
    let origin = Origin::Stream(name, &mut stream);
    let (_, extracted) = extractor.extract(&Reader::new(), origin).unwrap();
    extracted
}

/// The names that are written for a file of the corpus when the program is run beside `corpus/`.
fn names_for(path: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let extractor = Extractor::new(folder.path(), Filter::default()).unwrap();

    let mut names = Vec::new();
    for image in extract(
        &extractor,
        &format!("corpus/{path}"),
        bytes(path).as_slice(),
    ) {
        let name = image.output.file_name().unwrap();
        names.push(name.to_string_lossy().into_owned());
    }
    names
}

#[test]
fn names_are_those_that_version_0_1_writes() {
    assert_eq!(
        names_for("driver/files/sass90-ptx90.fatbin"),
        [
            "sass90-ptx90.fatbin_3e7bf9aa_00000000_0.sm_90.cubin",
            "sass90-ptx90.fatbin_3e7bf9aa_00000000_1.sm_90.ptx",
        ]
    );
    assert_eq!(
        names_for("offload/openmp.o"),
        [
            "openmp.o_540984ee_00000088_0.gfx1100.bc",
            "openmp.o_540984ee_00000088_1.gfx90a.bc",
        ]
    );
    assert_eq!(
        names_for("archives/k.zip"),
        ["k.fatbin_cdb3cc38_00000000_0.sm_70.cubin"]
    );
}

/// An empty stream that says when it is reached, and ends once the sender of `resume` is dropped.
struct Pause {
    reached: Sender<()>,
    resume: Receiver<()>,
}

impl Read for Pause {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.reached.send(()).ok();
        self.resume.recv().ok();
        Ok(0)
    }
}

#[test]
fn a_call_that_overtakes_another_gets_only_its_own_results() {
    let folder = tempfile::tempdir().unwrap();
    let extractor = Extractor::new(folder.path(), Filter::default()).unwrap();
    let code = bytes("field/lz4.fatbin");

    // The slow call pauses long after its image, so reading ahead cannot make it pause before.
    let archive = tar(&[("code", &code), ("filler", &vec![0xaa; 8 << 20])]);
    let (start, end) = archive.split_at(archive.len() / 2);
    let (reached, is_reached) = mpsc::channel();
    let (hold, resume) = mpsc::channel();
    let slow_stream = start.chain(Pause { reached, resume }).chain(end);

    let paths = |extracted: Vec<Extracted>| -> Vec<String> {
        extracted.into_iter().map(|image| image.path).collect()
    };
    thread::scope(|scope| {
        let slow = scope.spawn(|| extract(&extractor, "slow", slow_stream));
        is_reached.recv().unwrap();
        let written = fs::read_dir(folder.path()).unwrap().count();
        assert_eq!(written, 1, "the slow call has a result waiting");

        let quick = extract(&extractor, "quick", code.as_slice());
        drop(hold);
        assert_eq!(paths(quick), ["quick"]);
        assert_eq!(paths(slow.join().unwrap()), ["slow!/code"]);
    });
}
