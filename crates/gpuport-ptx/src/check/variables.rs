//! Checks declarations of registers and variables, and enters their names.

use super::findings::{Checked, Finding, quoted, require};
use super::kind::Kind;
use super::layout::{Extent, Layout, dimensions_of};
use super::qualifiers::Qualifiers;
use super::special::Special;
use super::state::{Checker, Variable};
use super::symbols::{Detail, Duplicate, Symbol};
use crate::ast::{self, Declaration};
use crate::grammar::scan::integer_value;
use crate::typed::keywords::{Linkage, StateSpace};
use gpuport_core::PtxVersion;

const MAX_CONSTANT_BYTES: u64 = 65_536;
const MAX_PARAMETER_ALIGNMENT: u64 = 128;
/// Words of ptxas's grammar that look like names.
const RESERVED: [&str; 5] = ["_", "$", "WARP_SZ", "function_name", "inlined_at"];

impl<'a> Checker<'a> {
    pub(super) fn variables(&mut self, declaration: &Declaration<'a>) {
        let qualifiers = match Qualifiers::read(self.text, &declaration.qualifiers, self.offset) {
            Ok(qualifiers) => qualifiers,
            Err(error) => return self.give_up(error),
        };
        let outcome = self.placement(&qualifiers);
        self.findings.note(outcome);
        let mut words = declaration.qualifiers.iter();
        let has_bank = words.any(|each| each.name == "const" && !each.arguments.is_empty());
        if has_bank && self.version >= PtxVersion::new(2, 2) {
            let message = "numbered constant banks ended with PTX 2.1";
            self.findings.add(Finding::error(self.offset, message));
        }
        for variable in &declaration.variables {
            let outcome = self.variable(&qualifiers, variable);
            self.findings.note(outcome);
        }
    }

    /// Whether such variables may be declared where they are.
    fn placement(&self, qualifiers: &Qualifiers) -> Checked {
        let require = |holds, message| require(holds, self.offset, message);
        let space = qualifiers.space;
        let is_in_function = self.body.is_some();
        require(
            !qualifiers.is_pointer,
            "only a kernel's parameter may have `.ptr` or `.align` after its type",
        )?;
        require(
            !is_in_function || qualifiers.linkage.is_none(),
            "a variable in a function cannot be `.extern`, `.visible`, `.weak` or `.common`",
        )?;
        require(
            space == StateSpace::Global || qualifiers.linkage != Some(Linkage::Common),
            "only a .global variable can be `.common`",
        )?;
        require(
            space == StateSpace::Global || !qualifiers.is_managed,
            "only a .global variable can be `.managed`",
        )?;

        match space {
            StateSpace::Reg | StateSpace::Local => require(
                is_in_function || self.version < PtxVersion::new(3, 0),
                ".reg and .local variables must be declared in a function",
            )?,
            StateSpace::Param if self.version.major() < 2 => {
                return Err(Finding::doubt(self.offset, "a .param variable here"));
            }
            StateSpace::Param => {
                require(
                    is_in_function,
                    "a .param variable must be declared in a function",
                )?;
                check_parameter_alignment(qualifiers.element, self.offset)?;
            }
            StateSpace::Sreg => require(false, "special registers cannot be declared")?,
            StateSpace::Tex => require(
                matches!(qualifiers.element.scalar, Kind::U32 | Kind::U64) && !is_in_function,
                "a .tex variable must be a .u32 or a .u64, outside any function",
            )?,
            _ => {}
        }

        if !qualifiers.element.scalar.is_register() {
            return require(
                space == StateSpace::Global && !is_in_function,
                "a texture, surface or sampler must be .global, outside any function",
            );
        }
        Ok(())
    }

    fn variable(&mut self, qualifiers: &Qualifiers, variable: &ast::Variable<'a>) -> Checked {
        let offset = self.offset_of(variable.name);
        let is_extern = qualifiers.linkage == Some(Linkage::Extern);
        let dimensions = dimensions_of(variable, offset);
        let layout = Layout {
            extent: dimensions.as_deref().map_or(Extent::Single, Extent::of),
            ..qualifiers.element
        };

        // The name is entered first, so that its uses are no errors too.
        let kind = kind_in(qualifiers.space, layout.scalar);
        let index = self.declare(variable, kind, layout, qualifiers.linkage)?;
        let mut dimensions = dimensions?;
        let is_array = !dimensions.is_empty();
        check_type_in_space(layout, qualifiers.space, offset)?;
        if variable.count.is_some() {
            let message = "names with `<count>` cannot be arrays or have an initialiser";
            require(!is_array && variable.initializer.is_none(), offset, message)?;
        }
        require(
            !(is_array && kind.is_register()),
            offset,
            "a register cannot be an array",
        )?;

        if let Some(values) = &variable.initializer {
            let may_have_one = matches!(qualifiers.space, StateSpace::Global | StateSpace::Const);
            let message = "only .global and .const variables can have an initialiser";
            require(may_have_one, offset, message)?;
            require(
                !is_extern,
                offset,
                "an `.extern` variable cannot have an initialiser",
            )?;
            let callees = self.initializer(values, layout, &mut dimensions)?;
            if let Some(index) = index {
                self.variables[index].callees = callees;
                self.variables[index].layout.extent = Extent::of(&dimensions);
            }
        }

        let extent = Extent::of(&dimensions);
        let message = "an array needs a size or an initialiser, unless it is `.extern`";
        require(is_extern || extent != Extent::Unsized, offset, message)?;
        if kind == Kind::Const && !is_extern && self.body.is_none() {
            self.add_constant(Layout { extent, ..layout }, offset)?;
        }
        Ok(())
    }

