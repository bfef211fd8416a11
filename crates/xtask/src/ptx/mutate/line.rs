//! One line of PTX, split roughly into tokens.

use regex_lite::Regex;
use std::ops::Range;
use std::sync::LazyLock;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""[^"]*"|\.\w+(::\w+)*|\d\w*(\.\d+)?|[%$\w]+|\S"#).expect("it is valid")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Opcode,
    /// A word with a dot: a modifier, a type, a state space or a directive.
    Dotted,
    /// A name that starts with `%`.
    Register,
    Name,
    Number,
    String,
    Punctuation,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) range: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Line {
    /// Without its comment, and without blanks at either end.
    pub(super) text: String,
    pub(super) tokens: Vec<Token>,
}

impl Line {
    pub(super) fn new(written: &str) -> Self {
        let code = written.split_once("//").map_or(written, |(code, _)| code);
        let text = code.trim().to_owned();

        let mut tokens = Vec::new();
        for found in TOKEN.find_iter(&text) {
            tokens.push(Token {
                kind: kind_of(found.as_str()),
                range: found.range(),
            });
        }

        let mut line = Self { text, tokens };
        if let Some(index) = line.opcode_index() {
            line.tokens[index].kind = Kind::Opcode;
        }
        line
    }

    /// The first word after any guard, unless it is a label or an argument on a line of its own.
    fn opcode_index(&self) -> Option<usize> {
        let words: Vec<&str> = self.tokens.iter().map(|token| self.word(token)).collect();
        let index = match words[..] {
            ["@", "!", ..] => 3,
            ["@", ..] => 2,
            _ => 0,
        };
        let is_name = self.tokens.get(index)?.kind == Kind::Name;
        (is_name && !matches!(*words.get(index + 1)?, ":" | ",")).then_some(index)
    }

    pub(super) fn word(&self, token: &Token) -> &str {
        &self.text[token.range.clone()]
    }

    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Token> {
        self.tokens.iter().filter(move |token| token.kind == kind)
    }

    pub(super) fn opcode(&self) -> Option<&Token> {
        self.of_kind(Kind::Opcode).next()
    }

    /// What lines of one sort have in common: the mnemonic, the directive, or the kind of token.
    pub(super) fn sort(&self) -> Option<String> {
        let first = self.opcode().or(self.tokens.first())?;
        if !matches!(first.kind, Kind::Opcode | Kind::Dotted) {
            return Some(format!("{:?}", first.kind));
        }
        let mut words = self.text[first.range.start..].split_whitespace();
        let head = words.next()?;
        // There are few directives, and many ways to declare something with them.
        let rest = words.filter(|word| word.starts_with('.'));
        Some([head].into_iter().chain(rest).collect())
    }

    /// The registers, names and numbers, and what stands in brackets or braces.
    pub(super) fn operands(&self) -> Vec<Range<usize>> {
        let mut operands = Vec::new();
        let mut open = Vec::new();
        for token in &self.tokens {
            match (token.kind, self.word(token)) {
                (Kind::Register | Kind::Name | Kind::Number, _) => {
                    operands.push(token.range.clone());
                }
                (_, "[" | "{" | "(") => open.push(token.range.start),
                (_, "]" | "}" | ")") => {
                    operands.extend(open.pop().map(|start| start..token.range.end));
                }
                _ => {}
            }
        }
        operands
    }

    /// The text with something else in place of a part of it.
    pub(super) fn replaced(&self, range: &Range<usize>, new: &str) -> String {
        let mut text = self.text.clone();
        text.replace_range(range.clone(), new);
        text
    }

    /// The text with two parts in each other's places, unless they overlap.
    pub(super) fn swapped(&self, one: &Range<usize>, other: &Range<usize>) -> Option<String> {
        if one.start > other.start {
            return self.swapped(other, one);
        }
        let between = self.text.get(one.end..other.start)?;
        let parts = [&self.text[other.clone()], between, &self.text[one.clone()]];
        Some(self.replaced(&(one.start..other.end), &parts.concat()))
    }
}

fn kind_of(word: &str) -> Kind {
    match word.as_bytes() {
        [b'.', _, ..] => Kind::Dotted,
        [b'%', _, ..] => Kind::Register,
        [b'"', _, ..] => Kind::String,
        [b'0'..=b'9', ..] => Kind::Number,
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => Kind::Name,
        _ => Kind::Punctuation,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_opcode_follows_any_guard() {
        let line = Line::new("\t@!%p1 ld.shared::cta.u32 %r1, [a+4]; // x");
        assert_eq!(line.word(line.opcode().unwrap()), "ld");
        assert_eq!(line.sort().unwrap(), "ld.shared::cta.u32");
    }

    #[test]
    fn a_label_is_no_opcode() {
        assert!(Line::new("again:").opcode().is_none());
    }

    #[test]
    fn an_address_is_an_operand_and_so_are_its_parts() {
        let line = Line::new("ld.u32 %r1, [a+4];");
        let operands = line.operands().into_iter();
        let words: Vec<&str> = operands.map(|range| &line.text[range]).collect();
        assert_eq!(words, ["%r1", "a", "4", "[a+4]"]);
    }

    #[test]
    fn only_separate_parts_are_swapped() {
        let line = Line::new("st [a], bc;");
        assert_eq!(line.swapped(&(8..10), &(3..6)).unwrap(), "st bc, [a];");
        assert_eq!(line.swapped(&(4..5), &(3..6)), None);
    }
}
