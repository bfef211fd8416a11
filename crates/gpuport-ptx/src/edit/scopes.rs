//! Finds the declaration that a name refers to.

use foldhash::HashMap;

/// The index of a declared name, among all those of a module.
pub(super) type SymbolId = usize;

/// A name as it is declared.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub(super) name: &'a str,
    /// The 8 of `%r<8>`, which declares `%r0` to `%r7`.
    pub(super) count: Option<u64>,
}

/// The declaration that a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Found<'n> {
    pub(super) symbol: SymbolId,
    /// What follows the declared name: the `3` of `%r3`, or nothing.
    pub(super) index: &'n str,
}

#[derive(Clone, Copy)]
struct Family {
    symbol: SymbolId,
    count: u64,
}

/// The names that one block declares.
#[derive(Default)]
pub(super) struct Scope<'a> {
    singles: HashMap<&'a str, SymbolId>,
    families: HashMap<&'a str, Family>,
}

impl<'a> Scope<'a> {
    pub(super) fn declare(&mut self, declared: Declared<'a>, symbol: SymbolId) {
        if let Some(count) = declared.count {
            self.families
                .insert(declared.name, Family { symbol, count });
        } else {
            self.singles.insert(declared.name, symbol);
        }
    }

    /// An earlier declaration of the same name, as a function's prototype is.
    pub(super) fn earlier(&self, declared: Declared<'_>) -> Option<SymbolId> {
        if declared.count.is_some() {
            Some(self.families.get(declared.name)?.symbol)
        } else {
            Some(self.find(declared.name)?.symbol)
        }
    }

    pub(super) fn find<'n>(&self, name: &'n str) -> Option<Found<'n>> {
        if let Some(&symbol) = self.singles.get(name) {
            return Some(Found { symbol, index: "" });
        }

        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let index = &name[stem.len()..];
        let Family { symbol, count } = *self.families.get(stem)?;
        (index.parse::<u64>().ok()? < count).then_some(Found { symbol, index })
    }
}

/// The blocks that are open, inside the module itself.
#[derive(Default)]
pub(super) struct Scopes<'a> {
    module: Scope<'a>,
    /// Innermost last.
    blocks: Vec<Scope<'a>>,
    /// All that closed blocks declared. Debug sections can name any of it.
    closed: Scope<'a>,
}

impl<'a> Scopes<'a> {
    pub(super) fn open(&mut self) {
        self.blocks.push(Scope::default());
    }

    pub(super) fn close(&mut self) {
        if let Some(block) = self.blocks.pop() {
            self.closed.singles.extend(block.singles);
        }
    }

    pub(super) fn innermost(&mut self) -> &mut Scope<'a> {
        self.blocks.last_mut().unwrap_or(&mut self.module)
    }

    pub(super) fn find<'n>(&self, name: &'n str) -> Option<Found<'n>> {
        let mut scopes = self.blocks.iter().rev().chain([&self.module]);
        scopes.find_map(|scope| scope.find(name))
    }

    pub(super) fn find_from_section<'n>(&self, name: &'n str) -> Option<Found<'n>> {
        self.find(name).or_else(|| self.closed.find(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn family(name: &str, count: u64) -> Declared<'_> {
        let count = Some(count);
        Declared { name, count }
    }

    fn symbol_of(scopes: &Scopes<'_>, name: &str) -> Option<SymbolId> {
        scopes.find(name).map(|found| found.symbol)
    }

    #[test]
    fn an_inner_family_hides_only_as_many_names_as_it_has() {
        let mut scopes = Scopes::default();
        scopes.innermost().declare(family("%r", 8), 0);
        scopes.open();
        scopes.innermost().declare(family("%r", 2), 1);

        assert_eq!(symbol_of(&scopes, "%r1"), Some(1));
        assert_eq!(symbol_of(&scopes, "%r2"), Some(0));
        assert_eq!(symbol_of(&scopes, "%r8"), None);
    }

    #[test]
    fn only_a_section_sees_into_a_closed_block() {
        let mut scopes = Scopes::default();
        scopes.open();
        let label = Declared {
            name: "L",
            count: None,
        };
        scopes.innermost().declare(label, 0);
        scopes.close();

        assert_eq!(scopes.find("L"), None);
        assert!(scopes.find_from_section("L").is_some());
    }
}
