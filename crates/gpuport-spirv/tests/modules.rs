//! Compiled modules: compared with rspirv's loader and with their source, cut short, and altered.

use gpuport_core::{Capability, EntryPoint, Extent, SpirvRequirement};
use gpuport_spirv::{Error, Module};

const SAMPLES: [&str; 6] = [
    "field/half",
    "field/spirv15",
    "spirv/large",
    "spirv/large-by-default",
    "spirv/atomics",
    "spirv/double",
];
const HEADER_BYTES: usize = 20;

fn corpus(name: &str) -> Vec<u8> {
    let folder = env!("CARGO_MANIFEST_DIR");
    std::fs::read(format!("{folder}/../../corpus/{name}.spv")).unwrap()
}

fn requirement(bytes: &[u8]) -> Result<SpirvRequirement, Error> {
    Module::parse(bytes)?.requirement()
}

fn first_entry_point(name: &str) -> EntryPoint {
    requirement(&corpus(name)).unwrap().entry_points.remove(0)
}

/// A module that starts with a capability and an opcode that no grammar has.
fn from_the_future() -> Vec<u8> {
    let head = |opcode: u32, word_count: u32| word_count << 16 | opcode;
    let capability = [head(17, 2), 60_000];
    let unknown = [head(0xfff0, 2), 0];
    let words = [capability, unknown].concat();

    let mut bytes = corpus("spirv/large");
    let added = words.into_iter().flat_map(u32::to_le_bytes);
    bytes.splice(HEADER_BYTES..HEADER_BYTES, added);
    bytes
}

#[test]
fn rspirv_reads_the_same_instructions() {
    for name in SAMPLES {
        let bytes = corpus(name);
        let ours = Module::parse(&bytes).unwrap();
        let theirs = rspirv::dr::load_bytes(&bytes).unwrap();

        let our_names = Vec::from_iter(ours.instructions().map(|each| each.name().unwrap()));
        let their_names = Vec::from_iter(theirs.all_inst_iter().map(|each| each.class.opname));
        assert_eq!(our_names, their_names, "{name}");
    }
}

#[test]
fn rspirv_reads_the_same_declarations() {
    for name in SAMPLES {
        let bytes = corpus(name);
        let ours = requirement(&bytes).unwrap();
        let theirs = rspirv::dr::load_bytes(&bytes).unwrap();

        let mut capabilities = Vec::new();
        for declaration in &theirs.capabilities {
            let capability = declaration.operands[0].unwrap_capability();
            capabilities.push(Capability(capability as u32));
        }
        assert_eq!(ours.capabilities, capabilities, "{name}");

        let [_model, _function, entry_name, ..] = &theirs.entry_points[0].operands[..] else {
            panic!("{name} has no entry point");
        };
        let entry_name = entry_name.unwrap_literal_string();
        assert_eq!(ours.entry_points[0].name, entry_name, "{name}");
    }
}

#[test]
fn fixed_sizes_are_those_in_the_source() {
    let entry = first_entry_point("spirv/large");

    assert_eq!(entry.workgroup_size, Some([1024, 2, 1].map(Extent::Fixed)));
    assert_eq!(entry.shared_memory, Extent::Fixed(40_960));
    assert_eq!(entry.push_constants, Extent::Fixed(68));
    assert_eq!(entry.descriptor_sets, Extent::Fixed(3));
}

#[test]
fn specialized_sizes_are_the_defaults_in_the_source() {
    let entry = first_entry_point("spirv/large-by-default");

    assert_eq!(entry.workgroup_size.unwrap()[0], Extent::Default(1024));
    assert_eq!(entry.shared_memory, Extent::Default(40_960));
}

#[test]
fn every_truncation_is_an_error() {
    for name in SAMPLES {
        let bytes = corpus(name);
        for length in 0..bytes.len() {
            let result = requirement(&bytes[..length]);
            assert!(result.is_err(), "{name} cut at {length}");
        }
    }
}

#[test]
fn a_module_asks_the_same_in_either_byte_order() {
    let little = corpus("spirv/large");
    let mut big = little.clone();
    for word in big.chunks_mut(4) {
        word.reverse();
    }

    let mut expected = requirement(&little).unwrap();
    expected.big_endian = true;
    assert_eq!(requirement(&big).unwrap(), expected);
}

#[test]
fn an_unknown_capability_is_kept_by_number() {
    let requirement = requirement(&from_the_future()).unwrap();
    assert_eq!(requirement.capabilities[0].to_string(), "Capability(60000)");
}

#[test]
fn an_unknown_opcode_does_not_end_an_embedded_module() {
    let module = from_the_future();
    let embedded = [&module[..], b"other data"].concat();
    assert_eq!(Module::measure(&embedded, true), Some(module.len()));
}
