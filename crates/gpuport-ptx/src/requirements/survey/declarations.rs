//! Surveys the declarations of functions and variables.

use super::instructions::Role;
use super::state::{OpenKernel, Pass};
use super::{directives, launch};
use crate::ast::{Declaration, Function, Operand, Values};
use crate::requirements::footprint::{declared_bytes, is_unsized};
use gpuport_core::Sm;

/// Kernel parameters beyond this many bytes need a later PTX version.
const SMALL_PARAMETERS: u64 = 4352;
const FERMI: Sm = Sm::new(20);

impl<'a> Pass<'a> {
    pub(super) fn function(&mut self, function: &Function<'a>, depth: usize) {
        let name = function.name;
        let start = self.offset();
        let is_kernel = function.is_kernel();

        let new_node = || self.shared.add_function(name);
        let declared = self.survey.functions.declare(name, new_node);
        declared.is_kernel |= is_kernel;
        declared.is_defined |= function.has_body;
        let node = declared.node;

        self.registers.start_function();
        self.signature(function);
        self.survey.refusals.check_function(function, start);
        if is_kernel {
            self.kernel_parameters(function);
        }
        if self.sm.is_some_and(|sm| sm < FERMI) {
            self.parameters_before_fermi(function);
        }
        if !function.has_body {
            return;
        }

        self.survey.has_definitions = true;
        self.shared.open_function(node, function);
        self.bodies.open_function(name);
        for parameter in parameters_and_results(function) {
            self.hide_outer_names(parameter, depth);
        }
        if is_kernel {
            let kernel = launch::kernel_of(function, self.sm);
            self.open_kernel = Some(OpenKernel {
                kernel,
                node,
                start,
            });
        }
    }

    pub(super) fn signature(&mut self, function: &Function<'a>) {
        let uses = &mut self.survey.uses;
        directives::count_qualifiers(&function.qualifiers, uses);
        directives::count_qualifiers(&function.directives, uses);
        for parameter in parameters_and_results(function) {
            directives::count_declaration(parameter, uses);
            self.registers.declare(parameter, parameter.space());
            if parameter.variables.iter().any(is_unsized) {
                uses.count_named("unsized array parameter");
            }
        }
    }

    fn kernel_parameters(&mut self, kernel: &Function<'a>) {
        let sizes = kernel.parameters.iter().flatten().map(declared_bytes);
        let bytes = sizes.fold(0, u64::saturating_add);
        self.survey.parameter_bytes = self.survey.parameter_bytes.max(bytes);
        if bytes > SMALL_PARAMETERS {
            let uses = &mut self.survey.uses;
            uses.count_named("kernel parameters over 4352 bytes");
        }
    }

    /// Later targets allow these in any version, so there they are not worth counting.
    fn parameters_before_fermi(&mut self, function: &Function<'a>) {
        let uses = &mut self.survey.uses;
        for parameter in parameters_and_results(function) {
            if function.is_kernel() {
                uses.count_named("parameters after a kernel's name");
            } else if parameter.has("param") {
                uses.count_named(".param in a function");
            }
        }
    }

    pub(super) fn alias(&mut self, alias: &'a str, function: &'a str) {
        self.survey.uses.count_named(".alias");

        let functions = &mut self.survey.functions;
        let declared = functions.declare(alias, || self.shared.add_function(alias));
        declared.is_defined = true;
        let alias_node = declared.node;
        if let Some(function) = functions.get(function) {
            self.shared.add_alias(alias_node, function.node);
        }
    }

    pub(super) fn call_targets(&mut self, targets: &Values<'a>) {
        self.survey.uses.count_named(".calltargets");
        for target in targets.iter() {
            self.names_within(&target.node);
        }
    }

    pub(super) fn variables(&mut self, declaration: &Declaration<'a>, depth: usize) {
        let offset = self.offset();
        let space = declaration.space();
        directives::count_declaration(declaration, &mut self.survey.uses);

        self.hide_outer_names(declaration, depth);
        if space == Some("shared") {
            self.shared.declare_shared(declaration, depth);
        }
        if space == Some("const") {
            let bytes = declared_bytes(declaration);
            self.survey.constant_bytes = self.survey.constant_bytes.saturating_add(bytes);
        }

        if depth == 0 {
            self.survey.has_definitions |= !declaration.has("extern");
            self.survey.refusals.check_variables(declaration, offset);
        } else {
            self.registers.declare(declaration, space);
        }

        for variable in &declaration.variables {
            if depth == 0 {
                self.registers.declare_other(variable.name);
            }
            if let Some(values) = &variable.initializer {
                self.initializer(variable.name, values, depth);
            }
        }
    }

    fn hide_outer_names(&mut self, declaration: &Declaration<'a>, depth: usize) {
        for variable in &declaration.variables {
            if variable.count.is_none() {
                self.hide_outer_name(variable.name, depth);
            }
        }
    }

    /// Notes a name that is declared inside `depth` blocks.
    pub(super) fn hide_outer_name(&mut self, name: &'a str, depth: usize) {
        self.shared.hide(name, depth);
        self.survey.functions.hide(name, depth);
    }

    fn initializer(&mut self, variable: &'a str, values: &Values<'a>, depth: usize) {
        // Tables of plain numbers are the bulk, and need not be parsed again.
        let is_more_than_a_number = |byte: u8| byte.is_ascii_alphabetic() || byte == b'(';
        if !values.text().bytes().any(is_more_than_a_number) {
            return;
        }

        let mut holds_functions = false;
        for value in values.iter() {
            let mut operand = &value.node;
            if let Operand::Apply(head, argument) = operand {
                operand = &argument.node;
                directives::count_operator(head, operand, &mut self.survey.uses);
            }
            if let Operand::Name(name) = operand {
                holds_functions |= self.function_name(name, Role::TakeAddress).is_some();
            }
        }
        if holds_functions {
            self.shared.declare_function_table(variable, depth);
        }
    }
}

fn parameters_and_results<'f, 'a>(
    function: &'f Function<'a>,
) -> impl Iterator<Item = &'f Declaration<'a>> {
    let lists = function.parameters.iter().chain(&function.results);
    lists.flatten()
}
