//! Text that is shaped like mail headers, as wheels and Debian packages use it.

/// Each value of the field `name`. The fields end at the first empty line.
pub(super) fn all<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let headers = text.lines().take_while(|line| !line.is_empty());
    headers.filter_map(move |line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

/// The first value of the field `name`, or an empty one.
pub(super) fn first<'a>(text: &'a str, name: &'a str) -> &'a str {
    all(text, name).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_matched_by_its_whole_name() {
        assert_eq!(first("Names: many\nName: one\r\n", "Name"), "one");
    }

    #[test]
    fn the_description_after_the_fields_is_not_searched() {
        let values: Vec<_> = all("Tag: a\nTag: b\n\nTag: c\n", "Tag").collect();
        assert_eq!(values, ["a", "b"]);
    }
}
