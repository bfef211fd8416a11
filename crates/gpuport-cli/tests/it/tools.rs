//! `gate`, `diff`, `size`, `extract`, `list` and `ptx`.

use crate::{Run, command, root, run};
use serde_json::json;
use std::fs;

fn gate(file: &str, arch: &str, more: &str) -> Run {
    Run::from(command(&format!("gate corpus/{file} {more} --arch")).arg(arch))
}

#[test]
fn gate_reads_lists_as_people_have_them() {
    let file = "driver/files/nvcc13.0-arch80.fatbin";
    for list in [
        "8.0+PTX",
        "8.0 8.6;8.9",
        "80",
        "80-REAL,80-virtual",
        "-gencode arch=compute_80,code=[sm_80,compute_80]",
        "-arch=sm_80",
    ] {
        gate(file, list, "").says(0, &["passes"]);
    }
    gate(file, "86", "").says(1, &["missing-ptx"]);
    gate(file, "9.0", "").says(1, &["missing-target"]);
    gate(file, "8.0;9.O", "").says(2, &["`9.O`", "--arch:1:5"]);
    gate("driver/programs/one-unit-sm80", "90-real", "").says(1, &["module at 0x", "kb(int*)"]);
    gate("driver/programs/rdc-sm80-with-ptx", "80", "").says(0, &[]);
    gate("offload/hip.bundle", "gfx90a;gfx1101", "").says(0, &[]);
    gate("offload/hip.bundle", "gfx1030", "").says(1, &["missing-target"]);
}

#[test]
fn gates_further_checks_are_off_until_asked_for() {
    for (file, arch, flag, finding) in [
        (
            "field/zstd.fatbin",
            "7.0",
            "--min-driver 535",
            "driver-too-old",
        ),
        ("field/zstd.fatbin", "7.0", "--max-size 100B", "too-large"),
        (
            "field/native-only-80-89-120.fatbin",
            "8.0",
            "--no-extra-targets",
            "extra-target",
        ),
        (
            "ptx/nvcc-debug.ptx",
            "compute_120",
            "--no-debug",
            "debug-code",
        ),
        ("hosts/embed.dll", "", "--vulkan 1.1", "profile-not-met"),
    ] {
        let with = |more: &str| {
            if arch.is_empty() {
                run(&format!("gate corpus/{file} --max-size 1GB {more}"))
            } else {
                gate(file, arch, more)
            }
        };
        with("").says(0, &[]);
        with(&format!("{flag} --format github"))
            .says(1, &["::error ", &format!("title=gpuport {finding}::")]);
        with(&format!("{flag} --ignore {finding}")).says(0, &["ignored"]);
        with(&format!("{flag} --ignore {finding}:elsewhere/*")).says(1, &[finding]);
    }
    gate(
        "driver/files/cubin-sm_120-cuda13.0.cubin",
        "12.0",
        "--min-driver 535",
    )
    .says(1, &["driver-too-old"]);
    gate(
        "driver/files/cubin-sm_120-cuda12.8.cubin",
        "12.0",
        "--min-driver 535",
    )
    .says(0, &[]);
}

#[test]
fn gate_fails_closed() {
    gate("text", "8.0", "").says(3, &["no-gpu-code"]);
    gate("field/half.spv", "8.0", "").says(3, &["no-gpu-code"]);
    gate("archives/encrypted.zip", "7.0", "").says(3, &["unreadable"]);
    run("gate corpus/field/lz4.fatbin").says(2, &["no promise"]);
}

#[test]
fn gate_finds_its_settings() {
    let folder = tempfile::tempdir().unwrap();
    let gate = || {
        Run::from(
            command("gate")
                .arg(root().join("corpus/field/zstd.fatbin"))
                .current_dir(folder.path()),
        )
    };
    fs::write(
        folder.path().join("pyproject.toml"),
        "[tool.gpuport]\narch = [7.0]\nmin_driver = 535\n",
    )
    .unwrap();
    gate().says(1, &["driver-too-old"]);
    fs::write(
        folder.path().join("gpuport.toml"),
        "\u{feff}arch = \"70-real\"\r\n",
    )
    .unwrap();
    gate().says(0, &[]);
    fs::write(
        folder.path().join("gpuport.toml"),
        "arch = \"7.0\"\nmin-drivr = 535\n",
    )
    .unwrap();
    gate().says(2, &["gpuport.toml:2:1", "unknown key `min-drivr`"]);
    run("gate corpus/driver/programs/both-sm90 --config corpus/text/gpuport.toml")
        .says(0, &["1 ignored"]);
}

