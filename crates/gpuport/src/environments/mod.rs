//! The environments to check, built from GPUs, drivers, fleet files and device files.
//!
//! ```
//! use gpuport::environments::Selection;
//!
//! let mut selection = Selection::default();
//! selection.gpus = vec!["t4".parse()?, "h100".parse()?];
//! selection.drivers = vec!["535".parse()?, "580".parse()?];
//! assert_eq!(selection.environments()?.entries().len(), 4);
//! # Ok::<(), gpuport::Error>(())
//! ```

mod device_files;
mod fleet;
pub(crate) mod gpu_name;
pub(crate) mod list;
pub(crate) mod selection;

pub use device_files::devices_at;
pub use gpu_name::gpu_with_driver;
pub use list::{Entry, Environments};
pub use selection::Selection;
