//! Lists of targets, as build systems spell them.

use gpuport_core::{CudaTarget, Error, ErrorKind, Target};
use indexmap::IndexSet;
use std::ops::Range;
use std::str::FromStr;

/// Capabilities that a future GPU may have. Below them, a number that no PTX version knows is a
/// typing mistake.
const FUTURE_GPUS: Range<u16> = 102..200;

/// What the names in `TORCH_CUDA_ARCH_LIST` stand for, as `torch.utils.cpp_extension` has them.
const NAMED_ARCHITECTURES: [(&str, &str); 15] = [
    ("kepler", "3.5+ptx"),
    ("kepler+tesla", "3.7"),
    ("maxwell", "5.0 5.2+ptx"),
    ("maxwell+tegra", "5.3"),
    ("pascal", "6.0 6.1+ptx"),
    ("volta", "7.0+ptx"),
    ("volta+tegra", "7.2"),
    ("turing", "7.5+ptx"),
    ("ampere", "8.0 8.6+ptx"),
    ("ampere+tegra", "8.7"),
    ("ada", "8.9+ptx"),
    ("hopper", "9.0+ptx"),
    ("blackwell", "10.0 10.3 12.0 12.1+ptx"),
    ("blackwell+tegra", "11.0"),
    ("rubin", "10.7+ptx"),
];

/// Words that build systems take, and that stand for whatever the compiler or the machine has.
const OPEN_ENDED: [&str; 5] = ["all", "all-major", "native", "auto", "common"];

/// nvcc's flags for the code to keep. With one of them, `-arch` names only an intermediate step.
const CODE_FLAGS: [&str; 2] = ["-code", "--gpu-code"];

/// The targets that a release promises.
///
/// It reads PyTorch's `8.0;9.0a;12.0+PTX` and `Turing;Ampere`, CMake's `80-real;90`, the flags with
/// which nvcc and clang take targets, and AMD target ids, with any separator and letter case. As in
/// CMake, a bare `90` promises both a cubin and PTX.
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

    fn add(&mut self, target: CudaTarget, code: Code) {
        if code != Code::Ptx {
            self.real.insert(Target::Cuda(target));
        }
        if code != Code::Cubin {
            self.ptx.insert(target);
        }
    }
}

/// What a word promises for its target.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Code {
    Cubin,
    Ptx,
    Both,
}

/// What the word before a target says about it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    /// Nothing: its own spelling decides.
    Plain,
    /// `-arch=sm_90` with no `-code`, which is nvcc's shorthand for a cubin and PTX.
    Shorthand,
    /// `arch=compute_90`, which is compiled on the way to what `code=` names, and not kept.
    Intermediate,
    /// clang's `--no-offload-arch`, which takes back an earlier target.
    Withdrawn,
    /// clang's `--cuda-include-ptx`.
    WithPtx,
    /// clang's `--no-cuda-include-ptx`.
    WithoutPtx,
}

struct Parser {
    promise: Promise,
    has_code_flag: bool,
    context: Context,
    /// What a `+PTX` that stands alone refers to.
    last_target: Option<CudaTarget>,
}

impl Parser {
    /// `None` if the word is not understood.
    fn read(&mut self, word: &str) -> Option<()> {
        let context = std::mem::replace(&mut self.context, Context::Plain);
        match word {
            "-gencode" | "--generate-code" | "code" | "-code" | "--gpu-code" => {}
            "--offload-arch" | "--cuda-gpu-arch" | "--amdgpu-target" | "-march" | "-mcpu" => {}
            "--no-offload-arch" | "--no-cuda-gpu-arch" => self.context = Context::Withdrawn,
            "--cuda-include-ptx" => self.context = Context::WithPtx,
            "--no-cuda-include-ptx" => self.context = Context::WithoutPtx,
            "arch" => self.context = Context::Intermediate,
            "-arch" | "--gpu-architecture" if self.has_code_flag => {
                self.context = Context::Intermediate
            }
            "-arch" | "--gpu-architecture" => self.context = Context::Shorthand,
            _ if context == Context::Intermediate => {
                word.parse::<CudaTarget>().ok()?;
            }
            _ if context == Context::Withdrawn => self.withdraw(word)?,
            _ if context == Context::WithPtx => self.include_ptx(word)?,
            "all" if context == Context::WithoutPtx => self.promise.ptx.clear(),
            _ if context == Context::WithoutPtx => {
                let target: CudaTarget = word.parse().ok()?;
                self.promise.ptx.shift_remove(&target);
            }
            "+ptx" => self.promise.add(self.last_target?, Code::Ptx),
            _ if word.starts_with("gfx") => {
                self.promise.real.insert(word.parse().ok()?);
            }
            // LTO-IR is input to a linker, and promises nothing to a driver.
            _ if word.starts_with("lto_") => {
                word["lto_".len()..].parse::<CudaTarget>().ok()?;
            }
            _ => match named_architecture(word) {
                Some(targets) => self.read_named(word, targets)?,
                None => self.read_cuda_target(word, context)?,
            },
        }
        Some(())
    }

