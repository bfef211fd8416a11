//! The program's descriptions of itself: shell completions, the manual page and the JSON Schema.

use crate::args::Cli;
use crate::commands::{check, diff, extract, gate, gpus, inspect, list, ptx, size};
use crate::json::Document;
use crate::output::{Status, finish, to_stdout};
use clap::CommandFactory;
use schemars::generate::SchemaSettings;

#[derive(clap::Subcommand)]
pub(crate) enum Topic {
    /// Completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// The manual page, in roff
    Man,
    /// The JSON Schema of `--json`, with a definition for each command
    Schema,
}

pub(crate) fn run(topic: &Topic) -> Status {
    let written = to_stdout(|out| match topic {
        Topic::Completions { shell } => {
            // The generator panics when a write fails, as it does on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "gpuport", &mut script);
            out.write_all(&script)
        }
        Topic::Man => {
            clap_mangen::Man::new(Cli::command()).render(out)?;
            let mut program = Cli::command();
            program.build();
            program
                .get_subcommands()
                .filter(|command| command.get_name() != "help")
                .try_for_each(|command| {
                    let mut options = Vec::new();
                    clap_mangen::Man::new(command.clone()).render_options_section(&mut options)?;
                    let options = String::from_utf8_lossy(&options)
                        .replace(".SH OPTIONS\n", "")
                        .replace(".SH ", ".SS ");
                    write!(
                        out,
                        ".SH \"GPUPORT {}\"\n{options}",
                        command.get_name().to_uppercase()
                    )
                })
        }
        Topic::Schema => writeln!(out, "{:#}", schema()),
    });
    finish(written, Status::Success)
}

fn schema() -> serde_json::Value {
    let mut generator = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator();
    macro_rules! documents {
        ($($name:literal: $body:ty),*) => { [$(($name, <Document<'_, $body> as schemars::JsonSchema>::json_schema(&mut generator))),*] };
    }
    let commands = documents!(
        "inspect": inspect::json::Inspect<'_>, "check": check::json::Check<'_>, "list": list::List<'_>, "ptx": ptx::Ptx<'_>,
        "gate": gate::GateResult<'_>, "diff": diff::Difference<'_>, "size": size::Size<'_>, "extract": extract::Extract<'_>,
        "gpus": gpus::Catalog, "usage-error": ()
    );
    let references: Vec<_> = commands
        .iter()
        .map(|(name, _)| serde_json::json!({ "$ref": format!("#/$defs/{name}") }))
        .collect();
    let mut definitions = generator.take_definitions(true);
    definitions.extend(commands.map(|(name, schema)| (name.into(), schema.into())));
    serde_json::json!({ "$schema": "https://json-schema.org/draft/2020-12/schema", "title": "gpuport", "anyOf": references, "$defs": definitions })
}
