//! What each entry point of a shader uses, following its calls.

use crate::instruction::Opcodes;
use crate::layout::Layouts;
use crate::outline::Outline;
use crate::{Error, ErrorKind, Instruction, Module, op};
use foldhash::{HashMap, HashSet};
use gpuport_core::{EntryPoint, Extent, SpirvRequirement, Usage};
use rspirv::spirv::{Decoration, ExecutionMode, MemoryModel, Op, Scope, StorageClass};
use std::collections::BTreeSet;

/// Entry points share functions, so following calls could take quadratic time without a bound.
const MAX_STEPS_PER_WORD: usize = 64;

/// Instructions whose first input may be a variable.
const FROM_POINTER: Opcodes = Opcodes::of(&[
    Op::Load,
    Op::AccessChain,
    Op::InBoundsAccessChain,
    Op::PtrAccessChain,
    Op::ArrayLength,
    Op::ImageTexelPointer,
    Op::CopyObject,
]);
const TAKE_POINTERS: Opcodes = Opcodes::of(&[Op::CopyMemory, Op::FunctionCall]);
const CONTROL_FLOW: std::ops::RangeInclusive<u16> = Op::Phi as u16..=Op::Unreachable as u16;

/// What one function does itself.
#[derive(Default)]
struct Body {
    calls: Vec<u32>,
    /// Global variables, with repeats.
    variables: Vec<u32>,
    usages: BTreeSet<Usage>,
    atomic_features: BTreeSet<String>,
}

struct Shader<'a> {
    outline: Outline<'a>,
    layouts: Layouts,
    /// Where the globals end.
    first_function: usize,
    modes: HashMap<u32, Vec<Instruction<'a>>>,
    has_cooperative_matrix: bool,
}

/// Fills in the entry points of an outline.
pub(crate) fn complete<'a>(
    module: Module<'a>,
    outline: Outline<'a>,
) -> Result<SpirvRequirement, Error> {
    let layouts = Layouts::for_module_of(module.words.len());
    let (first_function, modes, has_cooperative_matrix) = Default::default();
    let mut shader = Shader {
        outline,
        layouts,
        first_function,
        modes,
        has_cooperative_matrix,
    };
    let mut instructions = module.instructions().peekable();
    while let Some(global) =
        instructions.next_if(|instruction| instruction.opcode() != op::FUNCTION)
    {
        shader.global(global);
    }
    let mut bodies = HashMap::default();
    while let Some(start) = instructions.find(|instruction| instruction.opcode() == op::FUNCTION) {
        let mut body = Body {
            variables: Vec::with_capacity(16),
            ..Body::default()
        };
        for instruction in instructions
            .by_ref()
            .take_while(|instruction| instruction.opcode() != op::FUNCTION_END)
        {
            shader.local(instruction, &mut body);
        }
        // Repeats would count against the bound on steps.
        body.variables.sort_unstable();
        body.variables.dedup();
        bodies.insert(start.word(1), body);
    }
    let mut entries = std::mem::take(&mut shader.outline.requirement.entry_points);
    let mut steps_left = module.words.len().saturating_mul(MAX_STEPS_PER_WORD);
    for (entry, &function) in entries.iter_mut().zip(&shader.outline.entry_functions) {
        let (reached, steps) = reach(function, &bodies);
        let steps = steps + shader.modes.get(&function).map_or(0, Vec::len);
        let too_many = || {
            Error::new(
                ErrorKind::Limit,
                "too many entry points share the same functions",
            )
            .at(0)
        };
        steps_left = steps_left.checked_sub(steps).ok_or_else(too_many)?;
        shader.describe(entry, function, reached);
    }
    shader.outline.requirement.entry_points = entries;
    Ok(shader.outline.requirement)
}

/// All that a function and its callees do, and how much work that was.
fn reach(function: u32, bodies: &HashMap<u32, Body>) -> (Body, usize) {
    let (mut all, mut seen, mut steps) = (
        Body {
            calls: vec![function],
            ..Body::default()
        },
        HashSet::default(),
        0,
    );
    while let Some(next) = all.calls.pop() {
        if let Some(body) = bodies.get(&next).filter(|_| seen.insert(next)) {
            all.calls.extend(&body.calls);
            all.variables.extend(&body.variables);
            all.usages.extend(&body.usages);
            all.atomic_features
                .extend(body.atomic_features.iter().cloned());
            steps += 1 + body.calls.len() + body.variables.len();
        }
    }
    all.variables.sort_unstable();
    all.variables.dedup();
    (all, steps)
}

