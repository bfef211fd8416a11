//! One pass over the statements, which gathers everything that a module uses.

use super::form::{Shape, shape_of, words_of};
use super::recent::Recent;
use crate::ast::{
    Declaration, Function, Instruction, Operand, Qualifier, Spanned, Statement, Values,
};
use crate::grammar::{Plain, integer_value, is_state_space};
use crate::{Error, Source};
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use gpuport_core::Kernel;
use indexmap::IndexMap;

/// Real modules use a few hundred forms. Beyond this many, the rest count as one unknown form.
const MAX_USES: usize = 100_000;
/// Kernel parameters beyond this many bytes need a later PTX version.
const SMALL_PARAMETERS: u64 = 4352;

/// One distinct instruction form, special register or directive.
pub(super) struct Use<'a> {
    pub(super) name: &'a str,
    /// What the table is asked for.
    pub(super) key: (String, Vec<String>),
    pub(super) first_offset: usize,
    pub(super) count: u64,
    pub(super) is_instruction: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Refused {
    UnsizedExtern,
    Unified,
    Sampler,
    OpaqueParameter,
}

#[derive(Default)]
pub(super) struct Survey<'a> {
    pub(super) uses: IndexMap<(&'a str, Option<Shape>), Use<'a>, RandomState>,
    pub(super) kernels: Vec<Kernel>,
    pub(super) definitions: usize,
    pub(super) errors: Vec<Error>,
    /// The most shared memory that one function declares, and the largest shared variable outside functions.
    pub(super) shared: [u64; 2],
    shared_here: u64,
    pub(super) constant_bytes: u64,
    pub(super) parameter_bytes: u64,
    /// Where a header directive stands that has been given before.
    pub(super) repeated_header: Option<usize>,
    header_seen: [bool; 2],
    /// Each function's name, whether it is defined, and where it is first used.
    pub(super) functions: IndexMap<&'a str, (bool, Option<usize>), RandomState>,
    /// Declarations that are valid PTX and that the driver refuses: the first of each kind.
    pub(super) refused: IndexMap<Refused, (&'a str, usize), RandomState>,
    /// The types of the registers in scope, by name; `%r<8>` is kept as `%r`.
    registers: HashMap<&'a str, &'a str>,
    outer_names: HashSet<&'a str>,
    kernel_names: HashSet<&'a str>,
    in_section: bool,
    offset: usize,
}

/// Whether the name is spelled as compilers spell registers and labels. Of the special registers only `%pm0` is alike.
#[inline(always)]
fn is_local(name: &[u8]) -> bool {
    match name {
        [b'%', _, second, rest @ ..] => {
            second.is_ascii_digit()
                | (*second != b'm') & rest.first().is_some_and(u8::is_ascii_digit)
        }
        _ => name.starts_with(b"$L"),
    }
}

fn is_unified(qualifiers: &[Qualifier<'_>]) -> bool {
    qualifiers
        .iter()
        .any(|qualifier| qualifier.name == "attribute" && qualifier.arguments.contains(".unified"))
}

fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}

impl<'a> Survey<'a> {
    pub(super) fn of(source: &'a Source<'_>) -> Self {
        let (mut survey, mut statements) = (Self::default(), source.statements());
        let (mut open_kernel, mut plain) = (None, Plain::default());
        let mut recent = Recent::default();
        loop {
            while statements.next_plain(&mut plain).is_some() {
                survey.offset = plain.start;
                survey.plain_instruction(&plain, source.text(), &mut recent);
            }
            let statement = match statements.next() {
                None => return survey,
                Some(Ok(statement)) => statement,
                Some(Err(error)) => {
                    survey.errors.push(error);
                    continue;
                }
            };
            survey.offset = statement.span().start;
            match &statement.node {
                Statement::Instruction(instruction) => survey.instruction(instruction),
                Statement::Function(function) if function.is_kernel() && function.has_body => {
                    open_kernel = Some((Kernel::new(function.name), survey.offset));
                    survey.function(function);
                }
                Statement::End if statements.depth() == 0 => {
                    survey.in_section = false;
                    survey
                        .kernels
                        .extend(open_kernel.take().map(|(mut kernel, start)| {
                            kernel.size = (survey.offset + 1 - start) as u64;
                            kernel
                        }));
                }
                other => survey.directive(other, statements.depth() == 0),
            }
            statements.recycle(statement);
        }
    }

    #[inline]
    fn count(
        &mut self,
        name: &'a str,
        shape: Option<Shape>,
        key: impl FnOnce() -> (String, Vec<String>),
    ) {
        if let Some(known) = self.uses.get_mut(&(name, shape)) {
            known.count += 1;
            return;
        }
        let is_instruction = shape.is_some();
        let (name, shape, key) = if self.uses.len() < MAX_USES {
            (name, shape, key())
        } else {
            ("…", None, Default::default())
        };
        let first = Use {
            name,
            key,
            first_offset: self.offset,
            count: 0,
            is_instruction,
        };
        self.uses.entry((name, shape)).or_insert(first).count += 1;
    }

    /// Counts a special register or a directive. The table has those under their whole names.
    fn feature(&mut self, name: &'a str) {
        self.count(name, None, || (name.to_owned(), Vec::new()));
    }

    #[inline(always)]
    fn plain_instruction(&mut self, plain: &Plain, text: &'a str, recent: &mut Recent) {
        let ([start, end], operands) = (plain.mnemonic, plain.operands());
        let slot = recent.slot(&text.as_bytes()[start..], end - start, operands.len());
        match slot.as_deref() {
            Some(&Some(index)) => self.uses[index].count += 1,
            _ => {
                self.instruction(&plain.build(text, Vec::new()));
                let key = Shape::of_plain(&text[start..end], operands.len())
                    .map(|shape| (&text[start..end], Some(shape)));
                return slot
                    .into_iter()
                    .for_each(|slot| *slot = key.and_then(|key| self.uses.get_index_of(&key)));
            }
        }
        for &[from, to] in operands {
            if !matches!(text.as_bytes()[from], b'0'..=b'9' | b'[')
                && !is_local(&text.as_bytes()[from..to])
            {
                self.name(&text[from..to], text[start..].starts_with("mov"));
            }
        }
    }

    fn instruction(&mut self, instruction: &Instruction<'a>) {
        let shape = shape_of(instruction, |name| {
            self.registers
                .get(name)
                .or(self.registers.get(stem(name)))
                .copied()
        });
        self.count(instruction.mnemonic, Some(shape), || {
            (instruction.opcode().into(), words_of(instruction, shape))
        });
        let is_move = instruction.mnemonic.starts_with("mov");
        instruction
            .operands
            .iter()
            .for_each(|operand| self.operand(operand, is_move));
    }

    fn operand(&mut self, operand: &Spanned<Operand<'a>>, is_move: bool) {
        match &operand.node {
            Operand::Name(name) if !is_local(name.as_bytes()) => self.name(name, is_move),
            Operand::Vector(items) => items.iter().for_each(|item| self.operand(item, is_move)),
            _ => {}
        }
    }

    fn name(&mut self, name: &'a str, is_move: bool) {
        if name.starts_with('%') {
            self.percent_name(name)
        } else {
            self.symbol(name, is_move)
        }
    }

    fn percent_name(&mut self, selected: &'a str) {
        let name = selected.split('.').next().unwrap_or(selected);
        let is_declared =
            |name| self.registers.contains_key(name) || self.outer_names.contains(name);
        if !is_declared(name) && !is_declared(stem(name)) {
            self.feature(name);
        }
    }

    fn symbol(&mut self, name: &'a str, is_address_taken: bool) {
        if let Some((_, first_use)) = self.functions.get_mut(name) {
            first_use.get_or_insert(self.offset);
            if is_address_taken {
                self.feature(if self.kernel_names.contains(name) {
                    "address of a kernel"
                } else {
                    "address of a function"
                });
            }
        }
    }

    fn function(&mut self, function: &Function<'a>) {
        self.functions.entry(function.name).or_default().0 |= function.has_body;
        self.definitions += usize::from(function.has_body);
        self.kernel_names
            .extend(function.is_kernel().then_some(function.name));
        // A new map rather than a cleared one, which would cost the size of the largest function each time.
        self.registers = HashMap::default();
        self.shared_here = 0;
        self.signature(function);
        self.refuse_if(
            is_unified(&function.qualifiers),
            Refused::Unified,
            function.name,
        );
        let is_opaque = |parameter: &Declaration<'_>| {
            ["samplerref", "texref", "surfref"]
                .iter()
                .any(|kind| parameter.has(kind))
        };
        let has_opaque = function.parameters.iter().flatten().any(is_opaque);
        self.refuse_if(
            has_opaque && function.is_kernel(),
            Refused::OpaqueParameter,
            function.name,
        );
        let bytes = function
            .parameters
            .iter()
            .flatten()
            .map(size_of)
            .fold(0, u64::saturating_add);
        if function.is_kernel() && bytes > SMALL_PARAMETERS {
            self.parameter_bytes = self.parameter_bytes.max(bytes);
            self.feature("kernel parameters over 4352 bytes");
        }
    }

    fn refuse_if(&mut self, applies: bool, kind: Refused, name: &'a str) {
        if applies {
            self.refused.entry(kind).or_insert((name, self.offset));
        }
    }

    fn signature(&mut self, function: &Function<'a>) {
        function
            .qualifiers
            .iter()
            .chain(&function.directives)
            .for_each(|qualifier| self.qualifier(qualifier));
        for parameter in function
            .parameters
            .iter()
            .chain(&function.results)
            .flatten()
        {
            self.declaration(parameter, false);
            if parameter
                .variables
                .iter()
                .any(|variable| variable.dimensions.contains(&None))
            {
                self.feature("unsized array parameter");
            }
        }
    }

    fn qualifier(&mut self, qualifier: &Qualifier<'a>) {
        match qualifier.name {
            "attribute" => {
                let words = qualifier.arguments.split('.').skip(1);
                words.for_each(|word| {
                    self.dotted(
                        word.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                            .next()
                            .unwrap_or(word),
                    )
                });
            }
            "pragma" => qualifier
                .arguments
                .split('"')
                .skip(1)
                .step_by(2)
                .for_each(|text| self.pragma(text)),
            // These are as old as PTX, and frequent.
            "align" | "entry" | "func" | "visible" | "extern" | "pred" | "v2" | "v4"
            | "samplerref" => {}
            "b8" | "b16" | "b32" | "b64" | "u8" | "u16" | "u32" | "u64" | "s8" | "s16" | "s32"
            | "s64" | "f32" | "f64" => {}
            name if is_state_space(name) && name != "tex" && !name.contains(':') => {}
            name => self.dotted(name),
        }
    }

    fn dotted(&mut self, word: &'a str) {
        self.count(word, None, || (format!(".{word}"), Vec::new()));
    }

    /// ptxas ignores a pragma that it does not know, and gates only these.
    fn pragma(&mut self, text: &str) {
        match text.split_whitespace().next() {
            Some("used_bytes_mask") => self.feature("pragma used_bytes_mask"),
            Some("enable_smem_spilling") => self.feature("pragma enable_smem_spilling"),
            Some("frequency") => self.feature("pragma frequency"),
            Some("mma_throughput") => self.feature("pragma mma_throughput"),
            _ => {}
        }
    }

    fn declaration(&mut self, declaration: &Declaration<'a>, is_outer: bool) {
        declaration
            .qualifiers
            .iter()
            .for_each(|qualifier| self.qualifier(qualifier));
        let space = declaration.space();
        match space {
            Some("shared") if is_outer => self.shared[1] = self.shared[1].max(size_of(declaration)),
            Some("shared") => {
                self.shared_here = self.shared_here.saturating_add(size_of(declaration));
                self.shared[0] = self.shared[0].max(self.shared_here);
            }
            Some("const") => {
                self.constant_bytes = self.constant_bytes.saturating_add(size_of(declaration))
            }
            _ => {}
        }
        self.definitions += usize::from(is_outer && !declaration.has("extern"));
        for variable in &declaration.variables {
            if is_outer {
                let is_unsized = declaration.has("extern") && variable.dimensions.contains(&None);
                self.refuse_if(
                    is_unsized && space != Some("shared"),
                    Refused::UnsizedExtern,
                    variable.name,
                );
                self.refuse_if(
                    is_unified(&declaration.qualifiers),
                    Refused::Unified,
                    variable.name,
                );
                self.refuse_if(
                    declaration.has("samplerref"),
                    Refused::Sampler,
                    variable.name,
                );
                self.outer_names
                    .extend(Some(variable.name).filter(|name| name.starts_with('%')));
            } else if space == Some("reg") || variable.name.starts_with('%') {
                self.registers.insert(
                    variable.name,
                    declaration.element_type().unwrap_or_default(),
                );
            }
            variable
                .initializer
                .iter()
                .for_each(|values| self.initializer(values));
        }
    }

    fn initializer(&mut self, values: &Values<'a>) {
        // Tables of plain numbers are the bulk, and hold nothing to look for.
        if values
            .text()
            .bytes()
            .all(|byte| !byte.is_ascii_alphabetic() && byte != b'(')
        {
            return;
        }
        for value in values.iter() {
            let mut inner = &value.node;
            if let Operand::Apply(head, argument) = inner {
                inner = &argument.node;
                self.feature(match (*head, inner) {
                    ("generic", _) => "generic() in an initializer",
                    (_, Operand::Integer(_)) => "mask() of an integer",
                    _ => "mask() of an address",
                });
            }
            if let Operand::Name(name) = inner {
                self.symbol(name, true);
            }
        }
    }

    fn section_data(&mut self, element_type: &str, values: &Values<'a>) {
        if element_type == "b16" {
            self.feature(".b16 in a section");
        }
        for value in values
            .text()
            .contains(['-', '+'])
            .then(|| values.iter())
            .into_iter()
            .flatten()
        {
            match value.node {
                Operand::Binary("+", _) => self.feature("label+offset in a section"),
                Operand::Binary(..) => self.feature("label difference in a section"),
                Operand::Unary(..) => self.feature("negative value in a section"),
                _ => {}
            }
        }
    }

    fn directive(&mut self, statement: &Statement<'a>, is_outer: bool) {
        if let Statement::Version(_) | Statement::Target(Some(_), _) = statement {
            let was_seen = std::mem::replace(
                &mut self.header_seen[usize::from(matches!(statement, Statement::Version(_)))],
                true,
            );
            self.repeated_header = self.repeated_header.or(was_seen.then_some(self.offset));
        }
        match statement {
            Statement::Variables(declaration) => self.declaration(declaration, is_outer),
            Statement::Function(function) => self.function(function),
            Statement::CallPrototype(prototype) => {
                self.feature(".callprototype");
                self.signature(prototype);
            }
            Statement::CallTargets(_) => self.feature(".calltargets"),
            Statement::BranchTargets(_) => self.feature(".branchtargets"),
            Statement::AddressSize(_) => self.feature(".address_size"),
            Statement::Alias(new, _) => {
                self.functions.entry(new).or_default().0 = true;
                self.feature(".alias");
            }
            Statement::Target(_, options) => {
                for option in options {
                    self.count(option, None, || (format!(".target {option}"), Vec::new()));
                }
            }
            Statement::Pragma(strings) => strings.iter().for_each(|text| self.pragma(text)),
            Statement::File(_, _, details) if !details.is_empty() => {
                self.feature(".file with a timestamp")
            }
            Statement::Location(location) if location.inlined.is_some() => {
                self.feature(".loc with inlined_at")
            }
            Statement::Section(_) => self.in_section = true,
            Statement::Label(_) if self.in_section => self.feature("label in a section"),
            Statement::Data(element_type, values) => self.section_data(element_type, values),
            Statement::Label(name) if name.starts_with('%') => _ = self.outer_names.insert(name),
            Statement::Unknown(name, _) => self.count(name, None, Default::default),
            _ => {}
        }
    }
}

/// The bytes of the variables declared, where their dimensions are plain numbers.
fn size_of(declaration: &Declaration<'_>) -> u64 {
    let bits = declaration
        .element_type()
        .and_then(|name| name.get(1..)?.parse::<u64>().ok())
        .unwrap_or(32);
    let lanes = [("v2", 2), ("v4", 4)]
        .into_iter()
        .find(|(name, _)| declaration.has(name))
        .map_or(1, |(_, lanes)| lanes);
    let length = |size: &Spanned<Operand<'_>>| {
        if let Operand::Integer(text) = size.node {
            integer_value(text)
        } else {
            None
        }
    };
    let sizes = declaration.variables.iter().map(|variable| {
        variable
            .dimensions
            .iter()
            .flatten()
            .filter_map(length)
            .fold(bits / 8 * lanes, u64::saturating_mul)
    });
    sizes.fold(0, u64::saturating_add)
}
