//! From an id to the instruction that defines it.

use crate::instruction::Instruction;
use crate::operands::{AnyValue, NumberType, OpTypePointer, OpTypeVector};
use crate::words::{Header, Words};
use foldhash::HashMap;
use rspirv::spirv::{Op, StorageClass};

/// The position of an id that nothing defines. The header is there, so no instruction can be.
pub(crate) const UNDEFINED: u32 = 0;

/// Where each id is defined, in words from the start of the module.
pub(crate) struct Definitions<'a> {
    module: Words<'a>,
    /// Indexed by id. It is no longer than the module, whatever bound the header claims.
    dense: Vec<u32>,
    /// The ids that are too large for `dense`.
    sparse: HashMap<u32, u32>,
}

/// The type of a pointer value.
pub(crate) struct Pointer {
    pub(crate) storage_class: StorageClass,
    pub(crate) pointee_type: u32,
}

/// An integer or floating-point type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Int { bits: u32 },
    Float { bits: u32 },
}

impl<'a> Definitions<'a> {
    pub(crate) fn new(module: Words<'a>) -> Self {
        let id_bound = Header::of(module).id_bound as usize;
        Self {
            module,
            dense: vec![UNDEFINED; id_bound.min(module.len())],
            sparse: HashMap::default(),
        }
    }

    /// Returns whether the id is new.
    #[inline]
    pub(crate) fn insert(&mut self, id: u32, position: usize) -> bool {
        match self.dense.get_mut(id as usize) {
            Some(slot) => std::mem::replace(slot, position as u32) == UNDEFINED,
            None => self.sparse.insert(id, position as u32).is_none(),
        }
    }

    #[inline]
    pub(crate) fn has(&self, id: u32) -> bool {
        self.position(id).is_some()
    }

    /// The position of each of the small ids, for the fast path to fill in.
    pub(crate) fn dense_mut(&mut self) -> &mut [u32] {
        &mut self.dense
    }

    /// Whether each of the small ids is defined, from id 0 on.
    pub(crate) fn dense_flags(&self) -> impl ExactSizeIterator<Item = bool> {
        self.dense.iter().map(|&position| position != UNDEFINED)
    }

    /// A defined id that is 0, or is not under the header's bound.
    pub(crate) fn out_of_range(&self) -> Option<u32> {
        if self.has(0) {
            return Some(0);
        }
        let largest = self.sparse.keys().copied().max()?;
        (largest >= Header::of(self.module).id_bound).then_some(largest)
    }

    #[inline]
    pub(crate) fn position(&self, id: u32) -> Option<usize> {
        let position = match self.dense.get(id as usize) {
            Some(&position) => position,
            None => *self.sparse.get(&id)?,
        };
        (position != UNDEFINED).then_some(position as usize)
    }

    #[inline]
    pub(crate) fn get(&self, id: u32) -> Option<Instruction<'a>> {
        Instruction::at(self.module, self.position(id)?)
    }

    /// The definition of `id`, if it has this opcode.
    #[inline]
    pub(crate) fn get_if(&self, id: u32, opcode: Op) -> Option<Instruction<'a>> {
        self.get(id).filter(|definition| definition.is(opcode))
    }

    /// The type of a value, if it is a typed pointer.
    pub(crate) fn pointer(&self, value: u32) -> Option<Pointer> {
        let value = AnyValue::of(self.get(value)?);
        let pointer = OpTypePointer::of(self.get_if(value.result_type, Op::TypePointer)?);
        Some(Pointer {
            storage_class: StorageClass::from_u32(pointer.storage_class)?,
            pointee_type: pointer.pointee_type,
        })
    }

    pub(crate) fn number(&self, type_id: u32) -> Option<Number> {
        let definition = self.get(type_id)?;
        let bits = NumberType::of(definition).bits;
        match definition.known_opcode()? {
            Op::TypeInt => Some(Number::Int { bits }),
            Op::TypeFloat => Some(Number::Float { bits }),
            _ => None,
        }
    }

    /// The type of a vector's components. Any other type is its own component type.
    pub(crate) fn component_type(&self, type_id: u32) -> u32 {
        match self.get_if(type_id, Op::TypeVector) {
            Some(vector) => OpTypeVector::of(vector).component_type,
            None => type_id,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::Assembler;

    #[test]
    fn a_huge_id_bound_allocates_no_more_than_the_module_has() {
        let mut module = Assembler::shader();
        module.id_bound = u32::MAX;
        let bytes = module.bytes();

        let definitions = Definitions::new(Words::new(&bytes));
        assert_eq!(definitions.dense.len(), bytes.len() / 4);
    }

    #[test]
    fn small_and_large_ids_are_found() {
        let bytes = Assembler::shader().bytes();
        let mut definitions = Definitions::new(Words::new(&bytes));
        definitions.insert(1, 5);
        definitions.insert(4_000_000, 7);

        assert_eq!(definitions.position(1), Some(5));
        assert_eq!(definitions.position(4_000_000), Some(7));
        assert_eq!(definitions.position(2), None);
        assert_eq!(definitions.position(4_000_001), None);
    }
}
