//! Holds a release to its promise.
//!
//! ```
//! use gpuport::gate::{Gate, Rule};
//!
//! let statement = gpuport::read("../../corpus/driver/programs/one-unit-sm80")?;
//! let mut gate = Gate::default();
//! gate.arch = "90-real".parse()?;
//! let findings = gate.run(&statement);
//! assert_eq!((findings[0].rule, findings[0].modules[0].example_kernel()), (Rule::MissingTarget, Some("_Z2kbPi")));
//! # Ok::<(), gpuport::Error>(())
//! ```

mod finding;
mod promise;
#[cfg(feature = "settings")]
mod settings;

pub use finding::{Finding, Ignore, Rule};
pub use promise::Promise;

use crate::{
    Api, Device, Driver, Environment, File, Gpu, Image, ImageKind, Module, ReasonCode, Requirement,
    Role,
};
use crate::{Statement, Suffix, Target};
use indexmap::IndexMap;

/// What a release is held to. Each check is off until it is set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Gate {
    /// The targets that every module must have.
    pub arch: Promise,
    /// The oldest NVIDIA driver, or ROCm release, that must do on each promised GPU that it supports.
    pub min_drivers: Vec<Driver>,
    /// The most bytes of GPU code, as stored.
    pub max_size: Option<u64>,
    /// Whether targets beyond the promise are findings.
    pub no_extra_targets: bool,
    /// Whether debug builds are findings.
    pub no_debug: bool,
    /// The Vulkan versions and profiles that every shader must fit.
    pub profiles: Vec<Device>,
    /// Findings to let pass.
    pub ignore: Vec<Ignore>,
}

/// Findings by file, rule and message, each with its modules by offset.
type Gathered<'a> = IndexMap<(Option<usize>, Rule, String), IndexMap<u64, &'a Module>>;

fn api_of(target: Target) -> Api {
    if matches!(target, Target::Amd(_)) {
        Api::Rocm
    } else {
        Api::Cuda
    }
}

/// The modules that are loaded; link inputs only where there is nothing else.
fn held(file: &File, api: Api) -> impl Iterator<Item = &Module> {
    let of_api = move || {
        file.modules()
            .iter()
            .filter(move |module| module.is_for(api) && module.is_complete())
    };
    let role = if of_api().any(|module| module.role() == Role::Loadable) {
        Role::Loadable
    } else {
        Role::LinkInput
    };
    of_api().filter(move |module| module.role() == role)
}

fn runs_natively(image: &Image, promised: Target) -> bool {
    match (image.requirement(), promised) {
        (Requirement::Cubin(cubin), Target::Cuda(promised)) => {
            [cubin.label, cubin.target].iter().all(|own| {
                own.cubin_runs_on(promised.sm())
                    && (promised.suffix(), own.suffix()) != (Suffix::Family, Suffix::Architecture)
            })
        }
        (Requirement::AmdCodeObject(code), Target::Amd(promised)) => {
            let own = code.target;
            let keeps =
                |own: Option<bool>, promised: Option<bool>| own.is_none() || own == promised;
            // As for a GPU, xnack is off unless it is named.
            own.processor().runs_on(promised.processor())
                && keeps(own.xnack(), promised.xnack().or(Some(false)))
                && keeps(own.sramecc(), promised.sramecc())
        }
        _ => false,
    }
}

impl Gate {
    /// Whether any check is on.
    pub fn checks_anything(&self) -> bool {
        !self.arch.is_empty()
            || !self.min_drivers.is_empty()
            || !self.profiles.is_empty()
            || self.max_size.is_some()
            || self.no_debug
    }

