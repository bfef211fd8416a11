//! Rewrites a PTX module: each kernel counts the threads that run it, and the module's names get a
//! prefix, so that it can be linked beside the original. Comments are kept.
//!
//! Usage: `rewrite_ptx FILE PREFIX`

use gpuport_ptx::ast::{
    Address, Declaration, Instruction, Item, Operand, Qualifier, Statement, Variable,
};
use gpuport_ptx::{Arena, Error, Linkage, Source, Symbol, VisitorMut};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, prefix] = &arguments[..] else {
        return Err("usage: rewrite_ptx FILE PREFIX".into());
    };
    print!("{}", rewrite(&std::fs::read(path)?, prefix)?);
    Ok(())
}

fn rewrite(ptx: &[u8], prefix: &str) -> Result<String, Error> {
    let arena = Arena::new();
    let source = Source::new(ptx);
    let mut tree = source.tree_with_comments();
    if let Some(error) = tree.errors.first() {
        return Err(error.clone());
    }

    let mut counting = Counting {
        arena: &arena,
        counters: Vec::new(),
    };
    tree.visit_mut(&arena, &mut counting);

    // A variable must be declared before it is used.
    let is_function = |item: &Item<'_>| matches!(item.statement.node, Statement::Function(_));
    let at = tree.items.iter().position(is_function).unwrap_or(0);
    tree.items.splice(at..at, counting.counters);

    // What another module or the driver defines, such as `vprintf`, has to keep its name.
    let prefixed = |symbol: &Symbol<'_>| {
        let is_own = symbol.function.is_none() && symbol.linkage != Some(Linkage::Extern);
        is_own.then(|| format!("{prefix}{}", symbol.name))
    };
    Ok(tree.rename(&arena, prefixed)?.to_string())
}

/// Starts each kernel with an addition to a counter of its own.
struct Counting<'a> {
    arena: &'a Arena,
    /// The declarations of the counters.
    counters: Vec<Item<'a>>,
}

impl<'a> VisitorMut<'a> for Counting<'a> {
    fn leave(&mut self, item: &mut Item<'a>) {
        if let Statement::Function(function) = &item.statement.node
            && function.is_kernel()
            && function.has_body
        {
            let counter = self.arena.text(format_args!("{}_threads", function.name));
            self.counters.push(declaration_of(counter));
            item.body.insert(0, addition_to(counter));
        }
    }
}

fn declaration_of(counter: &str) -> Item<'_> {
    let qualifiers = ["visible", "global", "u64"].map(|word| Qualifier::new(word, ""));
    let declaration = Declaration::new(qualifiers, Variable::new(counter));
    Item::new(Statement::Variables(Box::new(declaration)))
}

fn addition_to(counter: &str) -> Item<'_> {
    let address = Operand::Address(Address::new(counter, None));
    let addition = Instruction::new("red.global.add.u64", [address, Operand::Integer("1")]);
    Item::new(Statement::Instruction(addition))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NVCC_OUTPUT: &[u8] =
        include_bytes!("../../../corpus/mutations/seeds/nvcc-pointers-sm_89.ptx");

    fn rewritten() -> String {
        rewrite(NVCC_OUTPUT, "my_").unwrap()
    }

    #[test]
    fn the_kernel_counts_its_threads() {
        assert!(rewritten().contains("red.global.add.u64 [my_pointers_threads], 1;"));
    }

    #[test]
    fn a_table_of_functions_follows_their_new_names() {
        assert!(rewritten().contains("my_steps[2] = {my__Z5twicefi, my__Z7shiftedfi};"));
    }

    #[test]
    fn the_result_has_no_faults() {
        let analysis = Source::new(rewritten().as_bytes()).analyze();
        assert_eq!(analysis.requirement().unwrap().faults, []);
    }
}
