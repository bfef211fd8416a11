//! What an OpenCL module needs that its capabilities do not show.

use crate::calls::{Calls, Reached};
use crate::definitions::{Definitions, Number};
use crate::grammar::{Defines, Grammar, Section};
use crate::instruction::{Instruction, Instructions};
use crate::opcode::{self, OpcodeSet};
use crate::operands::operands;
use crate::outline::Outline;
use crate::words::Words;
use foldhash::HashSet;
use gpuport_core::{Capability, KernelUse, SpirvFault};
use rspirv::spirv::{
    Decoration, Dim, ImageOperands, LinkageType, MemorySemantics, Op, Scope, StorageClass,
};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

operands! {
    /// Also `OpTypeFloat`, as far as the bits.
    struct OpTypeInt { _result, bits, signedness }
    struct OpTypeImage { _result, _sampled_type, dim, depth, _arrayed, multisampled }
    /// For linkage, the rest are a name and then the type of linkage.
    struct OpDecorate { target, decoration }
    struct OpVariable { _result_type, result, storage_class }
    struct AnyValue { result_type, result }
    struct OpConstant { _result_type, _result, value }
    struct OpFunctionCall { _result_type, _result, function }
    /// Also `OpImageSampleExplicitLod`.
    struct OpImageRead { _result_type, _result, _image, _coordinate, operands, first_argument }
    struct OpImageWrite { image, _coordinate, texel, operands, first_argument }
    struct OpImageQuerySizeLod { _result_type, _result, _image, level }
    struct OpControlBarrier { execution_scope, memory_scope, semantics }
    struct OpMemoryBarrier { memory_scope, semantics }
    struct OpAtomicStore { pointer, memory_scope, semantics }
    struct AtomicWithResult { _result_type, _result, pointer, memory_scope, semantics }
    struct OpGroupAsyncCopy { _result_type, _result, _scope, _target, _source, count, stride }
    struct GroupOperation { result_type, _result, execution_scope }
}

/// The opcodes under 128 that [`Reader::add`] acts on.
const OF_INTEREST: OpcodeSet = OpcodeSet::of(&[
    Op::TypeInt,
    Op::TypeFloat,
    Op::TypeImage,
    Op::Decorate,
    Op::Variable,
    Op::Function,
    Op::FunctionCall,
    Op::ImageSampleExplicitLod,
    Op::ImageRead,
    Op::ImageWrite,
    Op::ImageQuerySizeLod,
    Op::ImageQueryLevels,
]);
const FLOAT16: Capability = Capability(rspirv::spirv::Capability::Float16 as u32);
const CONTROL_FLOW: RangeInclusive<u16> = Op::Phi as u16..=Op::LifetimeStop as u16;
const ATOMICS: RangeInclusive<Op> = Op::AtomicLoad..=Op::AtomicXor;
const COLLECTIVES: RangeInclusive<Op> = Op::GroupAll..=Op::GroupSMax;

/// Fills in the uses and the imports of an outline.
pub(crate) fn describe(module: Words<'_>, outline: &mut Outline<'_>) {
    let mut reader = Reader::new(&outline.definitions);
    for instruction in Instructions::of(module) {
        let opcode = instruction.opcode();
        let is_later = opcode >= Op::ControlBarrier as u16 && !CONTROL_FLOW.contains(&opcode);
        if is_later || OF_INTEREST.contains(opcode) {
            reader.add(instruction);
        }
    }

    let declares_halves = outline.requirement.capabilities.contains(&FLOAT16);
    if reader.has_half_type && !declares_halves && has_half_values(module, &outline.definitions) {
        reader.uses.insert(KernelUse::HalfValue);
    }

    let reached = reader.calls.follow_from(&outline.entry_functions);
    let requirement = &mut outline.requirement;
    requirement.kernel_uses = reader.uses.iter().copied().collect();
    requirement.imports = reader.imports_in_use(&reached);
    requirement.fault = requirement.fault.take().or(reader.fault);
    if reached.is_recursive {
        requirement.kernel_uses.push(KernelUse::Recursion);
    }
}

/// `Float16Buffer` allows only pointers to halves, but compilers declare no more for arithmetic.
fn has_half_values(module: Words<'_>, definitions: &Definitions<'_>) -> bool {
    let grammar = Grammar::get();
    Instructions::of(module).any(|instruction| {
        let shape = grammar.shape(instruction.opcode());
        if shape.defines != Defines::IdAt(1) || shape.home == Some(Section::Globals) {
            return false;
        }
        let component = definitions.component_type(AnyValue::of(instruction).result_type);
        definitions.number(component) == Some(Number::Float { bits: 16 })
    })
}

