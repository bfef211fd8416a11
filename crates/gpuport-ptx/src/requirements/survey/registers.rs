//! The declared registers: their types, and how to tell them from special registers.

use crate::ast::Declaration;
use foldhash::{HashMap, HashSet};

/// The registers of the current function. Blocks are not told apart.
#[derive(Default)]
pub(super) struct Registers<'a> {
    /// The type of each name. `%r<8>` is kept as `%r`.
    types: HashMap<&'a str, &'a str>,
    /// Labels and module-scope variables that start with `%`, as special registers do.
    lookalikes: HashSet<&'a str>,
}

impl<'a> Registers<'a> {
    pub(super) fn start_function(&mut self) {
        // Clearing the map would cost the size of the largest function so far, each time.
        self.types = HashMap::default();
    }

    /// Notes a declaration inside a function, or a parameter.
    pub(super) fn declare(&mut self, declaration: &Declaration<'a>, space: Option<&str>) {
        let element_type = declaration.element_type().unwrap_or_default();
        for variable in &declaration.variables {
            if space == Some("reg") || variable.name.starts_with('%') {
                self.declare_one(variable.name, element_type);
            }
        }
    }

    pub(super) fn declare_one(&mut self, name: &'a str, element_type: &'a str) {
        self.types.insert(name, element_type);
    }

    /// Notes a label or a module-scope variable.
    pub(super) fn declare_other(&mut self, name: &'a str) {
        if name.starts_with('%') {
            self.lookalikes.insert(name);
        }
    }

    pub(super) fn type_of(&self, name: &str) -> Option<&'a str> {
        let found = self.types.get(name).or_else(|| self.types.get(stem(name)));
        found.copied()
    }

    /// The special register that an operand such as `%tid.x` reads, unless the name is declared.
    pub(super) fn special_register<'n>(&self, operand: &'n str) -> Option<&'n str> {
        let name = operand.split_once('.').map_or(operand, |(name, _)| name);
        let is_declared = |name| self.types.contains_key(name) || self.lookalikes.contains(name);
        if is_declared(name) || is_declared(stem(name)) {
            return None;
        }
        Some(name)
    }
}

/// The `%r` of `%r12`.
fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// Whether a name is spelled as compilers spell registers and labels: `%r1`, `%rd1`, `$L__BB0_1`.
///
/// Nearly all operands are, and they are then never looked up. The only special registers with
/// a digit so early are `%pm0` to `%pm7`.
#[inline(always)]
pub(super) fn is_register_or_label(name: &[u8]) -> bool {
    let [b'%', _, second, rest @ ..] = name else {
        return name.starts_with(b"$L");
    };
    // `|` and `&` do not branch, and `%r1` or `%rd1` is a branch that cannot be predicted.
    let has_one_letter = second.is_ascii_digit();
    let has_two_letters = (*second != b'm') & rest.first().is_some_and(u8::is_ascii_digit);
    has_one_letter | has_two_letters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compilers_registers_and_labels_are_recognised() {
        for name in ["%r1", "%rd12", "%p1", "%fd3", "$L__BB0_1"] {
            assert!(is_register_or_label(name.as_bytes()), "{name}");
        }
    }

    #[test]
    fn special_registers_and_symbols_are_not() {
        for name in [
            "%pm0", "%tid.x", "%envreg1", "%clock64", "%r", "tile", "$str",
        ] {
            assert!(!is_register_or_label(name.as_bytes()), "{name}");
        }
    }

    #[test]
    fn a_declared_name_is_no_special_register() {
        let mut registers = Registers::default();
        registers.declare_other("%mine");
        assert_eq!(registers.special_register("%mine2.x"), None);
        assert_eq!(registers.special_register("%tid.x"), Some("%tid"));
    }
}