    fn read_named(&mut self, word: &str, targets: &str) -> Option<()> {
        for target in targets.split(' ') {
            self.read_cuda_target(target, Context::Plain)?;
        }
        if word.ends_with("+ptx") {
            self.promise.add(self.last_target?, Code::Ptx);
        }
        Some(())
    }

    fn withdraw(&mut self, word: &str) -> Option<()> {
        if word == "all" {
            self.promise = Promise::default();
            return Some(());
        }
        let target: Target = word.parse().ok()?;
        self.promise.real.shift_remove(&target);
        self.promise.ptx.retain(|&ptx| Target::Cuda(ptx) != target);
        Some(())
    }

    fn include_ptx(&mut self, word: &str) -> Option<()> {
        if word != "all" {
            self.promise.add(word.parse().ok()?, Code::Ptx);
            return Some(());
        }
        for target in &self.promise.real {
            if let Target::Cuda(target) = *target {
                self.promise.ptx.insert(target);
            }
        }
        Some(())
    }

    fn read_cuda_target(&mut self, word: &str, context: Context) -> Option<()> {
        let (name, code) = if let Some(name) = word.strip_suffix("+ptx") {
            (name, Code::Both)
        } else if let Some(name) = word.strip_suffix("-real") {
            (name, Code::Cubin)
        } else if let Some(name) = word.strip_suffix("-virtual") {
            (name, Code::Ptx)
        } else {
            (word, code_of_bare_word(word, context))
        };

        let target: CudaTarget = name.parse().ok()?;
        if target.first_ptx_version().is_none() && !FUTURE_GPUS.contains(&target.sm().number()) {
            return None;
        }
        self.promise.add(target, code);
        self.last_target = Some(target);
        Some(())
    }
}

/// The targets of a word such as `ampere` or `ampere+ptx`.
fn named_architecture(word: &str) -> Option<&'static str> {
    let name = word.strip_suffix("+ptx").unwrap_or(word);
    let (_, targets) = NAMED_ARCHITECTURES.iter().find(|row| row.0 == name)?;
    Some(targets)
}

fn why_not_understood(word: &str) -> &'static str {
    if OPEN_ENDED.contains(&word) {
        "depends on the compiler or the machine; list the targets instead"
    } else {
        "is not a target such as 8.0, 9.0a+PTX, Ampere, 80-real, sm_80 or gfx942"
    }
}