#[test]
fn diff_goes_by_consequence() {
    let files = "corpus/driver/files";
    let lost = run(&format!(
        "diff {files}/nvcc12.4-arch80.fatbin {files}/nvcc12.4-arch90.fatbin --json"
    ));
    assert_eq!(
        (lost.status, &lost.json()["lost"], &lost.json()["gained"]),
        (
            1,
            &json!(["sm_80", "sm_86", "sm_87", "sm_88", "sm_89"]),
            &json!([])
        )
    );
    run(&format!(
        "diff {files}/nvcc12.4-arch90.fatbin {files}/nvcc12.4-arch80.fatbin"
    ))
    .says(0, &["gained", "native to JIT: Hopper"]);
    run(&format!(
        "diff {files}/nvcc13.0-arch80.fatbin {files}/nvcc13.5-arch80.fatbin"
    ))
    .says(0, &["driver raised", "9.0 to 9.5"]);
    run("diff corpus/field/lz4.fatbin corpus/archives/encrypted.zip").says(3, &[]);
}

#[test]
fn diff_pairs_files_whose_versions_and_hashes_changed() {
    let folder = tempfile::tempdir().unwrap();
    for (path, from) in [
        ("a-1.0/libk-1a2b3c4d.so.11", "hosts/kernels.fatbin"),
        ("a-1.0/other.so", "field/lz4.fatbin"),
        ("a-1.1/libk-9f8e7dff.so.12", "field/ptx-only-80.fatbin"),
        ("a-1.1/other.so", "field/lz4.fatbin"),
    ] {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::copy(root().join("corpus").join(from), folder.path().join(path)).unwrap();
    }
    let files =
        Run::from(command("diff a-1.0 a-1.1 --json").current_dir(folder.path())).json()["files"]
            .take();
    assert_eq!(
        (
            &files[0]["new"],
            &files[0]["kernels_added"],
            files[2].is_null()
        ),
        (&json!("a-1.1/libk-9f8e7dff.so.12"), &json!(["k"]), true)
    );
}

#[test]
fn sizes_add_up_and_say_what_dropping_costs() {
    let sum = |items: Vec<&serde_json::Value>| {
        items
            .iter()
            .map(|item| item["stored_size"].as_u64().unwrap())
            .sum::<u64>()
    };
    let listing = run("list corpus/hosts --json").json();
    let modules = listing["files"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|file| file["modules"].as_array().unwrap());
    let total = sum(modules
        .flat_map(|module| module["images"].as_array().unwrap())
        .collect());
    for by in ["target", "file", "kernel"] {
        assert_eq!(
            sum(
                run(&format!("size corpus/hosts --by {by} --json")).json()["rows"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .collect()
            ),
            total,
            "{by}"
        );
    }
    run("size corpus/driver/files/sass90-ptx90.fatbin")
        .says(0, &["needs JIT on Hopper (sm_90)", "loses Blackwell"]);
}

#[test]
fn extract_filters_and_never_overwrites_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let extract = |more: &str| {
        Run::from(
            command(&format!(
                "extract corpus/hosts/embed.dll corpus/hosts/embed.lib {more} -o"
            ))
            .arg(folder.path()),
        )
    };
    let written = extract("--target sm_120 --kernel k --json").json()["written"].take();
    let original =
        fs::read(root().join("corpus/driver/files/cubin-sm_120-cuda12.8.cubin")).unwrap();
    assert_eq!(
        fs::read(written[1]["output"].as_str().unwrap()).unwrap(),
        original
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    extract("--kind cubin").says(2, &["exists already", "wrote 4 images"]);
    extract("--force").says(0, &["wrote 10 images"]);
}

#[test]
fn list_demangles_and_reports_uneven_kernels() {
    run("list corpus/hosts/kernels.fatbin --kernels")
        .says(0, &["reduce<float>(float const*, float*, int)"]);
    assert!(
        !run("list corpus/hosts/kernels.fatbin --kernel reduce<*>")
            .stdout
            .contains("sample")
    );
    let [many, one] = ["hosts/kernels.fatbin", "field/lz4.fatbin"]
        .map(|path| fs::read(root().join("corpus").join(path)).unwrap());
    let joined = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &joined,
        [
            &many[..8],
            &((many.len() + one.len() - 32) as u64).to_le_bytes(),
            &many[16..],
            &one[16..],
        ]
        .concat(),
    )
    .unwrap();
    Run::from(command("list --kernels").arg(joined.path())).says(
        0,
        &[
            "missing for sm_70: sample(",
            "missing for sm_80, sm_120f: k",
        ],
    );
}

#[test]
fn ptx_tells_declared_from_needed_and_shows_errors_in_place() {
    run("ptx corpus/driver/files/ptx-compute_80-isa9.5.ptx").says(
        0,
        &[
            "declares 9.5 but needs only 7.0",
            "driver 450 instead of 620",
        ],
    );
    let broken = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &broken,
        ".version 8.0\n.target sm_80\n.entry k() {\n  mov.b32 a b;\n  teleport;\n}",
    )
    .unwrap();
    Run::from(command("ptx").arg(broken.path()))
        .says(2, &[":4:13", "mov.b32 a b;", "teleport (line 5)"]);
}