struct Reader<'a> {
    definitions: &'a Definitions<'a>,
    uses: BTreeSet<KernelUse>,
    fault: Option<SpirvFault>,
    has_half_type: bool,
    /// The decorations that give an id the linkage `Import`.
    imports: Vec<Instruction<'a>>,
    /// These are imported too, and the driver supplies them.
    built_ins: HashSet<u32>,
    calls: Calls,
}

impl<'a> Reader<'a> {
    fn new(definitions: &'a Definitions<'a>) -> Self {
        Self {
            definitions,
            uses: BTreeSet::new(),
            fault: None,
            has_half_type: false,
            imports: Vec::new(),
            built_ins: HashSet::default(),
            calls: Calls::default(),
        }
    }

    #[inline]
    fn add(&mut self, instruction: Instruction<'a>) {
        match instruction.opcode() {
            opcode::DECORATE => self.add_decoration(instruction),
            opcode::VARIABLE => self.add_variable(OpVariable::of(instruction)),
            opcode::FUNCTION => self.calls.begin_function(AnyValue::of(instruction).result),
            opcode::FUNCTION_CALL => self.calls.add(OpFunctionCall::of(instruction).function),
            _ => self.add_uncommon(instruction),
        }
    }

    fn add_uncommon(&mut self, instruction: Instruction<'_>) {
        let Some(opcode) = instruction.known_opcode() else {
            return;
        };
        match opcode {
            Op::TypeInt if OpTypeInt::of(instruction).signedness != 0 => {
                self.fault.get_or_insert(SpirvFault::SignedInteger);
            }
            Op::TypeFloat => self.has_half_type |= OpTypeInt::of(instruction).bits == 16,
            Op::TypeImage => self.add_image_type(OpTypeImage::of(instruction)),
            Op::ImageRead | Op::ImageSampleExplicitLod => {
                let read = OpImageRead::of(instruction);
                if self.may_be_mipmap(read.operands, read.first_argument) {
                    self.uses.insert(KernelUse::MipmapRead);
                }
            }
            Op::ImageQuerySizeLod => {
                let level = OpImageQuerySizeLod::of(instruction).level;
                if self.constant(level) != Some(0) {
                    self.uses.insert(KernelUse::MipmapRead);
                }
            }
            Op::ImageQueryLevels => {
                self.uses.insert(KernelUse::MipmapRead);
            }
            Op::ImageWrite => self.add_image_write(OpImageWrite::of(instruction)),
            Op::ControlBarrier => {
                let barrier = OpControlBarrier::of(instruction);
                if self.scope(barrier.execution_scope) == Some(Scope::Subgroup) {
                    self.uses.insert(KernelUse::SubgroupScope);
                }
                self.add_fence(barrier.memory_scope, barrier.semantics);
            }
            Op::MemoryBarrier => {
                let fence = OpMemoryBarrier::of(instruction);
                self.add_fence(fence.memory_scope, fence.semantics);
            }
            Op::AtomicStore => {
                let store = OpAtomicStore::of(instruction);
                self.add_atomic(store.memory_scope, store.semantics);
                self.add_atomic_type(opcode, store.pointer);
            }
            _ if ATOMICS.contains(&opcode) || opcode == Op::AtomicFAddEXT => {
                let atomic = AtomicWithResult::of(instruction);
                self.add_atomic(atomic.memory_scope, atomic.semantics);
                self.add_atomic_type(opcode, atomic.pointer);
            }
            Op::GroupAsyncCopy => self.add_async_copy(OpGroupAsyncCopy::of(instruction)),
            Op::GroupNonUniformElect => {
                self.uses.insert(KernelUse::SubgroupElect);
            }
            _ if COLLECTIVES.contains(&opcode) => {
                self.add_collective(GroupOperation::of(instruction));
            }
            _ => {}
        }
    }

    #[inline]
    fn add_decoration(&mut self, instruction: Instruction<'a>) {
        let OpDecorate { target, decoration } = OpDecorate::of(instruction);
        if decoration == Decoration::BuiltIn as u32 {
            self.built_ins.insert(target);
        } else if decoration == Decoration::LinkageAttributes as u32 {
            let linkage = instruction.operand(instruction.operand_count() - 1);
            if linkage == LinkageType::Import as u32 {
                self.imports.push(instruction);
            }
        }
    }

    #[inline]
    fn add_variable(&mut self, variable: OpVariable) {
        let is_global = variable.storage_class == StorageClass::CrossWorkgroup as u32;
        if is_global && !self.built_ins.contains(&variable.result) {
            self.uses.insert(KernelUse::GlobalVariable);
        }
    }

