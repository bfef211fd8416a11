//! Declarations of variables and functions.

use super::context::{Grammar, MAX_LIST, Place};
use super::failure::{Parsed, expected};
use super::operand::Node;
use super::scan::{WARP_SIZE_NAME, written};
use super::token::{after, commas, dotted, integer, name, string, symbol};
use super::vocabulary::{is_function_kind, is_type, starts_statement};
use crate::ast::{Declaration, Function, Qualifier, Statement, Variable};
use nom::Parser;
use nom::combinator::opt;
use nom::sequence::{delimited, terminated};

impl Grammar {
    /// A declaration of variables, or the head of a function.
    pub(super) fn declaration(self, input: &str, place: Place) -> Parsed<'_, Statement<'_>> {
        let (rest, qualifiers) = self.qualifiers(input)?;
        if qualifiers.iter().any(|each| is_function_kind(each.name)) {
            let (rest, function) = self.function(qualifiers, rest, place)?;
            return Ok((rest, Statement::Function(function)));
        }
        if !qualifiers.iter().any(|each| is_type(each.name)) {
            return expected(rest, "a type");
        }

        // ptxas takes a declaration of nothing: `.reg .b32;`.
        let (rest, variables) = if rest.starts_with(';') {
            (rest, Vec::new())
        } else {
            commas(|input| self.variable(input))(rest)?
        };
        let (rest, ()) = symbol(b';')(rest)?;
        let declaration = Declaration {
            qualifiers,
            variables,
        };
        Ok((rest, Statement::Variables(Box::new(declaration))))
    }

    /// Any words that start with a dot, each with its arguments. Unknown words are kept.
    fn qualifiers(self, input: &str) -> Parsed<'_, Vec<Qualifier<'_>>> {
        self.qualifiers_until(|_| false, input)
    }

    fn qualifiers_until(
        self,
        is_end: impl Fn(&str) -> bool,
        mut input: &str,
    ) -> Parsed<'_, Vec<Qualifier<'_>>> {
        let mut qualifiers = Vec::new();
        while qualifiers.len() < MAX_LIST
            && let Ok((after_name, name)) = dotted(input)
            && !is_end(name)
        {
            let (rest, ()) = self.skip_arguments(name, after_name)?;
            let arguments = written(after_name, rest);
            qualifiers.push(Qualifier { name, arguments });
            input = rest;
        }
        Ok((input, qualifiers))
    }

    /// Checks the arguments of a qualifier, if it has any.
    fn skip_arguments<'a>(self, qualifier: &str, input: &'a str) -> Parsed<'a, ()> {
        match qualifier {
            "attribute" => self.inside(input)?.skip_attributes(input),
            "pragma" => terminated(commas(string), symbol(b';'))
                .map(drop)
                .parse(input),
            _ if input.starts_with(|c: char| c.is_ascii_digit()) || is_warp_size(input) => {
                commas(integer).map(drop).parse(input)
            }
            // The old numbered constant banks: `.const[2]`.
            "const" => opt((symbol(b'['), integer, symbol(b']')))
                .map(drop)
                .parse(input),
            _ => Ok((input, ())),
        }
    }

    /// `(.managed, .unified(1, 2))`
    fn skip_attributes(self, input: &str) -> Parsed<'_, ()> {
        let attribute = |input| {
            let operands = commas(|input| self.operand(input));
            let arguments = delimited(symbol(b'('), operands, symbol(b')'));
            (dotted, opt(arguments)).parse(input)
        };
        let list = delimited(symbol(b'('), commas(attribute), symbol(b')'));
        list.map(drop).parse(input)
    }

    /// `name<count>[size][size] = initialiser`, of which only the name is needed.
    pub(super) fn variable(self, input: &str) -> Parsed<'_, Variable<'_>> {
        let (rest, name) = name(input)?;
        let (rest, count) = opt(delimited(symbol(b'<'), integer, symbol(b'>'))).parse(rest)?;
        let (mut rest, dimensions) = self.dimensions(rest)?;

        let mut initializer = None;
        if let Some(value) = after(b'=', rest) {
            let (after_value, values) = self.initializer(value)?;
            initializer = Some(values);
            rest = after_value;
        }

        let variable = Variable {
            name,
            count,
            dimensions,
            initializer,
        };
        Ok((rest, variable))
    }

    fn dimensions(self, mut input: &str) -> Parsed<'_, Vec<Option<Node<'_>>>> {
        let mut dimensions = Vec::new();
        while dimensions.len() < MAX_LIST
            && let Some(inside) = after(b'[', input)
        {
            if let Some(rest) = after(b']', inside) {
                dimensions.push(None);
                input = rest;
            } else {
                let (rest, size) = self.operand(inside)?;
                dimensions.push(Some(size));
                (input, ()) = symbol(b']')(rest)?;
            }
        }
        Ok((input, dimensions))
    }

    /// What follows the `qualifiers` of a function, up to and with its `{` or `;`.
    pub(super) fn function<'a>(
        self,
        qualifiers: Vec<Qualifier<'a>>,
        input: &'a str,
        place: Place,
    ) -> Parsed<'a, Box<Function<'a>>> {
        let (rest, results) = self.parameters(input)?;
        let (rest, name) = name(rest)?;
        let (rest, parameters) = self.parameters(rest)?;

        // Old compilers end a `.func`'s prototype with nothing but the next statement.
        let may_end_bare = place == Place::Module && qualifiers.iter().any(is_func);
        let (mut rest, directives) =
            self.qualifiers_until(|word| may_end_bare && starts_statement(word), rest)?;

        // A call prototype, which has no qualifiers, has no body either.
        let has_body = rest.starts_with('{') && !qualifiers.is_empty();
        match after(if has_body { b'{' } else { b';' }, rest) {
            Some(after_end) => rest = after_end,
            None if may_end_bare && (rest.is_empty() || rest.starts_with(['.', '#', '@'])) => {}
            None => return expected(rest, "`{` or `;`"),
        }

        let function = Function {
            qualifiers,
            results,
            name,
            parameters,
            directives,
            has_body,
        };
        Ok((rest, Box::new(function)))
    }

    /// Parameters or results in parentheses; `None` if there are no parentheses.
    fn parameters(self, input: &str) -> Parsed<'_, Option<Vec<Declaration<'_>>>> {
        let Some(inside) = after(b'(', input) else {
            return Ok((input, None));
        };
        if let Some(rest) = after(b')', inside) {
            return Ok((rest, Some(Vec::new())));
        }
        let (rest, parameters) = commas(|input| self.parameter(input))(inside)?;
        let (rest, ()) = symbol(b')')(rest)?;
        Ok((rest, Some(parameters)))
    }

    fn parameter(self, input: &str) -> Parsed<'_, Declaration<'_>> {
        let (rest, qualifiers) = self.qualifiers(input)?;
        if qualifiers.is_empty() {
            return expected(input, "a parameter");
        }
        let (rest, variable) = self.variable(rest)?;
        let parameter = Declaration {
            qualifiers,
            variables: vec![variable],
        };
        Ok((rest, parameter))
    }
}

