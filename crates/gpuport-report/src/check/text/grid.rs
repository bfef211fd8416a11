//! A table with any number of columns, whose first column labels the rows.

use crate::text::escape;
use crate::text::printer::Printer;
use crate::text::style::Style;
use std::io::{self, Write};

/// A wider table is continued below.
const WIDEST_LINE: usize = 100;

pub(super) struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub(super) fn new(style: Style, text: &str) -> Self {
        Self {
            text: escape::terminal(text).into_owned(),
            style,
        }
    }

    fn width(&self) -> usize {
        self.text.chars().count()
    }
}

/// Writes as many columns as fit a line, and then the rest in further tables.
pub(super) fn write(lines: &[Vec<Cell>], out: &mut Printer<'_>) -> io::Result<()> {
    let width_of = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].width() + 2)
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..lines[0].len()).map(width_of).collect();

    let mut start = 1;
    while start < widths.len() {
        let mut end = start + 1;
        while end < widths.len()
            && widths[0] + widths[start..=end].iter().sum::<usize>() <= WIDEST_LINE
        {
            end += 1;
        }

        writeln!(out)?;
        for line in lines {
            let mut text = String::new();
            for column in [0].into_iter().chain(start..end) {
                let cell = &line[column];
                text += &out.paint(cell.style, &cell.text);
                text += &" ".repeat(widths[column] - cell.width());
            }
            writeln!(out, "{}", text.trim_end())?;
        }
        start = end;
    }
    Ok(())
}
