//! What makes a SPIR-V module invalid, whatever the device.

use std::fmt;

/// A fault in a module's structure.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SpirvFault {
    /// An instruction is outside the section that it belongs to.
    Misplaced {
        /// Its name, without `Op`.
        opcode: String,
        /// Where it starts, in bytes.
        offset: u64,
    },
    /// An id is used, and nothing defines it.
    UndefinedId(u32),
    /// Two instructions define the same id.
    DefinedTwice(u32),
    /// An id is 0, or is not under the bound in the header.
    IdOutOfRange(u32),
    /// The entry point of this name has no function with a body.
    EntryPointWithoutFunction(String),
    /// An OpenCL module has a signed integer type.
    SignedInteger,
    /// An OpenCL module writes a scalar to an image that is not a depth image.
    ScalarTexel,
    /// The count and the stride of an `OpGroupAsyncCopy` differ in width.
    AsyncCopyWidths,
}

impl fmt::Display for SpirvFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Misplaced { opcode, offset } => {
                write!(f, "the Op{opcode} at byte {offset} is in the wrong section")
            }
            Self::UndefinedId(id) => write!(f, "id {id} is used but never defined"),
            Self::DefinedTwice(id) => write!(f, "id {id} is defined twice"),
            Self::IdOutOfRange(id) => {
                write!(f, "id {id} is outside the range that the header allows")
            }
            Self::EntryPointWithoutFunction(name) => {
                write!(f, "the entry point `{name}` has no function")
            }
            Self::AsyncCopyWidths => {
                f.write_str("the count and the stride of an asynchronous copy differ in width")
            }
            Self::ScalarTexel => f.write_str("it writes a scalar to an image of colours"),
            Self::SignedInteger => {
                f.write_str("an OpenCL module may not have signed integer types")
            }
        }
    }
}
