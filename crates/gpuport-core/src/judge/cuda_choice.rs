//! Which image the CUDA driver picks. It goes by the labels alone, and never tries a second image.

use super::environment::PtxJit;
use crate::catalog::facts::Catalog;
use crate::catalog::nvidia::is_later_of_same_major;
use crate::model::cuda_target::{CudaTarget, Sm, Suffix};
use crate::model::image::Image;
use crate::model::module::{Container, Module};
use crate::model::requirement::Requirement;
use std::cmp::Reverse;

/// How far back [`Loader::may_choose`] looks, so that a module of very many images stays cheap.
const MOST_EARLIER_IMAGES: usize = 64;

/// The loader of one driver on one GPU.
#[derive(Clone, Copy, Debug)]
pub(super) struct Loader {
    catalog: &'static Catalog,
    gpu: Sm,
    pub(super) jit: PtxJit,
    /// Whether it sees the images that `nvcc --concat` compressed together.
    pub(super) reads_groups: bool,
    /// Whether it gives a Tegra GPU the cubins of its desktop neighbours.
    pub(super) shares_desktop_cubins: bool,
}

impl Loader {
    /// The loader of a current driver, as far as it is known.
    pub(super) fn new(catalog: &'static Catalog, gpu: Sm, jit: PtxJit) -> Self {
        Self {
            catalog,
            gpu,
            jit,
            reads_groups: true,
            shares_desktop_cubins: false,
        }
    }

    /// Whether any driver may give this GPU the cubins of its desktop neighbours.
    pub(super) fn may_share_desktop_cubins(self) -> bool {
        self.catalog.nvidia.desktop_cubins_from(self.gpu).is_some()
    }

    pub(super) fn runs_cubin(self, target: CudaTarget) -> bool {
        self.catalog.nvidia.cubin_runs_on(target, self.gpu)
            || (self.shares_desktop_cubins && is_later_of_same_major(self.gpu, target.sm()))
    }

    pub(super) fn compiles_ptx(self, target: CudaTarget) -> bool {
        self.catalog.nvidia.ptx_runs_on(target, self.gpu)
    }

    /// Whether the image's label fits the GPU.
    pub(super) fn takes(self, image: &Image) -> bool {
        match image.requirement() {
            Requirement::Cubin(cubin) => self.runs_cubin(cubin.label),
            Requirement::Ptx(ptx) => self.compiles_ptx(ptx.label),
            _ => false,
        }
    }

    /// The position of the image that it picks. Any cubin that fits beats all PTX.
    pub(super) fn choose(self, module: &Module) -> Option<usize> {
        // A bare image is loaded as what it is, since there is nothing to choose from.
        let is_bare = module.container() == Container::Bare;
        if (is_bare || !self.jit.is_forced())
            && let Some(cubin) = self.best_cubin(module)
        {
            return Some(cubin);
        }
        self.best_ptx(module)
    }

    /// The highest target wins, and the first of equals.
    fn best_cubin(self, module: &Module) -> Option<usize> {
        let mut best = None;
        for (position, image) in self.visible_images(module) {
            if let Requirement::Cubin(cubin) = image.requirement()
                && self.runs_cubin(cubin.label)
            {
                best = best.max(Some((cubin.label, Reverse(position))));
            }
        }
        best.map(|(_, Reverse(position))| position)
    }

    /// The highest target wins. Of equals the first does, except that for plain PTX of the GPU's
    /// own number the last does.
    fn best_ptx(self, module: &Module) -> Option<usize> {
        let is_bare = module.container() == Container::Bare;
        let own_target = CudaTarget::new(self.gpu, Suffix::Plain);

        let mut best_label = None;
        let mut best_position = None;
        for (position, image) in self.visible_images(module) {
            let Requirement::Ptx(ptx) = image.requirement() else {
                continue;
            };
            if !is_bare && !self.compiles_ptx(ptx.label) {
                continue;
            }
            let label = Some(ptx.label);
            if label > best_label || (label == best_label && ptx.label == own_target) {
                best_label = label;
                best_position = Some(position);
            }
        }
        best_position
    }

