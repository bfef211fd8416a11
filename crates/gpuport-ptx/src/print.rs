//! Prints the tree as PTX that parses to the same tree.

use crate::ast::{
    Address, Declaration, Function, Instruction, Item, Operand, Qualifier, SourceLocation, Spanned,
    Statement, Tree, Variable,
};
use crate::grammar::operand::Precedence;
use gpuport_core::CudaTarget;
use std::fmt::{Display, Formatter, Result};

/// Prints as its items with a separator between them.
struct Joined<'a, T> {
    items: &'a [T],
    separator: &'static str,
}

impl<T: Display> Display for Joined<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for (index, item) in self.items.iter().enumerate() {
            if index > 0 {
                f.write_str(self.separator)?;
            }
            write!(f, "{item}")?;
        }
        Ok(())
    }
}

fn commas<T>(items: &[T]) -> Joined<'_, T> {
    let separator = ", ";
    Joined { items, separator }
}

fn spaces<T>(items: &[T]) -> Joined<'_, T> {
    let separator = " ";
    Joined { items, separator }
}

impl Display for Tree<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        // Unread text is printed too, but not all that is lost shows there: a missing `}` is added.
        for error in &self.errors {
            writeln!(f, "// error in the source: {}", error.message())?;
        }

        let mut lines = Lines {
            f,
            last: Last::None,
        };
        lines.write_items(&self.items, 0)?;
        lines.end_line()
    }
}

/// Writes statements on lines. A line ends only when the next starts, as a comment may trail it.
struct Lines<'a, 'f> {
    f: &'a mut Formatter<'f>,
    last: Last,
}

/// The line that was written last.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    None,
    /// A comment may follow on it.
    Open,
    /// It would swallow anything that followed on it, as `//` does.
    Full,
}

impl Lines<'_, '_> {
    fn write_items(&mut self, items: &[Item<'_>], depth: usize) -> Result {
        let indent = "\t".repeat(depth);
        for Item { statement, body } in items {
            self.write_statement(&statement.node, &indent)?;
            if statement.node.opens_body() {
                self.write_items(body, depth + 1)?;
                self.write_statement(&Statement::End, &indent)?;
            }
        }
        Ok(())
    }

    fn write_statement(&mut self, statement: &Statement<'_>, indent: &str) -> Result {
        match statement {
            Statement::TrailingComment(_) if self.last == Last::Open => self.f.write_str(" ")?,
            Statement::Label(_) => self.end_line()?,
            _ => {
                self.end_line()?;
                self.f.write_str(indent)?;
            }
        }

        self.last = match statement {
            Statement::TrailingComment(text) if text.starts_with("/*") => Last::Open,
            Statement::TrailingComment(_)
            | Statement::Comment(_)
            | Statement::Verbatim(_)
            | Statement::Unread(_) => Last::Full,
            _ => Last::Open,
        };
        write!(self.f, "{statement}")
    }

    fn end_line(&mut self) -> Result {
        if self.last == Last::None {
            return Ok(());
        }
        self.f.write_str("\n")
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
            Self::Instruction(instruction) => write_instruction(f, instruction),
            Self::Label(name) => write!(f, "{name}:"),
            Self::Version(version) => write!(f, ".version {version}"),
            Self::Target(target, options) => write_target(f, *target, options),
            Self::AddressSize(bits) => write!(f, ".address_size {bits}"),
            Self::Variables(declaration) => write!(f, "{declaration};"),
            Self::Function(function) => function.fmt(f),
            Self::Block => f.write_str("{"),
            Self::Section(name) => write!(f, ".section {name} {{"),
            Self::End => f.write_str("}"),
            Self::Data(element_type, values) => write!(f, ".{element_type} {}", values.text()),
            Self::CallPrototype(prototype) => write!(f, ".callprototype{prototype}"),
            Self::CallTargets(targets) => write!(f, ".calltargets {};", targets.text()),
            Self::BranchTargets(labels) => write!(f, ".branchtargets {};", commas(labels)),
            Self::Alias(new, old) => write!(f, ".alias {new}, {old};"),
            Self::Pragma(strings) => write_pragma(f, strings),
            Self::File(index, path, details) => {
                write!(f, ".file {index} \"{path}\"")?;
                write_each_after_comma(f, details)
            }
            Self::Location(location) => write_location(f, location),
            Self::Verbatim(text)
            | Self::Unread(text)
            | Self::Comment(text)
            | Self::TrailingComment(text) => f.write_str(text),
            Self::Unknown(name, rest) => write!(f, "{name} {rest};"),
        }
    }
}

