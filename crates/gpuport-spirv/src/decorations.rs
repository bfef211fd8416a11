//! The decorations that bear on sizes and on what a shader can write to.

use crate::instruction::Instruction;
use crate::operands::{OpDecorate, OpMemberDecorate};
use foldhash::HashMap;
use rspirv::spirv::{BuiltIn, Decoration};

#[derive(PartialEq, Eq, Hash)]
struct Key {
    target: u32,
    /// `None` for a decoration of the target itself.
    member: Option<u32>,
    decoration: Decoration,
}

pub(crate) struct Decorations {
    /// The first argument of each decoration, or 0 if it takes none.
    values: HashMap<Key, u32>,
    /// A constant that overrides the workgroup size of every entry point.
    workgroup_size: Option<u32>,
}

impl Decorations {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self {
            values: HashMap::with_capacity_and_hasher(capacity, Default::default()),
            workgroup_size: None,
        }
    }

    /// Takes in an `OpDecorate`.
    pub(crate) fn add(&mut self, instruction: Instruction<'_>) {
        let it = OpDecorate::of(instruction);
        self.insert(it.target, None, it.decoration, it.value);
    }

    /// Takes in an `OpMemberDecorate`.
    pub(crate) fn add_to_member(&mut self, instruction: Instruction<'_>) {
        let it = OpMemberDecorate::of(instruction);
        self.insert(it.structure, Some(it.member), it.decoration, it.value);
    }

    fn insert(&mut self, target: u32, member: Option<u32>, decoration: u32, value: u32) {
        match Decoration::from_u32(decoration) {
            Some(Decoration::BuiltIn) if value == BuiltIn::WorkgroupSize as u32 => {
                self.workgroup_size = Some(target);
            }
            Some(
                decoration @ (Decoration::ArrayStride
                | Decoration::Block
                | Decoration::BufferBlock
                | Decoration::DescriptorSet
                | Decoration::MatrixStride
                | Decoration::NonWritable
                | Decoration::Offset
                | Decoration::RowMajor),
            ) => {
                let key = Key {
                    target,
                    member,
                    decoration,
                };
                self.values.insert(key, value);
            }
            _ => {}
        }
    }

    pub(crate) fn get(&self, target: u32, decoration: Decoration) -> Option<u32> {
        let key = Key {
            target,
            member: None,
            decoration,
        };
        self.values.get(&key).copied()
    }

    pub(crate) fn has(&self, target: u32, decoration: Decoration) -> bool {
        self.get(target, decoration).is_some()
    }

    pub(crate) fn of_member(
        &self,
        structure: u32,
        member: u32,
        decoration: Decoration,
    ) -> Option<u32> {
        let key = Key {
            target: structure,
            member: Some(member),
            decoration,
        };
        self.values.get(&key).copied()
    }

    pub(crate) fn workgroup_size(&self) -> Option<u32> {
        self.workgroup_size
    }
}
