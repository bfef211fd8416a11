//! What the CUDA driver does with a module.

use super::cause::Cause;
use super::cuda_cause::{CudaCause, Feature};
use super::cuda_choice::Loader;
use super::cuda_image::{self, Linking};
use super::environment::PtxJit;
use super::holdings::Holdings;
use super::machine::Machine;
use super::module_verdict::{Choice, ModuleVerdict};
use super::outcome::Route;
use crate::model::cuda_target::{Sm, Suffix};
use crate::model::file::File;
use crate::model::host::Runtime;
use crate::model::image::{Compression, Image};
use crate::model::module::{Container, Module};
use crate::model::requirement::{ImageKind, Requirement};

/// The first GPU that Tile IR compiles for, whatever target its label names.
const FIRST_TILE_IR_GPU: Sm = Sm::new(80);

/// What a machine's loader is known to do, and the most that it may do.
pub(super) struct Loaders {
    pub(super) known: Loader,
    pub(super) possible: Loader,
}

impl Loaders {
    pub(super) fn of(sm: Sm, machine: &Machine) -> Self {
        let catalog = machine.catalog();
        let mut known = Loader::new(catalog, sm, machine.ptx_jit);
        known.reads_groups = machine.has(catalog.floors.concat_groups);

        let mut possible = known;
        possible.reads_groups |= machine.has(catalog.floors.concat_groups_untested);
        possible.shares_desktop_cubins = catalog
            .nvidia
            .desktop_cubins_from(sm)
            .is_some_and(|floor| machine.has(floor));
        Self { known, possible }
    }
}

/// Where the driver's behaviour is not known, judges both ways and answers only if they agree.
pub(super) fn judge(module: &Module, file: &File, sm: Sm, machine: &Machine) -> ModuleVerdict {
    let catalog = machine.catalog();
    let load_with = |loader| {
        Load {
            module,
            file,
            sm,
            machine,
            loader,
        }
        .judge()
    };

    let Loaders { known, possible } = Loaders::of(sm, machine);
    let verdict = load_with(known);
    if known.choose(module) == possible.choose(module)
        || verdict.outcome() == load_with(possible).outcome()
    {
        return verdict;
    }
    if known.reads_groups == possible.reads_groups {
        return ModuleVerdict::because(CudaCause::DesktopCubinsUntested(machine.gpu));
    }
    let upgrade = machine.upgrade_to(catalog.floors.concat_groups);
    ModuleVerdict::because(CudaCause::GroupsUntested(upgrade))
}

/// One module on its way through one loader.
struct Load<'a> {
    module: &'a Module,
    file: &'a File,
    sm: Sm,
    machine: &'a Machine,
    loader: Loader,
}

