//! Checks an initialiser against the shape and type of its variable.
//!
//! Initialisers run to megabytes, so the text is walked once and plain integers are never built.

use super::describe;
use super::findings::{Checked, Finding, require};
use super::kind::{Class, Kind};
use super::layout::Layout;
use super::resolve::{constant, name_before_offset};
use super::state::Checker;
use super::symbols::Detail;
use crate::ast::{Operand, Spanned, Values};
use crate::grammar::scan::{blank, integer_value};

type Node<'a> = Spanned<Operand<'a>>;

/// A decimal integer of up to this many digits has at most 64 bits.
const SAFE_DIGITS: usize = 19;

/// An initialiser that is being read.
struct Walk<'w, 'a> {
    checker: &'w mut Checker<'a>,
    values: &'w Values<'a>,
    rest: &'a str,
    element: Layout,
    /// The functions that it names.
    functions: Vec<u32>,
}

impl<'a> Checker<'a> {
    /// Fills in a first dimension of 0. For a table of functions, it gives its callees' index.
    pub(super) fn initializer(
        &mut self,
        values: &Values<'a>,
        element: Layout,
        dimensions: &mut [u64],
    ) -> Checked<Option<u32>> {
        // The fields of a texture or a sampler.
        if !element.scalar.is_register() {
            return Ok(None);
        }
        let mut walk = Walk {
            checker: self,
            values,
            rest: values.text(),
            element,
            functions: Vec::new(),
        };
        let count = walk.array(dimensions)?;
        if let [first @ 0, ..] = dimensions {
            *first = count;
        }

        let functions = walk.functions;
        Ok((!functions.is_empty()).then(|| self.add_callees(&functions)))
    }
}

impl<'a> Walk<'_, 'a> {
    fn offset(&self) -> usize {
        self.checker.offset_of(self.rest)
    }

    #[inline]
    fn skip(&mut self, mark: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(mark) else {
            return false;
        };
        self.rest = blank(rest);
        true
    }

    /// Reads an array with these dimensions, and gives the number of its outermost items.
    ///
    /// Each call takes a brace, and the grammar has bounded how deep those nest.
    fn array(&mut self, dimensions: &[u64]) -> Checked<u64> {
        let start = self.offset();
        let [length, inner @ ..] = dimensions else {
            if self.element.lanes == 1 {
                return self.scalar().map(|()| 1);
            }
            let count = self.list(Self::scalar)?;
            let is_whole = count == u64::from(self.element.lanes);
            require(
                is_whole,
                start,
                "expected one value for each element of the vector",
            )?;
            return Ok(1);
        };

        let count = match inner {
            [] if self.element.lanes == 1 => self.list(Self::scalar)?,
            _ => self.list(|walk| walk.array(inner).map(drop))?,
        };
        if *length > 0 && count > *length {
            let message = format!("expected at most {length} values; found {count}");
            return Err(Finding::error(start, message));
        }
        Ok(count)
    }

    /// Reads items in braces, and counts them.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Checked) -> Checked<u64> {
        let start = self.offset();
        require(self.skip('{'), start, "expected values in braces")?;
        let mut count = 0;
        while !self.skip('}') {
            item(self)?;
            self.skip(',');
            count += 1;
        }
        Ok(count)
    }

    #[inline]
    fn scalar(&mut self) -> Checked {
        let bytes = self.rest.as_bytes();
        let digits = bytes
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        if (1..=SAFE_DIGITS).contains(&digits)
            && matches!(bytes.get(digits), Some(b',' | b'}'))
            && self.element.scalar.class().goes_with(Class::Integer)
        {
            self.rest = &self.rest[digits..];
            return Ok(());
        }

        let is_single = !self.rest.starts_with('{');
        let next = self.values.value_at(self.rest).filter(|_| is_single);
        let error = || Finding::error(self.offset(), "expected one value, without braces");
        let (rest, value) = next.ok_or_else(error)?;
        self.rest = rest;
        self.value(&value)
    }

    fn value(&mut self, value: &Node<'a>) -> Checked {
        let offset = value.span().start;
        let scalar = self.element.scalar;
        let mismatch = |found: &str| {
            let message = format!("a .{} variable cannot start as {found}", scalar.name());
            Err(Finding::error(offset, message))
        };

        if let Operand::Apply(mask, argument) = &value.node
            && mask.starts_with(|c: char| c.is_ascii_digit())
        {
            check_mask(mask, offset)?;
            if self.address(argument)? {
                return match scalar {
                    Kind::U8 | Kind::U32 | Kind::U64 => Ok(()),
                    _ => mismatch("part of an address; that needs .u8"),
                };
            }
            let is_integer = constant(argument)?.kind == Kind::Integer;
            let message = "expected an address or an integer in the mask";
            require(is_integer, argument.span().start, message)?;
            if !scalar.class().goes_with(Class::Integer) {
                return mismatch("an integer");
            }
            return Ok(());
        }

        if self.address(value)? {
            return match scalar {
                Kind::U32 | Kind::U64 => Ok(()),
                _ => mismatch("an address; that needs .u64"),
            };
        }
        let kind = constant(value)?.kind;
        match scalar {
            Kind::F16 | Kind::F16x2 => mismatch("anything but zero; declare it as plain bits"),
            _ if scalar.class().goes_with(kind.class()) => Ok(()),
            _ => mismatch(&describe::kind(kind)),
        }
    }

    /// Checks `name`, `generic(name)` or either with an offset. It is false for anything else.
    fn address(&mut self, value: &Node<'a>) -> Checked<bool> {
        let before_offset = name_before_offset(value)?;
        let (name, is_generic) = match &before_offset.unwrap_or(value).node {
            Operand::Name(name) if *name != "WARP_SZ" => (*name, false),
            Operand::Apply("generic", argument) => match argument.node {
                Operand::Name(name) => (name, true),
                _ => return Ok(false),
            },
            _ => return Ok(false),
        };

        let offset = self.checker.offset_of(name);
        let symbol = self.checker.symbol(name)?;
        if let Detail::Function(index) = symbol.detail {
            let message = "the address of a function cannot have an offset or `generic`";
            require(!is_generic && before_offset.is_none(), offset, message)?;
            self.functions.push(index);
            return Ok(true);
        }
        match symbol.kind {
            Kind::Global | Kind::Const | Kind::TexRef | Kind::SurfRef | Kind::SamplerRef => {
                Ok(true)
            }
            // Old versions have tables of labels.
            Kind::Label => Err(Finding::doubt(offset, "a label in an initialiser")),
            _ => {
                let message = "only a .global or .const variable has an address to start from";
                Err(Finding::error(offset, message))
            }
        }
    }
}

/// A mask picks one whole byte.
fn check_mask(mask: &str, offset: usize) -> Checked {
    let value = integer_value(mask);
    let is_byte = (0..8).any(|byte| value == Some(0xff << (8 * byte)));
    require(
        is_byte,
        offset,
        "expected a mask of one byte, such as 0xFF00",
    )
}
