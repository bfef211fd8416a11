//! Finds the rule of each class, by changing one thing at a time in a line that ptxas accepts.

use super::addressing::Addressing;
use super::classes::Class;
use super::integers::{Integers, TELLING};
use super::kinds::{FLOATS, Kind, REGISTERS, SELECTED, SPECIAL_REGISTERS, VARIABLES, WHOLE};
use super::questions::{Baseline, Place, Question, ask};
use super::shape::{Part, Role, Shape};
use crate::ptx::candidates::opcode;
use crate::ptx::headers::Header;
use crate::ptx::probe;
use crate::ptx::ptxas::Ptxas;
use anyhow::Result;
use indexmap::IndexMap;
use rayon::prelude::*;
use std::collections::HashSet;

/// Bounds the memory that questions take.
const CLASSES_PER_BATCH: usize = 600;

/// What one class of instructions takes.
pub(super) struct Rule {
    /// The words that must start the mnemonic in this order, such as `mad.lo`.
    pub(super) name: String,
    /// For each operand, the shapes that it may have.
    pub(super) operands: Vec<Vec<Allowed>>,
}

/// A shape, and what each of its parts may be.
pub(super) struct Allowed {
    pub(super) shape: Shape,
    pub(super) parts: Vec<Choices>,
}

impl Allowed {
    /// Whether an operand has this shape, and any registers in it are of the kinds allowed.
    fn has(&self, operand: &Shape) -> bool {
        let has_register = |(part, choices): (&Part, &Choices)| {
            let register = REGISTERS.iter().find(|kind| kind.sample == part.sample);
            register.is_none_or(|register| choices.has(*register))
        };
        self.shape.has_roles_of(operand) && operand.parts.iter().zip(&self.parts).all(has_register)
    }
}

/// What may stand in one place, as the table spells it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Choices {
    pub(super) kinds: String,
    /// Empty if any integer will do, or none.
    pub(super) integers: String,
}

impl Choices {
    fn has(&self, kind: Kind) -> bool {
        let mut names = self.kinds.split(' ');
        names.any(|name| name.trim_end_matches(['!', '?']) == kind.name)
    }
}

/// The rules of each class. It has several if its operands depend on each other.
pub(super) fn derive(ptxas: &Ptxas, classes: &[Class<'_>]) -> Result<Vec<Vec<Rule>>> {
    let batches = classes.par_chunks(CLASSES_PER_BATCH);
    let batches = batches.map(|batch| derive_batch(ptxas, batch));
    let batches = batches.collect::<Result<Vec<_>>>()?;
    Ok(batches.into_iter().flatten().collect())
}

fn derive_batch(ptxas: &Ptxas, classes: &[Class<'_>]) -> Result<Vec<Vec<Rule>>> {
    let mut deriver = Deriver {
        ptxas,
        integers: Integers::default(),
        addressing: Addressing::default(),
        fatal: HashSet::new(),
    };
    let mut rules: Vec<Vec<Rule>> = classes.iter().map(|_| Vec::new()).collect();
    let mut asked = HashSet::new();
    loop {
        let mut open = Vec::new();
        for (index, class) in classes.iter().enumerate() {
            let lines = class.lines.iter().copied();
            let lines = lines.filter(|line| !asked.contains(line));
            if let Some(line) = first_unexplained(lines, &rules[index])? {
                open.push((index, line));
            }
        }
        if open.is_empty() {
            eprintln!("done: from {} on", classes[0].key.typed_opcode);
            return Ok(rules);
        }

        let lines: Vec<&str> = open.iter().map(|&(_, line)| line).collect();
        let headers = probe::allowing_headers(ptxas, &lines)?;
        let mut indices = Vec::new();
        let mut baselines = Vec::new();
        for ((index, line), header) in open.into_iter().zip(headers) {
            asked.insert(line);
            if let Some(header) = header {
                indices.push(index);
                baselines.push(Baseline::parse(line, header));
            } else {
                eprintln!("warning: among other lines, no header allows `{line}`");
            }
        }
        for (index, rule) in indices.into_iter().zip(deriver.rules_of(baselines)?) {
            rules[index].push(rule);
        }
    }
}

/// The first line of a class whose name and operands no rule allows.
fn first_unexplained<'a>(
    mut lines: impl Iterator<Item = &'a str>,
    rules: &[Rule],
) -> Result<Option<&'a str>> {
    let any_header = Header::parse("sm_80 7.0")?;
    let is_explained = |line: &str| {
        let operands = Baseline::parse(line, any_header).operands;
        rules.iter().any(|rule| {
            let mut pairs = rule.operands.iter().zip(&operands);
            let is_among = |(allowed, shape): (&Vec<Allowed>, &Shape)| {
                allowed.iter().any(|each| each.has(shape))
            };
            line.starts_with(&rule.name) && pairs.all(is_among)
        })
    };
    Ok(lines.find(|line| !is_explained(line)))
}

