//! Asks ptxas about thousands of lines in one run. It reports each line's errors by number.

use super::headers::Header;
use super::ptxas::{INPUT, Ptxas};
use anyhow::Result;
use indexmap::IndexSet;
use rayon::prelude::*;

/// The registers that candidates use as operands, on one line.
pub(super) const REGISTERS: &str =
    ".reg .pred p; .reg .b8 c; .reg .b16 h; .reg .b32 r; .reg .b64 d;";
/// Further operands. Old headers refuse some of these, so each has a line of its own.
const LATER_OPERANDS: [&str; 3] = [
    ".reg .b128 q;",
    "label: labels: .branchtargets label;",
    "prototype: .callprototype _ ();",
];
/// A line that is always wrong. It saves ptxas from generating code, and its error proves that
/// ptxas read that far.
pub(super) const SENTINEL: &str = "add.s32 r, r;";
/// What a texture or surface instruction can name in place of a handle in a register.
const REFERENCES: &str = ".global .texref texture; .global .surfref surface;";
const LINES_PER_RUN: usize = 20_000;

/// What stands around the lines in question.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    /// Declarations at module scope.
    pub(super) globals: &'static str,
    /// The head of the function that holds the lines.
    pub(super) head: &'static str,
    /// Its declarations, beside [`REGISTERS`].
    pub(super) locals: &'static str,
}

impl Setting {
    pub(super) const KERNEL: Self = Self {
        globals: "",
        head: ".entry kernel()",
        locals: "",
    };

    /// A module of this one line, with no sentinel, so that ptxas goes on to compile it.
    pub(super) fn whole_module(self, line: &str, header: Header) -> String {
        let text = Module::around(&[line], header, self).text;
        text.replace(SENTINEL, "")
    }
}

/// The declarations that a line needs, and none that an old header would refuse without cause.
pub(super) fn declarations_for(line: &str) -> String {
    let words: Vec<&str> = line.split([' ', ',', ';', '{', '}']).collect();
    let names = ["q", "labels", "prototype"];

    let mut text = REGISTERS.to_owned();
    for (name, declaration) in names.into_iter().zip(LATER_OPERANDS) {
        if words.contains(&name) {
            text += declaration;
        }
    }
    // A branch needs no list of labels, which old targets lack.
    if words.contains(&"label") {
        text += "label:";
    }
    text
}

/// A candidate that some header might allow.
pub(super) struct Plausible {
    pub(super) line: String,
    /// What ptxas says of it under the newest header; empty if it is allowed there.
    pub(super) errors: String,
}

/// Drops the candidates that are wrong whatever the header.
pub(super) fn plausible(ptxas: &Ptxas, candidates: IndexSet<String>) -> Result<Vec<Plausible>> {
    eprintln!("{} candidates", candidates.len());
    let newest = newest_header(ptxas)?;
    let lines: Vec<&str> = candidates.iter().map(String::as_str).collect();
    let all_errors = errors(ptxas, &lines, newest)?;

    let mut kept = Vec::new();
    for (line, errors) in candidates.into_iter().zip(all_errors) {
        if are_all_about_the_header(&errors) {
            kept.push(Plausible { line, errors });
        }
    }
    Ok(kept)
}

/// The header that allows the most.
pub(super) fn newest_header(ptxas: &Ptxas) -> Result<Header> {
    Ok(Header {
        target: "sm_107a".parse()?,
        version: ptxas.headers.newest_version(),
    })
}

/// Between them, these and the newest header allow every form.
const OTHER_HEADERS: [&str; 10] = [
    "sm_100a 9.5",
    "sm_103a 9.5",
    "sm_110a 9.5",
    "sm_120a 9.5",
    "sm_90a 9.5",
    "sm_75 6.4",
    "sm_70 6.0",
    "sm_60 6.0",
    "sm_20 2.0",
    "sm_13 1.3",
];

