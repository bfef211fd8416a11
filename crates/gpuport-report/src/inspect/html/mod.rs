//! `inspect` as one self-contained page.
//!
//! The data goes in as JSON, and the script in `page.html` only ever sets it as text.

mod axes;
mod matrix;
mod module_lists;

use crate::inspect::analysis::{Analysis, Footnote};
use crate::inspect::json::{SpirvNeed, spirv_needs};
use crate::inspect::wording;
use crate::text::escape;
use crate::text::numbers::bytes;
use gpuport::Api;
use matrix::Matrix;
use module_lists::ModuleLists;
use serde::Serialize;
use std::io::{self, Write};

const TEMPLATE: &str = include_str!("page.html");
/// What stands for the data in the template.
const PLACEHOLDER: &str = r#""DATA""#;
const GAPS_SHOWN: usize = 100;

#[derive(Serialize)]
struct Page<'a> {
    title: String,
    overview: String,
    matrices: Vec<Matrix>,
    spirv: Vec<Spirv<'a>>,
    /// The largest first.
    sizes: Vec<Size>,
    #[serde(flatten)]
    module_lists: ModuleLists,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Spirv<'a> {
    headline: String,
    needs: Vec<SpirvNeed<'a>>,
}

#[derive(Serialize)]
struct Size {
    target: String,
    bytes: u64,
    words: String,
}

pub(super) fn write(analysis: &Analysis<'_>, out: &mut dyn Write) -> io::Result<()> {
    let data = serde_json::to_string(&page(analysis))?;
    let (before, after) = TEMPLATE.split_once(PLACEHOLDER).unwrap_or_default();
    write!(out, "{before}{}{after}", escape::json_in_html(&data))
}

fn page<'a>(analysis: &'a Analysis<'_>) -> Page<'a> {
    let mut module_lists = ModuleLists::default();
    let mut matrices = Vec::new();
    for api in [Api::Cuda, Api::Rocm] {
        matrices.extend(Matrix::new(analysis, api, &mut module_lists));
    }

    let spirv = analysis.spirv.iter().map(|summary| Spirv {
        headline: wording::spirv_headline(summary),
        needs: spirv_needs(summary),
    });
    let by_target = gpuport::size::by_target(analysis.statement());
    let sizes = by_target.into_iter().map(|row| Size {
        target: row.name,
        bytes: row.stored_size,
        words: bytes(row.stored_size),
    });

    Page {
        title: wording::title(analysis.inputs),
        overview: wording::overview(analysis.statement()),
        matrices,
        spirv: spirv.collect(),
        sizes: sizes.collect(),
        module_lists,
        notes: notes(analysis),
    }
}

fn notes(analysis: &Analysis<'_>) -> Vec<String> {
    let mut notes = Vec::new();
    for file in analysis.statement().files() {
        for gap in file.gaps().iter().take(GAPS_SHOWN - notes.len()) {
            notes.push(format!("Could not be read: {}: {gap}", file.path()));
        }
    }
    if let Some(future) = analysis.future {
        notes.push(format!("{}.", wording::future_gpus(future)));
    }
    for footnote in analysis.footnotes() {
        // The matrix has no such mark to explain.
        if footnote != Footnote::Inferred {
            notes.push(wording::footnote(&footnote));
        }
    }
    notes
}
