//! Tells an offload image's form from its own bytes.
//!
//! Its container cannot: cubins are labelled as objects, and SPIR-V as anything.

use crate::read::context::Context;
use crate::scan::formats::spirv;
use crate::scan::image::stored::Stored;
use crate::scan::scanner::Shown;
use crate::source::input::Input;
use gpuport_core::{
    CubinRequirement, Depth, Error, ErrorKind, Image, PtxRequirement, Requirement, Target,
};
use gpuport_offload::{CodeObject, Label};

/// How much of an image is looked at.
const HEAD: usize = 4096;
const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

pub(super) struct Identified {
    pub(super) image: Image,
    /// Where the code lies, without any wrapper around it.
    pub(super) stored: Stored,
    /// Whether it must be linked before it is loaded, which only an AMD code object tells here.
    pub(super) is_link_input: bool,
}

pub(super) fn identify(
    context: Context<'_>,
    input: &mut Input<'_>,
    label: Label,
    stored: Stored,
) -> Result<Identified, Error> {
    let start = stored.start(context, input, HEAD)?;
    let mut is_link_input = false;
    let requirement = if start.starts_with(BITCODE_MAGIC) {
        Requirement::LlvmBitcode(label.target())
    } else if label == Label::AmdSpirv && gpuport_spirv::Module::is_start(&start) {
        Requirement::AmdSpirv
    } else if CodeObject::is_start(&start) {
        let object = whole_code_object(&start, stored.size)?;
        is_link_input = object.is_relocatable();
        object.requirement_labelled(label.target())
    } else if gpuport_cubin::Header::is_start(&start) {
        cubin(&start, label)?
    } else if let Ok(header) = gpuport_ptx::Source::new(&start).header() {
        Requirement::Ptx(PtxRequirement::new(header.target, header.version))
    } else if let Some(within) = find_spirv(&start) {
        return spirv_within(context, input, stored, within);
    } else {
        Requirement::Unknown(label.target())
    };

    Ok(Identified {
        image: Image::new(requirement, stored.size).with_depth(Depth::Header),
        stored,
        is_link_input,
    })
}

/// The header of a code object, provided that all of the object fits in `size` bytes.
fn whole_code_object(start: &[u8], size: u64) -> Result<CodeObject<'_>, Error> {
    let object = CodeObject::parse(start)?;
    if object.size() > size {
        let message = "an AMD code object is cut short";
        return Err(Error::new(ErrorKind::Truncated, message));
    }
    Ok(object)
}

fn cubin(start: &[u8], label: Label) -> Result<Requirement, Error> {
    let header = gpuport_cubin::Header::parse(start)?;
    let target = match label.target() {
        Some(Target::Cuda(target)) => target,
        _ => header.requirement().target,
    };
    Ok(Requirement::Cubin(CubinRequirement::new(target)))
}

/// For Intel GPUs the module is wrapped in an ELF file, or in a second offload binary.
fn find_spirv(start: &[u8]) -> Option<usize> {
    (0..start.len()).find(|&within| gpuport_spirv::Module::is_start(&start[within..]))
}

fn spirv_within(
    context: Context<'_>,
    input: &mut Input<'_>,
    wrapper: Stored,
    within: usize,
) -> Result<Identified, Error> {
    let bytes = &wrapper.whole(context, input)?[within..];
    let length = spirv::find_end(bytes, Shown::All).unwrap_or(bytes.len());
    Ok(Identified {
        image: spirv::image(&bytes[..length], context.options.limits)?,
        stored: Stored::uncompressed(wrapper.offset + within as u64, length as u64),
        is_link_input: false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::{Fixture, corpus_file};
    use gpuport_core::ImageKind;

    fn identified(bytes: &[u8]) -> Result<Identified, Error> {
        let stored = Stored::uncompressed(0, bytes.len() as u64);
        let mut input = Input::memory(bytes);
        identify(Fixture::new().context(), &mut input, Label::Other, stored)
    }

    #[test]
    fn each_form_is_told_without_a_label() {
        for (name, kind) in [
            ("offload/gfx906.hsaco", ImageKind::AmdCodeObject),
            ("driver/files/cubin-sm_90-cuda12.4.cubin", ImageKind::Cubin),
            ("ptx/nvcc.ptx", ImageKind::Ptx),
            ("spirv/atomics.spv", ImageKind::Spirv),
            ("text/cmake.txt", ImageKind::Unknown),
        ] {
            let image = identified(&corpus_file(name)).unwrap().image;
            assert_eq!(image.kind(), kind, "{name}");
        }
    }

    #[test]
    fn spirv_is_taken_out_of_its_wrapper() {
        let shader = corpus_file("spirv/atomics.spv");
        let wrapped = [&[0xaa; 100], &shader[..], &[0; 100]].concat();
        let stored = identified(&wrapped).unwrap().stored;
        assert_eq!(stored.offset, 100);
        assert_eq!(stored.size, shader.len() as u64);
    }

    #[test]
    fn a_code_object_must_fit_in_its_entry() {
        let object = corpus_file("offload/gfx906.hsaco");
        let error = identified(&object[..object.len() - 1]).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Truncated);
    }
}
