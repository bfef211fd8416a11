//! The tasks that are timed, each with the peer that does the nearest thing.

use super::measure::{Clock, Invocation};
use crate::shell::{entries, fetched, root};
use anyhow::{Context, Result};
use gpuport::extract::Extractor;
use gpuport::filter::Filter;
use gpuport::{ImageKind, Origin, Reader};
use std::path::{Path, PathBuf};

const CHECK: &[&str] = &["check", "--gpu", "h100", "--driver", "580"];

pub(super) struct Task {
    pub(super) name: &'static str,
    pub(super) file: PathBuf,
    pub(super) our_arguments: &'static [&'static str],
    pub(super) peer_program: PathBuf,
    pub(super) peer_work: PeerWork,
    pub(super) clock: Clock,
    /// How many times faster than the peer gpuport should be.
    pub(super) target_ratio: f64,
    /// Whether to time a bare walk over the file's headers as well.
    pub(super) has_floor: bool,
}

#[derive(Clone, Copy)]
pub(super) enum PeerWork {
    ListCubins,
    ListKernels,
    TestZip,
    ParsePtx,
    ReadFolder,
}

impl PeerWork {
    pub(super) fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::ListCubins => &["-lelf"],
            Self::ListKernels => &["-res-usage"],
            Self::TestZip => &["-tq"],
            // With a virtual target, ptxas checks the module and generates no code.
            Self::ParsePtx => &["-arch=compute_100", "-o", "/dev/null"],
            Self::ReadFolder => &["-c", r#"find "$0" -type f -exec cat {} +"#],
        }
    }
}

impl Task {
    pub(super) fn our_invocation(&self, program: &Path) -> Invocation {
        Invocation::new(program, self.our_arguments, &self.file)
    }

    pub(super) fn peer_invocation(&self) -> Invocation {
        Invocation::new(&self.peer_program, self.peer_work.arguments(), &self.file)
    }
}

/// Inputs that have to be extracted are put in `scratch`.
pub(super) fn all(scratch: &Path) -> Result<Vec<Task>> {
    let cuobjdump = fetched("tools/cuobjdump/nvidia/cu13/bin/cuobjdump")?;
    let torch = fetched("unpacked/torch/torch/lib/libtorch_cuda.so")?;
    let torch_wheel = entries(&fetched("packages/torch")?)?.pop();
    let large_ptx = extract_large_ptx(scratch)?;
    let ptxas = fetched("tools/cuda/nvidia/cu13/bin/ptxas")?;

    Ok(vec![
        Task {
            name: "check libtorch_cuda.so",
            file: torch.clone(),
            our_arguments: CHECK,
            peer_program: cuobjdump.clone(),
            peer_work: PeerWork::ListCubins,
            clock: Clock::Wall,
            target_ratio: 200.0,
            has_floor: true,
        },
        Task {
            name: "check libcublasLt.so.12",
            file: fetched("unpacked/cublas/nvidia/cublas/lib/libcublasLt.so.12")?,
            our_arguments: CHECK,
            peer_program: cuobjdump.clone(),
            peer_work: PeerWork::ListCubins,
            clock: Clock::Wall,
            target_ratio: 30.0,
            has_floor: true,
        },
        Task {
            name: "list --kernels",
            file: torch,
            our_arguments: &["list", "--kernels"],
            peer_program: cuobjdump.clone(),
            peer_work: PeerWork::ListKernels,
            clock: Clock::Wall,
            target_ratio: 12.0,
            has_floor: false,
        },
        Task {
            name: "check the torch wheel",
            file: torch_wheel.context("real/packages/torch is empty")?,
            our_arguments: CHECK,
            peer_program: "unzip".into(),
            peer_work: PeerWork::TestZip,
            clock: Clock::Wall,
            target_ratio: 4.0,
            has_floor: false,
        },
        Task {
            name: "ptx, by CPU time",
            file: large_ptx.clone(),
            our_arguments: &["ptx"],
            peer_program: ptxas.clone(),
            peer_work: PeerWork::ParsePtx,
            clock: Clock::Processor,
            target_ratio: 25.0,
            has_floor: false,
        },
        Task {
            name: "ptx",
            file: large_ptx,
            our_arguments: &["ptx"],
            peer_program: ptxas,
            peer_work: PeerWork::ParsePtx,
            clock: Clock::Wall,
            target_ratio: 40.0,
            has_floor: false,
        },
        Task {
            name: "check vLLM's environment",
            file: fetched("vllm-env")?,
            our_arguments: CHECK,
            peer_program: "sh".into(),
            peer_work: PeerWork::ReadFolder,
            clock: Clock::Wall,
            target_ratio: 4.0,
            has_floor: false,
        },
        Task {
            name: "check a small file",
            file: root().join("corpus/driver/files/sass90-ptx90.fatbin"),
            our_arguments: CHECK,
            peer_program: cuobjdump,
            peer_work: PeerWork::ListCubins,
            clock: Clock::Wall,
            target_ratio: 1.0,
            has_floor: false,
        },
    ])
}

/// The one PTX module of CuPy's Thrust extension, which has 53 MB.
fn extract_large_ptx(folder: &Path) -> Result<PathBuf> {
    let library = fetched("unpacked/cupy/cupy/cuda/thrust.cpython-312-x86_64-linux-gnu.so")?;
    let extractor = Extractor::new(folder, Filter::default().with_kinds(&[ImageKind::Ptx]))?;

    let (_, extracted) = extractor.extract(&Reader::new(), Origin::Path(&library))?;
    let first = extracted.into_iter().next();
    Ok(first.context("the library has no PTX")?.output)
}
