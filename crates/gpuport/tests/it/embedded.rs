//! GPU code within host binaries of each kind, and files that hold none.

use crate::support::host::{MachCpu, mach_o_library};
use crate::support::{bytes, gaps, on, read, read_bytes, targets};
use gpuport::{Image, Kernel, Module, Outcome, Reader, Role};
use object::elf::{FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as LE, pod};

/// Builds of `corpus/sources/embed.c`, in which no section points to the GPU code.
const LINUX_LIBRARY: &str = "hosts/libembed-arm.so";
const WINDOWS_LIBRARY: &str = "hosts/embed.dll";
const WINDOWS_STATIC_LIBRARY: &str = "hosts/embed.lib";
const HOSTS: [&str; 3] = [LINUX_LIBRARY, WINDOWS_LIBRARY, WINDOWS_STATIC_LIBRARY];

#[test]
fn loose_code_is_found_in_every_host() {
    for path in HOSTS {
        let statement = read(path);
        assert_eq!(gaps(&statement), "", "{path}");
        assert_eq!(
            targets(&statement),
            ["spirv", "sm_90a", "sm_80", "sm_120", "sm_70"],
            "{path}"
        );
    }
}

/// Neither a shader nor a cubin states its length, and other data follows each of them.
#[test]
fn loose_code_has_the_length_of_the_file_that_was_embedded() {
    let shader_size = bytes("field/half.spv").len() as u64;
    let cubin_size = bytes("driver/files/cubin-sm_90a-cuda13.5.cubin").len() as u64;

    for path in HOSTS {
        let sizes: Vec<u64> = read(path).images().map(Image::size).collect();
        assert_eq!(sizes[0], shader_size, "the shader in {path}");
        assert_eq!(sizes[1], cubin_size, "the cubin in {path}");
    }
}

#[test]
fn a_host_binary_names_its_platform() {
    let platform = |path| read(path).files()[0].host().to_string();
    assert_eq!(platform(LINUX_LIBRARY), "linux-aarch64");
    assert_eq!(platform(WINDOWS_LIBRARY), "windows-x86_64");
    assert_eq!(platform(WINDOWS_STATIC_LIBRARY), "windows-x86_64");
}

#[test]
fn loose_code_is_named_after_its_symbol() {
    let statement = read(LINUX_LIBRARY);
    let shader = statement.modules().next().unwrap();
    assert_eq!(shader.name(), Some("half_shader"));
}

#[test]
fn a_mach_o_library_gives_its_code_and_its_platform() {
    let shader = bytes("field/half.spv");
    for (cpu, platform) in [
        (MachCpu::X86_64, "macos-x86_64"),
        (MachCpu::Arm64, "macos-aarch64"),
    ] {
        let statement = read_bytes(&mach_o_library(cpu, &shader));
        assert_eq!(gaps(&statement), "", "{cpu:?}");
        assert_eq!(targets(&statement), ["spirv"], "{cpu:?}");
        assert_eq!(statement.files()[0].host().to_string(), platform);
    }
}

#[test]
fn a_mach_o_library_does_not_load_on_linux() {
    let library = mach_o_library(MachCpu::X86_64, &bytes("field/lz4.fatbin"));
    let statement = read_bytes(&library);
    let outcome_on = |host: &str| {
        let environment = on("sm_70").with_host(host.parse().unwrap());
        statement.check(&environment).outcome()
    };
    assert_eq!(outcome_on("x86_64"), Outcome::Loads);
    assert_eq!(outcome_on("linux-x86_64"), Outcome::Fails);
}

/// A cubin laid out as those in CUPTI and in the driver are: the section table comes before the
/// sections, and there are no program headers.
fn cubin_with_its_section_table_first() -> Vec<u8> {
    let original = bytes("driver/files/cubin-sm_80-cuda12.4.cubin");
    let original = original.as_slice();
    let mut header = *FileHeader64::<LE>::parse(original).unwrap();
    let mut table: Vec<SectionHeader64<LE>> =
        header.section_headers(LE, original).unwrap().to_vec();
    let header_size = size_of_val(&header);
    let sections = &original[header_size..header.e_shoff(LE) as usize];

    header.e_shoff.set(LE, header_size as u64);
    header.e_phoff.set(LE, 0);
    header.e_phnum.set(LE, 0);

    // The first entry is a placeholder with no offset.
    let table_size = size_of_val(table.as_slice()) as u64;
    for section in &mut table[1..] {
        let offset = section.sh_offset.get(LE);
        section.sh_offset.set(LE, offset + table_size);
    }

    [
        pod::bytes_of(&header),
        pod::bytes_of_slice(&table),
        sections,
    ]
    .concat()
}

