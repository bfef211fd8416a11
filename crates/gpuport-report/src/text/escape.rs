//! Makes text from an input harmless. File and kernel names are chosen by whoever made the input.

use std::borrow::Cow;

/// What GitHub Actions, Buildkite and Travis obey at the start of a line.
const LINE_COMMANDS: [&str; 7] = [
    "::",
    "--- ",
    "+++ ",
    "~~~ ",
    "^^^ ",
    "travis_fold:",
    "travis_time:",
];

/// Text that cannot steer a terminal, reorder a line, or be taken as a command by a CI runner.
///
/// Escaping twice changes nothing more.
pub(crate) fn terminal(text: &str) -> Cow<'_, str> {
    let starts_like_command = LINE_COMMANDS
        .iter()
        .any(|command| text.trim_start().starts_with(command));
    let may_be_harmful = !is_plain(text) && (text.contains("##") || text.contains(is_control));
    if !may_be_harmful && !starts_like_command {
        return Cow::Borrowed(text);
    }

    let indent = text.len() - text.trim_start().len();
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_first_of_command = starts_like_command && at == indent;
        if is_first_of_command || is_second_hash_of_command(text, at) {
            escaped.push('\\');
        }
        if is_control(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    Cow::Owned(escaped)
}

/// Whether it is printable ASCII without `#`, as nearly all names are. Listings have a million, and
/// a loop that does not end early is vectorised.
pub(crate) fn is_plain(text: &str) -> bool {
    let is_plain_byte = |byte: u8| matches!(byte, b' '..=b'~') && byte != b'#';
    text.bytes()
        .fold(true, |all, byte| all & is_plain_byte(byte))
}

/// Runners obey these anywhere in a line: `##[error]`, `##vso[task…]`, `##teamcity[…]`.
fn is_second_hash_of_command(text: &str, at: usize) -> bool {
    let (before, rest) = text.split_at(at);
    let Some(name) = rest.strip_prefix('#') else {
        return false;
    };
    let after_name = name.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    before.ends_with('#') && after_name.starts_with('[')
}

/// Also what changes the direction of writing, ends a line in Unicode, or cannot be seen.
pub(crate) fn is_control(character: char) -> bool {
    let changes_direction = matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}'
    );
    let ends_line = matches!(character, '\u{2028}' | '\u{2029}');
    let is_unseen = matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}');
    character.is_control() || changes_direction || ends_line || is_unseen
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
        assert_eq!(terminal("\u{200f}\u{61c}"), r"\u{200f}\u{61c}");
    }

    #[test]
    fn commands_of_ci_runners_are_broken_up() {
        assert_eq!(terminal("  ::error::x"), r"  \::error::x");
        assert_eq!(terminal("a ##[error]"), r"a #\#[error]");
        assert_eq!(terminal("##vso[task]"), r"#\#vso[task]");
        assert_eq!(terminal("a##teamcity[b]"), r"a#\#teamcity[b]");
        assert_eq!(terminal("+++ group"), r"\+++ group");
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
