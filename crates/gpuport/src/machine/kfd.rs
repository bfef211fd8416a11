//! The AMD GPUs that Linux's compute driver lists, which needs no ROCm.

use super::rocminfo::Agent;
use std::fs;
use std::path::Path;

const NODES: &str = "sys/class/kfd/kfd/topology/nodes";

/// `root` is the root of the file system.
pub(super) fn agents(root: &Path) -> Vec<Agent> {
    let folders = (0..).map(|node| root.join(NODES).join(u16::to_string(&node)));
    let folders = folders.take_while(|folder| folder.is_dir());
    // In a container, the nodes of the GPUs that it was not given cannot be read.
    let nodes = folders.filter_map(|folder| fs::read_to_string(folder.join("properties")).ok());
    nodes.filter_map(|node| agent_of(&node)).collect()
}

/// `gfx90a` for 9.0.10.
pub(super) fn processor(major: u32, minor: u32, stepping: u32) -> String {
    format!("gfx{major}{minor}{stepping:x}")
}

fn agent_of(properties: &str) -> Option<Agent> {
    let number = |name: &str| -> Option<u64> {
        let mut lines = properties.lines();
        let value = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(' '))?;
        value.parse().ok()
    };

    // Two decimal digits each for the minor version and the stepping; 0 for a CPU.
    let version = u32::try_from(number("gfx_target_version")?).ok()?;
    if version == 0 {
        return None;
    }
    Some(Agent {
        target: processor(version / 10_000, version / 100 % 100, version % 100),
        product: String::new(),
        uuid: format!("GPU-{:016x}", number("unique_id").unwrap_or(0)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_with_a_target_version_are_gpus() {
        let root = tempfile::tempdir().unwrap();
        for (node, version) in [0, 90010, 110501].into_iter().enumerate() {
            let folder = root.path().join(NODES).join(node.to_string());
            fs::create_dir_all(&folder).unwrap();
            let properties = format!("simd_count 4\ngfx_target_version {version}\n");
            fs::write(folder.join("properties"), properties).unwrap();
        }

        let agents = agents(root.path());
        let targets: Vec<_> = agents.iter().map(|agent| &agent.target).collect();
        assert_eq!(targets, ["gfx90a", "gfx1151"]);
    }
}
