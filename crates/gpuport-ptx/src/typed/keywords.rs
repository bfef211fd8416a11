//! Types, state spaces and linkage.

use crate::ast::Instruction;
use crate::grammar::vocabulary::is_type;

/// An enum with a variant for each of some words that follow a dot.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`.", $word, "`")] $variant,)*
        }

        impl $name {
            /// What this word stands for. It is given without its dot.
            pub fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// Its word, without the dot.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }
    };
}

keywords! {
    /// The type of a variable, or of an instruction's operands.
    Type {
        Pred = "pred",
        B8 = "b8",
        B16 = "b16",
        B32 = "b32",
        B64 = "b64",
        B128 = "b128",
        U8 = "u8",
        U16 = "u16",
        U32 = "u32",
        U64 = "u64",
        S8 = "s8",
        S16 = "s16",
        S32 = "s32",
        S64 = "s64",
        F16 = "f16",
        Bf16 = "bf16",
        Tf32 = "tf32",
        F32 = "f32",
        F64 = "f64",
        E4m3 = "e4m3",
        E5m2 = "e5m2",
        U16x2 = "u16x2",
        S16x2 = "s16x2",
        F16x2 = "f16x2",
        Bf16x2 = "bf16x2",
        F32x2 = "f32x2",
        E4m3x2 = "e4m3x2",
        E5m2x2 = "e5m2x2",
        TexRef = "texref",
        SamplerRef = "samplerref",
        SurfRef = "surfref",
    }
}

impl Type {
    /// Its size in bytes, which is its alignment too. Predicates and references have none.
    pub const fn size(self) -> Option<u64> {
        match self {
            Self::B8 | Self::U8 | Self::S8 | Self::E4m3 | Self::E5m2 => Some(1),
            Self::B16 | Self::U16 | Self::S16 | Self::F16 | Self::Bf16 => Some(2),
            Self::E4m3x2 | Self::E5m2x2 => Some(2),
            Self::B32 | Self::U32 | Self::S32 | Self::F32 | Self::Tf32 => Some(4),
            Self::U16x2 | Self::S16x2 | Self::F16x2 | Self::Bf16x2 => Some(4),
            Self::B64 | Self::U64 | Self::S64 | Self::F64 | Self::F32x2 => Some(8),
            Self::B128 => Some(16),
            Self::Pred | Self::TexRef | Self::SamplerRef | Self::SurfRef => None,
        }
    }
}

keywords! {
    /// Where a variable lies, or what an instruction addresses.
    StateSpace {
        Reg = "reg",
        Sreg = "sreg",
        Const = "const",
        Global = "global",
        Local = "local",
        Param = "param",
        Shared = "shared",
        Tex = "tex",
    }
}

impl StateSpace {
    /// The space that a word such as `shared::cta` names a part of.
    pub(super) fn containing(word: &str) -> Option<Self> {
        Self::from_word(word.split_once("::").map_or(word, |(space, _)| space))
    }
}

keywords! {
    /// How other modules see a variable or a function.
    Linkage {
        Visible = "visible",
        Extern = "extern",
        Weak = "weak",
        Common = "common",
    }
}

impl<'a> Instruction<'a> {
    /// The types among its modifiers, in order: `F16` and `F32` for `cvt.rn.f16.f32`.
    ///
    /// A format that [`Type`] lacks, such as `.e2m1x2` or `.s4`, has a `None` in its place.
    pub fn types(&self) -> impl Iterator<Item = Option<Type>> + use<'a> {
        let types = self.modifiers().filter(|word| is_type(word));
        types.map(Type::from_word)
    }

    /// The state spaces among its modifiers, in order. `.shared::cta` counts as `Shared`.
    pub fn state_spaces(&self) -> impl Iterator<Item = StateSpace> + use<'a> {
        self.modifiers().filter_map(StateSpace::containing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_type_is_as_large_as_its_parts() {
        assert_eq!(Type::from_word("bf16x2").unwrap().size(), Some(4));
    }

    #[test]
    fn a_predicate_has_no_size() {
        assert_eq!(Type::Pred.size(), None);
    }

    #[test]
    fn an_unknown_format_keeps_its_place_among_the_types() {
        let convert = Instruction::new("cvt.rn.satfinite.e2m1x2.f32", []);
        assert_eq!(Vec::from_iter(convert.types()), [None, Some(Type::F32)]);
    }

    #[test]
    fn part_of_a_state_space_counts_as_the_whole() {
        let copy = Instruction::new("cp.async.ca.shared::cta.global.L2::128B", []);
        let expected = [StateSpace::Shared, StateSpace::Global];
        assert_eq!(Vec::from_iter(copy.state_spaces()), expected);
    }
}
