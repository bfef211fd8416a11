//! The offsets and sizes that image instructions and interpolation take.
//!
//! Each is within a limit of the device. That can be decided only where it is a constant.

use crate::constants::derive;
use crate::globals::Globals;
use crate::instruction::Instruction;
use crate::observations::Observations;
use crate::operands::{AnyOperation, BlockMatch, OpExtInst, OpExtInstImport, OpImageBoxFilter};
use crate::types::Scalars;
use gpuport_core::{Extent, Observation, Observed};
use rspirv::spirv::{GlslStd450Op, ImageOperands, Op, StorageClass};

/// How an instruction reaches texels, which decides the limits on its offsets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    SampleOrFetch,
    Gather,
    Storage,
}

/// An instruction that takes image operands.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    access: Access,
    /// The index of the mask that says which image operands follow.
    mask_at: usize,
}

impl Form {
    /// `OpImageGatherQCOM`, which is newer than rspirv's grammar.
    pub(crate) const GATHER_WITH_MODE: Self = Self {
        access: Access::Gather,
        mask_at: 6,
    };

    pub(crate) fn of(opcode: Op) -> Option<Self> {
        let form = |access, mask_at| Some(Self { access, mask_at });
        match opcode {
            Op::ImageSampleImplicitLod
            | Op::ImageSampleExplicitLod
            | Op::ImageSampleProjImplicitLod
            | Op::ImageSampleProjExplicitLod
            | Op::ImageSparseSampleImplicitLod
            | Op::ImageSparseSampleExplicitLod
            | Op::ImageFetch
            | Op::ImageSparseFetch => form(Access::SampleOrFetch, 4),
            Op::ImageSampleDrefImplicitLod
            | Op::ImageSampleDrefExplicitLod
            | Op::ImageSampleProjDrefImplicitLod
            | Op::ImageSampleProjDrefExplicitLod
            | Op::ImageSparseSampleDrefImplicitLod
            | Op::ImageSparseSampleDrefExplicitLod => form(Access::SampleOrFetch, 5),
            Op::ImageGather
            | Op::ImageDrefGather
            | Op::ImageSparseGather
            | Op::ImageSparseDrefGather => form(Access::Gather, 5),
            Op::ImageRead | Op::ImageSparseRead => form(Access::Storage, 4),
            Op::ImageWrite => form(Access::Storage, 3),
            _ => None,
        }
    }
}

/// What to observe of a number that has a limit on each side of zero.
#[derive(Clone, Copy)]
struct Sides {
    negative: Observed,
    positive: Observed,
    computed: Observed,
}

const TEXEL_OFFSET: Sides = Sides {
    negative: Observed::NegativeTexelOffset,
    positive: Observed::PositiveTexelOffset,
    computed: Observed::ComputedTexelOffset,
};
const GATHER_OFFSET: Sides = Sides {
    negative: Observed::NegativeGatherOffset,
    positive: Observed::PositiveGatherOffset,
    computed: Observed::ComputedGatherOffset,
};
const INTERPOLATION_X: Sides = Sides {
    negative: Observed::InterpolationLeft,
    positive: Observed::InterpolationRight,
    computed: Observed::ComputedInterpolationOffset,
};
const INTERPOLATION_Y: Sides = Sides {
    negative: Observed::InterpolationUp,
    positive: Observed::InterpolationDown,
    ..INTERPOLATION_X
};

pub(crate) struct Images<'a> {
    pub(crate) globals: &'a Globals<'a>,
    pub(crate) found: &'a mut Observations,
}

