//! What ptxas says of whole modules. Its answers are kept in `real/ptxas-answers/`.

use super::case::{Case, Linking};
use crate::ptx::ptxas::{INPUT, Ptxas};
use crate::shell::root;
use anyhow::Result;
use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::time::Duration;
use wait_timeout::ChildExt;

/// Some wrong modules make ptxas loop while it fills the memory, so it gets this long, and a second
/// more for each `BYTES_PER_SECOND`.
const PATIENCE_SECONDS: u64 = 4;
const BYTES_PER_SECOND: u64 = 2000;

/// On a small module ptxas spends half of its time on page faults. One huge heap saves many.
const FAST_HEAP: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:\
                         glibc.malloc.mmap_threshold=16777216";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Accepts,
    /// With its first error.
    Refuses(String),
    /// It crashed, or did not finish.
    Nothing,
}

impl Answer {
    /// The driver loads more static shared memory than ptxas allows; see `corpus/driver`.
    pub(crate) fn is_only_about_shared_memory(&self) -> bool {
        matches!(self, Self::Refuses(error) if error.contains("too much shared data"))
    }

    fn to_cells(&self) -> String {
        match self {
            Self::Accepts => "accepts\t".to_owned(),
            Self::Refuses(error) => format!("refuses\t{error}"),
            Self::Nothing => "nothing\t".to_owned(),
        }
    }

    fn from_cells(cells: &str) -> Option<Self> {
        match cells.split_once('\t')? {
            ("accepts", _) => Some(Self::Accepts),
            ("refuses", error) => Some(Self::Refuses(error.to_owned())),
            ("nothing", _) => Some(Self::Nothing),
            _ => None,
        }
    }
}

pub(crate) struct Answers {
    ptxas: Ptxas,
    /// By the digest of the case.
    known: HashMap<u64, Answer>,
    /// Each answer is appended in one write, so several runs can share the file.
    file: File,
}

impl Answers {
    pub(crate) fn open() -> Result<Self> {
        let ptxas = Ptxas::find()?;
        let folder = root().join("real/ptxas-answers");
        fs::create_dir_all(&folder)?;
        let path = folder.join(format!("{}.tsv", ptxas.release));

        let file = File::options().create(true).append(true).open(&path)?;
        let table = fs::read_to_string(&path)?;
        let known = table.lines().filter_map(parse_row).collect();
        Ok(Self { ptxas, known, file })
    }

    /// The answer of an earlier run.
    pub(crate) fn known(&self, case: &Case) -> Option<Answer> {
        self.known.get(&digest(case)).cloned()
    }

    /// Runs ptxas, unless an earlier run did.
    pub(crate) fn ask(&self, case: &Case) -> Result<Answer> {
        if let Some(answer) = self.known(case) {
            return Ok(answer);
        }

        // Errors in the text are found before any optimising. The others, such as too much shared
        // memory, may go with the dead code that the driver's compiler removes.
        let mut answer = self.compile(case, &["-O0"])?;
        if matches!(&answer, Answer::Refuses(error) if !error.starts_with("line ")) {
            answer = self.compile(case, &[])?;
        }

        let row = format!("{:016x}\t{}\n", digest(case), answer.to_cells());
        (&self.file).write_all(row.as_bytes())?;
        Ok(answer)
    }

    fn compile(&self, case: &Case, options: &[&str]) -> Result<Answer> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(INPUT), &case.bytes)?;
        let log = folder.path().join("log");

        let mut command = self.ptxas.command(folder.path(), case.gpu);
        command.args(options).stderr(File::create(&log)?);
        command.env("GLIBC_TUNABLES", FAST_HEAP);
        if case.linking == Linking::Relocatable {
            command.arg("--compile-only");
        }

        let seconds = PATIENCE_SECONDS + case.bytes.len() as u64 / BYTES_PER_SECOND;
        let mut ptxas = command.spawn()?;
        let Some(status) = ptxas.wait_timeout(Duration::from_secs(seconds))? else {
            ptxas.kill()?;
            ptxas.wait()?;
            return Ok(Answer::Nothing);
        };
        if status.success() {
            return Ok(Answer::Accepts);
        }
        let error = first_error(&String::from_utf8_lossy(&fs::read(log)?));
        Ok(error.map_or(Answer::Nothing, Answer::Refuses))
    }
}

/// A new toolchain may hash differently, which costs only the time to ask again.
fn digest(case: &Case) -> u64 {
    let mut hasher = DefaultHasher::new();
    case.bytes.hash(&mut hasher);
    case.gpu.to_string().hash(&mut hasher);
    case.linking.hash(&mut hasher);
    hasher.finish()
}

fn parse_row(row: &str) -> Option<(u64, Answer)> {
    let (digest, cells) = row.split_once('\t')?;
    let digest = u64::from_str_radix(digest, 16).ok()?;
    Some((digest, Answer::from_cells(cells)?))
}

/// The first error of a log, as `line 4: Unknown symbol 'L'`, or with no line if it has none.
fn first_error(log: &str) -> Option<String> {
    for entry in log.lines() {
        let error = entry.split_once("error   : ");
        let Some((place, message)) = error.or_else(|| entry.split_once("fatal   : ")) else {
            continue;
        };
        let message = message.trim();
        return Some(match place.split_once(", line ") {
            Some((_, line)) => format!("line {}: {message}", line.trim_end_matches([';', ' '])),
            None => message.to_owned(),
        });
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_error_keeps_its_line() {
        let log = "ptxas in.ptx, line 4; error   : Unknown symbol 'L'\n\
                   ptxas fatal   : Ptx assembly aborted due to errors\n";
        assert_eq!(first_error(log).unwrap(), "line 4: Unknown symbol 'L'");
    }

    #[test]
    fn an_error_may_have_no_line() {
        let log = "ptxas info    : 0 bytes gmem\nptxas fatal   : Unresolved extern function 'f'\n";
        assert_eq!(first_error(log).unwrap(), "Unresolved extern function 'f'");
    }

    #[test]
    fn every_answer_is_read_back_from_its_row() {
        let refusal = Answer::Refuses("line 1: no".to_owned());
        for answer in [Answer::Accepts, refusal, Answer::Nothing] {
            let row = format!("2a\t{}", answer.to_cells());
            assert_eq!(parse_row(&row), Some((42, answer)));
        }
    }
}
