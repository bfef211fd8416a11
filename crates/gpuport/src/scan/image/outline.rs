//! The first reading of an image: as much as is cheap, to correct its label and to name a kernel.

#[cfg(feature = "cuda")]
use super::cuda;
use super::need::SMALL_IMAGE;
use super::reading::{Kernels, Reading};
use super::stored::Stored;
use super::whole;
use crate::read::context::Context;
#[cfg(feature = "cuda")]
use crate::source::codec::zstd_frame;
use crate::source::input::Input;
#[cfg(feature = "cuda")]
use gpuport_core::{Compression, ErrorKind, Requirement};
use gpuport_core::{Container, Error, Image, ImageKind};

/// An uncompressed ELF file's tables can be read without touching its code, but a stream must hold
/// all of it meanwhile.
const LARGEST_HELD: u64 = 16 << 20;

/// Outlines the next image of a module.
pub(in crate::scan) struct Outliner<'a> {
    pub(in crate::scan) context: Context<'a>,
    pub(in crate::scan) container: Container,
    /// The image's position in its module.
    #[cfg_attr(not(feature = "cuda"), allow(dead_code))]
    pub(in crate::scan) index: usize,
    /// Whether the module still lacks a kernel to be known by.
    pub(in crate::scan) needs_kernel_name: bool,
}

impl Outliner<'_> {
    pub(in crate::scan) fn read(
        &self,
        input: &mut Input<'_>,
        label: &Image,
        stored: Stored,
    ) -> Result<Reading, Error> {
        // A size that could never be read is reported now, however little of it is wanted.
        if stored.is_compressed() {
            self.context.check_held(stored.size)?;
        }
        if self.is_cheap_whole(label.kind(), stored) {
            return self.read_whole(label, &stored.whole(self.context, input)?);
        }
        #[cfg(feature = "cuda")]
        if matches!(label.kind(), ImageKind::Cubin | ImageKind::Ptx) {
            return self.read_start(input, label, stored);
        }
        Ok(Reading::unread(label.clone()))
    }

    fn is_cheap_whole(&self, kind: ImageKind, stored: Stored) -> bool {
        match kind {
            ImageKind::Spirv => true,
            ImageKind::AmdCodeObject => self.needs_kernel_name && stored.size <= LARGEST_HELD,
            // A bare cubin is held already, since only its tables tell where it ends.
            ImageKind::Cubin if !stored.is_compressed() => {
                stored.size <= LARGEST_HELD || self.container == Container::Bare
            }
            ImageKind::Cubin | ImageKind::Ptx => stored.size <= SMALL_IMAGE,
            _ => false,
        }
    }

    fn read_whole(&self, label: &Image, bytes: &[u8]) -> Result<Reading, Error> {
        #[cfg(feature = "cuda")]
        if let Some(reading) = cuda::skim_ptx(label, bytes, self.context.options.limits)? {
            return Ok(reading);
        }
        Ok(
            match whole::analyse(self.context, label, bytes, Kernels::Discard)? {
                Some(analysis) => analysis.apply_to(label, Kernels::Discard),
                None => Reading::unread(label.clone()),
            },
        )
    }
}

#[cfg(feature = "cuda")]
impl Outliner<'_> {
    /// Enough for a cubin's header and first section names, or for the header of PTX.
    const HEADER: usize = 512;
    /// How far to look for a kernel's name.
    const NAME_SEARCH: usize = 4 << 10;
    /// How far to look in a module's first image. If that has no kernel so far in, the others will
    /// not either.
    const LONG_NAME_SEARCH: usize = 128 << 10;

    fn read_start(
        &self,
        input: &mut Input<'_>,
        label: &Image,
        stored: Stored,
    ) -> Result<Reading, Error> {
        // The start of a zstd frame costs a whole block of 128 KiB.
        let is_costly = stored.compression == Compression::Zstd;
        if is_costly && !self.needs_kernel_name && is_label_enough(label) {
            check_zstd_magic(input, stored)?;
            return Ok(Reading::unread(label.clone()));
        }

        let mut read =
            |length| cuda::read_start(label, &stored.start(self.context, input, length)?);
        if !self.needs_kernel_name {
            return read(Self::HEADER);
        }
        let reading = read(Self::NAME_SEARCH)?;
        if self.index == 0 && !reading.contents.has_kernel() {
            return read(Self::LONG_NAME_SEARCH);
        }
        Ok(reading)
    }
}

/// Whether the label has all that the image's header would add to a verdict.
#[cfg(feature = "cuda")]
fn is_label_enough(label: &Image) -> bool {
    match label.requirement() {
        Requirement::Cubin(cubin) => cubin.toolkit.is_some(),
        Requirement::Ptx(_) => true,
        _ => false,
    }
}

#[cfg(feature = "cuda")]
fn check_zstd_magic(input: &mut Input<'_>, stored: Stored) -> Result<(), Error> {
    let length = stored.length.min(zstd_frame::MAGIC.len() as u64);
    if input.get(stored.offset, length) != zstd_frame::MAGIC {
        let message = "damaged zstd data: no frame starts here";
        return Err(Error::new(ErrorKind::Damaged, message));
    }
    Ok(())
}

#[cfg(all(test, feature = "cuda"))]
mod tests {
    use super::*;
    use crate::read::fixture::Fixture;
    use crate::scan::image::reading::Contents;
    use gpuport_core::{Depth, PtxRequirement, PtxVersion};

    const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";
    const KERNEL: &str = ".entry k() { ret; }\n";

    /// Where an image lies among those of its module.
    enum Position {
        First,
        AfterOneWithoutKernels,
        AfterOneWithAKernel,
    }

    fn outline(position: Position, text: &str) -> Reading {
        let frame = zstd_frame::tests::frame_of(text.as_bytes());
        let stored = Stored {
            offset: 0,
            length: frame.len() as u64,
            compression: Compression::Zstd,
            size: text.len() as u64,
        };
        let requirement = PtxRequirement::new("sm_80".parse().unwrap(), PtxVersion::new(8, 0));
        let label = Image::new(Requirement::Ptx(requirement), stored.size);

        let fixture = Fixture::new();
        let outliner = Outliner {
            context: fixture.context(),
            container: Container::FatBinary,
            index: usize::from(!matches!(position, Position::First)),
            needs_kernel_name: !matches!(position, Position::AfterOneWithAKernel),
        };
        outliner
            .read(&mut Input::memory(&frame), &label, stored)
            .unwrap()
    }

    fn large_with_a_late_kernel() -> String {
        [HEADER, &"\n".repeat(SMALL_IMAGE as usize), KERNEL].concat()
    }

    #[test]
    fn small_ptx_without_a_kernel_is_analysed_to_tell_whether_it_is_empty() {
        let reading = outline(Position::First, HEADER);
        assert_eq!(reading.contents, Contents::Nothing);
        assert_eq!(reading.image.depth(), Depth::Full);
    }

    #[test]
    fn only_a_first_image_is_searched_far_for_a_kernel() {
        let contents = |position| outline(position, &large_with_a_late_kernel()).contents;
        assert_eq!(contents(Position::First), Contents::Kernel("k".into()));
        assert_eq!(
            contents(Position::AfterOneWithoutKernels),
            Contents::Something
        );
    }

    #[test]
    fn a_large_zstd_image_is_left_alone_once_its_module_has_a_kernel() {
        let depth = |position| outline(position, &large_with_a_late_kernel()).image.depth();
        assert_eq!(depth(Position::First), Depth::Header);
        assert_eq!(depth(Position::AfterOneWithAKernel), Depth::Label);
    }
}
