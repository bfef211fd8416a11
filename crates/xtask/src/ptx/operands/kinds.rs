//! The kinds of operand that the checker tells apart, and a sample of each to put to ptxas.

use crate::ptx::probe::Setting;

const GLOBALS: &str = ".global .align 16 .b32 global[64]; .shared .align 16 .b32 shared[64]; \
    .const .align 16 .b32 const[64]; .global .texref texref; .global .surfref surfref; \
    .entry other() { ret; }";
const LOCALS: &str = ".reg .u8 u8; .reg .u16 u16; .reg .u32 u32; .reg .u64 u64; .reg .s8 s8; \
    .reg .s16 s16; .reg .s32 s32; .reg .s64 s64; .reg .f16 f16; .reg .f16x2 f16x2; .reg .f32 f32; \
    .reg .f64 f64; .local .align 16 .b32 local[64]; .param .align 16 .b32 argument[64];";

pub(super) const IN_KERNEL: Setting = Setting {
    globals: GLOBALS,
    head: ".entry kernel(.param .align 16 .b32 parameter[64])",
    locals: LOCALS,
};
/// For the two samples that only a device function has.
pub(super) const IN_FUNCTION: Setting = Setting {
    globals: GLOBALS,
    head: ".func (.param .align 16 .b32 output[64]) device(.param .align 16 .b32 input[64])",
    locals: LOCALS,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    /// Its name in the table.
    pub(super) name: &'static str,
    pub(super) sample: &'static str,
}

impl Kind {
    pub(super) const INTEGER: Self = kind("integer", "1");
    pub(super) const SINK: Self = kind("sink", "_");

    pub(super) fn setting(self) -> Setting {
        match self.sample {
            "input" | "output" => IN_FUNCTION,
            _ => IN_KERNEL,
        }
    }
}

const fn kind(name: &'static str, sample: &'static str) -> Kind {
    Kind { name, sample }
}

const fn same(name: &'static str) -> Kind {
    kind(name, name)
}

pub(super) const REGISTERS: [Kind; 18] = [
    kind("pred", "p"),
    kind("b8", "c"),
    kind("b16", "h"),
    kind("b32", "r"),
    kind("b64", "d"),
    kind("b128", "q"),
    same("u8"),
    same("u16"),
    same("u32"),
    same("u64"),
    same("s8"),
    same("s16"),
    same("s32"),
    same("s64"),
    same("f16"),
    same("f16x2"),
    same("f32"),
    same("f64"),
];

pub(super) const FLOATS: [Kind; 2] = [kind("single", "0f3F000000"), kind("double", "0.5")];

pub(super) const SPECIAL_REGISTERS: [Kind; 5] = [
    kind("special32", "%laneid"),
    kind("special64", "%clock64"),
    kind("special-pred", "%is_explicit_cluster"),
    // These two once had other sizes, which ptxas still allows.
    kind("tid", "%tid.x"),
    kind("gridid", "%gridid"),
];

pub(super) const VARIABLES: [Kind; 10] = [
    same("global"),
    same("shared"),
    same("const"),
    same("local"),
    same("parameter"),
    same("input"),
    same("output"),
    same("argument"),
    same("texref"),
    same("surfref"),
];

/// What can only be a whole operand.
pub(super) const WHOLE: [Kind; 6] = [
    kind("not-pred", "!p"),
    kind("negated", "-r"),
    same("function"),
    kind("kernel", "other"),
    same("label"),
    same("labels"),
];

/// Only the video instructions take these.
pub(super) const SELECTED: [Kind; 5] = [
    kind("byte", "r.b0"),
    kind("half", "r.h0"),
    kind("halves", "r.h10"),
    kind("bytes", "r.b3210"),
    kind("some-bytes", "r.b20"),
];