fn write_instruction(f: &mut Formatter<'_>, instruction: &Instruction<'_>) -> Result {
    if let Some((predicate, is_negated)) = instruction.guard {
        let not = if is_negated { "!" } else { "" };
        write!(f, "@{not}{predicate} ")?;
    }
    f.write_str(instruction.mnemonic)?;
    if !instruction.operands.is_empty() {
        write!(f, " {}", commas(&instruction.operands))?;
    }
    f.write_str(";")
}

fn write_target(f: &mut Formatter<'_>, target: Option<CudaTarget>, options: &[&str]) -> Result {
    let Some(target) = target else {
        return write!(f, ".target {}", commas(options));
    };
    write!(f, ".target {target}")?;
    write_each_after_comma(f, options)
}

fn write_pragma(f: &mut Formatter<'_>, strings: &[&str]) -> Result {
    let quoted: Vec<String> = strings.iter().map(|text| format!("\"{text}\"")).collect();
    write!(f, ".pragma {};", commas(&quoted))
}

fn write_location(f: &mut Formatter<'_>, location: &SourceLocation<'_>) -> Result {
    write!(f, ".loc {}", spaces(&location.position))?;
    if let Some((function, call)) = location.inlined.as_deref() {
        write!(f, ", function_name {function}, inlined_at {}", spaces(call))?;
    }
    Ok(())
}

fn write_each_after_comma<T: Display>(f: &mut Formatter<'_>, items: &[T]) -> Result {
    for item in items {
        write!(f, ", {item}")?;
    }
    Ok(())
}

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Name(text) | Self::Integer(text) | Self::Float(text) => f.write_str(text),
            Self::Sink => f.write_str("_"),
            Self::Address(address) => write_address(f, address),
            Self::Vector(items) => write!(f, "{{{}}}", commas(items)),
            Self::List(items) => write!(f, "({})", commas(items)),
            Self::Pair(results) => {
                let [first, second] = results.as_ref();
                write!(f, "{first}|{second}")
            }
            Self::Unary(operator, operand) => {
                write!(f, "{operator}{}", Part::of(&operand.node, Precedence::Term))
            }
            Self::Binary(operator, sides) => {
                let [left, right] = sides.as_ref();
                let precedence = Precedence::of(self);
                let left = Part::of(&left.node, precedence);
                // Equal operators group leftwards.
                let right = Part {
                    operand: &right.node,
                    needs_parentheses: Precedence::of(&right.node) <= precedence,
                };
                write!(f, "{left} {operator} {right}")
            }
            Self::Conditional(parts) => {
                let [condition, if_true, if_false] = parts.as_ref();
                let condition = Part::of(&condition.node, Precedence::Assignment);
                write!(f, "{condition} ? {if_true} : {if_false}")
            }
            Self::Apply(head, argument) => write!(f, "{head}({argument})"),
            Self::Index(array, index) => write!(f, "{array}[{index}]"),
        }
    }
}

/// Part of an expression. A tree that was read has its parentheses, but a built one may not.
struct Part<'t, 'a> {
    operand: &'t Operand<'a>,
    needs_parentheses: bool,
}

impl<'t, 'a> Part<'t, 'a> {
    /// An operand in a place where nothing may bind more weakly than `weakest`.
    fn of(operand: &'t Operand<'a>, weakest: Precedence) -> Self {
        Self {
            operand,
            needs_parentheses: Precedence::of(operand) < weakest,
        }
    }
}

impl Display for Part<'_, '_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if self.needs_parentheses {
            write!(f, "({})", self.operand)
        } else {
            self.operand.fmt(f)
        }
    }
}

fn write_address(f: &mut Formatter<'_>, address: &Address<'_>) -> Result {
    f.write_str("[")?;
    match (address.base, &address.offset) {
        (Some(base), Some(offset)) => write!(f, "{base}+{offset}")?,
        (Some(base), None) => f.write_str(base)?,
        (None, Some(offset)) => write!(f, "{offset}")?,
        (None, None) => {}
    }
    write_each_after_comma(f, &address.more)?;
    f.write_str(if address.unified { "].unified" } else { "]" })
}

impl Display for Qualifier<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self { name, arguments } = self;
        let is_attached = arguments.is_empty() || arguments.starts_with(['(', '[']);
        let gap = if is_attached { "" } else { " " };
        write!(f, ".{name}{gap}{arguments}")
    }
}

