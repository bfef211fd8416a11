//! The instructions of sm_70 and later, which take 128 bits each.

use super::effect::{Effect, Instruction, signed_field};
use gpuport_core::Sm;

const SIZE: usize = 16;

/// The three bits above the opcode tell the forms of its operands apart.
const OPCODE_MASK: u128 = 0x1ff;
const FORM_MASK: u128 = 0xe00;
const FORM_IMMEDIATE: u128 = 0x800;

/// All opcodes up to this one are arithmetic, moves and conversions.
const LAST_ARITHMETIC: u128 = 0x113;
const NOP: u128 = 0x118;
const S2R: u128 = 0x119;
const DEPBAR: u128 = 0x11a;
const BSYNC: u128 = 0x141;
const BREAK: u128 = 0x142;
const CALL_ABS: u128 = 0x143;
const CALL_REL: u128 = 0x144;
const BSSY: u128 = 0x145;
const YIELD: u128 = 0x146;
const BRA: u128 = 0x147;
const WARPSYNC: u128 = 0x148;
const EXIT: u128 = 0x14d;
const LEPC: u128 = 0x14e;
const RET: u128 = 0x150;
const BMOV_FROM_BARRIER: u128 = 0x155;
const BMOV_TO_BARRIER: u128 = 0x156;
const BPT: u128 = 0x15c;
const LDC: u128 = 0x182;
const LDL: u128 = 0x183;
const STL: u128 = 0x187;
const SHFL: u128 = 0x189;
const LDCU: u128 = 0x1ac;
const S2UR: u128 = 0x1c3;

pub(super) fn decode(code: &[u8], sm: Sm) -> impl Iterator<Item = Instruction> {
    let (words, _) = code.as_chunks::<SIZE>();
    let numbered = words.iter().enumerate();
    numbered.map(move |(index, &bytes)| Instruction {
        offset: index * SIZE,
        size: SIZE,
        effect: effect(u128::from_le_bytes(bytes), sm),
    })
}

fn effect(word: u128, sm: Sm) -> Effect {
    let is_immediate = word & FORM_MASK == FORM_IMMEDIATE;
    match word & OPCODE_MASK {
        ..=LAST_ARITHMETIC | NOP | S2R | S2UR | LEPC | SHFL => Effect::Private,
        LDC | LDCU | LDL | STL | DEPBAR => Effect::Private,
        BSSY | BSYNC | BREAK | YIELD | WARPSYNC | RET => Effect::Private,
        BMOV_FROM_BARRIER | BMOV_TO_BARRIER => Effect::Private,
        EXIT => Effect::Exit,
        BPT => Effect::Trap,
        BRA => Effect::Branch(distance(word, sm)),
        CALL_REL if is_immediate => Effect::RelativeCall(distance(word, sm)),
        CALL_ABS => Effect::AbsoluteCall,
        _ => Effect::Work,
    }
}

/// How many bytes a branch or a call jumps over. It is stored in units of four, and from sm_90 on
/// its lowest eight bits are kept apart from the rest.
fn distance(word: u128, sm: Sm) -> i64 {
    let field = signed_field(word, 34, 48);
    let units = if sm.major() < 9 {
        field
    } else {
        let lowest = (word >> 16) as u8;
        (field << 8) | i64::from(lowest)
    };
    units * 4
}

#[cfg(test)]
mod tests {
    use super::*;

    // The words are from `nvdisasm -hex`.
    #[test]
    fn a_branch_to_itself_goes_back_one_instruction() {
        let volta = 0x000f_c000_0383_ffff_ffff_fff0_0000_7947;
        let hopper = 0x000f_c000_0383_ffff_ffff_fffc_00fc_7947;
        assert_eq!(effect(volta, Sm::new(70)), Effect::Branch(-16));
        assert_eq!(effect(hopper, Sm::new(90)), Effect::Branch(-16));
    }

    #[test]
    fn a_call_through_a_register_may_do_anything() {
        let direct = 0x0000_0000_0004_7944;
        let through_register = 0xffff_fffc_02bc_7344;
        assert_eq!(effect(direct, Sm::new(120)), Effect::RelativeCall(16));
        assert_eq!(effect(through_register, Sm::new(120)), Effect::Work);
    }
}
