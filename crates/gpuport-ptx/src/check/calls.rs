//! Checks a call against what it calls: `call (results), callee, (arguments), prototype;`

use super::describe;
use super::findings::{Checked, Finding, quoted, require};
use super::forms::check_dots;
use super::kind::{Class, Kind};
use super::layout::{Extent, Layout};
use super::signature::{Formal, SMALL_SCALAR, Signature};
use super::state::{Callees, Checker};
use super::symbols::Detail;
use super::table::rules::Role;
use crate::ast::{Instruction, Operand, Spanned};

type Node<'a> = Spanned<Operand<'a>>;

/// The operands of a call.
struct Call<'c, 'a> {
    results: &'c [Node<'a>],
    callee: &'a str,
    arguments: &'c [Node<'a>],
    /// For a call through a pointer: a prototype, a list of targets or a table of functions.
    targets: Option<&'a str>,
}

/// What a call passes, or takes a result in.
struct Actual {
    kind: Kind,
    /// None for a constant or the sink.
    layout: Option<Layout>,
    offset: usize,
}

impl<'c, 'a> Call<'c, 'a> {
    fn of(mut operands: &'c [Node<'a>]) -> Option<Self> {
        let results = take_list(&mut operands).unwrap_or_default();
        let callee = take_name(&mut operands)?;
        let arguments = take_list(&mut operands).unwrap_or_default();
        let targets = take_name(&mut operands);
        operands.is_empty().then_some(Self {
            results,
            callee,
            arguments,
            targets,
        })
    }
}

fn take_list<'c, 'a>(operands: &mut &'c [Node<'a>]) -> Option<&'c [Node<'a>]> {
    let Operand::List(items) = &operands.first()?.node else {
        return None;
    };
    *operands = &operands[1..];
    Some(items)
}

