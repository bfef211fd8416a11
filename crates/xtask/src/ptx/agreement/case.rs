//! A module to be judged.

use crate::ptx::ptxas::nearest_architecture;
use gpuport::{CudaTarget, Sm, Suffix};
use gpuport_ptx::Source;
use gpuport_ptx::ast::Statement;

/// The oldest GPU that modules are compiled for. The driver was measured on it, and for older
/// ones ptxas takes 32-bit addresses, which no 64-bit driver does.
const HOPPER: CudaTarget = CudaTarget::new(Sm::new(90), Suffix::Plain);

pub(crate) struct Case {
    /// Where it comes from, for the report.
    pub(crate) description: String,
    pub(crate) bytes: Vec<u8>,
    /// What it is compiled for.
    pub(crate) gpu: CudaTarget,
    pub(crate) linking: Linking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Linking {
    /// It is loaded alone, as a bare PTX file is.
    Alone,
    /// Its program may link it with other modules.
    Relocatable,
}

/// A GPU that can run the module's `.target`.
pub(crate) fn gpu_for(module: &[u8]) -> CudaTarget {
    let source = Source::new(module);
    for statement in source.statements().flatten() {
        if let Statement::Target(Some(target), _) = statement.node
            && target.sm() >= HOPPER.sm()
        {
            return nearest_architecture(target);
        }
        if statement.node.opens_body() {
            break;
        }
    }
    HOPPER
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_or_missing_target_is_compiled_for_hopper() {
        assert_eq!(gpu_for(b".version 2.3 .target sm_20"), HOPPER);
        assert_eq!(gpu_for(b".version 2.3"), HOPPER);
    }

    #[test]
    fn a_later_target_keeps_its_suffix() {
        let gpu = gpu_for(b".version 8.8 .target sm_100a");
        assert_eq!(gpu.to_string(), "sm_100a");
    }
}
