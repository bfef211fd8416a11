//! What comes before a shader's first function: execution modes, types, constants and variables.

use crate::constants::Constants;
use crate::declared::Declared;
use crate::decorations::Decorated;
use crate::definitions::Definitions;
use crate::id_map::IdMap;
use crate::instruction::Instruction;
use crate::operands::{AnyValue, OpExecutionMode, OpTypePointer};
use crate::types::Type;
use crate::variables::Variable;
use crate::words::Words;
use rspirv::spirv::{Op, StorageClass};

pub(crate) struct Globals<'a> {
    pub(crate) definitions: &'a Definitions<'a>,
    pub(crate) declared: Declared,
    pub(crate) constants: Constants<'a>,
    pub(crate) types: IdMap<Type>,
    /// The members of each struct whose members say where they go between stages.
    pub(crate) interface_members: IdMap<Vec<InterfaceMember>>,
    pub(crate) variables: IdMap<Variable>,
    /// Each `OpEntryPoint`, in order.
    pub(crate) entry_points: Vec<Instruction<'a>>,
    /// Sorted by the function of the entry point.
    pub(crate) execution_modes: Vec<OpExecutionMode>,
    /// A constant that overrides the workgroup size of every entry point.
    pub(crate) workgroup_size: Option<u32>,
    pub(crate) has_built_in_block: bool,
    /// The position of the first function, or the end of the module.
    pub(crate) end: usize,
}

pub(crate) struct InterfaceMember {
    pub(crate) type_id: u32,
    pub(crate) decorated: Decorated,
}

impl<'a> Globals<'a> {
    /// Growing the tables would cost more than filling them, so they start with room for what a
    /// module usually declares.
    pub(crate) fn new(
        module: Words<'a>,
        definitions: &'a Definitions<'a>,
        declared: Declared,
    ) -> Self {
        const USUAL_TYPES: usize = 48;
        const USUAL_VARIABLES: usize = 24;

        Self {
            definitions,
            declared,
            constants: Constants::new(module, definitions),
            types: IdMap::new(module, USUAL_TYPES),
            interface_members: IdMap::new(module, 0),
            variables: IdMap::new(module, USUAL_VARIABLES),
            entry_points: Vec::new(),
            execution_modes: Vec::new(),
            workgroup_size: None,
            has_built_in_block: false,
            end: module.len(),
        }
    }

    /// The type with this id. Pointers are all alike, so they are not kept in the table.
    #[inline]
    pub(crate) fn type_of(&self, type_id: u32) -> &Type {
        match self.types.get(type_id) {
            Some(known) => known,
            None if self.is_pointer_type(type_id) => &Type::POINTER,
            None => &Type::UNKNOWN,
        }
    }

    fn is_pointer_type(&self, type_id: u32) -> bool {
        let definition = self.definitions.get(type_id);
        definition.is_some_and(|it| it.is(Op::TypePointer) || it.is(Op::TypeUntypedPointerKHR))
    }

    /// The type with this id, without any arrays around it.
    pub(crate) fn element_of(&self, type_id: u32) -> &Type {
        let outer = self.type_of(type_id);
        outer.innermost.map_or(outer, |id| self.type_of(id))
    }

    pub(crate) fn type_of_value(&self, value: u32) -> &Type {
        match self.definitions.get(value) {
            Some(definition) => self.type_of(AnyValue::of(definition).result_type),
            None => &Type::UNKNOWN,
        }
    }

    /// The storage class of a pointer value, whether or not it is typed.
    pub(crate) fn storage_class_of(&self, pointer: u32) -> Option<StorageClass> {
        let value = AnyValue::of(self.definitions.get(pointer)?);
        let pointer_type = OpTypePointer::of(self.definitions.get(value.result_type)?);
        StorageClass::from_u32(pointer_type.storage_class)
    }

    /// Whether a value comes from a function, and so is not a constant.
    pub(crate) fn is_computed(&self, value: u32) -> bool {
        self.definitions.position(value) >= Some(self.end)
    }

    pub(crate) fn execution_modes_of(&self, function: u32) -> &[OpExecutionMode] {
        let modes = &self.execution_modes;
        let start = modes.partition_point(|mode| mode.function < function);
        let end = modes.partition_point(|mode| mode.function <= function);
        &modes[start..end]
    }
}