impl Display for Declaration<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(
            f,
            "{} {}",
            spaces(&self.qualifiers),
            commas(&self.variables)
        )
    }
}

impl Display for Variable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(self.name)?;
        if let Some(count) = self.count {
            write!(f, "<{count}>")?;
        }
        for dimension in &self.dimensions {
            match dimension {
                Some(size) => write!(f, "[{size}]")?,
                None => f.write_str("[]")?,
            }
        }
        if let Some(values) = &self.initializer {
            write!(f, " = {}", values.text())?;
        }
        Ok(())
    }
}

impl Display for Function<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}", spaces(&self.qualifiers))?;
        if let Some(results) = &self.results {
            write!(f, " ({})", commas(results))?;
        }
        write!(f, " {}", self.name)?;
        if let Some(parameters) = &self.parameters {
            write!(f, "({})", commas(parameters))?;
        }
        for directive in &self.directives {
            write!(f, " {directive}")?;
        }
        f.write_str(if self.has_body { " {" } else { ";" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    fn printed(text: &str) -> String {
        Source::new(text.as_bytes()).tree().to_string()
    }

    #[test]
    fn bodies_are_indented_and_labels_are_not() {
        let expected = ".entry k() {\n\t{\nL:\n\t\tret;\n\t}\n}\n";
        assert_eq!(printed(".entry k(){{L: ret;}}"), expected);
    }

    #[test]
    fn a_statement_that_could_not_be_read_is_printed_as_written() {
        assert_eq!(
            printed("{ exit; mov  a b; ret; }"),
            "// error in the source: expected `,` or `;`, found `b`\n\
             {\n\texit;\n\tmov  a b;\n\tret;\n}\n"
        );
    }

    #[test]
    fn a_bad_function_head_keeps_one_brace() {
        assert!(printed(".entry k(^) { ret; }").ends_with("\n.entry k(^)\n{\n\tret;\n}\n"));
    }

    #[test]
    fn all_that_follows_the_last_error_is_printed() {
        let text = "^;".repeat(200) + "last;";
        assert_eq!(printed(&text).matches("^;").count(), 200);
        assert!(printed(&text).ends_with("last;\n"));
    }

    #[test]
    fn text_behind_a_nul_is_said_to_be_lost() {
        assert!(printed("L:\0M:").starts_with("// error in the source: a NUL byte"));
    }

    #[test]
    fn a_built_expression_gets_the_parentheses_that_it_needs() {
        let binary = |operator, sides: [Operand<'static>; 2]| {
            Operand::Binary(operator, Box::new(sides.map(Spanned::unplaced)))
        };
        let less = || binary("-", [Operand::Name("a"), Operand::Integer("1")]);
        assert_eq!(binary("-", [less(), less()]).to_string(), "a - 1 - (a - 1)");
        assert_eq!(
            binary("*", [less(), less()]).to_string(),
            "(a - 1) * (a - 1)"
        );

        let negated = Operand::Unary("-", Box::new(Spanned::unplaced(less())));
        assert_eq!(negated.to_string(), "-(a - 1)");
    }

    #[test]
    fn directives_in_their_usual_spelling_print_as_written() {
        for line in [
            ".target sm_90a, debug",
            ".target texmode_unified",
            ".file 1 \"C:\\a.cu\", 2, 3",
            ".loc 1 2 3, function_name L + 4, inlined_at 1 5 6",
            ".pragma \"a\", \"b\";",
            ".alias a, b;",
            ".global .attribute(.managed) .align 4 .b8 a[][2] = {{1, 2}}, b<3>;",
            ".extern .func (.reg .b32 r) f(.reg .b32 a, .reg .b32 b) .noreturn;",
            ".callprototype _();",
            ".future 1, 2;",
        ] {
            assert_eq!(printed(line), format!("{line}\n"));
        }
    }

    #[test]
    fn instructions_in_their_usual_spelling_print_as_written() {
        for line in [
            "@!p ld.v2.u32 {_, r}, [d+-4].unified;",
            "tex.1d r|p, [t, s, {r}];",
            "call (r), f, (a, b);",
            "mov.u32 a[1], (1 ? ~2 : (.s64)3) * generic(g);",
            "st.u8 [16], 1.5;",
        ] {
            assert_eq!(
                printed(&format!("{{{line}}}")),
                format!("{{\n\t{line}\n}}\n")
            );
        }
    }
}