impl Images<'_> {
    pub(crate) fn add_access(&mut self, form: Form, instruction: Instruction<'_>) {
        const OFFSETS: ImageOperands = ImageOperands::CONST_OFFSET
            .union(ImageOperands::OFFSET)
            .union(ImageOperands::CONST_OFFSETS);

        let mask = ImageOperands::from_bits_retain(instruction.operand(form.mask_at));
        if !mask.intersects(OFFSETS) {
            return;
        }
        if mask.contains(ImageOperands::OFFSET) && form.access != Access::Gather {
            self.found.note(Observed::OffsetOutsideGather);
        }

        // An instruction has only one kind of offset. These come before it, and `Grad` has two ids.
        let before = |operand| usize::from(mask.contains(operand));
        let skipped = before(ImageOperands::BIAS)
            + before(ImageOperands::LOD)
            + 2 * before(ImageOperands::GRAD);
        let offset = instruction.operand(form.mask_at + 1 + skipped);
        match form.access {
            Access::SampleOrFetch => self.add_offsets(offset, TEXEL_OFFSET, 1),
            Access::Gather => self.add_offsets(offset, GATHER_OFFSET, 2),
            Access::Storage => {}
        }
    }

    /// `id` is a number, or `depth` levels of vectors and arrays of up to four.
    fn add_offsets(&mut self, id: u32, sides: Sides, depth: u8) {
        let constants = &self.globals.constants;
        if depth > 0 && constants.constituent(id, 0).is_some() {
            for item in (0..4).map_while(|index| constants.constituent(id, index)) {
                self.add_offsets(item, sides, depth - 1);
            }
        } else {
            self.add_signed(constants.value(id), sides, |bits| bits.cast_signed().into());
        }
    }

    /// `decode` gives the number, in the unit of its limits, that a constant's bits stand for.
    fn add_signed(&mut self, constant: Extent, sides: Sides, decode: fn(u32) -> f64) {
        let Some(bits) = constant.value() else {
            return self.found.note(sides.computed);
        };
        let number = decode(bits as u32);
        let what = if number < 0.0 {
            sides.negative
        } else {
            sides.positive
        };
        let magnitude = derive(constant, |_| number.abs().ceil() as u64);
        self.found.measure(what, magnitude);
    }

    /// Takes in any `OpExtInst`.
    pub(crate) fn add_interpolation(&mut self, call: &OpExtInst) {
        if call.instruction != GlslStd450Op::InterpolateAtOffset as u32 || !self.is_glsl(call.set) {
            return;
        }
        let offset = call.second;
        if !self
            .globals
            .type_of_value(offset)
            .scalars
            .has(Scalars::FLOAT_32)
        {
            return self.found.note(Observed::ComputedInterpolationOffset);
        }

        let in_parts = |bits| f64::from(f32::from_bits(bits)) * Observation::PARTS_OF_A_PIXEL;
        let constants = &self.globals.constants;
        self.add_signed(constants.component(offset, 0), INTERPOLATION_X, in_parts);
        self.add_signed(constants.component(offset, 1), INTERPOLATION_Y, in_parts);
    }

    fn is_glsl(&self, set: u32) -> bool {
        const NAME: &[u8] = b"GLSL.std.450\0";

        let import = self.globals.definitions.get_if(set, Op::ExtInstImport);
        import.is_some_and(|import| {
            let name = import
                .operands_from(OpExtInstImport::REST)
                .flat_map(u32::to_le_bytes);
            name.take(NAME.len()).eq(NAME.iter().copied())
        })
    }

    pub(crate) fn add_block_match(&mut self, it: &BlockMatch, width: Observed, height: Observed) {
        for (axis, what) in [(0, width), (1, height)] {
            let size = self.globals.constants.component(it.block_size, axis);
            self.found
                .measure_or_note(what, size, Observed::ComputedFilterSize);
        }
        self.add_processed(it.target);
        self.add_processed(it.reference);
    }

    pub(crate) fn add_box_filter(&mut self, it: &OpImageBoxFilter) {
        let bits = self.globals.constants.component(it.box_size, 1);
        let height = derive(bits, |bits| f32::from_bits(bits as u32).ceil() as u64);
        self.found.measure_or_note(
            Observed::BoxFilterHeight,
            height,
            Observed::ComputedFilterSize,
        );
        self.add_processed(it.texture);
    }

    /// Takes in an image that is given to one of Qualcomm's image-processing instructions.
    pub(crate) fn add_processed(&mut self, sampled_image: u32) {
        let definitions = self.globals.definitions;
        let source =
            |value, opcode| Some(AnyOperation::of(definitions.get_if(value, opcode)?).first);

        let image = source(sampled_image, Op::SampledImage).unwrap_or(sampled_image);
        if source(image, Op::Load).is_some_and(|pointer| self.is_tile_attachment(pointer)) {
            self.found.note(Observed::TileImageProcessing);
        }
    }

    /// Takes in the image of an `OpImageTexelPointer`, whose only use is in atomics.
    pub(crate) fn add_texel_pointer(&mut self, image: u32) {
        if self.is_tile_attachment(image) {
            self.found.note(Observed::TileAtomic);
        }
    }

    fn is_tile_attachment(&self, pointer: u32) -> bool {
        self.globals.storage_class_of(pointer) == Some(StorageClass::TileAttachmentQCOM)
    }
}
