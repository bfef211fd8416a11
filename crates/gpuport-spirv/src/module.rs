//! The crate's entry point: recognising a module, and checking that it can be walked.

use crate::instruction::{Instruction, Instructions};
use crate::outline::Outline;
use crate::words::{Head, Header, MAGIC, WORD_BYTES, Words, error_at};
use crate::{kernel, measure, opcode, shader};
use gpuport_core::{Error, ErrorKind, Limits, SpirvRequirement, SpirvVersion};
use rspirv::spirv::Op;

/// One module. It borrows its bytes.
#[derive(Clone, Copy, Debug)]
pub struct Module<'a> {
    words: Words<'a>,
    limits: Limits,
}

impl<'a> Module<'a> {
    /// Whether the bytes start with SPIR-V's magic number, in either byte order.
    pub fn has_magic(bytes: &[u8]) -> bool {
        Words::new(bytes).get(0) == Some(MAGIC)
    }

    /// Whether the first 24 bytes are a module's header and the start of its first capability.
    ///
    /// That is enough to tell a module from other data that has the magic number by chance.
    pub fn is_start(bytes: &[u8]) -> bool {
        const CAPABILITY: Head = Head::new(Op::Capability, 2);

        let words = Words::new(bytes);
        Header::of(words).is_plausible() && words.head_at(Header::WORDS) == Some(CAPABILITY)
    }

    /// Takes `bytes` as one module, and checks that its instructions fill them exactly.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let module = Self::unwalked(bytes)?;
        module.words.check_word_counts()?;
        Ok(module)
    }

    /// As [`parse`](Self::parse), but leaves the word counts to [`requirement`](Self::requirement),
    /// which reads them anyway.
    #[doc(hidden)]
    pub fn unwalked(bytes: &'a [u8]) -> Result<Self, Error> {
        if !Self::has_magic(bytes) {
            return Err(error_at(0, ErrorKind::WrongFormat, "not SPIR-V"));
        }

        let words = Words::new(bytes);
        if !bytes.len().is_multiple_of(WORD_BYTES) {
            words.check_word_counts()?;
            return Err(words.cut_short());
        }
        Ok(Self {
            words,
            limits: Limits::default(),
        })
    }

    /// Bounds the entry points and the memory of [`requirement`](Self::requirement).
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// The length in bytes of a module that other data may follow; SPIR-V does not state it.
    ///
    /// `None` if the module may go on beyond `bytes`, unless `is_all` says that there is no more.
    pub fn measure(bytes: &[u8], is_all: bool) -> Option<usize> {
        measure::measure(bytes, is_all)
    }

    /// Its SPIR-V version.
    pub fn version(&self) -> SpirvVersion {
        Header::of(self.words).spirv_version()
    }

    /// Its instructions, in order.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        Instructions::of(self.words)
    }

    /// Whether it defines no function and no variable.
    pub fn is_empty(&self) -> bool {
        let mut opcodes = self.instructions().map(|instruction| instruction.opcode());
        !opcodes.any(|each| matches!(each, opcode::FUNCTION | opcode::VARIABLE))
    }

    /// What it asks of a device.
    ///
    /// It is an error if the module lacks something that would be at its end, as one that was cut
    /// short does. Other faults in its structure make it fail on every device.
    pub fn requirement(&self) -> Result<SpirvRequirement, Error> {
        let mut outline = Outline::read(self.words, self.limits)?;
        if outline.requirement.is_kernel() {
            kernel::describe(self.words, &mut outline);
        } else {
            shader::describe_entry_points(self.words, &mut outline)?;
        }
        Ok(outline.requirement)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::Assembler;
    use gpuport_core::Limit;
    use rspirv::spirv::ExecutionModel;

    #[test]
    fn other_data_is_the_wrong_format() {
        let error = Module::parse(b"\x7fELF").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WrongFormat);
    }

    #[test]
    fn an_instruction_of_no_words_is_damage() {
        let whole = Assembler::shader().bytes();
        let error = Module::parse(&[&whole[..], &[0; 4]].concat()).unwrap_err();

        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert_eq!(error.offset(), Some(whole.len() as u64));
    }

    #[test]
    fn a_second_module_is_damage() {
        let whole = Assembler::shader().bytes();
        let error = Module::parse(&whole.repeat(2)).unwrap_err();

        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert_eq!(error.offset(), Some(whole.len() as u64));
    }

    #[test]
    fn a_last_instruction_or_word_that_is_cut_short_is_truncation() {
        let whole = Assembler::shader().bytes();
        let one_word_less = Module::parse(&whole[..whole.len() - 4]).unwrap_err();
        let one_byte_more = Module::parse(&[&whole[..], &[1]].concat()).unwrap_err();

        assert_eq!(one_word_less.kind(), ErrorKind::Truncated);
        assert_eq!(one_byte_more.kind(), ErrorKind::Truncated);
    }

    #[test]
    fn entry_points_and_declarations_are_held_to_the_limits() {
        let mut module = Assembler::shader();
        let function = module.function(&[]);
        for _ in 0..3 {
            module.declare_entry_point(ExecutionModel::Fragment, function);
        }
        let bytes = module.bytes();
        let passed = |limit, value| {
            let module = Module::parse(&bytes).unwrap();
            let limits = Limits::default().with(limit, value);
            module.with_limits(limits).requirement().err()?.limit()
        };

        assert_eq!(passed(Limit::Modules, 3), None);
        assert_eq!(passed(Limit::Modules, 2), Some(Limit::Modules));
        assert_eq!(passed(Limit::Memory, 1000), Some(Limit::Memory));
    }

    #[test]
    fn a_module_starts_with_a_capability() {
        let mut other = Assembler::empty();
        other.add(Op::Return, &[]);

        assert!(Module::is_start(&Assembler::shader().bytes()));
        assert!(!Module::is_start(&other.bytes()));
    }

    #[test]
    fn a_module_is_empty_until_it_has_a_function() {
        let mut module = Assembler::shader();
        assert!(Module::parse(&module.bytes()).unwrap().is_empty());

        module.function(&[]);
        assert!(!Module::parse(&module.bytes()).unwrap().is_empty());
    }
}