    fn add_image_type(&mut self, image: OpTypeImage) {
        if image.depth == 1 {
            self.uses.insert(KernelUse::DepthImage);
        }
        if image.multisampled == 1 {
            self.uses.insert(KernelUse::MultisampledImage);
        }
    }

    /// Whether these image operands can choose a level other than 0.
    fn may_be_mipmap(&self, operands: u32, first_argument: u32) -> bool {
        let operands = ImageOperands::from_bits_retain(operands);
        let has_level = operands.contains(ImageOperands::LOD);
        operands.contains(ImageOperands::GRAD)
            || (has_level && self.constant(first_argument) != Some(0))
    }

    fn add_image_write(&mut self, write: OpImageWrite) {
        if self.may_be_mipmap(write.operands, write.first_argument) {
            self.uses.insert(KernelUse::MipmapWrite);
        }
        let Some(image) = self
            .type_of(write.image, Op::TypeImage)
            .map(OpTypeImage::of)
        else {
            return;
        };
        if image.dim == Dim::Dim3D as u32 {
            self.uses.insert(KernelUse::Image3dWrite);
        }
        if image.depth == 0 && self.type_of(write.texel, Op::TypeVector).is_none() {
            self.fault.get_or_insert(SpirvFault::ScalarTexel);
        }
    }

