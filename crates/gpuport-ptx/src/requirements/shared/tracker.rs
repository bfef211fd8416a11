//! Records which function names which variable or function, and adds up each kernel's share.

use super::graph::{Graph, Node};
use super::layout::{self, Bound, Group, SharedVariable};
use crate::ast::{Declaration, Function, Variable};
use crate::grammar::scan::integer_value;
use crate::requirements::footprint::{Footprint, is_unsized};
use crate::requirements::scope::Scope;

/// Dynamic shared memory starts at a multiple of this, or of its own alignment if that is larger.
const LEAST_DYNAMIC_ALIGNMENT: u64 = 16;

/// The static shared memory of a module's kernels.
pub(crate) struct SharedMemory {
    /// The bytes of each kernel; `None` where only an upper bound is known.
    pub(crate) of_kernels: Vec<Option<u64>>,
    pub(crate) largest: Largest,
}

/// The most bytes that one kernel has. The two are equal where that is known exactly.
#[derive(Clone, Copy, Default)]
pub(crate) struct Largest {
    pub(crate) at_least: u64,
    pub(crate) at_most: u64,
}

/// The function whose body is being read.
#[derive(Clone, Copy)]
struct OpenFunction {
    node: Node,
    is_kernel: bool,
}

/// Follows the declarations and names of a module as they are read.
pub(crate) struct Tracker<'a> {
    /// Its nodes are functions and shared variables.
    graph: Graph<SharedVariable>,
    scope: Scope<'a, Node>,
    /// Leads to each function whose address is taken. For ptxas, code that takes any address of a
    /// function or calls through one reaches them all, whatever its prototype or `.calltargets`.
    any_function_pointer: Node,
    current: Option<OpenFunction>,
    variable_count: usize,
    /// The padding up to dynamic shared memory counts as static. This is 1 if there is none.
    dynamic_alignment: u64,
    /// Whether something was declared whose uses go unseen, so that the graph lacks edges.
    is_incomplete: bool,
}

impl<'a> Tracker<'a> {
    pub(crate) fn new() -> Self {
        let mut graph = Graph::new();
        let any_function_pointer = graph.add_node(None);
        Self {
            graph,
            scope: Scope::default(),
            any_function_pointer,
            current: None,
            variable_count: 0,
            dynamic_alignment: 1,
            is_incomplete: false,
        }
    }

    /// Whether any name could stand for a variable of interest. If not, none need be looked up.
    #[inline]
    pub(crate) fn has_variables_in_scope(&self) -> bool {
        !self.scope.is_empty()
    }

    pub(crate) fn add_function(&mut self, name: &str) -> Node {
        self.is_incomplete |= is_unseen(name);
        self.graph.add_node(None)
    }

    pub(crate) fn add_alias(&mut self, alias: Node, function: Node) {
        self.graph.add_edge(alias, function);
    }

    /// Notes a variable whose initialiser holds the addresses of functions.
    pub(crate) fn declare_function_table(&mut self, name: &'a str, depth: usize) {
        self.is_incomplete |= is_unseen(name);
        self.scope.bind(name, self.any_function_pointer, depth);
    }

    pub(crate) fn open_function(&mut self, node: Node, function: &Function<'_>) {
        let is_kernel = function.is_kernel();
        self.current = Some(OpenFunction { node, is_kernel });
    }

    /// Notes a `}` that leaves `depth` blocks open.
    pub(crate) fn close_block(&mut self, depth: usize) {
        self.scope.close_to(depth);
        if depth == 0 {
            self.current = None;
        }
    }

    /// Notes a `.shared` declaration inside `depth` blocks.
    pub(crate) fn declare_shared(&mut self, declaration: &Declaration<'a>, depth: usize) {
        let element = Footprint::of_element(declaration);
        let is_extern = declaration.has("extern");
        let group = match self.current {
            Some(function) if function.is_kernel => Group::UnusedInKernel,
            Some(function) => Group::UnusedIn(function.node),
            None if is_extern || declaration.has("visible") || declaration.has("weak") => {
                Group::Linked
            }
            None => Group::Module,
        };

        for variable in &declaration.variables {
            // An `.extern` array that has a size is static: ptxas ignores the qualifier.
            if is_extern && is_unsized(variable) {
                let alignment = element.alignment.max(LEAST_DYNAMIC_ALIGNMENT);
                self.dynamic_alignment = self.dynamic_alignment.max(alignment);
                self.scope.hide(variable.name, depth);
            } else {
                let node = self.add_variable(variable, element, group);
                self.scope.bind(variable.name, node, depth);
            }
        }
    }

    fn add_variable(&mut self, variable: &Variable<'a>, element: Footprint, group: Group) -> Node {
        let mut footprint = element.of_variable(variable);
        // `a<4>` declares `a0` to `a3`, and those names are not looked for.
        if let Some(count) = variable.count {
            let stride = layout::round_up(footprint.size, footprint.alignment);
            footprint.size = stride.saturating_mul(integer_value(count).unwrap_or(u64::MAX));
            self.is_incomplete = true;
        }
        self.is_incomplete |= is_unseen(variable.name);

        let node = self.graph.add_node(Some(SharedVariable {
            group,
            number: self.variable_count,
            footprint,
        }));
        self.variable_count += 1;
        self.reach(node);
        node
    }

