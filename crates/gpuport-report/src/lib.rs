//! gpuport's results as JSON, text, Markdown and HTML, with their exit statuses.
//!
//! There is one [`Report`] for each command of the `gpuport` program. It is made from [`Inputs`],
//! and writes what the program prints:
//!
//! ```
//! use gpuport::environments::Environments;
//! use gpuport_report::{CheckReport, Colour, Inputs, Report, Status};
//!
//! let ptx = b".version 8.0 .target sm_80 .address_size 64 .entry k() { ret; }";
//! let inputs = Inputs::from(gpuport::Reader::new().read_bytes("k.ptx", ptx));
//! let environments = Environments::from_iter(["h100".parse()?]);
//! let report = CheckReport::new(&inputs, &environments);
//! assert_eq!(report.status(), Status::Success);
//!
//! let mut text = Vec::new();
//! report.write_text(&mut text, Colour::Off)?;
//! assert!(text.starts_with(b"ready  H100"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! JSON follows [`schema()`], and only ever gains fields and values. Text is for people, and its
//! wording may change. Names from an input are escaped in every format, so they cannot steer a
//! terminal, a browser or a CI runner. Reports write in small pieces; give them a buffered writer.

// Each command has a folder: `analysis` works out the facts, `json` and `text` render them, and
// `mod` is the public type. Commands do not import each other.
mod check;
mod diff;
mod extract;
mod gate;
mod gpus;
mod inspect;
mod list;
mod ptx;
#[cfg(feature = "rewrite")]
mod rewrite;
mod save;
mod size;

// What the commands share.
mod analysis;
mod error;
mod inputs;
mod json;
mod note;
mod report;
mod schema;
mod status;
#[cfg(test)]
mod testing;
mod text;

pub use check::CheckReport;
pub use diff::DiffReport;
pub use error::ErrorReport;
pub use extract::ExtractReport;
pub use gate::GateReport;
pub use gpus::GpusReport;
pub use inputs::Inputs;
pub use inspect::InspectReport;
pub use list::ListReport;
pub use note::Note;
pub use ptx::PtxReport;
pub use report::Report;
#[cfg(feature = "rewrite")]
pub use rewrite::RewriteReport;
pub use save::SaveReport;
pub use schema::schema;
pub use size::{SizeBy, SizeReport};
pub use status::Status;
pub use text::style::Colour;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
