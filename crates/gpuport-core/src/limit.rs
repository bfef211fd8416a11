//! The names of the bounds on what an input may cost.

named_enum! {
    /// One of the [`Limits`](crate::Limits).
    Limit {
        /// Bytes of one image, or of anything else that must be held whole. Default: 768 MiB.
        ImageSize = "max-image-size",
        /// Bytes decompressed from one file, beyond 200 times its own size. Default: 6 GiB.
        DecodedSize = "max-decoded-size",
        /// Archives within archives. Default: 16.
        Nesting = "max-nesting",
        /// Modules, images and kernels found in one file and its members. Default: 2,000,000.
        Modules = "max-modules",
        /// Archive members in one file. Default: 2,000,000.
        Members = "max-members",
        /// Magic numbers in one file that prove to start nothing, for each 64 MiB of it.
        /// Default: 5,000,000.
        FalseStarts = "max-false-starts",
        /// Nested PTX blocks and chained operators; a bracket counts as four. Default: 200.
        PtxDepth = "max-ptx-depth",
        /// Milliseconds of overhead on one file, beyond 250 for each megabyte of it: starting
        /// decoders, reading names and metadata, and parsing what proves to be no GPU code. It is
        /// estimated from fixed costs, so it is the same on every computer. Default: 1,000.
        Work = "max-work",
        /// Bytes that the findings from one file take in memory, beyond 8 times its own size.
        /// Default: 128 MiB.
        Memory = "max-memory",
    }
}
