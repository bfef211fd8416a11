//! `--selective`

#[derive(clap::Args)]
pub(crate) struct Selective {
    /// Libraries that choose among their modules at run time, as cuBLAS does, so that modules for
    /// other GPUs are no failure
    #[arg(long = "selective", value_name = "GLOB")]
    pub(crate) globs: Vec<String>,
}
