//! Text in aligned columns.

use crate::text::escape;
use crate::text::printer::Printer;
use crate::text::style::Style;
use std::io::{self, Write};

const BETWEEN_COLUMNS: &str = "  ";

#[derive(Clone, Copy)]
enum Align {
    Left,
    Right,
}

#[derive(Clone, Copy)]
pub(crate) struct Column {
    heading: &'static str,
    align: Align,
}

impl Column {
    pub(crate) const fn left(heading: &'static str) -> Self {
        Self {
            heading,
            align: Align::Left,
        }
    }

    pub(crate) const fn right(heading: &'static str) -> Self {
        Self {
            heading,
            align: Align::Right,
        }
    }
}

/// Text in one style. It is escaped on the way in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub(crate) fn plain(text: impl AsRef<str>) -> Self {
        Self::styled(Style::Plain, text)
    }

    pub(crate) fn styled(style: Style, text: impl AsRef<str>) -> Self {
        let text = escape::terminal(text.as_ref()).into_owned();
        Self { text, style }
    }

    fn width(&self) -> usize {
        self.text.chars().count()
    }
}

/// A table of `N` columns, each as wide as its widest cell.
pub(crate) struct Table<const N: usize> {
    columns: [Column; N],
    rows: Vec<[Cell; N]>,
    indent: usize,
}

impl<const N: usize> Table<N> {
    pub(crate) fn new(columns: [Column; N]) -> Self {
        Self {
            columns,
            rows: Vec::new(),
            indent: 0,
        }
    }

    pub(crate) fn without_headings() -> Self {
        Self::new([Column::left(""); N])
    }

    pub(crate) fn indented(self, indent: usize) -> Self {
        Self { indent, ..self }
    }

    pub(crate) fn push(&mut self, row: [Cell; N]) {
        self.rows.push(row);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn write(&self, out: &mut Printer<'_>) -> io::Result<()> {
        let headings = self.headings();
        let all_rows = || headings.iter().chain(&self.rows);

        let mut widths = [0; N];
        for row in all_rows() {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.width().max(*width);
            }
        }

        for row in all_rows() {
            let line = self.lay_out(row, &widths, out);
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }

    fn headings(&self) -> Option<[Cell; N]> {
        if self.columns.iter().all(|column| column.heading.is_empty()) {
            return None;
        }
        let heading = |column: Column| Cell::styled(Style::Faint, column.heading);
        Some(self.columns.map(heading))
    }

    fn lay_out(&self, row: &[Cell; N], widths: &[usize; N], printer: &Printer<'_>) -> String {
        let mut line = " ".repeat(self.indent);
        for (index, cell) in row.iter().enumerate() {
            let text = printer.paint(cell.style, &cell.text);
            let padding = " ".repeat(widths[index] - cell.width());
            match self.columns[index].align {
                Align::Left => line.extend([text, padding]),
                Align::Right => line.extend([padding, text]),
            }
            line.push_str(BETWEEN_COLUMNS);
        }
        line
    }
}

impl Table<2> {
    /// Adds a value under a label, unless the value is empty.
    pub(crate) fn push_labelled(&mut self, label: &str, value: impl AsRef<str>) {
        if !value.as_ref().is_empty() {
            self.push([Cell::styled(Style::Faint, label), Cell::plain(value)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::written;
    use crate::text::style::Colour;

    fn text<const N: usize>(table: &Table<N>, colour: Colour) -> String {
        written(|out| table.write(&mut Printer::new(out, colour)))
    }

    #[test]
    fn columns_align_to_their_own_side() {
        let mut table = Table::new([Column::right("Size"), Column::left("Name")]);
        table.push([Cell::plain("1"), Cell::plain("é")]);
        assert_eq!(text(&table, Colour::Off), "Size  Name\n   1  é\n");
    }

    #[test]
    fn colour_takes_no_room() {
        let mut table = Table::without_headings();
        table.push([Cell::styled(Style::Bad, "no"), Cell::plain("a")]);
        table.push([Cell::plain("yes"), Cell::plain("b")]);
        assert_eq!(text(&table, Colour::On), "\x1b[31mno\x1b[0m   a\nyes  b\n");
    }

    #[test]
    fn a_label_without_a_value_is_left_out() {
        let mut table = Table::without_headings().indented(2);
        table.push_labelled("Host", "");
        table.push_labelled("GPU", "sm_90");
        assert_eq!(text(&table, Colour::Off), "  GPU  sm_90\n");
    }
}
