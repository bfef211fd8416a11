//! Gives libraries back the code that ROCm's `kpack` moved out of them.
//!
//! Such a library keeps only a reference to archives, of which there is usually one for each GPU.
//! The scanner reads each code object in an archive as a module of its own, and notes the
//! [`parts`]. Once the whole input has been read, [`join`] puts the modules together again.

mod join;
pub(crate) mod parts;

pub(crate) use join::join;
