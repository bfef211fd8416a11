//! What an image's own bytes say, from their start or from all of them.

use crate::{Error, ErrorKind, Image, Kernel, Limits, Requirement};

/// What an image defines. The greatest of its images' is a module's.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Contents {
    #[default]
    Nothing,
    Something,
    Kernel(String),
}

/// How much to find out about an image that is at hand whole.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Outline,
    /// PTX is held against its header.
    Verified,
    /// The same, and the kernels are kept.
    Kernels,
}

impl Contents {
    pub(super) fn of(kernels: &[Kernel], is_empty: bool) -> Self {
        let otherwise = if is_empty {
            Self::Nothing
        } else {
            Self::Something
        };
        kernels
            .first()
            .map_or(otherwise, |kernel| Self::Kernel(kernel.name.clone()))
    }
}

/// Reads the first bytes of an image.
pub(super) fn from_start(image: &Image, start: &[u8]) -> Result<(Image, Contents), Error> {
    let (requirement, kernel): (_, Option<&str>) = match image.requirement() {
        #[cfg(feature = "cuda")]
        Requirement::Cubin(label) => {
            let own = gpuport_cubin::Header::parse(start)
                .map_err(mislabelled)?
                .requirement();
            (
                labelled_cubin(label, own),
                gpuport_cubin::guess_kernel_name(start),
            )
        }
        #[cfg(feature = "cuda")]
        Requirement::Ptx(label) => {
            let mut ptx = label.clone();
            // Comments may fill all that was read, and the last line may be cut; the label then stands.
            let lines = &start[..memchr::memrchr(b'\n', start).unwrap_or(0)];
            if let Ok(header) = gpuport_ptx::Source::new(lines).header() {
                (ptx.target, ptx.version) = (header.target, header.version);
            }
            (Requirement::Ptx(ptx), first_entry(start))
        }
        other => (other.clone(), None),
    };
    Ok((
        image.clone().with_requirement(requirement),
        kernel.map_or(Contents::Something, |name| Contents::Kernel(name.into())),
    ))
}

/// Reads all of an image.
pub(super) fn from_whole(
    image: &Image,
    bytes: &[u8],
    depth: Depth,
    limits: Limits,
) -> Result<(Image, Contents), Error> {
    let (requirement, kernels, is_empty, is_debug): (_, Vec<Kernel>, _, _) =
        match image.requirement() {
            #[cfg(feature = "cuda")]
            Requirement::Cubin(label) => {
                let cubin = gpuport_cubin::Cubin::parse(bytes).map_err(mislabelled)?;
                (
                    labelled_cubin(label, cubin.requirement()?),
                    cubin.kernels()?,
                    cubin.is_empty(),
                    cubin.is_debug(),
                )
            }
            #[cfg(feature = "cuda")]
            Requirement::Ptx(label) => {
                let source = gpuport_ptx::Source::new(bytes).with_limits(limits);
                let (header, mut ptx) = (source.header()?, label.clone());
                if let (Depth::Outline, Some(kernel)) = (depth, first_entry(bytes)) {
                    (ptx.target, ptx.version) = (header.target, header.version);
                    let image = image
                        .clone()
                        .with_requirement(Requirement::Ptx(ptx))
                        .with_debug(image.is_debug() || header.debug);
                    return Ok((image, Contents::Kernel(kernel.into())));
                }
                let analysis = source.analyze();
                ptx = analysis.requirement()?;
                ptx.label = label.label;
                ptx.faults.extend(
                    label
                        .faults
                        .iter()
                        .filter(|fault| fault.subject == "--relocatable-ptx")
                        .cloned(),
                );
                // Text that cannot be parsed matters only if the loader chooses it.
                let unread = analysis
                    .errors()
                    .first()
                    .map(|error| located(&source, error).message().to_owned());
                ptx.faults.extend(unread.map(|message| {
                    crate::PtxFault::new(crate::PtxFaultKind::Unknown, "syntax", message)
                }));
                (
                    Requirement::Ptx(ptx),
                    analysis.kernels().to_vec(),
                    analysis.is_empty(),
                    header.debug,
                )
            }
            #[cfg(feature = "offload")]
            Requirement::AmdCodeObject(_) => {
                let object = gpuport_offload::CodeObject::parse(bytes)?;
                (image.requirement().clone(), object.kernels()?, false, false)
            }
            #[cfg(feature = "spirv")]
            Requirement::Spirv(needs) => {
                let kernels = needs.entry_points.iter().map(|entry| {
                    let mut kernel = Kernel::new(&entry.name);
                    kernel.shared = entry.shared_memory.value().filter(|_| !needs.is_kernel());
                    kernel.size = bytes.len() as u64 / needs.entry_points.len() as u64;
                    kernel
                });
                let is_empty = needs.entry_points.is_empty()
                    && gpuport_spirv::Module::parse(bytes)?.is_empty();
                (
                    image.requirement().clone(),
                    kernels.collect(),
                    is_empty,
                    false,
                )
            }
            _ => return Ok((image.clone(), Contents::Something)),
        };
    let contents = Contents::of(&kernels, is_empty);
    let image = image
        .clone()
        .with_requirement(requirement)
        .with_debug(image.is_debug() || is_debug);
    Ok((
        if depth == Depth::Kernels {
            image.with_kernels(kernels)
        } else {
            image
        },
        contents,
    ))
}

/// Bytes that are not what their container says they are.
fn mislabelled(error: Error) -> Error {
    if error.kind() == ErrorKind::WrongFormat {
        Error::new(
            ErrorKind::Damaged,
            "an image labelled as a cubin is not one",
        )
    } else {
        error
    }
}

/// What a cubin says of itself, with what only its container can say.
#[cfg(feature = "cuda")]
fn labelled_cubin(
    label: &crate::CubinRequirement,
    mut own: crate::CubinRequirement,
) -> Requirement {
    own.label = label.label;
    if own.target.sm() == label.target.sm() {
        own.target = own.target.max(label.target);
    }
    // The start of a cubin tells its toolkit less surely than the container's copy of `.nv.compat`.
    if own
        .toolkit
        .is_none_or(|toolkit| toolkit.release().is_none())
    {
        own.toolkit = label.toolkit.or(own.toolkit);
    }
    Requirement::Cubin(own)
}

#[cfg(feature = "cuda")]
fn first_entry(text: &[u8]) -> Option<&str> {
    memchr::memmem::find_iter(text, b".entry").find_map(|at| {
        let rest = text[at + 6..].trim_ascii_start();
        let length = rest
            .iter()
            .position(|byte| !byte.is_ascii_alphanumeric() && !b"_$%".contains(byte))?;
        std::str::from_utf8(&rest[..length])
            .ok()
            .filter(|name| !name.is_empty())
    })
}

/// A PTX error with its line and column in the message.
#[cfg(feature = "cuda")]
pub(super) fn located(source: &gpuport_ptx::Source<'_>, error: &Error) -> Error {
    let offset = error.offset().unwrap_or(0);
    let place = source.locate(offset as usize);
    Error::new(
        error.kind(),
        format!(
            "PTX line {}, column {}: {}",
            place.line,
            place.column,
            error.message()
        ),
    )
    .at(offset)
}
