//! The kinds of words that can follow a dot.

/// Whether a declaration of variables or of a function can start with it.
pub(super) fn starts_declaration(word: &str) -> bool {
    is_linkage(word)
        || is_state_space(word)
        || is_function_kind(word)
        || matches!(word, "align" | "attribute")
}

/// Whether a statement outside any function can start with it.
pub(crate) fn starts_statement(word: &str) -> bool {
    starts_declaration(word) || matches!(word, "alias" | "file" | "pragma" | "section" | "target")
}

fn is_linkage(word: &str) -> bool {
    matches!(word, "visible" | "extern" | "weak" | "common")
}

pub(super) fn is_function_kind(word: &str) -> bool {
    matches!(word, "entry" | "func")
}

/// Whether it is a state space, or part of one, as `shared::cta` is.
pub(crate) fn is_state_space(word: &str) -> bool {
    let end = word.bytes().position(|byte| byte == b':');
    matches!(
        &word[..end.unwrap_or(word.len())],
        "reg" | "sreg" | "const" | "global" | "local" | "param" | "shared" | "tex"
    )
}

/// Whether it is a type. Sized types are known by the letters before their first digit, so that
/// a new width or a new format such as `e3m2` needs no change here.
pub(crate) fn is_type(word: &str) -> bool {
    match word.bytes().position(|byte| byte.is_ascii_digit()) {
        // The modes of `prmt` and the size of a tensor map only look like types.
        Some(_) if matches!(word, "b4e" | "f4e" | "b1024") => false,
        Some(digit) => matches!(
            &word[..digit],
            "b" | "s" | "u" | "f" | "bf" | "tf" | "e" | "ue"
        ),
        None => matches!(word, "pred" | "texref" | "samplerref" | "surfref"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn part_of_a_state_space_is_a_state_space() {
        assert!(is_state_space("shared::cluster"));
        assert!(!is_state_space("L2::128B"));
    }

    #[test]
    fn types_are_told_from_other_words_with_digits() {
        for word in ["b128", "bf16x2", "e4m3", "ue8m0", "pred"] {
            assert!(is_type(word), "{word}");
        }
        for word in ["v4", "m16n8k8", "L2", "2d", "sat"] {
            assert!(!is_type(word), "{word}");
        }
    }
}
