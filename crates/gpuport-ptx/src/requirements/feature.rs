//! One thing that a module uses, with the headers that allow it.

use super::lookup::gate_of_instruction;
use super::survey::uses::Used;
use super::table::forms::{gate_of, widest_gate_of};
use super::table::gate::Gate;
use super::table::headers::{TARGETS, is_advisable_target};
use crate::grammar::scan::words;
use crate::header::Header;
use gpuport_core::{CudaTarget, PtxVersion, Sm};
use std::borrow::Cow;

/// A mnemonic is as long as the text makes it, and goes into messages.
const MAX_NAME_CHARS: usize = 200;
/// What no target from this one on allows, such as `mad.f32` with no rounding, is obsolete.
const OLD_BELOW: Sm = Sm::new(50);

/// One distinct instruction form, special register or directive that a module uses.
#[derive(Clone, Debug)]
pub struct Feature {
    name: String,
    /// Only an instruction has one.
    opcode: Option<String>,
    line: usize,
    count: u64,
    /// `None` if the table lacks it.
    gate: Option<&'static Gate>,
}

impl Feature {
    pub(super) fn new(used: Used<'_>, line: usize, count: u64) -> Self {
        let name = name_of(used);
        let mut opcode = None;
        let gate = match used {
            Used::Instruction { mnemonic, shape } => {
                opcode = words(mnemonic).next().map(String::from);
                gate_of_instruction(mnemonic, shape)
            }
            Used::UnknownDirective(_) => None,
            Used::Named(_) | Used::Qualifier(_) | Used::TargetOption(_) => gate_of(&name, &[]),
        };
        Self {
            name,
            opcode,
            line,
            count,
            gate,
        }
    }

    /// Its spelling, such as `ld.global.u32` or `%clusterid`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line of its first use.
    pub fn line(&self) -> usize {
        self.line
    }

    /// How often it is used.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Whether it is an instruction.
    pub fn is_instruction(&self) -> bool {
        self.opcode.is_some()
    }

    /// Whether the table of requirements has it.
    pub fn is_known(&self) -> bool {
        self.gate.is_some()
    }

    /// The targets from `sm_20` on that allow it, each with the first PTX version that does.
    pub fn targets(&self) -> impl Iterator<Item = (CudaTarget, PtxVersion)> {
        let targets = TARGETS.iter().filter(|&target| is_advisable_target(target));
        targets.filter_map(|target| {
            let first_version = self.gate?.versions(target).next()?;
            Some((target, first_version))
        })
    }

    /// Whether this header allows it; `None` if the table does not tell.
    pub fn is_allowed(&self, target: CudaTarget, version: PtxVersion) -> Option<bool> {
        match self.best_known_gate()?.allows(target, version)? {
            // That other forms of the opcode are allowed says nothing of this one.
            true if !self.is_known() => None,
            is_allowed => Some(is_allowed),
        }
    }

    pub(super) fn opcode(&self) -> Option<&str> {
        self.opcode.as_deref()
    }

    pub(super) fn gate(&self) -> Option<&'static Gate> {
        self.gate
    }

    /// Its own gate or, for an unknown form of a known opcode, that of all the opcode's forms.
    fn best_known_gate(&self) -> Option<Cow<'static, Gate>> {
        match self.gate {
            Some(gate) => Some(Cow::Borrowed(gate)),
            None => widest_gate_of(self.opcode()?).map(Cow::Owned),
        }
    }

    /// Says why a header that does not allow it does not.
    pub(super) fn refusal(&self, header: Header) -> String {
        let Header {
            target, version, ..
        } = header;
        let gate = self.best_known_gate();
        let gate = gate.unwrap_or_else(|| Cow::Owned(Gate::open()));
        let allowed: Vec<PtxVersion> = gate.versions(target).collect();

        let problem = match allowed[..] {
            [first, ..] if first > version => {
                format!("needs .version {first}, and the module has {version}")
            }
            [.., last] => format!("is not allowed on {target} after .version {last}"),
            [] if self.is_known() && self.targets().all(|(other, _)| other.sm() < OLD_BELOW) => {
                format!("is not allowed on {target}; only old targets have it")
            }
            [] => {
                let needed = widest_targets(&gate).join(" or ");
                format!("is not allowed on {target}; it needs {needed}")
            }
        };
        format!("line {}: {} {problem}", self.line, self.name)
    }
}

fn name_of(used: Used<'_>) -> String {
    match used {
        Used::Instruction { mnemonic: text, .. } | Used::UnknownDirective(text) => {
            text.chars().take(MAX_NAME_CHARS).collect()
        }
        Used::Named(name) => name.to_owned(),
        Used::Qualifier(word) => format!(".{word}"),
        Used::TargetOption(option) => format!(".target {option}"),
    }
}

/// The names of the targets that a gate allows, less those that another of them covers.
fn widest_targets(gate: &Gate) -> Vec<String> {
    let is_allowed = |target: &CudaTarget| gate.versions(*target).next().is_some();
    let allowed: Vec<CudaTarget> = TARGETS.iter().filter(is_allowed).collect();

    let mut widest = Vec::new();
    for &target in &allowed {
        let is_wider = |&other: &CudaTarget| other != target && covers(other, target);
        if !allowed.iter().any(is_wider) {
            widest.push(target.to_string());
        }
    }
    widest
}

/// Whether PTX for `wider` compiles wherever PTX for `narrower` does.
pub(super) fn covers(wider: CudaTarget, narrower: CudaTarget) -> bool {
    wider.suffix() <= narrower.suffix() && wider.ptx_runs_on(narrower.sm())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    fn refusal(version: &str, target: &str, line: &str) -> String {
        let text = format!(".version {version}\n.target {target}\n.entry k() {{ {line} }}");
        let analysis = Source::new(text.as_bytes()).analyze();
        analysis.features()[0].refusal(analysis.header().unwrap())
    }

    #[test]
    fn a_refusal_names_the_version_that_is_needed() {
        assert_eq!(
            refusal("6.0", "sm_70", "activemask.b32 r;"),
            "line 3: activemask.b32 needs .version 6.2, and the module has 6.0"
        );
    }

    #[test]
    fn a_refusal_names_the_last_version_of_what_was_removed() {
        assert_eq!(
            refusal("7.0", "sm_70", "vote.all.pred p, p;"),
            "line 3: vote.all.pred is not allowed on sm_70 after .version 6.3"
        );
    }

    #[test]
    fn a_refusal_names_only_the_widest_target() {
        assert_eq!(
            refusal("7.0", "sm_75", "redux.sync.add.s32 r, r, r;"),
            "line 3: redux.sync.add.s32 is not allowed on sm_75; it needs sm_80"
        );
    }

    #[test]
    fn an_unknown_form_is_refused_where_its_opcode_is_and_never_allowed() {
        let used = Used::Instruction {
            mnemonic: "redux.future",
            shape: Default::default(),
        };
        let feature = Feature::new(used, 1, 1);
        let version = PtxVersion::new(8, 0);
        assert_eq!(
            feature.is_allowed("sm_75".parse().unwrap(), version),
            Some(false)
        );
        assert_eq!(feature.is_allowed("sm_80".parse().unwrap(), version), None);
    }

    #[test]
    fn a_target_covers_later_and_narrower_ones() {
        let covers = |a: &str, b: &str| covers(a.parse().unwrap(), b.parse().unwrap());
        assert!(covers("sm_80", "sm_90a"));
        assert!(covers("sm_100f", "sm_103a"));
        assert!(!covers("sm_90a", "sm_90"));
        assert!(!covers("sm_100f", "sm_120f"));
    }
}
