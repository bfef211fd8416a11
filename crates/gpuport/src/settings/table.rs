//! The table of settings in a TOML document, with errors that point into the text.

use gpuport_core::{Error, ErrorKind};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Where in a document the settings are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Layout {
    /// At the top, as in `gpuport.toml`.
    #[default]
    TopLevel,
    /// Under `[tool.gpuport]`, as in `pyproject.toml`.
    ToolTable,
}

/// A key with its value.
pub(super) struct Setting<'a> {
    key: Spanned<std::borrow::Cow<'a, str>>,
    value: Spanned<DeValue<'a>>,
    document: &'a str,
}

/// A string or a number, and where its first character is in the document.
pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    offset: usize,
}

/// The settings of `document`; `None` if it has no table for them.
pub(super) fn parse(document: &str, layout: Layout) -> Result<Option<Vec<Setting<'_>>>, Error> {
    let root = DeTable::parse(document).map_err(syntax_error)?.into_inner();
    let table = match layout {
        Layout::TopLevel => Some(root),
        Layout::ToolTable => subtable(root, "tool").and_then(|tool| subtable(tool, "gpuport")),
    };
    let Some(table) = table else {
        return Ok(None);
    };

    let settings = table.into_iter().map(|(key, value)| Setting {
        key,
        value,
        document,
    });
    Ok(Some(settings.collect()))
}

fn subtable<'a>(mut table: DeTable<'a>, key: &str) -> Option<DeTable<'a>> {
    match table.remove(key)?.into_inner() {
        DeValue::Table(subtable) => Some(subtable),
        _ => None,
    }
}

fn syntax_error(error: toml::de::Error) -> Error {
    let offset = error.span().map_or(0, |span| span.start);
    Error::new(ErrorKind::Syntax, error.message()).at(offset as u64)
}

fn invalid(message: impl Into<String>, offset: usize) -> Error {
    Error::new(ErrorKind::InvalidValue, message).at(offset as u64)
}

impl Setting<'_> {
    /// The key as it is written.
    pub(super) fn key(&self) -> &str {
        self.key.get_ref()
    }

    pub(super) fn error_at_key(&self, message: impl Into<String>) -> Error {
        invalid(message, self.key.span().start)
    }

    pub(super) fn error_at_value(&self, message: impl Into<String>) -> Error {
        invalid(message, self.value.span().start)
    }

    pub(super) fn boolean(&self) -> Result<bool, Error> {
        let value = self.value.get_ref().as_bool();
        value.ok_or_else(|| self.error_at_value("expected true or false"))
    }

    pub(super) fn string(&self) -> Result<&str, Error> {
        let value = self.value.get_ref().as_str();
        value.ok_or_else(|| self.error_at_value("expected text in quotes"))
    }

    /// The keys and values of a table, in the order in which they are written.
    pub(super) fn entries(&self) -> Result<Vec<Self>, Error> {
        let Some(table) = self.value.get_ref().as_table() else {
            return Err(self.error_at_value("expected a table"));
        };
        let mut entries = Vec::new();
        for (key, value) in table {
            entries.push(Self {
                key: key.clone(),
                value: value.clone(),
                document: self.document,
            });
        }
        entries.sort_by_key(|entry| entry.key.span().start);
        Ok(entries)
    }

    /// The value, or each item if it is a list.
    pub(super) fn words(&self) -> Result<Vec<Word<'_>>, Error> {
        match self.value.get_ref().as_array() {
            Some(items) => items.iter().map(|item| self.word(item)).collect(),
            None => Ok(vec![self.word(&self.value)?]),
        }
    }

    /// Parses each of the [words](Self::words).
    pub(super) fn parse_each<T>(
        &self,
        parse: impl Fn(&str) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut values = Vec::new();
        for word in self.words()? {
            values.push(parse(word.text).map_err(|error| error.at(word.offset as u64))?);
        }
        Ok(values)
    }

    fn word<'a>(&'a self, item: &'a Spanned<DeValue<'_>>) -> Result<Word<'a>, Error> {
        let span = item.span();
        match item.get_ref() {
            DeValue::String(text) => Ok(Word {
                text,
                offset: span.start + '"'.len_utf8(),
            }),
            // A number is taken as it is written, so that `580.10` keeps its zero.
            DeValue::Integer(_) | DeValue::Float(_) => Ok(Word {
                offset: span.start,
                text: &self.document[span],
            }),
            _ => Err(invalid("expected text or a number", span.start)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only_setting(document: &str) -> Setting<'_> {
        let settings = parse(document, Layout::TopLevel).unwrap();
        settings.unwrap().remove(0)
    }

    #[test]
    fn a_number_is_taken_as_written() {
        let setting = only_setting("min-driver = 580.10");
        assert_eq!(setting.words().unwrap()[0].text, "580.10");
    }

    #[test]
    fn an_error_points_at_the_item_of_a_list() {
        let document = r#"max-size = ["1MB", "much"]"#;
        let setting = only_setting(document);
        let error = setting.parse_each(crate::parse_size).unwrap_err();
        assert_eq!(error.offset(), document.find("much").map(|at| at as u64));
    }

    #[test]
    fn a_table_keeps_its_written_order() {
        let entries = only_setting("[arch-for]\nz = 1\na = 2").entries().unwrap();
        let keys: Vec<&str> = entries.iter().map(Setting::key).collect();
        assert_eq!(keys, ["z", "a"]);
    }

    #[test]
    fn a_project_may_have_no_table() {
        let settings = parse("[tool.ruff]\nline-length = 80", Layout::ToolTable);
        assert!(settings.unwrap().is_none());
    }
}
