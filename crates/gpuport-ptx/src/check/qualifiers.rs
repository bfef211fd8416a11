//! Reads the words before a declared name, which ptxas takes only in one order:
//! linkage; state space, alignment and attributes; vector size; type; what a pointer points at.

use super::findings::{Checked, Finding, quoted, require};
use super::kind::Kind;
use super::layout::{Extent, Layout};
use super::place::offset_in;
use crate::ast::Qualifier;
use crate::grammar::scan::integer_value;
use crate::typed::keywords::{Linkage, StateSpace};

const LARGEST_VECTOR_BYTES: u64 = 16;

/// What the qualifiers of a declaration say.
pub(super) struct Qualifiers {
    pub(super) linkage: Option<Linkage>,
    pub(super) space: StateSpace,
    /// The layout of a variable that is no array.
    pub(super) element: Layout,
    pub(super) is_managed: bool,
    /// Whether `.ptr` or `.align` follows the type, as only a kernel's parameter may have it.
    pub(super) is_pointer: bool,
}

/// Takes the qualifiers of a declaration from the front, one at a time.
struct Reader<'q, 'a> {
    text: &'a str,
    rest: &'q [Qualifier<'a>],
    /// Where the last one that was taken, or else the declaration, starts.
    offset: usize,
}

impl Qualifiers {
    /// `offset` is where the declaration starts in `text`.
    pub(super) fn read(text: &str, qualifiers: &[Qualifier<'_>], offset: usize) -> Checked<Self> {
        let mut reader = Reader {
            text,
            rest: qualifiers,
            offset,
        };
        let takes_arguments = |word| matches!(word, "align" | "attribute" | "const");
        let mut others = qualifiers.iter().filter(|each| !takes_arguments(each.name));
        if let Some(stray) = others.find(|each| !each.arguments.is_empty()) {
            return Err(Finding::error(
                offset_in(text, stray.arguments),
                "expected a name",
            ));
        }
        let linkage = reader.take(Linkage::from_word);

        let mut space = None;
        let mut alignment = None;
        let mut is_managed = false;
        loop {
            if let Some(found) = reader.take(StateSpace::from_word) {
                require(space.is_none(), reader.offset, "a second state space")?;
                space = Some(found);
            } else if let Some(bytes) = reader.alignment()? {
                alignment = Some(bytes);
            } else if let Some(attributes) = reader.take_named("attribute") {
                is_managed |= attributes.contains(".managed");
            } else {
                break;
            }
        }
        let space = space.ok_or_else(|| reader.expected("a state space"))?;

        let element = reader.element(alignment)?;
        let is_pointer = reader.pointer()?;
        if !reader.rest.is_empty() {
            return Err(reader.expected("a name after the type"));
        }
        Ok(Self {
            linkage,
            space,
            element,
            is_managed,
            is_pointer,
        })
    }
}

impl<'a> Reader<'_, 'a> {
    /// Takes the next qualifier if `meaning` makes anything of its word.
    fn take<T>(&mut self, meaning: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (first, rest) = self.rest.split_first()?;
        let value = meaning(first.name)?;
        self.offset = self.offset_of(first);
        self.rest = rest;
        Some(value)
    }

    /// Takes the next qualifier if it has this name, and gives its arguments.
    fn take_named(&mut self, name: &str) -> Option<&'a str> {
        let arguments = self.rest.first()?.arguments;
        self.take(|word| (word == name).then_some(arguments))
    }

    fn offset_of(&self, qualifier: &Qualifier<'_>) -> usize {
        offset_in(self.text, qualifier.name).saturating_sub(".".len())
    }

    fn expected(&self, what: &str) -> Finding {
        match self.rest.first() {
            Some(found) => {
                let word = quoted(&format!(".{}", found.name));
                Finding::error(
                    self.offset_of(found),
                    format!("expected {what}, found {word}"),
                )
            }
            None => Finding::error(self.offset, format!("expected {what} after this")),
        }
    }

    fn alignment(&mut self) -> Checked<Option<u64>> {
        let Some(arguments) = self.take_named("align") else {
            return Ok(None);
        };
        let bytes = integer_value(arguments).and_then(|bytes| u32::try_from(bytes).ok());
        let is_valid = bytes.is_some_and(u32::is_power_of_two);
        require(is_valid, self.offset, "an alignment must be a power of two")?;
        Ok(bytes.map(u64::from))
    }

    fn element(&mut self, alignment: Option<u64>) -> Checked<Layout> {
        let lanes = self.take(|word| match word {
            "v2" => Some(2),
            "v4" => Some(4),
            _ => None,
        });
        let scalar = self.take(|word| match word {
            "texref" | "surfref" | "samplerref" => Kind::named(word),
            _ => Kind::of_type(word),
        });
        let wanted = "a type that a variable can have, such as `.b32`";
        let scalar = scalar.ok_or_else(|| self.expected(wanted))?;

        let bytes = scalar.bytes() * u64::from(lanes.unwrap_or(1));
        if lanes.is_some() {
            let is_number = scalar.is_register() && scalar != Kind::Pred;
            require(is_number, self.offset, "a vector cannot be of this type")?;
            let message = "a vector may have at most 128 bits";
            require(bytes <= LARGEST_VECTOR_BYTES, self.offset, message)?;
        }
        Ok(Layout {
            scalar,
            lanes: lanes.unwrap_or(1),
            extent: Extent::Single,
            alignment: alignment.unwrap_or(bytes),
        })
    }

    /// `.ptr .global .align 8`, or any sensible part of it.
    fn pointer(&mut self) -> Checked<bool> {
        let has_ptr = self.take_named("ptr").is_some();
        if has_ptr {
            self.take(|word| matches!(word, "const" | "global" | "local" | "shared").then_some(()));
        }
        Ok(self.alignment()?.is_some() || has_ptr)
    }
}
