//! Expands `data/ptx-forms.txt`, whose notation is described at its top, into candidate instructions.

use regex_lite::{Captures, Regex};
use std::sync::LazyLock;

const FORMS: &str = include_str!("../../data/ptx-forms.txt");

/// Every choice of `<a|b|>`, which may nest.
fn expand(pattern: &str, into: &mut Vec<String>) {
    let Some(open) = pattern.find('<') else {
        return into.push(pattern.replace("OR", "|"));
    };
    let (mut depth, mut cuts) = (0, vec![open]);
    for (at, byte) in pattern.bytes().enumerate().skip(open) {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        cuts.extend((depth == 0 || (depth == 1 && byte == b'|')).then_some(at));
        if depth == 0 {
            break;
        }
    }
    let rest = &pattern[cuts[cuts.len() - 1] + 1..];
    cuts.windows(2).for_each(|cut| {
        expand(
            &format!("{}{}{rest}", &pattern[..open], &pattern[cut[0] + 1..cut[1]]),
            into,
        )
    });
}

fn bits(word: &str) -> Option<u32> {
    static TYPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:(?:b|s|u|f|bf|tf)(\d+)|u?e(\d)m(\d)|s2f6)(?:x(\d))?$").unwrap()
    });
    if word == "pred" {
        return Some(1);
    }
    let found = TYPE.captures(word)?;
    let number = |group| {
        found
            .get(group)
            .and_then(|digits| digits.as_str().parse::<u32>().ok())
    };
    let small_float = if number(2).zip(number(3)) == Some((2, 1)) {
        4
    } else {
        8
    };
    Some(number(1).unwrap_or(small_float) * number(4).unwrap_or(1))
}

fn register(bits: u32) -> &'static str {
    match bits {
        1 => "p",
        2..=8 => "c",
        9..=16 => "h",
        17..=32 => "r",
        33..=64 => "d",
        _ => "q",
    }
}

fn vector(register: &str, count: u32) -> String {
    format!(
        "{{{}}}",
        vec![register; count.clamp(1, 256) as usize].join(",")
    )
}

/// The registers that each thread holds of matrix `A`, `B`, `C` or `D`.
fn fragment(words: &[&str], types: &[u32], matrix: char) -> Option<String> {
    let shape = words.iter().find_map(|word| {
        word.strip_prefix('m')
            .filter(|shape| shape.contains('k') && !shape.contains(':'))
    })?;
    let [m, n, k]: [u32; 3] = shape
        .split(['n', 'k'])
        .flat_map(str::parse)
        .collect::<Vec<_>>()
        .try_into()
        .ok()?;
    let has = |prefix: &str| words.iter().any(|word| word.starts_with(prefix));
    let is_half_wmma = words[0] == "wmma" && types.len() == 2;
    let (elements, width) = match matrix {
        'A' | 'B' if is_half_wmma => return Some(vector("r", 8)),
        'A' => (m * k / if has("sp") { 2 } else { 1 }, *types.get(1)?),
        'B' => (n * k, *types.get(2)?),
        'C' => (m * n, *types.get(3).or(types.get(1))?),
        _ => (m * n, *types.first()?),
    };
    let width = if has("kind::f8") || has("kind::mxf8") {
        width.max(8)
    } else {
        width
    };
    // Volta's shape is worked on by four groups of eight threads.
    let threads = if words[0] == "wgmma" {
        128
    } else if shape == "8n8k4" && width != 64 && words[0] == "mma" {
        8
    } else {
        32
    };
    Some(vector(
        register(width.max(32)),
        elements * width / width.max(32) / threads,
    ))
}

fn with_operands(line: &str) -> Option<String> {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(?:[TULWV]|[A-D]|X\d*|[chrdTL]\d+)\b").unwrap());
    let Some((mnemonic, operands)) = line.split_once(' ') else {
        return Some(format!("{line};"));
    };
    let words: Vec<&str> = mnemonic.split('.').collect();
    let types: Vec<u32> = words.iter().filter_map(|word| bits(word)).collect();
    let numbered = |prefix| {
        words
            .iter()
            .find_map(|word| word.strip_prefix(prefix)?.parse::<u32>().ok())
    };
    let (first, last) = (
        register(*types.first().unwrap_or(&32)),
        register(*types.last().unwrap_or(&32)),
    );
    let mut is_possible = true;
    let filled = PLACEHOLDER.replace_all(operands, |found: &Captures<'_>| {
        let (letter, count) = found[0].split_at(1);
        let text = match (letter, count.parse::<u32>().ok()) {
            ("T", None) => Some(first.into()),
            ("U", _) => types.get(1).map(|&bits| register(bits).into()),
            ("L", None) => Some(last.into()),
            ("W", _) => types.first().map(|&bits| register(bits * 2).into()),
            ("V", _) => Some(numbered('v').map_or(last.into(), |lanes| vector(last, lanes))),
            ("X", factor) => numbered('x').map(|times| vector("r", times * factor.unwrap_or(1))),
            (_, Some(count)) => Some(vector(
                match letter {
                    "T" => first,
                    "L" => last,
                    other => other,
                },
                count,
            )),
            _ => letter
                .chars()
                .next()
                .and_then(|matrix| fragment(&words, &types, matrix)),
        };
        is_possible &= text.is_some();
        text.unwrap_or_default()
    });
    is_possible.then(|| format!("{mnemonic} {filled};"))
}

/// The candidate instructions, and the named probes: special registers and directives.
pub(super) fn candidates() -> (Vec<String>, Vec<(String, String)>) {
    let (mut macros, mut instructions, mut named) =
        (Vec::<(String, String)>::new(), Vec::new(), Vec::new());
    for line in FORMS
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let line = macros
            .iter()
            .rev()
            .fold(line.to_owned(), |line, (name, text)| {
                line.replace(name, text)
            });
        let mut expanded = Vec::new();
        if let Some((name, text)) = line.split_once(" := ") {
            macros.push((format!("${name}"), text.into()));
            macros.sort_by_key(|(name, _)| name.len());
        } else if let Some((name, probe)) = line.split_once(" => ") {
            expand(name, &mut expanded);
            let numbered = expanded.into_iter().enumerate().map(|(index, name)| {
                let probe = probe
                    .replace("NAME", name.trim_start_matches("pragma "))
                    .replace('@', &format!("n{}_{index}", named.len()));
                (name, probe)
            });
            named.extend(numbered.collect::<Vec<_>>());
        } else {
            expand(&line, &mut expanded);
            instructions.extend(expanded.iter().filter_map(|line| with_operands(line)));
        }
    }
    (instructions, named)
}
