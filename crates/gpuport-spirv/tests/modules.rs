//! Our walk against rspirv's loader, and on cut and unusual modules.

use gpuport_core::{Capability, Extent};
use gpuport_spirv::Module;

const SAMPLES: [&str; 6] = [
    "field/half",
    "field/spirv15",
    "spirv/large",
    "spirv/large-by-default",
    "spirv/atomics",
    "spirv/double",
];

fn corpus(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/../../corpus/{name}.spv",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

#[test]
fn rspirv_reads_the_same() {
    for bytes in SAMPLES.map(corpus) {
        let (module, oracle) = (
            Module::parse(&bytes).unwrap(),
            rspirv::dr::load_bytes(&bytes).unwrap(),
        );
        let requirement = module.requirement().unwrap();
        assert!(
            module
                .instructions()
                .map(|each| each.name().unwrap())
                .eq(oracle.all_inst_iter().map(|each| each.class.opname))
        );
        let capabilities = oracle
            .capabilities
            .iter()
            .map(|each| Capability(each.operands[0].unwrap_capability() as u32));
        assert_eq!(requirement.capabilities, capabilities.collect::<Vec<_>>());
        assert_eq!(
            requirement.entry_points[0].name,
            oracle.entry_points[0].operands[2].unwrap_literal_string()
        );
    }
}

#[test]
fn sizes_are_those_in_the_source() {
    let entry = |name| {
        Module::parse(&corpus(name))
            .unwrap()
            .requirement()
            .unwrap()
            .entry_points
            .remove(0)
    };
    let (fixed, specialized) = (entry("spirv/large"), entry("spirv/large-by-default"));
    assert_eq!(fixed.workgroup_size, Some([1024, 2, 1].map(Extent::Fixed)));
    assert_eq!(
        [
            fixed.shared_memory,
            fixed.push_constants,
            fixed.descriptor_sets
        ],
        [40_960, 68, 3].map(Extent::Fixed)
    );
    assert_eq!(
        (
            specialized.workgroup_size.unwrap()[0],
            specialized.shared_memory
        ),
        (Extent::Default(1024), Extent::Default(40_960))
    );
}

#[test]
fn every_truncation_is_an_error() {
    for bytes in SAMPLES.map(corpus) {
        for length in 0..bytes.len() {
            assert!(
                Module::parse(&bytes[..length])
                    .and_then(|module| module.requirement())
                    .is_err(),
                "cut at {length}"
            );
        }
    }
}

#[test]
fn either_byte_order_and_values_from_the_future_survive() {
    let little = corpus("spirv/large");
    let big: Vec<u8> = little
        .chunks(4)
        .flat_map(|word| word.iter().rev().copied())
        .collect();
    let mut expected = Module::parse(&little).unwrap().requirement().unwrap();
    expected.big_endian = true;
    assert_eq!(
        Module::parse(&big).unwrap().requirement().unwrap(),
        expected
    );

    let added = [0x0002_0011_u32, 60_000, 0x0002_fff0, 0]
        .map(u32::to_le_bytes)
        .concat();
    let future = [&little[..20], &added, &little[20..]].concat();
    assert_eq!(
        Module::parse(&future)
            .unwrap()
            .requirement()
            .unwrap()
            .capabilities[0]
            .to_string(),
        "Capability(60000)"
    );
    assert_eq!(
        Module::measure(&[&future[..], b"other data"].concat(), true),
        Some(future.len())
    );
}
