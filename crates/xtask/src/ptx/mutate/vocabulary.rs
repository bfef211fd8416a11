//! Words that a slip may bring into a line. Each list has blanks between its words.

use fastrand::Rng;

pub(super) const TYPES: &str = "\
    .b8 .b16 .b32 .b64 .b128 .u8 .u16 .u32 .u64 .s8 .s16 .s32 .s64 .f16 .f16x2 .bf16 .bf16x2 \
    .tf32 .f32 .f64 .pred .e4m3 .e5m2";

pub(super) const SPACES: &str = "\
    .reg .global .shared .shared::cta .shared::cluster .local .const .param";

/// Words that people take for each other, beside types and state spaces.
pub(super) const FAMILIES: &[&str] = &[
    ".v2 .v3 .v4 .v8",
    ".rn .rz .rm .rp .rni .rzi .rmi .rna .approx .full",
    ".ftz .sat .relu .satfinite .cc .NaN",
    ".lo .hi .wide",
    ".eq .ne .lt .le .gt .ge .ls .hs .equ .ltu .geu .nan",
    ".add .min .max .inc .dec .and .or .xor .exch .cas .popc",
    ".cta .cluster .gpu .sys .gl",
    ".weak .relaxed .acquire .release .acq_rel .volatile .sc",
    ".ca .cg .cs .nc .wb .wt",
    ".sync .aligned .uni .arrive .to",
    ".up .down .bfly .idx .any .all .ballot",
    ".row .col .trans",
    ".x1 .x2 .x4 .x8 .x16",
    ".1d .2d .3d .4d .a2d .cube",
    ".m8n8 .m8n8k4 .m16n8k8 .m16n8k16 .m16n8k32 .m16n16k16 .m32n8k16",
    ".m64n8k8 .m64n8k16 .m64n16k16 .m64n8k32 .m64n12k16",
    ".16x64b .16x128b .32x32b .16x32bx2",
    ".cta_group::1 .cta_group::2",
    ".kind::f16 .kind::tf32 .kind::i8 .kind::f8f6f4",
    ".x .y .z .w .b0 .h1",
    ".visible .extern .weak .common",
    ".entry .func",
    ".maxntid .reqntid .maxnreg .minnctapersm .reqnctapercluster .maxclusterrank",
];

pub(super) const OPCODES: &str = "\
    add sub mul mad fma div rem min max neg abs and or xor not shl shr mov cvt cvta ld st ldu \
    setp set selp atom red bra call ret sqrt rcp popc clz";

pub(super) const REGISTER_PREFIXES: &str = "%r %rd %rs %f %fd %p r";

pub(super) const SPECIAL_OPERANDS: &str = "\
    %tid.x %tid %ntid.w %ctaid.z %laneid %clock64 %is_explicit_cluster %laneid.x WARP_SZ _";

/// A larger one in a declaration would have ptxas fill gigabytes.
pub(super) const SMALL_CONSTANTS: &str = "\
    0 1 2 3 4 5 7 8 12 16 24 31 32 33 64 100 128 255 256 1024 2048 65536 70000 -1 -4 010 09 0xff \
    0b11 4U 1.0 0.5 1e3 0f3F800000 0d3FF0000000000000 0f3F80 1.0f (2*4) 1/0";

pub(super) const LARGE_CONSTANTS: &str = "\
    2147483648 4294967295 4294967296 -2147483649 0xffffffffffffffff 18446744073709551616";

pub(super) const VERSIONS: &str = "2.3 3.2 5.0 6.0 6.5 7.0 7.5 7.8 8.0 8.3 8.6 8.7 9.0 8";

pub(super) const TARGETS: &str = "\
    sm_35 sm_52 sm_61 sm_70 sm_75 sm_80 sm_89 sm_90 sm_90a sm_100 sm_100f sm_120a compute_80 sm80";

pub(super) const PUNCTUATION: &str = ", ; : . [ ] { } ( ) < > + - | ! @ = % #";

pub(super) fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|each| each == word)
}

pub(super) fn any_of(list: &'static str, random: &mut Rng) -> &'static str {
    let words: Vec<&str> = list.split_whitespace().collect();
    words[random.usize(..words.len())]
}
