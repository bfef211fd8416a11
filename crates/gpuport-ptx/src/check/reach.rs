//! Reports what only the whole module shows of its functions: those that are never defined, and
//! errors that count only in a function that a kernel reaches, since ptxas compiles no other.

use super::findings::{Finding, quoted};
use super::signature::SMALL_SCALAR;
use super::state::{Checker, Function};
use crate::typed::keywords::Linkage;
use gpuport_core::PtxFaultKind;
use gpuport_core::catalog::is_driver_function;
use std::mem;

impl Checker<'_> {
    pub(super) fn finish_functions(&mut self) {
        let functions = mem::take(&mut self.functions);
        // ptxas compiles the whole module without the ABI if a function has several results.
        let has_abi = functions
            .iter()
            .all(|each| each.signature.results.len() <= 1);

        for (function, is_reached) in functions.iter().zip(reached_by_kernels(&functions)) {
            let offset = self.offset_of(function.name);
            let follows_abi = has_abi && is_reached && !function.is_kernel;
            if follows_abi && function.signature.has_small_scalar() {
                self.findings.add(Finding::error(offset, SMALL_SCALAR));
            }
            if let Some(mut error) = function.error_if_reached.clone() {
                // A table of functions, or a module that is linked to this one, may reach it.
                if !is_reached {
                    error.kind = PtxFaultKind::Unknown;
                    error.message += ", which is an error if a kernel reaches this function";
                }
                self.findings.add(error);
            }
            if lacks_definition(function) {
                let name = quoted(function.name);
                let message = format!("{name} is declared without `.extern`, and not defined");
                self.findings
                    .add(Finding::new(PtxFaultKind::Unresolved, offset, message));
            }
        }
    }
}

/// For each function, whether it is a kernel or one leads to it.
fn reached_by_kernels(functions: &[Function<'_>]) -> Vec<bool> {
    let mut is_reached: Vec<bool> = functions.iter().map(|each| each.is_kernel).collect();
    let mut pending: Vec<usize> = (0..functions.len()).filter(|&at| is_reached[at]).collect();
    while let Some(index) = pending.pop() {
        for &used in &functions[index].uses {
            if !mem::replace(&mut is_reached[used as usize], true) {
                pending.push(used as usize);
            }
        }
    }
    is_reached
}

fn lacks_definition(function: &Function<'_>) -> bool {
    !function.is_defined
        && function.linkage != Some(Linkage::Extern)
        && !is_driver_function(function.name.as_bytes())
}