    /// Enters a register, a variable or a parameter. For all but a register, it gives the index.
    pub(super) fn declare(
        &mut self,
        variable: &ast::Variable<'a>,
        kind: Kind,
        layout: Layout,
        linkage: Option<Linkage>,
    ) -> Checked<Option<usize>> {
        let mut count = None;
        if let Some(written) = variable.count {
            let value = integer_value(written).and_then(|value| value.try_into().ok());
            let error = || Finding::error(self.offset_of(written), "the count is too large");
            count = Some(value.ok_or_else(error)?);
        }

        let mut index = None;
        let detail = if !kind.is_register() {
            index = Some(self.variables.len());
            self.variables.push(Variable {
                layout,
                linkage,
                holds_result: false,
                callees: None,
            });
            Detail::Variable(self.variables.len() as u32 - 1)
        } else if layout.lanes > 1 {
            Detail::Lanes(layout.lanes)
        } else {
            Detail::None
        };
        self.enter(variable.name, count, Symbol { kind, detail })?;
        Ok(index)
    }

    /// Enters `name`, or the names `name<count>`.
    pub(super) fn enter(&mut self, name: &'a str, count: Option<u32>, symbol: Symbol) -> Checked {
        self.check_name(name)?;
        let Some(count) = count else {
            let entered = self.symbols.declare(name, symbol);
            return entered.or_else(|Duplicate(earlier)| self.redeclare(name, earlier, symbol));
        };
        if self.symbols.declare_range(name, count, symbol).is_err() {
            let message = format!("one of the names of {} is declared already", quoted(name));
            return Err(Finding::error(self.offset_of(name), message));
        }
        Ok(())
    }

    pub(super) fn check_name(&self, name: &str) -> Checked {
        let is_special = self.symbols.depth() == 0 && Special::named(name).is_some();
        if is_special || RESERVED.contains(&name) {
            let message = format!("the name {} is reserved", quoted(name));
            return Err(Finding::error(self.offset_of(name), message));
        }
        Ok(())
    }

    /// A variable may be declared again if one of the two declarations is `.extern`.
    fn redeclare(&mut self, name: &str, earlier: Symbol, later: Symbol) -> Checked {
        let (Detail::Variable(first), Detail::Variable(second)) = (earlier.detail, later.detail)
        else {
            return Err(self.duplicate(name));
        };
        let first = self.variables[first as usize];
        let second = self.variables[second as usize];
        if !first.is_extern() && !second.is_extern() {
            return Err(self.duplicate(name));
        }

        let offset = self.offset_of(name);
        let extents = [first.layout.extent, second.layout.extent];
        let extents_agree = extents[0] == extents[1]
            || (extents.contains(&Extent::Unsized) && !extents.contains(&Extent::Single));
        let types_agree = first.layout.scalar == second.layout.scalar
            && first.layout.lanes == second.layout.lanes;
        let message = "this variable was declared with another type before";
        require(types_agree && extents_agree, offset, message)?;
        if earlier.kind != later.kind {
            return Err(Finding::doubt(offset, "one variable in two state spaces"));
        }

        if !second.is_extern() {
            self.symbols.redefine(name, later);
            let message = "a variable that was declared `.extern` must be defined `.visible`";
            require(second.linkage.is_some(), offset, message)?;
        }
        Ok(())
    }

    pub(super) fn duplicate(&self, name: &str) -> Finding {
        let message = format!("{} is declared already", quoted(name));
        Finding::error(self.offset_of(name), message)
    }

    fn add_constant(&mut self, layout: Layout, offset: usize) -> Checked {
        let bank = &mut self.constants;
        bank.bytes = bank.bytes.saturating_add(layout.bytes().unwrap_or(0));
        bank.bytes_with_padding = layout.end_from(bank.bytes_with_padding);

        let message =
            "the module's .const variables take more than the 65536 bytes that it may have";
        require(bank.bytes <= MAX_CONSTANT_BYTES, offset, message)?;
        if bank.bytes_with_padding > MAX_CONSTANT_BYTES {
            return Err(Finding::doubt(
                offset,
                "so much .const data, with its padding",
            ));
        }
        Ok(())
    }
}

/// The kind of an operand that names a variable of this space and type.
fn kind_in(space: StateSpace, scalar: Kind) -> Kind {
    match space {
        _ if !scalar.is_register() => scalar,
        StateSpace::Reg | StateSpace::Sreg => scalar,
        StateSpace::Const => Kind::Const,
        StateSpace::Global => Kind::Global,
        StateSpace::Local => Kind::Local,
        StateSpace::Param => Kind::Argument,
        StateSpace::Shared => Kind::Shared,
        StateSpace::Tex => Kind::TexRef,
    }
}

pub(super) fn check_type_in_space(layout: Layout, space: StateSpace, offset: usize) -> Checked {
    let is_predicate = layout.scalar == Kind::Pred;
    require(
        !is_predicate || space == StateSpace::Reg,
        offset,
        "a predicate must be a register",
    )?;

    let is_packed = layout.lanes > 1 || layout.scalar == Kind::F16x2;
    let is_refused = space == StateSpace::Param && is_packed && layout.extent == Extent::Single;
    require(
        !is_refused,
        offset,
        "a .param variable cannot be a vector or a .f16x2",
    )
}

/// This holds for the parameters of device functions, and for what is passed for them.
pub(super) fn check_parameter_alignment(layout: Layout, offset: usize) -> Checked {
    let message = "a parameter may be aligned to at most 128 bytes";
    require(layout.alignment <= MAX_PARAMETER_ALIGNMENT, offset, message)
}