impl<'a> Shader<'a> {
    fn global(&mut self, instruction: Instruction<'a>) {
        self.first_function = instruction.at + 1;
        match instruction.known_opcode() {
            Some(Op::ExecutionMode | Op::ExecutionModeId) => self
                .modes
                .entry(instruction.word(0))
                .or_default()
                .push(instruction),
            Some(Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV) => {
                self.has_cooperative_matrix = true
            }
            Some(opcode) => self.layouts.add(opcode, instruction, &self.outline),
            None => {}
        }
    }

    #[inline(always)]
    fn touch(&self, id: u32, body: &mut Body) {
        let is_global = self
            .outline
            .position(id)
            .is_some_and(|at| (at as usize) < self.first_function);
        // A function mostly returns to the few variables that it has just used.
        let is_recent = || {
            body.variables
                .iter()
                .rev()
                .take(8)
                .any(|&recent| recent == id)
        };
        if is_global
            && !is_recent()
            && self
                .outline
                .definition(id)
                .is_some_and(|it| it.opcode() == op::VARIABLE)
        {
            body.variables.push(id);
        }
    }

    #[inline]
    fn local(&self, instruction: Instruction<'_>, body: &mut Body) {
        let opcode = instruction.opcode();
        if FROM_POINTER.contains(opcode) {
            self.touch(instruction.word(2), body);
        } else if opcode == Op::Store as u16 {
            self.touch(instruction.word(0), body);
        } else if TAKE_POINTERS.contains(opcode)
            || (opcode >= Op::ControlBarrier as u16 && !CONTROL_FLOW.contains(&opcode))
        {
            self.rare_local(instruction, body);
        }
    }

