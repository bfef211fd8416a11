//! Directives: the header, declarations, functions and debug information.

use super::operand::written;
use super::token::{
    blank, dotted, integer, is_state_space, is_type, name, number, small_integer, string, symbol,
};
use super::{Failure, Grammar, MAX_LIST, Parsed, expected};
use crate::ast::{Declaration, Function, Operand, Qualifier, SourceLocation, Statement, Variable};
use nom::Parser;
use nom::combinator::{opt, verify};
use nom::multi::many_m_n;
use nom::sequence::{delimited, preceded, terminated};

fn commas<'a, T>(
    item: impl Fn(&'a str) -> Parsed<'a, T>,
) -> impl Parser<&'a str, Output = Vec<T>, Error = Failure> {
    move |mut input: &'a str| {
        let mut items = Vec::new();
        loop {
            let (rest, next) = item(input)?;
            items.push(next);
            match symbol(b',')(rest) {
                Ok((next, ())) if items.len() < MAX_LIST => input = next,
                _ => return Ok((rest, items)),
            }
        }
    }
}

fn keyword<'a>(word: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Failure> {
    preceded(symbol(b','), verify(name, move |found: &str| found == word))
}

fn is_linkage(word: &str) -> bool {
    matches!(word, "visible" | "extern" | "weak" | "common")
}

impl Grammar {
    pub(super) fn directive(self, input: &str, in_section: bool) -> Parsed<'_, Statement<'_>> {
        let (rest, word) = dotted(input)?;
        let end = || symbol(b';');
        match word {
            "loc" => self.location(rest),
            "b8" | "b16" | "b32" | "b64" if in_section => self
                .values(rest)
                .map(|(rest, v)| (rest, Statement::Data(word, v))),
            "version" => version(rest),
            "target" => target(rest),
            "address_size" => verify(small_integer, |bits| matches!(bits, 32 | 64))
                .map(Statement::AddressSize)
                .parse(rest)
                .or_else(|_| expected(rest, "32 or 64")),
            "file" => (
                integer,
                string,
                many_m_n(0, 2, preceded(symbol(b','), integer)),
            )
                .map(|(index, path, details)| Statement::File(index, path, details))
                .parse(rest),
            "section" => {
                let (after, _) = dotted(rest).or_else(|_| name(rest))?;
                symbol(b'{')
                    .map(|()| Statement::Section(written(rest, after)))
                    .parse(after)
            }
            "pragma" => terminated(commas(string), end())
                .map(Statement::Pragma)
                .parse(rest),
            "alias" => (name, symbol(b','), name, end())
                .map(|(new, (), old, ())| Statement::Alias(new, old))
                .parse(rest),
            "calltargets" => terminated(|input| self.values(input), end())
                .map(Statement::CallTargets)
                .parse(rest),
            "branchtargets" => terminated(commas(|i| self.variable(i)), end())
                .map(Statement::BranchTargets)
                .parse(rest),
            "callprototype" => self
                .function(Vec::new(), rest)
                .map(|(rest, f)| (rest, Statement::CallPrototype(f))),
            _ if is_linkage(word) || is_state_space(word) || matches!(word, "entry" | "func") => {
                self.definition(input)
            }
            _ => {
                let stop = rest
                    .find([';', '{', '}', '"', '/'])
                    .filter(|&at| rest[at..].starts_with(';'));
                let stop = stop.filter(|&at| !rest[..at].contains('\n'));
                let Some(at) = stop else {
                    return expected(input, "a known directive");
                };
                Ok((
                    blank(&rest[at + 1..]),
                    Statement::Unknown(&input[..=word.len()], rest[..at].trim_end()),
                ))
            }
        }
    }

    fn location(self, input: &str) -> Parsed<'_, Statement<'_>> {
        let position = || (small_integer, small_integer, small_integer).map(<[u32; 3]>::from);
        let (rest, position_of_code) = position().parse(input)?;
        let inlined = (
            preceded(keyword("function_name"), |i| self.operand(i)),
            preceded(keyword("inlined_at"), position()),
        );
        let (rest, inlined) = if rest.starts_with(',') {
            inlined.map(Box::new).map(Some).parse(rest)?
        } else {
            (rest, None)
        };
        Ok((
            rest,
            Statement::Location(SourceLocation {
                position: position_of_code,
                inlined,
            }),
        ))
    }

    fn definition(self, input: &str) -> Parsed<'_, Statement<'_>> {
        let (rest, qualifiers) = self.qualifiers(input)?;
        if qualifiers
            .iter()
            .any(|qualifier| matches!(qualifier.name, "entry" | "func"))
        {
            return self
                .function(qualifiers, rest)
                .map(|(rest, function)| (rest, Statement::Function(function)));
        }
        if !qualifiers.iter().any(|qualifier| is_type(qualifier.name)) {
            return expected(rest, "a type");
        }
        let (rest, variables) =
            terminated(commas(|input| self.variable(input)), symbol(b';')).parse(rest)?;
        Ok((
            rest,
            Statement::Variables(Box::new(Declaration {
                qualifiers,
                variables,
            })),
        ))
    }

