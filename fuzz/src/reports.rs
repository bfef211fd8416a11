//! Writes every report of a statement, as the program's commands do.

use gpuport::environments::{Environments, Selection};
use gpuport::filter::Filter;
use gpuport::gate::Gate;
use gpuport::{Catalog, Device, Policy, Statement};
use gpuport_report::{
    CheckReport, Colour, DiffReport, GateReport, Inputs, InspectReport, ListReport, Report, SizeBy,
    SizeReport,
};
use std::io;
use std::sync::LazyLock;

/// How many commands [`write`] chooses from.
pub const COMMANDS: usize = 8;

static ENVIRONMENTS: LazyLock<Environments> = LazyLock::new(|| {
    let mut selection = Selection::default();
    for gpu in ["v100", "h100", "gfx90a"] {
        selection.gpus.push(gpu.parse().unwrap());
    }
    selection.devices.push(profile());
    selection.environments().unwrap()
});

/// What a command prints.
#[derive(Default)]
pub struct Output {
    /// Its notes and its text, and any Markdown.
    pub text: String,
    pub json: String,
    pub html: String,
}

impl Output {
    fn of(report: &dyn Report) -> Self {
        let mut text = written(|out| report.write_text(out, Colour::Off));
        for note in report.notes() {
            text += &format!("{note}\n");
        }
        Self {
            text,
            json: written(|out| report.write_json(out)),
            html: String::new(),
        }
    }
}

/// Runs one command. Any number will do for `choice`.
pub fn write(statement: Statement, choice: usize) -> Output {
    let inputs = Inputs::from(statement);
    let catalog = Catalog::builtin();
    let size = |by| Output::of(&SizeReport::new(&inputs, by, catalog));
    match choice % COMMANDS {
        0 => inspect(&inputs),
        1 => Output::of(&CheckReport::new(&inputs, &ENVIRONMENTS).with_stubs()),
        2 => Output::of(&ListReport::new(&inputs, &Filter::default())),
        3 => gate(&inputs),
        4 => diff(&inputs, &inputs),
        5 => size(SizeBy::Target),
        6 => size(SizeBy::Kernel),
        _ => size(SizeBy::File),
    }
}

pub fn diff(old: &Inputs, new: &Inputs) -> Output {
    Output::of(&DiffReport::new(
        old,
        new,
        &Policy::new(),
        Catalog::builtin(),
    ))
}

fn inspect(inputs: &Inputs) -> Output {
    let report = InspectReport::new(inputs, Catalog::builtin(), &[]);
    let mut output = Output::of(&report);
    output.text += &written(|out| report.write_markdown(out));
    output.html = written(|out| report.write_html(out));
    output
}

fn gate(inputs: &Inputs) -> Output {
    let mut gate = Gate::default();
    gate.arch = "80;90+PTX;gfx942".parse().unwrap();
    gate.profiles.push(profile());
    Output::of(&GateReport::new(inputs, &gate))
}

fn profile() -> Device {
    Device::profile("roadmap-2022").unwrap()
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Asserts that nothing from the input can steer a terminal, a CI runner or a browser.
pub fn assert_is_plain(output: &Output) {
    const DIRECTION_MARKS: [char; 5] = ['\u{61c}', '\u{200e}', '\u{200f}', '\u{202e}', '\u{2066}'];
    let is_control = |each: char| each.is_control() && each != '\n';

    for printed in [&output.text, &output.json] {
        assert!(!printed.contains(is_control), "{printed:?}");
        assert!(!printed.contains(DIRECTION_MARKS), "{printed:?}");
        for command in ["##[", "##vso[", "##teamcity["] {
            assert!(!printed.contains(command), "{printed}");
        }
    }
    for line in output.text.lines() {
        assert!(!line.trim_start().starts_with("::"), "{line}");
    }
    assert!(!output.html.contains("<img"));
    output.json.parse::<serde_json::Value>().unwrap();
}
