//! The NVIDIA GPU that the driver's answers are about.

use crate::shell;
use anyhow::{Context, Result};
use gpuport::{Driver, Environment, Gpu};
use std::process::Command;

#[derive(Clone, Copy)]
pub(crate) struct FirstGpu {
    pub(crate) gpu: Gpu,
    pub(crate) driver: Driver,
}

impl FirstGpu {
    pub(crate) fn find() -> Result<Self> {
        Ok(Self {
            gpu: query_first_gpu("compute_cap")?.parse()?,
            driver: query_first_gpu("driver_version")?.parse()?,
        })
    }

    pub(crate) fn environment(self) -> Environment {
        Environment::from(self.gpu).with_driver(self.driver)
    }
}

fn query_first_gpu(property: &str) -> Result<String> {
    let mut command = Command::new("nvidia-smi");
    command.arg(format!("--query-gpu={property}"));
    command.args(["--format=csv,noheader", "--id=0"]);

    let reply = shell::run(&mut command).context("this needs an NVIDIA GPU")?;
    Ok(reply.trim().to_owned())
}
