//! What an OpenCL module does that its capabilities do not show.

named_enum! {
    /// Something that not every OpenCL device allows. Its name is its row in `opencl/rules.tsv`.
    #[doc(hidden)]
    KernelUse {
        /// A value of a half type, in a module that does not declare `Float16`.
        HalfValue = "computing with halves",
        /// An image type with `Depth` set.
        DepthImage = "a depth image",
        /// An image type with `MS` set.
        MultisampledImage = "a multisampled image",
        /// `OpImageWrite` to an image of three dimensions.
        Image3dWrite = "writing to a 3D image",
        /// A read or a query with a level of detail that may not be 0.
        MipmapRead = "reading from a mipmap level",
        /// A write with such a level.
        MipmapWrite = "writing to a mipmap level",
        /// A variable outside functions, in global memory.
        GlobalVariable = "a program-scope global variable",
        /// A barrier or a collective function of a sub-group.
        SubgroupScope = "a sub-group operation",
        /// A collective function of a sub-group, on small integers or on vectors.
        SubgroupExtendedTypes = "a sub-group function on chars, shorts or vectors",
        /// `OpGroupNonUniformElect`, whose capability several extensions imply.
        SubgroupElect = "electing one work-item of a sub-group",
        /// A collective function of a work-group.
        WorkgroupCollective = "a work-group collective function",
        /// A fence or a barrier whose memory scope is the device.
        DeviceFence = "a fence of device scope",
        /// A fence or a barrier whose memory scope is all devices.
        AllDevicesFence = "a fence across devices",
        /// An atomic operation whose memory scope is all devices.
        AllDevicesAtomic = "an atomic operation across devices",
        /// An atomic operation that acquires or releases.
        AcquireReleaseAtomic = "an atomic operation that acquires or releases",
        /// An atomic operation that is sequentially consistent.
        SequentialAtomic = "a sequentially consistent atomic operation",
        /// An atomic operation on a long or a double.
        Atomic64 = "a 64-bit atomic operation",
        /// `OpAtomicFAddEXT` on a float that may be in global memory.
        GlobalFloatAdd = "atomic addition of floats in global memory",
        /// `OpAtomicFAddEXT` on a float in local memory.
        LocalFloatAdd = "atomic addition of floats in local memory",
        /// `OpAtomicFAddEXT` on a double that may be in global memory.
        GlobalDoubleAdd = "atomic addition of doubles in global memory",
        /// `OpAtomicFAddEXT` on a double in local memory.
        LocalDoubleAdd = "atomic addition of doubles in local memory",
        /// A kernel reaches a function that calls itself, directly or not.
        Recursion = "recursion",
    }
}
