//! Finds a kernel's name without reading any table.

use memchr::{memchr, memmem};

/// Sections that are named after a function, most telling first. Device functions have code
/// sections too, but only kernels have shared memory and a bank of parameters.
const PREFIXES: [&[u8]; 3] = [b"\0.nv.shared.", b"\0.nv.constant0.", b"\0.text."];

/// The name of a kernel, from the section names near the start of a cubin.
pub fn guess_kernel_name(start: &[u8]) -> Option<&str> {
    for prefix in PREFIXES {
        for offset in memmem::find_iter(start, prefix) {
            let Some(name) = c_string(&start[offset + prefix.len()..]) else {
                continue;
            };
            // `.nv.shared.reserved.0` belongs to no kernel.
            if !name.is_empty() && !name.starts_with("reserved.") {
                return Some(name);
            }
        }
    }
    None
}

fn c_string(bytes: &[u8]) -> Option<&str> {
    let length = memchr(0, bytes)?;
    str::from_utf8(&bytes[..length]).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_with_parameters_is_preferred() {
        let names = b"\0.text.helper\0.text.kernel\0.nv.constant0.kernel\0";
        assert_eq!(guess_kernel_name(names), Some("kernel"));
    }

    #[test]
    fn reserved_shared_memory_is_no_kernel() {
        let names = b"\0.nv.shared.reserved.0\0.text.kernel\0";
        assert_eq!(guess_kernel_name(names), Some("kernel"));
    }

    #[test]
    fn a_cut_name_is_not_given() {
        assert_eq!(guess_kernel_name(b"\0.text.kern"), None);
    }
}
