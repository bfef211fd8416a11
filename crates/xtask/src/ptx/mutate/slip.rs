//! The slips that people make in one line.

use super::line::{Kind, Line, Token};
use super::seed::Seed;
use super::vocabulary::{
    FAMILIES, LARGE_CONSTANTS, OPCODES, PUNCTUATION, REGISTER_PREFIXES, SMALL_CONSTANTS, SPACES,
    SPECIAL_OPERANDS, TARGETS, TYPES, VERSIONS, any_of, has,
};
use fastrand::Rng;
use std::ops::Range;

/// Gives the text that takes the line's place, or `None` if the line has nothing to get wrong so.
type Change = fn(&mut Slip<'_>) -> Option<String>;

/// Each change, and how often it is tried beside the others.
const CHANGES: &[(Change, u32)] = &[
    (lose_line, 8),
    (double_line, 8),
    (stray_line, 3),
    (other_register, 10),
    (other_register_class, 4),
    (other_register_number, 3),
    (other_type, 14),
    (other_space, 10),
    (other_constant, 12),
    (other_name, 5),
    (other_operand, 8),
    (other_opcode, 3),
    (other_modifier, 6),
    (other_header, 10),
    (lose_modifier, 4),
    (add_modifier, 3),
    (swap_modifiers, 2),
    (lose_operand, 4),
    (add_operand, 2),
    (swap_operands, 3),
    (decorate_operand, 3),
    (lose_brackets, 2),
    (change_guard, 1),
    (change_punctuation, 3),
    (mistype, 3),
];

/// A line that is about to be changed.
pub(super) struct Slip<'a> {
    seed: &'a Seed,
    line: &'a Line,
    random: &'a mut Rng,
}

impl<'a> Slip<'a> {
    /// Tries one change to the line with this index.
    pub(super) fn make(seed: &'a Seed, index: usize, random: &'a mut Rng) -> Option<String> {
        let total: u32 = CHANGES.iter().map(|(_, weight)| weight).sum();
        let mut drawn = random.u32(..total);
        for &(change, weight) in CHANGES {
            if drawn < weight {
                let line = &seed.lines[index];
                return change(&mut Self { seed, line, random });
            }
            drawn -= weight;
        }
        None
    }

    fn token(&mut self, kind: Kind) -> Option<&'a Token> {
        self.random.choice(Vec::from_iter(self.line.of_kind(kind)))
    }

    /// A word of the line that is in this list.
    fn token_in(&mut self, list: &str) -> Option<&'a Token> {
        let line = self.line;
        let tokens = line.tokens.iter().filter(|each| has(list, line.word(each)));
        self.random.choice(Vec::from_iter(tokens))
    }

    fn operand(&mut self) -> Option<Range<usize>> {
        self.random.choice(self.line.operands())
    }

    /// A word of this kind from anywhere in the module.
    fn word(&mut self, kind: Kind) -> Option<&'a str> {
        self.seed.any_word(kind, self.random)
    }

    fn constant(&mut self) -> &'static str {
        let is_large = self.line.opcode().is_some() && self.random.u32(..6) == 0;
        if is_large {
            any_of(LARGE_CONSTANTS, self.random)
        } else {
            any_of(SMALL_CONSTANTS, self.random)
        }
    }

    /// An operand of any kind.
    fn new_operand(&mut self) -> Option<&'a str> {
        match self.random.u32(..6) {
            0 | 1 => self.word(Kind::Register),
            2 | 3 => Some(self.constant()),
            4 => self.word(Kind::Name),
            _ => Some(any_of(SPECIAL_OPERANDS, self.random)),
        }
    }

    fn replace_by_any_of(&mut self, token: &Token, list: &'static str) -> String {
        self.line.replaced(&token.range, any_of(list, self.random))
    }

    fn insert(&self, at: usize, new: &str) -> String {
        self.line.replaced(&(at..at), new)
    }
}

fn lose_line(_: &mut Slip<'_>) -> Option<String> {
    Some(String::new())
}

fn double_line(slip: &mut Slip<'_>) -> Option<String> {
    Some(format!("{0}\n{0}", slip.line.text))
}

/// A line from elsewhere is pasted before it.
fn stray_line(slip: &mut Slip<'_>) -> Option<String> {
    let stray = &slip.seed.lines[slip.seed.any_line(slip.random)?];
    Some(format!("{}\n{}", stray.text, slip.line.text))
}

fn other_register(slip: &mut Slip<'_>) -> Option<String> {
    let token = slip.token(Kind::Register)?;
    Some(slip.line.replaced(&token.range, slip.word(Kind::Register)?))
}

