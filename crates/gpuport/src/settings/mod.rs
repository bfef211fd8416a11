//! Settings in `gpuport.toml`, or under `[tool.gpuport]` in `pyproject.toml`.
//!
//! ```
//! use gpuport::Catalog;
//! use gpuport::settings::{GateOptions, Settings};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("gpuport.toml");
//!
//! std::fs::write(&path, "max-size = '1MB'\nno-debug = true")?;
//! let settings = Settings::read(&path)?;
//! let mut overrides = GateOptions::default();
//! overrides.max_size = Some(500);
//!
//! let catalog = Catalog::builtin();
//! let options = settings.gate_options(catalog)?.overridden_by(overrides);
//! let gate = options.into_gate(catalog);
//! assert_eq!(gate.max_size, Some(500));
//! assert!(gate.no_debug);
//! # Ok::<(), gpuport::Error>(())
//! ```

mod check_options;
mod file;
mod gate_options;
mod keys;
mod table;

pub use check_options::CheckOptions;
pub use file::Settings;
pub use gate_options::GateOptions;
