//! Declarations that are valid PTX, and that the driver refuses to load all the same.

use crate::ast::{Declaration, Function, Qualifier};
use crate::requirements::footprint::is_unsized;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RefusalKind {
    /// An `.extern` array with `[]` that is not dynamic shared memory.
    UnsizedExtern,
    /// A variable or function with `.attribute(.unified(…))`.
    Unified,
    /// A `.samplerref` variable.
    Sampler,
    /// A kernel with a `.samplerref`, `.texref` or `.surfref` parameter.
    OpaqueParameter,
    /// A kernel with a `.ptr .shared` or `.ptr .local` parameter. Only one driver was measured.
    OpenClPointer,
}

pub(crate) struct Refusal<'a> {
    pub(crate) kind: RefusalKind,
    pub(crate) name: &'a str,
    pub(crate) offset: usize,
}

/// Several of these are kept, since each may yet be defined.
const MAX_UNSIZED: usize = 64;

/// The first refusal of each kind.
#[derive(Default)]
pub(crate) struct Refusals<'a>(Vec<Refusal<'a>>);

impl<'a> Refusals<'a> {
    pub(super) fn check_function(&mut self, function: &Function<'a>, offset: usize) {
        if is_unified(&function.qualifiers) {
            self.add(RefusalKind::Unified, function.name, offset);
        }
        if function.is_kernel() && function.parameters.iter().flatten().any(is_opaque) {
            self.add(RefusalKind::OpaqueParameter, function.name, offset);
        }
        if function.is_kernel() && function.parameters.iter().flatten().any(is_opencl_pointer) {
            self.add(RefusalKind::OpenClPointer, function.name, offset);
        }
    }

    /// Checks a declaration at module scope.
    pub(super) fn check_variables(&mut self, declaration: &Declaration<'a>, offset: usize) {
        let is_extern = declaration.has("extern");
        let needs_size = is_extern && declaration.space() != Some("shared");
        let is_unified = is_unified(&declaration.qualifiers);
        let is_sampler = declaration.has("samplerref");

        for variable in &declaration.variables {
            if needs_size && is_unsized(variable) {
                self.add(RefusalKind::UnsizedExtern, variable.name, offset);
            }
            if !is_extern {
                self.forgive_unsized(variable.name);
            }
            if is_unified {
                self.add(RefusalKind::Unified, variable.name, offset);
            }
            if is_sampler {
                self.add(RefusalKind::Sampler, variable.name, offset);
            }
        }
    }

    /// An external array has a size after all if the module goes on to define it.
    fn forgive_unsized(&mut self, name: &str) {
        let is_it =
            |each: &Refusal<'_>| each.kind == RefusalKind::UnsizedExtern && each.name == name;
        self.0.retain(|each| !is_it(each));
    }

    fn add(&mut self, kind: RefusalKind, name: &'a str, offset: usize) {
        let room = if kind == RefusalKind::UnsizedExtern {
            MAX_UNSIZED
        } else {
            1
        };
        if self.0.iter().filter(|refusal| refusal.kind == kind).count() < room {
            self.0.push(Refusal { kind, name, offset });
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Refusal<'a>> {
        let is_first = |(index, refusal): &(usize, &Refusal<'_>)| {
            self.0[..*index]
                .iter()
                .all(|earlier| earlier.kind != refusal.kind)
        };
        let firsts = self.0.iter().enumerate().filter(is_first);
        firsts.map(|(_, refusal)| refusal)
    }
}

fn is_unified(qualifiers: &[Qualifier<'_>]) -> bool {
    qualifiers
        .iter()
        .any(|qualifier| qualifier.name == "attribute" && qualifier.arguments.contains(".unified"))
}

fn is_opaque(parameter: &Declaration<'_>) -> bool {
    parameter.has("samplerref") || parameter.has("texref") || parameter.has("surfref")
}

fn is_opencl_pointer(parameter: &Declaration<'_>) -> bool {
    parameter.has("ptr") && (parameter.has("shared") || parameter.has("local"))
}