/// `%rd1` for `%r1`.
fn other_register_class(slip: &mut Slip<'_>) -> Option<String> {
    let token = slip.token(Kind::Register)?;
    let prefix = any_of(REGISTER_PREFIXES, slip.random);
    let prefix_range = token.range.start..number_start(slip.line, token);
    Some(slip.line.replaced(&prefix_range, prefix))
}

/// `%r0`, `%r14` or `%r999` for `%r1`.
fn other_register_number(slip: &mut Slip<'_>) -> Option<String> {
    let token = slip.token(Kind::Register)?;
    let number = match slip.random.u32(..4) {
        0 => any_of("0 01 999", slip.random).to_owned(),
        _ => slip.random.u32(..40).to_string(),
    };
    let number_range = number_start(slip.line, token)..token.range.end;
    Some(slip.line.replaced(&number_range, &number))
}

/// Where the digits at the end of a register's name start.
fn number_start(line: &Line, register: &Token) -> usize {
    let prefix = line.word(register).trim_end_matches(char::is_numeric);
    register.range.start + prefix.len()
}

fn other_type(slip: &mut Slip<'_>) -> Option<String> {
    let token = slip.token_in(TYPES)?;
    Some(slip.replace_by_any_of(token, TYPES))
}

fn other_space(slip: &mut Slip<'_>) -> Option<String> {
    let token = slip.token_in(SPACES)?;
    Some(slip.replace_by_any_of(token, SPACES))
}

fn other_constant(slip: &mut Slip<'_>) -> Option<String> {
    let token = slip.token(Kind::Number)?;
    let new = match slip.line.word(token).parse::<u32>().map(i64::from) {
        Ok(old) if slip.random.u32(..3) == 0 => {
            let near = [old - 1, old + 1, old / 2, old * 2];
            slip.random.choice(near)?.to_string()
        }
        _ => slip.constant().to_owned(),
    };
    Some(slip.line.replaced(&token.range, &new))
}

/// Another label, variable, parameter or function, or one that does not exist.
fn other_name(slip: &mut Slip<'_>) -> Option<String> {
    let token = slip.token(Kind::Name)?;
    if slip.random.u32(..4) == 0 {
        return Some(slip.insert(token.range.end, "x"));
    }
    Some(slip.line.replaced(&token.range, slip.word(Kind::Name)?))
}

fn other_operand(slip: &mut Slip<'_>) -> Option<String> {
    let operand = slip.operand()?;
    Some(slip.line.replaced(&operand, slip.new_operand()?))
}

fn other_opcode(slip: &mut Slip<'_>) -> Option<String> {
    let token = slip.line.opcode()?;
    Some(slip.replace_by_any_of(token, OPCODES))
}

fn other_modifier(slip: &mut Slip<'_>) -> Option<String> {
    let token = slip.token(Kind::Dotted)?;
    let word = slip.line.word(token);
    let family = FAMILIES.iter().find(|family| has(family, word))?;
    Some(slip.replace_by_any_of(token, family))
}

fn other_header(slip: &mut Slip<'_>) -> Option<String> {
    let [directive, value, ..] = &slip.line.tokens[..] else {
        return None;
    };
    match slip.line.word(directive) {
        ".version" => Some(slip.replace_by_any_of(value, VERSIONS)),
        ".target" => Some(slip.replace_by_any_of(value, TARGETS)),
        _ => None,
    }
}

fn lose_modifier(slip: &mut Slip<'_>) -> Option<String> {
    let token = slip.token(Kind::Dotted)?;
    Some(slip.line.replaced(&token.range, ""))
}

fn add_modifier(slip: &mut Slip<'_>) -> Option<String> {
    let token = slip.token(Kind::Dotted)?;
    let family = slip.random.choice(FAMILIES)?;
    let new = match slip.random.u32(..6) {
        0 => slip.line.word(token),
        1 => any_of(SPACES, slip.random),
        2 => slip.word(Kind::Dotted)?,
        _ => any_of(family, slip.random),
    };
    Some(slip.insert(token.range.start, new))
}

fn swap_modifiers(slip: &mut Slip<'_>) -> Option<String> {
    let one = slip.token(Kind::Dotted)?;
    let other = slip.token(Kind::Dotted)?;
    slip.line.swapped(&one.range, &other.range)
}

