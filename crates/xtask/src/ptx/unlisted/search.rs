//! The search among the forms of one opcode.
//!
//! Each accepted form is edited, and what ptxas accepts of that is edited in turn, until nothing is
//! new. An edit is first tried on a sample, and on all forms only if that finds something.

use super::edit::{Companions, Edit};
use super::template::{Template, hash_of};
use crate::ptx::candidates::operands::with_operands;
use crate::ptx::form::{is_state_space, is_type};
use crate::ptx::probe;
use crate::ptx::ptxas::Ptxas;
use anyhow::Result;
use indexmap::IndexMap;
use std::collections::{BTreeSet, HashMap, HashSet};

/// The search ends after the round that passes this. `cp` and `tcgen05` take words in any mix.
const MOST_FOUND: usize = 30_000;

/// What ptxas accepts of an opcode, beyond the candidates.
pub(super) struct Found<'a> {
    /// Words of other opcodes, which it overlooks here.
    pub(super) strays: BTreeSet<&'a str>,
    pub(super) lines: Vec<String>,
}

pub(super) struct Search<'a> {
    ptxas: &'a Ptxas,
    /// The forms that ptxas accepts, by key.
    forms: IndexMap<u64, Template<'a>>,
    /// The lines that it accepts, beyond the candidates.
    lines: Vec<String>,
    /// A hash of each line that it was asked about.
    asked: HashSet<u64>,
    /// The operands that placeholders became, by a hash of all that they depend on.
    filled: HashMap<u64, Option<String>>,
}

impl<'a> Search<'a> {
    /// Starts from those of the candidates that ptxas accepts.
    pub(super) fn new(ptxas: &'a Ptxas, candidates: Vec<Template<'a>>) -> Result<Self> {
        let mut search = Self {
            ptxas,
            forms: IndexMap::new(),
            lines: Vec::new(),
            asked: HashSet::new(),
            filled: HashMap::new(),
        };
        search.ask(candidates)?;
        search.lines.clear();
        Ok(search)
    }

    pub(super) fn words(&self) -> BTreeSet<&'a str> {
        let words = self.forms.values().flat_map(Template::modifiers);
        words.copied().collect()
    }

    /// Finds only which words of `vocabulary` ptxas overlooks.
    pub(super) fn run_briefly(mut self, vocabulary: &BTreeSet<&'a str>) -> Result<Found<'a>> {
        let companions = self.companions();
        Ok(Found {
            strays: self.strays(vocabulary, &companions)?,
            lines: Vec::new(),
        })
    }

    /// `vocabulary` has the words of other opcodes.
    pub(super) fn run(mut self, vocabulary: &BTreeSet<&'a str>) -> Result<Found<'a>> {
        let own = self.words();
        let companions = self.companions();
        let strays = self.strays(vocabulary, &companions)?;

        let mut edits = vec![Edit::Operands];
        for &word in &own {
            edits.extend([Edit::Add(word), Edit::Swap(word), Edit::Drop(word)]);
        }
        for &word in vocabulary.difference(&own) {
            if is_state_space(word) {
                edits.push(Edit::Add(word));
            }
            if !strays.contains(word) {
                edits.push(Edit::Swap(word));
            }
        }

        let mut done = 0;
        while done < self.forms.len() && self.lines.len() <= MOST_FOUND {
            let new: Vec<Template<'a>> = self.forms[done..].values().cloned().collect();
            done = self.forms.len();

            let mut unknown = Vec::new();
            for edit in self.fruitful(&edits, &new, &companions)? {
                let edited = new.iter().flat_map(|form| edit.apply(form, &companions));
                unknown.extend(edited.filter(|form| !self.forms.contains_key(&form.key())));
            }
            self.ask(unknown)?;
        }
        Ok(Found {
            strays,
            lines: self.lines,
        })
    }

    /// The foreign words that can be added to some form. The forms that they make are not kept:
    /// any mix of them would do, and those are too many.
    fn strays(
        &mut self,
        vocabulary: &BTreeSet<&'a str>,
        companions: &Companions<'a>,
    ) -> Result<BTreeSet<&'a str>> {
        let is_foreign = |word: &&&str| !companions.contains_key(**word) && !is_state_space(word);
        let foreign = vocabulary.iter().filter(is_foreign);
        let edits: Vec<Edit<'a>> = foreign.map(|word| Edit::Add(word)).collect();

        let forms: Vec<Template<'a>> = self.forms.values().cloned().collect();
        let fruitful = self.fruitful(&edits, &forms, companions)?;
        self.forms.truncate(forms.len());
        self.lines.clear();

        let words = vocabulary.iter().copied();
        Ok(words
            .filter(|&word| fruitful.contains(&Edit::Add(word)))
            .collect())
    }

    /// The edits that make a new form of some among a sample of `forms`.
    fn fruitful(
        &mut self,
        edits: &[Edit<'a>],
        forms: &[Template<'a>],
        companions: &Companions<'a>,
    ) -> Result<BTreeSet<Edit<'a>>> {
        let mut random = fastrand::Rng::with_seed(0);
        let mut order: Vec<&Template<'a>> = forms.iter().collect();
        let mut causes = Vec::new();
        let mut edited = Vec::new();
        for &edit in edits {
            for drawn in 0..edit.sample_size(companions).min(order.len()) {
                let other = random.usize(drawn..order.len());
                order.swap(drawn, other);
                for form in edit.apply(order[drawn], companions) {
                    if !self.forms.contains_key(&form.key()) {
                        causes.push(edit);
                        edited.push(form);
                    }
                }
            }
        }

        let keys: Vec<u64> = edited.iter().map(Template::key).collect();
        self.ask(edited)?;
        let results = causes.into_iter().zip(keys);
        let accepted = results.filter(|(_, key)| self.forms.contains_key(key));
        Ok(accepted.map(|(edit, _)| edit).collect())
    }

    /// Asks ptxas, and keeps what it accepts.
    fn ask(&mut self, templates: Vec<Template<'a>>) -> Result<()> {
        let mut questions = Vec::new();
        for template in templates {
            if let Some(line) = self.line_of(&template)
                && self.asked.insert(hash_of(&line))
            {
                questions.push((template, line));
            }
        }

        let lines: Vec<&str> = questions.iter().map(|(_, line)| line.as_str()).collect();
        let headers = probe::allowing_headers(self.ptxas, &lines)?;
        for ((template, line), header) in questions.into_iter().zip(headers) {
            if header.is_some() {
                self.forms.entry(template.key()).or_insert(template);
                self.lines.push(line);
            }
        }
        Ok(())
    }

    /// Filling in placeholders is slow, and most words have no bearing on it.
    fn line_of(&mut self, template: &Template<'a>) -> Option<String> {
        let bears = |word: &&&str| is_type(word) || word.starts_with(['v', 'x', 'm', 's', 'k']);
        let bearing: Vec<_> = template.modifiers().iter().filter(bears).collect();
        let mnemonic = template.words.join(".");

        let entry = self.filled.entry(hash_of((bearing, &template.operands)));
        let operands = entry.or_insert_with(|| {
            let line = with_operands(&format!("{mnemonic} {}", template.operands.join(", ")))?;
            Some(line[mnemonic.len()..].to_owned())
        });
        Some(mnemonic + operands.as_ref()?)
    }

    fn companions(&self) -> Companions<'a> {
        let mut companions = Companions::new();
        for form in self.forms.values() {
            for &word in form.modifiers() {
                companions.entry(word).or_default().extend(form.modifiers());
            }
        }
        companions
    }
}
