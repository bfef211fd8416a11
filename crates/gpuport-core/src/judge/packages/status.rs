//! The stable names in a package's verdict.

named_enum! {
    /// Whether a package will run. Of several statuses the greatest is the worst.
    PackageStatus {
        /// It is another vendor's build, or has no GPU code that is run.
        NotApplicable = "not-applicable",
        /// All that is meant for this GPU loads.
        Ready = "ready",
        /// A fact is missing, or a part that could matter was not read.
        Unknown = "unknown",
        /// Its general code loads, but a part of it is not built for this GPU.
        Limited = "limited",
        /// Its general code is not built for this GPU, or something that is meant for this GPU
        /// does not load.
        Broken = "broken",
    }
}

named_enum! {
    /// What an inference rests on.
    Basis {
        /// How the package's code is laid out, whatever its names.
        Structure = "structure",
        /// What the catalog knows of a package or a file by its name.
        Catalog = "catalog",
        /// What the user said.
        User = "user",
    }
}

named_enum! {
    /// Why some code does not count towards its package's status.
    LeftOutCode {
        /// Modules or files that are built for other GPUs, beside code for this one.
        OtherGpus = "other-gpus",
        /// A library for one or two generations of GPU, beside libraries that load.
        Accelerator = "accelerator",
        /// Another build of a library, of which a better one counts.
        Alternative = "alternative",
        /// Modules with no kernel, or only with kernels that do nothing.
        NoKernels = "no-kernels",
        /// Test data, input to a linker, and other files that are not run.
        NotRun = "not-run",
        /// Something that could not be read, where no code for this GPU is to be expected.
        NoCodeExpected = "no-code-expected",
        /// A part that the user does not need.
        Optional = "optional",
    }
}
