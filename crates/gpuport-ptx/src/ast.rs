//! The syntax tree. It borrows from its [`Source`](crate::Source), and prints as PTX.

use crate::grammar::scan::words;
use crate::grammar::vocabulary::{is_state_space, is_type};
use gpuport_core::{CudaTarget, Error, PtxVersion};
use std::ops::Range;
use std::slice;

/// A node with its place in [`Source::text`](crate::Source::text).
///
/// Places play no part in equality, so a tree equals the tree of its own printed text.
#[derive(Clone, Debug, Eq)]
pub struct Spanned<T> {
    /// The node.
    pub node: T,
    // Offsets of 32 bits keep nodes small. The stream refuses text that they cannot span.
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl<T> Spanned<T> {
    #[inline(always)]
    pub(crate) fn new(node: T, start: usize, end: usize) -> Self {
        Self {
            node,
            start: start as u32,
            end: end as u32,
        }
    }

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
    /// Why some statements could not be read. Their text stays in the tree, as
    /// [`Statement::Unread`], and the printed tree starts with a comment for each error.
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
    /// A whole `#line` or `@@DWARF` line, or a stray backslash.
    Verbatim(&'a str),
    /// A directive that this crate does not know: its name with the dot, and the rest up to `;`.
    Unknown(&'a str, &'a str),
    /// Text that could not be read, as written. Only a tree has these; a stream has the errors.
    Unread(&'a str),
    /// A comment on a line of its own, with its `//` or `/* */`. Only
    /// [`Source::tree_with_comments`](crate::Source::tree_with_comments) keeps comments.
    Comment(&'a str),
    /// A comment at the end of the line before it.
    TrailingComment(&'a str),
}

impl Statement<'_> {
    /// Whether statements up to a matching [`End`](Self::End) belong to this one.
    #[inline]
    pub fn opens_body(&self) -> bool {
        match self {
            Self::Block | Self::Section(_) => true,
            Self::Function(function) => function.has_body,
            _ => false,
        }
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
        words(self.mnemonic).next().unwrap_or_default()
    }

    /// The modifiers, without their dots.
    pub fn modifiers(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        words(self.mnemonic).skip(1)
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

impl<'a> Operand<'a> {
    /// Calls `visit` with each register, variable, function or label in it, however deep.
    pub(crate) fn visit_names(&self, visit: &mut impl FnMut(&'a str)) {
        let children: &[Spanned<Self>] = match self {
            Self::Sink | Self::Integer(_) | Self::Float(_) => &[],
            Self::Name(name) => return visit(name),
            Self::Address(address) => {
                if let Some(base) = address.base {
                    visit(base);
                }
                if let Some(offset) = &address.offset {
                    offset.node.visit_names(visit);
                }
                &address.more
            }
            Self::Index(array, index) => {
                visit(array);
                slice::from_ref(index)
            }
            Self::Vector(items) | Self::List(items) => items,
            Self::Pair(sides) | Self::Binary(_, sides) => sides.as_slice(),
            Self::Conditional(parts) => parts.as_slice(),
            Self::Unary(_, operand) | Self::Apply(_, operand) => slice::from_ref(operand),
        };
        for child in children {
            child.node.visit_names(visit);
        }
    }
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

/// A checked list of expressions.
///
/// Initialisers run to megabytes, so their items are built on demand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Values<'a>(pub(crate) Spanned<&'a str>);

impl<'a> Values<'a> {
    /// The list as written, with any braces.
    pub fn text(&self) -> &'a str {
        self.0.node
    }

    // `parse` and `iter` need the grammar, so they are in `grammar/values.rs`.
}

/// A word with a dot and any arguments: `.align 8`, `.maxntid 256, 1`, `.attribute(.managed)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Qualifier<'a> {
    /// The word, without its dot.
    pub name: &'a str,
    /// The arguments as written; empty if there are none.
    pub arguments: &'a str,
}

fn names<'a>(qualifiers: &[Qualifier<'a>]) -> impl Iterator<Item = &'a str> {
    qualifiers.iter().map(|qualifier| qualifier.name)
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
        names(&self.qualifiers).find(|name| is_state_space(name))
    }

    /// The element type, such as `b32`.
    pub fn element_type(&self) -> Option<&'a str> {
        names(&self.qualifiers).find(|name| is_type(name))
    }

    /// Whether it has this qualifier.
    pub fn has(&self, name: &str) -> bool {
        names(&self.qualifiers).any(|each| each == name)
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
        names(&self.qualifiers).any(|name| name == "entry")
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    /// The statement after the opening brace.
    fn first_in_block<'a>(source: &'a Source<'_>) -> Statement<'a> {
        source.statements().nth(1).unwrap().unwrap().node
    }

    #[test]
    fn places_play_no_part_in_equality() {
        assert_eq!(Spanned::new('a', 0, 1), Spanned::new('a', 5, 6));
    }

    #[test]
    fn a_declaration_finds_its_space_and_type_among_its_qualifiers() {
        let source = Source::new(b"{ .visible .global .align 8 .v2 .f32 a; }");
        let Statement::Variables(declaration) = first_in_block(&source) else {
            panic!("not a declaration");
        };
        assert_eq!(declaration.space(), Some("global"));
        assert_eq!(declaration.element_type(), Some("f32"));
        assert!(declaration.has("v2"));
    }

    #[test]
    fn names_are_found_at_any_depth() {
        let source = Source::new(b"{ op ([a+b, {c}], d[e], -f + generic(g), h ? i|j : 1); }");
        let Statement::Instruction(instruction) = first_in_block(&source) else {
            panic!("not an instruction");
        };
        let mut names = String::new();
        instruction.operands[0]
            .node
            .visit_names(&mut |name| names.push_str(name));
        assert_eq!(names, "abcdefghij");
    }
}
