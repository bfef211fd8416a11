//! The code names of dies, such as `GA102` and `Navi 31`.

use super::cells;
use super::lazy::parse_rows;
use super::spelling::squash;
use super::table::data_file;
use crate::model::target::Target;
use std::sync::LazyLock;

/// What the PCI ID Repository adds to an NVIDIA die's name: a revision, workstation, mobile.
const SUFFIXES: [&str; 7] = ["", "b", "bm", "bgl", "gl", "glm", "m"];

struct Die {
    /// Squashed.
    name: String,
    chip: Target,
}

static DIES: LazyLock<Vec<Die>> = LazyLock::new(|| {
    let rows = parse_rows(data_file!("dies.tsv"), |row| {
        let chip = row.required("chip")?;
        let die = |name| Die {
            name: squash(name),
            chip,
        };
        Ok(Vec::from_iter(cells::list(row.text("dies")?).map(die)))
    });
    rows.into_iter().flatten().collect()
});

/// The chips of the die that the text starts with, as `Navi 21 GL-XL` does.
pub fn chips_of_die(text: &str) -> Vec<Target> {
    chips_if(text, |rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// The chips of the die that the text is the whole name of.
pub(super) fn chips_of_bare_die(text: &str) -> Vec<Target> {
    chips_if(text, |rest| SUFFIXES.contains(&rest))
}

/// The longest name wins, so that `Strix Halo` is not `Strix`.
fn chips_if(text: &str, may_follow: impl Fn(&str) -> bool) -> Vec<Target> {
    let squashed = squash(text);
    let fits = |die: &&Die| squashed.strip_prefix(&die.name).is_some_and(&may_follow);
    let longest = DIES.iter().filter(fits).map(|die| die.name.len()).max();
    let best = DIES
        .iter()
        .filter(fits)
        .filter(|die| Some(die.name.len()) == longest);
    best.map(|die| die.chip).collect()
}
