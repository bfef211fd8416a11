//! `check` for people. It leads with the answer for each environment. Then come a table of
//! packages, the problems by cause, the cost of JIT, stubs, what was left out, and footnotes.

mod answers;
mod first_start;
mod footnotes;
mod grid;
mod groups;
mod left_out;
pub(super) mod lists;
mod matrix;
mod names;
mod problems;
mod shaders;
mod stubs;

use crate::check::analysis::Analysis;
use crate::text::printer::Printer;
use crate::text::style::Style;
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

    let entries = analysis.environments.entries();
    let described_devices = entries.iter().filter(|entry| entry.device_file().is_some());
    let has_gpu = entries
        .iter()
        .any(|entry| entry.environment().gpu().is_some());
    if !has_gpu && described_devices.count() > lists.most(DEVICES_EXPLAINED) {
        answers::write(analysis, Detail::WithNeeds, lists, out)?;
        out.line(Style::Faint, "--all explains each device's problems.")?;
    } else {
        answers::write(analysis, Detail::Brief, lists, out)?;
        matrix::write(&analysis.results, lists, out)?;
        problems::write(&analysis.results, lists, out)?;
        shaders::write_enabling(&analysis.results, lists, out)?;
        first_start::write(&analysis.results, lists, out)?;
        stubs::write(&analysis.results, lists, out)?;
        left_out::write(&analysis.results, lists, out)?;
    }
    footnotes::write(analysis, lists, out)
}
