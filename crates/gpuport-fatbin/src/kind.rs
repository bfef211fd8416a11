//! The kinds of entry.

/// What an entry holds, by its code in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntryKind(pub u16);

impl EntryKind {
    /// PTX text.
    pub const PTX: Self = Self(0x01);
    /// A cubin.
    pub const CUBIN: Self = Self(0x02);
    /// LTO-IR.
    pub const LTO_IR: Self = Self(0x08);
    /// PTX from `--relocatable-ptx`.
    pub const RELOCATABLE_PTX: Self = Self(0x40);
    /// Tile IR.
    pub const TILE_IR: Self = Self(0x80);
    /// Other entries, compressed together. See [`Entry::members`](crate::Entry::members).
    pub const GROUP: Self = Self(0x100);
}
