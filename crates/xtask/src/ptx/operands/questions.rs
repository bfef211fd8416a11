//! Puts lines to ptxas, each under its own header and in its own setting.

use super::kinds::{IN_FUNCTION, IN_KERNEL, Kind};
use super::shape::Shape;
use crate::ptx::form::split_operands;
use crate::ptx::headers::Header;
use crate::ptx::probe;
use crate::ptx::ptxas::Ptxas;
use anyhow::Result;
use indexmap::IndexMap;

/// A line that ptxas accepts. Questions differ from it in one place.
#[derive(Clone)]
pub(super) struct Baseline<'a> {
    pub(super) header: Header,
    pub(super) mnemonic: &'a str,
    pub(super) operands: Vec<Shape>,
}

impl<'a> Baseline<'a> {
    pub(super) fn parse(line: &'a str, header: Header) -> Self {
        let line = line.trim_end_matches(';');
        let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
        let operands = split_operands(operands).into_iter().map(Shape::parse);
        Self {
            header,
            mnemonic,
            operands: operands.collect(),
        }
    }

    /// The line with another mnemonic.
    pub(super) fn with_mnemonic(&self, mnemonic: &str) -> Question {
        self.question(mnemonic, self.operands.iter().map(Shape::spell).collect())
    }

    /// The line with `operand` in the place of the one at `position`.
    pub(super) fn with_operand(&self, position: usize, operand: String) -> Question {
        let mut operands: Vec<String> = self.operands.iter().map(Shape::spell).collect();
        operands[position] = operand;
        self.question(self.mnemonic, operands)
    }

    fn question(&self, mnemonic: &str, operands: Vec<String>) -> Question {
        Question {
            line: format!("{mnemonic} {};", operands.join(", ")),
            header: self.header,
            is_in_function: false,
        }
    }
}

/// One part of one shape of one operand.
#[derive(Clone, Copy)]
pub(super) struct Place<'p> {
    pub(super) baseline: &'p Baseline<'p>,
    /// The instruction's name, such as `mad.lo`.
    pub(super) name: &'p str,
    pub(super) position: usize,
    pub(super) shape: &'p Shape,
    pub(super) part: usize,
}

impl Place<'_> {
    pub(super) fn with_sample(self, sample: &str) -> Question {
        let operand = self.shape.spell_with(self.part, sample);
        self.baseline.with_operand(self.position, operand)
    }

    pub(super) fn with_kind(self, kind: Kind) -> Question {
        Question {
            is_in_function: kind.setting().head == IN_FUNCTION.head,
            ..self.with_sample(kind.sample)
        }
    }
}

pub(super) struct Question {
    pub(super) line: String,
    pub(super) header: Header,
    is_in_function: bool,
}

/// The errors of each line; empty where it is allowed.
pub(super) fn ask(ptxas: &Ptxas, questions: &[Question]) -> Result<Vec<String>> {
    let mut batches: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (index, question) in questions.iter().enumerate() {
        let batch = batches.entry((question.header, question.is_in_function));
        batch.or_default().push(index);
    }

    let mut answers = vec![String::new(); questions.len()];
    for ((header, is_in_function), indices) in batches {
        let setting = if is_in_function {
            IN_FUNCTION
        } else {
            IN_KERNEL
        };
        let lines: Vec<&str> = indices.iter().map(|&at| &*questions[at].line).collect();
        let errors = probe::errors_in(setting, ptxas, &lines, header)?;
        for (index, errors) in indices.into_iter().zip(errors) {
            answers[index] = errors;
        }
    }
    Ok(answers)
}
