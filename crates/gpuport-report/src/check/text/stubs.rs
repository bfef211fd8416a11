//! The kernels that load and do nothing.

use crate::check::analysis::Judgement;
use crate::check::text::groups::{self, Topic};
use crate::check::text::lists::Lists;
use crate::check::text::names::package_name;
use crate::text::numbers::counted;
use crate::text::printer::Printer;
use crate::text::stubs::{family_lines, kernel_count};
use std::io;

const PACKAGES_SHOWN: usize = 5;
const FAMILIES_SHOWN: usize = 4;
const TOPIC: Topic = Topic {
    title: "Stubs",
    shown: 4,
};

pub(super) fn write(
    results: &[Judgement<'_>],
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    let lines_of = |result: &Judgement<'_>| lines(result, lists);
    groups::write(&TOPIC, &Vec::from_iter(results), lines_of, lists, out)
}

fn lines(result: &Judgement<'_>, lists: Lists) -> Vec<String> {
    let mut with_stubs = Vec::new();
    for (position, package) in result.packages().iter().enumerate() {
        let families = result.stubs_of(position).unwrap_or_default();
        if !families.is_empty() && !package.is_optional() {
            with_stubs.push((package, families));
        }
    }
    if with_stubs.is_empty() {
        return Vec::new();
    }
    with_stubs.sort_by_key(|(_, families)| std::cmp::Reverse(kernel_count(families)));

    let most = lists.most(PACKAGES_SHOWN);
    let mut lines = vec![
        "These kernels load and compute nothing. That is harmless if they are never launched."
            .to_owned(),
    ];
    for (package, families) in with_stubs.iter().take(most) {
        let count = counted(kernel_count(families), "stub");
        lines.push(format!("{}: {count}", package_name(package)));
        lines.extend(family_lines(families, lists.most(FAMILIES_SHOWN)));
    }
    if with_stubs.len() > most {
        lines.push(format!(
            "and {} more; --all lists them",
            with_stubs.len() - most
        ));
    }
    lines
}
