//! Code that no section points to, in each kind of host.

use crate::support::{bytes, gaps, read, read_bytes, targets};
use gpuport::{Reader, Role};

#[test]
fn loose_code_is_found_in_every_host_with_its_exact_length() {
    let sizes = ["field/half.spv", "driver/files/cubin-sm_90a-cuda13.5.cubin"]
        .map(|path| bytes(path).len() as u64);
    for (path, host) in [
        ("libembed-arm.so", "linux-aarch64"),
        ("embed.dll", "windows-x86_64"),
        ("embed.lib", "windows-x86_64"),
    ] {
        let statement = read(&format!("hosts/{path}"));
        assert_eq!(
            (targets(&statement), gaps(&statement)),
            (
                ["spirv", "sm_90a", "sm_80", "sm_120", "sm_70"]
                    .map(String::from)
                    .into(),
                "".into()
            )
        );
        assert_eq!(statement.files()[0].host().to_string(), host);
        assert_eq!(
            statement
                .images()
                .take(2)
                .map(|image| image.size())
                .collect::<Vec<_>>(),
            sizes
        );
    }
    assert_eq!(
        read("hosts/libembed-arm.so")
            .modules()
            .next()
            .unwrap()
            .name(),
        Some("half_shader")
    );
}

/// The layout of the cubins in CUPTI and in the driver.
#[test]
fn a_cubin_may_have_its_section_table_first() {
    let original = bytes("driver/files/cubin-sm_80-cuda12.4.cubin");
    let field = |bytes: &[u8], at: usize| u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap());
    let mut table =
        original[field(&original, 40) as usize..][..64 * usize::from(original[60])].to_vec();
    let shift = table.len() as u64;
    for section in table.chunks_mut(64).skip(1) {
        let moved = field(section, 24) + shift;
        section[24..32].copy_from_slice(&moved.to_le_bytes());
    }
    let mut cubin = [
        &original[..64],
        &table,
        &original[64..field(&original, 40) as usize],
    ]
    .concat();
    cubin[32..40].fill(0);
    cubin[40..48].copy_from_slice(&64_u64.to_le_bytes());
    cubin[56..58].fill(0);

    let statement = read_bytes(&[&[0xaa; 64][..], &cubin, &cubin].concat());
    assert_eq!(
        (targets(&statement), gaps(&statement)),
        (["sm_80", "sm_80"].map(String::from).into(), "".into())
    );
    assert!(read_bytes(&cubin[..cubin.len() - 64]).has_gaps());
}

#[test]
fn the_runtime_and_the_link_stub_are_recognised() {
    let statement = read("driver/programs/both-sm90");
    assert_eq!(
        statement.files()[0].runtimes()[0].to_string(),
        "CUDA 13.x runtime"
    );
    assert_eq!(
        statement
            .modules()
            .map(|module| module.role())
            .collect::<Vec<_>>(),
        [Role::Empty, Role::Loadable, Role::Loadable]
    );
}

#[test]
fn ordinary_files_hold_nothing() {
    let source_code = b"text = '''\n.version 8.0\n.target sm_80\n.entry k() { ret; }\n'''";
    for input in [
        &b""[..],
        b"/* C */ int x;",
        b"CCOB is a word",
        b".version \"01.01\"",
        source_code,
        &[0; 4096],
    ] {
        assert_eq!(read_bytes(input).files(), [], "{}", input.escape_ascii());
    }
}

#[test]
fn kernel_resources_equal_cuobjdumps() {
    let statement = Reader::new()
        .with_kernels(true)
        .read_bytes("input", &bytes("hosts/kernels.fatbin"));
    let ours = statement
        .images()
        .flat_map(|image| image.kernels().unwrap())
        .map(|kernel| {
            let (registers, stack, shared) = (
                kernel.registers.unwrap(),
                kernel.stack.unwrap(),
                kernel.shared.unwrap(),
            );
            let banks: String = kernel
                .constant_banks
                .iter()
                .rev()
                .map(|(bank, size)| format!("CONSTANT[{bank}]:{size} "))
                .collect();
            format!(
                "{}:\n  REG:{registers} STACK:{stack} SHARED:{shared} LOCAL:0 {banks}TEXTURE",
                kernel.name
            )
        });
    let recorded = String::from_utf8(bytes("hosts/kernels.res-usage.txt")).unwrap();
    assert_eq!(
        ours.inspect(|line| assert!(recorded.contains(line), "{line}"))
            .count(),
        recorded.matches("REG:").count()
    );
}
