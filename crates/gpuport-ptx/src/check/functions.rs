//! Checks the heads of kernels and functions, and enters their names and aliases.

use super::directives::most_registers;
use super::findings::{Checked, Finding, quoted, require};
use super::kind::Kind;
use super::layout::{Extent, Layout, dimensions_of};
use super::qualifiers::Qualifiers;
use super::signature::{Formal, Signature};
use super::state::{Body, Checker, Function};
use super::symbols::{Detail, Duplicate, Symbol};
use super::variables::{check_parameter_alignment, check_type_in_space};
use crate::ast::{self, Declaration};
use crate::typed::keywords::{Linkage, StateSpace};
use std::hash::BuildHasher;

const MAX_PARAMETER_BYTES: u64 = 32_764;

fn declarations<'f, 'a>(list: &'f Option<Vec<Declaration<'a>>>) -> &'f [Declaration<'a>] {
    list.as_deref().unwrap_or_default()
}

impl<'a> Checker<'a> {
    pub(super) fn function(&mut self, function: &ast::Function<'a>) {
        let signature = match self.signature(function) {
            Ok(signature) => signature,
            Err(error) => return self.give_up(error),
        };
        let outcome = self.head(function, &signature);
        self.findings.note(outcome);
        let outcome = self.directives(function);
        self.findings.note(outcome);

        let index = self.enter_function(function, &signature);
        if function.has_body {
            self.symbols.open_block(self.offset);
            self.body = Some(Body {
                function: index,
                first_variable: self.variables.len(),
                most_registers: most_registers(function),
            });
            self.declare_parameters(function, &signature);
        }
    }

    pub(super) fn signature(&self, function: &ast::Function<'a>) -> Checked<Signature> {
        let formals = |list| -> Checked<Vec<Formal>> {
            let formal = |declaration| self.formal(declaration, function);
            declarations(list).iter().map(formal).collect()
        };
        Ok(Signature {
            results: formals(&function.results)?,
            parameters: formals(&function.parameters)?,
            is_noreturn: function
                .directives
                .iter()
                .any(|each| each.name == "noreturn"),
        })
    }

    fn formal(
        &self,
        declaration: &Declaration<'a>,
        function: &ast::Function<'a>,
    ) -> Checked<Formal> {
        let [variable] = &declaration.variables[..] else {
            return Err(Finding::error(
                self.offset,
                "expected one name for a parameter",
            ));
        };
        let offset = self.offset_of(variable.name);
        let require = |holds, message| require(holds, offset, message);
        let qualifiers = Qualifiers::read(self.text, &declaration.qualifiers, offset)?;
        let dimensions = dimensions_of(variable, offset)?;
        let layout = Layout {
            extent: Extent::of(&dimensions),
            ..qualifiers.element
        };

        let is_simple = qualifiers.linkage.is_none() && variable.count.is_none();
        require(
            is_simple && variable.initializer.is_none() && dimensions.len() <= 1,
            "a parameter cannot have linkage, a count, an initialiser or several dimensions",
        )?;
        let is_register = qualifiers.space == StateSpace::Reg;
        let is_param = qualifiers.space == StateSpace::Param;
        if function.is_kernel() {
            require(is_param, "a kernel's parameter must be .param")?;
            require(
                layout.extent != Extent::Unsized,
                "a kernel's parameter needs a size",
            )?;
        } else {
            require(
                is_param || is_register,
                "a parameter must be .param or .reg",
            )?;
            require(
                is_param || dimensions.is_empty(),
                "a register cannot be an array",
            )?;
            if !function.has_body && !layout.scalar.is_register() {
                return Err(Finding::doubt(
                    offset,
                    "a texture or surface in a prototype",
                ));
            }
            require(
                !qualifiers.is_pointer && layout.scalar.is_register(),
                "only a kernel's parameter can be a pointer, a texture, a surface or a sampler",
            )?;
            check_parameter_alignment(layout, offset)?;
        }
        // A mere declaration gives its parameters no room.
        if function.has_body || layout.scalar == Kind::Pred {
            check_type_in_space(layout, qualifiers.space, offset)?;
        }
        Ok(Formal {
            layout,
            is_register,
        })
    }

    /// The rules for a head as a whole.
    fn head(&self, function: &ast::Function<'a>, signature: &Signature) -> Checked {
        self.check_name(function.name)?;
        let offset = self.offset_of(function.name);
        let require = |holds, message| require(holds, offset, message);

        let mut words = function.qualifiers.iter().map(|each| each.name).peekable();
        words.next_if(|word| matches!(*word, "visible" | "extern" | "weak"));
        words.next_if(|word| matches!(*word, "entry" | "func"));
        require(
            words.all(|word| word == "attribute"),
            "expected only `.visible`, `.extern` or `.weak` before `.entry` or `.func`",
        )?;
        require(
            self.body.is_none() || !(function.has_body || function.is_kernel()),
            "a function cannot be defined in another; a `}` may be missing",
        )?;
        require(
            !function.has_body || function.linkage() != Some(Linkage::Extern),
            "an `.extern` function cannot have a body",
        )?;

        if function.is_kernel() {
            require(function.results.is_none(), "a kernel cannot have a result")?;
            let layouts = signature.parameters.iter().map(|formal| formal.layout);
            return require(
                layouts.fold(0, |end, layout| layout.end_from(end)) <= MAX_PARAMETER_BYTES,
                "the kernel's parameters take more than the 32764 bytes that it may have",
            );
        }
        let mut all = declarations(&function.parameters)
            .iter()
            .chain(declarations(&function.results));
        let is_unnamed = |each: &Declaration<'_>| each.variables.iter().any(|it| it.name == "_");
        require(!all.any(is_unnamed), "a function's parameters need names")?;
        check_signature(signature, offset)
    }

