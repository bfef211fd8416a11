//! What a shader does or measures that some rule of Vulkan is about.
//!
//! An observation says nothing of any device. `data/vulkan/rules.tsv` has the rules for each.

use super::extent::Extent;

/// One thing that a module or an entry point has, and how much of it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Observation {
    pub what: Observed,
    /// 1 for what is not counted. A negative offset is given by its magnitude, and an interpolation
    /// offset in [`PARTS_OF_A_PIXEL`](Self::PARTS_OF_A_PIXEL).
    pub amount: Extent,
}

impl Observation {
    /// The unit of interpolation offsets, here and in a device's facts.
    pub const PARTS_OF_A_PIXEL: f64 = 65536.0;
}

named_enum! {
    /// The names are those of the table of rules, and start the messages about features.
    #[doc(hidden)]
    Observed {
        // The pipeline layout.
        PushConstants = "push constants",
        DescriptorSets = "descriptor sets",
        Samplers = "samplers",
        UniformBuffers = "uniform buffers",
        StorageBuffers = "storage buffers",
        SampledImages = "sampled images",
        StorageImages = "storage images",
        InputAttachments = "input attachments",
        AccelerationStructures = "acceleration structures",
        Resources = "resources",
        RuntimeDescriptorArray = "a run-time array of descriptors",
        UniformBlockSize = "a uniform block",
        StorageBlockSize = "a storage block",
        BlockOfUnknownSize = "a block of unknown size",
        FragmentOutputResources = "attachments and writable resources",
        PushData = "push data",

        // Block layouts.
        RelaxedLayout = "relaxed block layout",
        StandardUniformLayout = "std430 layout in a uniform block",
        ScalarLayout = "scalar block layout",
        ScalarWorkgroupLayout = "scalar block layout in workgroup memory",
        InvalidLayout = "a block whose members overlap or are misaligned",
        UnsizedUniformArray = "a run-time array in a uniform block",

        // 8-bit and 16-bit storage.
        Storage8 = "8-bit data in a storage buffer",
        Uniform8 = "8-bit data in a uniform block",
        PushConstant8 = "8-bit data in push constants",
        Workgroup8 = "8-bit data in a workgroup block",
        Storage16 = "16-bit data in a storage buffer",
        Uniform16 = "16-bit data in a uniform block",
        PushConstant16 = "16-bit data in push constants",
        Workgroup16 = "16-bit data in a workgroup block",
        InputOutput16 = "a 16-bit input or output",
        UntypedNarrowData = "8-bit or 16-bit data beside untyped pointers",

        // Workgroups.
        SharedMemory = "workgroup memory",
        WorkgroupSizeX = "the workgroup size in x",
        WorkgroupSizeY = "the workgroup size in y",
        WorkgroupSizeZ = "the workgroup size in z",
        WorkgroupInvocations = "the invocations of a workgroup",
        SharedMemoryWithMatrices = "workgroup memory beside workgroup matrices",
        SplitBarrier = "a split barrier",
        SharedMemoryWithSplitBarriers = "workgroup memory beside split barriers",

        // Task and mesh shaders.
        Stage = "a shader stage",
        OutputVertices = "output vertices",
        OutputPrimitives = "output primitives",
        MeshGroupsX = "mesh workgroups in x",
        MeshGroupsY = "mesh workgroups in y",
        MeshGroupsZ = "mesh workgroups in z",
        MeshGroups = "mesh workgroups",
        ComputedMeshGroups = "a computed count of mesh workgroups",
        Payload = "a task payload",
        PayloadAndSharedMemory = "a task payload and workgroup memory",
        MeshVertexBytes = "the outputs of one mesh vertex",
        MeshPrimitiveBytes = "the outputs of one mesh primitive",
        MeshOutputs = "mesh outputs",
        PayloadAndMeshOutputs = "a task payload and mesh outputs",
        PointsWithoutSize = "emitting points without a PointSize",
        DerivativeGroups = "a derivative group",

        // Inputs and outputs.
        InputLocations = "input locations",
        Attachments = "color attachments",
        OutputLocations = "output locations",
        InputComponents = "input components",
        OutputComponents = "output components",
        ClipDistances = "clip distances",
        CullDistances = "cull distances",
        ClipAndCullDistances = "clip and cull distances",
        SampleMaskWords = "words of a sample mask",
        GeometryInvocations = "geometry invocations",
        VectorOutput = "a vector output",
        PointSize = "writing to PointSize",
        InterpolationFunctions = "an interpolation function",
        Isolines = "the Isolines mode",
        PointMode = "the PointMode mode",
        InterpolationLeft = "a negative interpolation offset in x",
        InterpolationRight = "a positive interpolation offset in x",
        InterpolationUp = "a negative interpolation offset in y",
        InterpolationDown = "a positive interpolation offset in y",
        ComputedInterpolationOffset = "a computed interpolation offset",
        EarlyAndLateFragmentTests = "EarlyAndLateFragmentTestsAMD",
        StencilRefUnchangedFront = "StencilRefUnchangedFrontAMD",
        StencilRefUnchangedBack = "StencilRefUnchangedBackAMD",
        StencilRefGreaterFront = "StencilRefGreaterFrontAMD",
        StencilRefGreaterBack = "StencilRefGreaterBackAMD",
        StencilRefLessFront = "StencilRefLessFrontAMD",
        StencilRefLessBack = "StencilRefLessBackAMD",

        // Transform feedback.
        FeedbackBufferData = "the data for one feedback buffer",
        FeedbackStreamData = "the data for one feedback stream",
        EmittedStreams = "the streams that are emitted to",
        StreamsOfLinesOrTriangles = "emitting lines or triangles to several streams",
        DeclaredStreams = "the streams of outputs",
        FeedbackStride = "a feedback stride",

        // Floating-point controls.
        PreserveSpecials16 = "SignedZeroInfNanPreserve for 16-bit floats",
        PreserveSpecials32 = "SignedZeroInfNanPreserve for 32-bit floats",
        PreserveSpecials64 = "SignedZeroInfNanPreserve for 64-bit floats",
        DenormPreserve16 = "DenormPreserve for 16-bit floats",
        DenormPreserve32 = "DenormPreserve for 32-bit floats",
        DenormPreserve64 = "DenormPreserve for 64-bit floats",
        DenormFlush16 = "DenormFlushToZero for 16-bit floats",
        DenormFlush32 = "DenormFlushToZero for 32-bit floats",
        DenormFlush64 = "DenormFlushToZero for 64-bit floats",
        RoundToEven16 = "RoundingModeRTE for 16-bit floats",
        RoundToEven32 = "RoundingModeRTE for 32-bit floats",
        RoundToEven64 = "RoundingModeRTE for 64-bit floats",
        RoundToZero16 = "RoundingModeRTZ for 16-bit floats",
        RoundToZero32 = "RoundingModeRTZ for 32-bit floats",
        RoundToZero64 = "RoundingModeRTZ for 64-bit floats",
        DenormApartFor16And64 = "one denormal mode for 16 bits and another for 64",
        DenormApartFor32 = "a denormal mode of its own for 32-bit floats",
        RoundingApartFor16And64 = "one rounding mode for 16 bits and another for 64",
        RoundingApartFor32 = "a rounding mode of its own for 32-bit floats",
        ExactDefault16 = "FPFastMathDefault that keeps 16-bit NaN, infinity or -0",
        ExactOperation16 = "FPFastMathMode that keeps 16-bit NaN, infinity or -0",
        ExactDefault32 = "FPFastMathDefault that keeps 32-bit NaN, infinity or -0",
        ExactOperation32 = "FPFastMathMode that keeps 32-bit NaN, infinity or -0",
        ExactDefault64 = "FPFastMathDefault that keeps 64-bit NaN, infinity or -0",
        ExactOperation64 = "FPFastMathMode that keeps 64-bit NaN, infinity or -0",
        Fma16 = "OpFmaKHR on 16-bit floats",
        Fma32 = "OpFmaKHR on 32-bit floats",
        Fma64 = "OpFmaKHR on 64-bit floats",

        // Atomics, memory and other operations.
        Atomic = "an atomic operation",
        ImageFloatAtomic = "a floating-point atomic on an image",
        BufferAddress = "a buffer device address",
        SubgroupClock = "reading the subgroup clock",
        DeviceClock = "reading the device clock",
        ForwardReferences = "OpExtInstWithForwardRefsKHR",
        BitOperationNot32 = "a bit operation on 8, 16 or 64-bit integers",
        VectorComponents = "the components of a long vector",
        WaitQueues = "wait queues",
        BindingTableIndex = "an index into the shader binding table",
        ComputedBindingTableIndex = "a computed index into the shader binding table",
        NodePayload = "a node payload",

        // Subgroups.
        ComputedQuadBroadcast = "a quad broadcast from a computed index",
        ComputedBroadcast = "a subgroup broadcast from a computed id",
        ClusteredRotate = "a subgroup rotation with a cluster size",
        UniformControlFlow = "SubgroupUniformControlFlowKHR",

        // Images.
        WritableWithoutFormat = "a storage image with no format and no NonWritable",
        ReadableWithoutFormat = "a storage image with no format and no NonReadable",
        AttachmentWithoutIndex = "an input attachment with no InputAttachmentIndex",
        OffsetOutsideGather = "an Offset operand on anything but a gather",
        NegativeTexelOffset = "a negative texel offset",
        PositiveTexelOffset = "a positive texel offset",
        ComputedTexelOffset = "a computed texel offset",
        NegativeGatherOffset = "a negative gather offset",
        PositiveGatherOffset = "a positive gather offset",
        ComputedGatherOffset = "a computed gather offset",
        BlockMatchWidth = "the width of a matched block",
        BlockMatchHeight = "the height of a matched block",
        WindowMatchWidth = "the width of a block matched in a window",
        WindowMatchHeight = "the height of a block matched in a window",
        BoxFilterHeight = "the height of a box filter",
        ComputedFilterSize = "a computed size of a block or a box",

        // Tile shading.
        TileShading = "tile shading",
        TileRateX = "the tile shading rate in x",
        TileRateY = "the tile shading rate in y",
        TileAtomic = "an atomic operation on a tile attachment",
        TileImageProcessing = "image processing on a tile attachment",
        TileAttachment = "a tile attachment",

        // Cooperative matrices and vectors, and tensors.
        MatrixKhr = "a KHR cooperative matrix",
        MatrixNv = "an NV cooperative matrix",
        WorkgroupMatrix = "a cooperative matrix with workgroup scope",
        MatrixDimension = "the rows or columns of a cooperative matrix",
        CooperativeVector = "a cooperative vector",
        CooperativeVectorComponents = "the components of a cooperative vector",
        ReduceSum16 = "a sum of cooperative vectors in 16-bit floats",
        ReduceSum32 = "a sum of cooperative vectors in 32-bit floats",
        OuterProduct16 = "an outer product in 16-bit floats",
        OuterProduct32 = "an outer product in 32-bit floats",
        Tensor = "a tensor",
        TensorAccessLength = "the elements of one tensor access",
        TensorAccessSize = "the bytes of one tensor access",

        // Descriptor heaps.
        HeapSamplerAlignment = "the alignment of a sampler in a heap",
        HeapImageAlignment = "the alignment of an image in a heap",
        HeapBufferAlignment = "the alignment of a buffer in a heap",
        HeapStructureAlignment = "the alignment of an acceleration structure in a heap",
        HeapTensorAlignment = "the alignment of a tensor in a heap",
        DescriptorHeap = "a descriptor heap",
    }
}
