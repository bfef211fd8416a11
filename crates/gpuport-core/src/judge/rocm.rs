//! What ROCm does with a module, by the source of HIP, comgr and ROCr.
//!
//! The choice of an image was compared with comgr itself. Nothing was measured on a GPU.

use super::cause::Cause;
use super::holdings::Holdings;
use super::machine::{Machine, note_if_inferred};
use super::module_verdict::{Choice, ModuleVerdict};
use super::outcome::Route;
use super::rocm_cause::{Feature, RocmCause};
use super::rocm_choice::{
    Chosen, Fit, best_fit, choose, fits, had_fit, has_machine_code, label_of,
};
use crate::catalog::facts::Catalog;
use crate::catalog::floors::Floor;
use crate::catalog::hip;
use crate::model::amd_target::{AmdTarget, Gfx};
use crate::model::driver::Driver;
use crate::model::file::File;
use crate::model::host::Runtime;
use crate::model::image::{Compression, Image};
use crate::model::module::{Container, Module};
use crate::model::requirement::{AmdRequirement, Requirement};
use crate::model::target::Target;

pub(super) fn judge(
    module: &Module,
    file: &File,
    gpu: AmdTarget,
    machine: &Machine,
) -> ModuleVerdict {
    let mut load = Load {
        module,
        gpu,
        machine,
        verdict: machine.start_verdict(),
    };
    match choose(module, gpu, machine.catalog()) {
        Some(chosen) => load.load_image(chosen),
        None => load.verdict.add(why_nothing_fits(module, gpu, machine)),
    }

    for &runtime in file.runtimes() {
        if let Runtime::Hip(major) = runtime {
            load.require_runtime(major);
        }
    }
    load.verdict
}

/// One module on its way through one release of ROCm.
struct Load<'a> {
    module: &'a Module,
    gpu: AmdTarget,
    machine: &'a Machine,
    verdict: ModuleVerdict,
}