    /// Enters a function, or compares it with its earlier declaration, and gives its index.
    fn enter_function(&mut self, function: &ast::Function<'a>, signature: &Signature) -> u32 {
        let index = self.functions.len() as u32;
        let symbol = Symbol {
            kind: if function.is_kernel() {
                Kind::Kernel
            } else {
                Kind::Function
            },
            detail: Detail::Function(index),
        };
        if let Err(Duplicate(earlier)) = self.symbols.declare(function.name, symbol) {
            if let Detail::Function(earlier) = earlier.detail {
                let outcome = self.redeclare_function(earlier, function, signature);
                self.findings.note(outcome);
                return earlier;
            }
            self.findings.add(self.duplicate(function.name));
        }

        self.functions.push(Function {
            name: function.name,
            linkage: function.linkage(),
            is_kernel: function.is_kernel(),
            is_defined: function.has_body,
            signature: signature.clone(),
            signature_hash: self.hasher.hash_one(signature),
            uses: Vec::new(),
            error_if_reached: None,
        });
        index
    }

    fn redeclare_function(
        &mut self,
        index: u32,
        function: &ast::Function<'a>,
        signature: &Signature,
    ) -> Checked {
        let offset = self.offset_of(function.name);
        let earlier = &mut self.functions[index as usize];
        let name = quoted(function.name);
        if earlier.is_defined {
            return Err(Finding::error(offset, format!("{name} is defined already")));
        }
        earlier.is_defined = function.has_body;

        let keeps_linkage = match function.linkage() {
            None => earlier.linkage != Some(Linkage::Extern),
            stated => stated == earlier.linkage,
        };
        let difference = if earlier.is_kernel != function.is_kernel() {
            Some("whether it is a kernel")
        } else if !keeps_linkage {
            Some("its linkage")
        } else {
            signature.difference_from(&earlier.signature)
        };
        match difference {
            Some(what) => {
                let message = format!("{name} differs from its earlier declaration in {what}");
                Err(Finding::error(offset, message))
            }
            None => Ok(()),
        }
    }

    fn declare_parameters(&mut self, function: &ast::Function<'a>, signature: &Signature) {
        let input = if function.is_kernel() {
            Kind::Parameter
        } else {
            Kind::Input
        };
        for (list, formals, kind) in [
            (&function.results, &signature.results, Kind::Output),
            (&function.parameters, &signature.parameters, input),
        ] {
            let variables = declarations(list).iter().flat_map(|each| &each.variables);
            for (variable, formal) in variables.zip(formals) {
                let layout = formal.layout;
                let is_plain_param = !formal.is_register && layout.scalar.is_register();
                let kind = if is_plain_param { kind } else { layout.scalar };
                let outcome = self.declare(variable, kind, layout, None);
                self.findings.note(outcome.map(drop));
            }
        }
    }

    /// `.alias new, old;`
    pub(super) fn alias(&mut self, new: &str, old: &str) -> Checked {
        let alias = self.device_function(new)? as usize;
        let target = self.device_function(old)?;
        let offset = self.offset_of(new);
        let was_defined = std::mem::replace(&mut self.functions[alias].is_defined, true);
        self.functions[alias].uses.push(target);

        let own = &self.functions[alias].signature;
        let function = &self.functions[target as usize];
        require(
            !was_defined && new != old,
            offset,
            "this function is defined already",
        )?;
        let is_weak = function.linkage == Some(Linkage::Weak);
        require(
            !is_weak,
            self.offset_of(old),
            "a `.weak` function cannot have an alias",
        )?;
        match own.difference_from(&function.signature) {
            Some(what) => {
                let message = format!("the alias differs from its function in {what}");
                Err(Finding::error(offset, message))
            }
            None => Ok(()),
        }
    }

    fn device_function(&self, name: &str) -> Checked<u32> {
        let symbol = self.symbol(name)?;
        match (symbol.kind, symbol.detail) {
            (Kind::Function, Detail::Function(index)) => Ok(index),
            _ => Err(Finding::error(self.offset_of(name), "expected a `.func`")),
        }
    }
}

/// The rules that a device function shares with a prototype.
pub(super) fn check_signature(signature: &Signature, offset: usize) -> Checked {
    let require = |holds, message| require(holds, offset, message);
    let Signature {
        results,
        parameters,
        is_noreturn,
    } = signature;
    let all_but_last = parameters
        .split_last()
        .map_or(&[][..], |(_, others)| others);

    require(
        results
            .iter()
            .chain(all_but_last)
            .all(|formal| formal.layout.extent != Extent::Unsized),
        "only the last parameter may be an array of no size",
    )?;
    require(
        results.len() <= 1 || results.iter().all(|formal| formal.is_register),
        "a function can have only one .param result",
    )?;
    require(
        results.is_empty() || !is_noreturn,
        "a `.noreturn` function cannot have a result",
    )
}
