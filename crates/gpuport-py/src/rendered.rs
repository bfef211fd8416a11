//! A report as text and JSON, which Python can keep.

use gpuport::Error;
use gpuport_report::{Colour, Note, Report};
use pyo3::prelude::*;

/// What the program would print, and its exit status.
#[pyclass(frozen, get_all, module = "gpuport._native")]
pub(crate) struct Rendered {
    json: String,
    text: String,
    notes: Vec<String>,
    exit_status: u8,
}

impl Rendered {
    pub(crate) fn of(report: &dyn Report) -> Result<Self, Error> {
        let mut json = Vec::new();
        report.write_json(&mut json)?;
        let mut text = Vec::new();
        report.write_text(&mut text, Colour::Off)?;

        Ok(Self {
            json: String::from_utf8_lossy(&json).into_owned(),
            text: String::from_utf8_lossy(&text).into_owned(),
            notes: report.notes().iter().map(Note::to_string).collect(),
            exit_status: report.status().exit_code(),
        })
    }
}