/// An operand goes, with the comma before or after it.
fn lose_operand(slip: &mut Slip<'_>) -> Option<String> {
    let operand = slip.operand()?;
    let before = slip.line.text[..operand.start].trim_end();
    let after = slip.line.text[operand.end..].trim_start();
    Some(match before.strip_suffix(',') {
        Some(before) => format!("{before}{after}"),
        None => format!("{before} {}", after.trim_start_matches([',', ' '])),
    })
}

fn add_operand(slip: &mut Slip<'_>) -> Option<String> {
    let operand = slip.operand()?;
    let new = if slip.random.bool() {
        &slip.line.text[operand.clone()]
    } else {
        slip.new_operand()?
    };
    Some(slip.insert(operand.end, &format!(", {new}")))
}

fn swap_operands(slip: &mut Slip<'_>) -> Option<String> {
    let one = slip.operand()?;
    let other = slip.operand()?;
    slip.line.swapped(&one, &other)
}

/// What would be right in C or in another instruction: `-a`, `[a]`, `a+4`.
fn decorate_operand(slip: &mut Slip<'_>) -> Option<String> {
    let operand = slip.operand()?;
    let shape = any_of(
        "-? !? ~? [?] {?} (?) ?+4 ?-4 ?*2 ?+? ?.x ?[1] ?|?",
        slip.random,
    );
    let new = shape.replace('?', &slip.line.text[operand.clone()]);
    Some(slip.line.replaced(&operand, &new))
}

fn lose_brackets(slip: &mut Slip<'_>) -> Option<String> {
    let operand = slip.operand()?;
    let after_bracket = slip.line.text[operand.clone()].strip_prefix(['[', '{', '('])?;
    let inside = after_bracket.strip_suffix([']', '}', ')'])?;
    Some(slip.line.replaced(&operand, inside))
}

/// A guard is lost, or any register becomes one.
fn change_guard(slip: &mut Slip<'_>) -> Option<String> {
    let guard = 0..slip.line.opcode()?.range.start;
    if !guard.is_empty() && slip.random.bool() {
        return Some(slip.line.replaced(&guard, ""));
    }
    let new = format!("@{} ", slip.word(Kind::Register)?);
    Some(slip.line.replaced(&guard, &new))
}

/// A mark is lost, doubled or replaced, or the line ends with one more.
fn change_punctuation(slip: &mut Slip<'_>) -> Option<String> {
    if slip.random.u32(..6) == 0 {
        let mark = any_of("; , :", slip.random);
        return Some(slip.insert(slip.line.text.len(), mark));
    }
    let token = slip.token(Kind::Punctuation)?;
    Some(match slip.random.u32(..4) {
        0 => slip.insert(token.range.start, slip.line.word(token)),
        1 => slip.replace_by_any_of(token, PUNCTUATION),
        _ => slip.line.replaced(&token.range, ""),
    })
}

/// A character is lost, doubled or made a capital, or a blank comes before it.
fn mistype(slip: &mut Slip<'_>) -> Option<String> {
    let characters = Vec::from_iter(slip.line.text.char_indices());
    let (at, old) = slip.random.choice(characters)?;
    let new = match slip.random.u32(..5) {
        0 => format!("{old}{old}"),
        1 => old.to_uppercase().to_string(),
        2 => format!(" {old}"),
        _ => String::new(),
    };
    Some(slip.line.replaced(&(at..at + old.len_utf8()), &new))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    /// All that a change makes of a line, in many tries.
    fn results(change: Change, text: &str) -> BTreeSet<String> {
        let seed = Seed::new(String::new(), text.to_owned());
        let mut slip = Slip {
            seed: &seed,
            line: &seed.lines[0],
            random: &mut Rng::with_seed(1),
        };
        (0..200).filter_map(|_| change(&mut slip)).collect()
    }

    #[test]
    fn an_operand_is_lost_with_its_comma() {
        let expected = ["mov.b32 a;", "mov.b32 b;"].map(String::from);
        assert_eq!(results(lose_operand, "mov.b32 a, b;"), expected.into());
    }

    #[test]
    fn a_register_keeps_its_number_in_another_class() {
        assert!(results(other_register_class, "neg.s32 %r12, 1;").contains("neg.s32 %rd12, 1;"));
    }

    #[test]
    fn brackets_are_lost_in_pairs() {
        let expected = ["ld.u8 a, b+1;".to_owned()];
        assert_eq!(results(lose_brackets, "ld.u8 a, [b+1];"), expected.into());
    }

    #[test]
    fn a_line_with_no_type_gets_no_other() {
        assert!(results(other_type, "bra.uni L;").is_empty());
    }
}
