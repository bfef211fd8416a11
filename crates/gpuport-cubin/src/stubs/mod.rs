//! Tells the kernels that only return, print, trap or assert from those that do work.
//!
//! A kernel is a stub only if every one of its instructions is known to be harmless. NVIDIA does not
//! publish their encodings; `cargo xtask stub-check` compares those here with nvdisasm.

mod callees;
mod effect;
mod maxwell;
mod volta;

pub(crate) use callees::Callees;

use effect::{Effect, Instruction};
use gpuport_core::{KernelBody, Sm};

/// Stubs of real libraries have a few hundred bytes of code.
const LARGEST_STUB: usize = 4 << 10;

/// The code of every kernel ends with a branch to itself, which goes back at most this far.
const BRANCH_TO_ITSELF: i64 = -16;

pub(crate) fn body_of(code: &[u8], sm: Sm, callees: &Callees<'_, '_>) -> KernelBody {
    let of_call = |offset| callees.of_call(offset);
    match sm.major() {
        5 | 6 => judge(maxwell::decode(code), code.len(), of_call),
        7..=12 => judge(volta::decode(code, sm), code.len(), of_call),
        _ => KernelBody::Unknown,
    }
}

fn judge(
    instructions: impl Iterator<Item = Instruction>,
    code_size: usize,
    of_call: impl Fn(usize) -> KernelBody,
) -> KernelBody {
    if code_size > LARGEST_STUB {
        return KernelBody::Works;
    }

    let mut body = None;
    for instruction in instructions {
        let found = match instruction.effect {
            Effect::Private => continue,
            Effect::Branch(distance) if distance >= BRANCH_TO_ITSELF => continue,
            // The function lies in the kernel's own code, and is judged with it.
            Effect::RelativeCall(distance) if lands_within(instruction, distance, code_size) => {
                continue;
            }
            Effect::Exit => KernelBody::Returns,
            Effect::Trap => KernelBody::Traps,
            Effect::AbsoluteCall => of_call(instruction.offset),
            // A loop that touches no memory is there to wait.
            Effect::Branch(_) | Effect::RelativeCall(_) | Effect::Work => KernelBody::Works,
        };
        if found == KernelBody::Works {
            return KernelBody::Works;
        }
        body = Some(found.and(body.unwrap_or(found)));
    }
    // Code that never ends is not what a compiler makes of a stub.
    body.unwrap_or(KernelBody::Works)
}

fn lands_within(call: Instruction, distance: i64, code_size: usize) -> bool {
    let next = (call.offset + call.size) as i64;
    (0..code_size as i64).contains(&(next + distance))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(effects: &[Effect]) -> KernelBody {
        let numbered = effects.iter().enumerate();
        let instructions = numbered.map(|(index, &effect)| Instruction {
            offset: 16 * index,
            size: 16,
            effect,
        });
        judge(instructions, 16 * effects.len(), |_| KernelBody::Prints)
    }

    #[test]
    fn work_counts_even_after_an_exit() {
        assert_eq!(body(&[Effect::Private, Effect::Exit]), KernelBody::Returns);
        assert_eq!(body(&[Effect::Exit, Effect::Work]), KernelBody::Works);
    }

    #[test]
    fn a_loop_is_work_and_the_closing_branch_is_not() {
        let ending_with = |last| body(&[Effect::Private, Effect::Exit, last]);
        assert_eq!(ending_with(Effect::Branch(-16)), KernelBody::Returns);
        assert_eq!(ending_with(Effect::Branch(-48)), KernelBody::Works);
    }

    #[test]
    fn a_call_beyond_the_kernel_may_do_anything() {
        let calling = |distance| body(&[Effect::RelativeCall(distance), Effect::Exit]);
        assert_eq!(calling(0), KernelBody::Returns);
        assert_eq!(calling(16), KernelBody::Works);
    }

    #[test]
    fn zeroed_code_is_no_stub() {
        assert_eq!(body(&[Effect::Private]), KernelBody::Works);
    }
}
