//! Turning C++ symbols back into the names that people wrote.

use cpp_demangle::{DemangleOptions, Symbol};
use std::borrow::Cow;
use std::fmt;

/// Where demangling gives up. Back-references let a short symbol expand exponentially.
const MAX_LENGTH: usize = 16 << 10;

/// A C++ kernel name as people read it; any other name as it is.
pub fn demangle(name: &str) -> Cow<'_, str> {
    match demangle_cpp(name) {
        Some(readable) => Cow::Owned(readable),
        None => Cow::Borrowed(name),
    }
}

fn demangle_cpp(name: &str) -> Option<String> {
    // The demangler also takes bare types, and would turn a kernel named `f` into `float`.
    if !name.starts_with("_Z") {
        return None;
    }

    let symbol = Symbol::new(name.as_bytes()).ok()?;
    let options = DemangleOptions::new().no_return_type();
    let mut readable = BoundedText::default();
    symbol.structured_demangle(&mut readable, &options).ok()?;
    Some(readable.text)
}

/// Text that refuses to grow once it has reached [`MAX_LENGTH`].
#[derive(Default)]
struct BoundedText {
    text: String,
}

impl fmt::Write for BoundedText {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        if self.text.len() >= MAX_LENGTH {
            return Err(fmt::Error);
        }
        self.text.push_str(more);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cpp_symbol_is_shown_with_its_parameters() {
        assert_eq!(demangle("_Z2kaPi"), "ka(int*)");
    }

    #[test]
    fn a_template_is_shown_without_its_return_type() {
        assert_eq!(
            demangle("_Z6reduceIfEvPKT_PS0_i"),
            "reduce<float>(float const*, float*, int)"
        );
    }

    #[test]
    fn other_names_stay_as_they_are() {
        assert_eq!(demangle("matmul_kernel"), "matmul_kernel");
        assert_eq!(demangle("f"), "f");
        assert_eq!(demangle("_Z9cut"), "_Z9cut");
    }

    #[test]
    fn a_symbol_that_expands_too_far_stays_as_it_is() {
        // `k(T, T, ...)`, where each `S_` refers back to a type whose name has 1,000 letters.
        let long_type = "T".repeat(1000);
        let with_parameters = |count| format!("_Z1k1000{long_type}{}", "S_".repeat(count));

        assert!(demangle(&with_parameters(2)).starts_with("k(TTT"));
        assert_eq!(demangle(&with_parameters(20)), with_parameters(20));
    }
}
