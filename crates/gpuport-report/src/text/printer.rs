//! A writer that knows whether to colour.

use crate::text::escape;
use crate::text::style::{Colour, Style};
use std::io::{self, Write};

/// Where text goes. What is written with `write!` must be [escaped](escape::terminal) already.
pub(crate) struct Printer<'a> {
    out: &'a mut dyn Write,
    colour: Colour,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(out: &'a mut dyn Write, colour: Colour) -> Self {
        Self { out, colour }
    }

    pub(crate) fn colour(&self) -> Colour {
        self.colour
    }

    /// `text`, escaped and styled.
    pub(crate) fn paint(&self, style: Style, text: &str) -> String {
        let ansi = style.ansi(self.colour);
        format!("{ansi}{}{ansi:#}", escape::terminal(text))
    }

    /// Writes `text` as a line, escaped and styled.
    pub(crate) fn line(&mut self, style: Style, text: &str) -> io::Result<()> {
        let painted = self.paint(style, text);
        writeln!(self.out, "{painted}")
    }
}

impl Write for Printer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.out.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::written;

    fn bad_line(colour: Colour, text: &str) -> String {
        written(|out| Printer::new(out, colour).line(Style::Bad, text))
    }

    #[test]
    fn colour_is_written_only_when_it_is_on() {
        assert_eq!(bad_line(Colour::On, "no"), "\x1b[31mno\x1b[0m\n");
        assert_eq!(bad_line(Colour::Off, "no"), "no\n");
    }

    #[test]
    fn text_cannot_bring_its_own_colour() {
        assert_eq!(bad_line(Colour::Off, "\x1b[32m"), "\\u{1b}[32m\n");
    }
}
