//! `check` for people: what goes wrong, a line for each environment, and then footnotes.

mod explanation;
mod footnotes;
mod summary;
mod tally;

use crate::check::analysis::Analysis;
use crate::text::printer::Printer;
use std::io;
use summary::Detail;

/// With more described devices than this, the summary alone says what each lacks.
const DEVICES_EXPLAINED: usize = 3;

pub(super) fn write(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    if analysis.inputs.has_only_errors() {
        return Ok(());
    }

    let entries = analysis.environments.entries().iter();
    let described_devices = entries.filter(|entry| entry.device_file().is_some());
    if described_devices.count() > DEVICES_EXPLAINED {
        summary::write(analysis, Detail::WithNeeds, out)?;
    } else {
        explanation::write(&analysis.results, out)?;
        summary::write(analysis, Detail::Brief, out)?;
    }
    footnotes::write(analysis, out)
}
