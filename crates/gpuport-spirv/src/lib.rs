//! Reads SPIR-V modules of either byte order, and says what they ask of a device.
//!
//! Each instruction is stepped over by its word count, so a module can be read even if it has
//! opcodes and capabilities that are newer than this crate.
//!
//! ```
//! let header: &[u32] = &[0x0723_0203, 0x0001_0000, 0, 1, 0];
//! let words = [
//!     header,
//!     &[2 << 16 | 17, 1],    // OpCapability Shader
//!     &[2 << 16 | 17, 5],    // OpCapability Linkage
//!     &[2 << 16 | 17, 9],    // OpCapability Float16
//!     &[3 << 16 | 14, 0, 1], // OpMemoryModel Logical GLSL450
//! ];
//! let bytes: Vec<u8> = words.concat().into_iter().flat_map(u32::to_le_bytes).collect();
//! let module = gpuport_spirv::Module::parse(&bytes)?;
//!
//! let capabilities = module.requirement()?.capabilities;
//! assert!(capabilities.iter().any(|each| each.name() == Some("Float16")));
//!
//! let last = module.instructions().last().unwrap();
//! assert_eq!(last.name(), Some("MemoryModel"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A shader is walked twice: by `outline`, which checks its structure and finds what is declared and
// where each id is defined; and by `shader`, which works out what each entry point uses. Nearly all
// of the time goes into these walks, so an instruction that is of no interest must cost only a few
// comparisons.

#[cfg(test)]
mod assembler;
mod atomics;
mod body;
mod call_walk;
mod calls;
mod constants;
mod declared;
mod decorations;
mod definitions;
mod entry_point;
mod float_controls;
mod globals;
mod grammar;
mod id_map;
mod images;
mod instruction;
mod interface;
mod kernel;
mod layout;
mod measure;
mod module;
mod observations;
mod opcode;
mod operands;
mod operations;
mod outline;
mod placement;
mod read_globals;
mod references;
mod room;
mod routine;
mod shader;
mod slots;
mod structure;
mod types;
mod used_variables;
mod uses;
mod variables;
mod words;

pub use gpuport_core::{Error, ErrorKind};
pub use instruction::Instruction;
pub use module::Module;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