#[test]
fn a_cubin_with_its_section_table_first_ends_with_its_last_section() {
    let cubin = cubin_with_its_section_table_first();
    let other_data = vec![0xaa; 64];

    let statement = read_bytes(&[other_data, cubin.repeat(2)].concat());
    assert_eq!(gaps(&statement), "");
    assert_eq!(targets(&statement), ["sm_80", "sm_80"]);
}

#[test]
fn a_cubin_with_its_section_table_first_is_seen_to_be_cut() {
    let mut cubin = cubin_with_its_section_table_first();
    cubin.truncate(cubin.len() - 64);
    assert!(read_bytes(&cubin).has_gaps());
}

#[test]
fn a_program_names_the_runtime_that_it_links() {
    let statement = read("driver/programs/both-sm90");
    let runtime = statement.files()[0].runtimes()[0];
    assert_eq!(runtime.to_string(), "CUDA 13.x runtime");
}

#[test]
fn the_module_that_nvcc_adds_when_it_links_is_empty() {
    let statement = read("driver/programs/both-sm90");
    let roles: Vec<Role> = statement.modules().map(Module::role).collect();
    assert_eq!(roles, [Role::Empty, Role::Loadable, Role::Loadable]);
}

#[test]
fn ordinary_files_hold_nothing() {
    let python = "text = '''\n.version 8.0\n.target sm_80\n.entry k() { ret; }\n'''";
    let zeros = "\0".repeat(4096);

    for (name, contents) in [
        ("an empty file", ""),
        ("C that starts with a comment", "/* C */ int x;"),
        (
            "text that starts like a compressed bundle",
            "CCOB is a word",
        ),
        ("assembly that starts like PTX", ".version \"01.01\""),
        ("Python that quotes PTX", python),
        ("zeros", &zeros),
    ] {
        let statement = read_bytes(contents.as_bytes());
        assert!(
            statement.files().is_empty(),
            "something was found in {name}"
        );
    }
}

/// A kernel as `cuobjdump -res-usage` prints it, up to the count of textures.
fn as_cuobjdump_prints(kernel: &Kernel) -> String {
    let name = &kernel.name;
    let registers = kernel.registers.unwrap();
    let stack = kernel.stack.unwrap();
    let shared = kernel.shared.unwrap();

    let mut text = format!("{name}:\n  REG:{registers} STACK:{stack} SHARED:{shared} LOCAL:0 ");
    for (bank, size) in kernel.constant_banks.iter().rev() {
        text += &format!("CONSTANT[{bank}]:{size} ");
    }
    text + "TEXTURE"
}

#[test]
fn kernel_resources_are_those_that_cuobjdump_printed() {
    let listing = String::from_utf8(bytes("hosts/kernels.res-usage.txt")).unwrap();
    let reader = Reader::new().with_kernels(true);
    let statement = reader.read_bytes("input", &bytes("hosts/kernels.fatbin"));
    let kernels: Vec<&Kernel> = statement
        .images()
        .flat_map(|image| image.kernels().unwrap())
        .collect();

    assert_eq!(kernels.len(), listing.matches("REG:").count());
    for kernel in kernels {
        let ours = as_cuobjdump_prints(kernel);
        assert!(listing.contains(&ours), "cuobjdump did not print {ours}");
    }
}

#[test]
fn a_stream_finds_section_names_that_lie_far_from_their_table() {
    const FAR: usize = 17 << 20;

    let original = bytes("driver/programs/both-sm80");
    let mut header = *FileHeader64::<LE>::parse(&*original).unwrap();
    let mut table: Vec<SectionHeader64<LE>> =
        header.section_headers(LE, &*original).unwrap().into();
    let names = &mut table[usize::from(header.e_shstrndx.get(LE).0)];

    let mut moved = original.clone();
    moved.resize(FAR, 0);
    moved.extend(names.data(LE, &*original).unwrap());
    names.sh_offset.set(LE, FAR as u64);
    moved.resize(2 * FAR, 0);
    moved.extend(pod::bytes_of_slice(&table));
    header.e_shoff.set(LE, 2 * FAR as u64);
    moved[..size_of_val(&header)].copy_from_slice(pod::bytes_of(&header));

    let statement = Reader::new().read_stream("k", &*moved);
    let module = statement.modules().next().unwrap();
    assert_eq!(module.section(), Some(".nv_fatbin"));
}