    /// Notes a parameter, register or other variable, which hides any outer variable of its name.
    pub(crate) fn hide(&mut self, name: &'a str, depth: usize) {
        if depth > 0 && !self.scope.is_empty() {
            self.scope.hide(name, depth);
        }
    }

    /// Notes a name in an instruction, which may be a variable's.
    pub(crate) fn use_name(&mut self, name: &str) {
        let Some(node) = self.scope.get(name) else {
            return;
        };
        self.reach(node);
        if let Some(current) = self.current
            && let Some(variable) = self.graph.value_mut(node)
            && variable.group.is_unused()
        {
            variable.group = Group::UsedIn(current.node);
        }
    }

    pub(crate) fn call(&mut self, function: Node) {
        self.reach(function);
    }

    pub(crate) fn call_indirectly(&mut self) {
        self.reach(self.any_function_pointer);
    }

    pub(crate) fn take_address(&mut self, function: Node) {
        self.graph.add_edge(self.any_function_pointer, function);
        self.reach(self.any_function_pointer);
    }

    fn reach(&mut self, node: Node) {
        if let Some(current) = self.current {
            self.graph.add_edge(current.node, node);
        }
    }

    /// Adds up the memory of each kernel, following at most `steps` edges for all of them.
    ///
    /// Many kernels over one long chain of calls would take quadratic time. When the steps run
    /// out, all that is said is that no kernel has more than the whole module declares.
    pub(crate) fn finish(mut self, kernels: &[Node], build: Build, steps: usize) -> SharedMemory {
        if self.variable_count == 0 {
            return SharedMemory {
                of_kernels: vec![Some(0); kernels.len()],
                largest: Largest::default(),
            };
        }

        self.graph.prune();
        let measured = match build {
            _ if self.is_incomplete => None,
            Build::Optimised => self.measure_optimised(kernels, steps),
            Build::Debug => self.bound_debug(kernels, steps),
        };
        measured.unwrap_or_else(|| self.bound_by_whole_module(kernels))
    }

    fn measure_optimised(&self, kernels: &[Node], steps: usize) -> Option<SharedMemory> {
        let mut walker = self.graph.walker(steps);
        let mut of_kernels = Vec::with_capacity(kernels.len());
        let mut most = 0;
        for &kernel in kernels {
            let bytes = self.padded(layout::optimised_size(walker.values_from(kernel)?));
            of_kernels.push(Some(bytes));
            most = most.max(bytes);
        }
        let largest = Largest {
            at_least: most,
            at_most: most,
        };
        Some(SharedMemory {
            of_kernels,
            largest,
        })
    }

    /// In a debug build, a variable that several kernels reach has one address in all of them. A
    /// kernel that reaches one such variable may therefore leave room for all the others.
    fn bound_debug(&self, kernels: &[Node], steps: usize) -> Option<SharedMemory> {
        let mut kernel_counts = vec![0_usize; self.variable_count];
        let mut walker = self.graph.walker(steps);
        for &kernel in kernels {
            for variable in walker.values_from(kernel)? {
                kernel_counts[variable.number] += 1;
            }
        }
        let is_common = |variable: &SharedVariable| kernel_counts[variable.number] > 1;

        // ptxas also refuses a variable that is too large by itself, though no kernel reaches it.
        let mut largest = Largest::default();
        let mut common = Bound::default();
        for variable in self.graph.values() {
            largest.at_most = largest.at_most.max(variable.footprint.size);
            if is_common(variable) {
                common.add(variable);
            }
        }

        let mut of_kernels = Vec::with_capacity(kernels.len());
        let mut walker = self.graph.walker(steps);
        for &kernel in kernels {
            let variables = walker.values_from(kernel)?;
            of_kernels.push(variables.is_empty().then_some(0));
            largest.at_least = largest.at_least.max(layout::used_bytes(&variables));

            let has_common = variables.iter().any(|variable| is_common(variable));
            let mut bound = if has_common { common } else { Bound::default() };
            for variable in variables {
                if !is_common(variable) {
                    bound.add(variable);
                }
            }
            largest.at_most = largest.at_most.max(self.padded(bound.bytes()));
        }
        Some(SharedMemory {
            of_kernels,
            largest,
        })
    }

    fn bound_by_whole_module(&self, kernels: &[Node]) -> SharedMemory {
        let mut bound = Bound::default();
        for variable in self.graph.values() {
            bound.add(variable);
        }
        SharedMemory {
            of_kernels: vec![None; kernels.len()],
            largest: Largest {
                at_least: 0,
                at_most: self.padded(bound.bytes()),
            },
        }
    }

    fn padded(&self, bytes: u64) -> u64 {
        layout::round_up(bytes, self.dynamic_alignment)
    }
}

/// How ptxas compiles a module, which decides how it lays out shared memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Build {
    Optimised,
    /// `.target` has the `debug` option.
    Debug,
}

/// For speed, the survey takes such names for registers and labels, and does not look them up.
fn is_unseen(name: &str) -> bool {
    name.starts_with('%') || name.starts_with("$L")
}