    fn rare_local(&self, instruction: Instruction<'_>, body: &mut Body) {
        let word = |index| instruction.word(index);
        let Some(opcode) = instruction.known_opcode() else {
            return;
        };
        match opcode {
            Op::CopyMemory => [0, 1]
                .into_iter()
                .for_each(|index| self.touch(word(index), body)),
            Op::FunctionCall => {
                body.calls.push(word(2));
                instruction
                    .operands()
                    .skip(3)
                    .for_each(|argument| self.touch(argument, body));
            }
            Op::ControlBarrier => self.scope(word(1), body),
            Op::MemoryBarrier => self.scope(word(0), body),
            Op::AtomicStore => self.atomic(opcode, word(0), word(1), body),
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
                self.atomic(opcode, word(2), word(3), body)
            }
            _ if (Op::AtomicLoad..=Op::AtomicXor).contains(&opcode) => {
                self.atomic(opcode, word(2), word(3), body)
            }
            _ if (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&opcode) => {
                body.usages.insert(Usage::Subgroup);
                body.usages
                    .extend((opcode >= Op::GroupNonUniformQuadBroadcast).then_some(Usage::Quad));
                let is_extended = matches!(
                    self.scalar(word(0)),
                    Some((false, 8 | 16 | 64) | (true, 16))
                );
                body.usages
                    .extend(is_extended.then_some(Usage::SubgroupExtendedTypes));
            }
            _ => {}
        }
    }

    /// Whether a type's elements are floating-point, and their width.
    fn scalar(&self, type_id: u32) -> Option<(bool, u32)> {
        let mut element = self.outline.definition(type_id)?;
        if element.known_opcode()? == Op::TypeVector {
            element = self.outline.definition(element.word(1))?;
        }
        let opcode = element
            .known_opcode()
            .filter(|opcode| matches!(opcode, Op::TypeInt | Op::TypeFloat))?;
        Some((opcode == Op::TypeFloat, element.word(1)))
    }

    /// The storage class and the pointee of a pointer value.
    fn pointer(&self, id: u32) -> Option<(StorageClass, u32)> {
        let pointer_type = self
            .outline
            .definition(self.outline.definition(id)?.word(0))?;
        let is_typed = pointer_type.known_opcode()? == Op::TypePointer;
        StorageClass::from_u32(pointer_type.word(1))
            .filter(|_| is_typed)
            .zip(Some(pointer_type.word(2)))
    }

    fn scope(&self, id: u32, body: &mut Body) {
        let is_vulkan_model = self.outline.requirement.memory_model == MemoryModel::Vulkan as u32;
        if is_vulkan_model && self.layouts.value(id) == Extent::Fixed(Scope::Device as u64) {
            body.usages.insert(Usage::DeviceScope);
        }
    }

    fn atomic(&self, opcode: Op, pointer: u32, scope: u32, body: &mut Body) {
        self.touch(pointer, body);
        self.scope(scope, body);
        let Some((class, pointee)) = self.pointer(pointer) else {
            return;
        };
        let place = match class {
            StorageClass::Workgroup => "Shared",
            StorageClass::Image => "Image",
            StorageClass::StorageBuffer
            | StorageClass::Uniform
            | StorageClass::PhysicalStorageBuffer => "Buffer",
            _ => return,
        };
        let operation = match opcode {
            Op::AtomicFAddEXT => "AtomicAdd",
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => "AtomicMinMax",
            _ => "Atomics",
        };
        // Atomics on vectors of halves have a capability of their own.
        let is_vector = self
            .outline
            .definition(pointee)
            .is_some_and(|it| it.known_opcode() == Some(Op::TypeVector));
        match self.scalar(pointee).filter(|_| !is_vector) {
            Some((true, bits @ (16 | 32 | 64))) => body
                .atomic_features
                .insert(format!("shader{place}Float{bits}{operation}")),
            Some((false, 64)) => body
                .atomic_features
                .insert(format!("shader{place}Int64Atomics")),
            _ => false,
        };
    }

    fn describe(&self, entry: &mut EntryPoint, function: u32, mut body: Body) {
        for &variable in &body.variables {
            self.variable(variable, entry, &mut body.usages);
        }
        let three = |from: &Instruction<'_>, value: &dyn Fn(u32) -> Extent| {
            [2, 3, 4].map(|index| value(from.word(index)))
        };
        for mode in self.modes.get(&function).into_iter().flatten() {
            match ExecutionMode::from_u32(mode.word(1)) {
                Some(ExecutionMode::LocalSize) => {
                    entry.workgroup_size = Some(three(mode, &|size| Extent::Fixed(size.into())))
                }
                Some(ExecutionMode::LocalSizeId) => {
                    entry.workgroup_size = Some(three(mode, &|id| self.layouts.value(id)));
                    body.usages.insert(Usage::LocalSizeId);
                }
                Some(ExecutionMode::OutputVertices) => entry.mesh_outputs[0] = mode.word(2),
                Some(ExecutionMode::OutputPrimitivesEXT) => entry.mesh_outputs[1] = mode.word(2),
                _ => {}
            }
        }
        let has_workgroups = entry.stage.name().is_some_and(|name| {
            ["GLCompute", "Task", "Mesh"]
                .iter()
                .any(|s| name.starts_with(s))
        });
        if let Some(constant) = self
            .layouts
            .workgroup_size
            .and_then(|id| self.outline.definition(id))
            .filter(|_| has_workgroups)
        {
            let is_listed = matches!(
                constant.known_opcode(),
                Some(Op::ConstantComposite | Op::SpecConstantComposite)
            );
            entry.workgroup_size = Some(three(&constant, &|id| {
                if is_listed {
                    self.layouts.value(id)
                } else {
                    Extent::Unknown
                }
            }));
        }
        body.usages.extend(
            self.has_cooperative_matrix
                .then_some(Usage::CooperativeMatrix),
        );
        entry.usages.extend(body.usages);
        entry.atomic_features.extend(body.atomic_features);
    }

    fn variable(&self, id: u32, entry: &mut EntryPoint, usages: &mut BTreeSet<Usage>) {
        let Some((class, pointee)) = self.pointer(id) else {
            return;
        };
        let (layouts, size) = (&self.layouts, self.layouts.size(pointee).bytes);
        if let Some(set) = layouts.decoration(id, None, Decoration::DescriptorSet) {
            entry.descriptor_sets = entry
                .descriptor_sets
                .combine(Extent::Fixed(u64::from(set) + 1), u64::max);
        }
        let is_storage = match class {
            StorageClass::Workgroup => {
                // Explicit blocks all alias one another.
                let is_block = layouts
                    .decoration(pointee, None, Decoration::Block)
                    .is_some();
                entry.shared_memory = entry.shared_memory.combine(
                    size,
                    if is_block {
                        u64::max
                    } else {
                        u64::saturating_add
                    },
                );
                let has_initializer = self
                    .outline
                    .definition(id)
                    .is_some_and(|variable| variable.word(3) != 0);
                return usages.extend(has_initializer.then_some(Usage::WorkgroupInitializer));
            }
            StorageClass::PushConstant => {
                return entry.push_constants = entry.push_constants.combine(size, u64::max);
            }
            StorageClass::StorageBuffer | StorageClass::UniformConstant => true,
            StorageClass::Uniform => layouts.buffer_blocks.contains(&pointee),
            _ => false,
        };
        if is_storage
            && layouts.writable.contains(&pointee)
            && layouts
                .decoration(id, None, Decoration::NonWritable)
                .is_none()
        {
            usages.insert(Usage::WritableStorage);
        }
    }
}
