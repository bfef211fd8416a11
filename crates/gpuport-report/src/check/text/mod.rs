//! `check` for people. It leads with the answer for each environment. Then come a table of
//! packages, the problems by cause, what was left out, and footnotes.

mod answers;
mod footnotes;
mod left_out;
pub(super) mod lists;
mod matrix;
mod names;
mod problems;

use crate::check::analysis::Analysis;
use crate::text::printer::Printer;
use answers::Detail;
use lists::Lists;
use std::io;

/// With more described devices than this, the answers alone say what each lacks.
const DEVICES_EXPLAINED: usize = 3;

pub(super) fn write(
    analysis: &Analysis<'_>,
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    if analysis.inputs.has_only_errors() {
        return Ok(());
    }

    let entries = analysis.environments.entries().iter();
    let described_devices = entries.filter(|entry| entry.device_file().is_some());
    if described_devices.count() > lists.most(DEVICES_EXPLAINED) {
        answers::write(analysis, Detail::WithNeeds, lists, out)?;
    } else {
        answers::write(analysis, Detail::Brief, lists, out)?;
        matrix::write(&analysis.results, lists, out)?;
        problems::write(&analysis.results, lists, out)?;
        left_out::write(&analysis.results, lists, out)?;
    }
    footnotes::write(analysis, lists, out)
}
