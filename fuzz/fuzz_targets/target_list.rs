//! Names, lists and settings: errors point inside the text, and what parses prints and parses again.
#![no_main]

use gpuport::gate::{Gate, Ignore, Promise};
use gpuport::{Driver, Gpu, Host, Target};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match text.parse::<Promise>() {
        Ok(promise) => promise
            .real()
            .for_each(|target| assert_eq!(target.to_string().parse::<Target>().unwrap(), target)),
        Err(error) => assert!(text.is_char_boundary(error.offset().unwrap_or(0) as usize)),
    }
    if let Ok(gpu) = text.parse::<Gpu>() {
        assert_eq!(
            gpu.to_string().parse::<Gpu>().unwrap().to_string(),
            gpu.to_string()
        );
    }
    if let Ok(host) = text.parse::<Host>() {
        assert_eq!(host.to_string().parse::<Host>().unwrap(), host);
    }
    _ = (
        text.parse::<Driver>(),
        text.parse::<Ignore>(),
        gpuport::parse_size(text),
        gpuport::demangle(text),
    );
    _ = (
        Gate::from_settings(text.as_bytes()),
        Gate::from_pyproject(text.as_bytes()),
    );
});
