//! What an input holds, by kind of image and by target.

use gpuport::{ImageKind, PtxVersion, Requirement, Statement, Target};
use std::collections::{BTreeMap, BTreeSet};

/// The images of one kind.
#[derive(Default)]
pub(super) struct Images {
    pub(super) count_by_target: BTreeMap<Target, usize>,
    pub(super) ptx_versions: BTreeSet<PtxVersion>,
}

/// Images without a target, such as SPIR-V, are left out.
pub(super) fn by_kind(statement: &Statement) -> BTreeMap<ImageKind, Images> {
    let mut kinds: BTreeMap<ImageKind, Images> = BTreeMap::new();
    for image in statement.images() {
        let Some(target) = image.target() else {
            continue;
        };
        let images = kinds.entry(image.kind()).or_default();
        *images.count_by_target.entry(target).or_default() += 1;
        if let Requirement::Ptx(ptx) = image.requirement() {
            images.ptx_versions.insert(ptx.version);
        }
    }
    kinds
}

pub(super) fn stored_size(statement: &Statement) -> u64 {
    let sizes = statement.images().map(|image| image.stored_size());
    sizes.fold(0, u64::saturating_add)
}
