//! `inspect` as one self-contained page.
//!
//! The data goes in as JSON, and the script in `page.html` only ever sets it as text.
//!
//! The page's size does not depend on the input's. Every list and every name has a cap, which
//! keeps all but the cells' details far below [`LARGEST_PAGE`]. The details share what is left.

mod answer;
mod axes;
mod details;
mod matrix;
mod sweep;

use crate::inspect::analysis::{Analysis, Footnote};
use crate::inspect::shaders::{Need, Summary};
use crate::inspect::{names, wording};
use crate::text::escape;
use crate::text::numbers::{bytes, counted};
use answer::StatusLine;
use details::Details;
use gpuport::{Api, Statement};
use indexmap::IndexSet;
use matrix::Matrix;
use serde::Serialize;
use std::io::{self, Write};

const TEMPLATE: &str = include_str!("page.html");
/// What stands for the data in the template.
const PLACEHOLDER: &str = r#""DATA""#;

const LARGEST_PAGE: usize = 1_900_000;
/// More than the JSON of one cell's details takes without its lines.
const EMPTY_DETAILS_SIZE: usize = 100;
const ITEMS_SHOWN: usize = 40;
const LONGEST_LINE: usize = 400;

#[derive(Serialize)]
struct Page {
    title: String,
    overview: String,
    answer: Vec<StatusLine>,
    matrices: Vec<Matrix>,
    /// Cells that have equal details share them.
    details: Vec<Details>,
    spirv: Vec<Spirv>,
    packages: Capped<Size>,
    targets: Capped<Size>,
    gaps: Capped<String>,
    notes: Vec<String>,
}

/// The start of a list, and how many items follow it.
#[derive(Serialize)]
struct Capped<T> {
    shown: Vec<T>,
    more: usize,
}

#[derive(Serialize)]
struct Spirv {
    headline: String,
    needs: Capped<String>,
}

#[derive(Serialize)]
struct Size {
    name: String,
    bytes: u64,
    words: String,
}

pub(super) fn write(analysis: &Analysis<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut details = IndexSet::new();
    let mut page = Page::new(analysis, &mut details);

    let taken = TEMPLATE.len() + page.to_json()?.len() + details.len() * EMPTY_DETAILS_SIZE;
    page.details = details.into_iter().collect();
    details::share_room(&mut page.details, LARGEST_PAGE.saturating_sub(taken));

    let (before, after) = TEMPLATE.split_once(PLACEHOLDER).unwrap_or_default();
    write!(out, "{before}{}{after}", page.to_json()?)
}

impl Page {
    /// The page without its cells' details, which are added to `details`.
    fn new(analysis: &Analysis<'_>, details: &mut IndexSet<Details>) -> Self {
        let statement = analysis.statement();
        let mut matrices = Vec::new();
        for api in [Api::Cuda, Api::Rocm] {
            matrices.extend(Matrix::new(analysis, api, details));
        }

        let packages = analysis.packages.iter();
        let packages =
            packages.map(|each| Size::new(&names::release(each.package), each.stored_size));
        let targets = gpuport::size::by_target(statement).into_iter();
        let targets = targets.map(|row| Size::new(&row.name, row.stored_size));

        Self {
            title: wording::subject(analysis),
            overview: wording::overview(analysis),
            answer: answer::status_lines(analysis),
            matrices,
            details: Vec::new(),
            spirv: analysis.spirv.iter().map(Spirv::new).collect(),
            packages: Capped::new(packages),
            targets: Capped::new(targets),
            gaps: gaps(statement),
            notes: notes(analysis),
        }
    }

    fn to_json(&self) -> io::Result<String> {
        Ok(escape::json_in_html(&serde_json::to_string(self)?))
    }
}

impl<T> Capped<T> {
    fn new(mut items: impl Iterator<Item = T>) -> Self {
        Self {
            shown: items.by_ref().take(ITEMS_SHOWN).collect(),
            more: items.count(),
        }
    }
}

impl Spirv {
    fn new(summary: &Summary<'_>) -> Self {
        let needs = summary.distinct_needs();
        Self {
            headline: wording::spirv_headline(summary),
            needs: Capped::new(needs.map(|(need, users)| need_in_words(need, users.modules))),
        }
    }
}

fn need_in_words(need: &Need, modules: usize) -> String {
    let mut words = need.subject.clone();
    if !need.alternatives.is_empty() {
        words += &format!(" needs {}", need.alternatives.join(" or "));
    }
    format!("{}: {}", line(&words), counted(modules, "module"))
}

impl Size {
    fn new(name: &str, size: u64) -> Self {
        Self {
            name: names::path(name),
            bytes: size,
            words: bytes(size),
        }
    }
}

fn gaps(statement: &Statement) -> Capped<String> {
    let lines = statement.files().iter().flat_map(|file| {
        let gaps = file.gaps().iter();
        gaps.map(|gap| line(&format!("{}: {gap}", names::place(file))))
    });
    Capped::new(lines)
}

fn notes(analysis: &Analysis<'_>) -> Vec<String> {
    let mut notes = Vec::new();
    for footnote in analysis.footnotes() {
        // The page has no mark to explain, and lists the gaps themselves.
        if !matches!(footnote, Footnote::Inferred | Footnote::Gaps) {
            notes.push(line(&wording::footnote(&footnote)));
        }
    }
    notes
}

fn line(text: &str) -> String {
    escape::shortened(text, LONGEST_LINE)
}
