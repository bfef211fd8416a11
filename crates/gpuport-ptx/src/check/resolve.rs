//! Looks up the names in an operand, and takes it apart.

use super::findings::{Checked, Finding, quoted, require};
use super::kind::{Class, Kind};
use super::layout::Extent;
use super::part::{Oddity, Part};
use super::special::Special;
use super::state::Checker;
use super::symbols::{Detail, Symbol};
use super::table::rules::Role;
use super::vectors::Elements;
use crate::ast::{Address, Operand, Spanned};
use crate::grammar::register::Register;
use crate::typed::constant::Constant;
use std::ops::Range;

type Node<'a> = Spanned<Operand<'a>>;

impl<'a> Checker<'a> {
    /// Adds the parts of an operand to `parts`.
    pub(super) fn resolve(&mut self, operand: &Node<'a>, parts: &mut Vec<Part>) -> Checked {
        match &operand.node {
            Operand::Address(address) => {
                parts.push(self.base(address, operand.span())?);
                if !address.more.is_empty() {
                    check_coordinates(address, operand.span().start)?;
                }
                for item in &address.more {
                    let part = self.value_or_vector(item)?;
                    // The table has no place for the sampler before a texture's coordinates.
                    if part.kind != Kind::SamplerRef || !self.has_independent_samplers {
                        parts.push(part);
                    }
                }
            }
            Operand::Pair(sides) => {
                for side in sides.as_ref() {
                    forbid_selector(side)?;
                    parts.push(self.value_or_vector(side)?);
                }
            }
            _ => parts.push(self.value_or_vector(operand)?),
        }
        Ok(())
    }

    fn value_or_vector(&mut self, operand: &Node<'a>) -> Checked<Part> {
        let Operand::Vector(items) = &operand.node else {
            return self.value(operand);
        };
        let mut elements = Elements::default();
        for item in items {
            elements.add(self.value(item)?, self.text)?;
        }
        elements.finish(operand.span())
    }

    /// A name, a constant, or one of the few expressions that ptxas allows around a name.
    pub(super) fn value(&mut self, operand: &Node<'a>) -> Checked<Part> {
        let span = operand.span();
        match &operand.node {
            Operand::Sink => Ok(Part::new(Kind::Sink, span)),
            Operand::Name(name) if *name != "WARP_SZ" => self.named(name, span),
            Operand::Unary(operator @ ("!" | "-"), inner) if is_symbol(inner) => {
                self.negated(operator, inner, span)
            }
            Operand::Binary(..) => {
                let Some(name) = name_before_offset(operand)? else {
                    return constant(operand);
                };
                forbid_selector(name)?;
                let mut part = self.value(name)?;
                part.oddity = Oddity::Offset;
                part.span = span;
                Ok(part)
            }
            Operand::Index(array, index) => self.element_of(array, index, span),
            _ => constant(operand),
        }
    }

    fn named(&mut self, name: &'a str, span: Range<usize>) -> Checked<Part> {
        if let Some((register, end)) = Register::read(self.text.as_bytes(), span.start)
            && end == span.start + name.len()
            && let Some(kind) = self.symbols.stems.kind_of(register)
        {
            return Ok(Part::new(kind, span));
        }

        let (name, selector) = match name.split_once('.') {
            Some((name, selector)) if !name.is_empty() => (name, Some(selector)),
            _ => (name, None),
        };
        let symbol = self.symbol(name)?;
        if let Detail::Function(index) = symbol.detail {
            self.use_function(index);
        }

        let mut part = Part::new(symbol.kind, span);
        match (symbol.detail, selector) {
            (Detail::Lanes(lanes), None) => {
                part.role = Role::Vector(lanes.into());
                if !symbol.kind.is_register() {
                    part.oddity = Oddity::SpecialVector;
                }
            }
            (_, None) => {}
            (Detail::Lanes(lanes), Some(selector)) => {
                let message = "expected `.x`, `.y`, `.z` or `.w` after a vector register";
                let error = || Finding::error(part.span.start, message);
                let exists = lane_of(selector).ok_or_else(error)? < lanes;
                part.oddity = if exists {
                    Oddity::Lane
                } else {
                    Oddity::Unchecked
                };
            }
            (_, Some(selector)) => {
                let message = || format!("{} has no part `.{selector}`", quoted(name));
                let error = || Finding::error(part.span.start, message());
                let is_word = symbol.kind.is_register() && symbol.kind.bytes() == 4;
                let selected = video_selector(selector).filter(|_| is_word);
                part.kind = selected.ok_or_else(error)?;
            }
        }
        Ok(part)
    }

