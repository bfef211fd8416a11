//! How a shader wants its floats rounded, and which special values it wants kept.

use crate::globals::Globals;
use crate::observations::Observations;
use crate::operands::{AnyOperation, OpExecutionMode, OpExtInst};
use crate::types::Scalars;
use gpuport_core::Observed::{self, *};
use rspirv::spirv::{ExecutionMode, FPFastMathMode, Op};

/// Something for each width of float.
#[derive(Clone, Copy, Default)]
pub(crate) struct ByWidth<T> {
    half: T,
    single: T,
    double: T,
}

pub(crate) const fn by_width<T>(half: T, single: T, double: T) -> ByWidth<T> {
    ByWidth {
        half,
        single,
        double,
    }
}

impl<T> ByWidth<T> {
    fn get_mut(&mut self, bits: u32) -> Option<&mut T> {
        match bits {
            16 => Some(&mut self.half),
            32 => Some(&mut self.single),
            64 => Some(&mut self.double),
            _ => None,
        }
    }
}

impl ByWidth<Observed> {
    /// Notes the observation for each width of float among these scalars.
    pub(crate) fn note(self, scalars: Scalars, found: &mut Observations) {
        if scalars.has(Scalars::FLOAT_16) {
            found.note(self.half);
        }
        if scalars.has(Scalars::FLOAT_32) {
            found.note(self.single);
        }
        if scalars.has(Scalars::FLOAT_64) {
            found.note(self.double);
        }
    }
}

/// The mode that each width has been given, of two that exclude each other.
#[derive(Default)]
struct Choices(ByWidth<Option<ExecutionMode>>);

impl Choices {
    fn set(&mut self, bits: u32, mode: ExecutionMode) {
        if let Some(choice) = self.0.get_mut(bits) {
            *choice = Some(mode);
        }
    }

    /// A width that has no mode goes along with any other.
    fn observe(&self, apart_16_and_64: Observed, apart_32: Observed, found: &mut Observations) {
        let ByWidth {
            half,
            single,
            double,
        } = self.0;
        let differ = |one: Option<_>, other: Option<_>| one.zip(other).is_some_and(|(a, b)| a != b);

        if differ(half, double) {
            found.note(apart_16_and_64);
        } else if differ(single, half) || differ(single, double) {
            found.note(apart_32);
        }
    }
}

/// Notes what the execution modes of one entry point ask of its floats.
pub(crate) fn observe_modes(
    modes: &[OpExecutionMode],
    globals: &Globals<'_>,
    found: &mut Observations,
) {
    let mut denormals = Choices::default();
    let mut rounding = Choices::default();

    for it in modes {
        let Some(mode) = ExecutionMode::from_u32(it.mode) else {
            continue;
        };
        let bits = it.x;
        match mode {
            ExecutionMode::DenormPreserve | ExecutionMode::DenormFlushToZero => {
                denormals.set(bits, mode)
            }
            ExecutionMode::RoundingModeRTE | ExecutionMode::RoundingModeRTZ => {
                rounding.set(bits, mode)
            }
            ExecutionMode::FPFastMathDefault => observe_default(it, globals, found),
            _ => {}
        }
        if let Some(observations) = observations_of(mode) {
            observations.note(Scalars::float(bits), found);
        }
    }

    denormals.observe(DenormApartFor16And64, DenormApartFor32, found);
    rounding.observe(RoundingApartFor16And64, RoundingApartFor32, found);
}

/// For the modes whose argument is a width.
fn observations_of(mode: ExecutionMode) -> Option<ByWidth<Observed>> {
    let observations = match mode {
        ExecutionMode::SignedZeroInfNanPreserve => {
            by_width(PreserveSpecials16, PreserveSpecials32, PreserveSpecials64)
        }
        ExecutionMode::DenormPreserve => {
            by_width(DenormPreserve16, DenormPreserve32, DenormPreserve64)
        }
        ExecutionMode::DenormFlushToZero => by_width(DenormFlush16, DenormFlush32, DenormFlush64),
        ExecutionMode::RoundingModeRTE => by_width(RoundToEven16, RoundToEven32, RoundToEven64),
        ExecutionMode::RoundingModeRTZ => by_width(RoundToZero16, RoundToZero32, RoundToZero64),
        _ => return None,
    };
    Some(observations)
}

/// The arguments of `FPFastMathDefault` are the ids of a type and of a constant with the flags.
fn observe_default(mode: &OpExecutionMode, globals: &Globals<'_>, found: &mut Observations) {
    let flags = globals.constants.value(mode.y).value();
    if flags.is_some_and(|flags| is_exact(flags as u32)) {
        let scalars = globals.type_of(mode.x).scalars;
        by_width(ExactDefault16, ExactDefault32, ExactDefault64).note(scalars, found);
    }
}

/// Whether fast-math flags leave the driver bound to keep NaN, infinity or the sign of zero.
pub(crate) fn is_exact(flags: u32) -> bool {
    let flags = FPFastMathMode::from_bits_retain(flags);
    let careless = FPFastMathMode::NOT_NAN | FPFastMathMode::NOT_INF | FPFastMathMode::NSZ;
    !flags.contains(careless) && !flags.contains(FPFastMathMode::FAST)
}

/// For a value whose own fast-math flags are [exact](is_exact).
pub(crate) fn observe_exact_operation(value: u32, globals: &Globals<'_>, found: &mut Observations) {
    let Some(instruction) = globals.definitions.get(value) else {
        return;
    };
    // Only comparisons and conversions have floats that their result lacks, and these are in their
    // first operand.
    let operation = AnyOperation::of(instruction);
    let first = if instruction.is(Op::ExtInst) {
        OpExtInst::of(instruction).first
    } else {
        operation.first
    };

    let scalars =
        globals.type_of(operation.result_type).scalars | globals.type_of_value(first).scalars;
    by_width(ExactOperation16, ExactOperation32, ExactOperation64).note(scalars, found);
}

#[cfg(test)]
mod tests {
    use super::*;
    use ExecutionMode::{RoundingModeRTE, RoundingModeRTZ};

    fn conflicts(modes: &[(u32, ExecutionMode)]) -> Vec<Observed> {
        let mut choices = Choices::default();
        for &(bits, mode) in modes {
            choices.set(bits, mode);
        }
        let mut found = Observations::default();
        choices.observe(RoundingApartFor16And64, RoundingApartFor32, &mut found);
        found.into_vec().iter().map(|each| each.what).collect()
    }

    #[test]
    fn only_modes_that_are_both_stated_can_differ() {
        let even_32 = (32, RoundingModeRTE);

        assert_eq!(conflicts(&[even_32]), []);
        assert_eq!(conflicts(&[even_32, (64, RoundingModeRTE)]), []);
        assert_eq!(
            conflicts(&[even_32, (64, RoundingModeRTZ)]),
            [RoundingApartFor32]
        );
    }

    #[test]
    fn flags_are_exact_unless_they_give_up_all_three_kinds_of_special_value() {
        assert!(is_exact(0));
        assert!(is_exact(0b011));
        assert!(!is_exact(0b111));
    }
}
