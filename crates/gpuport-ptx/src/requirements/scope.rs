//! What a name stands for, where a declaration in a block hides those outside it.

use foldhash::HashMap;

/// Names that are bound to a `T`. Only names of interest are bound, so most modules have none.
pub(super) struct Scope<'a, T> {
    visible: HashMap<&'a str, T>,
    /// What to restore as the open blocks close, innermost last.
    hidden: Vec<Hidden<'a, T>>,
}

/// What a name meant before a block declared it.
struct Hidden<'a, T> {
    name: &'a str,
    meaning: Option<T>,
    /// How many blocks were open at the declaration.
    depth: usize,
}

impl<T> Default for Scope<'_, T> {
    fn default() -> Self {
        Self {
            visible: HashMap::default(),
            hidden: Vec::new(),
        }
    }
}

impl<'a, T: Copy> Scope<'a, T> {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.visible.is_empty()
    }

    pub(super) fn get(&self, name: &str) -> Option<T> {
        self.visible.get(name).copied()
    }

    /// Binds a name that is declared inside `depth` blocks.
    pub(super) fn bind(&mut self, name: &'a str, value: T, depth: usize) {
        let meaning = self.visible.insert(name, value);
        self.restore_later(name, meaning, depth);
    }

    /// Notes that a name is declared as something of no interest, such as a register.
    pub(super) fn hide(&mut self, name: &'a str, depth: usize) {
        if let Some(meaning) = self.visible.remove(name) {
            self.restore_later(name, Some(meaning), depth);
        }
    }

    /// Closes blocks until `depth` are left open.
    pub(super) fn close_to(&mut self, depth: usize) {
        while let Some(hidden) = self.hidden.pop_if(|hidden| hidden.depth > depth) {
            match hidden.meaning {
                Some(meaning) => self.visible.insert(hidden.name, meaning),
                None => self.visible.remove(hidden.name),
            };
        }
    }

    fn restore_later(&mut self, name: &'a str, meaning: Option<T>, depth: usize) {
        if depth > 0 {
            self.hidden.push(Hidden {
                name,
                meaning,
                depth,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inner_name_wins_until_its_block_closes() {
        let mut scope = Scope::default();
        scope.bind("a", "module", 0);
        scope.bind("a", "function", 1);
        scope.hide("a", 2);
        assert_eq!(scope.get("a"), None);

        scope.close_to(1);
        assert_eq!(scope.get("a"), Some("function"));
        scope.close_to(0);
        assert_eq!(scope.get("a"), Some("module"));
    }

    #[test]
    fn nothing_is_left_of_a_closed_function() {
        let mut scope = Scope::default();
        scope.bind("a", 1, 1);
        scope.close_to(0);
        assert!(scope.is_empty());
    }
}
