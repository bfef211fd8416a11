//! A user's additions to the catalog, in TOML.
//!
//! Each entry becomes a row of the built-in table of the same kind, and its keys are that table's
//! columns. So both are interpreted and validated by the same code.

use super::facts::Catalog;
use super::table::{Cell, Place, Row};
use super::tables::{Table, Tables};
use crate::error::{Error, ErrorKind};
use crate::model::target::Target;
use crate::model::version::CudaVersion;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The source of an entry that names none.
const DEFAULT_SOURCE: &str = "catalog-file";

const KINDS: &str = "nvidia-gpu, amd-gpu, product, cuda-release, driver-floor, shared-memory, \
                     selective-library, optional-package, unused-file, source";

type Value<'a> = Spanned<DeValue<'a>>;

impl Catalog {
    /// The built-in catalog with the additions in a catalog file. An error's offset is into `text`.
    ///
    /// The result is never freed, so that a [`Gpu`](crate::Gpu) can be copied freely. Read a file
    /// once, and keep the catalog.
    ///
    /// ```
    /// use gpuport_core::Catalog;
    ///
    /// let catalog = Catalog::with_additions(
    ///     r#"
    ///     [[product]]
    ///     names = "Lab Card"
    ///     chip = "sm_89"
    ///     "#,
    /// )?;
    /// assert_eq!(catalog.gpu("lab card")?.generation(), Some("Ada"));
    /// # Ok::<(), gpuport_core::Error>(())
    /// ```
    pub fn with_additions(text: &str) -> Result<&'static Self, Error> {
        let document = DeTable::parse(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            Error::new(ErrorKind::Syntax, error.message()).at(offset as u64)
        })?;

        let mut tables = Tables::builtin();
        for (key, value) in document.get_ref() {
            let kind = key.get_ref().replace('_', "-");
            if kind == "date" {
                tables.date = cell_text(value, text)?.leak();
                continue;
            }

            let Some(mut destination) = Destination::of(&kind, &mut tables) else {
                let kind = kind.escape_debug();
                return Err(place_of(key).error(format_args!("`{kind}` is not one of: {KINDS}")));
            };
            for entry in entries(value) {
                let row = row_of(entry, destination.table, text)?;
                destination.insert(row)?;
            }
        }
        Ok(Box::leak(Box::new(Self::from_tables(&tables)?)))
    }
}

/// The table that entries of one kind go to.
struct Destination<'a> {
    table: &'a mut Table,
    /// The column that tells which row an entry is about.
    key: &'static str,
    /// False where the rules ask for rows by name, so that a new name can only be a mistake.
    takes_new_rows: bool,
}

impl<'a> Destination<'a> {
    fn of(kind: &str, tables: &'a mut Tables) -> Option<Self> {
        let keyed = |table, key| Self {
            table,
            key,
            takes_new_rows: true,
        };
        Some(match kind {
            "nvidia-gpu" => keyed(&mut tables.nvidia_gpus, "chip"),
            "amd-gpu" => keyed(&mut tables.amd_gpus, "chip"),
            "product" => keyed(&mut tables.products, "names"),
            "cuda-release" => keyed(&mut tables.cuda_releases, "toolkit"),
            "shared-memory" => keyed(&mut tables.shared_memory, "chip"),
            "selective-library" => keyed(&mut tables.selective_libraries, "glob"),
            "optional-package" => keyed(&mut tables.optional_packages, "package"),
            "unused-file" => keyed(&mut tables.unused_files, "glob"),
            "source" => keyed(&mut tables.sources, "id"),
            "driver-floor" => Self {
                takes_new_rows: false,
                ..keyed(&mut tables.driver_floors, "name")
            },
            _ => return None,
        })
    }

    /// Adds the row, or lays it over the one that has the same key.
    fn insert(&mut self, mut row: Row) -> Result<(), Error> {
        let key = row.text(self.key)?;
        if row.optional_text("source").is_none() {
            row.cells.push(Cell {
                column: "source",
                text: DEFAULT_SOURCE,
                place: row.place,
            });
        }

        let has_same_key = |known: &&mut Row| {
            known
                .optional_text(self.key)
                .is_some_and(|known| is_same_key(known, key))
        };
        let rows = self.table.rows_mut()?;
        match rows.iter_mut().find(has_same_key) {
            Some(known) => {
                // The first cell of a column counts, so the entry's cells hide the old ones. The
                // old sources go, since they no longer vouch for the row.
                let kept = known
                    .cells
                    .iter()
                    .filter(|cell| !cell.column.ends_with("source"));
                row.cells.extend(kept);
                *known = row;
            }
            None if self.takes_new_rows => rows.push(row),
            None => {
                let names: Vec<_> = rows
                    .iter()
                    .filter_map(|row| row.optional_text(self.key))
                    .collect();
                let expected = format!("one of: {}", names.join(", "));
                return Err(row.place.error(Error::invalid_value(key, &expected)));
            }
        }
        Ok(())
    }
}

/// Chips and versions have several spellings: `sm_90` is `9.0`, and `13` is `13.0`.
fn is_same_key(known: &str, given: &str) -> bool {
    if let Ok(version) = known.parse::<CudaVersion>() {
        given.parse() == Ok(version)
    } else if let Ok(chip) = known.parse::<Target>() {
        given.parse() == Ok(chip)
    } else {
        known == given
    }
}

fn place_of<T>(item: &Spanned<T>) -> Place {
    Place::Offset(item.span().start)
}