impl Load<'_> {
    fn judge(&self) -> ModuleVerdict {
        let mut verdict = self.machine.start_verdict();
        match self.loader.choose(self.module) {
            Some(position) => self.load_image(position, &mut verdict),
            None => verdict.add(self.why_nothing_fits()),
        }

        for &runtime in self.file.runtimes() {
            if let Runtime::Cuda(toolkit) = runtime {
                cuda_image::require(Feature::Runtime(toolkit), self.machine, &mut verdict);
            }
        }
        if !verdict.reasons.is_empty() {
            self.note_drivers_that_differ(&mut verdict);
        }
        verdict
    }

    fn load_image(&self, position: usize, verdict: &mut ModuleVerdict) {
        let image = &self.module.images()[position];
        let linking = Linking::of(self.module, self.file);
        let route = match image.requirement() {
            Requirement::Cubin(cubin) => {
                cuda_image::load_cubin(cubin, linking, self.loader, self.machine, verdict);
                Route::Native
            }
            Requirement::Ptx(ptx) => {
                cuda_image::compile_ptx(ptx, linking, self.loader, self.machine, verdict);
                Route::Jit
            }
            _ => return,
        };
        verdict.choice = Some(Choice {
            image: position,
            route,
        });

        self.note_inferred_choice(image, verdict);
        self.unpack(image, verdict);
    }

    /// Says so where the image is the right choice only by what NVIDIA's linker does.
    fn note_inferred_choice(&self, chosen: &Image, verdict: &mut ModuleVerdict) {
        match chosen.requirement() {
            Requirement::Cubin(cubin) => {
                let old_name = cubin.label.sm();
                if self.machine.catalog().nvidia.renamed_to(old_name) == Some(self.sm) {
                    let sm = self.sm;
                    let note =
                        format!("{old_name} cubins run on {sm}: taken from what nvlink accepts");
                    verdict.inferred.push(note);
                }
            }
            Requirement::Ptx(ptx) if ptx.label.suffix() == Suffix::Family => {
                let is_plain_rival = |image: &Image| match image.requirement() {
                    Requirement::Ptx(other) => other.label == ptx.label.sm().into(),
                    _ => false,
                };
                if self.module.images().iter().any(is_plain_rival) {
                    let note = "`f` PTX is chosen over plain PTX: taken from what nvlink does";
                    verdict.inferred.push(note.into());
                }
            }
            _ => {}
        }
    }

    /// What the driver needs to get at the chosen image.
    fn unpack(&self, chosen: &Image, verdict: &mut ModuleVerdict) {
        let floors = &self.machine.catalog().floors;
        if chosen.is_grouped() {
            self.machine.require(floors.concat_groups, verdict);
        }

        // A bare zstd frame is decompressed by the library that holds it, not by the driver.
        if self.module.container() != Container::FatBinary {
            return;
        }
        let is_zstd = |image: &Image| image.compression() == Compression::Zstd;
        if is_zstd(chosen) {
            cuda_image::require(Feature::Zstd, self.machine, verdict);
        } else if self.module.images().iter().any(is_zstd) && !self.machine.has(floors.zstd.linux) {
            let note = "an old driver is not hindered by zstd images that it does not choose";
            verdict.inferred.push(note.into());
        }
    }

    fn why_nothing_fits(&self) -> Cause {
        let gpu = self.machine.gpu;

        if self.finds_image_if(|loader| loader.reads_groups = true) {
            let floor = self.machine.catalog().floors.concat_groups;
            return CudaCause::GroupsUnseen(self.machine.upgrade_to(floor)).into();
        }
        if let Some(image) = self
            .module
            .images()
            .iter()
            .find(|image| self.has_no_rule(image))
        {
            return Cause::UnknownKind(image.kind());
        }
        if self.finds_image_if(|loader| loader.jit = PtxJit::Default) {
            return CudaCause::JitForcedWithoutPtx(gpu).into();
        }
        let mut removed = self.module.removed_images().iter();
        if removed.any(|image| self.loader.takes(image)) {
            return Cause::Pruned(gpu);
        }
        let holdings = Holdings::of(self.module);
        CudaCause::NoImage { gpu, holdings }.into()
    }

    /// Whether the loader would find an image after this change to it.
    fn finds_image_if(&self, change: impl FnOnce(&mut Loader)) -> bool {
        let mut loader = self.loader;
        change(&mut loader);
        loader.choose(self.module).is_some()
    }

    /// Whether the driver might load the image by a rule that is not known.
    fn has_no_rule(&self, image: &Image) -> bool {
        match image.requirement() {
            Requirement::TileIr(target) => target.sm().min(FIRST_TILE_IR_GPU) <= self.sm,
            _ => matches!(image.kind(), ImageKind::Unknown | ImageKind::LlvmBitcode),
        }
    }

    /// Tells the search for a driver where a later one may choose another image.
    fn note_drivers_that_differ(&self, verdict: &mut ModuleVerdict) {
        let catalog = self.machine.catalog();
        if !self.loader.reads_groups && self.module.images().iter().any(Image::is_grouped) {
            verdict
                .drivers_that_differ
                .push(catalog.floors.concat_groups);
        }
        if let Some(floor) = catalog.nvidia.desktop_cubins_from(self.sm)
            && verdict.lacks_target()
            && self.finds_image_if(|loader| loader.shares_desktop_cubins = true)
        {
            verdict.drivers_that_differ.push(floor);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    #[test]
    fn the_choice_is_final_even_if_another_image_would_load() {
        let module = fat_binary([ptx("sm_70", "6.0"), ptx("sm_80", "8.8")]);
        let verdict = judge(module, "h100@570");
        assert_eq!(verdict.image(), Some(1));
        assert_eq!(
            verdict.driver_error(),
            Some(DriverError::UnsupportedPtxVersion)
        );
    }

    #[test]
    fn grouped_code_is_unknown_on_the_branch_that_was_not_measured() {
        let on = |machine| judge(fat_binary([cubin("sm_90").with_grouped(true)]), machine);
        assert_eq!(codes(&on("h100@580")), [ReasonCode::DriverTooOld]);
        assert_eq!(on("h100@590").outcome(), Outcome::Unknown);
        assert_eq!(on("h100@595").outcome(), Outcome::Loads);
    }

    #[test]
    fn a_desktop_cubin_is_never_said_to_load_on_orin() {
        let on = |machine| judge(fat_binary([cubin("sm_80")]), machine).outcome();
        assert_eq!(on("orin@580"), Outcome::Fails);
        assert_eq!(on("orin@595"), Outcome::Unknown);
        assert_eq!(on("orin"), Outcome::Unknown);
    }

    #[test]
    fn only_the_chosen_images_compression_sets_a_floor() {
        let zstd = cubin("sm_90").with_storage(Compression::Zstd, 10);
        let module = || fat_binary([cubin("sm_80"), zstd.clone()]);
        assert_eq!(judge(module(), "a100@535").outcome(), Outcome::Loads);
        assert_eq!(
            judge(module(), "h100@535").reasons()[0].subject(),
            Some("zstd")
        );
    }

    #[test]
    fn a_windows_file_gets_windows_driver_numbers() {
        let runtime = Runtime::Cuda(Toolkit::any_of(12));
        let file = library("k.dll", [fat_binary([cubin("sm_80")])])
            .with_host("windows".parse().unwrap(), vec![runtime]);
        let verdict = judge_file(file, &environment("a100"));
        assert_eq!(verdict.min_driver().unwrap().to_string(), "527.41");
    }

    #[test]
    fn forced_jit_is_not_a_missing_target() {
        let forced = environment("a100@580").with_ptx_jit(PtxJit::Force);
        let verdict = judge_file(library("k", [fat_binary([cubin("sm_80")])]), &forced);
        assert_eq!(verdict.outcome(), Outcome::Fails);
        assert!(!verdict.lacks_target());
    }
}
