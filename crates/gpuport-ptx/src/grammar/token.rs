//! Tokens. These run for every byte, so they are plain loops over a table of character classes.

use super::{Parsed, expected};
use crate::ast::Operand;

const BLANK: u8 = 1;
const WORD: u8 = 2;
const DOT: u8 = 4;

const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 128u8 {
        classes[byte as usize] = match byte {
            b' ' | b'\t' | b'\n' | b'\r' | 0x0b | 0x0c => BLANK,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => WORD,
            b'.' => DOT,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Where the run of bytes of this class that starts at `from` ends.
#[inline(always)]
fn run(bytes: &[u8], mut from: usize, class: u8) -> usize {
    while from < bytes.len() && CLASSES[bytes[from] as usize] & class != 0 {
        from += 1;
    }
    from
}

/// Where the run of word characters and dots at `from` ends. Sixteen bytes at a time, since a branch for each byte
/// is mispredicted at the end of nearly every token.
#[inline(always)]
pub(super) fn word_end(bytes: &[u8], mut from: usize) -> usize {
    use wide::u8x16;
    while let Some(&chunk) = bytes.get(from..).and_then(<[u8]>::first_chunk) {
        let chunk = u8x16::from(chunk);
        let within = |bytes: u8x16, first: u8, last: u8| {
            let shifted = bytes - u8x16::splat(first);
            shifted.min(u8x16::splat(last - first)).simd_eq(shifted)
        };
        let is = |byte| chunk.simd_eq(u8x16::splat(byte));
        let is_word = within(chunk | u8x16::splat(0x20), b'a', b'z')
            | within(chunk, b'0', b'9')
            | is(b'_')
            | is(b'$')
            | is(b'.');
        let length = is_word.to_bitmask().trailing_ones() as usize;
        from += length;
        if length < 16 {
            return from;
        }
    }
    run(bytes, from, WORD | DOT)
}

#[inline(always)]
pub(super) fn skip_blanks(bytes: &[u8], from: usize) -> usize {
    run(bytes, from, BLANK)
}

/// Skips white space and comments. A comment that is never closed is left, for the next parser to refuse.
#[inline(always)]
pub(crate) fn blank(input: &str) -> &str {
    let rest = &input[run(input.as_bytes(), 0, BLANK)..];
    if rest.starts_with('/') {
        comments(rest)
    } else {
        rest
    }
}

fn comments(mut input: &str) -> &str {
    loop {
        let bytes = input.as_bytes();
        let end = match bytes {
            [b'/', b'/', ..] => memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()),
            [b'/', b'*', body @ ..] => match memchr::memmem::find(body, b"*/") {
                Some(at) => at + 4,
                None => return input,
            },
            _ => return input,
        };
        input = &input[run(bytes, end, BLANK)..];
    }
}

#[inline(always)]
fn split(input: &str, length: usize) -> Parsed<'_, &str> {
    let (token, rest) = input.split_at(length);
    Ok((blank(rest), token))
}

#[inline(always)]
pub(super) fn symbol(byte: u8) -> impl Fn(&str) -> Parsed<'_, ()> {
    move |input| match input.as_bytes().first() {
        Some(&first) if first == byte => Ok((blank(&input[1..]), ())),
        _ => expected(
            input,
            match byte {
                b';' => "`;`",
                b',' => "`,`",
                b':' => "`:`",
                b')' => "`)`",
                b']' => "`]`",
                b'{' => "`{`",
                b'}' => "`}`",
                b'>' => "`>`",
                _ => "another symbol",
            },
        ),
    }
}

#[inline(always)]
fn name_length(bytes: &[u8], class: u8) -> usize {
    let is_name = match bytes {
        [b'%', next, ..] => CLASSES[*next as usize] == WORD,
        _ => matches!(bytes, [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..]),
    };
    let end = if is_name { word_end(bytes, 1) } else { 0 };
    if class & DOT == 0 {
        memchr::memchr(b'.', &bytes[..end]).unwrap_or(end)
    } else {
        end
    }
}

pub(super) fn name(input: &str) -> Parsed<'_, &str> {
    match name_length(input.as_bytes(), WORD) {
        0 => expected(input, "a name"),
        length => split(input, length),
    }
}

/// A name with any selectors, as in `%tid.x`.
#[inline(always)]
pub(super) fn selected_name(input: &str) -> Parsed<'_, &str> {
    match name_length(input.as_bytes(), WORD | DOT) {
        0 => expected(input, "a name"),
        length => split(input, length),
    }
}

/// The end of the words at `from`, which `::` does not interrupt.
#[inline(always)]
fn qualified_end(bytes: &[u8], from: usize, class: u8) -> usize {
    let mut end = run(bytes, from, class);
    while bytes[end..].starts_with(b"::") {
        end = run(bytes, end + 2, class);
        // A ratio, as in `.sp::2:4`.
        if matches!(bytes[end - 1..], [b'0'..=b'9', b':', b'0'..=b'9', ..]) {
            end = run(bytes, end + 1, class);
        }
    }
    end
}

/// A word after a dot, without the dot.
pub(super) fn dotted(input: &str) -> Parsed<'_, &str> {
    match input
        .strip_prefix('.')
        .map(|word| (word, qualified_end(word.as_bytes(), 0, WORD)))
    {
        Some((word, length @ 1..)) => split(word, length),
        _ => expected(input, "a directive"),
    }
}