    /// What a name without a selector stands for.
    pub(super) fn symbol(&self, name: &str) -> Checked<Symbol> {
        if let Some(symbol) = self.symbols.get(name) {
            return Ok(symbol);
        }
        let offset = self.offset_of(name);
        match Special::named(name) {
            Some(Special::Scalar(kind)) => Ok(Symbol::bare(kind)),
            Some(Special::Vector(kind)) => Ok(Symbol {
                kind,
                detail: Detail::Lanes(4),
            }),
            Some(Special::Undocumented) => Err(Finding::doubt(offset, &quoted(name))),
            None => Err(Finding::undeclared(offset, name)),
        }
    }

    /// `!p` or `-r`.
    fn negated(&mut self, operator: &str, inner: &Node<'a>, span: Range<usize>) -> Checked<Part> {
        let inner = self.value(inner)?;
        if operator == "!" {
            let is_predicate = inner.kind.class() == Class::Predicate;
            require(is_predicate, span.start, "`!` needs a predicate")?;
            return Ok(Part::new(Kind::NotPred, span));
        }
        let is_word = inner.kind.is_register() && inner.kind.bytes() == 4;
        let is_part = matches!(inner.kind, Kind::Byte | Kind::Half);
        let is_integer = inner.kind.class().goes_with(Class::Integer);
        let message = "only a 32-bit integer register can be negated";
        require((is_word && is_integer) || is_part, span.start, message)?;
        Ok(Part::new(Kind::Negated, span))
    }

    /// `array[index]`, which is the address of the array but for the value.
    fn element_of(&mut self, array: &str, index: &Node<'a>, span: Range<usize>) -> Checked<Part> {
        let symbol = self.symbol(array)?;
        let is_array = matches!(symbol.detail, Detail::Variable(variable)
            if self.variables[variable as usize].layout.extent != Extent::Single);
        require(is_array, span.start, "only an array can have an index")?;

        forbid_selector(index)?;
        let index = self.value(index)?;
        let is_integer = index.kind.class().goes_with(Class::Integer);
        require(is_integer, index.span.start, "an index must be an integer")?;

        let mut part = Part::new(symbol.kind, span);
        part.oddity = Oddity::Indexed;
        Ok(part)
    }

    /// The start of an address: `[name]`, `[name+4]` or `[4]`.
    fn base(&mut self, address: &Address<'a>, span: Range<usize>) -> Checked<Part> {
        let mut part = match address.base {
            None | Some("WARP_SZ") => Part::new(Kind::Integer, span),
            Some(name) => {
                let start = self.offset_of(name);
                let message = "a register in an address cannot have a selector";
                require(!name.contains('.'), start, message)?;
                self.named(name, start..start + name.len())?
            }
        };
        if let Role::Vector(_) = part.role {
            return Err(Finding::error(
                part.span.start,
                "a vector cannot be an address",
            ));
        }
        part.role = Role::Base;

        let Some(offset) = &address.offset else {
            return Ok(part);
        };
        let start = offset.span().start;
        let before = self.text[..start].trim_end();
        if address.base.is_some_and(|name| before.ends_with(name)) {
            return Err(Finding::error(start, "a negative offset is written `+-`"));
        }
        let offset = constant(offset)?;
        let is_integer = offset.kind == Kind::Integer;
        require(
            is_integer,
            start,
            "the offset of an address must be an integer",
        )?;
        part.value = offset.value;
        Ok(part)
    }
}

/// ptxas's grammar takes `v.x` only as a whole operand, or as an element of a vector.
fn forbid_selector(operand: &Node<'_>) -> Checked {
    let has_selector = matches!(operand.node, Operand::Name(name) if name.contains('.'));
    let message = "a name cannot have a selector here";
    require(!has_selector, operand.span().start, message)
}

