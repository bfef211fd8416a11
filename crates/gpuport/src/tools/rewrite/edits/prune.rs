//! Removes the images that none of the named GPUs would use.

use super::bundle::PrunedBundle;
use super::edit::{Edit, Edited, Replacement};
use super::fat_binary::{EFFORTS, Listing, Piece, need_compressing, pack};
use super::space::{Space, pruning_so_far};
use crate::reader::Reader;
use crate::tools::hardware::later_gpu;
use gpuport_core::{
    Api, Container, Environment, Error, ErrorKind, File, Image, ImageKind, Limits, Module, Pruning,
    PtxJit, Role,
};
use gpuport_fatbin::EntryKind;
use gpuport_fatbin::compression::Effort;

/// Who the output is for.
pub(crate) struct Audience<'a> {
    named: &'a [Environment],
    /// Whether code that is compiled on loading stays for later GPUs.
    keeps_ptx: bool,
    /// The NVIDIA GPUs after the oldest that is named, each made to choose PTX.
    later: Vec<Environment>,
}

impl<'a> Audience<'a> {
    pub(crate) fn new(named: &'a [Environment], keeps_ptx: bool) -> Self {
        let gpus = named.iter().filter_map(Environment::gpu);
        let oldest = gpus
            .filter(|gpu| gpu.sm().is_some())
            .min_by_key(|gpu| gpu.sm());

        let mut later = Vec::new();
        if keeps_ptx && let Some(oldest) = oldest {
            let catalog = oldest.catalog();
            for gpu in catalog.gpus().chain([later_gpu(catalog)]) {
                if gpu.sm() > oldest.sm() {
                    later.push(Environment::from(gpu).with_ptx_jit(PtxJit::Force));
                }
            }
        }
        Self {
            named,
            keeps_ptx,
            later,
        }
    }

    /// One removal for each module of the file that has something to remove.
    pub(crate) fn removals<'f>(&self, file: &'f File) -> Vec<Removal<'f>> {
        let is_whole_input = file.path_in_input().is_empty() && file.modules().len() == 1;

        let mut removals = Vec::new();
        for (module, used) in file.modules().iter().zip(self.used_images(file)) {
            let images = || module.images().iter().zip(used.iter().copied());
            // The driver turns to the units only after it has looked into the linked module.
            let is_only_way_to_units = !module.units().is_empty() && !used.contains(&true);
            if !module.is_complete() || is_only_way_to_units {
                continue;
            }

            let stays = |(image, is_used)| is_used || self.must_leave(image, module);
            let keep: Vec<bool> = images().map(stays).collect();
            // Where only the other images do anything, the module would come to seem empty.
            let is_typical = |image: &Image| !image.is_idle() || module.is_idle();
            let works = images().any(|(image, is_used)| is_used && is_typical(image));
            if keep.contains(&false) {
                removals.push(Removal {
                    module,
                    keep,
                    speaks_for_itself: is_whole_input && works && module.role() == Role::Loadable,
                });
            }
        }
        removals
    }

    /// For each image of each module, whether anyone may use it.
    fn used_images(&self, file: &File) -> Vec<Vec<bool>> {
        let modules = file.modules();
        let none_used = |module: &Module| vec![false; module.images().len()];
        let mut used: Vec<Vec<bool>> = modules.iter().map(none_used).collect();

        for environment in self.named {
            for (used, positions) in used.iter_mut().zip(environment.usable_images(file)) {
                for position in positions {
                    used[position] = true;
                }
            }
        }
        for environment in &self.later {
            for (at, positions) in environment.usable_images(file).into_iter().enumerate() {
                for position in positions {
                    used[at][position] |= modules[at].images()[position].kind() == ImageKind::Ptx;
                }
            }
        }
        used
    }

    /// Whether the image stays although no named GPU is known to use it.
    fn must_leave(&self, image: &Image, module: &Module) -> bool {
        let api = image.requirement().api();
        let is_for_named_vendor = self.named.iter().any(|named| Some(named.api()) == api);
        let is_for_later_amd_gpus = api == Some(Api::Rocm) && image.kind() == ImageKind::Spirv;
        !module.has_rule_for(image)
            || !is_for_named_vendor
            || (self.keeps_ptx && is_for_later_amd_gpus)
    }
}

/// The images to take out of one module.
pub(crate) struct Removal<'a> {
    module: &'a Module,
    /// One for each image.
    keep: Vec<bool>,
    /// Whether the module is all of the input and keeps working code. No note is then needed to
    /// judge it, and the output is a plain container.
    speaks_for_itself: bool,
}

