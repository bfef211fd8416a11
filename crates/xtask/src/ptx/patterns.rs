//! Compresses a set of forms into a few patterns that match exactly those forms.
//!
//! Words that never meet in a form share a slot, which makes each form a row of one choice for
//! each slot. Rows that differ in only one slot are then merged: `#3 s16`, `#3 s32` and
//! `#3 sat s32` become `#3 s16|s32` and `#3 s32 sat`.

use std::collections::{BTreeMap, BTreeSet};

/// The words that may fill a slot. The empty word lets it stay empty.
type Choices<'a> = BTreeSet<&'a str>;
/// The choices for each slot.
type Row<'a> = Vec<Choices<'a>>;

pub(super) fn compress(forms: &[&[String]]) -> Vec<String> {
    let slots = slots_of(forms);
    let mut rows: Vec<Row<'_>> = forms.iter().map(|form| row_of(form, &slots)).collect();
    for slot in 0..slots.len() {
        rows = merge_along(rows, slot);
    }
    rows.into_iter().map(spell).collect()
}

/// Sorts all words into slots, so that no form has two words of one slot.
fn slots_of<'a>(forms: &[&'a [String]]) -> Vec<Vec<&'a str>> {
    let mut companions: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for &form in forms {
        for word in form {
            let of_word = companions.entry(word).or_default();
            of_word.extend(form.iter().map(String::as_str));
        }
    }

    let mut slots: Vec<Vec<&str>> = Vec::new();
    for (&word, of_word) in &companions {
        // Words with the same companions, such as two rounding modes, merge best.
        let best = slots
            .iter_mut()
            .filter(|slot| slot.iter().all(|other| !of_word.contains(other)))
            .max_by_key(|slot| companions[slot[0]].intersection(of_word).count());
        match best {
            Some(slot) => slot.push(word),
            None => slots.push(vec![word]),
        }
    }
    slots
}

fn row_of<'a>(form: &[String], slots: &[Vec<&'a str>]) -> Row<'a> {
    let mut row = Row::new();
    for slot in slots {
        let word = slot
            .iter()
            .find(|&&word| form.iter().any(|own| own == word));
        row.push(Choices::from([word.copied().unwrap_or("")]));
    }
    row
}

/// Merges the rows that are equal apart from this slot.
fn merge_along(rows: Vec<Row<'_>>, slot: usize) -> Vec<Row<'_>> {
    let mut by_other_slots: BTreeMap<Row<'_>, Choices<'_>> = BTreeMap::new();
    for mut row in rows {
        let choices = std::mem::take(&mut row[slot]);
        by_other_slots.entry(row).or_default().extend(choices);
    }

    let mut merged = Vec::new();
    for (mut row, choices) in by_other_slots {
        row[slot] = choices;
        merged.push(row);
    }
    merged
}

/// The empty word sorts first, which gives a slot that may stay empty its leading `|`.
fn spell(row: Row<'_>) -> String {
    let slots = row
        .into_iter()
        .map(|choices| Vec::from_iter(choices).join("|"));
    let used: Vec<String> = slots.filter(|slot| !slot.is_empty()).collect();
    used.join(" ")
}

#[cfg(test)]
mod tests {
    fn compress(forms: &[&str]) -> Vec<String> {
        let words = |form: &&str| form.split_whitespace().map(String::from).collect();
        let forms: Vec<Vec<String>> = forms.iter().map(words).collect();
        super::compress(&forms.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    #[test]
    fn a_full_product_is_one_pattern() {
        let forms = ["#3 s16", "#3 s32", "#3 s16 sat", "#3 s32 sat"];
        assert_eq!(compress(&forms), ["#3 s16|s32 |sat"]);
    }

    #[test]
    fn a_missing_form_is_not_matched() {
        let forms = ["#3 s16", "#3 s32", "#3 s32 sat"];
        assert_eq!(compress(&forms), ["#3 s16|s32", "#3 s32 sat"]);
    }

    #[test]
    fn a_form_of_no_words_is_the_empty_pattern() {
        assert_eq!(compress(&[""]), [""]);
    }
}
