//! Lists of targets, as build systems spell them.

use crate::{CudaTarget, Error, ErrorKind, Target};
use indexmap::IndexSet;

/// The targets that a release promises.
///
/// It reads PyTorch's `8.0;9.0a;12.0+PTX`, CMake's `80-real;90`, nvcc's `-gencode` and `-arch` flags, and AMD target
/// ids, with any separator and letter case. As in CMake, a bare `90` promises both a cubin and PTX.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Promise {
    real: IndexSet<Target>,
    ptx: IndexSet<CudaTarget>,
}

impl Promise {
    /// The targets that must run natively.
    pub fn real(&self) -> impl Iterator<Item = Target> {
        self.real.iter().copied()
    }

    /// The targets that there must be PTX of.
    pub fn ptx(&self) -> impl Iterator<Item = CudaTarget> {
        self.ptx.iter().copied()
    }

    /// Whether nothing is promised.
    pub fn is_empty(&self) -> bool {
        self.real.is_empty() && self.ptx.is_empty()
    }

    fn add(&mut self, word: &str, is_shorthand: bool) -> Option<CudaTarget> {
        let (name, real, ptx) = match word {
            _ if let Some(name) = word.strip_suffix("+ptx") => (name, true, true),
            _ if let Some(name) = word.strip_suffix("-real") => (name, true, false),
            _ if let Some(name) = word.strip_suffix("-virtual") => (name, false, true),
            _ if word.starts_with("compute") => (word, false, true),
            _ => (
                word,
                true,
                is_shorthand || !(word.contains('.') || word.starts_with("sm")),
            ),
        };
        // Below 10.0 a number that no PTX version knows is a typing mistake, not a future GPU.
        let target = name.parse().ok().filter(|it: &CudaTarget| {
            it.first_ptx_version().is_some() || (102..200).contains(&it.sm().number())
        })?;
        self.real.extend(real.then_some(Target::Cuda(target)));
        self.ptx.extend(ptx.then_some(target));
        Some(target)
    }
}

/// The error's offset is that of the word that is not understood.
impl std::str::FromStr for Promise {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.to_ascii_lowercase();
        let is_separator = |c: char| c.is_whitespace() || ";,|/=[]()\"'\\".contains(c);
        let words = lower.split(is_separator).filter(|word| !word.is_empty());
        let (mut promise, mut previous, mut last_target) = (Self::default(), "", None);
        for word in words {
            let is_understood = match (word, std::mem::replace(&mut previous, word)) {
                (
                    "-gencode" | "--generate-code" | "arch" | "code" | "-code" | "-arch"
                    | "--gpu-architecture" | "--offload-arch",
                    _,
                ) => true,
                // What `arch=` names is compiled on the way, and not kept.
                (_, "arch") => word.parse::<CudaTarget>().is_ok(),
                (_, "-arch" | "--gpu-architecture")
                    if lower.split(is_separator).any(|word| word == "-code") =>
                {
                    word.parse::<CudaTarget>().is_ok()
                }
                ("+ptx", _) => last_target
                    .inspect(|&target| _ = promise.ptx.insert(target))
                    .is_some(),
                _ if word.starts_with("gfx") => word
                    .parse()
                    .map(|target| promise.real.insert(target))
                    .is_ok(),
                (_, before) => promise
                    .add(word, matches!(before, "-arch" | "--gpu-architecture"))
                    .inspect(|&t| last_target = Some(t))
                    .is_some(),
            };
            if !is_understood {
                let at = word.as_ptr() as usize - lower.as_ptr() as usize;
                let shown = text[at..at + word.len()].escape_debug();
                let message = format!(
                    "`{shown}` is not a target such as 8.0, 9.0a+PTX, 80-real, sm_80 or gfx942"
                );
                return Err(Error::new(ErrorKind::InvalidValue, message).at(at as u64));
            }
        }
        Some(promise)
            .filter(|promise| !promise.is_empty())
            .ok_or_else(|| Error::new(ErrorKind::InvalidValue, "the list names no target"))
    }
}