/// The grammar of `[texture, {x, y}]`, which starts at `offset`.
fn check_coordinates(address: &Address<'_>, offset: usize) -> Checked {
    let is_bare = address.offset.is_none() && !address.unified;
    let message = "an address with coordinates cannot have an offset or `.unified`";
    require(is_bare, offset, message)?;
    for item in &address.more {
        let is_simple = matches!(item.node, Operand::Name(_) | Operand::Vector(_));
        require(is_simple, item.span().start, "expected a name or a vector")?;
        forbid_selector(item)?;
    }
    Ok(())
}

fn is_symbol(operand: &Node<'_>) -> bool {
    matches!(operand.node, Operand::Name(name) if name != "WARP_SZ")
}

/// The `name` of `name+4+8`, if the sum starts with one.
pub(super) fn name_before_offset<'n, 'a>(sum: &'n Node<'a>) -> Checked<Option<&'n Node<'a>>> {
    let mut first = sum;
    let mut is_plus = false;
    let mut terms = Vec::new();
    while let Operand::Binary(operator @ ("+" | "-"), sides) = &first.node {
        is_plus = *operator == "+";
        terms.push(&sides[1]);
        first = &sides[0];
    }
    if !is_plus || !(is_symbol(first) || matches!(first.node, Operand::Apply(..))) {
        return Ok(None);
    }

    for term in terms {
        let is_integer = constant(term)?.kind == Kind::Integer;
        require(
            is_integer,
            term.span().start,
            "an offset must be an integer",
        )?;
    }
    Ok(Some(first))
}

pub(super) fn constant(operand: &Node<'_>) -> Checked<Part> {
    let span = operand.span();
    let (kind, value) = match operand.node.value() {
        Some(Constant::Signed(value)) => (Kind::Integer, value),
        Some(Constant::Unsigned(value)) => (Kind::Integer, value.cast_signed()),
        Some(Constant::F32(_)) => (Kind::Single, 0),
        Some(Constant::F64(value)) if value.is_infinite() && is_decimal(&operand.node) => {
            return Err(Finding::error(span.start, "this number is too large"));
        }
        Some(Constant::F64(_)) => (Kind::Double, 0),
        None => return Err(no_constant(operand)),
    };
    Ok(Part {
        value,
        ..Part::new(kind, span)
    })
}

fn is_decimal(operand: &Operand<'_>) -> bool {
    matches!(operand, Operand::Float(text) if !text.contains(['d', 'D']))
}

fn no_constant(operand: &Node<'_>) -> Finding {
    let offset = operand.span().start;
    // ptxas notices only some overflows.
    if has_huge_integer(&operand.node) {
        return Finding::doubt(offset, "an integer of more than 64 bits");
    }
    let mut has_names = false;
    operand.node.visit_names(&mut |_| has_names = true);
    Finding::error(
        offset,
        match operand.node {
            Operand::Name(_) => "expected a constant",
            Operand::Vector(_) | Operand::Address(_) | Operand::Pair(_) => {
                "expected a single value"
            }
            _ if has_names => "a name cannot be part of an expression, except as in `name+4`",
            _ => "this expression mixes types, computes with a `0f` or divides by zero",
        },
    )
}

fn has_huge_integer(operand: &Operand<'_>) -> bool {
    match operand {
        Operand::Integer(_) => operand.value().is_none(),
        Operand::Unary(_, inner) => has_huge_integer(&inner.node),
        Operand::Binary(_, sides) => sides.iter().any(|side| has_huge_integer(&side.node)),
        _ => false,
    }
}

fn lane_of(selector: &str) -> Option<u8> {
    match selector {
        "x" | "r" => Some(0),
        "y" | "g" => Some(1),
        "z" | "b" => Some(2),
        "w" | "a" => Some(3),
        _ => None,
    }
}

fn video_selector(selector: &str) -> Option<Kind> {
    let are_below = |digits: &[u8], bound| digits.iter().all(|digit| (b'0'..bound).contains(digit));
    match selector.as_bytes() {
        [b'b', b'0'..=b'3'] => Some(Kind::Byte),
        [b'h', b'0'..=b'1'] => Some(Kind::Half),
        [b'h', b'0'..=b'3', b'0'..=b'3'] => Some(Kind::Halves),
        [b'b', digits @ ..] if digits.len() == 4 && are_below(digits, b'8') => Some(Kind::Bytes),
        [b'b', digits @ ..] if matches!(digits.len(), 2 | 3) && are_below(digits, b'4') => {
            Some(Kind::SomeBytes)
        }
        _ => None,
    }
}
