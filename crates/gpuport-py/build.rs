//! Puts the `gpuport` program where `pyproject.toml` has maturin take it into the wheel.
//!
//! maturin builds either a module or a program. A Python script could stand in for the program,
//! but would take ten times as long to start.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// maturin sets this, and a plain `cargo build` does not.
const IS_FOR_WHEEL: &str = "PYO3_BUILD_EXTENSION_MODULE";
/// Names a program that is built already.
const PREBUILT: &str = "GPUPORT_PROGRAM";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={IS_FOR_WHEEL}");
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    if env::var_os(IS_FOR_WHEEL).is_none() {
        return Ok(());
    }

    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let name = match env::var("CARGO_CFG_TARGET_OS")?.as_str() {
        "windows" => "gpuport.exe",
        _ => "gpuport",
    };
    let program = match env::var_os(PREBUILT) {
        Some(path) => {
            println!("cargo::rerun-if-changed={}", path.display());
            PathBuf::from(path)
        }
        None => build_program(&out_dir.join("target"))?.join(name),
    };
    fs::copy(program, out_dir.join(name))?;
    Ok(())
}

/// Builds for the same platform and with the same profile, and returns the program's folder.
fn build_program(target_dir: &Path) -> Result<PathBuf, Box<dyn Error>> {
    println!("cargo::rerun-if-changed=..");
    println!("cargo::rerun-if-changed=../../Cargo.lock");
    let target = env::var("TARGET")?;
    let profile = env::var("PROFILE")?;

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--locked", "--package", "gpuport-cli"]);
    cargo.args(["--target", &target]);
    cargo.arg("--target-dir").arg(target_dir);
    // The outer cargo holds the lock of its own folder for as long as this runs.
    cargo.env("CARGO_BUILD_BUILD_DIR", target_dir);
    if profile == "release" {
        cargo.arg("--release");
        cargo.env("CARGO_PROFILE_RELEASE_STRIP", "true");
    }

    if !cargo.status()?.success() {
        return Err("the gpuport program did not build".into());
    }
    Ok(target_dir.join(target).join(profile))
}
