//! Finds what ptxas refuses only once it compiles: 32-bit addresses, and what it crashes on.
//!
//! It names no line for those, so each question takes a run of its own, and few are asked.

use super::kinds::{Kind, REGISTERS};
use super::questions::Place;
use super::shape::Role;
use crate::ptx::form::is_state_space;
use crate::ptx::ptxas::{INPUT, Ptxas};
use anyhow::Result;
use std::collections::HashMap;
use std::fs::{self, File};
use std::thread;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(3);
/// What ptxas says when an operand that passed its checks trips it up later.
const LATE_ERRORS: [&str; 2] = ["Internal compiler error", "Arguments mismatch"];

/// What becomes of a kind that passes ptxas's checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Compiles,
    /// It makes this a module with 32-bit addresses.
    Narrow,
    /// ptxas crashed, or refused what it made of the instruction. It may do neither where the
    /// instruction is unused.
    Crashes,
}

impl Fate {
    /// What follows the name of a kind in the table.
    pub(super) fn mark(self) -> &'static str {
        match self {
            Self::Compiles => "",
            Self::Narrow => "!",
            Self::Crashes => "?",
        }
    }
}

/// What was found, by a description of the question that leaves out what does not matter.
#[derive(Default)]
pub(super) struct Addressing(HashMap<String, Fate>);

impl Addressing {
    /// `accepted` is all that passes ptxas's checks in this place.
    pub(super) fn fate(
        &mut self,
        ptxas: &Ptxas,
        place: Place<'_>,
        kind: Kind,
        accepted: &[Kind],
    ) -> Result<Fate> {
        // This passes for a predicate by mistake.
        if kind.name == "f16x2" && accepted.iter().any(|each| each.name == "pred") {
            return Ok(Fate::Crashes);
        }

        let words = place.baseline.mnemonic.split('.');
        let (about, asked) = match place.shape.parts[place.part].role {
            Role::Base if REGISTERS.contains(&kind) => {
                let names_memory = |word: &&str| is_state_space(word) || *word == "tensormap";
                let spaces: Vec<&str> = words.filter(names_memory).collect();
                let asked = bits_like(kind);
                if asked.name == "b64" && !spaces.iter().any(|space| space.starts_with("param")) {
                    return Ok(Fate::Compiles);
                }
                (format!("{} {spaces:?}", place.name), asked)
            }
            // Converting an address of 32 bits is enough, wherever it comes from.
            Role::Value if place.name.starts_with("cvta") && place.position == 0 => {
                (place.baseline.mnemonic.to_owned(), accepted[0])
            }
            Role::Value if place.name == "mov" && kind.name == "global" => {
                (place.baseline.mnemonic.to_owned(), kind)
            }
            _ => return Ok(Fate::Compiles),
        };

        let key = format!("{about} {} {}", place.position, asked.name);
        if let Some(&fate) = self.0.get(&key) {
            return Ok(fate);
        }
        let fate = compile(ptxas, place, asked)?;
        self.0.insert(key, fate);
        Ok(fate)
    }
}

/// The `.b32` register for a `.u32` one.
fn bits_like(register: Kind) -> Kind {
    let has_its_width = |other: &Kind| other.name[1..] == register.name[1..];
    REGISTERS
        .into_iter()
        .find(has_its_width)
        .unwrap_or(register)
}

fn compile(ptxas: &Ptxas, place: Place<'_>, kind: Kind) -> Result<Fate> {
    let question = place.with_kind(kind);
    let text = kind.setting().whole_module(&question.line, question.header);
    let folder = tempfile::tempdir()?;
    let log_path = folder.path().join("log");
    fs::write(folder.path().join(INPUT), text)?;
    let mut command = ptxas.command(folder.path(), question.header.target);
    let mut child = command.stderr(File::create(&log_path)?).spawn()?;

    // On a few of these lines it never ends, and takes ever more memory.
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if start.elapsed() > PATIENCE {
            child.kill()?;
        }
        thread::sleep(Duration::from_millis(5));
    };

    let log = fs::read_to_string(log_path)?;
    Ok(if status.success() {
        Fate::Compiles
    } else if log.contains("32-Bit") {
        Fate::Narrow
    } else if log.is_empty() || LATE_ERRORS.iter().any(|error| log.contains(error)) {
        Fate::Crashes
    } else {
        Fate::Compiles
    })
}
