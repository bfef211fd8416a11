//! The lines that the page leads with: for each status, the GPUs that have it.

use crate::inspect::analysis::Analysis;
use crate::inspect::rows::{Answer, Row};
use crate::inspect::wording;
use crate::text::hardware::chip;
use crate::text::lists::{first_few, joined};
use gpuport::{Gpu, PackageStatus, Route};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

const STATUSES: [PackageStatus; 4] = [
    PackageStatus::Ready,
    PackageStatus::Limited,
    PackageStatus::Unknown,
    PackageStatus::Broken,
];
const GROUPS_SHOWN: usize = 8;
const FAMILIES_SHOWN: usize = 12;

#[derive(Serialize)]
pub(super) struct StatusLine {
    status: &'static str,
    groups: Vec<Group>,
    more_groups: usize,
}

/// GPUs of which the same is said.
#[derive(Serialize)]
struct Group {
    gpus: String,
    remark: String,
}

pub(super) fn status_lines(analysis: &Analysis<'_>) -> Vec<StatusLine> {
    let mut lines = Vec::new();
    for status in STATUSES {
        let mut groups = groups_with(status, &analysis.rows);
        let more_groups = groups.len().saturating_sub(GROUPS_SHOWN);
        groups.truncate(GROUPS_SHOWN);

        if let Some(future) = &analysis.future
            && future.status == status
        {
            groups.push(Group {
                gpus: "Future GPUs".to_owned(),
                remark: wording::future_remark(future),
            });
        }
        if !groups.is_empty() {
            lines.push(StatusLine {
                status: status.as_str(),
                groups,
                more_groups,
            });
        }
    }
    lines
}

fn groups_with(status: PackageStatus, all: &[Row]) -> Vec<Group> {
    let mut by_remark: IndexMap<String, Vec<&Row>> = IndexMap::new();
    for row in all.iter().filter(|row| row.answer.status == status) {
        by_remark.entry(remark(&row.answer)).or_default().push(row);
    }
    let groups = by_remark.into_iter().map(|(remark, rows)| Group {
        gpus: gpus_in_words(&rows, all),
        remark,
    });
    groups.collect()
}

/// `driver 570.26+, JIT, without FlashAttention 2`
fn remark(answer: &Answer) -> String {
    // Which packages lack each old GPU is for its cell to tell.
    if answer.is_not_built() && !answer.needs_other_host() {
        return "not built for them".to_owned();
    }

    let mut parts = Vec::new();
    parts.extend(answer.drivers.map(wording::drivers_in_prose));
    if answer.route.is_some_and(|route| route != Route::Native) {
        parts.push(wording::route(answer));
    }
    if answer.cause.is_some() {
        parts.push(wording::cause(answer));
    }
    parts.join(", ")
}

/// `Hopper, Blackwell 10.0 12.0`: a family's chips are named unless all its rows are here.
fn gpus_in_words(rows: &[&Row], all: &[Row]) -> String {
    let mut families = IndexSet::new();
    for row in rows {
        let own: Vec<_> = rows
            .iter()
            .filter(|each| each.family == row.family)
            .collect();
        let whole = all.iter().filter(|each| each.family == row.family).count();

        let mut words = wording::family(row).to_owned();
        if own.len() < whole {
            let mut gpus: Vec<Gpu> = own.iter().flat_map(|each| each.gpus.clone()).collect();
            gpus.sort_by_key(|gpu| gpu.sm());
            words += &format!(" {}", joined(gpus.into_iter().map(chip), " "));
        }
        families.insert(words);
    }
    first_few(families, FAMILIES_SHOWN)
}
