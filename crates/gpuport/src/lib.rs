//! Says which GPUs and drivers can load compiled GPU code, with no GPU or vendor toolkit.
//!
//! Bytes, a reader or a path go in, and a [`Statement`] comes out:
//!
//! ```
//! let ptx = b".version 8.0 .target sm_80 .address_size 64 .entry k() { ret; }";
//! let statement = gpuport::Reader::new().read_bytes("k.ptx", ptx);
//! assert!(statement.check(&"rtx4090".parse()?).loads());
//! assert!(!statement.check(&"t4".parse()?).loads());
//! # Ok::<(), gpuport::Error>(())
//! ```
//!
//! [`read()`] takes the path of a library, a wheel or a folder.
//! [`Reader`] has the options: threads, file mapping, limits, and how much of each image to read.
//!
//! # Features
//!
//! All but `machine` and `serde` are on by default. A format that is switched off is not looked
//! for.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `cuda` | PTX, cubins and fat binaries |
//! | `spirv` | SPIR-V |
//! | `offload` | Offload bundles and binaries, AMD code objects |
//! | `archives` | Zip, tar, conda and Debian packages; without it they are reported as unreadable |
//! | `devices` | Reading Vulkan and OpenCL device descriptions; lists of environments |
//! | `machine` | Finding this machine's GPUs, by running `nvidia-smi` and `vulkaninfo` |
//! | `settings` | Reading settings and catalog files, in TOML; it turns on `devices` |
//! | `rewrite` | Pruning and repairing files, wheels and folders |
//! | `threads`, `mmap` | The [`Reader`] options of those names |
//! | `zstd` | The C zstd decoder; without it there is no C code |
//! | `serde` | Saved statements; serialization of targets, versions, GPUs and the named enums |

mod archive;
#[cfg(feature = "settings")]
mod catalog_file;
// Without archives there are no layers, and nothing to apply.
#[cfg_attr(not(feature = "archives"), allow(dead_code))]
mod container;
#[cfg(feature = "devices")]
mod devices;
#[cfg(feature = "devices")]
pub mod environments;
mod host;
#[cfg(feature = "offload")]
mod kpack;
#[cfg(feature = "machine")]
pub mod machine;
mod origin;
#[doc(hidden)]
pub mod output_file;
mod packages;
mod read;
mod reader;
mod saved;
// A build with no format of GPU code still finds packages and damage, but never reads an image.
#[cfg_attr(not(any(feature = "cuda", feature = "spirv")), allow(dead_code))]
mod scan;
#[cfg(feature = "settings")]
pub mod settings;
mod source;
mod text;
mod tools;

#[cfg(feature = "settings")]
pub use catalog_file::read_catalog;
#[cfg(feature = "devices")]
pub use devices::read_devices;
pub use gpuport_core::*;
pub use origin::Origin;
pub use read::interrupt::Interrupt;
pub use read::progress::Progress;
pub use reader::Reader;
#[cfg(feature = "serde")]
pub use saved::write::save;
pub use text::{decode_text, demangle, parse_duration, parse_size, rounded_duration};
pub use tools::*;

/// Reads a file, an archive or a folder with the default options.
///
/// It is an error only if the path cannot be opened. Whatever cannot be read within it is listed
/// in [`File::gaps`].
pub fn read(path: impl AsRef<std::path::Path>) -> Result<Statement, Error> {
    Reader::new().read_path(path)
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
