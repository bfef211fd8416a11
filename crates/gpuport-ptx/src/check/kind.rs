//! The kinds of operand that ptxas tells apart, and sets of them.

use std::ops::BitOr;

/// An enum with a name for each variant.
macro_rules! kinds {
    ($($(#[$meta:meta])* $variant:ident = $name:literal,)*) => {
        /// What an operand, or an element of a vector, is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Kind {
            $($(#[$meta])* $variant,)*
        }

        impl Kind {
            const ALL: &[Self] = &[$(Self::$variant),*];

            /// The kind with this name in the table. A register's name is that of its type.
            pub(super) fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(super) const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

kinds! {
    Pred = "pred",
    B8 = "b8",
    U8 = "u8",
    S8 = "s8",
    B16 = "b16",
    U16 = "u16",
    S16 = "s16",
    F16 = "f16",
    B32 = "b32",
    U32 = "u32",
    S32 = "s32",
    F32 = "f32",
    F16x2 = "f16x2",
    B64 = "b64",
    U64 = "u64",
    S64 = "s64",
    F64 = "f64",
    B128 = "b128",

    Integer = "integer",
    /// `0f3F800000`
    Single = "single",
    /// `1.0` or `0d3FF0000000000000`
    Double = "double",
    /// `_`
    Sink = "sink",
    /// `!p`
    NotPred = "not-pred",
    /// `-r`
    Negated = "negated",

    Special32 = "special32",
    Special64 = "special64",
    SpecialPred = "special-pred",
    /// `%tid.x` and its like, which may be read as 16 bits.
    Tid = "tid",
    /// `%gridid`, which may be read at any width.
    GridId = "gridid",

    Global = "global",
    Shared = "shared",
    Const = "const",
    Local = "local",
    /// A parameter of a kernel.
    Parameter = "parameter",
    /// A parameter of a device function.
    Input = "input",
    /// The result of a device function.
    Output = "output",
    /// A `.param` variable in a body, which carries an argument or the result of a call.
    Argument = "argument",
    TexRef = "texref",
    SurfRef = "surfref",
    SamplerRef = "samplerref",

    Function = "function",
    Kernel = "kernel",
    Label = "label",
    /// The label of a `.branchtargets`.
    BranchTargets = "labels",
    /// The label of a `.calltargets` or a `.callprototype`.
    CallTargets = "callees",

    /// `r.b0`, in a video instruction.
    Byte = "byte",
    /// `r.b3210`
    Bytes = "bytes",
    /// `r.b20`
    SomeBytes = "some-bytes",
    /// `r.h0`
    Half = "half",
    /// `r.h10`
    Halves = "halves",
}

/// What the bits of a register or a constant stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// Anything.
    Bits,
    Integer,
    Float,
    Packed,
    Predicate,
}

impl Class {
    pub(super) fn goes_with(self, other: Self) -> bool {
        self == other || self == Self::Bits || other == Self::Bits
    }
}

impl Kind {
    /// The kind of a register that is declared with this type.
    pub(super) fn of_type(word: &str) -> Option<Self> {
        Self::named(word).filter(|kind| kind.is_register())
    }

    pub(super) fn is_register(self) -> bool {
        Kinds::REGISTERS.has(self)
    }

    pub(super) fn is_constant(self) -> bool {
        matches!(self, Self::Integer | Self::Single | Self::Double)
    }

    /// The size of a register or a special register. ptxas gives a predicate four bytes.
    pub(super) fn bytes(self) -> u64 {
        match self {
            Self::B8 | Self::U8 | Self::S8 => 1,
            Self::B16 | Self::U16 | Self::S16 | Self::F16 => 2,
            Self::B64 | Self::U64 | Self::S64 | Self::F64 | Self::Special64 | Self::GridId => 8,
            Self::B128 => 16,
            _ => 4,
        }
    }

    pub(super) fn class(self) -> Class {
        match self {
            Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::Integer => Class::Integer,
            Self::S8 | Self::S16 | Self::S32 | Self::S64 => Class::Integer,
            Self::F16 | Self::F32 | Self::F64 | Self::Single | Self::Double => Class::Float,
            Self::F16x2 => Class::Packed,
            Self::Pred | Self::SpecialPred => Class::Predicate,
            _ => Class::Bits,
        }
    }

    /// The `.b32` register for a `.f32` one.
    pub(super) fn untyped(self) -> Self {
        match self.bytes() {
            1 => Self::B8,
            2 => Self::B16,
            8 => Self::B64,
            16 => Self::B128,
            _ => Self::B32,
        }
    }
}

/// A set of kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Kinds(u64);

impl Kinds {
    pub(super) const NONE: Self = Self(0);
    pub(super) const REGISTERS: Self = Self::from_to(Kind::Pred, Kind::B128);
    pub(super) const CONSTANTS: Self = Self::from_to(Kind::Integer, Kind::Double);
    pub(super) const SPECIAL: Self = Self::from_to(Kind::Special32, Kind::GridId);
    pub(super) const VARIABLES: Self = Self::from_to(Kind::Global, Kind::SamplerRef);
    /// The `.param` variables that pass values between functions.
    pub(super) const PASSED: Self = Self::from_to(Kind::Input, Kind::Argument);
    /// Parts of a register, in a video instruction.
    pub(super) const SELECTED: Self = Self::from_to(Kind::Byte, Kind::Halves);

    const fn from_to(first: Kind, last: Kind) -> Self {
        Self((2 << last as u32) - (1 << first as u32))
    }

    #[inline(always)]
    pub(super) const fn of(kind: Kind) -> Self {
        Self(1 << kind as u32)
    }

    #[inline(always)]
    pub(super) fn has(self, kind: Kind) -> bool {
        self.0 & Self::of(kind).0 != 0
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(super) fn add(&mut self, kind: Kind) {
        *self = *self | Self::of(kind);
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Kind> {
        Kind::ALL
            .iter()
            .copied()
            .filter(move |&kind| self.has(kind))
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_has_a_bit() {
        assert!(Kind::ALL.len() <= u64::BITS as usize);
    }

    #[test]
    fn only_types_name_registers() {
        assert_eq!(Kind::of_type("b128"), Some(Kind::B128));
        assert_eq!(Kind::of_type("integer"), None);
    }
}