impl Load<'_> {
    fn load_image(&mut self, chosen: Chosen) {
        let image = &self.module.images()[chosen.position];
        self.unpack(image);

        let route = match image.requirement() {
            Requirement::AmdCodeObject(code) => {
                self.find_by_triple(chosen.fit);
                self.load_code_object(code, label_of(image));
                Route::Native
            }
            _ => {
                self.require_floor(Feature::Spirv, self.machine.catalog().floors.amd_spirv);
                let unchecked = "whether the SPIR-V compiles for this GPU";
                self.verdict.not_checked.push(unchecked);
                Route::Jit
            }
        };
        self.verdict.choice = Some(Choice {
            image: chosen.position,
            route,
        });
    }

    /// What the release needs to get at the chosen image.
    fn unpack(&mut self, chosen: &Image) {
        let floors = &self.machine.catalog().floors;
        if self.module.container() == Container::Kpack {
            return self.require_or_doubt(Feature::Kpack, floors.kpack, floors.kpack_untested);
        }
        if self.module.container() != Container::OffloadBundle
            || chosen.compression() == Compression::None
        {
            return;
        }

        match self.module.compressed_bundle_version() {
            Some(1) => self.verdict.add(RocmCause::CompressedBundle1),
            Some(3) => self.require_or_doubt(
                Feature::CompressedBundle3,
                floors.compressed_bundles_3,
                floors.compressed_bundles_3_untested,
            ),
            _ => self.require_floor(Feature::CompressedBundle, floors.compressed_bundles),
        }
    }

    fn find_by_triple(&mut self, fit: Fit) {
        let floors = &self.machine.catalog().floors;
        let is_certain = match fit {
            Fit::LooseTriple => self.machine.has(floors.exact_bundle_ids),
            Fit::OtherTriple => {
                let untested = floors.amdgpu_triples_untested;
                self.verdict.drivers_that_differ.push(untested);
                !self.machine.has(untested)
            }
            _ => return,
        };
        self.verdict.add(RocmCause::UnusualTriple { is_certain });
    }

    fn load_code_object(&mut self, code: &AmdRequirement, label: Option<AmdTarget>) {
        if let Some(label) = label.filter(|&label| label != code.target) {
            self.compare_with_label(code.target, label);
        }
        if code.target.processor().is_generic() {
            self.require_generic(code.target.processor());
        }

        let floors = &self.machine.catalog().floors;
        let feature = Feature::CodeObject(code.version);
        match code.version {
            4 => self.require(feature, floors.code_object_4),
            5 => self.require(feature, floors.code_object_5),
            6 => self.require(feature, floors.code_object_6),
            _ => self.verdict.add(RocmCause::NoKnownRelease(feature)),
        }

        if code.target.xnack().is_some() && self.gpu.xnack().is_none() {
            let note = "the GPU is in its default mode, xnack-";
            self.verdict.inferred.push(note.into());
        }
    }

    /// The code was chosen by its label, and is now loaded by its own header.
    fn compare_with_label(&mut self, target: AmdTarget, label: AmdTarget) {
        let gpu = self.gpu;
        let assumed = gpu
            .with_xnack(gpu.xnack().or(label.xnack()))
            .with_sramecc(gpu.sramecc().or(label.sramecc()));
        let needs_unnamed_mode = (target.xnack() == Some(true) && assumed.xnack().is_none())
            || (target.sramecc().is_some() && assumed.sramecc().is_none());

        if !fits(target, assumed, self.machine.catalog()) {
            let cause = RocmCause::Mislabelled { gpu, label, target };
            self.verdict.add(cause);
        } else if needs_unnamed_mode {
            let holdings = Holdings::of(self.module);
            self.verdict
                .add(RocmCause::DependsOnModes { gpu, holdings });
        }
    }

    fn require_generic(&mut self, generic: Gfx) {
        let feature = Feature::Generic(generic);
        let Some(first) = self.machine.catalog().amd().first_rocm_for_generic(generic) else {
            return self.verdict.add(RocmCause::NoKnownRelease(feature));
        };
        let floor = Driver::from(first);
        if self.module.container() == Container::OffloadBundle {
            return self.require(feature, floor);
        }
        // ROCr took generic code before HIP asked bundles for it, so an earlier release may do.
        if !self.machine.require(floor, &mut self.verdict) {
            let cause = RocmCause::ReleaseUntested { feature, floor };
            self.verdict.add(cause);
        }
    }

    fn require_runtime(&mut self, major: u16) {
        let feature = Feature::Runtime(major);
        let Some(runtime) = hip::runtime(major) else {
            return self.verdict.add(RocmCause::NoKnownRelease(feature));
        };
        self.require(feature, runtime.first_rocm.into());

        let newest = self.machine.catalog().floors.newest_rocm;
        let (Some(installed), Some(newest)) = (self.machine.driver().rocm(), newest.rocm()) else {
            return;
        };
        match runtime.last_rocm {
            Some(last) if installed > last => self.verdict.add(RocmCause::RuntimeGone {
                hip: major,
                installed,
                first: runtime.first_rocm,
                last,
            }),
            None if installed.major() > newest.major() => {
                self.verdict.add(RocmCause::NoKnownRelease(feature));
            }
            _ => {}
        }
    }

    fn require(&mut self, feature: Feature, floor: Driver) {
        if !self.machine.require(floor, &mut self.verdict) {
            self.verdict
                .add(RocmCause::ReleaseTooOld { feature, floor });
        }
    }

    fn require_floor(&mut self, feature: Feature, floor: Floor) {
        self.require(feature, floor.linux);
        let fact = format_args!("{feature} needs ROCm {}", floor.linux);
        note_if_inferred(&mut self.verdict, fact, floor.source);
    }

    /// The releases from `untested` to the floor may have the feature too.
    fn require_or_doubt(&mut self, feature: Feature, floor: Floor, untested: Driver) {
        if self.machine.has(untested) && !self.machine.has(floor.linux) {
            let floor = floor.linux;
            let cause = RocmCause::ReleaseUntested { feature, floor };
            return self.verdict.add(cause);
        }
        self.require_floor(feature, floor);
    }
}

fn why_nothing_fits(module: &Module, gpu: AmdTarget, machine: &Machine) -> Cause {
    let catalog = machine.catalog();
    let holdings = Holdings::of(module);
    if best_fit(module, gpu, catalog).is_some() {
        return RocmCause::DependsOnModes { gpu, holdings }.into();
    }

    let images = module.images();
    if let Some(image) = images.iter().find(|each| has_no_rule(each, gpu, catalog)) {
        return Cause::UnknownKind(image.kind());
    }
    for image in images {
        if let Requirement::AmdCodeObject(code) = image.requirement()
            && fits(code.target, gpu, catalog)
        {
            let label = label_of(image);
            return RocmCause::HiddenByLabel { gpu, label }.into();
        }
    }

    if had_fit(module, gpu, catalog) {
        return Cause::Pruned(machine.gpu);
    }

    RocmCause::NoImage {
        gpu,
        holdings,
        stand_in: stand_in(module, gpu, catalog),
        is_in_kpack: module.container() == Container::Kpack,
    }
    .into()
}