/// For each line, a header that allows it, if there is one.
pub(super) fn allowing_headers(ptxas: &Ptxas, lines: &[&str]) -> Result<Vec<Option<Header>>> {
    let mut headers = vec![newest_header(ptxas)?];
    for text in OTHER_HEADERS {
        headers.push(Header::parse(text)?);
    }

    let mut found = vec![None; lines.len()];
    let mut open: Vec<usize> = (0..lines.len()).collect();
    for header in headers {
        let asked: Vec<&str> = open.iter().map(|&index| lines[index]).collect();
        let mut still_open = Vec::new();
        for (index, errors) in open.into_iter().zip(errors(ptxas, &asked, header)?) {
            if errors.is_empty() {
                found[index] = Some(header);
            } else if are_all_about_the_header(&errors) {
                still_open.push(index);
            }
        }
        open = still_open;
    }
    Ok(found)
}

fn are_all_about_the_header(errors: &str) -> bool {
    const SIGNS: [&str; 6] = [
        "target",
        "version",
        "sm_",
        "aligned modifier",
        // PTX 1.x had `div.f32` and `mad.f32` with no rounding.
        "modifier required",
        // Both `Deprecated` and `deprecated`.
        "eprecated",
    ];
    let is_about_header = |error: &str| SIGNS.iter().any(|sign| error.contains(sign));
    !errors.contains("fatal") && errors.split("error ").skip(1).all(is_about_header)
}

/// The errors of each line, joined; empty where it is allowed.
///
/// A line that starts with a dot is put at module scope, and any other in a kernel.
pub(super) fn errors(ptxas: &Ptxas, lines: &[&str], header: Header) -> Result<Vec<String>> {
    errors_in(Setting::KERNEL, ptxas, lines, header)
}

/// Like [`errors`], among other declarations.
pub(super) fn errors_in(
    setting: Setting,
    ptxas: &Ptxas,
    lines: &[&str],
    header: Header,
) -> Result<Vec<String>> {
    let runs = lines.par_chunks(LINES_PER_RUN);
    let errors = runs.map(|lines| errors_of_run(setting, ptxas, lines, header));
    Ok(errors.collect::<Result<Vec<_>>>()?.concat())
}

fn errors_of_run(
    setting: Setting,
    ptxas: &Ptxas,
    lines: &[&str],
    header: Header,
) -> Result<Vec<String>> {
    let module = Module::around(lines, header, setting);
    let log = ptxas.assemble(&module.text, header.target, &[])?.log;
    let mut answers = module.read_log(&log, lines.len())?;
    if answers.is_complete {
        return Ok(answers.errors);
    }

    // ptxas stopped early, and the lines after the culprit have no answer yet.
    if lines.len() == 1 {
        return Ok(vec![format!("fatal: {log}")]);
    }
    let is_in_order = !lines.iter().copied().any(is_at_module_scope);
    let (mut errors, unanswered) = match answers.first_fatal {
        Some(culprit) if is_in_order && culprit + 1 < lines.len() => {
            answers.errors.truncate(culprit + 1);
            (answers.errors, &lines[culprit + 1..])
        }
        // A few lines make it crash without a word, and only halving finds those.
        _ => {
            let (first_half, second_half) = lines.split_at(lines.len() / 2);
            (
                errors_of_run(setting, ptxas, first_half, header)?,
                second_half,
            )
        }
    };
    errors.extend(errors_of_run(setting, ptxas, unanswered, header)?);
    Ok(errors)
}

fn is_at_module_scope(line: &str) -> bool {
    line.starts_with('.')
}

/// A module that holds the lines in question.
#[derive(Default)]
struct Module {
    text: String,
    /// For each line of the text, which of the lines in question it is, if any.
    questions: Vec<Option<usize>>,
    /// From 1, as ptxas counts.
    sentinel_line: usize,
}

/// What one run said.
struct Answers {
    /// For each line in question.
    errors: Vec<String>,
    /// Whether ptxas reached the sentinel.
    is_complete: bool,
    first_fatal: Option<usize>,
}

