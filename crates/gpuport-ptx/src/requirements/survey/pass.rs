//! Hands each statement to the part of the survey that it concerns.

use super::directives;
use super::registers::is_register_or_label;
use super::state::Pass;
use super::uses::Used;
use crate::ast::{Spanned, Statement};
use crate::feed;
use crate::grammar::plain::PlainInstruction;
use crate::grammar::plain_names::PlainRegisters;
use crate::spellings::Spelling;
use gpuport_core::Error;

impl<'a> feed::Pass<'a> for Pass<'a> {
    #[inline(always)]
    fn plain_instruction(&mut self, plain: &PlainInstruction, spelling: Option<Spelling>) {
        self.survey_plain(plain, spelling);
    }

    fn plain_registers(&mut self, registers: PlainRegisters<'a>, depth: usize) {
        let name = registers.name;
        self.registers.declare_one(name, registers.element_type);
        if registers.count.is_none() {
            self.hide_outer_name(name, depth);
        }
    }

    #[inline]
    fn statement(&mut self, statement: &Spanned<Statement<'a>>, depth: usize) {
        self.survey.uses.offset = statement.span().start;
        if let Statement::Instruction(instruction) = &statement.node {
            self.bodies.instruction(instruction);
            self.instruction(instruction);
        } else {
            self.directive(&statement.node, depth);
        }
    }

    fn error(&mut self, error: &Error) {
        self.survey.errors.push(error.clone());
    }
}

impl<'a> Pass<'a> {
    fn directive(&mut self, statement: &Statement<'a>, depth: usize) {
        let uses = &mut self.survey.uses;
        match statement {
            Statement::Version(_) => {
                self.note_header(self.has_version);
                self.has_version = true;
            }
            Statement::Target(target, options) => {
                // ptxas lets a target be repeated, in one directive or in another.
                for option in options {
                    if option.parse().ok() != *target || target.is_none() {
                        uses.count(Used::TargetOption(option));
                    }
                }
                if let Some(target) = *target {
                    self.sm = Some(target.sm());
                    let earlier = self.target.replace(target);
                    self.note_header(earlier.is_some_and(|earlier| earlier != target));
                }
            }
            Statement::AddressSize(_) => uses.count_named(".address_size"),
            Statement::Variables(declaration) => self.variables(declaration, depth),
            Statement::Function(function) => self.function(function, depth),
            Statement::Alias(alias, function) => self.alias(alias, function),
            Statement::CallPrototype(prototype) => {
                uses.count_named(".callprototype");
                self.signature(prototype);
            }
            Statement::CallTargets(targets) => self.call_targets(targets),
            Statement::BranchTargets(_) => uses.count_named(".branchtargets"),
            Statement::Pragma(strings) => {
                for text in strings {
                    directives::count_pragma(text, uses);
                }
            }
            Statement::File(_, _, details) if !details.is_empty() => {
                uses.count_named(".file with a timestamp");
            }
            Statement::Location(location) if location.inlined.is_some() => {
                uses.count_named(".loc with inlined_at");
            }
            Statement::Section(_) => self.in_section = true,
            Statement::Data(element_type, values) => {
                directives::count_section_data(element_type, values, uses);
            }
            Statement::Label(_) if self.in_section => uses.count_named("label in a section"),
            Statement::Label(name) => {
                self.registers.declare_other(name);
                if !is_register_or_label(name.as_bytes()) {
                    self.survey.functions.hide(name, depth);
                }
                self.bodies.label(name);
            }
            Statement::End => self.close_block(depth),
            Statement::Unknown(name, _) => {
                uses.count(Used::UnknownDirective(name));
            }
            Statement::Instruction(_)
            | Statement::Block
            | Statement::File(..)
            | Statement::Location(_)
            | Statement::Verbatim(_)
            | Statement::Unread(_)
            | Statement::Comment(_)
            | Statement::TrailingComment(_) => {}
        }
    }

    fn note_header(&mut self, is_repeated: bool) {
        if is_repeated && self.survey.repeated_header.is_none() {
            self.survey.repeated_header = Some(self.offset());
        }
    }

    fn close_block(&mut self, depth: usize) {
        self.shared.close_block(depth);
        self.survey.functions.close_block(depth);
        if depth > 0 {
            return;
        }

        self.in_section = false;
        self.bodies.close_function();
        if let Some(open) = self.open_kernel.take() {
            let mut kernel = open.kernel;
            kernel.size = (self.offset() + "}".len() - open.start) as u64;
            self.survey.kernels.push(kernel);
            self.kernel_nodes.push(open.node);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Analysis, Source};

    fn analyze(body: &str) -> Analysis {
        let text = format!(".version 8.0\n.target sm_90\n{body}");
        Source::new(text.as_bytes()).analyze()
    }

    fn count(analysis: &Analysis, name: &str) -> u64 {
        let features = analysis.features().iter();
        let named = features.filter(|feature| feature.name() == name);
        named.map(|feature| feature.count()).sum()
    }

    #[test]
    fn cached_instructions_are_counted_with_their_special_registers() {
        let body = "mov.u32 %r1, %r2;\n".repeat(3) + &"mov.u32 %r1, %smid;\n".repeat(7);
        let analysis = analyze(&format!(".entry k() {{ {body} }}"));
        assert_eq!(count(&analysis, "mov.u32"), 10);
        assert_eq!(count(&analysis, "%smid"), 7);
    }

    #[test]
    fn a_form_that_depends_on_a_registers_type_is_not_cached() {
        let analysis = analyze(
            ".entry k() {
                .reg .pred %p<2>;
                .reg .b32 %r<2>;
                cp.async.ca.shared.global [%r0], [%r1], 4, %r1;
                cp.async.ca.shared.global [%r0], [%r1], 4, %p1;
            }",
        );
        assert_eq!(analysis.features().len(), 2);
    }

    #[test]
    fn addresses_of_kernels_and_functions_are_told_apart() {
        let analysis = analyze(
            ".func f() {} .entry c() {}
            .global .u64 table[1] = {f};
            .entry k() { mov.u64 %rd1, f; mov.u64 %rd1, c; call f; }",
        );
        assert_eq!(count(&analysis, "address of a function"), 2);
        assert_eq!(count(&analysis, "address of a kernel"), 1);
    }

    #[test]
    fn a_kernel_runs_from_its_head_to_its_last_brace() {
        let kernel = ".visible .entry k() { { ret; } }";
        let analysis = analyze(&format!(".entry declared();\n{kernel}\n.func f() {{}}"));
        assert_eq!(analysis.kernels().len(), 1);
        assert_eq!(analysis.kernels()[0].size, kernel.len() as u64);
    }

    #[test]
    fn a_module_of_only_external_names_is_empty() {
        assert!(analyze(".extern .func f(); .extern .global .b8 a;").is_empty());
        assert!(!analyze(".global .b8 a;").is_empty());
    }

    #[test]
    fn a_second_target_is_an_error_and_a_line_of_options_is_not() {
        assert_eq!(analyze(".target sm_80").errors().len(), 1);
        assert_eq!(analyze(".target texmode_unified").errors(), []);
    }
}
