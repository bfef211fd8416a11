//! A module to be changed.

use super::line::{Kind, Line};
use crate::ptx::agreement::case::{Case, Linking, gpu_for};
use anyhow::{Context, Result};
use fastrand::Rng;
use gpuport::CudaTarget;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

pub(super) struct Seed {
    pub(super) name: String,
    pub(super) gpu: CudaTarget,
    text: String,
    pub(super) lines: Vec<Line>,
    /// The indices of the lines, by their [sort](Line::sort).
    sorts: Vec<Vec<usize>>,
    /// Its distinct words.
    words: BTreeMap<Kind, BTreeSet<String>>,
}

impl Seed {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self::new(name.into_owned(), text))
    }

    pub(super) fn new(name: String, text: String) -> Self {
        let lines: Vec<Line> = text.lines().map(Line::new).collect();

        let mut sorts: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        let mut words: BTreeMap<Kind, BTreeSet<String>> = BTreeMap::new();
        for (index, line) in lines.iter().enumerate() {
            if let Some(sort) = line.sort() {
                sorts.entry(sort).or_default().push(index);
            }
            for token in &line.tokens {
                let word = line.word(token).to_owned();
                words.entry(token.kind).or_default().insert(word);
            }
        }

        Self {
            name,
            gpu: gpu_for(text.as_bytes()),
            text,
            lines,
            sorts: sorts.into_values().collect(),
            words,
        }
    }

    /// The index of a line with code. The sort is drawn first, or moves and debug data would be
    /// nearly all.
    pub(super) fn any_line(&self, random: &mut Rng) -> Option<usize> {
        let sort = random.choice(&self.sorts)?;
        random.choice(sort).copied()
    }

    pub(super) fn any_word(&self, kind: Kind, random: &mut Rng) -> Option<&str> {
        random.choice(self.words.get(&kind)?).map(String::as_str)
    }

    /// The module as it is.
    pub(super) fn case(&self) -> Case {
        self.case_of(self.name.clone(), self.text.clone())
    }

    /// The module with other text in place of one line.
    pub(super) fn case_with(&self, index: usize, new_text: &str) -> Case {
        let mut lines: Vec<&str> = self.text.lines().collect();
        lines[index] = new_text;

        let description = format!(
            "{}:{}\n- {}\n+ {}",
            self.name,
            index + 1,
            self.lines[index].text,
            new_text.replace('\n', "\n+ ")
        );
        self.case_of(description, lines.join("\n") + "\n")
    }

    fn case_of(&self, description: String, text: String) -> Case {
        // The GPU stays the same, but ptxas has to be told if the target gains a suffix.
        let own = gpu_for(text.as_bytes());
        let is_same_gpu = own.sm() == self.gpu.sm();
        Case {
            description,
            bytes: text.into_bytes(),
            gpu: if is_same_gpu { own } else { self.gpu },
            linking: Linking::Alone,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_leaves_the_other_lines_as_written() {
        let seed = Seed::new("a.ptx".to_owned(), "\tone; // 1\ntwo;\nthree;\n".to_owned());
        let case = seed.case_with(1, "2;\n2;");
        assert_eq!(case.bytes, b"\tone; // 1\n2;\n2;\nthree;\n");
    }

    #[test]
    fn blank_lines_and_comments_are_never_drawn() {
        let seed = Seed::new("a.ptx".to_owned(), "// a\n\nret;\n".to_owned());
        assert_eq!(seed.sorts, [[2]]);
    }
}
