//! Renames what a module declares, and every use of it.
//!
//! The scopes are kept twice, under the old names and under the new. A use must find the same
//! declaration in both, or the renaming would change what the module means.

use super::arena::Arena;
use super::scopes::{Declared, Found, Scopes};
use super::visit_mut::VisitorMut;
use crate::ast::{Declaration, Function, Item, Statement, Tree, Variable};
use crate::grammar::scan::integer_value;
use crate::grammar::token::is_name;
use crate::typed::keywords::{Linkage, StateSpace};
use gpuport_core::{Error, ErrorKind};

const UNREAD: &str = "a statement could not be read";

/// Something that a module declares, as [`Tree::rename`] offers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol<'a> {
    /// Its name. For `%r<8>` that is `%r`, and all eight registers follow it.
    pub name: &'a str,
    /// What it is.
    pub kind: SymbolKind,
    /// The linkage of its first declaration. Other modules know it by its name if it has any.
    pub linkage: Option<Linkage>,
    /// The old name of the function that declares it; `None` at module scope.
    pub function: Option<&'a str>,
}

/// What a [`Symbol`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SymbolKind {
    /// An `.entry`.
    Kernel,
    /// A `.func`.
    Function,
    /// A register, variable or parameter.
    Variable(StateSpace),
    /// The label of code, of debug data, of a prototype or of a list of targets.
    Label,
}

impl<'a> Tree<'a> {
    /// Asks `new_name` once about each [`Symbol`], and renames those for which it gives a name.
    ///
    /// Uses follow their declaration, by PTX's rules of scope, in operands, guards, initialisers,
    /// aliases, lists of targets and debug sections. Comments, `@@DWARF` lines and unknown
    /// directives stay as they are.
    ///
    /// # Errors
    ///
    /// If a new name is not valid, is taken, or would hide another that is used; or if the tree has
    /// a statement that could not be read, in which no name can be found.
    pub fn rename(
        mut self,
        arena: &'a Arena,
        new_name: impl FnMut(&Symbol<'a>) -> Option<String>,
    ) -> Result<Self, Error> {
        let mut renamer = Renamer::new(arena, new_name);
        // Text after a NUL byte is not in the tree at all, not even as unread.
        if !self.errors.is_empty() {
            renamer.fail(UNREAD.to_owned());
        }
        renamer.declare_ahead(&mut self.items);

        // A section may come before the functions whose labels it names.
        let items = self.items.iter_mut();
        let (sections, code): (Vec<_>, Vec<_>) = items.partition(|item| is_section(item));
        for item in code.into_iter().chain(sections) {
            item.visit_mut(arena, &mut renamer);
        }

        match renamer.error {
            Some(error) => Err(error),
            None => Ok(self),
        }
    }
}

fn is_section(item: &Item<'_>) -> bool {
    matches!(item.statement.node, Statement::Section(_))
}

struct Renamer<'a, F> {
    arena: &'a Arena,
    new_name: F,
    /// The new name of each symbol, by its id.
    names: Vec<&'a str>,
    old_scopes: Scopes<'a>,
    new_scopes: Scopes<'a>,
    /// The old name of the function that is open.
    function: Option<&'a str>,
    is_in_section: bool,
    /// The first one.
    error: Option<Error>,
}

impl<'a, F: FnMut(&Symbol<'a>) -> Option<String>> VisitorMut<'a> for Renamer<'a, F> {
    fn enter(&mut self, item: &mut Item<'a>) {
        match &mut item.statement.node {
            Statement::Variables(declaration) => self.declare_variables(declaration),
            Statement::Function(function) => {
                self.open_function(function);
                self.declare_ahead(&mut item.body);
            }
            Statement::Block => {
                self.open_scope();
                self.declare_ahead(&mut item.body);
            }
            Statement::Section(_) => self.is_in_section = true,
            Statement::BranchTargets(labels) => *labels = self.spelled_out(labels),
            Statement::Unread(_) => self.fail(UNREAD.to_owned()),
            _ => {}
        }
    }

    fn name(&mut self, written: &mut &'a str) {
        let (name, selector) = written.split_at(written.find('.').unwrap_or(written.len()));
        let old = self.find(&self.old_scopes, name);

        let mut new_name = name;
        if let Some(Found { symbol, index }) = old {
            let stem = self.names[symbol];
            if name.strip_suffix(index) != Some(stem) {
                *written = self.arena.text(format_args!("{stem}{index}{selector}"));
                new_name = &written[..written.len() - selector.len()];
            }
        }

        if self.find(&self.new_scopes, new_name) != old {
            self.fail(format!(
                "{new_name} would not refer to what {name} does now"
            ));
        }
    }

