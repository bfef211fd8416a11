//! Hands each statement to the part of the checker that it concerns, and keeps track of blocks.

use super::directives::{check_pragma, unknown_directive};
use super::findings::{Checked, Finding, quoted, require};
use super::kind::Kind;
use super::lists::check_section_name;
use super::state::{Checker, Label, Stage};
use super::symbols::{Detail, Symbol};
use crate::ast::{Spanned, Statement, Variable};
use crate::feed::Pass;
use crate::grammar::plain::PlainInstruction;
use crate::grammar::plain_names::PlainRegisters;
use crate::grammar::scan::integer_value;
use crate::spellings::Spelling;
use gpuport_core::Error;

const TARGET_OPTIONS: [&str; 4] = [
    "debug",
    "map_f64_to_f32",
    "texmode_independent",
    "texmode_unified",
];

impl<'a> Pass<'a> for Checker<'a> {
    #[inline(always)]
    fn plain_instruction(&mut self, plain: &PlainInstruction, spelling: Option<Spelling>) {
        self.check_plain(plain, spelling);
    }

    fn plain_registers(&mut self, registers: PlainRegisters<'a>, _depth: usize) {
        self.last_label = None;
        if !self.findings.is_closed()
            && let Some(kind) = Kind::of_type(registers.element_type)
        {
            let outcome = self.enter(registers.name, registers.count, Symbol::bare(kind));
            self.findings.note(outcome);
        }
    }

    #[inline]
    fn statement(&mut self, statement: &Spanned<Statement<'a>>, _depth: usize) {
        if self.findings.is_closed() {
            return;
        }
        self.offset = statement.span().start;
        let label = self.last_label.take();
        let outcome = if self.debug.is_in_section {
            self.in_section(&statement.node)
        } else if self.body.is_some() {
            self.in_function(&statement.node, label)
        } else {
            self.in_module(&statement.node)
        };
        self.findings.note(outcome);
    }

    /// ptxas too stops at a statement that cannot be read.
    fn error(&mut self, _error: &Error) {
        self.findings.close();
    }
}

impl<'a> Checker<'a> {
    /// All findings, in the order of the text.
    pub(crate) fn finish(mut self) -> Vec<Finding> {
        self.finish_functions();
        for finding in self.debug.finish() {
            self.findings.add(finding);
        }
        self.findings.into_sorted()
    }

    fn in_module(&mut self, statement: &Statement<'a>) -> Checked {
        let stage = self.stage;
        if !matches!(statement, Statement::Verbatim(_)) {
            self.stage = Stage::Declarations;
        }
        match statement {
            Statement::Version(_) => {
                self.stage = Stage::Targets;
                require(stage == Stage::Start, self.offset, "a second `.version`")
            }
            Statement::Target(_, options) => {
                self.stage = stage;
                let message = "`.target` must directly follow `.version`";
                require(stage == Stage::Targets, self.offset, message)?;
                self.target_options(options)
            }
            Statement::AddressSize(_) => {
                let message = "`.address_size` must directly follow `.target`";
                require(stage == Stage::Targets, self.offset, message)
            }
            Statement::File(index, ..) => self.debug.file(index, self.offset),
            Statement::Section(name) => {
                self.debug.open_section(name);
                check_section_name(name, self.offset_of(name))
            }
            Statement::Pragma(strings) if strings.iter().any(|text| *text != "nounroll") => Err(
                Finding::doubt(self.offset, "this pragma outside a function"),
            ),
            _ => self.anywhere(statement, "this must stand in a function"),
        }
    }

    fn target_options(&mut self, options: &[&str]) -> Checked {
        for &option in options {
            let offset = self.offset_of(option);
            if option == "debug" {
                self.debug.option = Some(offset);
            }
            self.has_independent_samplers |= option == "texmode_independent";
            let is_known = TARGET_OPTIONS.contains(&option) || option.starts_with("sm_");
            require(is_known, offset, "`.target` has no such option")?;
        }

        let has_both =
            options.contains(&"texmode_unified") && options.contains(&"texmode_independent");
        require(
            !has_both,
            self.offset,
            "a module can have only one texture mode",
        )
    }

