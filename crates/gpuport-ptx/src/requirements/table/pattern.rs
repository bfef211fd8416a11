//! Matches the words of a form with a pattern of the table.
//!
//! `#3 |sat s16|s32` has three slots, of which the second may stay empty. It matches the words
//! `#3 s32` and `s16 sat #3`, in any order.

/// Whether each word fills a slot of its own, and every slot that needs a word has one.
pub(crate) fn matches(pattern: &str, words: &[String]) -> bool {
    if pattern.is_empty() {
        return words.is_empty();
    }

    // Most rows lack one of the words, and searching for those is faster than reading the slots.
    if !words.iter().all(|word| pattern.contains(word.as_str())) {
        return false;
    }

    // Slots are a few bytes long, so splitting bytes is much faster than splitting a `str`.
    let mut filled = 0;
    for slot in pattern.as_bytes().split(|&byte| byte == b' ') {
        let choices = slot.split(|&byte| byte == b'|');
        let choices = choices.filter(|choice| !choice.is_empty());
        let present = choices.filter(|choice| words.iter().any(|word| word.as_bytes() == *choice));
        match present.count() {
            0 if slot.starts_with(b"|") => {}
            1 => filled += 1,
            _ => return false,
        }
    }
    filled == words.len()
}

#[cfg(test)]
mod tests {
    fn matches(pattern: &str, words: &str) -> bool {
        let words: Vec<String> = words.split_whitespace().map(String::from).collect();
        super::matches(pattern, &words)
    }

    const PATTERN: &str = "#3 |sat s16|s32";

    #[test]
    fn words_match_in_any_order() {
        assert!(matches(PATTERN, "s16 sat #3"));
    }

    #[test]
    fn only_an_optional_slot_may_stay_empty() {
        assert!(matches(PATTERN, "#3 s32"));
        assert!(!matches(PATTERN, "#3 sat"));
    }

    #[test]
    fn each_word_needs_a_slot_of_its_own() {
        assert!(!matches(PATTERN, "#3 s16 s32"));
        assert!(!matches(PATTERN, "#3 s32 sat sat"));
        assert!(!matches(PATTERN, "#3 s32 cc"));
    }

    #[test]
    fn the_empty_pattern_matches_only_no_words() {
        assert!(matches("", ""));
        assert!(!matches("", "#0"));
    }
}
