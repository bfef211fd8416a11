//! Which of a module's images HIP chooses.
//!
//! It asks for the GPU's own processor, then for its generic family, then for SPIR-V. Each time
//! the first entry whose id fits wins, whatever that entry really holds.

use crate::catalog::facts::Catalog;
use crate::model::amd_target::AmdTarget;
use crate::model::image::{Compression, Image};
use crate::model::module::{Container, Module};
use crate::model::requirement::{BundleId, Requirement};

/// How an image comes to be chosen, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    OwnProcessor,
    Generic,
    Spirv,
    /// Its id names the GPU, with a triple that not every release recognises.
    OtherTriple,
    LooseTriple,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Chosen {
    pub(super) fit: Fit,
    pub(super) position: usize,
}

/// The image that is loaded, if there is one in every mode that the GPU may be in.
pub(super) fn choose(module: &Module, gpu: AmdTarget, catalog: &Catalog) -> Option<Chosen> {
    // A device has xnack off unless HSA_XNACK=1 is set. Nothing tells its sramecc mode.
    let gpu = gpu.with_xnack(gpu.xnack().or(Some(false)));
    let with_sramecc = gpu.with_sramecc(gpu.sramecc().or(Some(true)));
    let without_sramecc = gpu.with_sramecc(gpu.sramecc().or(Some(false)));

    let without = best_fit(module, without_sramecc, catalog)?;
    let with = best_fit(module, with_sramecc, catalog)?;
    // The worse fit asks more of the release.
    Some(if without.fit > with.fit {
        without
    } else {
        with
    })
}

pub(super) fn has_machine_code(module: &Module, gpu: AmdTarget, catalog: &Catalog) -> bool {
    choose(module, gpu, catalog).is_some_and(|chosen| chosen.fit != Fit::Spirv)
}

/// As [`choose`], but a mode that `gpu` leaves unstated is whichever the code needs.
pub(super) fn best_fit(module: &Module, gpu: AmdTarget, catalog: &Catalog) -> Option<Chosen> {
    let images = module.images().iter().enumerate();
    let fitting = images.filter_map(|(position, image)| {
        let fit = fit_of(image, module.container(), gpu, catalog)?;
        Some(Chosen { fit, position })
    });
    fitting.min()
}

/// Whether an image that was pruned away would have fitted.
pub(super) fn had_fit(module: &Module, gpu: AmdTarget, catalog: &Catalog) -> bool {
    let mut removed = module.removed_images().iter();
    removed.any(|image| fit_of(image, module.container(), gpu, catalog).is_some())
}

fn fit_of(image: &Image, container: Container, gpu: AmdTarget, catalog: &Catalog) -> Option<Fit> {
    let code = match image.requirement() {
        Requirement::AmdCodeObject(code) => code,
        Requirement::AmdSpirv if container == Container::OffloadBundle => return Some(Fit::Spirv),
        _ => return None,
    };
    let label = label_of(image)?;
    if !fits(label, gpu, catalog) {
        return None;
    }

    // A compressed bundle is opened by clang's bundler, which compares triples by their meaning.
    let is_compressed = image.compression() != Compression::None;
    Some(match code.bundle_id {
        Some(BundleId::LooseTriple(_)) if !is_compressed => Fit::LooseTriple,
        Some(BundleId::OtherTriple(_)) => Fit::OtherTriple,
        _ if label.processor().is_generic() => Fit::Generic,
        _ => Fit::OwnProcessor,
    })
}

/// The target that HIP takes the code to be for.
pub(super) fn label_of(image: &Image) -> Option<AmdTarget> {
    let Requirement::AmdCodeObject(code) = image.requirement() else {
        return None;
    };
    match code.bundle_id {
        None => Some(code.target),
        Some(
            BundleId::Hip(label) | BundleId::LooseTriple(label) | BundleId::OtherTriple(label),
        ) => Some(label),
        Some(BundleId::OpenMp(label)) if image.compression() != Compression::None => Some(label),
        Some(BundleId::OpenMp(_) | BundleId::NotForHip) => None,
    }
}

/// A mode that either side leaves unstated fits.
pub(super) fn fits(code: AmdTarget, gpu: AmdTarget, catalog: &Catalog) -> bool {
    let agree =
        |code: Option<bool>, gpu: Option<bool>| code.is_none() || gpu.is_none() || code == gpu;
    catalog.amd().runs_on(code.processor(), gpu.processor())
        && agree(code.xnack(), gpu.xnack())
        && agree(code.sramecc(), gpu.sramecc())
}