    fn visible_images(self, module: &Module) -> impl Iterator<Item = (usize, &Image)> {
        let images = module.images().iter().enumerate();
        images.filter(move |(_, image)| self.reads_groups || !image.is_grouped())
    }

    /// Whether [`choose`](Self::choose) might pick this image on some driver, when only the images
    /// before it are known.
    pub(super) fn may_choose(self, image: &Image, earlier: &[Image]) -> bool {
        match image.requirement() {
            Requirement::Cubin(_) => self.is_usable_cubin(image),
            Requirement::Ptx(ptx) => {
                // A grouped cubin does not beat it on a driver that cannot see the group.
                let mut nearest = earlier.iter().rev().take(MOST_EARLIER_IMAGES);
                let is_beaten =
                    nearest.any(|other| self.is_usable_cubin(other) && !other.is_grouped());
                self.compiles_ptx(ptx.label) && !is_beaten
            }
            _ => false,
        }
    }

    fn is_usable_cubin(self, image: &Image) -> bool {
        match image.requirement() {
            Requirement::Cubin(cubin) => self.runs_cubin(cubin.label) && !self.jit.is_forced(),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cubin, fat_binary, ptx};

    fn loader(gpu: u16) -> Loader {
        Loader::new(Catalog::builtin(), Sm::new(gpu), PtxJit::Default)
    }

    #[test]
    fn the_highest_cubin_that_fits_beats_all_ptx() {
        let module = fat_binary([
            ptx("sm_89", "8.0"),
            cubin("sm_80"),
            cubin("sm_86"),
            cubin("sm_90"),
        ]);
        assert_eq!(loader(89).choose(&module), Some(2));
        assert_eq!(loader(120).choose(&module), Some(0));
        assert_eq!(loader(75).choose(&module), None);
    }

    #[test]
    fn a_cubin_for_this_gpu_alone_beats_a_plain_one() {
        let module = fat_binary([cubin("sm_90"), cubin("sm_90a"), cubin("sm_90a")]);
        assert_eq!(loader(90).choose(&module), Some(1));
    }

    #[test]
    fn of_equal_ptx_the_last_wins_only_on_its_own_gpu() {
        let module = fat_binary([ptx("sm_80", "8.0"), ptx("sm_80", "7.0")]);
        assert_eq!(loader(80).choose(&module), Some(1));
        assert_eq!(loader(90).choose(&module), Some(0));
    }

    #[test]
    fn forced_jit_ignores_cubins() {
        let forced = Loader {
            jit: PtxJit::Force,
            ..loader(80)
        };
        assert_eq!(
            forced.choose(&fat_binary([cubin("sm_80"), ptx("sm_70", "6.0")])),
            Some(1)
        );
    }

    #[test]
    fn an_old_driver_does_not_see_grouped_images() {
        let module = fat_binary([cubin("sm_80").with_grouped(true), ptx("sm_80", "7.0")]);
        let old = Loader {
            reads_groups: false,
            ..loader(80)
        };
        assert_eq!(old.choose(&module), Some(1));
        assert_eq!(loader(80).choose(&module), Some(0));
    }

    #[test]
    fn whatever_is_chosen_was_foreseen() {
        let kinds = [
            cubin("sm_80"),
            cubin("sm_90a"),
            cubin("sm_90").with_grouped(true),
            ptx("sm_80", "7.0"),
            ptx("sm_90", "8.0"),
        ];
        for first in &kinds {
            for second in &kinds {
                let module = fat_binary([first.clone(), second.clone()]);
                for reads_groups in [false, true] {
                    assert_foreseen(
                        Loader {
                            reads_groups,
                            ..loader(86)
                        },
                        &module,
                    );
                    assert_foreseen(
                        Loader {
                            reads_groups,
                            ..loader(90)
                        },
                        &module,
                    );
                }
            }
        }
    }

    fn assert_foreseen(loader: Loader, module: &Module) {
        if let Some(position) = loader.choose(module) {
            let images = module.images();
            assert!(
                loader.may_choose(&images[position], &images[..position]),
                "{module:?}"
            );
        }
    }
}
