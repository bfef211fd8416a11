//! Statements that start with a dot: the header, debug information and the like.

use super::context::{Grammar, Place};
use super::failure::{Parsed, expected, unsupported};
use super::scan::{blank, written};
use super::token::{commas, dotted, integer, name, number, small_integer, string, symbol};
use super::vocabulary::starts_declaration;
use crate::ast::{Operand, SourceLocation, Statement};
use gpuport_core::PtxVersion;
use nom::Parser;
use nom::combinator::verify;
use nom::multi::many_m_n;
use nom::sequence::preceded;

impl Grammar {
    pub(super) fn directive(self, input: &str, place: Place) -> Parsed<'_, Statement<'_>> {
        let (rest, word) = dotted(input)?;
        match word {
            "loc" => self.location(rest),
            "b8" | "b16" | "b32" | "b64" | "byte" | "4byte" | "quad" if place == Place::Section => {
                self.data(word, rest)
            }
            "version" => version(rest),
            "target" => target(rest),
            "address_size" => address_size(rest),
            "file" => file(rest),
            "section" => section(rest),
            "pragma" => pragma(rest),
            "alias" => alias(rest),
            "calltargets" => self.call_targets(rest),
            "branchtargets" => self.branch_targets(rest),
            "callprototype" => self.call_prototype(rest),
            _ if starts_declaration(word) => self.declaration(input, place),
            _ => unknown(input, word, rest),
        }
    }

    /// `.loc 1 20 5, function_name label, inlined_at 1 30 3`, of which the last two are optional.
    fn location(self, input: &str) -> Parsed<'_, Statement<'_>> {
        let (mut rest, position) = source_position(input)?;

        let mut inlined = None;
        if rest.starts_with(',') {
            let (after_function, function) = self.operand(keyword(rest, "function_name")?.0)?;
            let (after_call, call) = source_position(keyword(after_function, "inlined_at")?.0)?;
            inlined = Some(Box::new((function, call)));
            rest = after_call;
        }
        Ok((
            rest,
            Statement::Location(SourceLocation { position, inlined }),
        ))
    }

    fn data<'a>(self, element_type: &'a str, input: &'a str) -> Parsed<'a, Statement<'a>> {
        let (rest, values) = self.values(input)?;
        Ok((rest, Statement::Data(element_type, values)))
    }

    fn call_targets(self, input: &str) -> Parsed<'_, Statement<'_>> {
        let (rest, functions) = self.values(input)?;
        with_semicolon(rest, Statement::CallTargets(functions))
    }

    fn branch_targets(self, input: &str) -> Parsed<'_, Statement<'_>> {
        let (rest, labels) = commas(|input| self.variable(input))(input)?;
        with_semicolon(rest, Statement::BranchTargets(labels))
    }

    fn call_prototype(self, input: &str) -> Parsed<'_, Statement<'_>> {
        let (rest, prototype) = self.function(Vec::new(), input, Place::Code)?;
        Ok((rest, Statement::CallPrototype(prototype)))
    }
}

fn with_semicolon<'a>(input: &'a str, statement: Statement<'a>) -> Parsed<'a, Statement<'a>> {
    let (rest, ()) = symbol(b';')(input)?;
    Ok((rest, statement))
}

/// A file's index, a line and a column.
#[inline]
fn source_position(input: &str) -> Parsed<'_, [u32; 3]> {
    let (rest, file) = small_integer(input)?;
    let (rest, line) = small_integer(rest)?;
    let (rest, column) = small_integer(rest)?;
    Ok((rest, [file, line, column]))
}

/// A comma and then `word`.
fn keyword<'a>(input: &'a str, word: &str) -> Parsed<'a, &'a str> {
    preceded(symbol(b','), verify(name, |found: &str| found == word)).parse(input)
}

fn version(input: &str) -> Parsed<'_, Statement<'_>> {
    if let Ok((rest, Operand::Float(text))) = number(input)
        && let Ok(version) = text.parse::<PtxVersion>()
    {
        // ptxas adds the minor number to ten times the major one, and reads 8.11 as 9.1.
        if version.major() < 9 && (10..20).contains(&version.minor()) {
            return unsupported(input, "a minor version of two digits");
        }
        return Ok((rest, Statement::Version(version)));
    }
    expected(input, "a version such as 8.7")
}

/// A target and options in any order, or only options.
fn target(input: &str) -> Parsed<'_, Statement<'_>> {
    let (rest, mut words) = commas(name)(input)?;
    let is_target = |word: &&str| word.starts_with("sm_") || word.starts_with("compute_");
    let Some(index) = words.iter().position(is_target) else {
        return Ok((rest, Statement::Target(None, words)));
    };

    let word = words.remove(index);
    // `CudaTarget` is lenient about capital letters, and ptxas is not.
    let has_capitals = word.contains(|c: char| c.is_ascii_uppercase());
    match word.parse() {
        Ok(target) if !has_capitals => Ok((rest, Statement::Target(Some(target), words))),
        // ptxas ignores most letters after the number, and a later one may give them a meaning.
        _ if has_number(word) => unsupported(input, "the suffix of this target"),
        _ => expected(input, "a target such as sm_90a"),
    }
}

