//! `gpuport._native`: the library's reports, for the Python package in `python/` to wrap.
//!
//! Nothing here is public in Python. `python/gpuport/_native.pyi` has its types.

mod environments;
mod errors;
mod gate;
mod judging;
mod reading;
mod rendered;
mod rewriting;
mod stream;
mod worker;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::environments::{Selected, select, select_local_gpus};
    #[pymodule_export]
    use crate::gate::{Promised, promise};
    #[pymodule_export]
    use crate::judging::{check, diff, gate, inspect, list_kernels};
    #[pymodule_export]
    use crate::reading::{Read, read_bytes, read_path, read_stream};
    #[pymodule_export]
    use crate::rendered::Rendered;
    #[pymodule_export]
    use crate::rewriting::{prune, repair};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
