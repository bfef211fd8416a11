//! Rows of cells under named columns: the form in which every fact reaches the catalog.
//!
//! A data file is text with tabs between its cells. Lines that start with `#` are comments, the
//! first other line names the columns, and `-` is an empty cell.

use crate::error::{Error, ErrorKind};
use crate::words::split_at_byte;
use std::fmt::Display;
use std::str::FromStr;

const EMPTY_CELL: &str = "-";

/// Where a row or a cell was written, for an error to point at.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    /// A line of a built-in data file, from 1.
    Line { file: &'static str, number: usize },
    /// A byte offset in a user's catalog file.
    #[cfg(feature = "catalog-files")]
    Offset(usize),
}

impl Place {
    pub(crate) fn error(self, message: impl Display) -> Error {
        let error = Error::new(ErrorKind::InvalidValue, message.to_string());
        match self {
            Self::Line { file, number } => error.within(format_args!("{file}, line {number}")),
            #[cfg(feature = "catalog-files")]
            Self::Offset(offset) => error.at(offset as u64),
        }
    }
}

/// A cell that is not empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub(crate) column: &'static str,
    pub(crate) text: &'static str,
    pub(crate) place: Place,
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) cells: Vec<Cell>,
    pub(crate) place: Place,
}

impl Row {
    /// The text in a column, unless it is empty.
    pub(crate) fn optional_text(&self, column: &str) -> Option<&'static str> {
        self.cell(column).map(|cell| cell.text)
    }

    /// The text in a column that must be filled.
    pub(crate) fn text(&self, column: &str) -> Result<&'static str, Error> {
        self.optional_text(column)
            .ok_or_else(|| self.missing(column))
    }

    /// The value in a column, unless it is empty.
    pub(crate) fn optional<T: FromStr<Err: Display>>(
        &self,
        column: &str,
    ) -> Result<Option<T>, Error> {
        self.optional_with(column, str::parse)
    }

    /// The value in a column that must be filled.
    pub(crate) fn required<T: FromStr<Err: Display>>(&self, column: &str) -> Result<T, Error> {
        self.required_with(column, str::parse)
    }

    /// As [`optional`](Self::optional), with a parser of the caller's.
    pub(crate) fn optional_with<T, E: Display>(
        &self,
        column: &str,
        parse: impl FnOnce(&'static str) -> Result<T, E>,
    ) -> Result<Option<T>, Error> {
        let Some(cell) = self.cell(column) else {
            return Ok(None);
        };
        match parse(cell.text) {
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(cell.place.error(format_args!("{column}: {error}"))),
        }
    }

    /// As [`required`](Self::required), with a parser of the caller's.
    pub(crate) fn required_with<T, E: Display>(
        &self,
        column: &str,
        parse: impl FnOnce(&'static str) -> Result<T, E>,
    ) -> Result<T, Error> {
        self.optional_with(column, parse)?
            .ok_or_else(|| self.missing(column))
    }

    fn cell(&self, column: &str) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.column == column)
    }

    fn missing(&self, column: &str) -> Error {
        self.place.error(format_args!("`{column}` is missing"))
    }
}

/// A data file that is compiled into the crate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DataFile {
    pub(crate) name: &'static str,
    pub(crate) text: &'static str,
}

/// The [`DataFile`] of this name in the crate's `data` folder.
macro_rules! data_file {
    ($name:literal) => {
        $crate::catalog::table::DataFile {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/", $name)),
        }
    };
}
pub(crate) use data_file;

impl DataFile {
    /// The names of its columns.
    pub(crate) fn columns(self) -> Vec<&'static str> {
        let header = self.text.lines().find(|line| !line.starts_with('#'));
        split_at_byte(header.unwrap_or_default(), b'\t').collect()
    }

    /// Its rows. It is an error if one has more or fewer cells than there are columns.
    pub(crate) fn rows(self) -> Result<Vec<Row>, Error> {
        self.each_row().collect()
    }

    /// As [`rows`](Self::rows), one at a time, so that each row's memory serves for the next.
    pub(crate) fn each_row(self) -> impl Iterator<Item = Result<Row, Error>> {
        let lines = (1..).zip(self.text.lines());
        let mut lines = lines.filter(|(_, line)| !line.starts_with('#'));
        let (_, header) = lines.next().unwrap_or_default();
        let columns: Vec<_> = split_at_byte(header, b'\t').collect();

        lines.map(move |(number, line)| {
            let place = Place::Line {
                file: self.name,
                number,
            };
            split_row(line, &columns, place)
        })
    }

    /// The row that has `key` in its first column.
    pub(crate) fn row(self, key: &str) -> Option<Result<Row, Error>> {
        let has_key = |line: &str| line.split_once('\t').is_some_and(|(first, _)| first == key);
        let lines = (1..).zip(self.text.lines());
        let mut body = lines.filter(|(_, line)| !line.starts_with('#')).skip(1);
        let (number, line) = body.find(|(_, line)| has_key(line))?;

        let place = Place::Line {
            file: self.name,
            number,
        };
        Some(split_row(line, &self.columns(), place))
    }
}

fn split_row(line: &'static str, columns: &[&'static str], place: Place) -> Result<Row, Error> {
    let mut texts = split_at_byte(line, b'\t');
    let mut cells = Vec::with_capacity(columns.len());
    for &column in columns {
        match texts.next() {
            Some(EMPTY_CELL) => {}
            Some(text) => cells.push(Cell {
                column,
                text,
                place,
            }),
            None => return Err(place.error(format_args!("there is no cell for `{column}`"))),
        }
    }
    if texts.next().is_some() {
        return Err(place.error("there are more cells than columns"));
    }
    Ok(Row { cells, place })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &'static str) -> Result<Vec<Row>, Error> {
        DataFile {
            name: "k.tsv",
            text,
        }
        .rows()
    }

    #[test]
    fn cells_are_found_by_their_column() {
        let rows = rows("# A comment.\nname\tsize\nsmall\t-\nlarge\t9\n").unwrap();
        assert_eq!(rows[0].text("name"), Ok("small"));
        assert_eq!(rows[0].optional::<u8>("size"), Ok(None));
        assert_eq!(rows[1].required::<u8>("size"), Ok(9));
    }

    #[test]
    fn a_row_of_the_wrong_length_is_an_error_that_names_its_line() {
        let short = rows("name\tsize\nsmall\n").unwrap_err();
        assert_eq!(
            short.message(),
            "k.tsv, line 2: there is no cell for `size`"
        );

        let long = rows("name\nsmall\nlarge\t9\n").unwrap_err();
        assert_eq!(
            long.message(),
            "k.tsv, line 3: there are more cells than columns"
        );
    }

    #[test]
    fn a_required_cell_must_be_filled() {
        let rows = rows("name\tsize\nsmall\t-\n").unwrap();
        let error = rows[0].required::<u8>("size").unwrap_err();
        assert_eq!(error.message(), "k.tsv, line 2: `size` is missing");
    }
}
