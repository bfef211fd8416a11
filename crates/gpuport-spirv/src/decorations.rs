//! The decorations that some rule reads, gathered by id until that id is defined.

use crate::id_map::IdMap;
use crate::instruction::Instruction;
use crate::operands::{OpDecorate, OpGroupDecorate, OpMemberDecorate};
use crate::words::Words;
use rspirv::spirv::Decoration;

/// The member of a decoration that is for the id itself.
const WHOLE: u32 = u32::MAX;
/// The link after the last decoration of an id.
const END: u32 = u32::MAX;

/// More decorations than any real group has. This keeps the copies in proportion to the module.
const MOST_IN_GROUP: usize = 8;

/// What one id or one member of a struct is decorated with.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Decorated {
    pub(crate) array_stride: Option<u32>,
    pub(crate) matrix_stride: Option<u32>,
    pub(crate) offset: Option<u32>,
    /// The id of a constant that gives the offset.
    pub(crate) offset_id: Option<u32>,
    pub(crate) descriptor_set: Option<u32>,
    pub(crate) binding: u32,
    pub(crate) built_in: Option<u32>,
    pub(crate) location: Option<u32>,
    pub(crate) component: u32,
    pub(crate) feedback_buffer: Option<u32>,
    pub(crate) stream: u32,
    pub(crate) is_block: bool,
    pub(crate) is_buffer_block: bool,
    pub(crate) is_row_major: bool,
    pub(crate) is_non_readable: bool,
    pub(crate) is_non_writable: bool,
    pub(crate) is_per_patch: bool,
    pub(crate) is_per_primitive: bool,
    pub(crate) is_per_vertex: bool,
    pub(crate) is_per_view: bool,
    pub(crate) is_per_task: bool,
    pub(crate) has_attachment_index: bool,
}

impl Decorated {
    #[inline]
    fn apply(&mut self, decoration: Decoration, value: u32) {
        match decoration {
            Decoration::ArrayStride => self.array_stride = Some(value),
            Decoration::MatrixStride => self.matrix_stride = Some(value),
            Decoration::Offset => self.offset = Some(value),
            Decoration::OffsetIdEXT => self.offset_id = Some(value),
            Decoration::DescriptorSet => self.descriptor_set = Some(value),
            Decoration::Binding => self.binding = value,
            Decoration::BuiltIn => self.built_in = Some(value),
            Decoration::Location => self.location = Some(value),
            Decoration::Component => self.component = value,
            Decoration::XfbBuffer => self.feedback_buffer = Some(value),
            Decoration::Stream => self.stream = value,
            Decoration::Block => self.is_block = true,
            Decoration::BufferBlock => self.is_buffer_block = true,
            Decoration::RowMajor => self.is_row_major = true,
            Decoration::NonReadable => self.is_non_readable = true,
            Decoration::NonWritable => self.is_non_writable = true,
            Decoration::Patch => self.is_per_patch = true,
            Decoration::PerPrimitiveEXT => self.is_per_primitive = true,
            Decoration::PerVertexKHR => self.is_per_vertex = true,
            Decoration::PerViewNV => self.is_per_view = true,
            Decoration::PerTaskNV => self.is_per_task = true,
            Decoration::InputAttachmentIndex => self.has_attachment_index = true,
            _ => {}
        }
    }
}

/// One decoration, in a list for its id.
#[derive(Clone, Copy)]
struct Link {
    member: u32,
    decoration: Decoration,
    value: u32,
    next: u32,
}

pub(crate) struct Decorations {
    /// The position in `links` of each id's last decoration.
    heads: IdMap<u32>,
    links: Vec<Link>,
}

impl Decorations {
    pub(crate) fn new(module: Words<'_>) -> Self {
        const USUAL_IDS: usize = 48;

        Self {
            heads: IdMap::new(module, USUAL_IDS),
            links: Vec::with_capacity(2 * USUAL_IDS),
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, it: &OpDecorate, decoration: Decoration) {
        // These two are on a great many values in some modules, and no rule reads them.
        if !matches!(
            decoration,
            Decoration::RelaxedPrecision | Decoration::NoContraction
        ) {
            self.link(it.target, WHOLE, decoration, it.value);
        }
    }

    #[inline]
    pub(crate) fn add_to_member(&mut self, it: &OpMemberDecorate, decoration: Decoration) {
        self.link(it.structure, it.member, decoration, it.value);
    }

    /// Takes in an `OpGroupDecorate`, or with `has_members` an `OpGroupMemberDecorate`.
    pub(crate) fn add_group(&mut self, instruction: Instruction<'_>, has_members: bool) {
        let group = OpGroupDecorate::of(instruction).group;
        let head = self.heads.get(group).copied().unwrap_or(END);
        let shared = Vec::from_iter(self.list_from(head).take(MOST_IN_GROUP));

        let mut operands = instruction.operands_from(OpGroupDecorate::REST);
        while let Some(target) = operands.next() {
            let member = if has_members { operands.next() } else { None };
            for link in &shared {
                self.link(target, member.unwrap_or(WHOLE), link.decoration, link.value);
            }
        }
    }

    #[inline]
    fn link(&mut self, target: u32, member: u32, decoration: Decoration, value: u32) {
        let next = self.heads.get(target).copied().unwrap_or(END);
        self.heads.insert(target, self.links.len() as u32);
        self.links.push(Link {
            member,
            decoration,
            value,
            next,
        });
    }

    /// Gives the decorations of an id, and applies those of its members to `members`.
    ///
    /// They are given only once, so defining an id many times does not repeat the work.
    #[inline]
    pub(crate) fn take(&mut self, id: u32, members: &mut [Decorated]) -> Decorated {
        let mut whole = Decorated::default();
        let Some(head) = self.heads.get_mut(id) else {
            return whole;
        };

        let head = std::mem::replace(head, END);
        for link in self.list_from(head) {
            if link.member == WHOLE {
                whole.apply(link.decoration, link.value);
            } else if let Some(member) = members.get_mut(link.member as usize) {
                member.apply(link.decoration, link.value);
            }
        }
        whole
    }

    fn list_from(&self, head: u32) -> impl Iterator<Item = Link> {
        let at = |position: u32| self.links.get(position as usize).copied();
        std::iter::successors(at(head), move |link| at(link.next))
    }
}
