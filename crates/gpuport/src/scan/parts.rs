//! Shares the search of a large library among threads.
//!
//! Each thread searches a part as if the file began there. The results are then joined in order.
//! Where a module reaches into the next part and that part found something within it, the part is
//! searched again from the module's end. So the result is that of one search from start to end.

use super::carried::Carried;
use super::holes::is_gpu_section;
use super::inventory::Inventory;
use super::scanner::Scanner;
use super::search::{self, Searched};
use crate::host::ReleaseSearch;
use crate::source::input::Input;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

/// About half a millisecond of searching.
const PART_SIZE: u64 = 4 << 20;
/// A smaller file is searched in less time than threads take to start.
const SMALLEST_SHARED: u64 = 4 * PART_SIZE;

/// Searches the whole file, on several threads where that is possible and worth it.
pub(super) fn search(scanner: &mut Scanner<'_, '_>) {
    let context = scanner.context();
    // A visitor would be shown what a part finds by mistake.
    let may_share = context.workers.are_several()
        && context.visitor.is_none()
        && matches!(scanner.compiler, ReleaseSearch::NoCompiler);
    if may_share
        && let Some(host) = scanner.host
        && let Some(bytes) = scanner.input.as_memory()
        && bytes.len() as u64 >= SMALLEST_SHARED
    {
        let ranges = divide(bytes.len() as u64, &host.sections(bytes), PART_SIZE);
        search_in_parts(scanner, bytes, ranges);
    } else {
        search::run(scanner, 0..u64::MAX);
    }
}

/// Cuts the file into ranges of about `part_size`. A section of GPU code stays whole, as a search
/// from its start jumps from one header to the next, and one from within would read every byte.
fn divide(length: u64, sections: &[(Range<u64>, Arc<str>)], part_size: u64) -> Vec<Range<u64>> {
    let gpu_sections = sections.iter().filter(|(_, name)| is_gpu_section(name));
    let mut gpu_sections = gpu_sections.map(|(place, _)| place).peekable();

    let mut ranges = Vec::new();
    let mut start = 0;
    while start < length {
        let mut end = start + part_size;
        while let Some(section) = gpu_sections.next_if(|section| section.start < end) {
            end = end.max(section.end);
        }
        ranges.push(start..end.min(length));
        start = end;
    }
    ranges
}

/// What the search of one range found.
struct Part<'c> {
    range: Range<u64>,
    searched: Searched,
    inventory: Inventory<'c>,
    covered: Vec<Range<u64>>,
    carried: Option<Carried>,
}

fn search_in_parts(scanner: &mut Scanner<'_, '_>, bytes: &[u8], mut ranges: Vec<Range<u64>>) {
    let context = scanner.context();
    let path = scanner.inventory.path;

    // The longest sets the time for the whole, so it starts first.
    ranges.sort_by_key(|range| Reverse(range.end - range.start));
    let mut parts = context.workers.map(ranges, |range| {
        let mut scanner = Scanner::new(context, path, Input::memory(bytes));
        Part {
            searched: search::run(&mut scanner, range.clone()),
            range,
            inventory: scanner.inventory,
            covered: scanner.covered,
            carried: scanner.carried,
        }
    });
    parts.sort_by_key(|part| part.range.start);

    let mut at = 0;
    for part in parts {
        let next = if part.searched.first_find.is_some_and(|first| first < at) {
            search::run(scanner, at..part.range.end).next
        } else {
            scanner.inventory.append(part.inventory);
            scanner.covered.extend(part.covered);
            scanner.carried = part.carried;
            part.searched.next
        };
        let Some(next) = next else {
            return;
        };
        at = at.max(next);
    }
}

#[cfg(all(test, feature = "offload"))]
mod tests {
    use super::*;
    use crate::read::fixture::{Fixture, corpus_file};
    use crate::scan::assemble;

    #[test]
    fn a_section_of_gpu_code_is_not_cut() {
        let sections = [(5..12, ".text".into()), (15..42, ".nv_fatbin".into())];
        assert_eq!(divide(55, &sections, 10), [0..10, 10..42, 42..52, 52..55]);
    }

    #[test]
    fn wherever_the_file_is_cut_the_result_is_that_of_one_search() {
        let mut bytes = corpus_file("driver/programs/one-unit-sm80");
        for name in [
            "driver/files/sass90-ptx90.fatbin",
            "driver/files/cubin-sm_90-cuda12.4.cubin",
            "spirv/atomics.spv",
            "field/zstd.fatbin",
        ] {
            bytes.extend(corpus_file(name));
        }
        let length = bytes.len() as u64;

        let files = |part_size| {
            let fixture = Fixture::new();
            let mut scanner = Scanner::new(fixture.context(), "input", Input::memory(&bytes));
            search_in_parts(&mut scanner, &bytes, divide(length, &[], part_size));
            scanner.inventory.run_deferred(&bytes);
            assemble::file(scanner).files
        };
        let expected = files(length);
        assert_eq!(expected[0].modules().len(), 3 + 4);
        for part_size in [7, 64, 500, 1000, 4096] {
            assert_eq!(files(part_size), expected, "parts of {part_size} bytes");
        }
    }
}