    fn leave(&mut self, item: &mut Item<'a>) {
        match item.statement.node {
            Statement::Function(_) => {
                self.close_scope();
                self.function = None;
            }
            Statement::Block => self.close_scope(),
            Statement::Section(_) => self.is_in_section = false,
            _ => {}
        }
    }
}

impl<'a, F: FnMut(&Symbol<'a>) -> Option<String>> Renamer<'a, F> {
    fn new(arena: &'a Arena, new_name: F) -> Self {
        Self {
            arena,
            new_name,
            names: Vec::new(),
            old_scopes: Scopes::default(),
            new_scopes: Scopes::default(),
            function: None,
            is_in_section: false,
            error: None,
        }
    }

    fn open_scope(&mut self) {
        self.old_scopes.open();
        self.new_scopes.open();
    }

    fn close_scope(&mut self) {
        self.old_scopes.close();
        self.new_scopes.close();
    }

    fn find<'n>(&self, scopes: &Scopes<'a>, name: &'n str) -> Option<Found<'n>> {
        if self.is_in_section {
            scopes.find_from_section(name)
        } else {
            scopes.find(name)
        }
    }

    /// Labels can be used before they appear, and those of sections belong to the module.
    fn declare_ahead(&mut self, items: &mut [Item<'a>]) {
        for item in items {
            match &mut item.statement.node {
                Statement::Label(name) => {
                    *name = self.declare(self.symbol(name, SymbolKind::Label, None), None);
                }
                Statement::Section(_) => self.declare_ahead(&mut item.body),
                _ => {}
            }
        }
    }

    fn open_function(&mut self, function: &mut Function<'a>) {
        let kind = if function.is_kernel() {
            SymbolKind::Kernel
        } else {
            SymbolKind::Function
        };
        let symbol = self.symbol(function.name, kind, function.linkage());
        function.name = self.declare(symbol, None);

        self.function = Some(symbol.name);
        self.open_scope();
        let lists = function.results.iter_mut().chain(&mut function.parameters);
        for parameter in lists.flatten() {
            self.declare_variables(parameter);
        }
    }

    fn declare_variables(&mut self, declaration: &mut Declaration<'a>) {
        let Some(space) = declaration.state_space() else {
            return self.fail(format!("`{declaration}` has no state space"));
        };
        let linkage = declaration.linkage();
        for variable in &mut declaration.variables {
            // A prototype's parameters need no names.
            if variable.name != "_" {
                let symbol = self.symbol(variable.name, SymbolKind::Variable(space), linkage);
                variable.name = self.declare(symbol, variable.count.and_then(integer_value));
            }
        }
    }

    fn symbol(&self, name: &'a str, kind: SymbolKind, linkage: Option<Linkage>) -> Symbol<'a> {
        Symbol {
            name,
            kind,
            linkage,
            function: self.function,
        }
    }

    /// Declares the symbol in the innermost scope, and gives its new name.
    fn declare(&mut self, symbol: Symbol<'a>, count: Option<u64>) -> &'a str {
        let name = symbol.name;
        let old = Declared { name, count };
        if let Some(earlier) = self.old_scopes.innermost().earlier(old) {
            return self.names[earlier];
        }

        let new_name = (self.new_name)(&symbol).map_or(name, |new| self.arena.text(new));
        let new = Declared {
            name: new_name,
            count,
        };
        if !is_name(new_name) {
            self.fail(format!("`{new_name}`, for {name}, is not a valid name"));
        }
        if self.new_scopes.innermost().earlier(new).is_some() {
            self.fail(format!("{new_name} would be declared twice"));
        }

        let id = self.names.len();
        self.names.push(new_name);
        self.old_scopes.innermost().declare(old, id);
        self.new_scopes.innermost().declare(new, id);
        new_name
    }

    /// `L<2>` as `L0, L1`, since each label may get a name of its own.
    fn spelled_out(&mut self, labels: &[Variable<'a>]) -> Vec<Variable<'a>> {
        let mut each_label = Vec::new();
        for label in labels {
            let Some(count) = label.count.and_then(integer_value) else {
                each_label.push(label.clone());
                continue;
            };
            for index in 0..count {
                let name = self.arena.text(format_args!("{}{index}", label.name));
                // Stopping here keeps a huge count from costing more than the labels did.
                if self.old_scopes.find(name).is_none() {
                    self.fail(format!("the branch target {name} does not exist"));
                    break;
                }
                each_label.push(Variable::new(name));
            }
        }
        each_label
    }

    fn fail(&mut self, problem: String) {
        let message = format!("cannot rename: {problem}");
        let error = Error::new(ErrorKind::InvalidValue, message);
        self.error.get_or_insert(error);
    }
}
