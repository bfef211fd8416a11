//! The stable names of reasons, and of the errors that drivers return.

named_enum! {
    /// The stable name of a [`Reason`](crate::Reason).
    ReasonCode {
        /// No image is built for the GPU.
        NoCompatibleImage = "no-compatible-image",
        /// The driver cannot compile PTX of this version.
        PtxTooNew = "ptx-too-new",
        /// The PTX does not compile.
        InvalidPtx = "invalid-ptx",
        /// Only PTX fits, and compiling it is switched off.
        JitDisabled = "jit-disabled",
        /// The driver is too old for the code.
        DriverTooOld = "driver-too-old",
        /// The driver is older than the GPU, or no longer supports it.
        DriverLacksGpu = "driver-lacks-gpu",
        /// The file is for another CPU or operating system.
        HostMismatch = "host-mismatch",
        /// The file links a runtime of another major version.
        RuntimeMismatch = "runtime-mismatch",
        /// The image uses a symbol that only linking can supply or place, or that the driver does
        /// not know.
        UnresolvedSymbol = "unresolved-symbol",
        /// The device does not take this SPIR-V version.
        SpirvTooNew = "spirv-too-new",
        /// The module breaks a rule that holds on every device.
        InvalidSpirv = "invalid-spirv",
        /// The device lacks a capability, or a feature that the module's use of one needs.
        CapabilityMissing = "capability-missing",
        /// The device lacks an extension.
        ExtensionMissing = "extension-missing",
        /// The module is over one of the device's limits.
        LimitExceeded = "limit-exceeded",
        /// The version, profile or device file does not say whether the device has it.
        NotGuaranteed = "not-guaranteed",
        /// The table of PTX instructions lacks one that the module uses.
        UnknownInstruction = "unknown-instruction",
        /// The catalog lacks a fact that the verdict needs.
        NotInCatalog = "not-in-catalog",
        /// Part of the module could not be read.
        Unreadable = "unreadable",
        /// The file needs another release of a GPU library than the input has.
        LibraryMismatch = "library-mismatch",
        /// A compiler that is used at run time cannot compile for the GPU.
        CompilerLacksGpu = "compiler-lacks-gpu",
        /// The input's forward-compatibility driver does not work with this driver or GPU.
        ForwardCompatibility = "forward-compatibility",
    }
}

named_enum! {
    /// What the driver API returns for a failed load.
    DriverError {
        /// The driver does not see the GPU.
        NoDevice = "CUDA_ERROR_NO_DEVICE",
        /// The driver cannot read the image.
        InvalidImage = "CUDA_ERROR_INVALID_IMAGE",
        /// No image fits the GPU.
        NoBinaryForGpu = "CUDA_ERROR_NO_BINARY_FOR_GPU",
        /// The PTX does not compile.
        InvalidPtx = "CUDA_ERROR_INVALID_PTX",
        /// The driver does not know the PTX version.
        UnsupportedPtxVersion = "CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
        /// Compiling PTX is switched off.
        JitCompilationDisabled = "CUDA_ERROR_JIT_COMPILATION_DISABLED",
        /// The image uses a symbol that nothing defines.
        NotFound = "CUDA_ERROR_NOT_FOUND",
        /// No code object fits the GPU.
        HipNoBinaryForGpu = "hipErrorNoBinaryForGpu",
        /// Error 803: the driver's library is older than its kernel module.
        SystemDriverMismatch = "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH",
        /// Error 804: a forward-compatibility driver is used on a GPU that it is not for.
        CompatNotSupportedOnDevice = "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE",
    }
}

impl DriverError {
    /// The words that programs usually print for it.
    pub fn description(self) -> &'static str {
        match self {
            Self::NoDevice => "no CUDA-capable device is detected",
            Self::InvalidImage => "device kernel image is invalid",
            Self::NoBinaryForGpu | Self::HipNoBinaryForGpu => {
                "no kernel image is available for execution on the device"
            }
            Self::InvalidPtx => "a PTX JIT compilation failed",
            Self::UnsupportedPtxVersion => {
                "the provided PTX was compiled with an unsupported toolchain"
            }
            Self::JitCompilationDisabled => "PTX JIT compilation was disabled",
            Self::NotFound => "named symbol not found",
            Self::SystemDriverMismatch => {
                "system has unsupported display driver / cuda driver combination"
            }
            Self::CompatNotSupportedOnDevice => {
                "forward compatibility was attempted on non supported HW"
            }
        }
    }
}
