//! Text as people save, type and read it.

mod byte_size;
mod encoding;
mod symbol;

pub use byte_size::parse_size;
pub use encoding::decode_text;
pub use symbol::demangle;