/// A processor that the module has code for, and that the GPU can be made to pass for.
fn stand_in(module: &Module, gpu: AmdTarget, catalog: &Catalog) -> Option<Gfx> {
    let stand_ins = &catalog.amd().find_gpu(gpu.processor())?.stand_ins;
    let has_code = |processor: &Gfx| has_machine_code(module, AmdTarget::new(*processor), catalog);
    stand_ins.iter().copied().find(has_code)
}

/// Whether ROCm might load the image by a rule that is not known.
fn has_no_rule(image: &Image, gpu: AmdTarget, catalog: &Catalog) -> bool {
    match (image.requirement(), image.target()) {
        // A processor that is newer than the catalog may have joined a generic family.
        (Requirement::AmdCodeObject(code), _) => {
            let own = code.target.processor();
            let is_new_gpu = catalog.amd().find_gpu(gpu.processor()).is_none();
            is_new_gpu && own.is_generic() && own.major() == gpu.processor().major()
        }
        (Requirement::AmdSpirv, _) => true,
        (_, Some(Target::Amd(target))) => fits(target, gpu, catalog),
        (requirement, _) => requirement.api().is_none(),
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    #[test]
    fn code_for_the_very_processor_beats_generic_code() {
        let module = || bundle([code_object("gfx11-generic", 6), code_object("gfx1100", 5)]);
        assert_eq!(judge(module(), "gfx1100").image(), Some(1));
        assert_eq!(judge(module(), "gfx1101").image(), Some(0));
        assert_eq!(judge(module(), "gfx942").outcome(), Outcome::Fails);
        assert_eq!(judge(module(), "gfx1180").outcome(), Outcome::Unknown);
    }

    #[test]
    fn xnack_is_off_unless_it_is_named() {
        let on = |target, gpu| judge(bundle([code_object(target, 5)]), gpu).outcome();
        assert_eq!(on("gfx90a:xnack-", "gfx90a"), Outcome::Loads);
        assert_eq!(on("gfx90a:xnack+", "gfx90a"), Outcome::Unknown);
        assert_eq!(on("gfx90a:xnack-", "gfx90a:xnack+"), Outcome::Fails);
    }

    #[test]
    fn an_unnamed_sramecc_mode_needs_code_for_both() {
        let on = code_object("gfx90a:sramecc+", 5);
        let off = code_object("gfx90a:sramecc-", 5);
        assert_eq!(
            judge(bundle([on.clone()]), "gfx90a").outcome(),
            Outcome::Unknown
        );
        assert_eq!(judge(bundle([on, off]), "gfx90a").outcome(), Outcome::Loads);
    }

    #[test]
    fn a_linked_runtime_needs_its_own_major_release() {
        let on = |machine| {
            let file = library("k.so", [bundle([code_object("gfx90a", 5)])])
                .with_host(Host::default(), vec![Runtime::Hip(6)]);
            codes(&judge_file(file, &environment(machine)))
        };
        assert_eq!(on("gfx90a@rocm5.7"), [ReasonCode::DriverTooOld]);
        assert_eq!(on("gfx90a@rocm6.4"), []);
        assert_eq!(on("gfx90a@rocm7.0"), [ReasonCode::RuntimeMismatch]);
    }

    fn linking(hip: u16, machine: &str) -> Outcome {
        let file = library("k.so", [bundle([code_object("gfx90a", 5)])])
            .with_host(Host::default(), vec![Runtime::Hip(hip)]);
        judge_file(file, &environment(machine)).outcome()
    }

    #[test]
    fn hips_major_version_is_not_rocms() {
        assert_eq!(linking(7, "gfx90a@rocm10.0"), Outcome::Loads);
        assert_eq!(linking(5, "gfx90a@rocm6.0"), Outcome::Loads);
        assert_eq!(linking(5, "gfx90a@rocm6.1"), Outcome::Fails);
    }

    #[test]
    fn a_runtime_or_a_major_release_beyond_the_catalog_is_unknown() {
        assert_eq!(linking(99, "gfx90a@rocm7.0"), Outcome::Unknown);
        assert_eq!(linking(7, "gfx90a@rocm99.0"), Outcome::Unknown);
    }

    fn first_release(module: Module, gpu: &str) -> String {
        judge(module, gpu).min_driver().unwrap().to_string()
    }

    #[test]
    fn each_code_object_version_has_a_first_release() {
        let first = |version| first_release(bundle([code_object("gfx906", version)]), "gfx906");
        assert_eq!([4, 5, 6].map(first), ["4.1", "5.2", "6.3"]);
    }

    #[test]
    fn generic_code_is_chosen_from_a_bundle_from_6_4_on() {
        let generic = || code_object("gfx11-generic", 6);
        assert_eq!(first_release(bundle([generic()]), "gfx1100"), "6.4");
        let in_bundle = judge(bundle([generic()]), "gfx1100@rocm6.3");
        assert_eq!(in_bundle.outcome(), Outcome::Fails);

        let bare = Module::new(Container::Bare, 0, 100, vec![generic()]);
        assert_eq!(judge(bare, "gfx1100@rocm6.3").outcome(), Outcome::Unknown);
    }

    fn compressed(version: u16, machine: &str) -> Outcome {
        let image = code_object("gfx90a", 5).with_storage(Compression::Zstd, 10);
        let module = bundle([image]).with_compressed_bundle_version(version);
        judge(module, machine).outcome()
    }

    #[test]
    fn a_compressed_bundle_is_judged_by_its_version() {
        assert_eq!(compressed(1, "gfx90a"), Outcome::Fails);
        assert_eq!(compressed(2, "gfx90a@rocm6.1"), Outcome::Fails);
        assert_eq!(compressed(2, "gfx90a@rocm6.2"), Outcome::Loads);
        assert_eq!(compressed(3, "gfx90a@rocm6.4"), Outcome::Fails);
        assert_eq!(compressed(3, "gfx90a@rocm7.0"), Outcome::Unknown);
        assert_eq!(compressed(3, "gfx90a@rocm7.1"), Outcome::Loads);
    }

    fn labelled(target: &str, id: BundleId) -> Image {
        let code = AmdRequirement::new(target.parse().unwrap(), 5);
        image(Requirement::AmdCodeObject(code.with_bundle_id(id)))
    }

    #[test]
    fn code_under_another_gpus_id_loads_on_neither() {
        let id = BundleId::Hip("gfx942".parse().unwrap());
        let module = || bundle([labelled("gfx90a", id), code_object("gfx942", 5)]);
        assert_eq!(judge(module(), "gfx90a").outcome(), Outcome::Fails);
        assert_eq!(judge(module(), "gfx942").outcome(), Outcome::Fails);
    }

    #[test]
    fn a_triple_of_newer_llvm_is_unknown_on_the_newest_releases() {
        let id = BundleId::OtherTriple("gfx942".parse().unwrap());
        let on = |machine| judge(bundle([labelled("gfx942", id)]), machine).outcome();
        assert_eq!(on("gfx942@rocm7.2"), Outcome::Fails);
        assert_eq!(on("gfx942@rocm10.0"), Outcome::Unknown);
        assert_eq!(on("gfx942"), Outcome::Unknown);
    }

    #[test]
    fn spirv_is_compiled_where_no_machine_code_fits() {
        let module = || bundle([image(Requirement::AmdSpirv), code_object("gfx942", 5)]);
        assert_eq!(judge(module(), "gfx942").route(), Some(Route::Native));
        assert_eq!(judge(module(), "gfx1100").route(), Some(Route::Jit));
        assert_eq!(first_release(module(), "gfx1100"), "6.4");
    }

    #[test]
    fn the_override_is_advised_only_for_a_near_relative() {
        let fix = |gpu| {
            let verdict = judge(bundle([code_object("gfx1030", 5)]), gpu);
            verdict.reasons()[0].fix().unwrap().to_owned()
        };
        assert!(fix("gfx1032").contains("HSA_OVERRIDE_GFX_VERSION=10.3.0"));
        assert!(!fix("gfx1100").contains("HSA_OVERRIDE_GFX_VERSION"));
    }

    #[test]
    fn a_processor_has_a_first_and_a_last_release() {
        let on = |gpu, release| {
            let machine = format!("{gpu}@rocm{release}");
            judge(bundle([code_object(gpu, 5)]), &machine).outcome()
        };
        assert_eq!(on("gfx1151", "6.0"), Outcome::Fails);
        assert_eq!(on("gfx1151", "6.1"), Outcome::Loads);
        assert_eq!(on("gfx940", "7.0"), Outcome::Fails);
        assert_eq!(on("gfx1100", "5.4"), Outcome::Unknown);
        assert_eq!(on("gfx1310", "6.3"), Outcome::Fails);
        assert_eq!(on("gfx1310", "10.0"), Outcome::Unknown);
        assert_eq!(on("gfx1999", "6.3"), Outcome::Unknown);
    }
}
