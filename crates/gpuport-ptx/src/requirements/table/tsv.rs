//! Finds rows in the table's files, without reading the rest.

/// What follows the comments and the row of column names; nothing if that row is not `columns`.
pub(crate) fn body<'t>(mut file: &'t str, columns: &str) -> &'t str {
    while let Some((line, rest)) = file.split_once('\n') {
        if !line.starts_with('#') {
            return if line == columns { rest } else { "" };
        }
        file = rest;
    }
    ""
}

/// Each row of a body.
pub(crate) fn rows(body: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', body.as_bytes()).map(move |end| {
        let row = &body[start..end];
        start = end + 1;
        row
    })
}

/// The rows whose first column is `key`, without that column. `body` must be sorted by it.
pub(crate) fn rows_with_key<'t>(body: &'t str, key: &str) -> impl Iterator<Item = &'t str> {
    let rows = rows(&body[first_row_from(body, key)..]);
    rows.map_while(move |row| row.strip_prefix(key)?.strip_prefix('\t'))
}

/// The offset of the first row whose first column is not less than `key`, by binary search.
fn first_row_from(body: &str, key: &str) -> usize {
    let bytes = body.as_bytes();
    // Both are always the start of a row, or the end of the text.
    let mut low = 0;
    let mut high = bytes.len();
    while low < high {
        let middle = low.midpoint(high);
        let start = memchr::memrchr(b'\n', &bytes[..middle]).map_or(0, |at| at + 1);
        let row = &bytes[start..];
        let first_column = &row[..memchr::memchr(b'\t', row).unwrap_or(row.len())];
        if first_column < key.as_bytes() {
            low = memchr::memchr(b'\n', row).map_or(bytes.len(), |at| start + at + 1);
        } else {
            high = start;
        }
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(key: &str) -> Vec<&'static str> {
        rows_with_key("add\t1\nadd\t2\naddc\t3\nld\t4\n", key).collect()
    }

    #[test]
    fn the_body_follows_the_comments_and_the_column_names() {
        assert_eq!(
            body("# note\nname\tgate\nadd\t1\n", "name\tgate"),
            "add\t1\n"
        );
    }

    #[test]
    fn a_file_with_other_columns_has_no_rows() {
        assert_eq!(body("gate\tname\n1\tadd\n", "name\tgate"), "");
    }

    #[test]
    fn all_rows_of_a_key_are_found() {
        assert_eq!(rows("add"), ["1", "2"]);
        assert_eq!(rows("addc"), ["3"]);
        assert_eq!(rows("ld"), ["4"]);
    }

    #[test]
    fn a_missing_key_has_no_rows() {
        for key in ["", "a", "ad", "b", "zzz"] {
            assert!(rows(key).is_empty(), "{key}");
        }
    }
}
