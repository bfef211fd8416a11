//! Stopping a reading.

use crate::support::{bytes, corpus};
use gpuport::{Interrupt, Reader};

fn interrupted_reader() -> Reader {
    let interrupt = Interrupt::new();
    interrupt.request();
    Reader::new().with_interrupt(interrupt)
}

#[test]
fn an_interrupted_path_is_an_error() {
    let error = interrupted_reader().read_path(corpus("field")).unwrap_err();
    assert_eq!(error.message(), "interrupted");
}

#[test]
fn what_was_left_unread_is_a_gap() {
    for name in [
        "field/ptx-only-80.fatbin",
        "archives/k.zip",
        "archives/k.tar.gz",
    ] {
        let statement = interrupted_reader().read_bytes(name, &bytes(name));
        assert!(statement.has_gaps(), "{name}");
        assert_eq!(statement.modules().count(), 0, "{name}");
    }
}