fn take_name<'a>(operands: &mut &[Node<'a>]) -> Option<&'a str> {
    let Operand::Name(name) = operands.first()?.node else {
        return None;
    };
    *operands = &operands[1..];
    Some(name)
}

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, instruction: &Instruction<'a>) -> Checked {
        let offset = self.offset_of(instruction.mnemonic);
        check_dots(instruction.mnemonic, offset)?;
        let has_only_uni = instruction.modifiers().all(|word| word == "uni");
        require(has_only_uni, offset, "`call` takes no modifier but `.uni`")?;
        let Some(call) = Call::of(&instruction.operands) else {
            let message = "expected `call (results), function, (arguments);`";
            return Err(Finding::error(offset, message));
        };

        let results = self.results(call.results)?;
        if let Some(constant) = results.iter().find(|actual| actual.kind.is_constant()) {
            return Err(match call.targets {
                None => Finding::error(constant.offset, "a constant cannot take a result"),
                Some(_) => Finding::doubt(constant.offset, "a constant for a result"),
            });
        }
        let arguments = self.actuals(call.arguments)?;
        if let Some(sink) = arguments.iter().find(|actual| actual.kind == Kind::Sink) {
            return Err(Finding::error(sink.offset, "`_` cannot be an argument"));
        }

        let callee = self.offset_of(call.callee);
        let mut has_small_scalar = false;
        for signature in self.signatures(&call)? {
            compare_counts(signature, &results, &arguments, callee)?;
            compare(&signature.results, &results)?;
            compare(&signature.parameters, &arguments)?;
            has_small_scalar |= signature.has_small_scalar();
        }
        // A function that is called by name is checked as one that a kernel reaches.
        if has_small_scalar && call.targets.is_some() {
            self.fail_if_reached(Finding::error(callee, SMALL_SCALAR));
        }
        Ok(())
    }

    fn results(&mut self, operands: &[Node<'a>]) -> Checked<Vec<Actual>> {
        for operand in operands {
            if let Operand::Name(name) = operand.node
                && let Some(symbol) = self.symbols.get(name)
                && let Detail::Variable(index) = symbol.detail
            {
                self.variables[index as usize].holds_result = true;
            }
        }
        self.actuals(operands)
    }

    fn actuals(&mut self, operands: &[Node<'a>]) -> Checked<Vec<Actual>> {
        operands.iter().map(|each| self.actual(each)).collect()
    }

    fn actual(&mut self, operand: &Node<'a>) -> Checked<Actual> {
        let part = self.value(operand)?;
        let kind = part.kind;
        let offset = part.span.start;
        let is_simple = part.oddity.is_harmless();

        let layout = if is_simple && kind.is_register() {
            let lanes = match part.role {
                Role::Vector(lanes) => lanes as u8,
                Role::Value | Role::Base => 1,
            };
            Some(Layout {
                scalar: kind,
                lanes,
                extent: Extent::Single,
                alignment: kind.bytes() * u64::from(lanes),
            })
        } else if let Operand::Name(name) = operand.node
            && let (Kind::Argument, Detail::Variable(index)) = (kind, self.symbol(name)?.detail)
        {
            Some(self.variables[index as usize].layout)
        } else if is_simple && (kind.is_constant() || kind == Kind::Sink) {
            None
        } else {
            let found = describe::part(&part, self.text);
            let expected = "a register, a constant or a .param variable of the caller";
            let message = format!("`call` expects {expected}; found {found}");
            return Err(Finding::error(offset, message));
        };
        Ok(Actual {
            kind,
            layout,
            offset,
        })
    }

    /// The signatures of all that a call may reach.
    fn signatures(&mut self, call: &Call<'_, 'a>) -> Checked<Vec<&Signature>> {
        let callee = self.symbol(call.callee)?;
        let offset = self.offset_of(call.callee);
        let unexpected = |expected: &str| {
            let found = describe::kind(callee.kind);
            let name = quoted(call.callee);
            Finding::error(
                offset,
                format!("`call` expects {expected}; found {name}, {found}"),
            )
        };

        let Some(targets) = call.targets else {
            let (Kind::Function, Detail::Function(index)) = (callee.kind, callee.detail) else {
                return Err(unexpected("a function, or a pointer and a prototype"));
            };
            self.use_function(index);
            return Ok(vec![&self.functions[index as usize].signature]);
        };

        let is_number = callee.kind.is_register() && callee.kind.class().goes_with(Class::Integer);
        if !is_number || !matches!(callee.kind.bytes(), 4 | 8) {
            return Err(unexpected("a register with the address of a function"));
        }
        let index = match self.symbol(targets)?.detail {
            Detail::Callees(index) => Some(index),
            Detail::Variable(index) => self.variables[index as usize].callees,
            _ => None,
        };
        let message = "expected the label of a `.callprototype` or a `.calltargets`, \
                       or an array of functions";
        let index = index.ok_or_else(|| Finding::error(self.offset_of(targets), message))?;
        Ok(match &self.callees[index as usize] {
            Callees::Prototype(signature) => vec![signature],
            Callees::Functions(indices) => {
                let signature = |&index: &u32| &self.functions[index as usize].signature;
                indices.iter().map(signature).collect()
            }
        })
    }
}

fn compare_counts(
    signature: &Signature,
    results: &[Actual],
    arguments: &[Actual],
    offset: usize,
) -> Checked {
    let wrong = |what: &str, expected: usize, found: usize| {
        let plural = if expected == 1 { "" } else { "s" };
        let message = format!("the callee has {expected} {what}{plural}, and the call has {found}");
        Err(Finding::error(offset, message))
    };
    let most = signature.parameters.len();
    if results.len() != signature.results.len() {
        wrong("result", signature.results.len(), results.len())
    } else if !(signature.fewest_arguments()..=most).contains(&arguments.len()) {
        wrong("parameter", most, arguments.len())
    } else {
        Ok(())
    }
}

fn compare(formals: &[Formal], actuals: &[Actual]) -> Checked {
    for (formal, actual) in formals.iter().zip(actuals) {
        let found = match actual.layout {
            Some(layout) if formal.takes(layout) => continue,
            Some(layout) => format!("`{layout}`"),
            None if actual.kind == Kind::Sink || formal.takes_constant(actual.kind) => continue,
            None => describe::kind(actual.kind),
        };
        let message = format!("the callee expects `{}` here; found {found}", formal.layout);
        return Err(Finding::error(actual.offset, message));
    }
    Ok(())
}