fn is_warp_size(input: &str) -> bool {
    input.starts_with(WARP_SIZE_NAME) && integer(input).is_ok()
}

fn is_func(qualifier: &Qualifier<'_>) -> bool {
    qualifier.name == "func"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Parsed<'_, Statement<'_>> {
        Grammar::for_text(text).declaration(text, Place::Module)
    }

    fn function(text: &str) -> Function<'_> {
        match parse(text) {
            Ok(("", Statement::Function(function))) => *function,
            other => panic!("not a function: {other:?}"),
        }
    }

    #[test]
    fn qualifiers_keep_their_arguments_as_written() {
        let text = ".const[2] .attribute(.unified(1, 2)) /* x */ .align 4.b8 a";
        let (rest, qualifiers) = Grammar::for_text(text).qualifiers(text).unwrap();
        assert_eq!(rest, "a");

        let arguments: Vec<&str> = qualifiers.iter().map(|each| each.arguments).collect();
        assert_eq!(arguments, ["[2]", "(.unified(1, 2))", "4", ""]);
    }

    #[test]
    fn a_variable_has_a_count_dimensions_and_an_initialiser() {
        let text = "a<8>[][4] = {1}";
        let (_, variable) = Grammar::for_text(text).variable(text).unwrap();
        assert_eq!(variable.count, Some("8"));
        assert!(matches!(variable.dimensions[..], [None, Some(_)]));
        assert_eq!(variable.initializer.unwrap().text(), "{1}");
    }

    #[test]
    fn the_size_of_a_warp_counts_as_an_integer() {
        let function = function(".entry k() .maxntid WARP_SZ, 2 {");
        assert_eq!(function.directives[0].arguments, "WARP_SZ, 2");
    }

    #[test]
    fn a_declaration_may_have_no_names() {
        assert!(parse(".reg .b32;").is_ok());
    }

    #[test]
    fn a_variable_needs_a_type() {
        assert_eq!(parse(".global a;"), expected("a;", "a type"));
    }

    #[test]
    fn empty_parentheses_are_told_from_none() {
        assert_eq!(function(".func f();").parameters, Some(Vec::new()));
        assert_eq!(function(".func f;").parameters, None);
    }

    #[test]
    fn a_function_may_have_results_directives_and_a_body() {
        let function = function(".func (.reg .b32 r) f() .noreturn .abi_preserve 8 {");
        assert_eq!(function.results.unwrap().len(), 1);
        assert_eq!(function.directives.len(), 2);
        assert!(function.has_body);
    }

    #[test]
    fn a_prototype_may_end_where_the_next_statement_starts() {
        for next in ["", ".visible .func g();", ".file 1 \"a\"", ".pragma \"a\";"] {
            let text = format!(".func f() .noreturn {next}");
            assert_eq!(parse(&text).unwrap().0, next);
        }
    }

    #[test]
    fn the_prototype_of_a_kernel_or_inside_a_function_needs_its_semicolon() {
        assert!(parse(".entry k()").is_err());

        let text = ".extern .func f() .reg .b8 a;";
        assert!(
            Grammar::for_text(text)
                .declaration(text, Place::Code)
                .is_err()
        );
    }

    #[test]
    fn a_parameter_needs_qualifiers() {
        assert_eq!(parse(".entry k(a);"), expected("a);", "a parameter"));
    }
}