impl Module {
    fn around(lines: &[&str], header: Header, setting: Setting) -> Self {
        let mut module = Self::default();
        module.add(&format!(".version {}", header.version), None);
        module.add(&format!(".target {}", header.target), None);
        // This directive may not come twice, so the header's own stands in for the question.
        let is_address_size = |line: &&str| line.starts_with(".address_size");
        module.add(".address_size 64", lines.iter().rposition(is_address_size));
        module.add(REFERENCES, None);
        module.add(".func function() { ret; }", None);
        module.add(setting.globals, None);

        for (index, line) in lines.iter().enumerate() {
            if is_at_module_scope(line) && !is_address_size(line) {
                module.add(line, Some(index));
            }
        }

        module.add(&format!("{} {{ {REGISTERS}", setting.head), None);
        module.add(setting.locals, None);
        for line in LATER_OPERANDS {
            module.add(line, None);
        }
        for (index, line) in lines.iter().enumerate() {
            if !is_at_module_scope(line) {
                module.add(line, Some(index));
            }
        }
        module.add(SENTINEL, None);
        module.sentinel_line = module.questions.len();
        module.add("}", None);
        module
    }

    fn add(&mut self, line: &str, question: Option<usize>) {
        self.text.push_str(line);
        self.text.push('\n');
        self.questions.push(question);
    }

    /// Sorts messages such as `ptxas in.ptx, line 9; error   : …` by the lines in question.
    fn read_log(&self, log: &str, question_count: usize) -> Result<Answers> {
        let mut answers = Answers {
            errors: vec![String::new(); question_count],
            is_complete: false,
            first_fatal: None,
        };

        let prefix = format!("ptxas {INPUT}, line ");
        for entry in log.lines().filter_map(|entry| entry.strip_prefix(&prefix)) {
            let Some((number, message)) = entry.split_once("; ") else {
                continue;
            };
            let number: usize = number.parse()?;
            answers.is_complete |= number == self.sentinel_line;
            let Some(&Some(question)) = self.questions.get(number - 1) else {
                continue;
            };

            // Advice is given by line too, and is no refusal.
            let is_fatal = message.starts_with("fatal");
            if is_fatal || message.starts_with("error") {
                answers.errors[question].push_str(message);
            }
            if is_fatal {
                answers.first_fatal.get_or_insert(question);
            }
        }
        Ok(answers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: [&str; 3] = ["exit;", ".global .b8 a;", ".address_size 64"];

    fn module() -> Module {
        Module::around(&LINES, Header::parse("sm_80 7.0").unwrap(), Setting::KERNEL)
    }

    /// What ptxas would print about this line of the module.
    fn entry(line: &str, message: &str) -> String {
        let index = module().text.lines().position(|each| each == line).unwrap();
        format!("ptxas in.ptx, line {}; {message}\n", index + 1)
    }

    #[test]
    fn errors_go_to_their_lines_and_advice_is_dropped() {
        let log = [
            entry(".address_size 64", "error : a"),
            entry(".global .b8 a;", "info : b"),
            entry("exit;", "error : c"),
            entry(SENTINEL, "error : d"),
        ];
        let answers = module().read_log(&log.concat(), LINES.len()).unwrap();
        assert_eq!(answers.errors, ["error : c", "", "error : a"]);
        assert!(answers.is_complete);
    }

    #[test]
    fn a_run_that_misses_the_sentinel_is_incomplete() {
        let log = entry(".global .b8 a;", "fatal : a");
        let answers = module().read_log(&log, LINES.len()).unwrap();
        assert!(!answers.is_complete);
        assert_eq!(answers.first_fatal, Some(1));
    }

    #[test]
    fn only_errors_about_the_header_leave_a_candidate_plausible() {
        let about_header = "error   : Feature 'x' requires .target sm_90a";
        assert!(are_all_about_the_header(""));
        assert!(are_all_about_the_header(about_header));
        assert!(!are_all_about_the_header(&format!(
            "{about_header}error   : Arguments mismatch"
        )));
        assert!(!are_all_about_the_header(
            "fatal   : Parsing error near 'target'"
        ));
    }
}