fn code_of_bare_word(word: &str, context: Context) -> Code {
    let is_cmake_number = !word.contains('.') && !word.starts_with("sm");
    if word.starts_with("compute") {
        Code::Ptx
    } else if context == Context::Shorthand || is_cmake_number {
        Code::Both
    } else {
        Code::Cubin
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || ";,|/=[]()\"'\\".contains(character)
}

/// The error's offset is that of the word that is not understood.
impl FromStr for Promise {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.to_ascii_lowercase();
        let mut parser = Parser {
            promise: Self::default(),
            has_code_flag: lower
                .split(is_separator)
                .any(|word| CODE_FLAGS.contains(&word)),
            context: Context::Plain,
            last_target: None,
        };

        let mut offset = 0;
        for piece in lower.split_inclusive(is_separator) {
            let word = piece.trim_end_matches(is_separator);
            if !word.is_empty() && parser.read(word).is_none() {
                let as_typed = text[offset..offset + word.len()].escape_debug();
                let message = format!("`{as_typed}` {}", why_not_understood(word));
                return Err(Error::new(ErrorKind::InvalidValue, message).at(offset as u64));
            }
            offset += piece.len();
        }

        if parser.promise.is_empty() {
            return Err(Error::new(
                ErrorKind::InvalidValue,
                "the list names no target",
            ));
        }
        Ok(parser.promise)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The promise as nvcc would name its code: `sm_80 compute_80`.
    fn promised(list: &str) -> String {
        let promise: Promise = list.parse().unwrap();
        let real = promise.real().map(|target| target.to_string());
        let ptx = promise
            .ptx()
            .map(|target| target.to_string().replace("sm", "compute"));
        real.chain(ptx).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn pytorch_promises_ptx_only_where_it_says_so() {
        assert_eq!(promised("8.0;9.0a+PTX"), "sm_80 sm_90a compute_90a");
        assert_eq!(promised("8.0 +PTX"), "sm_80 compute_80");
    }

    #[test]
    fn a_bare_cmake_number_promises_both() {
        assert_eq!(
            promised("75-virtual;80-real;90"),
            "sm_80 sm_90 compute_75 compute_90"
        );
    }

    #[test]
    fn nvcc_keeps_only_what_code_names() {
        assert_eq!(promised("-gencode arch=compute_80,code=sm_86"), "sm_86");
        assert_eq!(promised("-arch=compute_80 -code=sm_86"), "sm_86");
        assert_eq!(promised("-arch=sm_90"), "sm_90 compute_90");
    }

    #[test]
    fn a_named_architecture_is_what_pytorch_builds_for_it() {
        assert_eq!(
            promised("Turing;Ampere+PTX"),
            "sm_75 sm_80 sm_86 compute_75 compute_86"
        );
        assert_eq!(promised("Ampere+Tegra"), "sm_87");
        assert_eq!(promised("Ampere+Tegra+PTX"), "sm_87 compute_87");
    }

    #[test]
    fn every_named_architecture_has_known_targets() {
        for (name, _) in NAMED_ARCHITECTURES {
            assert!(name.parse::<Promise>().is_ok(), "{name}");
        }
    }

    #[test]
    fn nvccs_long_flags_mean_what_its_short_ones_do() {
        assert_eq!(
            promised("--gpu-architecture=compute_80 --gpu-code=sm_86,compute_80"),
            "sm_86 compute_80"
        );
    }

    #[test]
    fn lto_ir_is_no_promise() {
        assert_eq!(
            promised("-gencode arch=compute_80,code=[sm_80,lto_80]"),
            "sm_80"
        );
    }

    #[test]
    fn clang_can_take_a_target_back() {
        let both = "--cuda-gpu-arch=sm_70 --amdgpu-target=gfx90a";
        assert_eq!(promised(both), "sm_70 gfx90a");
        assert_eq!(
            promised(&format!("{both} --no-cuda-gpu-arch=sm_70")),
            "gfx90a"
        );
        assert_eq!(
            promised(&format!("{both} --no-offload-arch=all -march=sm_80")),
            "sm_80"
        );
    }

    #[test]
    fn clang_promises_ptx_where_it_is_asked_to() {
        let flags = "--offload-arch=sm_70,sm_80 --cuda-include-ptx=all --no-cuda-include-ptx=sm_70";
        assert_eq!(promised(flags), "sm_70 sm_80 compute_80");
    }

    #[test]
    fn a_word_for_whatever_the_machine_has_is_refused() {
        let error = "-arch=native".parse::<Promise>().unwrap_err();
        assert!(
            error.message().ends_with("list the targets instead"),
            "{error}"
        );
    }

    #[test]
    fn amd_targets_keep_their_modes() {
        assert_eq!(promised("--offload-arch=gfx90a:xnack+"), "gfx90a:xnack+");
    }

    #[test]
    fn an_error_points_at_the_word() {
        let error = "8.0;\u{a0}8.5".parse::<Promise>().unwrap_err();
        assert_eq!(error.offset(), Some(6));
        assert!(error.message().starts_with("`8.5` is not"), "{error}");
    }
}
