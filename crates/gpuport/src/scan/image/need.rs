//! Which images are read whole after their outline, and what for.

use crate::read::context::Context;
use gpuport_core::{Depth, Image, ImageKind, Requirement};

/// An image of up to this size is read whole by default. That is how an empty module is known.
pub(super) const SMALL_IMAGE: u64 = 16 << 10;

/// Each takes in those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::scan) enum Need {
    Nothing,
    /// A visitor wants the bytes.
    Bytes,
    /// All that a verdict can depend on must be found, and any stubs.
    Analysis,
    /// The kernels are recorded too.
    Kernels,
}

/// What lies before an image, since that bears on whether the loader can choose it.
#[derive(Clone, Copy)]
pub(in crate::scan) struct Neighbours<'a> {
    pub(in crate::scan) module_offset: u64,
    /// The images before it in its module.
    pub(in crate::scan) earlier: &'a [Image],
}

impl Need {
    /// What an outlined image still needs.
    pub(in crate::scan) fn of(
        context: Context<'_>,
        image: &Image,
        neighbours: Neighbours<'_>,
    ) -> Self {
        let asked = Self::asked_for(context, image, neighbours);
        // The outline leaves this analysis out, so that threads can share it.
        let is_small_ptx = image.kind() == ImageKind::Ptx && image.size() <= SMALL_IMAGE;
        if is_small_ptx && image.depth() != Depth::Full {
            return asked.max(Self::Analysis);
        }
        asked
    }

    /// What an image needs however costly it is to get at.
    pub(in crate::scan) fn asked_for(
        context: Context<'_>,
        image: &Image,
        neighbours: Neighbours<'_>,
    ) -> Self {
        let visitor_wants = context.visitor.is_some_and(|visitor| visitor.wants(image));
        let visitor_declines = context.visitor.is_some() && !visitor_wants;
        if context.options.kernels && !visitor_declines {
            return Self::Kernels;
        }

        let is_full = image.depth() == Depth::Full;
        // An outline can read all that a verdict depends on, and still not look for stubs.
        let may_have_stubs = matches!(image.kind(), ImageKind::Cubin | ImageKind::Ptx);
        let has_more_to_tell = !is_full || (may_have_stubs && image.stubs().is_none());
        if (has_more_to_tell && may_be_chosen(context, image, neighbours))
            || (!is_full && may_be_unlinked(image, neighbours))
        {
            Self::Analysis
        } else if visitor_wants {
            Self::Bytes
        } else {
            Self::Nothing
        }
    }
}

fn may_be_chosen(context: Context<'_>, image: &Image, neighbours: Neighbours<'_>) -> bool {
    let mut environments = context.options.deep.iter();
    environments.any(|environment| environment.may_choose(image, neighbours.earlier))
}

/// A relocatable cubin in a module that starts its file is loaded as it is, with no link step, so
/// its relocations decide the verdict.
fn may_be_unlinked(image: &Image, neighbours: Neighbours<'_>) -> bool {
    if neighbours.module_offset != 0 || image.kind() != ImageKind::Cubin {
        return false;
    }
    // Of a compressed module, only the first image may have been looked into.
    is_relocatable(image) || neighbours.earlier.first().is_some_and(is_relocatable)
}

fn is_relocatable(image: &Image) -> bool {
    matches!(image.requirement(), Requirement::Cubin(cubin) if cubin.relocatable)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::Fixture;
    use crate::read::options::Options;
    use crate::read::visitor::{Payload, Visitor};
    use gpuport_core::{CubinRequirement, PtxRequirement, PtxVersion};

    const LARGE: u64 = SMALL_IMAGE + 1;
    const FIRST: Neighbours<'static> = Neighbours {
        module_offset: 0,
        earlier: &[],
    };

    fn ptx(size: u64) -> Image {
        let requirement = PtxRequirement::new("sm_80".parse().unwrap(), PtxVersion::new(8, 0));
        Image::new(Requirement::Ptx(requirement), size)
    }

    fn cubin(target: &str) -> CubinRequirement {
        CubinRequirement::new(target.parse().unwrap())
    }

    fn large(cubin: CubinRequirement) -> Image {
        Image::new(Requirement::Cubin(cubin), LARGE)
    }

    struct WantsPtx;

    impl Visitor for WantsPtx {
        fn wants(&self, image: &Image) -> bool {
            image.kind() == ImageKind::Ptx
        }

        fn visit(&self, _: Payload<'_>) {}
    }

    #[test]
    fn by_default_only_small_ptx_is_analysed() {
        let need = |image| Need::of(Fixture::new().context(), &image, FIRST);
        assert_eq!(need(ptx(SMALL_IMAGE)), Need::Analysis);
        assert_eq!(need(ptx(LARGE)), Need::Nothing);
        assert_eq!(need(large(cubin("sm_80"))), Need::Nothing);
    }

    #[test]
    fn a_deep_read_analyses_what_its_gpu_may_choose_and_only_once() {
        let fixture = Fixture::with_options(Options {
            deep: vec!["h100".parse().unwrap()],
            ..Options::default()
        });
        let need = |image| Need::of(fixture.context(), &image, FIRST);
        assert_eq!(need(large(cubin("sm_90"))), Need::Analysis);
        assert_eq!(need(large(cubin("sm_80"))), Need::Nothing);

        let outlined_whole = ptx(LARGE).with_depth(Depth::Full);
        let analysed = outlined_whole.clone().with_stubs_of(Vec::new());
        assert_eq!(need(outlined_whole), Need::Analysis);
        assert_eq!(need(analysed), Need::Nothing);
    }

    #[test]
    fn a_relocatable_cubin_is_analysed_only_at_the_start_of_a_file() {
        let mut relocatable = cubin("sm_80");
        relocatable.relocatable = true;
        let image = large(relocatable);
        let need = |module_offset| {
            let neighbours = Neighbours {
                module_offset,
                ..FIRST
            };
            Need::of(Fixture::new().context(), &image, neighbours)
        };
        assert_eq!(need(0), Need::Analysis);
        assert_eq!(need(4096), Need::Nothing);
    }

    #[test]
    fn a_visitor_narrows_which_images_have_their_kernels_read() {
        let need = |kernels, image| {
            let fixture = Fixture::with_options(Options {
                kernels,
                ..Options::default()
            });
            let context = Context {
                visitor: Some(&WantsPtx),
                ..fixture.context()
            };
            Need::of(context, &image, FIRST)
        };
        assert_eq!(need(false, ptx(LARGE)), Need::Bytes);
        assert_eq!(need(true, ptx(LARGE)), Need::Kernels);
        assert_eq!(need(true, large(cubin("sm_80"))), Need::Nothing);
    }
}
