//! Makes text from an input harmless. File and kernel names are chosen by whoever made the input.

use std::borrow::Cow;

/// Text that cannot steer a terminal, reorder a line, or be taken as a command by a CI runner.
///
/// Escaping twice changes nothing more.
pub(crate) fn terminal(text: &str) -> Cow<'_, str> {
    // GitHub Actions obeys a line that starts with `::`, and `##[` anywhere; Azure obeys `##vso[`.
    let starts_like_command = text.trim_start().starts_with("::");
    if !starts_like_command && !text.contains("##") && !text.contains(is_control) {
        return Cow::Borrowed(text);
    }

    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_control(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped = escaped.replace("##[", r"#\#[");
    escaped = escaped.replace("##vso[", r"#\#vso[");
    if starts_like_command {
        escaped = escaped.replacen("::", r"\::", 1);
    }
    Cow::Owned(escaped)
}

/// Also Unicode's line separators, and the marks that change the direction of writing.
fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// As [`terminal`], cut to `most` characters of the original.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", terminal(&text[..end])),
        None => terminal(text).into_owned(),
    }
}

/// Text with nothing left that Markdown, or the HTML in it, would act on.
pub(crate) fn markdown(text: &str) -> String {
    const PUNCTUATION: &str = r"\`*_[]()|#!~@:$";

    let mut escaped = String::new();
    for character in terminal(text).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ if PUNCTUATION.contains(character) => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// One line of the message of a GitHub annotation.
pub(crate) fn annotation_line(text: &str) -> String {
    terminal(text).replace('%', "%25")
}

/// The value of a property of a GitHub annotation, such as its `file`.
pub(crate) fn annotation_property(text: &str) -> String {
    let line = annotation_line(text);
    line.replace(':', "%3A").replace(',', "%2C")
}

/// JSON with the same meaning, which cannot end the `<script>` element that holds it.
pub(crate) fn json_in_html(json: &str) -> String {
    json.replace('<', r"\u003c")
        .replace('>', r"\u003e")
        .replace('&', r"\u0026")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ordinary_name_is_not_copied() {
        assert!(matches!(terminal("ns::kernel<é>"), Cow::Borrowed(_)));
    }

    #[test]
    fn controls_and_direction_marks_are_spelled_out() {
        assert_eq!(terminal("a\n\x1b\u{202e}"), r"a\n\u{1b}\u{202e}");
    }

    #[test]
    fn commands_of_ci_runners_are_broken_up() {
        assert_eq!(terminal("  ::error::x"), r"  \::error::x");
        assert_eq!(terminal("a ##[error]"), r"a #\#[error]");
        assert_eq!(terminal("##vso[task]"), r"#\#vso[task]");
    }

    #[test]
    fn escaping_twice_changes_nothing_more() {
        let once = terminal("::a\n###[b");
        assert_eq!(terminal(&once), once);
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shortened("ééé", 2), "éé…");
        assert_eq!(shortened("éé", 2), "éé");
    }

    #[test]
    fn markdown_has_no_link_cell_or_tag() {
        assert_eq!(markdown("<b>|[a](b)"), r"&lt;b&gt;\|\[a\]\(b\)");
    }

    #[test]
    fn a_property_cannot_start_another() {
        assert_eq!(annotation_property("a,b:5%"), "a%2Cb%3A5%25");
    }

    #[test]
    fn json_in_html_has_no_tag_and_keeps_its_meaning() {
        let escaped = json_in_html(r#""</script>""#);
        assert!(!escaped.contains('<'));
        let value: String = serde_json::from_str(&escaped).unwrap();
        assert_eq!(value, "</script>");
    }
}
