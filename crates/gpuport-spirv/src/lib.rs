//! Reads SPIR-V modules of either byte order, and says what they ask of a device.
//!
//! Instructions are walked by word count, so opcodes and capabilities from the future survive.
//!
//! ```
//! let bytes = std::fs::read("../../corpus/field/half.spv")?;
//! let module = gpuport_spirv::Module::parse(&bytes)?;
//! assert!(module.requirement()?.capabilities.iter().any(|capability| capability.name() == Some("Float16")));
//! assert_eq!(module.instructions().last().and_then(|last| last.name()), Some("FunctionEnd"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod instruction;
mod layout;
mod outline;
mod shader;

pub use gpuport_core::{Error, ErrorKind};
pub use instruction::Instruction;

use gpuport_core::{SpirvRequirement, SpirvVersion};
use instruction::{Words, op};

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

/// One module. It borrows its bytes.
#[derive(Clone, Copy, Debug)]
pub struct Module<'a> {
    words: Words<'a>,
}

fn error_at(word: usize, kind: ErrorKind, message: impl Into<String>) -> Error {
    Error::new(kind, message).at(word as u64 * 4)
}

impl<'a> Module<'a> {
    /// Whether the bytes start with SPIR-V's magic number, in either byte order.
    pub fn has_magic(bytes: &[u8]) -> bool {
        Words::new(bytes).get(0) == Some(MAGIC)
    }

    /// Whether the first 24 bytes are those of a module: enough to tell one from chance within other data.
    pub fn is_start(bytes: &[u8]) -> bool {
        let word = |index| Words::new(bytes).get(index);
        let is_version = word(1).is_some_and(|version| version & 0xffff_00ff == 0x0001_0000);
        Self::has_magic(bytes)
            && is_version
            && word(3) != Some(0)
            && word(4) == Some(0)
            && word(5) == Some(0x0002_0011)
    }

    /// Takes `bytes` as one module, and checks that its instructions fill them exactly.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let words = Words::new(bytes);
        if !Self::has_magic(bytes) {
            return Err(error_at(0, ErrorKind::WrongFormat, "not SPIR-V"));
        }
        let mut at = HEADER_WORDS;
        while let Some(first) = words.get(at) {
            if first >> 16 == 0 {
                return Err(error_at(
                    at,
                    ErrorKind::Damaged,
                    "a SPIR-V instruction of no words",
                ));
            } else if first == MAGIC {
                return Err(error_at(
                    at,
                    ErrorKind::Damaged,
                    "another SPIR-V module starts inside this one",
                ));
            }
            at += (first >> 16) as usize;
        }
        if at > words.len() || !bytes.len().is_multiple_of(4) {
            return Err(error_at(
                words.len(),
                ErrorKind::Truncated,
                "the SPIR-V module ends inside an instruction",
            ));
        }
        Ok(Self { words })
    }

    /// The length in bytes of a module that other data may follow; SPIR-V does not state it.
    ///
    /// `None` if the module may go on beyond `bytes`, unless `is_all` says that there is no more.
    pub fn measure(bytes: &[u8], is_all: bool) -> Option<usize> {
        let words = Words::new(bytes);
        let (mut at, mut in_function, mut last_function_end, mut first_oddity) =
            (HEADER_WORDS, false, None, None);
        let stop = loop {
            let Some(first) = words.get(at) else {
                break is_all.then_some(bytes.len())?;
            };
            let (count, opcode) = ((first >> 16) as usize, first as u16);
            let starts_function = (opcode, count) == (op::FUNCTION, 5);
            let is_between_functions = last_function_end.is_some() && !in_function;
            let may_follow = matches!(
                (opcode, count),
                (op::LINE, 4) | (op::NO_LINE, 1) | (op::EXT_INST, 5..)
            );
            // The next module's magic number would read as an instruction.
            if count == 0
                || first == MAGIC
                || (is_between_functions && !starts_function && !may_follow)
            {
                break at * 4;
            }
            if !in_function && (at + count > words.len() || !instruction::is_known(opcode)) {
                first_oddity.get_or_insert(at * 4);
            }
            at += count;
            in_function = (in_function || starts_function) && opcode != op::FUNCTION_END;
            if (opcode, count) == (op::FUNCTION_END, 1) {
                last_function_end = Some(at * 4);
            }
        };
        // A module without functions has nothing to mark its end, so the first odd word is taken for it.
        Some(if in_function {
            stop
        } else {
            last_function_end.or(first_oddity).unwrap_or(stop)
        })
    }

    /// Its SPIR-V version.
    pub fn version(&self) -> SpirvVersion {
        let [_, major, minor, _] = self.words.get(1).unwrap_or(0).to_be_bytes();
        SpirvVersion::new(major.into(), minor.into())
    }

    /// Its instructions, in order.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        let (words, mut at) = (self.words, HEADER_WORDS);
        std::iter::from_fn(move || {
            let instruction = words.instruction_at(at)?;
            at += instruction.word_count();
            Some(instruction)
        })
    }

    /// Whether it defines no function and no variable.
    pub fn is_empty(&self) -> bool {
        !self
            .instructions()
            .any(|instruction| matches!(instruction.opcode(), op::FUNCTION | op::VARIABLE))
    }

    /// What it asks of a device. It is an error if the module refers to something that it lacks, as a cut one does.
    pub fn requirement(&self) -> Result<SpirvRequirement, Error> {
        let outline = outline::Outline::of(*self)?;
        if outline.requirement.is_kernel() {
            Ok(outline.requirement)
        } else {
            shader::complete(*self, outline)
        }
    }
}
