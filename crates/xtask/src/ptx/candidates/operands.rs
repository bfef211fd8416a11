//! Replaces the placeholders in a form's operands with registers that fit its modifiers.

use regex_lite::{Captures, Regex};
use std::sync::LazyLock;

const WARP_THREADS: u32 = 32;
const WARPGROUP_THREADS: u32 = 128;
const LONGEST_VECTOR: u32 = 256;

/// The whole instruction; `None` if its modifiers give some placeholder no meaning.
pub(crate) fn with_operands(form: &str) -> Option<String> {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(?:[TULWV]|[A-D]|X\d*|[chrdTL]\d+)\b").unwrap());

    let Some((spelling, operands)) = form.split_once(' ') else {
        return Some(format!("{form};"));
    };
    let mnemonic = Mnemonic::parse(spelling);

    let mut is_possible = true;
    let filled = PLACEHOLDER.replace_all(operands, |placeholder: &Captures<'_>| {
        let operand = mnemonic.operand(&placeholder[0]);
        is_possible &= operand.is_some();
        operand.unwrap_or_default()
    });
    is_possible.then(|| format!("{spelling} {filled};"))
}

struct Mnemonic<'a> {
    /// The opcode, and then the modifiers.
    words: Vec<&'a str>,
    /// The bits of each modifier that is a type.
    type_bits: Vec<u32>,
}

/// The matrices of `D = A × B + C`.
#[derive(Clone, Copy)]
enum Matrix {
    A,
    B,
    C,
    D,
}

/// The sizes in a modifier such as `m16n8k32`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    m: u32,
    n: u32,
    k: u32,
}

impl Shape {
    /// Volta's, which each of four groups of eight threads works on.
    const VOLTA: Self = Self { m: 8, n: 8, k: 4 };

    fn parse(modifier: &str) -> Option<Self> {
        let (m, rest) = modifier.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        Some(Self {
            m: m.parse().ok()?,
            n: n.parse().ok()?,
            k: k.parse().ok()?,
        })
    }
}

impl<'a> Mnemonic<'a> {
    fn parse(spelling: &'a str) -> Self {
        let words: Vec<&str> = spelling.split('.').collect();
        let type_bits = words.iter().filter_map(|word| bits_of_type(word)).collect();
        Self { words, type_bits }
    }

    /// `data/ptx-forms.txt` explains the placeholders.
    fn operand(&self, placeholder: &str) -> Option<String> {
        let first = register(self.type_bits.first().copied().unwrap_or(32));
        let last = register(self.type_bits.last().copied().unwrap_or(32));
        let (letter, digits) = placeholder.split_at(1);

        Some(match (letter, digits.parse::<u32>().ok()) {
            ("T", None) => first.to_owned(),
            ("T", Some(length)) => vector(first, length),
            ("L", None) => last.to_owned(),
            ("L", Some(length)) => vector(last, length),
            ("U", _) => register(*self.type_bits.get(1)?).to_owned(),
            ("W", _) => register(2 * self.type_bits.first()?).to_owned(),
            ("V", _) => match self.number_after('v') {
                Some(lanes) => vector(last, lanes),
                None => last.to_owned(),
            },
            ("X", factor) => vector("r", self.number_after('x')? * factor.unwrap_or(1)),
            ("A", _) => self.fragment(Matrix::A)?,
            ("B", _) => self.fragment(Matrix::B)?,
            ("C", _) => self.fragment(Matrix::C)?,
            ("D", _) => self.fragment(Matrix::D)?,
            (register, length) => vector(register, length?),
        })
    }

    /// The 4 of `.v4`.
    fn number_after(&self, letter: char) -> Option<u32> {
        let mut words = self.words.iter();
        words.find_map(|word| word.strip_prefix(letter)?.parse().ok())
    }

    fn has_word_starting(&self, start: &str) -> bool {
        self.words.iter().any(|word| word.starts_with(start))
    }

