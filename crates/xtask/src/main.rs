//! Tasks for gpuport's developers. Run them as `cargo xtask TASK`.

mod fetch;
mod ptx;
mod shell;
mod vulkan_tables;

use clap::Parser;
use std::path::PathBuf;

#[derive(Parser)]
enum Task {
    /// Download shipping libraries and the vendors' tools into `real/`
    Fetch {
        /// Only these, by folder name [default: all]
        names: Vec<String>,
    },
    /// Derive the table of PTX requirements from ptxas
    PtxTable,
    /// Derive what enables each SPIR-V capability from vk.xml and Khronos's grammar
    VulkanTables {
        /// spirv.core.grammar.json, from KhronosGroup/SPIRV-Headers
        grammar: PathBuf,
    },
    /// Derive the built-in profiles; run it again after `vulkan-tables`
    VulkanProfiles {
        /// A folder of VP_*.json files, from KhronosGroup/Vulkan-Profiles
        folder: PathBuf,
    },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Fetch { names } => fetch::run(&names),
        Task::PtxTable => ptx::table::generate(),
        Task::VulkanTables { grammar } => vulkan_tables::generate(&grammar),
        Task::VulkanProfiles { folder } => vulkan_tables::generate_profiles(&folder),
    }
}