/// A baseline, with its name and the shapes that its operands may have.
struct Outline<'a> {
    baseline: Baseline<'a>,
    name: &'a str,
    shapes: Vec<Vec<Shape>>,
}

impl Outline<'_> {
    fn places(&self) -> Vec<Place<'_>> {
        let mut places = Vec::new();
        for (position, shapes) in self.shapes.iter().enumerate() {
            for shape in shapes {
                places.extend((0..shape.parts.len()).map(|part| Place {
                    baseline: &self.baseline,
                    name: self.name,
                    position,
                    shape,
                    part,
                }));
            }
        }
        places
    }
}

struct Deriver<'p> {
    ptxas: &'p Ptxas,
    integers: Integers,
    addressing: Addressing,
    /// Descriptions of the questions at which ptxas stops. Each stop costs another run.
    fatal: HashSet<String>,
}

impl Deriver<'_> {
    fn rules_of(&mut self, baselines: Vec<Baseline<'_>>) -> Result<Vec<Rule>> {
        let names = self.names_of(&baselines)?;
        let shapes = self.shapes_of(&baselines)?;
        let mut outlines = Vec::new();
        for ((baseline, name), shapes) in baselines.into_iter().zip(names).zip(shapes) {
            outlines.push(Outline {
                baseline,
                name,
                shapes,
            });
        }

        let places: Vec<Place<'_>> = outlines.iter().flat_map(Outline::places).collect();
        let mut choices = self.choices_of(&places)?.into_iter();
        let mut allowed = |shape: Shape| Allowed {
            parts: choices.by_ref().take(shape.parts.len()).collect(),
            shape,
        };

        let mut rules = Vec::new();
        for Outline { name, shapes, .. } in outlines {
            let operands = shapes.into_iter();
            let operands = operands.map(|shapes| shapes.into_iter().map(&mut allowed).collect());
            rules.push(Rule {
                name: name.to_owned(),
                operands: operands.collect(),
            });
        }
        Ok(rules)
    }

    /// ptxas reads a name such as `mad.lo` as one token, so it refuses a blank inside it.
    fn names_of<'a>(&mut self, baselines: &[Baseline<'a>]) -> Result<Vec<&'a str>> {
        let dots = |mnemonic: &'a str| mnemonic.match_indices('.').map(|(at, _)| at);
        let mut questions = Vec::new();
        for baseline in baselines {
            for dot in dots(baseline.mnemonic) {
                let (before, after) = baseline.mnemonic.split_at(dot);
                let question = baseline.with_mnemonic(&format!("{before} {after}"));
                questions.push((before.to_owned(), question));
            }
        }

        let mut answers = self.ask_unless_fatal(questions)?.into_iter();
        let name_of = |baseline: &Baseline<'a>| {
            let mnemonic = baseline.mnemonic;
            let mut end = None;
            for (dot, errors) in dots(mnemonic).zip(answers.by_ref()) {
                end = if errors.is_empty() {
                    end.or(Some(dot))
                } else {
                    None
                };
            }
            &mnemonic[..end.unwrap_or(mnemonic.len())]
        };
        Ok(baselines.iter().map(name_of).collect())
    }

    /// For each operand of each baseline, its own shape and the others that ptxas takes there.
    fn shapes_of(&mut self, baselines: &[Baseline<'_>]) -> Result<Vec<Vec<Vec<Shape>>>> {
        let mut questions = Vec::new();
        for baseline in baselines {
            for (position, own) in baseline.operands.iter().enumerate() {
                for shape in alternatives(baseline, position, own) {
                    let operand = shape.spell();
                    let about = format!("{} {position} {operand}", stem(baseline.mnemonic));
                    questions.push((about, baseline.with_operand(position, operand)));
                }
            }
        }

        let mut answers = self.ask_unless_fatal(questions)?.into_iter();
        let mut shapes_of = |baseline: &Baseline<'_>, position: usize, own: &Shape| {
            let mut shapes = vec![own.clone()];
            for (shape, errors) in alternatives(baseline, position, own)
                .into_iter()
                .zip(&mut answers)
            {
                if errors.is_empty() && !shapes.iter().any(|known| known.has_roles_of(&shape)) {
                    shapes.push(shape);
                }
            }
            shapes
        };
        let operands_of = |baseline: &Baseline<'_>| {
            let operands = baseline.operands.iter().enumerate();
            operands
                .map(|(position, own)| shapes_of(baseline, position, own))
                .collect()
        };
        Ok(baselines.iter().map(operands_of).collect())
    }

    fn choices_of(&mut self, places: &[Place<'_>]) -> Result<Vec<Choices>> {
        let mut questions = Vec::new();
        for &place in places {
            let Place {
                name,
                position,
                part,
                ..
            } = place;
            // ptxas may take a vector of one for a value. Longer ones fare alike.
            let role = match place.shape.parts[part].role {
                Role::Vector(length) => Role::Vector(length.min(2)),
                role => role,
            };
            let parts = place.shape.parts.len();
            let about = |sample| format!("{name} {position} {part}/{parts} {role:?} {sample}");
            for kind in kinds_for(place) {
                questions.push((about(kind.sample), place.with_kind(kind)));
            }
            for value in TELLING {
                questions.push((about(value), place.with_sample(value)));
            }
        }

        let mut answers = self.ask_unless_fatal(questions)?.into_iter();
        let mut all = Vec::new();
        for &place in places {
            let results = kinds_for(place).into_iter().zip(&mut answers);
            let passed = results.filter(|(_, errors)| errors.is_empty());
            let mut accepted: Vec<Kind> = passed.map(|(kind, _)| kind).collect();

            let telling: Vec<String> = answers.by_ref().take(TELLING.len()).collect();
            let mut integers = None;
            if !telling.iter().any(|errors| is_fatal(errors)) {
                integers = self.integers.of(self.ptxas, place, &telling)?;
            }
            if integers.is_some() {
                accepted.push(Kind::INTEGER);
            }

            let mut kinds = Vec::new();
            for &kind in &accepted {
                let fate = self.addressing.fate(self.ptxas, place, kind, &accepted)?;
                kinds.push(format!("{}{}", kind.name, fate.mark()));
            }
            all.push(Choices {
                kinds: kinds.join(" "),
                integers: integers.unwrap_or_default(),
            });
        }
        Ok(all)
    }

    /// Asks one question of each description first, and the others only if ptxas read past it.
    fn ask_unless_fatal(&mut self, questions: Vec<(String, Question)>) -> Result<Vec<String>> {
        let mut answers = vec!["fatal".to_owned(); questions.len()];
        let mut firsts = IndexMap::new();
        let mut others = Vec::new();
        for (index, (about, question)) in questions.into_iter().enumerate() {
            if firsts.contains_key(&about) {
                others.push((about, (index, question)));
            } else {
                firsts.insert(about, (index, question));
            }
        }

        for mut round in [Vec::from_iter(firsts), others] {
            round.retain(|(about, _)| !self.fatal.contains(about));
            let (abouts, numbered): (Vec<_>, Vec<_>) = round.into_iter().unzip();
            let (indices, questions): (Vec<_>, Vec<_>) = numbered.into_iter().unzip();
            let errors = ask(self.ptxas, &questions)?;
            for ((about, index), errors) in abouts.into_iter().zip(indices).zip(errors) {
                if is_fatal(&errors) {
                    self.fatal.insert(about);
                }
                answers[index] = errors;
            }
        }
        Ok(answers)
    }
}

