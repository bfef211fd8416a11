//! Tells the kernels that only return, print, trap or assert from those that do work.
//!
//! A function is followed only until its first instruction that does work, which in most comes
//! within a dozen.

use crate::ast::{Instruction, Operand};
use crate::grammar::scan::words;
use foldhash::{HashMap, HashSet};
use gpuport_core::KernelBody;
use std::cell::OnceCell;

/// A stub may print through a function or two of its own. These bound the search for them.
const MOST_CALLEES: usize = 4;
const DEEPEST_CALL: usize = 3;

/// The opcodes that it takes to test a condition and to put the arguments of a message together.
const ARITHMETIC: [&str; 22] = [
    "mov", "cvt", "cvta", "setp", "selp", "add", "sub", "mul", "mad", "div", "rem", "neg", "min",
    "max", "and", "or", "xor", "not", "shl", "shr", "bfe", "prmt",
];

/// The register through which unoptimised code reaches its own stack.
const STACK_POINTER: &str = "%SP";

/// A function in which no work has been seen.
struct Candidate<'a> {
    /// What its own instructions do.
    body: KernelBody,
    callees: Vec<&'a str>,
    /// What it does with its callees, by how many calls deep they may be followed. Without this,
    /// each kernel that reaches it would look up the names of its callees, however long, again.
    answers: [OnceCell<KernelBody>; DEEPEST_CALL + 1],
}

struct OpenFunction<'a> {
    name: &'a str,
    candidate: Candidate<'a>,
    /// A branch to one of these closes a loop.
    labels: HashSet<&'a str>,
}

#[derive(Default)]
pub(super) struct Bodies<'a> {
    /// The function that is being read, for as long as it may be a stub.
    open: Option<OpenFunction<'a>>,
    /// Every function that has a body; `None` for those that do work.
    defined: HashMap<&'a str, Option<Candidate<'a>>>,
}

impl<'a> Bodies<'a> {
    pub(super) fn open_function(&mut self, name: &'a str) {
        self.defined.insert(name, None);
        self.open = Some(OpenFunction {
            name,
            candidate: Candidate {
                body: KernelBody::Returns,
                callees: Vec::new(),
                answers: Default::default(),
            },
            labels: HashSet::default(),
        });
    }

    pub(super) fn close_function(&mut self) {
        if let Some(open) = self.open.take() {
            self.defined.insert(open.name, Some(open.candidate));
        }
    }

    /// Whether it needs to be shown the next instruction.
    #[inline(always)]
    pub(super) fn is_watching(&self) -> bool {
        self.open.is_some()
    }

    pub(super) fn label(&mut self, name: &'a str) {
        if let Some(open) = &mut self.open {
            open.labels.insert(name);
        }
    }

    pub(super) fn instruction(&mut self, instruction: &Instruction<'a>) {
        let Some(open) = &mut self.open else {
            return;
        };
        let found = open.effect_of(instruction);
        open.candidate.body = open.candidate.body.and(found);
        if found == KernelBody::Works {
            self.open = None;
        }
    }

    /// What a function does, with all that it calls.
    pub(super) fn of(&self, name: &str) -> KernelBody {
        self.with_callees(name, DEEPEST_CALL)
    }

    fn with_callees(&self, name: &str, calls_left: usize) -> KernelBody {
        let candidate = match self.defined.get(name) {
            Some(Some(candidate)) => candidate,
            Some(None) => return KernelBody::Works,
            None => return KernelBody::of_calling(name.as_bytes()).unwrap_or(KernelBody::Works),
        };

        *candidate.answers[calls_left].get_or_init(|| self.follow(candidate, calls_left))
    }

    fn follow(&self, candidate: &Candidate<'_>, calls_left: usize) -> KernelBody {
        let mut body = candidate.body;
        for callee in &candidate.callees {
            if calls_left == 0 {
                return KernelBody::Works;
            }
            body = body.and(self.with_callees(callee, calls_left - 1));
        }
        body
    }
}

