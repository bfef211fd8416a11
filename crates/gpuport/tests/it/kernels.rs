//! Stubs and launch facts, on kernels from `corpus/sources`.

use crate::support::corpus;
use gpuport::{Environment, Image, Kernel, KernelBody, LaunchBounds, Reader, Statement};

/// What each kernel of `stubs.cu` does, by its source and by nvdisasm's listing.
const BODIES: [(&str, KernelBody); 13] = [
    ("returns", KernelBody::Returns),
    ("traps", KernelBody::Traps),
    ("asserts", KernelBody::Asserts),
    ("prints", KernelBody::Prints),
    ("prints_and_traps", KernelBody::Traps),
    ("prints_in_a_function", KernelBody::Prints),
    ("stores", KernelBody::Works),
    ("adds_atomically", KernelBody::Works),
    ("prints_and_stores", KernelBody::Works),
    ("stores_in_a_function", KernelBody::Works),
    ("checks_its_input", KernelBody::Works),
    ("frees", KernelBody::Works),
    ("waits", KernelBody::Works),
];

fn with_kernels(path: &str) -> Statement {
    let reader = Reader::new().with_kernels(true);
    reader.read_path(corpus(path)).unwrap()
}

fn kernel<'a>(image: &'a Image, name: &str) -> &'a Kernel {
    let mut kernels = image.kernels().unwrap().iter();
    kernels.find(|kernel| kernel.name == name).unwrap()
}

fn places(kernel: &Kernel) -> Vec<[u32; 2]> {
    let parameters = kernel.parameters.as_ref().unwrap().iter();
    parameters.map(|each| [each.offset, each.size]).collect()
}

#[test]
fn stubs_are_told_from_working_kernels_in_ptx_and_from_maxwell_to_blackwell() {
    let mut images = 0;
    for file in ["stubs.fatbin", "stubs-sm52.cubin", "stubs-sm70.cubin"] {
        for image in with_kernels(&format!("kernels/{file}")).images() {
            images += 1;
            for (name, body) in BODIES {
                let target = image.target();
                assert_eq!(kernel(image, name).body, body, "{name} for {target:?}");
            }
        }
    }
    assert_eq!(images, 6);
}

#[test]
fn the_stubs_of_kepler_are_not_known() {
    let statement = with_kernels("kernels/stubs-sm35.cubin");
    let image = statement.images().next().unwrap();
    assert_eq!(kernel(image, "returns").body, KernelBody::Unknown);
    assert!(image.stubs().is_none());
}

#[test]
fn a_deep_reading_finds_the_stubs_of_an_uncompressed_cubin() {
    let volta: Environment = "v100".parse().unwrap();
    let path = corpus("kernels/stubs-sm70.cubin");

    let shallow = gpuport::read(&path).unwrap();
    assert!(!shallow.assess(&volta).has_known_stubs());

    let reader = Reader::new().with_deep(std::slice::from_ref(&volta));
    let deep = reader.read_path(&path).unwrap();
    assert!(deep.assess(&volta).has_known_stubs());
    assert_eq!(deep.assess(&volta).stubs().count(), 6);
}

// The figures are those of driver 580 on an H200.
#[test]
fn a_cubin_and_its_ptx_are_launched_as_the_driver_says() {
    let h200 = "h200".parse().unwrap();
    let statement = with_kernels("kernels/launch.fatbin");
    let for_hopper = |image: &&Image| image.target() == "sm_90".parse().ok();
    let images: Vec<_> = statement.images().filter(for_hopper).collect();
    assert_eq!(images.len(), 2);

    for image in images {
        let expected = [[0, 1], [8, 8], [16, 2], [48, 128], [176, 4]];
        assert_eq!(places(kernel(image, "mixed")), expected);

        let bounded = kernel(image, "bounded");
        assert_eq!(bounded.launch_bounds, Some(LaunchBounds::AtMost(192)));
        assert_eq!(bounded.max_threads(h200), Some(192));
        assert_eq!(bounded.static_shared, Some(1200));
        assert_eq!(bounded.cluster, None);

        assert_eq!(kernel(image, "dynamic").static_shared, Some(0));
        assert_eq!(kernel(image, "clustered").cluster, Some([2, 2, 1].into()));
    }
}

// The figures are those of `cuobjdump -res-usage`.
#[test]
fn only_from_hopper_on_does_a_cubin_count_the_reserved_kilobyte() {
    let statement = with_kernels("kernels/launch.fatbin");
    let images = statement.images();
    let recorded = images.filter_map(|image| kernel(image, "bounded").shared);
    assert_eq!(recorded.collect::<Vec<_>>(), [1200, 2224]);

    for image in statement.images() {
        assert_eq!(kernel(image, "bounded").static_shared, Some(1200));
    }
}

// The figures are those that clang wrote, as another MessagePack reader decodes them.
#[test]
fn an_amd_kernel_has_the_figures_of_its_metadata() {
    let statement = with_kernels("offload/gfx906.hsaco");
    let fill = kernel(statement.images().next().unwrap(), "fill");
    assert_eq!(fill.registers, Some(3));
    assert_eq!(fill.scalar_registers, Some(10));
    assert_eq!(fill.static_shared, Some(256));
    assert_eq!(fill.launch_bounds, Some(LaunchBounds::AtMost(1024)));
    assert_eq!(places(fill), [[0, 8]]);
}