    /// The registers that each thread holds of a matrix.
    fn fragment(&self, matrix: Matrix) -> Option<String> {
        let shape = self.words.iter().find_map(|word| Shape::parse(word))?;
        let opcode = self.words[0];

        // A half-precision `wmma` names only the types of D and C, and its inputs have one size.
        let is_input = matches!(matrix, Matrix::A | Matrix::B);
        if is_input && opcode == "wmma" && self.type_bits.len() == 2 {
            return Some(vector("r", 8));
        }

        let elements = match matrix {
            // A sparse matrix holds half of its elements.
            Matrix::A if self.has_word_starting("sp") => shape.m * shape.k / 2,
            Matrix::A => shape.m * shape.k,
            Matrix::B => shape.n * shape.k,
            Matrix::C | Matrix::D => shape.m * shape.n,
        };
        let element_bits = self.element_bits(matrix)?;
        let threads = match opcode {
            "wgmma" => WARPGROUP_THREADS,
            "mma" if shape == Shape::VOLTA && element_bits != 64 => WARP_THREADS / 4,
            _ => WARP_THREADS,
        };

        let register_bits = element_bits.max(32);
        let registers = elements * element_bits / register_bits / threads;
        Some(vector(register(register_bits), registers))
    }

    /// The types come in the order D, A, B, C, or as D, C.
    fn element_bits(&self, matrix: Matrix) -> Option<u32> {
        let bits = *match matrix {
            Matrix::D => self.type_bits.first(),
            Matrix::A => self.type_bits.get(1),
            Matrix::B => self.type_bits.get(2),
            Matrix::C => self.type_bits.get(3).or(self.type_bits.get(1)),
        }?;
        // These kinds give narrower elements a whole byte each.
        let is_padded = self.has_word_starting("kind::f8") || self.has_word_starting("kind::mxf8");
        Some(if is_padded { bits.max(8) } else { bits })
    }
}

/// The bits of a type such as `s32`, `f16x2` or `e2m1x4`; `None` for any other word.
fn bits_of_type(word: &str) -> Option<u32> {
    static TYPE: LazyLock<Regex> = LazyLock::new(|| {
        let scalar = r"(?:b|s|u|f|bf|tf)(?<bits>\d+)|u?(?<float>e\dm\d)|s2f6";
        Regex::new(&format!(r"^(?:{scalar})(?:x(?<lanes>\d))?$")).unwrap()
    });
    if word == "pred" {
        return Some(1);
    }

    let parts = TYPE.captures(word)?;
    let number = |name| parts.name(name)?.as_str().parse::<u32>().ok();
    // All narrow formats but `e2m1` are stored in a byte.
    let is_nibble = parts
        .name("float")
        .is_some_and(|float| float.as_str() == "e2m1");
    let scalar_bits = number("bits").unwrap_or(if is_nibble { 4 } else { 8 });
    Some(scalar_bits * number("lanes").unwrap_or(1))
}

/// The name of the declared register that holds this many bits.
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

fn vector(register: &str, length: u32) -> String {
    let registers = vec![register; length.clamp(1, LONGEST_VECTOR) as usize];
    format!("{{{}}}", registers.join(","))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn operands(form: &str) -> String {
        let line = with_operands(form).unwrap();
        line.split_once(' ').unwrap().1.to_owned()
    }

    #[test]
    fn registers_follow_the_types() {
        assert_eq!(operands("cvt.f16.f64 T, U"), "h, d;");
        assert_eq!(operands("mul.wide.s32 W, T, L"), "d, r, r;");
    }

    #[test]
    fn vectors_follow_their_modifiers() {
        assert_eq!(operands("ld.v2.u64 V, [d]"), "{d,d}, [d];");
        assert_eq!(operands("ld.u64 V, [d]"), "d, [d];");
        assert_eq!(operands("tcgen05.ld.x2.b32 X2, h2"), "{r,r,r,r}, {h,h};");
    }

    #[test]
    fn fragments_have_the_sizes_that_the_isa_gives() {
        assert_eq!(
            operands("mma.m16n8k16.f32.f16.f16.f32 D, A, B, C"),
            "{r,r,r,r}, {r,r,r,r}, {r,r}, {r,r,r,r};"
        );
        assert_eq!(operands("mma.m8n8k4.f64.f64.f64.f64 D, A"), "{d,d}, {d};");
        assert_eq!(
            operands("mma.m8n8k4.f16.f16.f16.f16 D, A"),
            "{r,r,r,r}, {r,r};"
        );
    }

    #[test]
    fn a_placeholder_with_no_meaning_drops_the_form() {
        assert_eq!(with_operands("cvt.f32 T, U"), None);
    }

    #[test]
    fn packed_and_narrow_types_have_their_stored_size() {
        assert_eq!(bits_of_type("bf16x2"), Some(32));
        assert_eq!(bits_of_type("e2m3x2"), Some(16));
        assert_eq!(bits_of_type("e2m1x2"), Some(8));
        assert_eq!(bits_of_type("sat"), None);
    }
}
