//! What SPIR-V modules need and bind, in the terms of Vulkan's API.

use crate::json::names::Name;
use crate::json::values::Text;
use gpuport::{
    DescriptorBinding, DescriptorKind, Enabling, EntryPoint, Extent, Need, ShaderNeeds,
    SpirvRequirement, Stage, VulkanVersion,
};
use schemars::JsonSchema;
use serde::Serialize;

/// One way to meet a need: an API version or an extension, and perhaps a member that comes with it.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Provision {
    api_version: Option<Text<VulkanVersion>>,
    extension: Option<&'static str>,
    /// The feature to enable.
    feature: Option<StructMember>,
    /// The property that must be true, or must have the flag.
    property: Option<StructMember>,
    flag: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct StructMember {
    structure: &'static str,
    member: &'static str,
}

impl StructMember {
    fn new(member: gpuport::StructMember) -> Self {
        Self {
            structure: member.structure(),
            member: member.name(),
        }
    }
}

impl Provision {
    pub(crate) fn new(provision: &gpuport::Provision) -> Self {
        let member = provision.member();
        Self {
            api_version: provision.api_version().map(Text),
            extension: provision.extension(),
            feature: member.filter(|it| it.is_feature()).map(StructMember::new),
            property: member.filter(|it| !it.is_feature()).map(StructMember::new),
            flag: provision.flag(),
        }
    }
}

/// The least that an application must ask for when it creates its instance and its device.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Enable {
    api_version: Text<VulkanVersion>,
    instance_extensions: Vec<&'static str>,
    /// With those that they depend on.
    extensions: Vec<&'static str>,
    features: Vec<StructMember>,
}

impl Enable {
    pub(crate) fn new(enabling: &Enabling<'_>) -> Self {
        let features = enabling.features().iter().copied();
        Self {
            api_version: Text(enabling.api_version()),
            instance_extensions: enabling.instance_extensions().to_vec(),
            extensions: enabling.extensions().to_vec(),
            features: features.map(StructMember::new).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Shader<'a> {
    /// The lowest Vulkan version that takes its SPIR-V version without an extension.
    min_vulkan: Option<Text<VulkanVersion>>,
    /// Without those that Vulkan 1.0 meets.
    needs: Vec<ShaderNeed>,
    entry_points: Vec<ShaderEntryPoint<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ShaderNeed {
    subject: String,
    /// Any one is enough.
    provisions: Vec<Provision>,
}

#[derive(Serialize, JsonSchema)]
struct ShaderEntryPoint<'a> {
    name: &'a str,
    /// Its execution model, such as `Fragment` or `GLCompute`.
    stage: Text<Stage>,
    workgroup_size: Option<[Amount; 3]>,
    shared_memory: Amount,
    push_constants: Option<PushConstants>,
    /// Those that it uses, by set and binding.
    bindings: Vec<Binding>,
}

/// The bytes of a `VkPushConstantRange`.
#[derive(Serialize, JsonSchema)]
struct PushConstants {
    offset: u32,
    size: Amount,
}

#[derive(Serialize, JsonSchema)]
struct Binding {
    set: u32,
    binding: u32,
    kind: Name<DescriptorKind>,
    /// Null for a run-time array, whose length the application sets.
    count: Option<Amount>,
    /// The bytes of a uniform or storage block, without a run-time array at its end.
    block_size: Option<Amount>,
    writable: bool,
}

#[derive(Serialize, JsonSchema)]
struct Amount {
    /// Null if it could not be worked out.
    value: Option<u64>,
    /// False if specialization constants can change it, or it is only an upper bound.
    fixed: bool,
}

impl<'a> Shader<'a> {
    pub(crate) fn new(module: &'a SpirvRequirement) -> Self {
        let all = ShaderNeeds::of([module]);
        let needs = all
            .needs()
            .filter(|need| !need.is_core_in(VulkanVersion::new(1, 0)));
        let entry_points = module.entry_points.iter();
        Self {
            min_vulkan: module.min_vulkan().map(Text),
            needs: needs.map(ShaderNeed::new).collect(),
            entry_points: entry_points
                .map(|it| ShaderEntryPoint::new(it, module))
                .collect(),
        }
    }
}

impl ShaderNeed {
    fn new(need: &Need<'_>) -> Self {
        Self {
            subject: need.subject().to_owned(),
            provisions: need.provisions().iter().map(Provision::new).collect(),
        }
    }
}

impl<'a> ShaderEntryPoint<'a> {
    fn new(entry: &'a EntryPoint, module: &SpirvRequirement) -> Self {
        Self {
            name: &entry.name,
            stage: Text(entry.stage),
            workgroup_size: entry.workgroup_size.map(|size| size.map(Amount::new)),
            shared_memory: Amount::new(entry.shared_memory),
            push_constants: PushConstants::of(entry),
            bindings: module.bindings_of(entry).iter().map(Binding::new).collect(),
        }
    }
}

impl PushConstants {
    fn of(entry: &EntryPoint) -> Option<Self> {
        let offset = entry.push_constant_offset;
        let end = entry.push_constants;
        let size = end.combine(Extent::Fixed(offset.into()), u64::saturating_sub);
        (end != Extent::Fixed(0)).then(|| Self {
            offset,
            size: Amount::new(size),
        })
    }
}

impl Binding {
    fn new(binding: &DescriptorBinding) -> Self {
        Self {
            set: binding.set,
            binding: binding.binding,
            kind: Name(binding.kind),
            count: binding.count.map(Amount::new),
            block_size: binding.block_size.map(Amount::new),
            writable: binding.is_writable,
        }
    }
}

impl Amount {
    fn new(extent: Extent) -> Self {
        Self {
            value: extent.value(),
            fixed: matches!(extent, Extent::Fixed(_)),
        }
    }
}