    fn qualifiers(self, mut input: &str) -> Parsed<'_, Vec<Qualifier<'_>>> {
        let mut qualifiers = Vec::new();
        while let Some((start, name)) = dotted(input).ok().filter(|_| qualifiers.len() < MAX_LIST) {
            let rest = match name {
                "attribute" => self.deeper(start)?.attribute_list(start)?.0,
                "pragma" => terminated(commas(string), symbol(b';')).parse(start)?.0,
                _ if start.starts_with(|c: char| c.is_ascii_digit()) => {
                    commas(integer).parse(start)?.0
                }
                // The old numbered constant banks: `.const[2]`.
                "const" => opt((symbol(b'['), integer, symbol(b']'))).parse(start)?.0,
                _ => start,
            };
            qualifiers.push(Qualifier {
                name,
                arguments: written(start, rest),
            });
            input = rest;
        }
        Ok((input, qualifiers))
    }

    fn attribute_list(self, input: &str) -> Parsed<'_, ()> {
        let numbers = || {
            delimited(
                symbol(b'('),
                commas(|input| self.operand(input)),
                symbol(b')'),
            )
        };
        delimited(
            symbol(b'('),
            commas(|input| (dotted, opt(numbers())).parse(input)),
            symbol(b')'),
        )
        .map(drop)
        .parse(input)
    }

    fn variable(self, input: &str) -> Parsed<'_, Variable<'_>> {
        let (mut rest, (name, count)) =
            (name, opt(delimited(symbol(b'<'), integer, symbol(b'>')))).parse(input)?;
        let mut variable = Variable {
            name,
            count,
            dimensions: Vec::new(),
            initializer: None,
        };
        while let Some((inside, ())) = symbol(b'[')(rest)
            .ok()
            .filter(|_| variable.dimensions.len() < MAX_LIST)
        {
            let (after, size) = if inside.starts_with(']') {
                (inside, None)
            } else {
                (|i| self.operand(i)).map(Some).parse(inside)?
            };
            variable.dimensions.push(size);
            rest = symbol(b']')(after)?.0;
        }
        if let Ok((value, ())) = symbol(b'=')(rest) {
            (rest, variable.initializer) =
                (|input| self.initializer(input)).map(Some).parse(value)?;
        }
        Ok((rest, variable))
    }

    fn parameters(self, input: &str) -> Parsed<'_, Option<Vec<Declaration<'_>>>> {
        let Ok((inside, ())) = symbol(b'(')(input) else {
            return Ok((input, None));
        };
        let parameter = |input| {
            let (rest, qualifiers) = self.qualifiers(input)?;
            if qualifiers.is_empty() {
                return expected(input, "a parameter");
            }
            let (rest, variable) = self.variable(rest)?;
            Ok((
                rest,
                Declaration {
                    qualifiers,
                    variables: vec![variable],
                },
            ))
        };
        let (rest, list) = if inside.starts_with(')') {
            (inside, Vec::new())
        } else {
            commas(parameter).parse(inside)?
        };
        Ok((symbol(b')')(rest)?.0, Some(list)))
    }

    fn function<'a>(
        self,
        qualifiers: Vec<Qualifier<'a>>,
        input: &'a str,
    ) -> Parsed<'a, Box<Function<'a>>> {
        let parameters = |input| self.parameters(input);
        let (rest, (results, name, parameters, directives)) =
            (parameters, name, parameters, |input| self.qualifiers(input)).parse(input)?;
        // A call prototype, which has no qualifiers, has no body either.
        let has_body = rest.starts_with('{') && !qualifiers.is_empty();
        let (rest, ()) = symbol(if has_body { b'{' } else { b';' })(rest)
            .or_else(|_| expected(rest, "`{` or `;`"))?;
        Ok((
            rest,
            Box::new(Function {
                qualifiers,
                results,
                name,
                parameters,
                directives,
                has_body,
            }),
        ))
    }
}

fn version(input: &str) -> Parsed<'_, Statement<'_>> {
    match number(input) {
        Ok((rest, Operand::Float(text))) => text
            .parse()
            .ok()
            .map(|version| Ok((rest, Statement::Version(version)))),
        _ => None,
    }
    .unwrap_or_else(|| expected(input, "a version such as 8.7"))
}

fn target(input: &str) -> Parsed<'_, Statement<'_>> {
    let (rest, mut words) = commas(name).parse(input)?;
    let Some(at) = words
        .iter()
        .position(|word| word.starts_with("sm_") || word.starts_with("compute_"))
    else {
        return Ok((rest, Statement::Target(None, words)));
    };
    let word = words.remove(at);
    match word
        .parse()
        .ok()
        .filter(|_| !word.contains(|c: char| c.is_ascii_uppercase()))
    {
        Some(target) => Ok((rest, Statement::Target(Some(target), words))),
        None => expected(input, "a target such as sm_90a"),
    }
}
