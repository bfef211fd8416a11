//! `--deep`, on PTX that is too large to be read whole without it.

use crate::support::{Folder, fat_binary};

/// A fat binary whose PTX has an instruction that needs sm_80, under `.target sm_75`.
fn library_with_invalid_ptx() -> Vec<u8> {
    let mut ptx = String::from(
        ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry k() {\n.reg .b32 r;\n",
    );
    ptx += &"add.u32 r, r, 1;\n".repeat(20_000);
    ptx += "redux.sync.add.u32 r, r, 0xffffffff;\nret;\n}\n";

    let mut payload = ptx.into_bytes();
    payload.resize((payload.len() + 1).next_multiple_of(8), 0);
    fat_binary(&[ptx_entry_header(payload.len()), payload].concat())
}

/// The header of an uncompressed entry of PTX 7.0 for sm_75.
fn ptx_entry_header(payload_size: usize) -> Vec<u8> {
    let kind_ptx: u16 = 1;
    let format_version = [1, 1];
    let header_size: u32 = 64;
    let no_compression_or_descriptor = [0; 8];
    let ptx_minor: u16 = 0;
    let ptx_major: u16 = 7;
    let sm: u32 = 75;
    let no_identifier = [0; 8];
    let flags_64_bit_linux: u64 = 0x11;
    let unused = [0; 16];
    [
        &kind_ptx.to_le_bytes()[..],
        &format_version,
        &header_size.to_le_bytes(),
        &(payload_size as u64).to_le_bytes(),
        &no_compression_or_descriptor,
        &ptx_minor.to_le_bytes(),
        &ptx_major.to_le_bytes(),
        &sm.to_le_bytes(),
        &no_identifier,
        &flags_64_bit_linux.to_le_bytes(),
        &unused,
    ]
    .concat()
}

fn folder() -> Folder {
    Folder::new().with_file("lib", library_with_invalid_ptx())
}

#[test]
fn check_says_what_it_left_out_and_deep_checks_it() {
    let folder = folder();
    let shallow = folder.run("check lib --gpu t4");
    shallow.exits(0).says("Not checked").says("--deep");
    let deep = folder.run("check lib --gpu t4 --deep");
    deep.exits(1).says("[invalid-ptx]").does_not_say("--deep");
}

#[test]
fn gate_says_what_it_left_out_and_deep_checks_it() {
    let folder = folder();
    let shallow = folder.run("gate lib --arch compute_75");
    shallow.exits(0).says("Not checked").says("--deep");
    let deep = folder.run("gate lib --arch compute_75 --deep");
    deep.exits(1).says("does-not-load").does_not_say("--deep");
}

#[test]
fn deep_is_a_setting_of_the_gate() {
    let folder = folder().with_file("gpuport.toml", "arch = 'compute_75'\ndeep = true");
    folder.run("gate lib").exits(1).says("does-not-load");
}

#[test]
fn list_says_how_deeply_an_image_was_read() {
    let folder = folder();
    let depth = |line: &str| {
        let mut json = folder.run(line).json();
        json["files"][0]["modules"][0]["images"][0]["depth"].take()
    };
    assert_ne!(depth("list lib --json"), "full");
    assert_eq!(depth("list lib --kernels --json"), "full");
}
