//! The instructions of sm_50 to sm_62, which take 64 bits each.

use super::effect::{Effect, Instruction, signed_field};

const SIZE: usize = 8;
/// Every fourth word is no instruction, and schedules the next three.
const WORDS_OF_GROUP: usize = 4;

// Opcodes are the top bits of a word, and differ in length. These are the top twelve.
const OPCODE_SHIFT: u32 = 52;
/// All opcodes up to this one are arithmetic, moves and conversions.
const LAST_ARITHMETIC: u64 = 0x7ff;
const JMX: u64 = 0xe20;
const JCAL: u64 = 0xe22;
const BRA: u64 = 0xe24;
const CAL: u64 = 0xe26;
const PRET: u64 = 0xe27;
const SSY: u64 = 0xe29;
const PBK: u64 = 0xe2a;
const EXIT: u64 = 0xe30;
const RET: u64 = 0xe32;
const BRK: u64 = 0xe34;
const BPT: u64 = 0xe3a;
const LDC: u64 = 0xef9;
const S2R: u64 = 0xf0c;
const DEPBAR_OR_SYNC: u64 = 0xf0f;
/// With the next bit set, these two are `LDS` and `STS`.
const LDL: u64 = 0xef4;
const STL: u64 = 0xef5;
const SHARED_BIT: u64 = 1 << 51;

pub(super) fn decode(code: &[u8]) -> impl Iterator<Item = Instruction> {
    let (words, _) = code.as_chunks::<SIZE>();
    let numbered = words.iter().enumerate();
    let instructions = numbered.filter(|(index, _)| !index.is_multiple_of(WORDS_OF_GROUP));
    instructions.map(|(index, &bytes)| Instruction {
        offset: index * SIZE,
        size: SIZE,
        effect: effect(u64::from_le_bytes(bytes)),
    })
}

fn effect(word: u64) -> Effect {
    let distance = signed_field(word.into(), 20, 24);
    match word >> OPCODE_SHIFT {
        ..=LAST_ARITHMETIC | S2R | LDC | DEPBAR_OR_SYNC => Effect::Private,
        PRET | RET | SSY | PBK | BRK => Effect::Private,
        LDL | STL if word & SHARED_BIT == 0 => Effect::Private,
        EXIT => Effect::Exit,
        BPT => Effect::Trap,
        BRA => Effect::Branch(distance),
        CAL => Effect::RelativeCall(distance),
        JCAL | JMX => Effect::AbsoluteCall,
        _ => Effect::Work,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    // The words are from `nvdisasm -hex`.
    #[test]
    fn branches_and_calls_have_their_distances() {
        assert_eq!(effect(0xe240_0fff_ff87_000f), Effect::Branch(-8));
        assert_eq!(effect(0xe260_0000_0280_0040), Effect::RelativeCall(0x28));
    }

    #[test]
    fn a_store_to_the_stack_is_private_and_one_to_shared_memory_is_not() {
        let to_stack = STL << OPCODE_SHIFT;
        assert_eq!(effect(to_stack), Effect::Private);
        assert_eq!(effect(to_stack | SHARED_BIT), Effect::Work);
    }

    #[test]
    fn the_scheduling_word_is_skipped() {
        let offsets: Vec<_> = decode(&[0; 48]).map(|each| each.offset).collect();
        assert_eq!(offsets, [8, 16, 24, 40]);
    }
}
