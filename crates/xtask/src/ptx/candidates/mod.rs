//! Lines of PTX that might be valid. ptxas decides which are.

mod cccl;
mod choices;
pub(super) mod forms;
pub(super) mod operands;

use anyhow::Result;

/// Every candidate instruction, from our own list and from NVIDIA's headers.
pub(super) fn instructions() -> Result<Vec<String>> {
    let mut lines = forms::listed().instructions();
    lines.extend(cccl::instructions()?);
    Ok(lines)
}

/// The same without their `;`, and before their placeholders are filled.
pub(super) fn templates() -> Result<Vec<String>> {
    let mut templates = forms::listed().templates;
    for line in cccl::instructions()? {
        templates.push(line.trim_end_matches([';', ' ']).to_owned());
    }
    Ok(templates)
}

/// The `ld` of `ld.global.u32 r, [d];`.
pub(super) fn opcode(line: &str) -> &str {
    line.split(['.', ' ', ';']).next().unwrap_or_default()
}