fn alternatives(baseline: &Baseline<'_>, position: usize, own: &Shape) -> Vec<Shape> {
    // ptxas crashes on nearly any other shape there, and each crash takes a dozen runs to find.
    if opcode(baseline.mnemonic) == "mma" && baseline.mnemonic.contains("block_scale") {
        // CUTLASS puts the scales and the metadata in braces.
        let is_register = *own == Shape::parse("r");
        return Vec::from_iter(is_register.then(|| Shape::parse("{r}")));
    }
    own.alternatives(position == 0)
}

fn is_fatal(errors: &str) -> bool {
    errors.contains("fatal")
}

/// The first two words, which tell most names apart.
fn stem(mnemonic: &str) -> &str {
    let second_dot = mnemonic.match_indices('.').nth(1);
    &mnemonic[..second_dot.map_or(mnemonic.len(), |(at, _)| at)]
}

/// The kinds that ptxas's grammar has a place for, apart from integers.
fn kinds_for(place: Place<'_>) -> Vec<Kind> {
    let mut kinds = REGISTERS.to_vec();
    let role = place.shape.parts[place.part].role;
    let is_destination = place.position == 0 && !place.shape.is_address();
    if is_destination && role != Role::Vector(1) {
        kinds.push(Kind::SINK);
    }
    if role == Role::Base {
        kinds.extend(VARIABLES);
        return kinds;
    }

    if !is_destination || place.baseline.operands.len() == 1 || role == Role::Value {
        kinds.extend(FLOATS);
        kinds.extend(SPECIAL_REGISTERS);
    }
    if role == Role::Value && place.shape.parts.len() == 1 {
        kinds.extend(VARIABLES);
        kinds.extend(WHOLE);
        let opcode = opcode(place.name);
        if opcode.starts_with('v') && opcode != "vote" {
            kinds.extend(SELECTED);
        }
    }
    kinds
}
