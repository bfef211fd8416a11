//! The names that are in scope.
//!
//! Registers, variables, functions and labels share one space of names. A block may hide a name
//! from outside it, and a function's parameters belong to the block that is its body.

use super::kind::Kind;
use super::stems::Stems;
use foldhash::HashMap;
use std::collections::hash_map::Entry;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Symbol {
    pub(super) kind: Kind,
    pub(super) detail: Detail,
}

/// Where the rest of what is known of a symbol is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Detail {
    None,
    /// A vector register has so many elements.
    Lanes(u8),
    /// An index into the checker's variables.
    Variable(u32),
    /// An index into its functions.
    Function(u32),
    /// An index into its lists of callees.
    Callees(u32),
}

impl Symbol {
    pub(super) fn bare(kind: Kind) -> Self {
        let detail = Detail::None;
        Self { kind, detail }
    }
}

/// One declaration of a name, or of the names `name<count>`.
struct Binding<'a> {
    name: &'a str,
    count: Option<u32>,
    symbol: Symbol,
    /// The binding of the same name in an outer block.
    hidden: Option<usize>,
}

struct Block {
    /// Where it starts in the text, which tells it from all others.
    offset: usize,
    first_binding: usize,
}

pub(super) struct Symbols<'a> {
    /// Those of inner blocks come last.
    bindings: Vec<Binding<'a>>,
    /// The innermost binding of each name.
    names: HashMap<&'a str, usize>,
    /// The same for the `name` of `name<count>`.
    ranges: HashMap<&'a str, usize>,
    /// A bit for the first byte of each such `name` so far. Labels seldom start as registers do.
    range_initials: u128,
    /// For a stem, the last block that declared a name with it, and the lowest number there.
    lowest_numbers: HashMap<&'a str, Lowest>,
    blocks: Vec<Block>,
    pub(super) stems: Stems,
}

#[derive(Clone, Copy)]
struct Lowest {
    block: usize,
    number: u32,
}

/// The name is declared in the same block already, as this.
pub(super) struct Duplicate(pub(super) Symbol);

impl<'a> Symbols<'a> {
    pub(super) fn new() -> Self {
        Self {
            bindings: Vec::new(),
            names: HashMap::default(),
            ranges: HashMap::default(),
            range_initials: 0,
            lowest_numbers: HashMap::default(),
            blocks: Vec::new(),
            stems: Stems::new(),
        }
    }

    /// How many blocks are open.
    pub(super) fn depth(&self) -> usize {
        self.blocks.len()
    }

