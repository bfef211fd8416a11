//! How long the driver compiles PTX, and whether a second start is spared that.

use crate::check::analysis::Judgement;
use crate::check::text::groups::{self, Topic};
use crate::check::text::lists::Lists;
use crate::check::text::names::package_name;
use crate::text::lists::first_few;
use crate::text::numbers::{about, bytes, counted, is_mostly_on_demand};
use crate::text::printer::Printer;
use gpuport::{JitCache, JitCost, ModuleLoading, PackageStatus};
use std::cmp::Reverse;
use std::io;
use std::path::Path;
use std::time::Duration;

/// A shorter wait gets only its few words in the line of the answer.
const NOTABLE_WAIT: Duration = Duration::from_secs(1);
const PACKAGES_SHOWN: usize = 3;
/// Every answer has its time, so explaining the longest is enough.
const TOPIC: Topic = Topic {
    title: "First start",
    shown: 1,
};

pub(super) fn write(
    results: &[Judgement<'_>],
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    let lines_of = |result: &Judgement<'_>| lines(result, lists);
    let mut longest_first: Vec<_> = results.iter().collect();
    longest_first.sort_by_key(|result| Reverse((result.jit.likely_time(), result.jit.time)));
    groups::write(&TOPIC, &longest_first, lines_of, lists, out)
}

/// Whether the text gives a time for this environment.
pub(super) fn is_told(result: &Judgement<'_>) -> bool {
    let status = result.assessment.status();
    let can_start = matches!(status, PackageStatus::Ready | PackageStatus::Limited);
    result.jit.modules > 0 && (can_start || result.is_over_jit_limit())
}

fn lines(result: &Judgement<'_>, lists: Lists) -> Vec<String> {
    let cost = result.jit;
    let cache = result.environment().jit_cache();
    let is_notable = cost.time >= NOTABLE_WAIT || !cost.fits(&cache) || result.is_over_jit_limit();
    if !is_told(result) || !(is_notable || lists == Lists::Full) {
        return Vec::new();
    }

    let mut lines = vec![
        format!(
            "The driver compiles {} of PTX in {}.",
            bytes(cost.ptx_bytes),
            counted(cost.modules, "module")
        ),
        wait(cost, result.environment().module_loading()),
    ];
    lines.extend(by_package(result, lists));
    lines.extend(on_demand(result));
    lines.extend(second_start(cost, &cache));
    lines
}

fn wait(cost: JitCost, loading: ModuleLoading) -> String {
    let time = about(cost.time);
    if loading == ModuleLoading::Eager {
        format!("That takes {time} as the program starts, unless CUDA_MODULE_LOADING is LAZY.")
    } else if cost.longest_pause == cost.time {
        format!("That takes {time}, at the first launch of a kernel.")
    } else {
        format!(
            "Each is compiled when first used: {time} if all are, and {} for the longest pause.",
            about(cost.longest_pause)
        )
    }
}

fn by_package(result: &Judgement<'_>, lists: Lists) -> Option<String> {
    let packages = result.packages().iter();
    let needed = packages.filter(|package| !package.is_optional());
    let mut costs: Vec<_> = needed.map(|package| (package, package.jit())).collect();
    if costs.len() < 2 {
        return None;
    }
    costs.retain(|(_, cost)| cost.modules > 0);
    costs.sort_by_key(|(_, cost)| Reverse(cost.time));

    let shares = costs
        .into_iter()
        .map(|(package, cost)| format!("{} ({})", package_name(package), about(cost.time)));
    let list = first_few(shares, lists.most(PACKAGES_SHOWN));
    Some(format!("It is in {list}."))
}

/// Names the package with the most time that is unlikely to be spent.
fn on_demand(result: &Judgement<'_>) -> Option<String> {
    if !is_mostly_on_demand(result.jit) {
        return None;
    }
    let packages = result.packages().iter();
    let needed = packages.filter(|package| !package.is_optional());
    let package = needed.max_by_key(|package| {
        let cost = package.jit();
        cost.time.saturating_sub(cost.likely_time())
    })?;
    Some(format!(
        "A program uses only a few of the modules of {}, so expect {}.",
        package_name(package),
        about(result.jit.likely_time())
    ))
}

fn second_start(cost: JitCost, cache: &JitCache) -> Vec<String> {
    let size = bytes(cost.cache_bytes);
    match cache {
        JitCache::Holds(_) if cost.fits(cache) => vec![format!(
            "The results (about {size}) fit the driver's cache, so the wait comes back only \
             after a driver update."
        )],
        JitCache::Holds(limit) => vec![
            format!(
                "The results (about {size}) do not all fit the driver's cache of {limit} bytes, \
                 so later starts may compile again."
            ),
            "Fix: set CUDA_CACHE_MAXSIZE to a plain number of bytes, at most 4294967296."
                .to_owned(),
        ],
        JitCache::Unwritable(folder) => vec![
            format!("{}, so every start compiles again.", why_unwritable(folder)),
            "Fix: set CUDA_CACHE_PATH to a folder that can be written.".to_owned(),
        ],
        _ => vec!["CUDA_CACHE_DISABLE is set, so every start compiles again.".to_owned()],
    }
}

fn why_unwritable(folder: &Path) -> String {
    if folder.as_os_str().is_empty() {
        return "The driver's cache cannot be written without a home folder".to_owned();
    }
    format!(
        "The driver's cache, {}, cannot be written",
        folder.display()
    )
}
