//! What the bytes of a cubin or of PTX add to its label.

use super::reading::{Analysis, Contents, Kernels, Reading};
use gpuport_core::{
    CubinRequirement, CudaTarget, Depth, Error, ErrorKind, Image, Kernel, Limits, PtxFaultKind,
    PtxRequirement, PtxVersion, Requirement,
};
use gpuport_cubin::Cubin;
use gpuport_ptx::Source;

/// Reads the first bytes of an image: its header, and perhaps a kernel's name.
pub(in crate::scan) fn read_start(label: &Image, start: &[u8]) -> Result<Reading, Error> {
    match label.requirement() {
        Requirement::Cubin(labelled) => {
            let header = gpuport_cubin::Header::parse(start).map_err(mislabelled)?;
            let requirement = merge_cubin(labelled, header.requirement());
            Ok(Reading {
                image: with_header(label, requirement),
                contents: Contents::guessed(gpuport_cubin::guess_kernel_name(start)),
            })
        }
        Requirement::Ptx(labelled) => {
            // The last line may be cut, and comments may fill the rest. The label then stands.
            let whole_lines = &start[..memchr::memrchr(b'\n', start).unwrap_or(0)];
            let image = match Source::new(whole_lines).header() {
                Ok(header) => with_header(label, merge_ptx(labelled, header)),
                Err(_) => label.clone(),
            };
            let contents = Contents::guessed(first_entry(start));
            Ok(Reading { image, contents })
        }
        _ => Ok(Reading::unread(label.clone())),
    }
}

/// Reads the header and a kernel's name from the whole of PTX, without parsing the rest.
///
/// `None` if this is not PTX with a kernel. Only an analysis can then tell whether it is empty.
pub(super) fn skim_ptx(
    label: &Image,
    text: &[u8],
    limits: Limits,
) -> Result<Option<Reading>, Error> {
    let Requirement::Ptx(labelled) = label.requirement() else {
        return Ok(None);
    };
    let Some(kernel) = first_entry(text) else {
        return Ok(None);
    };
    let header = Source::new(text).with_limits(limits).header()?;
    let image = with_header(label, merge_ptx(labelled, header));
    Ok(Some(Reading {
        image: image.with_debug(label.is_debug() || header.debug),
        contents: Contents::Kernel(kernel.into()),
    }))
}

pub(super) fn analyse_cubin(
    label: &CubinRequirement,
    bytes: &[u8],
    wanted: Kernels,
) -> Result<Analysis, Error> {
    let cubin = Cubin::parse(bytes).map_err(mislabelled)?;
    let requirement = merge_cubin(label, cubin.requirement()?);
    let kernels = match wanted {
        Kernels::Keep | Kernels::KeepStubs => cubin.kernels()?,
        Kernels::Discard => cubin.kernel_outlines()?,
    };
    Ok(Analysis {
        requirement,
        is_idle: kernels.is_empty() || cubin.has_only_empty_functions(),
        kernels,
        is_empty: cubin.is_empty(),
        is_debug: cubin.is_debug(),
        instructions: None,
    })
}

pub(super) fn analyse_ptx(
    label: &PtxRequirement,
    text: &[u8],
    limits: Limits,
) -> Result<Analysis, Error> {
    let source = Source::new(text).with_limits(limits);
    let analysis = source.analyze();

    // Text that cannot be parsed is no gap, since it matters only if the loader chooses it.
    let mut requirement = match analysis.requirement() {
        Ok(requirement) => requirement,
        Err(error) if source.looks_like_ptx() => {
            refused(&analysis, label.target, label.version).ok_or(error)?
        }
        Err(error) => return Err(error),
    };
    requirement.label = label.label;
    // A label's faults are those that only the container knows of, as for relocatable PTX.
    requirement.faults.extend_from_slice(&label.faults);

    Ok(Analysis {
        requirement: Requirement::Ptx(requirement),
        kernels: ptx_kernels(&analysis),
        is_empty: analysis.is_empty(),
        is_idle: is_idle(&analysis),
        is_debug: analysis.header().is_some_and(|header| header.debug),
        instructions: Some(analysis.instruction_counts()),
    })
}

/// The requirement of PTX with a bad header, if that is sure to be refused.
pub(in crate::scan) fn refused(
    analysis: &gpuport_ptx::Analysis,
    target: CudaTarget,
    version: PtxVersion,
) -> Option<PtxRequirement> {
    let mut requirement = PtxRequirement::new(target, version);
    requirement.faults = analysis.faults();
    is_invalid(&requirement).then_some(requirement)
}

pub(in crate::scan) fn is_invalid(requirement: &PtxRequirement) -> bool {
    let mut faults = requirement.faults.iter();
    faults.any(|fault| fault.kind == PtxFaultKind::Invalid)
}

/// In a statement, a kernel's `shared` is what compiled code records, with the bytes that a GPU
/// reserves. PTX has no such figure.
pub(in crate::scan) fn ptx_kernels(analysis: &gpuport_ptx::Analysis) -> Vec<Kernel> {
    let mut kernels = analysis.kernels().to_vec();
    for kernel in &mut kernels {
        kernel.shared = None;
    }
    kernels
}

