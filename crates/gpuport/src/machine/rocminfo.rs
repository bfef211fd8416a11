//! Reads what `rocminfo` prints.

use crate::text::decode_text;

/// How the name of an instruction set starts. The target follows.
const ISA_PREFIX: &str = "amdgcn-amd-amdhsa--";

/// An AMD GPU.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Agent {
    /// Such as `gfx90a:sramecc+:xnack-`.
    pub(super) target: String,
    pub(super) product: String,
    pub(super) uuid: String,
}

/// The GPUs among the agents, which also include CPUs and NPUs.
pub(super) fn parse(output: &[u8]) -> Vec<Agent> {
    let mut agents: Vec<Agent> = Vec::new();
    for line in decode_text(output).lines() {
        let Some((label, value)) = line.split_once(':') else {
            continue;
        };
        let value = value.trim();
        match (
            label.trim(),
            value.strip_prefix(ISA_PREFIX),
            agents.last_mut(),
        ) {
            // A GPU's own instruction set has its modes. A generic one may follow.
            ("Name", Some(isa), Some(agent)) if isa.starts_with(&agent.target) => {
                agent.target = isa.into();
            }
            ("Name", None, _) => agents.push(Agent {
                target: value.into(),
                ..Agent::default()
            }),
            ("Marketing Name", _, Some(agent)) => agent.product = value.into(),
            ("Uuid", _, Some(agent)) => agent.uuid = value.into(),
            _ => {}
        }
    }
    agents.retain(|agent| agent.target.starts_with("gfx"));
    agents
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_has_the_modes_of_its_own_instruction_set() {
        let output = "
            Agent 1
              Name:                    AMD EPYC 9554 64-Core Processor
              Marketing Name:          AMD EPYC 9554 64-Core Processor
            Agent 2
              Name:                    gfx942
              Uuid:                    GPU-0123456789abcdef
              Marketing Name:          AMD Instinct MI300X
              Vendor Name:             AMD
                ISA 1
                  Name:                amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-
                ISA 2
                  Name:                amdgcn-amd-amdhsa--gfx9-4-generic:sramecc+:xnack-";
        let expected = Agent {
            target: "gfx942:sramecc+:xnack-".into(),
            product: "AMD Instinct MI300X".into(),
            uuid: "GPU-0123456789abcdef".into(),
        };
        assert_eq!(parse(output.as_bytes()), [expected]);
    }
}
