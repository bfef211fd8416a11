//! What the head of a kernel says about launching it.

use crate::ast::{Declaration, Function, Qualifier};
use crate::grammar::scan::integer_value;
use gpuport_core::{Dimensions, Kernel, LaunchBounds, Parameter, Sm};

/// The kernel that `function` defines, in a module whose `.target` is `sm`.
pub(super) fn kernel_of(function: &Function<'_>, sm: Option<Sm>) -> Kernel {
    let mut kernel = Kernel::new(function.name);
    let declarations = function.parameters.as_deref().unwrap_or_default();
    kernel.parameters = sm.and_then(|sm| place_parameters(declarations, sm));

    for directive in &function.directives {
        match directive.name {
            "maxntid" => {
                let threads = dimensions(directive).map(Dimensions::count);
                kernel.launch_bounds = threads.map(LaunchBounds::AtMost);
            }
            "reqntid" => kernel.launch_bounds = dimensions(directive).map(LaunchBounds::Exactly),
            "reqnctapercluster" => kernel.cluster = dimensions(directive),
            "maxclusterrank" => kernel.max_cluster_blocks = number(directive.arguments),
            _ => {}
        }
    }
    kernel
}

/// `None` if the size of one is not plain to see.
fn place_parameters(declarations: &[Declaration<'_>], sm: Sm) -> Option<Vec<Parameter>> {
    let start = start_of_parameters(sm);
    let mut end = start;
    let mut parameters = Vec::with_capacity(declarations.len());
    for declaration in declarations {
        let [variable] = &declaration.variables[..] else {
            return None;
        };
        let size = declaration.size_of(variable)?;
        // `.align` can only raise the alignment of a parameter.
        let alignment = declaration.alignment()?.max(declaration.element_size()?);
        let address = end.checked_next_multiple_of(alignment)?;
        end = address.checked_add(size)?;

        let offset = u32::try_from(address - start).ok()?;
        parameters.push(Parameter::new(offset, size.try_into().ok()?));
    }
    Some(parameters)
}

/// Where parameters start in constant bank 0, as measured with ptxas. It aligns their addresses
/// and not their offsets, so one with an alignment over 16 has other offsets on other GPUs.
fn start_of_parameters(sm: Sm) -> u64 {
    match sm.major() {
        ..=2 => 0x20,
        3..=6 => 0x140,
        7 | 8 => 0x160,
        9 => 0x210,
        _ => 0x380,
    }
}

/// One to three numbers. Those that are left out are 1.
fn dimensions(directive: &Qualifier<'_>) -> Option<Dimensions> {
    let mut shape = [1; 3];
    for (length, text) in shape.iter_mut().zip(directive.arguments.split(',')) {
        *length = number(text)?;
    }
    Some(shape.into())
}

fn number(text: &str) -> Option<u32> {
    integer_value(text.trim())?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    fn kernel(target: &str, head: &str) -> Kernel {
        let text = format!(".version 8.8 .target {target} .entry k{head} {{ ret; }}");
        Source::new(text.as_bytes()).analyze().kernels()[0].clone()
    }

    fn offsets(target: &str, head: &str) -> Vec<u32> {
        let parameters = kernel(target, head).parameters.unwrap();
        parameters.iter().map(|each| each.offset).collect()
    }

    // The offsets are those that cuobjdump shows in the output of ptxas.
    #[test]
    fn a_large_alignment_gives_other_offsets_on_other_gpus() {
        let head = "(.param .u8 a, .param .align 64 .b8 b[128], .param .u16 c)";
        assert_eq!(offsets("sm_80", head), [0, 0x20, 0xa0]);
        assert_eq!(offsets("sm_90", head), [0, 0x30, 0xb0]);
        assert_eq!(offsets("sm_100", head), [0, 0x40, 0xc0]);
    }

    #[test]
    fn the_alignment_after_ptr_is_that_of_the_memory_pointed_to() {
        let head = "(.param .u8 a, .param .u64 .ptr .global .align 256 b)";
        assert_eq!(offsets("sm_80", head), [0, 8]);
    }

    #[test]
    fn a_length_that_is_no_number_is_not_guessed() {
        let head = "(.param .b8 a[n])";
        assert_eq!(kernel("sm_80", head).parameters, None);
    }

    #[test]
    fn directives_give_the_blocks_and_the_cluster() {
        let bounded = kernel("sm_90", "() .maxntid 64, 2 .maxclusterrank 4");
        assert_eq!(bounded.launch_bounds, Some(LaunchBounds::AtMost(128)));
        assert_eq!(bounded.max_cluster_blocks, Some(4));

        let fixed = kernel("sm_90", "() .reqntid 128 .reqnctapercluster 2, 2, 1");
        let block = LaunchBounds::Exactly([128, 1, 1].into());
        assert_eq!(fixed.launch_bounds, Some(block));
        assert_eq!(fixed.cluster, Some([2, 2, 1].into()));
    }
}