pub(in crate::scan) fn is_idle(analysis: &gpuport_ptx::Analysis) -> bool {
    let only_returns = || {
        let mut opcodes = analysis.instruction_mix().into_iter();
        opcodes.all(|(opcode, _)| matches!(opcode, "ret" | "exit"))
    };
    // What could not be parsed may be a kernel.
    analysis.errors().is_empty() && (analysis.kernels().is_empty() || only_returns())
}

/// The message of an error in PTX, with its line and column.
pub(in crate::scan) fn with_line(source: &Source<'_>, error: &Error) -> String {
    let place = source.locate(error.offset().unwrap_or(0) as usize);
    let message = error.message();
    format!(
        "PTX line {}, column {}: {message}",
        place.line, place.column
    )
}

fn with_header(label: &Image, requirement: Requirement) -> Image {
    let image = label.clone().with_requirement(requirement);
    image.with_depth(Depth::Header)
}

/// Bytes that are not what their container says they are.
fn mislabelled(error: Error) -> Error {
    if error.kind() != ErrorKind::WrongFormat {
        return error;
    }
    Error::new(
        ErrorKind::Damaged,
        "an image labelled as a cubin is not one",
    )
}

/// What a cubin says of itself, with what only its container can say.
fn merge_cubin(label: &CubinRequirement, mut own: CubinRequirement) -> Requirement {
    own.label = label.label;
    // Either may have the suffix that the other omits.
    if own.target.sm() == label.target.sm() {
        own.target = own.target.max(label.target);
    }
    // Short of an exact release, the container's copy of `.nv.compat` is the surer sign.
    let own_release = own.toolkit.and_then(|toolkit| toolkit.release());
    if own_release.is_none() {
        own.toolkit = label.toolkit.or(own.toolkit);
    }
    Requirement::Cubin(own)
}

fn merge_ptx(label: &PtxRequirement, header: gpuport_ptx::Header) -> Requirement {
    let mut ptx = label.clone();
    ptx.target = header.target;
    ptx.version = header.version;
    Requirement::Ptx(ptx)
}

/// The name after the first `.entry`, unless the text ends inside it.
fn first_entry(text: &[u8]) -> Option<&str> {
    const ENTRY: &[u8] = b".entry";
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$%".contains(byte);
    memchr::memmem::find_iter(text, ENTRY).find_map(|at| {
        let rest = text[at + ENTRY.len()..].trim_ascii_start();
        let length = rest.iter().position(|byte| !is_in_name(byte))?;
        let name = std::str::from_utf8(&rest[..length]).ok()?;
        (!name.is_empty()).then_some(name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::PtxFault;
    use gpuport_core::PtxVersion;

    const HEADER: &str = ".version 8.4\n.target sm_86\n.address_size 64\n";

    fn labelled() -> PtxRequirement {
        PtxRequirement::new("sm_80".parse().unwrap(), PtxVersion::new(8, 0))
    }

    fn label() -> Image {
        Image::new(Requirement::Ptx(labelled()), 1 << 20)
    }

    fn ptx(requirement: &Requirement) -> &PtxRequirement {
        match requirement {
            Requirement::Ptx(ptx) => ptx,
            other => panic!("expected PTX, found {other:?}"),
        }
    }

    fn faults(label: &PtxRequirement, body: &str) -> Vec<PtxFault> {
        let text = [HEADER, body].concat();
        let analysis = analyse_ptx(label, text.as_bytes(), Limits::default()).unwrap();
        ptx(&analysis.requirement).faults.clone()
    }

    #[test]
    fn the_header_gives_the_target_and_the_container_keeps_the_label() {
        let image = read_start(&label(), HEADER.as_bytes()).unwrap().image;
        assert_eq!(ptx(image.requirement()).target, "sm_86".parse().unwrap());
        assert_eq!(ptx(image.requirement()).label, "sm_80".parse().unwrap());
        assert_eq!(image.depth(), Depth::Header);
    }

    #[test]
    fn a_header_that_may_be_cut_is_not_believed() {
        let reading = read_start(&label(), b".version 8.4\n.target sm_90").unwrap();
        assert_eq!(reading.image, label());
    }

    #[test]
    fn a_kernel_name_that_may_be_cut_is_not_taken() {
        assert_eq!(first_entry(b".visible .entry add_one("), Some("add_one"));
        assert_eq!(first_entry(b".visible .entry add_o"), None);
    }

    #[test]
    fn an_analysis_keeps_the_faults_of_the_label() {
        let mut label = labelled();
        label.faults = vec![PtxFault::new(PtxFaultKind::Unknown, "any", "any")];
        assert_eq!(faults(&label, ".entry k() { ret; }"), label.faults);
    }

    #[test]
    fn text_that_cannot_be_parsed_is_a_fault() {
        let faults = faults(&labelled(), ".entry k() { mov.b32 a b; }");
        assert_eq!(faults.last().unwrap().kind, PtxFaultKind::Invalid);
    }

    #[test]
    fn other_bytes_under_a_cubins_label_are_damage() {
        let label = CubinRequirement::new("sm_80".parse().unwrap());
        let error = analyse_cubin(&label, &[0; 64], Kernels::Keep)
            .err()
            .unwrap();
        assert_eq!(error.kind(), ErrorKind::Damaged);
    }
}
