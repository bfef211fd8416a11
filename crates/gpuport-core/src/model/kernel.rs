//! A function that the host can launch.

/// A kernel and the resources that it uses. A figure is `None` where the image does not record it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// The name as in the file, mangled.
    pub name: String,
    /// Registers for each thread.
    pub registers: Option<u32>,
    /// Bytes of static shared memory.
    pub shared: Option<u64>,
    /// Bytes of stack for each thread.
    pub stack: Option<u32>,
    /// Constant banks, as number and bytes. Bank 0 holds the parameters.
    pub constant_banks: Vec<(u8, u64)>,
    /// Bytes of its code, decompressed.
    pub size: u64,
}

impl Kernel {
    /// A kernel of which only the name is known.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}
