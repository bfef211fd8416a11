//! What was found in an input. It knows nothing of the catalog or of any verdict.
//!
//! A statement holds files, a file holds modules, and a module holds alternative images, each
//! with its requirement.

pub(crate) mod amd_target;
pub(crate) mod cuda_requirement;
pub(crate) mod cuda_target;
pub(crate) mod descriptor;
pub(crate) mod device;
pub(crate) mod driver;
pub(crate) mod exclusions;
pub(crate) mod extent;
pub(crate) mod fact;
pub(crate) mod file;
pub(crate) mod host;
pub(crate) mod image;
pub(crate) mod input_size;
pub(crate) mod kernel;
pub(crate) mod kernel_use;
pub(crate) mod linkage;
pub(crate) mod module;
pub(crate) mod observation;
pub(crate) mod package;
pub(crate) mod provenance;
pub(crate) mod requirement;
mod shapes;
pub(crate) mod spirv;
pub(crate) mod spirv_fault;
pub(crate) mod statement;
pub(crate) mod struct_member;
pub(crate) mod target;
pub(crate) mod version;