    /// Where the innermost block starts.
    pub(super) fn block_offset(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.offset)
    }

    pub(super) fn open_block(&mut self, offset: usize) {
        self.blocks.push(Block {
            offset,
            first_binding: self.bindings.len(),
        });
    }

    pub(super) fn close_block(&mut self) {
        let Some(block) = self.blocks.pop() else {
            return;
        };
        for binding in self.bindings.drain(block.first_binding..).rev() {
            let map = match binding.count {
                Some(_) => &mut self.ranges,
                None => &mut self.names,
            };
            match binding.hidden {
                Some(outer) => map.insert(binding.name, outer),
                None => map.remove(binding.name),
            };
        }
        self.stems.close_to(self.blocks.len());
    }

    #[inline]
    pub(super) fn get(&self, name: &str) -> Option<Symbol> {
        // Of two bindings the later is the inner one.
        let index = self.names.get(name).copied().max(self.range_with(name))?;
        Some(self.bindings[index].symbol)
    }

    /// The innermost `stem<count>` that declares this name.
    #[inline(always)]
    fn range_with(&self, name: &str) -> Option<usize> {
        if self.range_initials & initial_bit(name) == 0 {
            return None;
        }
        let (stem, number) = split_number(name)?;
        let mut index = *self.ranges.get(stem)?;
        while self.bindings[index].count <= Some(number) {
            index = self.bindings[index].hidden?;
        }
        Some(index)
    }

    fn first_binding_of_block(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.first_binding)
    }

    /// What the name stands for, if it is one of the innermost block's `stem<count>`.
    fn in_own_range(&self, name: &str) -> Option<Symbol> {
        let index = self.range_with(name)?;
        (index >= self.first_binding_of_block()).then(|| self.bindings[index].symbol)
    }

    /// Declares a variable or a function.
    pub(super) fn declare(&mut self, name: &'a str, symbol: Symbol) -> Result<(), Duplicate> {
        if let Some(earlier) = self.in_own_range(name) {
            return Err(Duplicate(earlier));
        }
        if let Some((stem, number)) = split_number(name) {
            let block = self.block_offset();
            let new = Lowest { block, number };
            let lowest = self.lowest_numbers.entry(stem).or_insert(new);
            if lowest.block != block || number < lowest.number {
                *lowest = new;
            }
        }
        self.bind_name(name, symbol)
    }

    /// ptxas lets a label be one of the block's `stem<count>`, and the name keeps its meaning.
    pub(super) fn declare_label(&mut self, name: &'a str) -> Result<(), Duplicate> {
        let symbol = self.in_own_range(name).unwrap_or(Symbol::bare(Kind::Label));
        self.bind_name(name, symbol)
    }

    fn bind_name(&mut self, name: &'a str, symbol: Symbol) -> Result<(), Duplicate> {
        if name.starts_with('%')
            && let Some((stem, _number)) = split_number(name)
        {
            self.stems.hide(stem, self.depth());
        }
        self.bind(name, None, symbol)
    }

    /// Declares `stem<count>`.
    pub(super) fn declare_range(
        &mut self,
        stem: &'a str,
        count: u32,
        symbol: Symbol,
    ) -> Result<(), Duplicate> {
        let lowest = self.lowest_numbers.get(stem).copied();
        self.bind(stem, Some(count), symbol)?;
        self.range_initials |= initial_bit(stem);
        match symbol.detail {
            Detail::None => self.stems.declare(stem, count, symbol.kind, self.depth()),
            _ => self.stems.hide(stem, self.depth()),
        }

        match lowest {
            Some(Lowest { block, number }) if block == self.block_offset() && number < count => {
                Err(Duplicate(symbol))
            }
            _ => Ok(()),
        }
    }

    fn bind(&mut self, name: &'a str, count: Option<u32>, symbol: Symbol) -> Result<(), Duplicate> {
        let index = self.bindings.len();
        let first_of_block = self.first_binding_of_block();
        let map = match count {
            Some(_) => &mut self.ranges,
            None => &mut self.names,
        };
        let hidden = match map.entry(name) {
            Entry::Occupied(own) if *own.get() >= first_of_block => {
                return Err(Duplicate(self.bindings[*own.get()].symbol));
            }
            Entry::Occupied(mut outer) => Some(outer.insert(index)),
            Entry::Vacant(free) => {
                free.insert(index);
                None
            }
        };
        self.bindings.push(Binding {
            name,
            count,
            symbol,
            hidden,
        });
        Ok(())
    }

    /// Changes what the innermost binding of a name stands for.
    pub(super) fn redefine(&mut self, name: &str, symbol: Symbol) {
        if let Some(&index) = self.names.get(name) {
            self.bindings[index].symbol = symbol;
        }
    }
}

#[inline]
fn initial_bit(name: &str) -> u128 {
    1_u128.wrapping_shl(name.bytes().next().unwrap_or(0).into())
}

/// The `%r` and the 12 of `%r12`. As in ptxas, the number wraps at 32 bits.
#[inline]
fn split_number(name: &str) -> Option<(&str, u32)> {
    let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count();
    if digits == 0 {
        return None;
    }
    let (stem, digits) = name.split_at(name.len() - digits);
    let append = |number: u32, digit: u8| {
        let shifted = number.wrapping_mul(10);
        shifted.wrapping_add(u32::from(digit - b'0'))
    };
    Some((stem, digits.bytes().fold(0, append)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind_of(symbols: &Symbols<'_>, name: &str) -> Option<Kind> {
        symbols.get(name).map(|symbol| symbol.kind)
    }

    #[test]
    fn an_inner_range_hides_only_its_own_names() {
        let mut symbols = Symbols::new();
        assert!(
            symbols
                .declare_range("a", 8, Symbol::bare(Kind::B32))
                .is_ok()
        );
        symbols.open_block(1);
        assert!(
            symbols
                .declare_range("a", 4, Symbol::bare(Kind::B64))
                .is_ok()
        );
        assert_eq!(kind_of(&symbols, "a3"), Some(Kind::B64));
        assert_eq!(kind_of(&symbols, "a4"), Some(Kind::B32));
        assert_eq!(kind_of(&symbols, "a8"), None);

        symbols.close_block();
        assert_eq!(kind_of(&symbols, "a3"), Some(Kind::B32));
    }

    #[test]
    fn a_name_and_a_range_clash_in_either_order() {
        let symbol = Symbol::bare(Kind::B32);
        let mut symbols = Symbols::new();
        assert!(symbols.declare("a2", symbol).is_ok());
        assert!(symbols.declare_range("a", 3, symbol).is_err());
        assert!(symbols.declare("a1", symbol).is_err());
        assert!(symbols.declare("a3", symbol).is_ok());
    }
}
