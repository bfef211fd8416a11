//! A map from ids that needs no hashing for the ids of an ordinary module.

use crate::words::{Header, Words};
use foldhash::HashMap;

/// The slot of an id that has no value.
const EMPTY: u32 = 0;

pub(crate) struct IdMap<T> {
    /// Indexed by id. It is no longer than the module, whatever bound the header claims, and is not
    /// allocated until it is needed.
    dense: Vec<u32>,
    dense_length: usize,
    /// The slots of the ids that are too large for `dense`.
    sparse: HashMap<u32, u32>,
    values: Vec<T>,
}

impl<T> IdMap<T> {
    /// `expected` is how many values an ordinary module has.
    pub(crate) fn new(module: Words<'_>, expected: usize) -> Self {
        let id_bound = Header::of(module).id_bound as usize;
        Self {
            dense: Vec::new(),
            dense_length: id_bound.min(module.len()),
            sparse: HashMap::default(),
            values: Vec::with_capacity(expected),
        }
    }

    /// One more than the [position](Self::position) of an id's value, or 0 if it has none.
    #[inline(always)]
    pub(crate) fn slot(&self, id: u32) -> usize {
        match self.dense.get(id as usize) {
            Some(&slot) => slot as usize,
            None => self.sparse_slot(id) as usize,
        }
    }

    /// The position of an id's value among the [`values`](Self::values).
    #[inline(always)]
    pub(crate) fn position(&self, id: u32) -> Option<usize> {
        self.slot(id).checked_sub(1)
    }

    #[cold]
    #[inline(never)]
    fn sparse_slot(&self, id: u32) -> u32 {
        self.sparse.get(&id).copied().unwrap_or(EMPTY)
    }

    #[inline]
    pub(crate) fn get(&self, id: u32) -> Option<&T> {
        self.values.get(self.position(id)?)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: u32) -> Option<&mut T> {
        let position = self.position(id)?;
        self.values.get_mut(position)
    }

    #[inline]
    pub(crate) fn insert(&mut self, id: u32, value: T) {
        if self.values.is_empty() {
            self.dense = vec![EMPTY; self.dense_length];
        }
        let slot = match self.dense.get_mut(id as usize) {
            Some(slot) => slot,
            None => self.sparse.entry(id).or_insert(EMPTY),
        };
        if *slot == EMPTY {
            self.values.push(value);
            *slot = self.values.len() as u32;
        } else {
            self.values[*slot as usize - 1] = value;
        }
    }

    /// In the order in which their ids were first inserted.
    pub(crate) fn values(&self) -> &[T] {
        &self.values
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::Assembler;

    fn map_with_bound(id_bound: u32) -> IdMap<char> {
        let mut module = Assembler::shader();
        module.id_bound = id_bound;
        IdMap::new(Words::new(&module.bytes()), 0)
    }

    #[test]
    fn small_and_large_ids_are_found() {
        let mut map = map_with_bound(u32::MAX);
        map.insert(1, 'a');
        map.insert(4_000_000, 'b');

        assert_eq!(map.get(1), Some(&'a'));
        assert_eq!(map.get(4_000_000), Some(&'b'));
        assert_eq!(map.get(2), None);
        assert_eq!(map.get(4_000_001), None);
    }

    #[test]
    fn a_huge_id_bound_allocates_no_more_than_the_module_has() {
        let mut map = map_with_bound(u32::MAX);
        map.insert(1, 'a');
        assert_eq!(map.dense.len(), Assembler::shader().bytes().len() / 4);
    }

    #[test]
    fn an_id_that_is_defined_again_takes_no_more_room() {
        let mut map = map_with_bound(10);
        map.insert(1, 'a');
        map.insert(1, 'b');
        assert_eq!(map.values(), ['b']);
    }
}
