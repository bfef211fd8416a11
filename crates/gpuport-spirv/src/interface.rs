//! An entry point's inputs and outputs: their locations, their built-ins and what is captured.

use crate::decorations::Decorated;
use crate::globals::Globals;
use crate::id_map::IdMap;
use crate::instruction::Instruction;
use crate::observations::Observations;
use crate::operands::{OpEntryPoint, OpTypeArray};
use crate::slots::Slots;
use crate::types::Scalars;
use crate::variables::Variable;
use gpuport_core::{Extent, Observed, Stage};
use rspirv::spirv::{BuiltIn, ExecutionModel, Op, StorageClass};
use std::collections::BTreeMap;

const ZERO: Extent = Extent::Fixed(0);
const BYTES_PER_LOCATION: Extent = Extent::Fixed(16);

/// The ids of the variables that an `OpEntryPoint` lists.
pub(crate) fn listed_by(declaration: Instruction<'_>) -> impl Iterator<Item = u32> {
    declaration.operands_from(declaration.end_of_string(OpEntryPoint::REST))
}

/// A variable, or one member of a block.
struct Item {
    /// Without the array that has an element for each vertex.
    type_id: u32,
    /// With what it takes over from its block.
    decorated: Decorated,
    is_output: bool,
    is_used: bool,
}

/// The inputs, or the outputs.
struct Side {
    /// Up to the end of the last variable that is not built in.
    end: Slots,
    built_in_components: Extent,
    clip_distances: Extent,
    cull_distances: Extent,
}

impl Side {
    const EMPTY: Self = Self {
        end: Slots::NONE,
        built_in_components: ZERO,
        clip_distances: ZERO,
        cull_distances: ZERO,
    };
}

/// What transform feedback captures in one buffer.
struct Captured {
    stream: u32,
    bytes: Extent,
}

