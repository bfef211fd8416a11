//! Changing compiled GPU code without a rebuild: pruning it to some GPUs, and repairing it for
//! older drivers.
//!
//! A [`Rewriter`] takes a fat binary, a program, a library, a wheel or a folder. It never touches
//! the input, and the output appears whole or not at all.
//!
//! ```
//! use gpuport::rewrite::Rewriter;
//! # let folder = tempfile::tempdir()?;
//! # let input = folder.path().join("large.fatbin");
//! # let output = folder.path().join("small.fatbin");
//! # let mut binary = gpuport_fatbin::FatBinary::new();
//! # for target in ["sm_80", "sm_89"] {
//! #     let ptx = format!(".version 8.0 .target {target} .address_size 64 .entry k() {{ ret; }}");
//! #     let version = gpuport::PtxVersion::new(8, 0);
//! #     binary.push(gpuport_fatbin::StoredEntry::ptx(target.parse()?, version, ptx.as_bytes())?);
//! # }
//! # std::fs::write(&input, binary.to_bytes())?;
//!
//! // `input` is a fat binary with code for sm_80 and sm_89.
//! let rewriter = Rewriter::new(gpuport::Reader::new(), &["l4".parse()?]);
//! let pruned = rewriter.prune(&input, Some(&output))?;
//!
//! assert!(!pruned.is_refused());
//! assert!(pruned.lost.iter().any(|gpu| gpu.to_string() == "sm_80"));
//! assert_eq!(gpuport::read(&output)?.images().count(), 1);
//! # Ok::<(), gpuport::Error>(())
//! ```

// `rewriter` runs the steps: `edits` plans and makes the change to each module, `job` copies each
// file with its edits and reads it back, `review` asks the judge about the result, and `output`
// puts it in its place.
mod edits;
mod folder;
mod job;
mod outcome;
mod output;
mod plan;
mod record;
mod review;
mod rewriter;
mod splice;
mod static_library;
mod wheel;

pub use crate::read::interrupt::Interrupt;
pub use outcome::{
    ChangedFile, Lowering, Obstacle, Refusal, RepairedImage, Rewritten, StatusChange,
};
pub use rewriter::Rewriter;
