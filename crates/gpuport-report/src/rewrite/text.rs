//! `prune` and `repair` for people.

use crate::note::Note;
use crate::rewrite::analysis::{Analysis, Command, removed_images, saved};
use crate::text::hardware::gpu_list;
use crate::text::lists::first_few;
use crate::text::numbers::{bytes, counted, grouped};
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::table::{Cell, Column, Table};
use gpuport::PackageStatus;
use gpuport::rewrite::{ChangedFile, Lowering, Obstacle, StatusChange};
use indexmap::IndexSet;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

const FILES_SHOWN: usize = 12;
const NAMES_SHOWN: usize = 3;
const OBSTACLES_SHOWN: usize = 8;

pub(super) fn write(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    if analysis.result.is_refused() {
        write_refusals(analysis, out)?;
        return write_obstacles(analysis, out);
    }

    write_headline(analysis, out)?;
    match analysis.command {
        Command::Prune => write_removals(analysis, out)?,
        Command::Repair => write_repairs(analysis, out)?,
    }
    writeln!(out)?;
    write_statuses(analysis, out)?;
    write_obstacles(analysis, out)
}

fn write_headline(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let result = analysis.result;
    let mut headline = match &result.output {
        Some(output) => format!("wrote {}: ", output.display()),
        None => "dry run, nothing written: ".into(),
    };
    headline += &match analysis.command {
        Command::Prune if result.files.is_empty() => "there is nothing to remove".into(),
        Command::Repair if result.files.is_empty() => "there is nothing to repair".into(),
        Command::Prune => {
            let images = counted(analysis.removed_images(), "image");
            format!("removed {images}, {} of GPU code", bytes(analysis.saved()))
        }
        Command::Repair => format!("repaired {}", counted(analysis.repairs().count(), "image")),
    };
    out.line(Style::Heading, &headline)
}

fn write_removals(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let result = analysis.result;
    if result.files.is_empty() {
        return Ok(());
    }

    let size = bytes(result.size_before);
    let sizes = if result.size_after < result.size_before {
        format!("The size goes from {size} to {}.", bytes(result.size_after))
    } else {
        format!(
            "The size stays {size}, but the freed part takes no disk space and compresses away."
        )
    };
    out.line(Style::Plain, &sizes)?;
    writeln!(out)?;

    let mut files: Vec<&ChangedFile> = result.files.iter().collect();
    files.sort_by_key(|file| Reverse(saved(file)));
    let mut table = Table::new([
        Column::right("code before"),
        Column::right("after"),
        Column::right("images removed"),
        Column::left("file"),
    ]);
    for file in files.iter().take(FILES_SHOWN) {
        let removed = grouped(removed_images(file));
        table.push([
            Cell::plain(bytes(file.code_size_before)),
            Cell::plain(bytes(file.code_size_after)),
            Cell::plain(format!("{removed} of {}", grouped(file.images_before))),
            Cell::plain(analysis.short_path(&file.path)),
        ]);
    }
    table.write(out)?;
    if files.len() > FILES_SHOWN {
        let more = counted(files.len() - FILES_SHOWN, "more file");
        out.line(Style::Faint, &format!("and {more}; --json lists them all"))?;
    }
    Ok(())
}

fn write_repairs(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let mut lowerings: BTreeMap<Lowering, usize> = BTreeMap::new();
    for lowering in analysis.repairs().filter_map(|repair| repair.lowering) {
        *lowerings.entry(lowering).or_default() += 1;
    }
    let recompressed = analysis.repairs().filter(|repair| repair.is_recompressed);
    let ungrouped = analysis.repairs().filter(|repair| repair.is_ungrouped);

    let mut table = Table::new([Column::right(""), Column::left("")]).indented(2);
    let mut add = |count: usize, what: &str| {
        if count > 0 {
            table.push([Cell::plain(grouped(count)), Cell::plain(what)]);
        }
    };
    for (Lowering { from, to, .. }, count) in lowerings {
        add(count, &format!("lowered from PTX {from} to {to}"));
    }
    add(recompressed.count(), "recompressed from zstd to LZ4");
    add(ungrouped.count(), "taken out of --concat groups");
    table.write(out)?;

    let files = &analysis.result.files;
    if files.iter().any(|file| file.path != analysis.input) {
        let paths = files.iter().map(|file| analysis.short_path(&file.path));
        out.line(
            Style::Plain,
            &format!("  in {}", first_few(paths, NAMES_SHOWN)),
        )?;
    }
    Ok(())
}

