//! What the unit tests of all host formats share.

use super::binary::{HostBinary, Wanted};
use super::kind::Kind;
use crate::source::input::Input;
use object::pod::{self, Pod};

/// Describes a file out of memory and as a stream, which must agree.
pub(super) fn describe(file: &[u8], wanted: &Wanted) -> Option<HostBinary> {
    let [from_memory, from_stream] = [Input::memory(file), Input::stream(file)].map(|mut input| {
        let kind = Kind::prepare(&mut input)?;
        Some(kind.describe(&input.finish(), wanted))
    });
    assert_eq!(from_memory, from_stream);
    from_memory
}

pub(super) fn with_links() -> Wanted {
    Wanted {
        links: true,
        ..Wanted::default()
    }
}

/// A `__fatBinC_Wrapper_t`.
pub(super) fn registration_record(version: u32, fat_binary: u64) -> Vec<u8> {
    let start = [0x4662_43b1, version].map(u32::to_le_bytes);
    let pointers = [fat_binary, 0].map(u64::to_le_bytes);
    [start.as_flattened(), pointers.as_flattened()].concat()
}

pub(super) fn zeroed<T: Pod>() -> T {
    *pod::from_bytes(&vec![0; size_of::<T>()]).unwrap().0
}