    /// `label` is that of the statement before, if it was one.
    #[inline]
    fn in_function(&mut self, statement: &Statement<'a>, label: Option<Label<'a>>) -> Checked {
        match statement {
            Statement::Instruction(instruction) => {
                self.instruction(instruction);
                Ok(())
            }
            Statement::Label(name) => self.label(name),
            Statement::Location(location) => self.debug.location(location, self.text, self.offset),
            Statement::Block => {
                self.symbols.open_block(self.offset);
                Ok(())
            }
            Statement::End => {
                self.close_block();
                Ok(())
            }
            Statement::BranchTargets(targets) => {
                self.name_list(label, Symbol::bare(Kind::BranchTargets))?;
                targets
                    .iter()
                    .try_for_each(|each| self.branch_targets(each))
            }
            Statement::CallTargets(targets) => {
                let callees = self.call_targets(targets);
                self.name_callees(label, callees)
            }
            Statement::CallPrototype(prototype) => {
                let callees = self.call_prototype(prototype);
                self.name_callees(label, callees)
            }
            Statement::Target(target, options) if *target == self.target && options.is_empty() => {
                Ok(())
            }
            Statement::Target(..) => Err(Finding::doubt(self.offset, "`.target` in a function")),
            _ => self.anywhere(
                statement,
                "this cannot stand in a function; a `}` may be missing",
            ),
        }
    }

    /// The statements that may stand both in a function and outside. Others are `misplaced`.
    fn anywhere(&mut self, statement: &Statement<'a>, misplaced: &str) -> Checked {
        match statement {
            Statement::Variables(declaration) => self.variables(declaration),
            Statement::Function(function) => self.function(function),
            Statement::Alias(new, old) => return self.alias(new, old),
            Statement::Pragma(strings) => {
                return strings
                    .iter()
                    .try_for_each(|text| check_pragma(text, self.offset));
            }
            Statement::Verbatim(_) => {}
            Statement::Unknown(name, _) => self.give_up(unknown_directive(name, self.offset)),
            _ => self.give_up(Finding::error(self.offset, misplaced)),
        }
        Ok(())
    }

    fn in_section(&mut self, statement: &Statement<'a>) -> Checked {
        match statement {
            Statement::Data(element_type, values) => {
                return self.debug.line(element_type, values, self.text);
            }
            Statement::Label(name) => {
                self.check_name(name)?;
                return self.debug.label(name, self.offset);
            }
            Statement::End => return self.debug.close_section(self.offset),
            Statement::Verbatim(_) => {}
            _ => self.give_up(Finding::error(self.offset, "expected data, a label or `}`")),
        }
        Ok(())
    }

    fn label(&mut self, name: &'a str) -> Checked {
        // A label is seen only within its own block.
        let mut first_use = self.awaited_labels.remove(name);
        if let Some(outside) = first_use.take_if(|&mut at| at < self.symbols.block_offset()) {
            self.awaited_labels.insert(name, outside);
        }
        self.last_label = Some(Label { name, first_use });

        self.check_name(name)?;
        let entered = self.symbols.declare_label(name);
        entered.map_err(|_| self.duplicate(name))
    }

    /// Makes the label before a list of targets, or before a prototype, the name of that.
    fn name_list(&mut self, label: Option<Label<'a>>, symbol: Symbol) -> Checked {
        let error = || Finding::error(self.offset, "this directive needs a label before it");
        let label = label.ok_or_else(error)?;
        self.symbols.redefine(label.name, symbol);
        match label.first_use {
            Some(offset) => Err(Finding::error(
                offset,
                "expected the label of an instruction",
            )),
            None => Ok(()),
        }
    }

    fn name_callees(&mut self, label: Option<Label<'a>>, callees: Checked<u32>) -> Checked {
        let symbol = Symbol {
            kind: Kind::CallTargets,
            detail: Detail::Callees(callees?),
        };
        self.name_list(label, symbol)
    }

    /// One entry of `.branchtargets`.
    fn branch_targets(&mut self, target: &Variable<'a>) -> Checked {
        let offset = self.offset_of(target.name);
        if target.count.and_then(integer_value).is_some() {
            return Err(Finding::doubt(offset, "the labels of this range"));
        }
        let is_label =
            self.await_label(target.name) || self.symbol(target.name)?.kind == Kind::Label;
        require(is_label, offset, "expected a label")
    }

    fn close_block(&mut self) {
        self.symbols.close_block();
        if self.symbols.depth() > 0 {
            return;
        }
        self.cta_group = None;
        if let Some(body) = self.body.take() {
            self.variables.truncate(body.first_variable);
        }
        if self.awaited_labels.is_empty() {
            return;
        }

        let mut missing = Vec::from_iter(std::mem::take(&mut self.awaited_labels));
        missing.sort_by_key(|&(_, offset)| offset);
        for (name, offset) in missing {
            let message = format!(
                "there is no label {} in this block or around it",
                quoted(name)
            );
            self.findings.add(Finding::error(offset, message));
        }
    }
}
