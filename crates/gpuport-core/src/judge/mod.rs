//! The one judge: every verdict in gpuport comes from here.
//!
//! `statement` picks the driver, `file` decides which modules count, and `module` hands each
//! module to the rules of `cuda`, `rocm`, `vulkan` or `opencl`. `host` judges what the binaries
//! around them need. The rules state their findings as typed causes, from which each `Reason`
//! derives its words.

mod answer;
mod cause;
pub(crate) mod code;
mod cuda;
mod cuda_cause;
mod cuda_choice;
mod cuda_image;
mod demand;
pub(crate) mod enabling;
pub(crate) mod environment;
mod explanation;
mod file;
mod holdings;
pub(crate) mod host;
mod host_cause;
pub(crate) mod jit;
pub(crate) mod jit_settings;
mod launch;
pub(crate) mod loaded;
mod machine;
mod module;
pub(crate) mod module_verdict;
pub(crate) mod needs;
mod numbering;
mod opencl;
mod opencl_cause;
pub(crate) mod outcome;
pub(crate) mod packages;
mod pick;
pub(crate) mod provision;
pub(crate) mod reason;
pub(crate) mod remedy;
mod rocm;
mod rocm_cause;
mod rocm_choice;
mod selective;
mod shader_cause;
pub(crate) mod shader_needs;
mod statement;
pub(crate) mod support;
mod targets;
mod usable;
pub(crate) mod verdict;
mod vulkan;
mod vulkan_amounts;
mod vulkan_excess;
mod vulkan_limits;
mod vulkan_offers;
mod vulkan_rules;
