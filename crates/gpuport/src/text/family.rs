//! The name that the instances of one kernel template share.
//!
//! This reads only the start of a mangled name. Demangling all of it would take far longer, and
//! fails on some of the largest.

/// A launcher such as `cutlass::Kernel` may wrap a guard, which wraps the kernel's own class.
const DEEPEST_TEMPLATE: usize = 3;

/// The name without parameters and without template arguments, apart from a first argument that
/// is a template too: `cutlass::Kernel<flash::Forward>`. Any name but a C++ one is its own family.
pub(crate) fn kernel_family(mangled: &str) -> String {
    let Some(mut rest) = mangled.strip_prefix("_Z") else {
        return mangled.to_owned();
    };

    let mut names = Vec::new();
    while names.len() < DEEPEST_TEMPLATE {
        let name = take_qualified_name(&mut rest);
        let arguments = rest.strip_prefix('I');
        if !name.is_empty() && (names.is_empty() || arguments.is_some()) {
            names.push(name);
        } else {
            break;
        }
        let Some(arguments) = arguments else {
            break;
        };
        rest = arguments;
    }

    if names.is_empty() {
        return mangled.to_owned();
    }
    names.join("<") + &">".repeat(names.len() - 1)
}

/// Takes `N5flash7Forward` or `7forward`. A scope that refers back to an earlier one, as `S1_`
/// does, is left out, and so is an unnamed one.
fn take_qualified_name(rest: &mut &str) -> String {
    let is_nested = take_prefix(rest, 'N');
    if is_nested && rest.starts_with('S') {
        *rest = rest.split_once('_').map_or("", |(_, after)| after);
    }

    let mut parts = Vec::new();
    while let Some(part) = take_identifier(rest) {
        if !part.starts_with("_GLOBAL__N") && !part.starts_with("_INTERNAL") {
            parts.push(part);
        }
        if !is_nested {
            break;
        }
    }
    parts.join("::")
}

/// Takes a length and that many bytes. An `L` before them marks a `static` function.
fn take_identifier<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let text = rest.strip_prefix('L').unwrap_or(rest);
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let length = text[..digits].parse().ok()?;

    let (identifier, after) = text[digits..].split_at_checked(length)?;
    *rest = after;
    Some(identifier)
}

fn take_prefix(rest: &mut &str, prefix: char) -> bool {
    let after = rest.strip_prefix(prefix);
    *rest = after.unwrap_or(rest);
    after.is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_function_is_its_name() {
        assert_eq!(kernel_family("product"), "product");
        assert_eq!(kernel_family("_Z7productPf"), "product");
        assert_eq!(kernel_family("_ZL4copy6Tensor"), "copy");
        assert_eq!(kernel_family("_ZN2at12_GLOBAL__N_14fillEPf"), "at::fill");
    }

    #[test]
    fn instances_of_a_template_are_one_family() {
        assert_eq!(kernel_family("_Z4gemmIfLi8EEvPT_"), "gemm");
        assert_eq!(kernel_family("_Z4gemmI6__halfLi16EEvPT_"), "gemm");
    }

    #[test]
    fn a_launcher_is_named_with_what_it_launches() {
        let mangled = "_ZN7cutlass6KernelIN5flash5guardINS1_7ForwardIfEEEEEEvv";
        assert_eq!(
            kernel_family(mangled),
            "cutlass::Kernel<flash::guard<Forward>>"
        );
    }

    #[test]
    fn a_name_that_is_cut_short_stands_for_itself() {
        assert_eq!(kernel_family("_Z99k"), "_Z99k");
        assert_eq!(kernel_family("_Z1é"), "_Z1é");
    }
}
