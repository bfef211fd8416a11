//! What a code object's metadata note says of its kernels. It is a MessagePack map, which LLVM's
//! "User Guide for AMDGPU Backend" describes under "Code Object V3 Metadata".

use gpuport_core::{Dimensions, Kernel, LaunchBounds, Parameter};
use object::LittleEndian as LE;
use object::read::elf::{ElfFile64, SectionHeader as _};
use serde::Deserialize;
use std::collections::HashMap;

const NOTE_OWNER: &[u8] = b"AMDGPU";
const NOTE_METADATA: u32 = 32;
/// Real metadata nests five deep.
const DEEPEST_NESTING: usize = 16;

#[derive(Deserialize)]
struct Metadata<'a> {
    #[serde(rename = "amdhsa.kernels", borrow)]
    kernels: Vec<KernelMetadata<'a>>,
}

#[derive(Deserialize)]
struct KernelMetadata<'a> {
    /// The symbol of its descriptor, `<kernel>.kd`.
    #[serde(rename = ".symbol")]
    symbol: &'a str,
    #[serde(rename = ".vgpr_count")]
    vector_registers: u32,
    #[serde(rename = ".sgpr_count")]
    scalar_registers: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    max_threads: Option<u32>,
    #[serde(rename = ".reqd_workgroup_size")]
    required_block: Option<[u32; 3]>,
    #[serde(rename = ".args", default, borrow)]
    arguments: Vec<Argument<'a>>,
}

#[derive(Deserialize)]
struct Argument<'a> {
    #[serde(rename = ".offset")]
    offset: u32,
    #[serde(rename = ".size")]
    size: u32,
    #[serde(rename = ".value_kind")]
    kind: &'a str,
}

/// Adds what the metadata says to these kernels. Without readable metadata, the figures stay unknown.
pub(crate) fn add_to(kernels: &mut [Kernel], file: &ElfFile64<'_, LE>) {
    if let Some(note) = find_note(file) {
        add_from_note(kernels, note);
    }
}

fn find_note<'a>(file: &ElfFile64<'a, LE>) -> Option<&'a [u8]> {
    let mut sections = file.elf_section_table().iter();
    let mut notes = sections.find_map(|section| section.notes(LE, file.data()).ok()?)?;
    while let Some(note) = notes.next().ok()? {
        if note.name() == NOTE_OWNER && note.n_type(LE).0 == NOTE_METADATA {
            return Some(note.desc());
        }
    }
    None
}

fn add_from_note(kernels: &mut [Kernel], note: &[u8]) {
    let mut reader = rmp_serde::Deserializer::from_read_ref(note);
    reader.set_max_depth(DEEPEST_NESTING);
    let Ok(metadata) = Metadata::deserialize(&mut reader) else {
        return;
    };

    let mut by_name = HashMap::new();
    for described in &metadata.kernels {
        if let Some(name) = described.symbol.strip_suffix(".kd") {
            by_name.insert(name, described);
        }
    }
    for kernel in kernels {
        if let Some(described) = by_name.remove(kernel.name.as_str()) {
            described.add_to(kernel);
        }
    }
}

impl KernelMetadata<'_> {
    fn add_to(&self, kernel: &mut Kernel) {
        kernel.registers = Some(self.vector_registers);
        kernel.scalar_registers = Some(self.scalar_registers);

        // Assemblers write zeros where no shape is required.
        let required = self.required_block.map(Dimensions::from);
        kernel.launch_bounds = match required {
            Some(shape) if shape.count() > 0 => Some(LaunchBounds::Exactly(shape)),
            _ => self.max_threads.map(LaunchBounds::AtMost),
        };

        // The runtime fills in the hidden ones itself.
        let arguments = self.arguments.iter();
        let passed = arguments.filter(|argument| !argument.kind.starts_with("hidden_"));
        let parameters = passed.map(|argument| Parameter::new(argument.offset, argument.size));
        kernel.parameters = Some(parameters.collect());
    }
}
