//! The directives that tune a function, and alignment.

use crate::ast::{Qualifier, Values};

/// What a [`Qualifier`] says. A shape has 1 for each dimension that is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Directive {
    /// `.align`, in bytes.
    Align(u32),
    /// `.maxntid`: the largest block.
    MaxThreads([u32; 3]),
    /// `.reqntid`: the only shape of block.
    RequiredThreads([u32; 3]),
    /// `.minnctapersm`
    MinBlocksPerSm(u32),
    /// `.maxnreg`, for each thread.
    MaxRegisters(u32),
    /// `.reqnctapercluster`: the only shape of cluster, in blocks.
    RequiredCluster([u32; 3]),
    /// `.maxclusterrank`: the most blocks in a cluster.
    MaxClusterRank(u32),
    /// `.explicitcluster`
    ExplicitCluster,
    /// `.noreturn`
    NoReturn,
}

impl Qualifier<'_> {
    /// What it says, if it is a [`Directive`] with the right number of arguments.
    pub fn directive(&self) -> Option<Directive> {
        Some(match (self.name, &self.numbers()?[..]) {
            ("align", &[bytes]) => Directive::Align(bytes),
            ("maxntid", sizes) => Directive::MaxThreads(shape(sizes)?),
            ("reqntid", sizes) => Directive::RequiredThreads(shape(sizes)?),
            ("minnctapersm", &[blocks]) => Directive::MinBlocksPerSm(blocks),
            ("maxnreg", &[registers]) => Directive::MaxRegisters(registers),
            ("reqnctapercluster", sizes) => Directive::RequiredCluster(shape(sizes)?),
            ("maxclusterrank", &[blocks]) => Directive::MaxClusterRank(blocks),
            ("explicitcluster", []) => Directive::ExplicitCluster,
            ("noreturn", []) => Directive::NoReturn,
            _ => return None,
        })
    }

    fn numbers(&self) -> Option<Vec<u32>> {
        let mut numbers = Vec::new();
        if !self.arguments.is_empty() {
            for argument in Values::parse(self.arguments).ok()?.iter() {
                numbers.push(argument.node.value()?.to_u64()?.try_into().ok()?);
            }
        }
        Some(numbers)
    }
}

fn shape(sizes: &[u32]) -> Option<[u32; 3]> {
    match *sizes {
        [x] => Some([x, 1, 1]),
        [x, y] => Some([x, y, 1]),
        [x, y, z] => Some([x, y, z]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn directive(name: &str, arguments: &str) -> Option<Directive> {
        Qualifier::new(name, arguments).directive()
    }

    #[test]
    fn a_shape_is_filled_up_with_ones() {
        let expected = Directive::MaxThreads([128, 2, 1]);
        assert_eq!(directive("maxntid", "0x80, /* y */ 2"), Some(expected));
    }

    #[test]
    fn the_number_of_arguments_must_be_right() {
        assert_eq!(directive("noreturn", ""), Some(Directive::NoReturn));
        assert_eq!(directive("maxnreg", "1, 2"), None);
        assert_eq!(directive("reqntid", ""), None);
    }

    #[test]
    fn other_qualifiers_are_no_directive() {
        assert_eq!(directive("attribute", "(.managed)"), None);
    }
}
