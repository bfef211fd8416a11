//! What the checker keeps while it reads.

use super::debug::DebugInfo;
use super::findings::{Finding, Findings};
use super::forms::Forms;
use super::layout::Layout;
use super::part::Part;
use super::place::offset_in;
use super::signature::Signature;
use super::sure::SureOperands;
use super::symbols::Symbols;
use crate::ast::{Operand, Spanned};
use crate::header::Header;
use crate::spellings::BySpelling;
use crate::typed::keywords::Linkage;
use foldhash::HashMap;
use foldhash::quality::RandomState;
use gpuport_core::{CudaTarget, PtxVersion};

/// Checks one module, a statement at a time.
pub(crate) struct Checker<'a> {
    pub(super) text: &'a str,
    pub(super) version: PtxVersion,
    pub(super) target: Option<CudaTarget>,
    /// Where the statement that is being checked starts.
    pub(super) offset: usize,
    pub(super) stage: Stage,
    /// Whether `.target` has `texmode_independent`.
    pub(super) has_independent_samplers: bool,
    pub(super) findings: Findings,

    pub(super) symbols: Symbols<'a>,
    /// Those of the module, and then those of the open function.
    pub(super) variables: Vec<Variable>,
    pub(super) functions: Vec<Function<'a>>,
    /// For their signatures.
    pub(super) hasher: RandomState,
    /// What each `.calltargets`, `.callprototype` and table of functions may call.
    pub(super) callees: Vec<Callees>,
    pub(super) body: Option<Body>,
    /// Labels that are used and not yet defined, each with its first use.
    pub(super) awaited_labels: HashMap<&'a str, usize>,
    /// The label that the last statement was, if it was one.
    pub(super) last_label: Option<Label<'a>>,
    /// The first `.cta_group` in the open function.
    pub(super) cta_group: Option<&'a str>,
    pub(super) constants: ConstantBank,
    pub(super) debug: DebugInfo<'a>,

    pub(super) forms: Forms<'a>,
    /// For the spellings that may take the short cut.
    pub(super) sure: BySpelling<SureOperands>,
    /// Empty vectors for the next instruction to fill.
    pub(super) spare_parts: Vec<Part>,
    pub(super) spare_operands: Vec<Spanned<Operand<'a>>>,
}

/// How far the module has got. Each directive of the header may come only in its turn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Start,
    Targets,
    Declarations,
}

#[derive(Clone, Copy)]
pub(super) struct Label<'a> {
    pub(super) name: &'a str,
    /// Where a branch named it before it was defined.
    pub(super) first_use: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) layout: Layout,
    pub(super) linkage: Option<Linkage>,
    /// Whether a call has put its result there.
    pub(super) holds_result: bool,
    /// For a table of functions, an index into the lists of callees.
    pub(super) callees: Option<u32>,
}

impl Variable {
    pub(super) fn is_extern(self) -> bool {
        self.linkage == Some(Linkage::Extern)
    }
}

pub(super) struct Function<'a> {
    pub(super) name: &'a str,
    pub(super) linkage: Option<Linkage>,
    pub(super) is_kernel: bool,
    pub(super) is_defined: bool,
    pub(super) signature: Signature,
    /// Equal signatures have equal hashes, and others in all likelihood do not.
    pub(super) signature_hash: u64,
    /// The functions that it calls or takes the address of.
    pub(super) uses: Vec<u32>,
    /// An error that ptxas notices only if it compiles the function, which a kernel must reach.
    pub(super) error_if_reached: Option<Finding>,
}

/// What a call through a pointer may reach.
pub(super) enum Callees {
    Prototype(Signature),
    /// Indices into the functions. Of those with one signature, the first stands for all.
    Functions(Vec<u32>),
}

/// The function whose `}` is still to come.
#[derive(Clone, Copy)]
pub(super) struct Body {
    /// An index into the functions.
    pub(super) function: u32,
    pub(super) first_variable: usize,
    /// How many registers a thread may have, if the kernel's directives bound that.
    pub(super) most_registers: Option<u64>,
}

/// The `.const` variables that the module defines outside its functions.
#[derive(Default)]
pub(super) struct ConstantBank {
    pub(super) bytes: u64,
    pub(super) bytes_with_padding: u64,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(text: &'a str, header: Option<Header>) -> Self {
        let mut findings = Findings::default();
        if header.is_none() {
            findings.close();
        }
        Self {
            text,
            version: header.map_or(PtxVersion::new(1, 0), |header| header.version),
            target: header.map(|header| header.target),
            offset: 0,
            stage: Stage::Start,
            has_independent_samplers: false,
            findings,
            symbols: Symbols::new(),
            variables: Vec::new(),
            functions: Vec::new(),
            hasher: RandomState::default(),
            callees: Vec::new(),
            body: None,
            awaited_labels: HashMap::default(),
            last_label: None,
            cta_group: None,
            constants: ConstantBank::default(),
            debug: DebugInfo::default(),
            forms: Forms::default(),
            sure: BySpelling::new(),
            spare_parts: Vec::new(),
            spare_operands: Vec::new(),
        }
    }

    /// Where a piece of the text starts.
    pub(super) fn offset_of(&self, piece: &str) -> usize {
        offset_in(self.text, piece)
    }

    /// The function whose body is being read.
    pub(super) fn current_function(&mut self) -> Option<&mut Function<'a>> {
        self.functions.get_mut(self.body?.function as usize)
    }

    /// Notes that the current function calls another, or takes its address.
    pub(super) fn use_function(&mut self, index: u32) {
        if let Some(current) = self.current_function()
            && current.uses.last() != Some(&index)
        {
            current.uses.push(index);
        }
    }

    /// Reports a statement that cannot be understood, and stops. Its names would seem undeclared.
    pub(super) fn give_up(&mut self, finding: Finding) {
        self.findings.add(finding);
        self.findings.close();
    }

    pub(super) fn fail_if_reached(&mut self, error: Finding) {
        if let Some(current) = self.current_function() {
            current.error_if_reached.get_or_insert(error);
        }
    }
}
