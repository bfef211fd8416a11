//! Compilers that make GPU code at run time, and the GPUs and drivers that their output is for.

use super::providers::Providers;
use crate::catalog::facts::Catalog;
use crate::catalog::floors::Floor;
use crate::catalog::gpu_libraries::LibraryName;
use crate::judge::host_cause::HostCause;
use crate::judge::machine::Machine;
use crate::judge::module_verdict::ModuleVerdict;
use crate::member_path;
use crate::model::cuda_target::Sm;
use crate::model::driver::Driver;
use crate::model::file::File;
use crate::model::linkage::Linkage;
use crate::model::version::{CudaVersion, Toolkit};

/// Until CUDA 11.2, each release of NVRTC had a library name of its own.
const FIRST_NVRTC_WITH_SHARED_NAME: CudaVersion = CudaVersion::new(11, 2);
/// How the names of the driver's functions start that take PTX.
const PTX_LOADERS: [&str; 4] = ["cuModuleLoad", "cuLibraryLoad", "cuLinkAdd", "cuLinkCreate"];

named_enum! {
    /// A compiler that programs use at run time.
    CompilerKind {
        /// The program that assembles PTX into machine code.
        Ptxas = "ptxas",
        /// The library that compiles CUDA C++ into PTX or machine code.
        Nvrtc = "NVRTC",
        /// The library that links PTX, LTO-IR and machine code.
        NvJitLink = "nvJitLink",
    }
}

impl CompilerKind {
    /// The compiler that a file of this name is, such as `ptxas-blackwell` or `libnvrtc.so.12`.
    pub fn of_file_name(name: &str) -> Option<Self> {
        if name.starts_with("ptxas") {
            return Some(Self::Ptxas);
        }
        match LibraryName::parse(name)?.stem.as_str() {
            "nvrtc" => Some(Self::Nvrtc),
            "nvjitlink" => Some(Self::NvJitLink),
            _ => None,
        }
    }
}

/// How a file stands to a compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Relation {
    IsCompiler,
    Calls,
    /// It gives the driver NVRTC's PTX, as OpenMM does, and takes no machine code from it.
    LoadsPtx,
}

/// A run-time compiler in the input, or one that a file of the input calls.
#[derive(Clone, Copy, Debug)]
pub struct Compiler<'a> {
    kind: CompilerKind,
    toolkit: Toolkit,
    file: &'a File,
    relation: Relation,
}

impl<'a> Compiler<'a> {
    /// Which compiler it is.
    pub fn kind(&self) -> CompilerKind {
        self.kind
    }

    /// Its release. Of one that is not in the input, only the major version may be known.
    pub fn toolkit(&self) -> Toolkit {
        self.toolkit
    }

