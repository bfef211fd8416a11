//! Files, modules and kernels in words, escaped for a terminal.

use crate::text::escape;
use gpuport::{File, Module};

const LONGEST_KERNEL_NAME: usize = 100;
const LONGEST_MODULE_NAME: usize = 80;

/// `a.whl!/lib.so (from torch 2.8.0)`
pub(crate) fn file_in_words(file: &File) -> String {
    let mut words = file.path().to_owned();
    if let Some(package) = file.package() {
        words += &format!(" (from {} {})", package.name, package.version);
    }
    escape::terminal(&words).into_owned()
}

/// `module at 0x2638 in .nv_fatbin, with kernel kb(int*)`
pub(crate) fn module_in_words(module: &Module) -> String {
    let mut words = String::from("module");
    if let Some(name) = module.name() {
        words += &format!(" {}", escape::shortened(name, LONGEST_MODULE_NAME));
    }
    words += &format!(" at {:#x}", module.offset());
    if let Some(section) = module.section() {
        words += &format!(" in {}", escape::terminal(section));
    }
    // Nearly every shader's entry point has this name.
    if let Some(kernel) = module.example_kernel().filter(|&name| name != "main") {
        words += &format!(", with kernel {}", kernel_name(kernel));
    }
    words
}

/// The demangled name, shortened if it is long.
pub(crate) fn kernel_name(mangled: &str) -> String {
    escape::shortened(&gpuport::demangle(mangled), LONGEST_KERNEL_NAME)
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport::Container;

    #[test]
    fn a_module_is_named_by_its_place_and_a_kernel() {
        let module = Module::new(Container::FatBinary, 0x40, 0, Vec::new())
            .with_section(".nv_fatbin".into())
            .with_example_kernel("_Z2kbPi");
        assert_eq!(
            module_in_words(&module),
            "module at 0x40 in .nv_fatbin, with kernel kb(int*)"
        );
    }
}
