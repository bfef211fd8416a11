//! Tasks for gpuport's developers. Run them as `cargo xtask TASK`.

mod amd;
mod api;
mod compare;
mod cuda_driver;
mod driver_api;
mod fetch;
mod first_gpu;
mod kernels;
mod names;
mod opencl;
mod ptx;
mod record;
mod shell;
mod spirv;
mod stacks;
mod vulkan;

use clap::Parser;
use std::path::PathBuf;

#[derive(Parser)]
enum Task {
    /// Compare the public API with that of every release
    ApiCheck,
    /// Record the public API of a new release
    ApiFreeze {
        /// The release's name, such as 0.1.0
        release: String,
        /// A checkout of the release [default: this one]
        checkout: Option<PathBuf>,
    },
    /// Download shipping libraries and the vendors' tools into `real/`
    Fetch {
        /// Only these, by folder name [default: all]
        names: Vec<String>,
    },
    /// Compare the statuses of real packages with what their makers and users report
    Stacks,
    /// Derive the table of the CUDA driver's host functions from the toolkit's headers
    DriverApi,
    /// Derive the table of PTX requirements from ptxas
    PtxTable,
    /// Derive the operands that each PTX instruction takes from ptxas
    PtxOperands,
    /// Search for PTX instructions that ptxas accepts and the table lacks
    PtxUnlisted,
    /// Compare the table, the printer and the lowered headers with ptxas
    PtxCheck {
        /// Which random sample to draw
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// Keep some of ptxas's answers in the corpus
        #[arg(long)]
        record: bool,
    },
    /// Change one line of compilers' PTX in many ways, and compare each verdict with ptxas
    PtxMutate(ptx::mutate::Arguments),
    /// Compare verdicts with ptxas on folders of PTX files, or on the PTX inside packages
    PtxCompare(ptx::compare::Arguments),
    /// Compare ROCm verdicts with AMD's comgr, on bundles from clang
    AmdCheck {
        /// Keep the bundles and comgr's answers in the corpus
        #[arg(long)]
        record: bool,
    },
    /// Ask one release of comgr for `amd-check`
    #[command(hide = true)]
    AskComgr {
        library: PathBuf,
        bundle: PathBuf,
        devices: Vec<String>,
    },
    /// Derive the table of product names from the vendors' tables and pci.ids
    ProductNames(names::sources::Arguments),
    /// Count the names in those tables that are read, and those that give a wrong chip
    NamesCheck(names::sources::Arguments),
    /// Compare verdicts, layouts and what to enable with the Khronos validation layer on lavapipe
    VulkanCheck(vulkan::check::Arguments),
    /// Compare verdicts with pocl, on kernels from clang and on shipping libraries
    OpenclCheck(opencl::Arguments),
    /// Load the corpus through this machine's NVIDIA driver, and report where our verdicts differ
    Record(record::Arguments),
    /// Compare the estimates for JIT with this machine's NVIDIA driver
    JitCheck(kernels::jit::Arguments),
    /// Compare kernels' parameters, largest blocks and shared memory with this machine's driver
    LaunchCheck {
        /// Libraries, or anything else that holds code for this GPU
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Compare the kernels that are called stubs with nvdisasm
    StubCheck(kernels::stubs::Arguments),
    /// Compile one module for `jit-check`
    #[command(hide = true)]
    TimeJit { file: PathBuf },
    /// Time gpuport beside cuobjdump, unzip and ptxas
    Compare(compare::Arguments),
    /// The floor for `compare`
    #[command(hide = true)]
    WalkHeaders { file: PathBuf },
    /// Load one batch for `record`
    #[command(hide = true)]
    Load,
    /// Derive what enables each SPIR-V capability from vk.xml and Khronos's grammar
    VulkanTables {
        /// spirv.core.grammar.json, from KhronosGroup/SPIRV-Headers
        grammar: PathBuf,
        /// The commit that the grammar is from, to be recorded in the tables
        commit: String,
    },
    /// Derive the names of Vulkan's extensions and of its structs about devices from vk.xml
    VulkanNames,
    /// Derive the built-in profiles; run it again after `vulkan-tables`
    VulkanProfiles {
        /// A folder of VP_*.json files, from KhronosGroup/Vulkan-Profiles
        folder: PathBuf,
        /// The commit that the files are from, to be recorded in the table
        commit: String,
    },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::ApiCheck => api::check(),
        Task::ApiFreeze { release, checkout } => api::freeze(&release, checkout.as_deref()),
        Task::Fetch { names } => fetch::run(&names),
        Task::Stacks => stacks::run(),
        Task::DriverApi => driver_api::generate(),
        Task::PtxTable => ptx::table::generate(),
        Task::PtxOperands => ptx::operands::generate(),
        Task::PtxUnlisted => ptx::unlisted::generate(),
        Task::PtxCheck { seed, record } => ptx::check::run(seed, record),
        Task::PtxMutate(arguments) => ptx::mutate::run(&arguments),
        Task::PtxCompare(arguments) => ptx::compare::run(&arguments),
        Task::AmdCheck { record } => amd::check::run(record),
        Task::AskComgr {
            library,
            bundle,
            devices,
        } => amd::comgr::serve(&library, &bundle, &devices),
        Task::ProductNames(arguments) => names::table::generate(&arguments),
        Task::NamesCheck(arguments) => names::check::run(&arguments),
        Task::VulkanCheck(arguments) => vulkan::check::run(arguments),
        Task::OpenclCheck(arguments) => opencl::run(arguments),
        Task::Record(arguments) => record::run(&arguments),
        Task::JitCheck(arguments) => kernels::jit::run(&arguments),
        Task::LaunchCheck { paths } => kernels::launch::run(&paths),
        Task::StubCheck(arguments) => kernels::stubs::run(&arguments),
        Task::TimeJit { file } => kernels::jit::time_one(&file),
        Task::Compare(arguments) => compare::run(&arguments),
        Task::WalkHeaders { file } => compare::walk_headers(&file),
        Task::Load => cuda_driver::serve(),
        Task::VulkanTables { grammar, commit } => vulkan::tables::generate(&grammar, &commit),
        Task::VulkanNames => vulkan::names::generate(),
        Task::VulkanProfiles { folder, commit } => vulkan::profiles::generate(&folder, &commit),
    }
}
