//! What one instruction does, in as much detail as it takes to tell a stub.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    /// Nothing that shows outside the thread: it computes, or moves values among registers,
    /// constants and the thread's own stack.
    Private,
    Exit,
    Trap,
    /// A branch over this many bytes, counted from the next instruction.
    Branch(i64),
    /// A call over this many bytes, likewise.
    RelativeCall(i64),
    /// A call to an address that is filled in as the module loads.
    AbsoluteCall,
    /// Anything else, and anything that is not known to be harmless.
    Work,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Instruction {
    /// Where it starts in its kernel.
    pub(super) offset: usize,
    pub(super) size: usize,
    pub(super) effect: Effect,
}

/// The signed number in `width` bits of a word, from bit `lowest` up.
pub(super) fn signed_field(word: u128, lowest: u32, width: u32) -> i64 {
    let at_top = (word << (u128::BITS - lowest - width)).cast_signed();
    (at_top >> (u128::BITS - width)) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_top_bit_of_a_field_is_its_sign() {
        assert_eq!(signed_field(0xf7f, 4, 4), 7);
        assert_eq!(signed_field(0x0e0, 4, 4), -2);
    }
}
