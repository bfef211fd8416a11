//! Text as people save, type and read it.

mod byte_size;
mod duration;
mod encoding;
mod family;
mod symbol;

pub use byte_size::parse_size;
pub use duration::{parse_duration, rounded_duration};
pub use encoding::decode_text;
pub(crate) use family::kernel_family;
pub use symbol::demangle;
