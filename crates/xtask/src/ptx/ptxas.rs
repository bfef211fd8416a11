//! Asks ptxas about many lines in one run. It reports each line's errors by number.

use crate::shell::{fetched, run};
use anyhow::{Context, Result};
use gpuport::{CudaTarget, Gpu, PtxVersion, Sm, Suffix};
use rayon::prelude::*;
use std::{path::PathBuf, process::Command};

/// The names that forms use as operands, on one line.
pub(super) const DECLARATIONS: &str =
    ".reg .pred p; .reg .b8 c; .reg .b16 h; .reg .b32 r; .reg .b64 d;";
const WIDE_DECLARATIONS: &str =
    ".reg .b128 q;\nlabel: labels: .branchtargets label;\nprototype: .callprototype _ ();";
/// A line that is always wrong. It stops code generation, and its error proves that ptxas got that far.
const SENTINEL: &str = "add.s32 r, r;";
const CHUNK: usize = 5000;

pub(super) struct Ptxas {
    program: PathBuf,
    pub(super) release: String,
    /// Plain targets, then `f`, then `a`, so that most gates are a few runs.
    pub(super) targets: Vec<CudaTarget>,
    pub(super) versions: Vec<PtxVersion>,
}

impl Ptxas {
    pub(super) fn find() -> Result<Self> {
        let program = fetched("tools/cuda/nvidia/cu13/bin/ptxas")?;
        let listed = run(Command::new(&program).arg("--list-version"))?;
        let mut versions: Vec<PtxVersion> =
            listed.split_whitespace().flat_map(str::parse).collect();
        versions.retain(|version| version.major() >= 2);
        let banner = run(Command::new(&program).arg("--version"))?;
        let release = banner
            .split_once(", V")
            .and_then(|(_, rest)| rest.lines().next())
            .context("no release")?
            .into();
        let mut numbers: Vec<Sm> = Gpu::all()
            .filter_map(Gpu::sm)
            .chain([Sm::new(82)])
            .collect();
        numbers.sort();
        let with = |suffix| numbers.iter().map(move |&sm| CudaTarget::new(sm, suffix));
        let all = [Suffix::Plain, Suffix::Family, Suffix::Architecture]
            .into_iter()
            .flat_map(with);
        Ok(Self {
            program,
            release,
            targets: all
                .filter(|target| target.first_ptx_version().is_some())
                .collect(),
            versions,
        })
    }

    /// Every header that is valid in itself.
    pub(super) fn headers(&self) -> Vec<(CudaTarget, PtxVersion)> {
        let versions = |target: CudaTarget| {
            self.versions
                .iter()
                .filter(move |&&version| Some(version) >= target.first_ptx_version())
        };
        self.targets
            .iter()
            .flat_map(|&target| versions(target).map(move |&version| (target, version)))
            .collect()
    }

    /// The nearest GPU that this ptxas still builds for.
    pub(super) fn architecture(target: CudaTarget) -> String {
        let number = match target.sm().number() {
            82 => 86,
            101 => 110,
            number => number.max(75),
        };
        CudaTarget::new(Sm::new(number), target.suffix()).to_string()
    }

    /// What ptxas says of a module, and its machine code if it made any.
    pub(super) fn assemble(
        &self,
        text: &str,
        target: CudaTarget,
        options: &[&str],
    ) -> Result<(String, Option<Vec<u8>>)> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("in.ptx"), text)?;
        let mut command = Command::new(&self.program);
        command
            .args([
                "in.ptx",
                "-w",
                "-o",
                "out.cubin",
                "-arch",
                &Self::architecture(target),
            ])
            .args(options);
        let output = command.current_dir(folder.path()).output()?;
        let code = output
            .status
            .success()
            .then(|| std::fs::read(folder.path().join("out.cubin")))
            .transpose()?;
        Ok((String::from_utf8_lossy(&output.stderr).into(), code))
    }

    /// The errors of each line. A line that starts with a dot stands at the top of the module, others in a kernel.
    pub(super) fn errors(
        &self,
        lines: &[&str],
        header: (CudaTarget, PtxVersion),
    ) -> Result<Vec<String>> {
        let chunks = lines
            .par_chunks(CHUNK)
            .map(|chunk| self.errors_of_chunk(chunk, header));
        Ok(chunks.collect::<Result<Vec<_>>>()?.concat())
    }

    fn errors_of_chunk(
        &self,
        lines: &[&str],
        (target, version): (CudaTarget, PtxVersion),
    ) -> Result<Vec<String>> {
        let (outer, inner): (Vec<usize>, Vec<usize>) =
            (0..lines.len()).partition(|&index| lines[index].starts_with('.'));
        let head = format!(
            ".version {version}\n.target {target}\n.address_size 64\n.func function() {{ ret; }}"
        );
        let opening = format!(".entry kernel() {{ {DECLARATIONS}\n{WIDE_DECLARATIONS}");
        let mut module: Vec<(Option<usize>, &str)> =
            head.lines().map(|line| (None, line)).collect();
        for index in outer {
            // The header has this directive already, and may not have it twice.
            if lines[index].starts_with(".address_size") {
                module[2].0 = Some(index)
            } else {
                module.push((Some(index), lines[index]))
            }
        }
        module.extend(opening.lines().map(|line| (None, line)));
        module.extend(inner.into_iter().map(|index| (Some(index), lines[index])));
        module.extend([(None, SENTINEL), (None, "}")]);

        let text = module
            .iter()
            .map(|&(_, line)| line)
            .collect::<Vec<_>>()
            .join("\n");
        let (log, mut errors) = (
            self.assemble(&text, target, &[])?.0,
            vec![String::new(); lines.len()],
        );
        let (mut is_finished, mut fatal) = (false, None);
        for (place, message) in log
            .lines()
            .filter_map(|line| line.strip_prefix("ptxas in.ptx, line ")?.split_once("; "))
        {
            let number: usize = place.parse()?;
            is_finished |= number == module.len() - 1;
            // Advice is given by line too, and is no refusal.
            if let Some(&(Some(index), _)) = module
                .get(number - 1)
                .filter(|_| message.starts_with("error") || message.starts_with("fatal"))
            {
                errors[index] += message;
                fatal = fatal.or(message.starts_with("fatal").then_some(index));
            }
        }
        // A fatal error hides the lines after it.
        let split = match (lines.len(), fatal) {
            _ if is_finished => return Ok(errors),
            // A few lines make ptxas crash without a word.
            (1, _) => return Ok(vec![format!("fatal: {log}")]),
            (_, Some(index))
                if !lines.iter().any(|line| line.starts_with('.')) && index + 1 < lines.len() =>
            {
                errors.truncate(index + 1);
                return Ok([
                    errors,
                    self.errors_of_chunk(&lines[index + 1..], (target, version))?,
                ]
                .concat());
            }
            (count, _) => count / 2,
        };
        let halves = [&lines[..split], &lines[split..]]
            .map(|half| self.errors_of_chunk(half, (target, version)));
        Ok(halves.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }
}
