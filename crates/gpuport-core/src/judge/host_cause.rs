//! Why a host binary cannot be opened, or cannot compile GPU code that loads.

use super::code::{DriverError, ReasonCode};
use super::explanation::{Explanation, Upgrade};
use crate::catalog::gpu::Gpu;
use crate::model::driver::Driver;
use crate::model::linkage::Binding;
use crate::model::version::{CudaVersion, Toolkit};

/// The first of some imports, and how many more are like it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Imports {
    pub(super) first: String,
    pub(super) more: usize,
}

impl Imports {
    pub(super) fn of<'n>(mut names: impl Iterator<Item = &'n str>) -> Option<Self> {
        Some(Self {
            first: names.next()?.to_owned(),
            more: names.count(),
        })
    }

    fn in_words(&self) -> String {
        match self.more {
            0 => format!("`{}`", self.first),
            more => format!("`{}` and {more} more", self.first),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HostCause {
    DriverLacksFunctions {
        functions: Imports,
        binding: Binding,
        floor: Driver,
        upgrade: Upgrade,
    },
    /// They are named like the driver's functions, and may be newer than the catalog.
    UnknownFunctions(Imports),
    LibraryLacksSymbols {
        library: String,
        /// The package or the path that the library comes from.
        provider: String,
        symbols: Imports,
        binding: Binding,
    },
    OtherLibraryVersion {
        needed: String,
        present: String,
        provider: String,
    },
    /// Nothing that the compiler writes loads before `floor`.
    CompilerTooNew {
        compiler: &'static str,
        toolkit: Toolkit,
        floor: Driver,
        upgrade: Upgrade,
    },
    /// The file gives the driver NVRTC's PTX, and never its machine code.
    NvrtcPtxTooNew {
        toolkit: Toolkit,
        floor: Driver,
        upgrade: Upgrade,
    },
    CompilerNewerThanCatalog {
        compiler: &'static str,
        toolkit: Toolkit,
    },
    CompilerDroppedGpu {
        compiler: &'static str,
        toolkit: Toolkit,
        last: CudaVersion,
    },
    PtxasOlderThanGpu {
        toolkit: Toolkit,
        first: Option<CudaVersion>,
        /// Whether it knows an earlier GPU whose machine code runs on this one.
        knows_relative: bool,
    },
    CompatOlderThanDriver {
        compat: Driver,
        driver: Driver,
    },
    CompatOnGeForce {
        compat: Driver,
        gpu: Gpu,
        is_on_search_path: bool,
    },
}

impl HostCause {
    pub(super) fn explain(&self) -> Explanation {
        match *self {
            Self::DriverLacksFunctions {
                ref functions,
                binding,
                floor,
                upgrade,
            } => {
                let names = functions.in_words();
                let summary = format!("importing {names} needs {}", floor.in_words());
                missing_import(ReasonCode::DriverTooOld, summary, binding)
                    .about(&functions.first)
                    .fixed_by_upgrade(upgrade)
                    .fixed_in_build("look newer functions up with cuGetProcAddress")
            }
            Self::UnknownFunctions(ref functions) => {
                let names = functions.in_words();
                let summary = format!("it imports {names}, which may need a very new driver");
                Explanation::doubt(ReasonCode::NotInCatalog, summary).about(&functions.first)
            }
            Self::LibraryLacksSymbols {
                ref library,
                ref provider,
                ref symbols,
                binding,
            } => {
                let names = symbols.in_words();
                let summary = format!("it imports {names}, which {library} from {provider} lacks");
                missing_import(ReasonCode::LibraryMismatch, summary, binding)
                    .about(&symbols.first)
                    .fixed_on_machine(format!(
                        "use the release of {library} that it was built with"
                    ))
            }
            Self::OtherLibraryVersion {
                ref needed,
                ref present,
                ref provider,
            } => {
                let summary =
                    format!("it needs {needed}, and the input has only {present} from {provider}");
                Explanation::failure(ReasonCode::LibraryMismatch, summary)
                    .about(needed)
                    .fixed_on_machine(format!("install {needed}, or use a build for {present}"))
            }
            Self::CompilerTooNew {
                compiler,
                toolkit,
                floor,
                upgrade,
            } => {
                let summary = format!("code from {compiler} {toolkit} needs {}", floor.in_words());
                Explanation::failure(ReasonCode::DriverTooOld, summary)
                    .about(compiler)
                    .fixed_by_upgrade(upgrade)
            }
            Self::NvrtcPtxTooNew {
                toolkit,
                floor,
                upgrade,
            } => explain_nvrtc_ptx(toolkit, floor).fixed_by_upgrade(upgrade),
            Self::CompilerNewerThanCatalog { compiler, toolkit } => {
                let summary =
                    format!("the catalog lacks the first driver for {compiler} {toolkit}");
                Explanation::doubt(ReasonCode::NotInCatalog, summary).about(compiler)
            }
            Self::CompilerDroppedGpu {
                compiler,
                toolkit,
                last,
            } => {
                let summary = format!("{compiler} {toolkit} no longer compiles for this GPU");
                Explanation::failure(ReasonCode::CompilerLacksGpu, summary)
                    .about(compiler)
                    .fixed_on_machine(format!("use a build with {compiler} {last} or older"))
            }
            Self::PtxasOlderThanGpu {
                toolkit,
                first,
                knows_relative,
            } => {
                let summary = format!("ptxas {toolkit} is too old to compile for this GPU");
                let explanation = if knows_relative {
                    let detail = "it works only if its caller asks for an earlier GPU's code";
                    Explanation::doubt(ReasonCode::CompilerLacksGpu, summary)
                        .with_detail(detail.into())
                } else {
                    Explanation::failure(ReasonCode::CompilerLacksGpu, summary)
                };
                explanation.about("ptxas").fixed_on_machine(match first {
                    Some(first) => format!("use a build with ptxas {first} or later"),
                    None => "use a build with a later ptxas".into(),
                })
            }
            Self::CompatOlderThanDriver { compat, driver } => {
                let summary = format!(
                    "ld.so.conf selects forward-compatibility driver {compat}, which fails on \
                     later drivers with error 803"
                );
                Explanation::failure(ReasonCode::ForwardCompatibility, summary)
                    .with_detail(format!("the machine has {driver}"))
                    .about(compat)
                    .seen_as(DriverError::SystemDriverMismatch)
                    .fixed_on_machine("take its folder out of ld.so.conf")
            }
            Self::CompatOnGeForce {
                compat,
                gpu,
                is_on_search_path,
            } => explain_compat_on_geforce(compat, gpu, is_on_search_path),
        }
    }
}

/// A program that looks a function up only when it calls it may never do so.
fn missing_import(code: ReasonCode, summary: String, binding: Binding) -> Explanation {
    let (explanation, effect) = match binding {
        Binding::AtLoad => (
            Explanation::failure(code, summary),
            "so the file cannot be opened",
        ),
        Binding::ByOpener => (
            Explanation::failure(code, summary),
            "so Python cannot open the file, and other programs stop at the call",
        ),
        Binding::AtFirstCall => (
            Explanation::doubt(code, summary),
            "so the program stops if it makes the call",
        ),
    };
    explanation.with_detail(effect.into())
}

fn explain_nvrtc_ptx(toolkit: Toolkit, floor: Driver) -> Explanation {
    let explanation = if toolkit.release().is_some() {
        let summary = format!(
            "it loads PTX from NVRTC {toolkit}, which needs {}",
            floor.in_words()
        );
        Explanation::failure(ReasonCode::PtxTooNew, summary)
    } else {
        let summary = format!(
            "it loads PTX from NVRTC {toolkit}, whose last release needs driver {floor}, and the \
             input does not show which release is used"
        );
        Explanation::doubt(ReasonCode::PtxTooNew, summary)
    };
    explanation
        .about("NVRTC")
        .seen_as(DriverError::UnsupportedPtxVersion)
        .fixed_in_build("load the result of nvrtcGetCUBIN")
}

fn explain_compat_on_geforce(compat: Driver, gpu: Gpu, is_on_search_path: bool) -> Explanation {
    let gpu = gpu.in_words();
    let summary = format!("forward-compatibility driver {compat} fails on {gpu} with error 804");
    let explanation = if is_on_search_path {
        Explanation::failure(ReasonCode::ForwardCompatibility, summary)
            .with_detail("ld.so.conf selects it".into())
    } else {
        Explanation::doubt(ReasonCode::ForwardCompatibility, summary).with_detail(
            "a container runtime may select it, as the machine's driver is older".into(),
        )
    };
    explanation
        .about(compat)
        .seen_as(DriverError::CompatNotSupportedOnDevice)
        .fixed_on_machine(format!("remove it, or use driver {compat}"))
}
