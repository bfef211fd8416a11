//! The modules that the judge of packages left out, for looking up one at a time.

use gpuport_core::{Assessment, LeftOutCode, Module};
use std::collections::HashMap;

/// Why each module of one assessment was left out. Modules are told apart by their addresses,
/// since two files can hold equal ones.
pub(super) struct LeftOutModules(HashMap<*const Module, LeftOutCode>);

impl LeftOutModules {
    pub(super) fn of(assessment: &Assessment<'_>) -> Self {
        let mut codes = HashMap::new();
        let packages = assessment.packages().iter();
        for left_out in packages.flat_map(|package| package.left_out()) {
            for &module in left_out.files().iter().flat_map(|file| file.modules()) {
                codes.insert(std::ptr::from_ref(module), left_out.code());
            }
        }
        Self(codes)
    }

    pub(super) fn code_of(&self, module: &Module) -> Option<LeftOutCode> {
        self.0.get(&std::ptr::from_ref(module)).copied()
    }

    /// Whether the module, or its whole library, is taken to be meant for other GPUs.
    pub(super) fn is_for_other_gpus(&self, module: &Module) -> bool {
        matches!(
            self.code_of(module),
            Some(LeftOutCode::OtherGpus | LeftOutCode::Accelerator)
        )
    }
}