/// An opcode and its modifiers, which blanks may separate; or the name of a label.
#[inline(always)]
pub(super) fn mnemonic(input: &str) -> Parsed<'_, &str> {
    let bytes = input.as_bytes();
    let mut end = name_length(bytes, WORD | DOT);
    if end == 0 {
        return expected(input, "a statement");
    }
    loop {
        end = qualified_end(bytes, end, WORD | DOT);
        let rest = blank(&input[end..]);
        if !matches!(rest.as_bytes(), [b'.', next, ..] if CLASSES[*next as usize] == WORD) {
            return Ok((rest, &input[..end]));
        }
        end = input.len() - rest.len();
    }
}

/// The opcode and modifiers of a mnemonic.
pub(crate) fn words(mut mnemonic: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = usize::from(mnemonic.starts_with('%'));
        let (word, rest) = mnemonic.split_at(qualified_end(mnemonic.as_bytes(), start, WORD));
        let is_last = mnemonic.is_empty();
        mnemonic = blank(rest).strip_prefix('.').unwrap_or_default();
        (!is_last).then_some(word)
    })
}

/// The value of an integer literal, in any base.
pub(crate) fn integer_value(text: &str) -> Option<u64> {
    let (digits, radix) = integer_digits(text)?;
    u64::from_str_radix(digits, radix).ok()
}

#[inline]
fn integer_digits(text: &str) -> Option<(&str, u32)> {
    let text = text.strip_suffix('U').unwrap_or(text);
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', _, ..] => (text, 8),
        _ => (text, 10),
    };
    (!digits.is_empty() && digits.bytes().all(|byte| char::from(byte).is_digit(radix)))
        .then_some((digits, radix))
}

#[inline]
pub(super) fn number(input: &str) -> Parsed<'_, Operand<'_>> {
    let bytes = input.as_bytes();
    let mut end = run(bytes, 0, WORD | DOT);
    if integer_digits(&input[..end]).is_some() {
        return split(input, end).map(|(rest, text)| (rest, Operand::Integer(text)));
    }
    let is_float = match &bytes[..end] {
        [b'0', b'f' | b'F', bits @ ..] => bits.len() == 8 && bits.iter().all(u8::is_ascii_hexdigit),
        [b'0', b'd' | b'D', bits @ ..] => {
            bits.len() == 16 && bits.iter().all(u8::is_ascii_hexdigit)
        }
        [b'0'..=b'9' | b'.', ..] => {
            if matches!(bytes[end - 1..], [b'e' | b'E', b'+' | b'-', ..]) {
                end = run(bytes, end + 1, WORD);
            }
            input[..end].contains(['.', 'e', 'E']) && input[..end].parse::<f64>().is_ok()
        }
        _ => false,
    };
    if !is_float {
        return expected(input, "a number");
    }
    split(input, end).map(|(rest, text)| (rest, Operand::Float(text)))
}

/// An integer that a dot may follow at once, as in `.align 4.b8`.
pub(super) fn integer(input: &str) -> Parsed<'_, &str> {
    let end = run(input.as_bytes(), 0, WORD);
    if integer_digits(&input[..end]).is_some() {
        split(input, end)
    } else {
        expected(input, "an integer")
    }
}

pub(super) fn small_integer(input: &str) -> Parsed<'_, u32> {
    let (rest, text) = integer(input)?;
    integer_value(text)
        .and_then(|value| value.try_into().ok())
        .map_or(expected(input, "a smaller integer"), |n| Ok((rest, n)))
}

/// A string, without its quotes. A backslash is nothing special: Windows paths are written as they are.
pub(super) fn string(input: &str) -> Parsed<'_, &str> {
    let body = input.strip_prefix('"').unwrap_or_default();
    match memchr::memchr2(b'"', b'\n', body.as_bytes()) {
        Some(end) if body.as_bytes()[end] == b'"' => Ok((blank(&body[end + 1..]), &body[..end])),
        _ => expected(input, "a string"),
    }
}

/// `#line`, the short `# 12 "file"`, or `@@DWARF`. ptxas has no other preprocessor directive.
pub(super) fn verbatim_line(input: &str) -> Parsed<'_, &str> {
    let word = input[1..].trim_start_matches([' ', '\t']);
    if !word.starts_with("line")
        && !word.starts_with("@DWARF")
        && !word.starts_with(|c: char| c.is_ascii_digit())
    {
        return expected(input, "a statement; PTX has no preprocessor");
    }
    split(
        input,
        memchr::memchr2(b'\n', b'\r', input.as_bytes()).unwrap_or(input.len()),
    )
}

pub(crate) fn is_state_space(word: &str) -> bool {
    matches!(
        word.split("::").next(),
        Some("reg" | "sreg" | "const" | "global" | "local" | "param" | "shared" | "tex")
    )
}

pub(crate) fn is_type(word: &str) -> bool {
    let digits = word.find(|c: char| c.is_ascii_digit());
    matches!(word, "pred" | "texref" | "samplerref" | "surfref")
        || digits.is_some_and(|at| {
            matches!(
                &word[..at],
                "b" | "s" | "u" | "f" | "bf" | "tf" | "e" | "ue"
            )
        })
}
