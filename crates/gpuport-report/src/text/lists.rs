//! Lists of things in words.

use crate::text::numbers::grouped;
use std::fmt::Display;

pub(crate) fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(separator)
}

/// `a, b and 7 more`
pub(crate) fn first_few<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = joined(items.by_ref().take(most), ", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {} more", grouped(more)),
    }
}

/// The value as text, or `absent`.
pub(crate) fn or_else(value: Option<impl Display>, absent: &str) -> String {
    match value {
        Some(value) => value.to_string(),
        None => absent.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rest_of_a_long_list_is_counted() {
        assert_eq!(first_few(1..=2, 2), "1, 2");
        assert_eq!(first_few(1..=9, 2), "1, 2 and 7 more");
    }
}