/// The entries of `[[product]]`, or the single one of `[product]`.
fn entries<'a, 'v>(value: &'a Value<'v>) -> &'a [Value<'v>] {
    match value.get_ref() {
        DeValue::Array(entries) => entries,
        _ => std::slice::from_ref(value),
    }
}

fn row_of(entry: &Value<'_>, table: &Table, text: &str) -> Result<Row, Error> {
    let place = place_of(entry);
    let Some(fields) = entry.get_ref().as_table() else {
        return Err(place.error("expected an entry with keys, as after [[product]]"));
    };

    let columns = table.file.columns();
    let mut cells = Vec::new();
    for (key, value) in fields {
        let name = key.get_ref().replace('_', "-");
        let Some(&column) = columns.iter().find(|&&column| column == name) else {
            let expected = format!("one of the keys: {}", columns.join(", "));
            return Err(place_of(key).error(Error::invalid_value(&name, &expected)));
        };
        cells.push(Cell {
            column,
            text: cell_text(value, text)?.leak(),
            place: place_of(value),
        });
    }
    Ok(Row { cells, place })
}

/// A value as a data file would have it. Numbers are taken as written, so that `13.10` keeps its
/// zero.
fn cell_text(value: &Value<'_>, text: &str) -> Result<String, Error> {
    match value.get_ref() {
        DeValue::String(string) => Ok(string.to_string()),
        DeValue::Array(items) => {
            let items = items.iter().map(|item| cell_text(item, text));
            Ok(items.collect::<Result<Vec<_>, _>>()?.join(", "))
        }
        DeValue::Table(_) => Err(place_of(value).error("expected text, a number or a list")),
        _ => Ok(text[value.span()].to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{codes, fat_binary, judge_file, library, ptx};
    use crate::{Environment, Outcome, ReasonCode};

    const NEXT_GENERATION: &str = r#"
        date = "2028-01"

        [[nvidia-gpu]]
        chip = "sm_130"
        generation = "Next"
        first-driver = 700
        first_ptx = 10.10

        [[product]]
        names = ["N100", "N200"]
        chip = 13.0

        [[cuda-release]]
        toolkit = 14.0
        ptx = 10.10
        linux-driver = "700.10"
    "#;

    fn on(catalog: &'static Catalog, gpu: &str, driver: &str) -> Environment {
        Environment::from(catalog.gpu(gpu).unwrap()).with_driver(catalog.driver(driver).unwrap())
    }

    /// The message of the error, and the text that it points at.
    fn refusal(text: &str) -> (String, &str) {
        let error = Catalog::with_additions(text).unwrap_err();
        let offset = error.offset().unwrap_or(0) as usize;
        (error.message().to_owned(), &text[offset..])
    }

    #[test]
    fn an_added_gpu_and_driver_are_judged() {
        let catalog = Catalog::with_additions(NEXT_GENERATION).unwrap();
        let file = || library("k", [fat_binary([ptx("sm_130", "10.10")])]);
        assert_eq!(catalog.date(), "2028-01");

        let new_driver = judge_file(file(), &on(catalog, "NVIDIA N200 96GB", "cuda14.0"));
        assert_eq!(new_driver.outcome(), Outcome::Loads);
        assert_eq!(new_driver.min_driver().unwrap().to_string(), "700.10");
        assert!(new_driver.inferred()[0].contains("your catalog file"));

        let old_driver = judge_file(file(), &on(catalog, "n100", "580"));
        assert_eq!(codes(&old_driver), [ReasonCode::DriverLacksGpu]);
    }

    #[test]
    fn the_built_in_catalog_is_left_alone() {
        Catalog::with_additions(NEXT_GENERATION).unwrap();
        assert!(Catalog::builtin().gpu("N100").is_err());
    }

    #[test]
    fn an_entry_for_a_known_gpu_changes_only_what_it_states() {
        let catalog =
            Catalog::with_additions("[nvidia-gpu]\nchip = 7.5\nlast-driver = 620").unwrap();
        let t4 = catalog.gpu("t4").unwrap();
        assert_eq!(t4.generation(), Some("Turing"));
        assert!(t4.is_dropped_by(catalog.driver("700").unwrap()));
        assert_eq!(catalog.gpus().count(), Catalog::builtin().gpus().count());
    }

    #[test]
    fn an_error_points_at_the_mistake() {
        let (message, place) = refusal("[[nvidia-gpu]]\nchip = 'sm_75'\nlast-driver = 12.4");
        assert!(
            message.starts_with("last-driver: `12.4` is not"),
            "{message}"
        );
        assert_eq!(place, "12.4");

        let (message, place) = refusal("[[product]]\nname = 'N100'");
        assert!(message.contains("names"), "{message}");
        assert_eq!(place, "name = 'N100'");
    }

    #[test]
    fn entries_that_make_no_sense_are_refused() {
        let cases = [
            ("[[gpu]]", "nvidia-gpu"),
            ("[[nvidia-gpu]]\nchip = 'sm_130'", "`generation` is missing"),
            (
                "[[product]]\nnames = 'N100'\nchip = 'sm_130'",
                "no GPU with",
            ),
            ("[[driver-floor]]\nname = 'zsdt'\ndriver = 550", "zstd"),
            (
                "[[cuda-release]]\ntoolkit = 14\nptx = 9.9\nlinux-driver = 500",
                "older",
            ),
            (
                "[[product]]\nnames = 'X'\nchip = 'sm_90'\nsource = 'me'",
                "id of a source",
            ),
        ];
        for (text, expected) in cases {
            let (message, _) = refusal(text);
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