/// Whether a target starts with a whole number, as `sm_80x` does.
fn has_number(target: &str) -> bool {
    let after_prefix = target.split_once('_').map_or("", |(_, rest)| rest);
    matches!(after_prefix.as_bytes(), [b'1'..=b'9', b'0'..=b'9', ..])
}

fn address_size(input: &str) -> Parsed<'_, Statement<'_>> {
    match small_integer(input) {
        Ok((rest, bits @ (32 | 64))) => Ok((rest, Statement::AddressSize(bits))),
        _ => expected(input, "32 or 64"),
    }
}

/// `.file 1 "path", timestamp, size`, of which the last two are optional.
fn file(input: &str) -> Parsed<'_, Statement<'_>> {
    let (rest, index) = integer(input)?;
    let (rest, path) = string(rest)?;
    let (rest, details) = many_m_n(0, 2, preceded(symbol(b','), integer)).parse(rest)?;
    Ok((rest, Statement::File(index, path, details)))
}

fn section(input: &str) -> Parsed<'_, Statement<'_>> {
    let (after_name, _) = dotted(input).or_else(|_| name(input))?;
    let (rest, ()) = symbol(b'{')(after_name)?;
    Ok((rest, Statement::Section(written(input, after_name))))
}

fn pragma(input: &str) -> Parsed<'_, Statement<'_>> {
    let (rest, strings) = commas(string)(input)?;
    with_semicolon(rest, Statement::Pragma(strings))
}

fn alias(input: &str) -> Parsed<'_, Statement<'_>> {
    let (rest, new) = name(input)?;
    let (rest, ()) = symbol(b',')(rest)?;
    let (rest, old) = name(rest)?;
    with_semicolon(rest, Statement::Alias(new, old))
}

/// A directive that is not known is kept if its end is beyond doubt: a `;` on the same line, with
/// no brace, string or comment before it. `arguments` is what follows `.word` in `input`.
fn unknown<'a>(input: &'a str, word: &str, arguments: &'a str) -> Parsed<'a, Statement<'a>> {
    match arguments.find([';', '{', '}', '"', '/', '\n']) {
        Some(end) if arguments[end..].starts_with(';') => {
            let name = &input[..".".len() + word.len()];
            let statement = Statement::Unknown(name, arguments[..end].trim_end());
            Ok((blank(&arguments[end + 1..]), statement))
        }
        _ => expected(input, "a known directive"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Parsed<'_, Statement<'_>> {
        Grammar::for_text(text).directive(text, Place::Code)
    }

    #[test]
    fn a_target_may_stand_anywhere_among_its_options() {
        let expected = Statement::Target("sm_80".parse().ok(), vec!["debug", "map_f64_to_f32"]);
        assert_eq!(
            parse(".target debug, sm_80, map_f64_to_f32"),
            Ok(("", expected))
        );
    }

    #[test]
    fn header_values_are_checked() {
        assert_eq!(parse(".version 8"), expected("8", "a version such as 8.7"));
        assert_eq!(
            parse(".target sm_9x"),
            expected("sm_9x", "a target such as sm_90a")
        );
        assert_eq!(parse(".address_size 16"), expected("16", "32 or 64"));
    }

    #[test]
    fn an_unknown_suffix_is_no_syntax_error() {
        assert_eq!(
            parse(".target sm_90A"),
            unsupported("sm_90A", "the suffix of this target")
        );
    }

    #[test]
    fn a_type_starts_data_only_in_a_section() {
        let text = ".b8 1, 2\n}";
        let in_section = Grammar::for_text(text).directive(text, Place::Section);
        assert!(matches!(in_section, Ok(("}", Statement::Data("b8", _)))));
        assert_eq!(parse(text), expected(text, "a known directive"));
    }

    #[test]
    fn a_section_keeps_the_dot_of_its_name() {
        let expected = Statement::Section(".debug_info");
        assert_eq!(parse(".section .debug_info /* x */ {"), Ok(("", expected)));
    }

    #[test]
    fn an_inlined_location_needs_both_of_its_parts() {
        assert!(parse(".loc 1 2 3, function_name f, inlined_at 1 4 5").is_ok());
        assert!(parse(".loc 1 2 3, function_name f").is_err());
    }

    #[test]
    fn a_call_prototype_has_no_body() {
        assert_eq!(parse(".callprototype _ () {"), expected("{", "`{` or `;`"));
    }

    #[test]
    fn an_unknown_directive_is_kept_only_if_its_end_is_clear() {
        assert_eq!(
            parse(".future 1, 2 ;"),
            Ok(("", Statement::Unknown(".future", "1, 2")))
        );
        for text in [
            ".future 1\nret;",
            ".future { a; }",
            ".future \";\"",
            ".future 1 // ;",
        ] {
            assert_eq!(parse(text), expected(text, "a known directive"));
        }
    }
}
