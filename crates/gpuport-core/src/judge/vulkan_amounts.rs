//! What follows from an entry point's sizes and bindings, as observations for the rules.

use crate::model::descriptor::{DescriptorBinding, DescriptorKind};
use crate::model::extent::Extent;
use crate::model::observation::{Observation, Observed};
use crate::model::spirv::{EntryPoint, SpirvRequirement};

const ZERO: Extent = Extent::Fixed(0);
const ONE: Extent = Extent::Fixed(1);

/// What a mesh shader emits. The memory for it depends on how the device rounds the counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct MeshOutputs {
    vertices: u64,
    primitives: u64,
    vertex_bytes: u64,
    primitive_bytes: u64,
}

impl MeshOutputs {
    pub(super) fn of(entry: &EntryPoint) -> Self {
        let [vertices, primitives] = entry.mesh_outputs;
        let bytes = |what| observed(entry, what).and_then(Extent::value).unwrap_or(0);
        Self {
            vertices: vertices.into(),
            primitives: primitives.into(),
            vertex_bytes: bytes(Observed::MeshVertexBytes),
            primitive_bytes: bytes(Observed::MeshPrimitiveBytes),
        }
    }

    /// The bytes that are added by rounding the two counts up to multiples of these.
    pub(super) fn padding(self, vertex_granularity: u64, primitive_granularity: u64) -> u64 {
        let spare =
            |count: u64, step| count.checked_next_multiple_of(step).unwrap_or(count) - count;
        let vertices = spare(self.vertices, vertex_granularity);
        let primitives = spare(self.primitives, primitive_granularity);
        let vertex_bytes = vertices.saturating_mul(self.vertex_bytes);
        vertex_bytes.saturating_add(primitives.saturating_mul(self.primitive_bytes))
    }
}

/// All that the rules ask about an entry point, apart from its usages and its atomics.
pub(super) fn of(module: &SpirvRequirement, entry: &EntryPoint) -> Vec<Observation> {
    let mut amounts = Amounts {
        entry,
        found: Vec::new(),
    };

    amounts.add(Observed::Stage, ONE);
    let mut whole_module = module.observations.iter();
    if whole_module.any(|each| each.what == Observed::DescriptorHeap) {
        amounts.add(Observed::PushData, entry.push_constants);
    } else {
        amounts.add(Observed::PushConstants, entry.push_constants);
    }
    amounts.add(Observed::DescriptorSets, entry.descriptor_sets);
    amounts.add_workgroup();
    amounts.add_mesh();
    amounts.add_bindings(&module.bindings_of(entry));

    amounts.found.extend(&entry.observations);
    amounts.found
}

struct Amounts<'a> {
    entry: &'a EntryPoint,
    found: Vec<Observation>,
}

impl Amounts<'_> {
    /// None of something is within every limit, so it is left out.
    fn add(&mut self, what: Observed, amount: Extent) {
        if amount != ZERO {
            self.found.push(Observation { what, amount });
        }
    }

    fn add_workgroup(&mut self) {
        self.add(Observed::SharedMemory, self.entry.shared_memory);

        if let Some([x, y, z]) = self.entry.workgroup_size {
            self.add(Observed::WorkgroupSizeX, x);
            self.add(Observed::WorkgroupSizeY, y);
            self.add(Observed::WorkgroupSizeZ, z);
            self.add(Observed::WorkgroupInvocations, product(product(x, y), z));
        }
    }

    fn add_mesh(&mut self) {
        let entry = self.entry;
        let [vertices, primitives] = entry.mesh_outputs.map(|count| Extent::Fixed(count.into()));
        self.add(Observed::OutputVertices, vertices);
        self.add(Observed::OutputPrimitives, primitives);

        let bytes = |what| observed(entry, what).unwrap_or(ZERO);
        let vertex_memory = product(vertices, bytes(Observed::MeshVertexBytes));
        let primitive_memory = product(primitives, bytes(Observed::MeshPrimitiveBytes));
        let outputs = sum(vertex_memory, primitive_memory);
        self.add(Observed::MeshOutputs, outputs);

        if let Some(payload) = observed(entry, Observed::Payload) {
            let with_shared_memory = sum(payload, entry.shared_memory);
            self.add(Observed::PayloadAndSharedMemory, with_shared_memory);
            self.add(Observed::PayloadAndMeshOutputs, sum(payload, outputs));
        }
    }

    fn add_bindings(&mut self, bindings: &[DescriptorBinding]) {
        const COUNTS: [Observed; 7] = [
            Observed::Samplers,
            Observed::UniformBuffers,
            Observed::StorageBuffers,
            Observed::SampledImages,
            Observed::StorageImages,
            Observed::InputAttachments,
            Observed::AccelerationStructures,
        ];
        for what in COUNTS {
            let counted = count(bindings, |each| counts_as(each.kind).contains(&what));
            self.add(what, counted);
        }

        let attachments = observed(self.entry, Observed::Attachments).unwrap_or(ZERO);
        let resources = count(bindings, |each| is_resource(each.kind));
        let writable = count(bindings, |each| each.is_writable);
        self.add(Observed::Resources, sum(resources, attachments));
        self.add(
            Observed::FragmentOutputResources,
            sum(writable, attachments),
        );

        for binding in bindings {
            self.add_binding(binding);
        }
    }

    fn add_binding(&mut self, binding: &DescriptorBinding) {
        if binding.count.is_none() {
            self.add(Observed::RuntimeDescriptorArray, ONE);
        }
        let what = match binding.kind {
            DescriptorKind::UniformBuffer => Observed::UniformBlockSize,
            _ => Observed::StorageBlockSize,
        };
        if binding.block_size == Some(Extent::Unknown) {
            self.add(Observed::BlockOfUnknownSize, ONE);
        } else if let Some(amount) = binding.block_size {
            let known = self.found.iter_mut().find(|each| each.what == what);
            match known {
                Some(largest) => largest.amount = largest.amount.combine(amount, u64::max),
                None => self.add(what, amount),
            }
        }
    }
}