fn write_statuses(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let result = analysis.result;
    let mut table = Table::without_headings();
    for status in &result.statuses {
        let history = if status.before == status.after {
            "as before".into()
        } else {
            format!("was {}", status.before)
        };
        table.push([
            Cell::styled(Style::of_status(status.after), status.after.as_str()),
            Cell::plain(format!("{}; {history}", status.environment)),
        ]);
    }

    let mut lost = Vec::new();
    if !result.lost.is_empty() {
        lost.push(gpu_list(&result.lost));
    }
    if result.loses_later_gpus {
        lost.push("future GPUs".into());
    }
    if !lost.is_empty() {
        table.push([
            Cell::styled(Style::Bad, "lost"),
            Cell::plain(lost.join(", and ")),
        ]);
    }
    table.write(out)
}

fn write_refusals(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let verb = match analysis.command {
        Command::Prune => "pruned",
        Command::Repair => "repaired",
    };
    let headline = format!(
        "{} cannot be {verb}, so nothing was written",
        analysis.input
    );
    out.line(Style::Bad, &headline)?;

    for refusal in &analysis.result.refusals {
        writeln!(out)?;
        let code = refusal
            .code
            .map_or(String::new(), |code| format!(" [{code}]"));
        let reason = format!("{}: {}{code}", refusal.environment, refusal.message);
        out.line(Style::Plain, &reason)?;
        if refusal.files.iter().any(|path| *path != analysis.input) {
            let paths = refusal.files.iter().map(|path| analysis.short_path(path));
            out.line(
                Style::Plain,
                &format!("  in {}", first_few(paths, NAMES_SHOWN)),
            )?;
        }
    }
    Ok(())
}

fn write_obstacles(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let by_message = analysis.obstacles();
    if by_message.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    let heading = if analysis.result.is_refused() {
        "Could not be repaired:"
    } else {
        "Could not be repaired, and not known to be needed:"
    };
    out.line(Style::Plain, heading)?;

    for (message, obstacles) in by_message.iter().take(OBSTACLES_SHOWN) {
        let paths = obstacles.iter().map(|each| analysis.short_path(&each.path));
        let paths = first_few(paths.collect::<IndexSet<_>>(), NAMES_SHOWN);
        let modules = counted(obstacles.len(), "module");
        out.line(Style::Plain, &format!("  {modules} in {paths}: {message}"))?;
        if let Some(advice) = advice_on_room(obstacles) {
            out.line(Style::Plain, &format!("    {advice}"))?;
        }
    }
    if by_message.len() > OBSTACLES_SHOWN {
        out.line(Style::Faint, "  and more; --json lists them all")?;
    }
    Ok(())
}

fn advice_on_room(obstacles: &[&Obstacle]) -> Option<String> {
    let most = obstacles
        .iter()
        .filter_map(|each| each.missing_room)
        .max()?;
    Some(format!(
        "it needs up to {} more; `gpuport prune` makes room, if there is code for other GPUs",
        bytes(most)
    ))
}

pub(super) fn notes(analysis: &Analysis<'_>) -> Vec<Note> {
    let result = analysis.result;
    let mut notes = Vec::new();
    if !result.skipped.is_empty() {
        let paths = result.skipped.iter().map(|path| analysis.short_path(path));
        notes.push(Note::warning(&format!(
            "not changed, being in an archive or behind a link that is copied as it is: {}",
            first_few(paths, NAMES_SHOWN)
        )));
    }
    if !result.is_refused() {
        notes.extend(
            result
                .statuses
                .iter()
                .filter_map(|each| note_on(each, analysis.command)),
        );
    }
    notes
}

fn note_on(status: &StatusChange, command: Command) -> Option<Note> {
    let environment = &status.environment;
    match status.after {
        PackageStatus::Ready if command == Command::Repair && environment.driver().is_none() => {
            Some(Note::new(&format!(
                "no driver is named for {environment}, so any will do; name yours with --driver"
            )))
        }
        PackageStatus::Ready => None,
        PackageStatus::NotApplicable => Some(Note::new(&format!(
            "there is no GPU code of the kind that {environment} runs"
        ))),
        other => Some(Note::warning(&format!(
            "the status on {environment} is {other}; `gpuport check` says why"
        ))),
    }
}
