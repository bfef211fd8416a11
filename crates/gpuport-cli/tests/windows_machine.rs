//! `check` on a Windows machine with an NVIDIA GPU.
//!
//! Windows finds only real programs on its `PATH`, so this test has no harness, and a copy of it is
//! the mock of `nvidia-smi.exe`. `it/machine.rs` has the rules that all platforms share.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const MOCK: &str = "nvidia-smi.exe";

fn main() {
    let this_program = env::current_exe().unwrap();
    if this_program.ends_with(MOCK) {
        print!("NVIDIA GeForce RTX 4090, 560.94, 8.9\r\n");
    } else if cfg!(windows) {
        nvidia_smi_gives_the_gpu_and_its_driver(&this_program);
    }
}

fn nvidia_smi_gives_the_gpu_and_its_driver(mock: &Path) {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(mock, folder.path().join(MOCK)).unwrap();

    let output = Command::new(env!("CARGO_BIN_EXE_gpuport"))
        .args(["check", "../../corpus/field/native-only-80-89-120.fatbin"])
        .env("PATH", folder.path())
        .env_remove("CUDA_VISIBLE_DEVICES")
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        text.contains("RTX 4090 (sm_89), driver 560.94"),
        "{output:?}"
    );
    assert_eq!(output.status.code(), Some(0), "{output:?}");
}
