//! What every command is given besides its own arguments.

use crate::flags::global::GlobalOptions;
use crate::terminal;
use gpuport::settings::Settings;
use gpuport::{Catalog, Error, Reader};
use gpuport_report::{Colour, ErrorReport, Report, Status};
use std::io::{self, Write};
use std::path::Path;

pub(crate) struct Context {
    options: GlobalOptions,
    define_program: fn() -> clap::Command,
}

impl Context {
    pub(crate) fn new(options: GlobalOptions, define_program: fn() -> clap::Command) -> Self {
        Self {
            options,
            define_program,
        }
    }

    /// The definition of all commands and flags.
    pub(crate) fn program(&self) -> clap::Command {
        (self.define_program)()
    }

    pub(crate) fn reader(&self) -> Reader {
        self.options.reader()
    }

    /// The catalog that `--catalog` or the nearest settings name, or else the built-in one.
    pub(crate) fn catalog(&self) -> Result<&'static Catalog, ErrorReport> {
        self.catalog_with(&nearest_settings()?)
    }

    /// As [`Self::catalog`], for a command that has found its settings already.
    pub(crate) fn catalog_with(
        &self,
        settings: &Settings,
    ) -> Result<&'static Catalog, ErrorReport> {
        if let Some(path) = &self.options.catalog {
            return read_catalog(path);
        }
        match settings.catalog_file() {
            Ok(Some(path)) => read_catalog(&path),
            Ok(None) => Ok(Catalog::builtin()),
            Err(error) => Err(error_in_settings(settings, &error)),
        }
    }

    /// Prints a report's notes, and then its JSON or its text. Returns the status to exit with.
    pub(crate) fn print(&self, report: &dyn Report) -> Status {
        self.print_with(report, |out, colour| report.write_text(out, colour))
    }

    /// As [`Self::print`], in JSON whether or not `--json` was given.
    pub(crate) fn print_json(&self, report: &dyn Report) -> Status {
        self.print_with(report, |out, _| report.write_json(out))
    }

    /// As [`Self::print`], with another format in place of the text.
    pub(crate) fn print_with(
        &self,
        report: &dyn Report,
        write_text: impl FnOnce(&mut dyn Write, Colour) -> io::Result<()>,
    ) -> Status {
        for note in report.notes() {
            terminal::write_note(&note);
        }
        let writing = if self.options.json {
            terminal::write_output(|out, _| report.write_json(out))
        } else {
            terminal::write_output(write_text)
        };
        report.status().max(writing)
    }
}

pub(crate) fn named_or_nearest_settings(path: Option<&Path>) -> Result<Settings, ErrorReport> {
    match path {
        Some(path) => Ok(Settings::read(path)?),
        None => nearest_settings(),
    }
}

pub(crate) fn nearest_settings() -> Result<Settings, ErrorReport> {
    let folder = std::env::current_dir().unwrap_or_default();
    Ok(Settings::find(folder)?)
}

/// An error in a value of the settings, shown in its place.
pub(crate) fn error_in_settings(settings: &Settings, error: &Error) -> ErrorReport {
    ErrorReport::in_text(&settings.path().to_string_lossy(), settings.text(), error)
}

/// An error in reading or writing `path`.
pub(crate) fn error_at_path(path: &Path, error: impl std::fmt::Display) -> ErrorReport {
    ErrorReport::new(format!("{}: {error}", path.display()))
}

fn read_catalog(path: &Path) -> Result<&'static Catalog, ErrorReport> {
    let bytes = std::fs::read(path).map_err(|error| error_at_path(path, error))?;
    gpuport::read_catalog(&bytes).map_err(|error| {
        let text = gpuport::decode_text(&bytes);
        ErrorReport::in_text(&path.to_string_lossy(), &text, &error)
    })
}
