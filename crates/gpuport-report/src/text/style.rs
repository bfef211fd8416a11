//! Colour and emphasis.

use anstyle::AnsiColor;
use gpuport::PackageStatus;

/// Whether text is coloured, with ANSI escape codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colour {
    /// Plain text.
    #[default]
    Off,
    /// For a terminal.
    On,
}

/// What a piece of text is to its reader, which decides how it looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Style {
    #[default]
    Plain,
    Heading,
    /// Labels and footnotes.
    Faint,
    Good,
    Bad,
    Doubtful,
}

impl Style {
    pub(crate) fn of_status(status: PackageStatus) -> Self {
        match status {
            PackageStatus::Ready => Self::Good,
            PackageStatus::Limited | PackageStatus::Broken => Self::Bad,
            _ => Self::Doubtful,
        }
    }

    pub(crate) fn ansi(self, colour: Colour) -> anstyle::Style {
        let plain = anstyle::Style::new();
        if colour == Colour::Off {
            return plain;
        }
        match self {
            Self::Plain => plain,
            Self::Heading => plain.bold(),
            Self::Faint => plain.dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Bad => AnsiColor::Red.on_default(),
            Self::Doubtful => AnsiColor::Yellow.on_default(),
        }
    }
}
