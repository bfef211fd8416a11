//! Names, lists and settings: errors point inside the text, and what parses can be printed and
//! parsed again.
#![no_main]

use gpuport::gate::{Gate, Ignore, Promise};
use gpuport::{Driver, Gpu, Host, Target};
use gpuport_fuzz::cost;

libfuzzer_sys::fuzz_target!(|text: &str| cost::bounded(text, run));

fn run(text: &str) {
    match text.parse::<Promise>() {
        Ok(promise) => {
            for target in promise.real() {
                assert_eq!(target.to_string().parse::<Target>().unwrap(), target);
            }
        }
        Err(error) => {
            let offset = error.offset().unwrap_or(0);
            assert!(text.is_char_boundary(offset as usize));
        }
    }
    if let Ok(gpu) = text.parse::<Gpu>() {
        let printed = gpu.to_string();
        assert_eq!(printed.parse::<Gpu>().unwrap().to_string(), printed);
    }
    if let Ok(host) = text.parse::<Host>() {
        assert_eq!(host.to_string().parse::<Host>().unwrap(), host);
    }

    // Any answer will do, if it comes without a panic.
    let _ = text.parse::<Driver>();
    let _ = text.parse::<Ignore>();
    let _ = gpuport::parse_size(text);
    let _ = gpuport::demangle(text);
    let _ = Gate::from_settings(text.as_bytes());
    let _ = Gate::from_pyproject(text.as_bytes());
}