    /// The type of a value, if it is of this kind.
    fn type_of(&self, value: u32, kind: Op) -> Option<Instruction<'a>> {
        let value = AnyValue::of(self.definitions.get(value)?);
        self.definitions.get_if(value.result_type, kind)
    }

    /// Every device has the fences of OpenCL 1.2, which are within a workgroup.
    fn add_fence(&mut self, scope: u32, semantics: u32) {
        let wider = match self.scope(scope) {
            Some(Scope::Subgroup) => KernelUse::SubgroupScope,
            Some(Scope::Device) => KernelUse::DeviceFence,
            Some(Scope::CrossDevice) => KernelUse::AllDevicesFence,
            _ => return,
        };
        // A fence on no kind of memory does nothing.
        if self.constant(semantics) != Some(0) {
            self.uses.insert(wider);
        }
    }

    /// Every device has the atomics of OpenCL 1.2, which are relaxed and of device scope.
    fn add_atomic(&mut self, scope: u32, semantics: u32) {
        let semantics = MemorySemantics::from_bits_retain(self.constant(semantics).unwrap_or(0));
        let acquire_or_release =
            MemorySemantics::ACQUIRE | MemorySemantics::RELEASE | MemorySemantics::ACQUIRE_RELEASE;

        if semantics.contains(MemorySemantics::SEQUENTIALLY_CONSISTENT) {
            self.uses.insert(KernelUse::SequentialAtomic);
        } else if semantics.intersects(acquire_or_release) {
            self.uses.insert(KernelUse::AcquireReleaseAtomic);
        }
        if self.scope(scope) == Some(Scope::CrossDevice) {
            self.uses.insert(KernelUse::AllDevicesAtomic);
        }
    }

    fn add_atomic_type(&mut self, opcode: Op, pointer: u32) {
        let Some(pointer) = self.definitions.pointer(pointer) else {
            return;
        };
        let number = self.definitions.number(pointer.pointee_type);
        if let Some(Number::Int { bits: 64 } | Number::Float { bits: 64 }) = number {
            self.uses.insert(KernelUse::Atomic64);
        }
        if opcode != Op::AtomicFAddEXT {
            return;
        }

        let addition = match (number, pointer.storage_class) {
            (Some(Number::Float { bits: 32 }), StorageClass::Workgroup) => KernelUse::LocalFloatAdd,
            (Some(Number::Float { bits: 64 }), StorageClass::Workgroup) => {
                KernelUse::LocalDoubleAdd
            }
            (Some(Number::Float { bits: 32 }), _) => KernelUse::GlobalFloatAdd,
            (Some(Number::Float { bits: 64 }), _) => KernelUse::GlobalDoubleAdd,
            _ => return,
        };
        self.uses.insert(addition);
    }

    /// Both must be as wide as an address, so they cannot differ.
    fn add_async_copy(&mut self, copy: OpGroupAsyncCopy) {
        let bits = |value| Some(OpTypeInt::of(self.type_of(value, Op::TypeInt)?).bits);
        if bits(copy.count) != bits(copy.stride) {
            self.fault.get_or_insert(SpirvFault::AsyncCopyWidths);
        }
    }

    fn add_collective(&mut self, operation: GroupOperation) {
        match self.scope(operation.execution_scope) {
            Some(Scope::Workgroup) => {
                self.uses.insert(KernelUse::WorkgroupCollective);
            }
            Some(Scope::Subgroup) => {
                self.uses.insert(KernelUse::SubgroupScope);
                let result = operation.result_type;
                let is_vector = self.definitions.get_if(result, Op::TypeVector).is_some();
                let number = self.definitions.number(result);
                if is_vector || matches!(number, Some(Number::Int { bits: 8 | 16 })) {
                    self.uses.insert(KernelUse::SubgroupExtendedTypes);
                }
            }
            _ => {}
        }
    }

    /// The low word of an integer constant.
    fn constant(&self, id: u32) -> Option<u32> {
        let definition = self.definitions.get(id)?;
        match definition.known_opcode()? {
            Op::Constant => Some(OpConstant::of(definition).value),
            Op::ConstantNull => Some(0),
            _ => None,
        }
    }

    fn scope(&self, id: u32) -> Option<Scope> {
        Scope::from_u32(self.constant(id)?)
    }

    /// The names of the imported variables, and of the imported functions that a kernel calls.
    fn imports_in_use(&self, reached: &Reached) -> Vec<String> {
        let mut names = Vec::new();
        for &import in &self.imports {
            let target = OpDecorate::of(import).target;
            let is_function = self.definitions.get_if(target, Op::Function).is_some();
            let is_needed = if is_function {
                reached.contains(target)
            } else {
                !self.built_ins.contains(&target)
            };
            if is_needed {
                names.push(import.string_from(OpDecorate::REST));
            }
        }
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::{Assembler, Code, RESULT, string};
    use gpuport_core::Limits;
    use gpuport_core::SpirvRequirement;
    use rspirv::spirv::ExecutionModel;

    fn described(mut module: Assembler, code: &Code<'_>) -> SpirvRequirement {
        module.entry_point(ExecutionModel::Kernel, code);
        let bytes = module.bytes();
        let mut outline = Outline::read(Words::new(&bytes), Limits::default()).unwrap();
        describe(Words::new(&bytes), &mut outline);
        outline.requirement
    }

    fn uses_of_atomic(scope: Scope, order: MemorySemantics) -> Vec<KernelUse> {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let counter = module.variable(StorageClass::Workgroup, int);
        let scope = module.constant(scope as u32);
        let order = module.constant(order.bits());
        described(
            module,
            &[(Op::AtomicLoad, &[int, RESULT, counter, scope, order])],
        )
        .kernel_uses
    }

    #[test]
    fn only_atomics_beyond_opencl_1_2_are_a_use() {
        let strongest =
            uses_of_atomic(Scope::CrossDevice, MemorySemantics::SEQUENTIALLY_CONSISTENT);

        assert_eq!(uses_of_atomic(Scope::Device, MemorySemantics::RELAXED), []);
        assert_eq!(
            strongest,
            [KernelUse::AllDevicesAtomic, KernelUse::SequentialAtomic]
        );
    }

    #[test]
    fn level_0_of_an_image_is_no_mipmap() {
        let reading = |level| {
            let mut module = Assembler::shader();
            let level = module.constant(level);
            let operands = [0, RESULT, 0, 0, ImageOperands::LOD.bits(), level];
            described(module, &[(Op::ImageSampleExplicitLod, &operands)]).kernel_uses
        };

        assert_eq!(reading(0), []);
        assert_eq!(reading(1), [KernelUse::MipmapRead]);
    }

    #[test]
    fn a_half_type_is_a_use_only_if_a_value_has_it() {
        let mut module = Assembler::shader();
        let half = module.float(16);
        let buffer = module.variable(StorageClass::Workgroup, half);
        let load: &Code<'_> = &[(Op::Load, &[half, RESULT, buffer])];

        assert_eq!(described(module.clone(), &[]).kernel_uses, []);
        assert_eq!(described(module, load).kernel_uses, [KernelUse::HalfValue]);
    }

    #[test]
    fn a_built_in_and_a_function_that_is_not_called_are_no_imports() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let built_in = module.variable(StorageClass::Input, int);
        let called = module.function(&[]);
        let idle = module.function(&[]);
        module.decorate(built_in, Decoration::BuiltIn, &[0]);
        for (id, name) in [(built_in, "id"), (called, "called"), (idle, "idle")] {
            let linkage = [string(name), vec![LinkageType::Import as u32]].concat();
            module.decorate(id, Decoration::LinkageAttributes, &linkage);
        }

        let call: &Code<'_> = &[(Op::FunctionCall, &[int, RESULT, called])];
        assert_eq!(described(module, call).imports, ["called"]);
    }
}