pub(crate) struct Reader<'a> {
    /// `None` for a stage that has no locations.
    model: Option<ExecutionModel>,
    globals: &'a Globals<'a>,
    used_members: &'a IdMap<u32>,
    inputs: Side,
    outputs: Side,
    /// A bit for each location that has an output.
    output_locations: u64,
    /// The locations of each vertex and of each primitive that a mesh shader emits.
    vertex_locations: Extent,
    primitive_locations: Extent,
    /// By the number of the buffer.
    captured: BTreeMap<u32, Captured>,
    sample_mask_words: Extent,
    has_point_size: bool,
    has_vector_output: bool,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        stage: Stage,
        globals: &'a Globals<'a>,
        used_members: &'a IdMap<u32>,
    ) -> Self {
        use ExecutionModel::{Fragment, MeshEXT, MeshNV};

        let has_locations = |model: &_| *model <= Fragment || matches!(model, MeshEXT | MeshNV);
        Self {
            model: ExecutionModel::from_u32(stage.0).filter(has_locations),
            globals,
            used_members,
            inputs: Side::EMPTY,
            outputs: Side::EMPTY,
            output_locations: 0,
            vertex_locations: ZERO,
            primitive_locations: ZERO,
            captured: BTreeMap::new(),
            sample_mask_words: ZERO,
            has_point_size: false,
            has_vector_output: false,
        }
    }

    /// Takes in any variable that the entry point lists, and says how many items it has.
    pub(crate) fn add_variable(&mut self, id: u32, is_used: bool) -> usize {
        let globals = self.globals;
        let (Some(model), Some(variable)) = (self.model, globals.variables.get(id)) else {
            return 0;
        };
        if !matches!(variable.class, StorageClass::Input | StorageClass::Output) {
            return 0;
        }

        let mut whole = Item {
            type_id: variable.type_id,
            decorated: variable.decorated,
            is_output: variable.class == StorageClass::Output,
            is_used,
        };
        if is_for_each_vertex(variable, model) {
            whole.type_id = self.element_type(whole.type_id);
        }
        let Some(members) = globals.interface_members.get(whole.type_id) else {
            self.add_item(&whole);
            return 1;
        };

        let used_members = self.used_members.get(id).copied().unwrap_or(u32::MAX);
        let mut next_location = whole.decorated.location;
        for (index, member) in (0..).zip(members) {
            let mut decorated = inherit(member.decorated, &whole.decorated);
            decorated.location = decorated.location.or(next_location);
            let locations = globals.type_of(member.type_id).slots.locations.value();
            let locations = locations.unwrap_or(0).try_into().unwrap_or(u32::MAX);
            next_location = decorated.location.map(|it| it.saturating_add(locations));

            self.add_item(&Item {
                type_id: member.type_id,
                decorated,
                is_output: whole.is_output,
                is_used: is_used && used_members.unbounded_shr(index) & 1 == 1,
            });
        }
        members.len()
    }

    /// Takes away one level of array, if there is one.
    fn element_type(&self, type_id: u32) -> u32 {
        match self.globals.definitions.get_if(type_id, Op::TypeArray) {
            Some(array) => OpTypeArray::of(array).element_type,
            None => type_id,
        }
    }

    fn side(&mut self, item: &Item) -> &mut Side {
        if item.is_output {
            &mut self.outputs
        } else {
            &mut self.inputs
        }
    }

    fn add_item(&mut self, item: &Item) {
        if item.decorated.is_per_task {
            return;
        }
        let mut type_id = item.type_id;
        if item.decorated.is_per_view {
            type_id = self.element_type(type_id);
        }

        if let Some(built_in) = item.decorated.built_in {
            self.add_built_in(BuiltIn::from_u32(built_in), type_id, item);
        } else if let Some(location) = item.decorated.location {
            self.add_located(location, type_id, item);
        }
        if item.is_output {
            self.add_captured(item);
        }
    }

    fn add_located(&mut self, location: u32, type_id: u32, item: &Item) {
        let held = self.globals.type_of(type_id);
        let end = held.slots.placed_at(location, item.decorated.component);
        let side = self.side(item);
        side.end = side.end.or_later(end);

        if item.is_output {
            let count = held
                .slots
                .locations
                .value()
                .unwrap_or(1)
                .min(u64::BITS.into());
            let taken = !u64::MAX.unbounded_shl(count as u32);
            self.output_locations |= taken.unbounded_shl(location);
            self.has_vector_output |= held.scalars.has(Scalars::IN_VECTOR);
            self.add_mesh_output(held.slots, item);
        }
    }

    fn add_built_in(&mut self, built_in: Option<BuiltIn>, type_id: u32, item: &Item) {
        let held = self.globals.type_of(type_id);
        let count = held.count.unwrap_or(ZERO);
        // As in the validation layer, an array of them counts as one of its elements.
        let components = self.globals.element_of(type_id).slots.components();
        let side = self.side(item);
        side.built_in_components = sum(side.built_in_components, components);

        match built_in {
            Some(BuiltIn::ClipDistance) => side.clip_distances = count,
            Some(BuiltIn::CullDistance) => side.cull_distances = count,
            Some(BuiltIn::SampleMask) => {
                self.sample_mask_words = self.sample_mask_words.combine(count, u64::max);
            }
            Some(BuiltIn::PointSize) => self.has_point_size |= item.is_output && item.is_used,
            Some(
                BuiltIn::PrimitivePointIndicesEXT
                | BuiltIn::PrimitiveLineIndicesEXT
                | BuiltIn::PrimitiveTriangleIndicesEXT,
            ) => return,
            _ => {}
        }
        if item.is_output && item.is_used {
            self.add_mesh_output(held.slots, item);
        }
    }

    fn add_mesh_output(&mut self, slots: Slots, item: &Item) {
        let total = if item.decorated.is_per_primitive {
            &mut self.primitive_locations
        } else {
            &mut self.vertex_locations
        };
        // Variables that share a location by their components take it only once.
        if item.decorated.component == 0 {
            *total = sum(*total, slots.locations);
        }
    }

    fn add_captured(&mut self, item: &Item) {
        let (Some(buffer), Some(offset)) = (item.decorated.feedback_buffer, item.decorated.offset)
        else {
            return;
        };
        let bytes = self.globals.type_of(item.type_id).layout.bytes;
        let end = sum(Extent::Fixed(offset.into()), bytes);
        let captured = self.captured.entry(buffer).or_insert(Captured {
            stream: item.decorated.stream,
            bytes: ZERO,
        });
        captured.bytes = captured.bytes.combine(end, u64::max);
    }

    pub(crate) fn finish(self, found: &mut Observations) {
        let Some(model) = self.model else {
            return;
        };

        self.observe_locations(model, found);
        self.observe_feedback(found);
        for side in [&self.inputs, &self.outputs] {
            let both = sum(side.clip_distances, side.cull_distances);
            found.measure(Observed::ClipDistances, side.clip_distances);
            found.measure(Observed::CullDistances, side.cull_distances);
            found.measure(Observed::ClipAndCullDistances, both);
        }
        found.measure(Observed::SampleMaskWords, self.sample_mask_words);
        if self.has_point_size {
            found.note(Observed::PointSize);
        }
        if self.has_vector_output {
            found.note(Observed::VectorOutput);
        }
    }

    fn observe_locations(&self, model: ExecutionModel, found: &mut Observations) {
        use ExecutionModel::{Fragment, Geometry, MeshEXT, Vertex};

        // Drivers differ on built-ins in the other stages, where the validation layer omits them.
        let components = |side: &Side| match model {
            Vertex | Geometry | Fragment => sum(side.end.components(), side.built_in_components),
            _ => side.end.components(),
        };
        if model == Vertex {
            found.measure(Observed::InputLocations, self.inputs.end.locations);
        } else {
            found.measure(Observed::InputComponents, components(&self.inputs));
        }
        if model == Fragment {
            let attachments = self.output_locations.count_ones();
            found.measure(Observed::OutputLocations, self.outputs.end.locations);
            found.measure(Observed::Attachments, Extent::Fixed(attachments.into()));
        } else {
            found.measure(Observed::OutputComponents, components(&self.outputs));
        }

        if model == MeshEXT {
            let bytes =
                |locations: Extent| locations.combine(BYTES_PER_LOCATION, u64::saturating_mul);
            found.measure(Observed::MeshVertexBytes, bytes(self.vertex_locations));
            found.measure(
                Observed::MeshPrimitiveBytes,
                bytes(self.primitive_locations),
            );
        }
    }

    fn observe_feedback(&self, found: &mut Observations) {
        let mut streams = BTreeMap::new();
        for captured in self.captured.values() {
            found.measure(Observed::FeedbackBufferData, captured.bytes);
            let total = streams.entry(captured.stream).or_insert(ZERO);
            *total = sum(*total, captured.bytes);
        }
        for total in streams.into_values() {
            found.measure(Observed::FeedbackStreamData, total);
        }
    }
}

/// Whether a variable is an array with an element for each vertex or primitive. That array takes
/// no locations.
fn is_for_each_vertex(variable: &Variable, model: ExecutionModel) -> bool {
    let is_input = variable.class == StorageClass::Input;
    let decorated = &variable.decorated;
    match model {
        ExecutionModel::TessellationControl => !decorated.is_per_patch,
        ExecutionModel::TessellationEvaluation => is_input && !decorated.is_per_patch,
        ExecutionModel::Geometry => is_input,
        ExecutionModel::Fragment => decorated.is_per_vertex,
        ExecutionModel::MeshEXT | ExecutionModel::MeshNV => !is_input,
        _ => false,
    }
}

/// A member's decorations, with those of its block that apply to each member.
fn inherit(mut member: Decorated, block: &Decorated) -> Decorated {
    member.feedback_buffer = member.feedback_buffer.or(block.feedback_buffer);
    member.stream = member.stream.max(block.stream);
    member.is_per_primitive |= block.is_per_primitive;
    member.is_per_task |= block.is_per_task;
    member
}

fn sum(one: Extent, other: Extent) -> Extent {
    one.combine(other, u64::saturating_add)
}