    /// Every finding, ignored ones too. The release passes if all are ignored.
    pub fn run<'a>(&self, statement: &'a Statement) -> Vec<Finding<'a>> {
        let mut gathered = Gathered::new();
        self.check_input(statement, &mut gathered);
        for (index, file) in statement.files().iter().enumerate() {
            let mut add = |rule, message, module: &'a Module| {
                gathered
                    .entry((Some(index), rule, message))
                    .or_default()
                    .insert(module.offset(), module);
            };
            self.check_targets(file, &mut add);
            self.check_contents(file, &mut add);
            gathered.extend(file.gaps().iter().map(|gap| {
                (
                    (Some(index), Rule::Unreadable, gap.to_string()),
                    IndexMap::new(),
                )
            }));
        }
        self.check_loads(statement, &mut gathered);
        gathered.sort_by_key(|&(file, rule, _), _| (file, rule));
        let finding =
            |((file, rule, message), modules): ((Option<usize>, _, _), IndexMap<_, _>)| {
                let file = file.map(|index| &statement.files()[index]);
                let finding = Finding {
                    rule,
                    file,
                    modules: modules.into_values().collect(),
                    message,
                    ignored: false,
                };
                Finding {
                    ignored: self.ignore.iter().any(|ignore| ignore.covers(&finding)),
                    ..finding
                }
            };
        gathered.into_iter().map(finding).collect()
    }

    fn check_input(&self, statement: &Statement, gathered: &mut Gathered<'_>) {
        let mut add =
            |rule, message: String| _ = gathered.entry((None, rule, message)).or_default();
        let targets = self
            .arch
            .real()
            .chain(self.arch.ptx().map(Target::Cuda))
            .map(api_of);
        let drivers = self.min_drivers.iter().map(|driver| driver.api());
        if statement
            .modules()
            .all(|module| module.role() == Role::Empty)
        {
            return add(Rule::NoGpuCode, "there is no GPU code".into());
        }
        for api in targets
            .chain(drivers)
            .chain(self.profiles.iter().map(Device::api))
        {
            if !statement
                .modules()
                .any(|module| module.is_for(api) && module.role() != Role::Empty)
            {
                add(
                    Rule::NoGpuCode,
                    format!("there is no code for {api} to hold to the promise"),
                );
            }
        }
        let size = statement
            .images()
            .map(Image::stored_size)
            .fold(0, u64::saturating_add);
        if let Some(ceiling) = self.max_size.filter(|&ceiling| size > ceiling) {
            add(
                Rule::TooLarge,
                format!("the GPU code takes {size} bytes, and the ceiling is {ceiling}"),
            );
        }
    }

    fn check_targets<'a>(&self, file: &'a File, add: &mut impl FnMut(Rule, String, &'a Module)) {
        for target in self.arch.real() {
            for module in held(file, api_of(target))
                .filter(|module| !module.images().iter().any(|i| runs_natively(i, target)))
            {
                add(
                    Rule::MissingTarget,
                    format!("no machine code runs on {target}"),
                    module,
                );
            }
        }
        for target in self.arch.ptx() {
            let is_it = |image: &Image| matches!(image.requirement(), Requirement::Ptx(ptx) if ptx.label == target && ptx.target == target);
            let has_it = |module: &Module| module.images().iter().any(is_it);
            // A linked module keeps its PTX in its units.
            let unit = |offset: &u64| {
                file.modules()
                    .binary_search_by_key(offset, Module::offset)
                    .ok()
                    .map(|index| &file.modules()[index])
            };
            let units_have_it = |module: &Module| {
                module
                    .units()
                    .iter()
                    .all(|at| unit(at).is_some_and(|u| u.role() == Role::Empty || has_it(u)))
            };
            for module in held(file, Api::Cuda)
                .filter(|m| !has_it(m) && (m.units().is_empty() || !units_have_it(m)))
            {
                add(
                    Rule::MissingPtx,
                    format!("there is no PTX for {target}"),
                    module,
                );
            }
        }
    }

    fn check_contents<'a>(&self, file: &'a File, add: &mut impl FnMut(Rule, String, &'a Module)) {
        for module in file
            .modules()
            .iter()
            .filter(|module| module.role() != Role::Empty)
        {
            if self.no_debug && module.images().iter().any(Image::is_debug) {
                add(Rule::DebugCode, "it is a debug build".into(), module);
            }
            for image in module.images().iter().filter(|_| self.no_extra_targets) {
                let Some(target) = image.target() else {
                    continue;
                };
                let is_promised = match (image.kind(), target) {
                    (ImageKind::Ptx, _) => self
                        .arch
                        .ptx()
                        .any(|promised| Target::Cuda(promised) == target),
                    (_, Target::Amd(own)) => self.arch.real().any(|it| {
                        it == target || it == Target::Amd(crate::AmdTarget::new(own.processor()))
                    }),
                    _ => self.arch.real().any(|promised| promised == target),
                };
                if !is_promised {
                    add(
                        Rule::ExtraTarget,
                        format!("{} for {target} was not promised", image.kind()),
                        module,
                    );
                }
            }
        }
    }

    /// The GPUs that the promise names, or that its PTX reaches. With no targets promised, all of them.
    fn promised_gpus(&self) -> impl Iterator<Item = Gpu> {
        Gpu::all().filter(|gpu| {
            let is_named = |target| match (target, gpu.amd_target()) {
                (Target::Cuda(target), _) => gpu.sm() == Some(target.sm()),
                (Target::Amd(target), own) => {
                    own.is_some_and(|own| target.processor().runs_on(own.processor()))
                }
                _ => false,
            };
            let is_reached = |target: crate::CudaTarget| {
                gpu.sm().is_some_and(|sm| target.ptx_runs_on(sm)) && !gpu.is_tegra()
            };
            self.arch.is_empty()
                || self.arch.real().any(is_named)
                || self.arch.ptx().any(is_reached)
        })
    }

    fn check_loads<'a>(&self, statement: &'a Statement, gathered: &mut Gathered<'a>) {
        let on_gpu = |gpu: Gpu| {
            let floor = self
                .min_drivers
                .iter()
                .copied()
                .find(|driver| driver.api() == gpu.api());
            // A GPU that came after the promised driver is held to its own first one.
            match floor.map(|floor| {
                gpu.first_driver()
                    .filter(|&first| !floor.is_at_least(first))
                    .unwrap_or(floor)
            }) {
                Some(driver) => Some(Environment::from(gpu).with_driver(driver)),
                None => (!self.arch.is_empty()).then(|| gpu.into()),
            }
        };
        for environment in self
            .promised_gpus()
            .filter_map(on_gpu)
            .chain(self.profiles.iter().cloned().map(Environment::from))
        {
            let verdict = statement.check(&environment);
            for (index, (judged, file)) in verdict.files().iter().zip(statement.files()).enumerate()
            {
                for (each, module) in judged
                    .modules()
                    .zip(file.modules())
                    .filter(|(each, _)| each.counts)
                {
                    for reason in each.verdict.reasons() {
                        let (rule, message) = match reason.code() {
                            ReasonCode::Unreadable => continue,
                            _ if environment.gpu().is_none() => (
                                Rule::ProfileNotMet,
                                format!("{environment}: {}", reason.message()),
                            ),
                            // With no image chosen, a missing target is the finding.
                            code if each.verdict.image().is_none()
                                && code != ReasonCode::DriverTooOld =>
                            {
                                continue;
                            }
                            ReasonCode::DriverTooOld | ReasonCode::PtxTooNew => (
                                Rule::DriverTooOld,
                                reason
                                    .message()
                                    .split(';')
                                    .next()
                                    .unwrap_or_default()
                                    .into(),
                            ),
                            _ => (Rule::DoesNotLoad, reason.message().into()),
                        };
                        gathered
                            .entry((Some(index), rule, message))
                            .or_default()
                            .insert(module.offset(), module);
                    }
                }
            }
        }
    }
}
