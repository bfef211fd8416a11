//! Enums in JSON, by their stable names.
//!
//! The schema gives the known names as `examples`. An `enum` would make a name that is added later
//! invalid for those who have kept today's schema.

use gpuport::gate::Rule;
use gpuport::{
    Api, Basis, CompilerKind, Compression, Container, Depth, DescriptorKind, ErrorKind, ImageKind,
    KernelBody, LeftOutCode, Limit, ModuleLoading, Outcome, PackageStatus, ReasonCode, Role, Route,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};
use std::borrow::Cow;

/// An enum whose variants have stable names.
pub(crate) trait Named: Copy + 'static {
    const KNOWN: &[Self];

    fn name(self) -> &'static str;
}

/// A variant that is written as its name.
#[derive(Clone, Copy)]
pub(crate) struct Name<T>(pub(crate) T);

impl<T: Named> Serialize for Name<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name())
    }
}

impl<T: Named> JsonSchema for Name<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<T>().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names: Vec<&str> = T::KNOWN.iter().map(|variant| variant.name()).collect();
        json_schema!({ "type": "string", "examples": names })
    }
}

macro_rules! known_variants {
    ($name:ident: $($variant:ident),+) => {
        impl Named for $name {
            const KNOWN: &[Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                self.as_str()
            }
        }
    };
}

known_variants!(Api: Cuda, Rocm, Vulkan, OpenCl);
known_variants!(
    DescriptorKind: Sampler, CombinedImageSampler, SampledImage, StorageImage, UniformTexelBuffer,
    StorageTexelBuffer, UniformBuffer, StorageBuffer, InputAttachment, AccelerationStructure, Tensor
);
known_variants!(CompilerKind: Ptxas, Nvrtc, NvJitLink);
known_variants!(Compression: None, Lz4, Zstd, Zlib, Unknown);
known_variants!(Container: Bare, FatBinary, OffloadBundle, OffloadBinary, Kpack);
known_variants!(Depth: Label, Header, Full);
known_variants!(ErrorKind:
    WrongFormat, Truncated, Damaged, Syntax, Unsupported, Encrypted, Limit, Io, InvalidValue
);
known_variants!(ImageKind: Cubin, Ptx, LtoIr, TileIr, Spirv, AmdCodeObject, LlvmBitcode, Unknown);
known_variants!(KernelBody: Unknown, Works, Returns, Prints, Traps, Asserts);
known_variants!(ModuleLoading: Lazy, Eager);
known_variants!(Limit: ImageSize, DecodedSize, Nesting, Modules, Members, FalseStarts, PtxDepth, Work, Memory);
known_variants!(Outcome: Loads, Partial, Fails, Unknown, NotApplicable);
known_variants!(ReasonCode:
    NoCompatibleImage, PtxTooNew, InvalidPtx, JitDisabled, DriverTooOld, DriverLacksGpu,
    HostMismatch, RuntimeMismatch, UnresolvedSymbol, SpirvTooNew, InvalidSpirv, CapabilityMissing,
    ExtensionMissing, LimitExceeded, NotGuaranteed, UnknownInstruction, NotInCatalog, Unreadable,
    LibraryMismatch, CompilerLacksGpu, ForwardCompatibility
);
known_variants!(Basis: Structure, Catalog, User);
known_variants!(LeftOutCode:
    OtherGpus, Accelerator, Alternative, NoKernels, NotRun, NoCodeExpected, Optional
);
known_variants!(PackageStatus: Ready, Limited, Broken, Unknown, NotApplicable);
known_variants!(Role: Loadable, LinkInput, Empty);
known_variants!(Route: Native, Jit, Link);
known_variants!(Rule:
    MissingTarget, MissingPtx, DriverTooOld, DoesNotLoad, ProfileNotMet, TooLarge, ExtraTarget,
    DebugCode, NoGpuCode, Unreadable, DownloadTooLarge, UnmatchedPromise, SlowJit, StubKernels
);
