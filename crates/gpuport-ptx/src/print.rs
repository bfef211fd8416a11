//! Prints the tree as PTX that parses to the same tree.

use crate::ast::{
    Declaration, Function, Item, Operand, Qualifier, Spanned, Statement, Tree, Variable,
};
use std::fmt::{Display, Formatter, Result};

fn separated<T: Display>(
    f: &mut Formatter<'_>,
    items: impl IntoIterator<Item = T>,
    separator: &str,
) -> Result {
    items
        .into_iter()
        .enumerate()
        .try_for_each(|(index, item)| write!(f, "{}{item}", if index > 0 { separator } else { "" }))
}

fn enclosed<T: Display>(
    f: &mut Formatter<'_>,
    open: &str,
    items: impl IntoIterator<Item = T>,
    close: &str,
) -> Result {
    f.write_str(open)?;
    separated(f, items, ", ")?;
    f.write_str(close)
}

fn items(f: &mut Formatter<'_>, list: &[Item<'_>], depth: usize) -> Result {
    let indent = "\t".repeat(depth);
    for item in list {
        let is_label = matches!(item.statement.node, Statement::Label(_));
        writeln!(
            f,
            "{}{}",
            if is_label { "" } else { &indent },
            item.statement
        )?;
        if item.statement.node.opens_body() {
            items(f, &item.body, depth + 1)?;
            writeln!(f, "{indent}}}")?;
        }
    }
    Ok(())
}

impl Display for Tree<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        items(f, &self.items, 0)
    }
}

impl<T: Display> Display for Spanned<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.node.fmt(f)
    }
}

impl Display for Statement<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Instruction(instruction) => {
                if let Some((predicate, negated)) = instruction.guard {
                    write!(f, "@{}{predicate} ", if negated { "!" } else { "" })?;
                }
                f.write_str(instruction.mnemonic)?;
                enclosed(
                    f,
                    if instruction.operands.is_empty() {
                        ""
                    } else {
                        " "
                    },
                    &instruction.operands,
                    ";",
                )
            }
            Self::Label(name) => write!(f, "{name}:"),
            Self::Version(version) => write!(f, ".version {version}"),
            Self::Target(target, options) => {
                let words = target
                    .iter()
                    .map(ToString::to_string)
                    .chain(options.iter().map(ToString::to_string));
                enclosed(f, ".target ", words, "")
            }
            Self::AddressSize(bits) => write!(f, ".address_size {bits}"),
            Self::Variables(declaration) => write!(f, "{declaration};"),
            Self::Function(function) => function.fmt(f),
            Self::Block => f.write_str("{"),
            Self::Section(name) => write!(f, ".section {name} {{"),
            Self::End => f.write_str("}"),
            Self::Data(element_type, values) => write!(f, ".{element_type} {}", values.text()),
            Self::CallPrototype(prototype) => write!(f, ".callprototype{prototype}"),
            Self::CallTargets(targets) => write!(f, ".calltargets {};", targets.text()),
            Self::BranchTargets(labels) => enclosed(f, ".branchtargets ", labels, ";"),
            Self::Alias(new, old) => write!(f, ".alias {new}, {old};"),
            Self::Pragma(strings) => enclosed(
                f,
                ".pragma ",
                strings.iter().map(|text| format!("\"{text}\"")),
                ";",
            ),
            Self::File(index, path, details) => {
                write!(f, ".file {index} \"{path}\"")?;
                details
                    .iter()
                    .try_for_each(|detail| write!(f, ", {detail}"))
            }
            Self::Location(location) => {
                f.write_str(".loc ")?;
                separated(f, location.position, " ")?;
                location
                    .inlined
                    .as_deref()
                    .map_or(Ok(()), |(function, call)| {
                        write!(f, ", function_name {function}, inlined_at ")?;
                        separated(f, call, " ")
                    })
            }
            Self::Verbatim(line) => f.write_str(line),
            Self::Unknown(name, rest) => write!(f, "{name} {rest};"),
        }
    }
}

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Name(text) | Self::Integer(text) | Self::Float(text) => f.write_str(text),
            Self::Sink => f.write_str("_"),
            Self::Address(address) => {
                write!(f, "[{}", address.base.unwrap_or_default())?;
                if let Some(offset) = &address.offset {
                    write!(
                        f,
                        "{}{offset}",
                        if address.base.is_some() { "+" } else { "" }
                    )?;
                }
                address
                    .more
                    .iter()
                    .try_for_each(|operand| write!(f, ", {operand}"))?;
                f.write_str(if address.unified { "].unified" } else { "]" })
            }
            Self::Vector(items) => enclosed(f, "{", items, "}"),
            Self::List(items) => enclosed(f, "(", items, ")"),
            Self::Pair(sides) => write!(f, "{}|{}", sides[0], sides[1]),
            Self::Unary(operator, operand) => write!(f, "{operator}{operand}"),
            Self::Binary(operator, sides) => write!(f, "{} {operator} {}", sides[0], sides[1]),
            Self::Conditional(parts) => write!(f, "{} ? {} : {}", parts[0], parts[1], parts[2]),
            Self::Apply(head, argument) => write!(f, "{head}({argument})"),
            Self::Index(array, index) => write!(f, "{array}[{index}]"),
        }
    }
}

impl Display for Qualifier<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let is_attached = self.arguments.is_empty() || self.arguments.starts_with(['(', '[']);
        write!(
            f,
            ".{}{}{}",
            self.name,
            if is_attached { "" } else { " " },
            self.arguments
        )
    }
}

impl Display for Declaration<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        separated(f, &self.qualifiers, " ")?;
        enclosed(f, " ", &self.variables, "")
    }
}

impl Display for Variable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(self.name)?;
        self.count
            .iter()
            .try_for_each(|count| write!(f, "<{count}>"))?;
        self.dimensions
            .iter()
            .try_for_each(|size| enclosed(f, "[", size, "]"))?;
        self.initializer
            .iter()
            .try_for_each(|values| write!(f, " = {}", values.text()))
    }
}

impl Display for Function<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        separated(f, &self.qualifiers, " ")?;
        self.results
            .iter()
            .try_for_each(|results| enclosed(f, " (", results, ")"))?;
        write!(f, " {}", self.name)?;
        self.parameters
            .iter()
            .try_for_each(|parameters| enclosed(f, "(", parameters, ")"))?;
        self.directives
            .iter()
            .try_for_each(|directive| write!(f, " {directive}"))?;
        f.write_str(if self.has_body { " {" } else { ";" })
    }
}