/// The per-stage limits that a descriptor counts against.
fn counts_as(kind: DescriptorKind) -> &'static [Observed] {
    use DescriptorKind as Kind;

    match kind {
        Kind::Sampler => &[Observed::Samplers],
        Kind::CombinedImageSampler => &[Observed::Samplers, Observed::SampledImages],
        Kind::SampledImage | Kind::UniformTexelBuffer => &[Observed::SampledImages],
        Kind::StorageImage | Kind::StorageTexelBuffer => &[Observed::StorageImages],
        Kind::UniformBuffer => &[Observed::UniformBuffers],
        Kind::StorageBuffer => &[Observed::StorageBuffers],
        Kind::InputAttachment => &[Observed::InputAttachments],
        Kind::AccelerationStructure => &[Observed::AccelerationStructures],
        Kind::Tensor => &[],
    }
}

/// Whether a descriptor counts against `maxPerStageResources`.
fn is_resource(kind: DescriptorKind) -> bool {
    use DescriptorKind::{AccelerationStructure, Sampler, Tensor};

    !matches!(kind, Sampler | AccelerationStructure | Tensor)
}

/// A run-time array that is used has at least one descriptor.
fn count(
    bindings: &[DescriptorBinding],
    is_counted: impl Fn(&DescriptorBinding) -> bool,
) -> Extent {
    let counted = bindings.iter().filter(|binding| is_counted(binding));
    counted.fold(ZERO, |total, each| sum(total, each.count.unwrap_or(ONE)))
}

fn observed(entry: &EntryPoint, what: Observed) -> Option<Extent> {
    let found = entry.observations.iter().find(|each| each.what == what)?;
    Some(found.amount)
}

fn sum(one: Extent, other: Extent) -> Extent {
    one.combine(other, u64::saturating_add)
}

fn product(one: Extent, other: Extent) -> Extent {
    one.combine(other, u64::saturating_mul)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::spirv::Stage;
    use crate::model::version::SpirvVersion;

    /// The amount for an entry point that uses the first `used` of the variables.
    fn amount(variables: &[DescriptorBinding], used: u32, what: Observed) -> Option<Extent> {
        let mut module = SpirvRequirement::new(SpirvVersion::new(1, 0));
        module.descriptors.extend(variables);
        let mut entry = EntryPoint::new("main", Stage::COMPUTE);
        entry.descriptors.extend(0..used);

        entry.observations = of(&module, &entry);
        observed(&entry, what)
    }

    fn array(binding: u32, kind: DescriptorKind, count: Option<Extent>) -> DescriptorBinding {
        let mut array = DescriptorBinding::new(0, binding, kind);
        array.count = count;
        array
    }

    #[test]
    fn a_combined_descriptor_is_a_sampler_and_an_image_but_one_resource() {
        let variables = [
            array(0, DescriptorKind::CombinedImageSampler, Some(ONE)),
            array(1, DescriptorKind::Sampler, Some(Extent::Fixed(4))),
        ];

        let amount = |what| amount(&variables, 2, what);
        assert_eq!(amount(Observed::Samplers), Some(Extent::Fixed(5)));
        assert_eq!(amount(Observed::SampledImages), Some(ONE));
        assert_eq!(amount(Observed::Resources), Some(ONE));
    }

    #[test]
    fn aliases_and_unused_variables_do_not_count() {
        let variables = [0, 0, 1].map(|at| array(at, DescriptorKind::StorageBuffer, Some(ONE)));
        assert_eq!(amount(&variables, 2, Observed::StorageBuffers), Some(ONE));
    }

    #[test]
    fn a_run_time_array_counts_as_one_and_is_noted() {
        let variables = [array(0, DescriptorKind::SampledImage, None)];

        let amount = |what| amount(&variables, 1, what);
        assert_eq!(amount(Observed::SampledImages), Some(ONE));
        assert_eq!(amount(Observed::RuntimeDescriptorArray), Some(ONE));
    }

    #[test]
    fn mesh_outputs_are_padded_by_the_vertices_and_primitives_that_rounding_adds() {
        let outputs = MeshOutputs {
            vertices: 3,
            primitives: 1,
            vertex_bytes: 32,
            primitive_bytes: 16,
        };

        assert_eq!(outputs.padding(4, 8), 32 + 7 * 16);
        assert_eq!(outputs.padding(1, 0), 0);
    }
}