impl<'a> OpenFunction<'a> {
    /// An instruction that shows nothing outside the thread counts as returning.
    fn effect_of(&mut self, instruction: &Instruction<'a>) -> KernelBody {
        let is_harmless = match instruction.opcode() {
            "trap" | "brkpt" => return KernelBody::Traps,
            "ret" | "exit" => true,
            "ld" | "st" => is_private_access(instruction),
            "bra" => first_name(instruction).is_some_and(|label| !self.labels.contains(label)),
            "call" => first_name(instruction).is_some_and(|callee| self.add_callee(callee)),
            opcode => ARITHMETIC.contains(&opcode),
        };
        if is_harmless {
            KernelBody::Returns
        } else {
            KernelBody::Works
        }
    }

    /// False if there are too many.
    fn add_callee(&mut self, name: &'a str) -> bool {
        let callees = &mut self.candidate.callees;
        if !callees.contains(&name) {
            callees.push(name);
        }
        callees.len() <= MOST_CALLEES
    }
}

/// Whether a load or a store is of parameters, constants or the thread's own stack.
fn is_private_access(instruction: &Instruction<'_>) -> bool {
    let is_private_space = |word: &str| {
        let space = word.split("::").next();
        matches!(space, Some("param" | "const" | "local"))
    };
    let is_on_stack = |operand: &Operand<'_>| match operand {
        Operand::Address(address) => address.base == Some(STACK_POINTER),
        _ => false,
    };
    let mut operands = instruction.operands.iter();
    words(instruction.mnemonic).any(is_private_space)
        || operands.any(|operand| is_on_stack(&operand.node))
}

/// The label of a branch, or the function of a call.
fn first_name<'a>(instruction: &Instruction<'a>) -> Option<&'a str> {
    let mut operands = instruction.operands.iter();
    operands.find_map(|operand| match operand.node {
        Operand::Name(name) => Some(name),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    fn body_of(functions: &str) -> KernelBody {
        let text = format!(".version 8.0 .target sm_80 .extern .func vprintf(); {functions}");
        Source::new(text.as_bytes()).analyze().kernels()[0].body
    }

    #[test]
    fn a_store_is_work_unless_it_is_to_the_stack() {
        let storing = |store| body_of(&format!(".entry k() {{ {store}, 1; ret; }}"));
        assert_eq!(storing("st.global.u32 [%rd1]"), KernelBody::Works);
        assert_eq!(storing("st.u32 [%rd1]"), KernelBody::Works);
        assert_eq!(storing("st.local.u32 [%rd1]"), KernelBody::Returns);
        assert_eq!(storing("st.u32 [%SP+8]"), KernelBody::Returns);
    }

    #[test]
    fn a_loop_is_work_and_a_skip_is_not() {
        let looping = ".entry k() { L: @%p1 bra L; }";
        let skipping = ".entry k() { @%p1 bra L; trap; L: ret; }";
        assert_eq!(body_of(looping), KernelBody::Works);
        assert_eq!(body_of(skipping), KernelBody::Traps);
    }

    #[test]
    fn a_kernel_does_what_its_functions_do_wherever_they_are_defined() {
        let calling = |body| {
            body_of(&format!(
                ".func f(); .entry k() {{ call f; }} .func f() {{ {body}; }}"
            ))
        };
        assert_eq!(calling("call vprintf"), KernelBody::Prints);
        assert_eq!(calling("bar.sync 0"), KernelBody::Works);
        assert_eq!(calling("call f"), KernelBody::Works);
    }

    #[test]
    fn a_call_to_other_code_is_work() {
        let external = ".extern .func f(); .entry k() { call f; }";
        let through_pointer = ".entry k() { call %rd1, (), prototype; }";
        assert_eq!(body_of(external), KernelBody::Works);
        assert_eq!(body_of(through_pointer), KernelBody::Works);
    }

    #[test]
    fn a_line_that_cannot_be_read_may_be_work() {
        assert_eq!(body_of(".entry k() { st [; ret; }"), KernelBody::Unknown);
    }
}
