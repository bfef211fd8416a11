//! The targets that a module has code for.

use crate::model::module::Module;
use crate::model::requirement::ImageKind;
use crate::model::target::Target;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// Keeps a message short when a module has an absurd number of targets.
const MOST_TARGETS_SHOWN: usize = 32;

/// Prints as `machine code for sm_80, sm_90 and PTX for sm_90`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Holdings {
    by_kind: BTreeMap<ImageKind, BTreeSet<Target>>,
    /// Whether some of that code has since been removed.
    is_pruned: bool,
}

impl Holdings {
    pub(super) fn of(module: &Module) -> Self {
        let mut by_kind: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for image in module.built_images() {
            by_kind
                .entry(image.kind())
                .or_default()
                .extend(image.target());
        }
        Self {
            by_kind,
            is_pruned: !module.removed_images().is_empty(),
        }
    }
}

impl fmt::Display for Holdings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.by_kind.is_empty() {
            return f.write_str("no images");
        }
        for (position, (&kind, targets)) in self.by_kind.iter().enumerate() {
            if position > 0 {
                f.write_str(" and ")?;
            }
            f.write_str(kind_in_words(kind))?;
            for (position, target) in targets.iter().take(MOST_TARGETS_SHOWN).enumerate() {
                let separator = if position == 0 { " for " } else { ", " };
                write!(f, "{separator}{target}")?;
            }
        }
        if self.is_pruned {
            f.write_str(" (before it was pruned)")?;
        }
        Ok(())
    }
}

pub(super) fn kind_in_words(kind: ImageKind) -> &'static str {
    match kind {
        ImageKind::Cubin | ImageKind::AmdCodeObject => "machine code",
        ImageKind::Ptx => "PTX",
        ImageKind::LtoIr => "LTO-IR",
        ImageKind::TileIr => "Tile IR",
        ImageKind::Spirv => "SPIR-V",
        ImageKind::LlvmBitcode => "LLVM bitcode",
        ImageKind::Unknown => "code of an unknown kind",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cubin, fat_binary, ptx};

    #[test]
    fn targets_are_listed_once_and_in_order() {
        let module = fat_binary([
            ptx("sm_90", "8.0"),
            cubin("sm_100"),
            cubin("sm_80"),
            cubin("sm_80"),
        ]);
        assert_eq!(
            Holdings::of(&module).to_string(),
            "machine code for sm_80, sm_100 and PTX for sm_90"
        );
    }
}
