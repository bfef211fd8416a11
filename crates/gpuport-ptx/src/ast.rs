//! The syntax tree. It borrows from its [`Source`](crate::Source), and prints as PTX.

use crate::{Error, grammar};
use gpuport_core::{CudaTarget, PtxVersion};
use std::ops::Range;

/// A node with its place in [`Source::text`](crate::Source::text). Places play no part in equality.
#[derive(Clone, Debug, Eq)]
pub struct Spanned<T> {
    /// The node.
    pub node: T,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl<T> Spanned<T> {
    /// Its bytes in the source.
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl<T: PartialEq> PartialEq for Spanned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

/// A whole module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tree<'a> {
    /// Its top-level statements.
    pub items: Vec<Item<'a>>,
    /// The statements that could not be read.
    pub errors: Vec<Error>,
}

/// A statement with all that it encloses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item<'a> {
    /// The statement. Never [`Statement::End`].
    pub statement: Spanned<Statement<'a>>,
    /// The body of a function, block or section.
    pub body: Vec<Item<'a>>,
}

/// One directive, label or instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Statement<'a> {
    /// An instruction.
    Instruction(Instruction<'a>),
    /// `name:`
    Label(&'a str),
    /// `.version`
    Version(PtxVersion),
    /// `.target`, with options such as `debug`.
    Target(Option<CudaTarget>, Vec<&'a str>),
    /// `.address_size`
    AddressSize(u32),
    /// A declaration of registers or variables.
    Variables(Box<Declaration<'a>>),
    /// A kernel or function. If it has a body, that follows, up to an [`End`](Self::End).
    Function(Box<Function<'a>>),
    /// `{`, which opens a nested block.
    Block,
    /// `.section name {`
    Section(&'a str),
    /// The `}` of a function, block or section.
    End,
    /// A line of a section, such as `.b8 1, 2`.
    Data(&'a str, Values<'a>),
    /// `.callprototype`, whose name is `_`.
    CallPrototype(Box<Function<'a>>),
    /// `.calltargets`
    CallTargets(Values<'a>),
    /// `.branchtargets`, as written: `L<4>` stands for four labels.
    BranchTargets(Vec<Variable<'a>>),
    /// `.alias new, old;`
    Alias(&'a str, &'a str),
    /// `.pragma`, with its strings, unquoted.
    Pragma(Vec<&'a str>),
    /// `.file`: index, path, and any timestamp and size.
    File(&'a str, &'a str, Vec<&'a str>),
    /// `.loc`
    Location(SourceLocation<'a>),
    /// A whole `#line` or `@@DWARF` line.
    Verbatim(&'a str),
    /// A directive from the future: its name with the dot, and the rest up to the `;`.
    Unknown(&'a str, &'a str),
}

impl Statement<'_> {
    /// Whether statements up to a matching [`End`](Self::End) belong to this one.
    pub fn opens_body(&self) -> bool {
        matches!(self, Self::Block | Self::Section(_))
            || matches!(self, Self::Function(function) if function.has_body)
    }
}

/// An instruction, known or not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instruction<'a> {
    /// The predicate of `@p` or `@!p`, and whether it is negated.
    pub guard: Option<(&'a str, bool)>,
    /// The opcode with its modifiers, as written.
    pub mnemonic: &'a str,
    /// The operands.
    pub operands: Vec<Spanned<Operand<'a>>>,
}

impl<'a> Instruction<'a> {
    /// The `ld` of `ld.global.u32`.
    pub fn opcode(&self) -> &'a str {
        grammar::words(self.mnemonic).next().unwrap_or_default()
    }

    /// The modifiers, without their dots.
    pub fn modifiers(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        grammar::words(self.mnemonic).skip(1)
    }
}

/// An operand, or part of a constant expression.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand<'a> {
    /// A register, variable, function or label, with any selector: `%r1`, `%tid.x`, `%r1.b0`.
    Name(&'a str),
    /// `_`
    Sink,
    /// An integer, as written.
    Integer(&'a str),
    /// A floating-point number, as written.
    Float(&'a str),
    /// `[base+offset, more]`
    Address(Address<'a>),
    /// `{a, b}`
    Vector(Vec<Spanned<Operand<'a>>>),
    /// `(a, b)`: the arguments of a call, or one expression in parentheses.
    List(Vec<Spanned<Operand<'a>>>),
    /// `a|p`: two results.
    Pair(Box<[Spanned<Operand<'a>>; 2]>),
    /// An operator (`-`, `+`, `!`, `~`) or a cast (`(.s64)`, `(.u64)`), and what it applies to.
    Unary(&'static str, Box<Spanned<Operand<'a>>>),
    /// An operator, and its two sides.
    Binary(&'static str, Box<[Spanned<Operand<'a>>; 2]>),
    /// `a ? b : c`
    Conditional(Box<[Spanned<Operand<'a>>; 3]>),
    /// `generic(g)`, or a mask as in `0xFF00(g)`.
    Apply(&'a str, Box<Spanned<Operand<'a>>>),
    /// `array[index]`
    Index(&'a str, Box<Spanned<Operand<'a>>>),
}

/// An operand in square brackets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Address<'a> {
    /// The register or variable.
    pub base: Option<&'a str>,
    /// What is added to the base, or the whole address if there is no base.
    pub offset: Option<Box<Spanned<Operand<'a>>>>,
    /// Any sampler and coordinates.
    pub more: Box<[Spanned<Operand<'a>>]>,
    /// Whether `.unified` follows.
    pub unified: bool,
}

/// A checked list of expressions. Initialisers run to megabytes, so their items are built on demand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Values<'a>(pub(crate) Spanned<&'a str>);

impl<'a> Values<'a> {
    /// The list as written, with any braces.
    pub fn text(&self) -> &'a str {
        self.0.node
    }

    /// Each value in turn, with nested braces flattened.
    pub fn iter(&self) -> impl Iterator<Item = Spanned<Operand<'a>>> + use<'a> {
        grammar::flattened_values(self.0.node, self.0.end as usize)
    }
}

/// A word with a dot and any arguments: `.align 8`, `.maxntid 256, 1, 1`, `.attribute(.managed)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Qualifier<'a> {
    /// The word, without its dot.
    pub name: &'a str,
    /// The arguments as written; empty if there are none.
    pub arguments: &'a str,
}

/// A declaration such as `.global .align 4 .b8 table[16] = {…}`, or one parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration<'a> {
    /// Linkage, state space, alignment and type, in the order written.
    pub qualifiers: Vec<Qualifier<'a>>,
    /// The names declared.
    pub variables: Vec<Variable<'a>>,
}

impl<'a> Declaration<'a> {
    /// The state space, such as `reg` or `global`.
    pub fn space(&self) -> Option<&'a str> {
        self.qualifiers
            .iter()
            .map(|qualifier| qualifier.name)
            .find(|name| grammar::is_state_space(name))
    }

    /// The element type, such as `b32`.
    pub fn element_type(&self) -> Option<&'a str> {
        self.qualifiers
            .iter()
            .map(|qualifier| qualifier.name)
            .find(|name| grammar::is_type(name))
    }

    /// Whether it has this qualifier.
    pub fn has(&self, name: &str) -> bool {
        self.qualifiers
            .iter()
            .any(|qualifier| qualifier.name == name)
    }
}

/// One name in a [`Declaration`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable<'a> {
    /// The name.
    pub name: &'a str,
    /// The 8 of `%r<8>`.
    pub count: Option<&'a str>,
    /// The array dimensions; `None` for `[]`.
    pub dimensions: Vec<Option<Spanned<Operand<'a>>>>,
    /// What follows `=`.
    pub initializer: Option<Values<'a>>,
}

/// The head of a kernel, function or call prototype.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function<'a> {
    /// All before the results: linkage, `entry` or `func`, and attributes.
    pub qualifiers: Vec<Qualifier<'a>>,
    /// The results, if there are parentheses for them.
    pub results: Option<Vec<Declaration<'a>>>,
    /// The name.
    pub name: &'a str,
    /// The parameters, if there are parentheses for them.
    pub parameters: Option<Vec<Declaration<'a>>>,
    /// Performance directives and the like, such as `.maxntid`.
    pub directives: Vec<Qualifier<'a>>,
    /// Whether this defines the function, rather than declaring it.
    pub has_body: bool,
}

impl Function<'_> {
    /// Whether it is an `.entry`.
    pub fn is_kernel(&self) -> bool {
        self.qualifiers
            .iter()
            .any(|qualifier| qualifier.name == "entry")
    }
}

/// A `.loc` directive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLocation<'a> {
    /// File index, line and column.
    pub position: [u32; 3],
    /// For inlined code: the label of the function's name, and the position of the call.
    pub inlined: Option<Box<(Spanned<Operand<'a>>, [u32; 3])>>,
}