    /// The compiler itself, or the file that calls it.
    pub fn file(&self) -> &'a File {
        self.file
    }

    /// Whether the [file](Self::file) is the compiler itself.
    pub fn is_bundled(&self) -> bool {
        self.relation == Relation::IsCompiler
    }

    /// The oldest driver that loads the machine code that it writes.
    pub fn min_driver(&self, catalog: &Catalog) -> Option<Driver> {
        let floor = catalog.toolkit_floor(self.toolkit)?;
        Some(floor.on(self.file.host().os()))
    }

    /// The oldest driver that compiles the PTX that it writes, if it is NVRTC of a known release.
    pub fn min_driver_for_ptx(&self, catalog: &Catalog) -> Option<Driver> {
        if self.kind != CompilerKind::Nvrtc {
            return None;
        }
        let floor = ptx_floor(self.toolkit.release()?.into(), catalog)?;
        Some(floor.on(self.file.host().os()))
    }

    pub(super) fn of(file: &'a File, linkage: &Linkage, providers: &Providers<'_>) -> Option<Self> {
        let Some(release) = linkage.compiler_release else {
            return Self::called_by(file, linkage, providers);
        };
        Some(Self {
            kind: CompilerKind::of_file_name(member_path::file_name(file.path()))?,
            toolkit: release.into(),
            file,
            relation: Relation::IsCompiler,
        })
    }

    fn called_by(file: &'a File, linkage: &Linkage, providers: &Providers<'_>) -> Option<Self> {
        if !linkage.compiles() {
            return None;
        }
        let names = linkage.needed.iter().map(|needed| needed.name.as_str());
        let name = names
            .filter_map(LibraryName::parse)
            .find(|name| name.stem == "nvrtc")?;

        // The release is known if all copies that the file may get are of one.
        let candidates = providers.candidates(file, name.text);
        let mut releases = candidates.iter().map(|each| each.linkage.compiler_release);
        let toolkit = match releases.next().flatten() {
            Some(first) if releases.all(|other| other == Some(first)) => first.into(),
            _ => toolkit_in_name(&name)?,
        };
        Some(Self {
            kind: CompilerKind::Nvrtc,
            toolkit,
            file,
            relation: relation_to_nvrtc(linkage),
        })
    }

    pub(super) fn judge(&self, machine: &Machine, verdict: &mut ModuleVerdict) {
        if let Some(cause) = self.why_not_for_gpu(machine) {
            verdict.add(cause);
        }

        let compiler = self.kind.as_str();
        let toolkit = self.toolkit;
        let Some(floor) = machine.catalog().toolkit_floor(toolkit) else {
            return verdict.add(HostCause::CompilerNewerThanCatalog { compiler, toolkit });
        };
        let floor = machine.own_floor(floor);
        let has_floor = machine.require(floor, verdict);

        // The floor for PTX is the higher, so where it is certain it is the only one to name.
        let loads_ptx = self.relation == Relation::LoadsPtx;
        if loads_ptx && (has_floor || toolkit.release().is_some()) {
            self.judge_ptx(machine, verdict);
        } else if !has_floor {
            verdict.add(HostCause::CompilerTooNew {
                compiler,
                toolkit,
                floor,
                upgrade: machine.upgrade_to(floor),
            });
        }
    }

    fn judge_ptx(&self, machine: &Machine, verdict: &mut ModuleVerdict) {
        let toolkit = self.toolkit;
        let Some(floor) = ptx_floor(toolkit, machine.catalog()) else {
            let compiler = self.kind.as_str();
            return verdict.add(HostCause::CompilerNewerThanCatalog { compiler, toolkit });
        };
        let floor = machine.own_floor(floor);
        if !machine.require(floor, verdict) {
            verdict.add(HostCause::NvrtcPtxTooNew {
                toolkit,
                floor,
                upgrade: machine.upgrade_to(floor),
            });
        }
    }

    fn why_not_for_gpu(&self, machine: &Machine) -> Option<HostCause> {
        let sm = machine.gpu.sm()?;
        let toolkit = self.toolkit;
        let catalog = machine.catalog();
        let known = catalog.nvidia.find(sm);

        let oldest_possible = toolkit
            .release()
            .unwrap_or(CudaVersion::new(toolkit.major(), 0));
        if let Some(last) = known.and_then(|known| known.last_toolkit)
            && oldest_possible > last
        {
            let compiler = self.kind.as_str();
            return Some(HostCause::CompilerDroppedGpu {
                compiler,
                toolkit,
                last,
            });
        }

        // The libraries can write PTX, which the driver compiles for a later GPU.
        let release = toolkit.release()?;
        let first = known.and_then(|known| known.first_toolkit);
        let is_too_old = match first {
            Some(first) => release < first,
            None => known.is_none() && release <= catalog.releases.newest().toolkit(),
        };
        (self.kind == CompilerKind::Ptxas && is_too_old).then(|| HostCause::PtxasOlderThanGpu {
            toolkit,
            first,
            knows_relative: knows_relative(release, sm, catalog),
        })
    }
}

/// Whether the release compiles for some GPU whose machine code runs on `sm`.
fn knows_relative(release: CudaVersion, sm: Sm, catalog: &Catalog) -> bool {
    catalog.nvidia.all().iter().any(|other| {
        other.first_toolkit.is_some_and(|first| first <= release)
            && catalog.nvidia.cubin_runs_on(other.sm.into(), sm)
    })
}

/// The floor for PTX from this release, or from the last release of this major version.
fn ptx_floor(toolkit: Toolkit, catalog: &Catalog) -> Option<Floor> {
    let mut releases = catalog.releases.all().iter();
    let release = releases.rfind(|each| match toolkit.release() {
        Some(release) => each.toolkit() == release,
        None => each.toolkit().major() == toolkit.major(),
    })?;
    catalog.releases.ptx_floor(release.ptx())
}

fn relation_to_nvrtc(linkage: &Linkage) -> Relation {
    let imports = |start: &str| linkage.imports().any(|name| name.starts_with(start));
    let can_make_machine_code = ["nvrtcGetCUBIN", "nvJitLink", "__nvJitLink"]
        .into_iter()
        .any(imports);
    let loads_ptx = imports("nvrtcGetPTX") && PTX_LOADERS.into_iter().any(imports);
    if loads_ptx && !can_make_machine_code {
        Relation::LoadsPtx
    } else {
        Relation::Calls
    }
}

/// `libnvrtc.so.12` and `nvrtc64_120_0.dll` are any release of CUDA 12.
fn toolkit_in_name(name: &LibraryName<'_>) -> Option<Toolkit> {
    let version = match name.version[..] {
        [tenths, ..] if name.is_dll() => CudaVersion::new(tenths / 10, tenths % 10),
        [major, minor, ..] => CudaVersion::new(major, minor),
        [major] => return Some(Toolkit::any_of(major)),
        [] => return None,
    };
    Some(if version < FIRST_NVRTC_WITH_SHARED_NAME {
        version.into()
    } else {
        Toolkit::any_of(version.major())
    })
}