impl Edit for Removal<'_> {
    fn module(&self) -> &Module {
        self.module
    }

    fn apply(&self, bytes: &[u8], space: Space, reader: &Reader) -> Result<Edited, Error> {
        let limits = reader.limits();
        let pruned = if self.module.container() == Container::FatBinary {
            self.prune_fat_binary(bytes, space, &limits)?
        } else {
            // The reader has checked the bundle, so an error only says that it cannot be rewritten.
            self.prune_bundle(bytes, space, &limits).unwrap_or(None)
        };
        Ok(pruned.map_or(Edited::Unchanged, |bytes| {
            Edited::Replaced(Replacement {
                bytes,
                repairs: Vec::new(),
            })
        }))
    }
}

impl Removal<'_> {
    fn prune_fat_binary(
        &self,
        bytes: &[u8],
        space: Space,
        limits: &Limits,
    ) -> Result<Option<Vec<u8>>, Error> {
        let listing = Listing::of(bytes, self.module)?;
        let mut keep = self.keep.clone();

        // Whether the driver weighs relocatable PTX against other PTX is not known.
        if listing.kinds.contains(&EntryKind::RELOCATABLE_PTX) {
            for (keep, image) in keep.iter_mut().zip(self.module.images()) {
                *keep |= image.kind() == ImageKind::Ptx;
            }
        }

        match self.pack_kept(&listing, &keep, space, limits) {
            Ok(Some(pruned)) => return Ok(Some(pruned)),
            Err(error) if error.kind() == ErrorKind::Damaged => return Err(error),
            _ => {}
        }

        // A group that cannot be made smaller stays whole.
        for listed in &listing.entries {
            let members = &mut keep[listed.images.clone()];
            let is_needed = members.contains(&true);
            members.fill(is_needed);
        }
        self.pack_kept(&listing, &keep, space, limits)
    }

    fn pack_kept(
        &self,
        listing: &Listing<'_>,
        keep: &[bool],
        space: Space,
        limits: &Limits,
    ) -> Result<Option<Vec<u8>>, Error> {
        if !keep.contains(&false) {
            return Ok(None);
        }

        let mut pieces = Vec::new();
        for listed in &listing.entries {
            let keep = &keep[listed.images.clone()];
            if !keep.contains(&false) {
                pieces.push(Piece::Kept(listed.stored.clone()));
            } else if keep.contains(&true) {
                let members = listed.stored.members(limits)?.into_iter().zip(keep);
                let kept = members.filter_map(|(member, keep)| keep.then_some(member));
                let method = listed.stored.entry().compression();
                pieces.push(Piece::Group(kept.collect(), method));
            }
        }

        let efforts = efforts(need_compressing(&pieces));
        self.first_to_fit(keep, space, efforts, |effort| pack(&pieces, effort, limits))
    }

    fn prune_bundle(
        &self,
        bytes: &[u8],
        space: Space,
        limits: &Limits,
    ) -> Result<Option<Vec<u8>>, Error> {
        let bundle = PrunedBundle::of(bytes, &self.keep, limits)?;
        // Only its last image tells where a plain bundle ends.
        if !bundle.is_compressed() && !self.keep.contains(&true) {
            return Ok(None);
        }
        let efforts = efforts(bundle.is_compressed());
        self.first_to_fit(&self.keep, space, efforts, |effort| bundle.pack(effort))
    }

    /// The container with its note, packed with the least effort that makes it no longer.
    fn first_to_fit(
        &self,
        keep: &[bool],
        space: Space,
        efforts: &[Effort],
        pack: impl Fn(Effort) -> Result<Vec<u8>, Error>,
    ) -> Result<Option<Vec<u8>>, Error> {
        let note = self.note(keep, space);
        for &effort in efforts {
            if let Some(filled) = space.fill(pack(effort)?, &note)
                && filled.len() as u64 <= space.length
            {
                return Ok(Some(filled));
            }
        }
        Ok(None)
    }

    fn note(&self, keep: &[bool], space: Space) -> Pruning {
        if self.speaks_for_itself && !space.is_fixed {
            return Pruning::default();
        }
        let mut note = pruning_so_far(self.module);
        for (image, &keep) in self.module.images().iter().zip(keep) {
            if !keep {
                note.removed.push(image.clone());
            }
        }
        if !keep.contains(&true) {
            note.kernel = self.module.example_kernel().map(String::from);
        }
        note
    }
}

fn efforts(is_compressed: bool) -> &'static [Effort] {
    if is_compressed {
        &EFFORTS
    } else {
        &EFFORTS[..1]
    }
}
