//! `gpuport size`

use crate::args::Options;
use crate::inputs::{self, Inputs, Paths};
use crate::json::{PathError, strings};
use crate::output::{Report, Status};
use crate::text::{bytes, counted, gpu_list, kernel_name, plain, table};
use gpuport::size::{self, Cost, Row};
use schemars::JsonSchema;
use serde::Serialize;
use std::io::{self, Write};

const BAR_WIDTH: u128 = 20;
/// Each cost is a judgement of the whole input on every GPU.
const MAX_COSTS: usize = 100;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// What a row is
    #[arg(long, value_enum, default_value_t = By::Target)]
    by: By,
    /// How many rows to print; JSON has them all
    #[arg(long, value_name = "N", default_value_t = 40)]
    top: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum By {
    Target,
    Kernel,
    File,
}

pub(crate) struct Sizes {
    inputs: Inputs,
    rows: Vec<Row>,
    /// For each row, when they are targets.
    costs: Vec<Cost>,
    by: By,
    top: usize,
}

pub(crate) fn run(arguments: &Arguments, options: &Options) -> Sizes {
    let inputs = Inputs::read(
        &arguments.paths.paths,
        inputs::reader(options).with_kernels(arguments.by == By::Kernel),
    );
    let statement = &inputs.statement;
    let (rows, support) = match arguments.by {
        By::Target => (size::by_target(statement), statement.support()),
        By::Kernel => (size::by_kernel(statement), Vec::new()),
        By::File => (size::by_file(statement), Vec::new()),
    };
    let costed = rows
        .iter()
        .take(if support.is_empty() { 0 } else { MAX_COSTS });
    let costs = costed
        .map(|row| size::cost_of_dropping(statement, &support, &row.name))
        .collect();
    Sizes {
        inputs,
        rows,
        costs,
        by: arguments.by,
        top: arguments.top,
    }
}

fn cost_in_words(cost: &Cost) -> String {
    let parts = [("loses", &cost.lost), ("needs JIT on", &cost.turned_jit)]
        .into_iter()
        .filter(|(_, gpus)| !gpus.is_empty());
    let words: Vec<_> = parts
        .map(|(verb, gpus)| format!("{verb} {}", gpu_list(gpus)))
        .collect();
    if words.is_empty() {
        "loses no known GPU".into()
    } else {
        words.join("; ")
    }
}

impl Report for Sizes {
    fn status(&self) -> Status {
        self.inputs.status()
    }

    fn errors(&self) -> &[PathError] {
        &self.inputs.errors
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(largest) = self.rows.first() else {
            return if self.inputs.is_unread() {
                Ok(())
            } else {
                writeln!(out, "no GPU code")
            };
        };
        let sum = |rows: &[Row], field: fn(&Row) -> u64| {
            rows.iter().map(field).fold(0, u64::saturating_add)
        };
        let total = sum(&self.rows, |row| row.stored_size);
        let cells = |rows: &[Row], bar: u128, name: String| {
            let stored = sum(rows, |row| row.stored_size);
            let share = format!("{:.1}%", stored as f64 * 100.0 / total.max(1) as f64);
            vec![
                bytes(stored),
                bytes(sum(rows, |row| row.size)),
                share,
                "█".repeat(bar as usize),
                name,
            ]
        };
        let (shown, rest) = self.rows.split_at(self.top.min(self.rows.len()));
        let mut lines = Vec::new();
        for (index, row) in shown.iter().enumerate() {
            let bar = (u128::from(row.stored_size) * BAR_WIDTH)
                .div_ceil(largest.stored_size.max(1).into());
            let name = if self.by == By::Kernel {
                kernel_name(&row.name)
            } else {
                plain(&row.name).into()
            };
            lines.push(
                cells(std::slice::from_ref(row), bar, name)
                    .into_iter()
                    .chain(self.costs.get(index).map(cost_in_words))
                    .collect(),
            );
        }
        lines.extend((!rest.is_empty()).then(|| cells(rest, 0, counted(rest.len(), "more row"))));
        lines.push(cells(&self.rows, 0, "all GPU code".into()));
        table(
            out,
            "",
            &[
                ">Stored",
                ">Decoded",
                ">Share",
                "",
                "",
                if self.costs.is_empty() {
                    ""
                } else {
                    "Dropping it"
                },
            ],
            &lines,
        )
    }

    fn json(&self) -> impl Serialize {
        let rows = self.rows.iter().enumerate().map(|(index, row)| SizeRow {
            name: &row.name,
            stored_size: row.stored_size,
            size: row.size,
            dropping: self.costs.get(index).map(|cost| Dropping {
                lost: strings(&cost.lost),
                turned_jit: strings(&cost.turned_jit),
            }),
        });
        Size {
            rows: rows.collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Size<'a> {
    rows: Vec<SizeRow<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct SizeRow<'a> {
    name: &'a str,
    stored_size: u64,
    size: u64,
    /// By target: what it would cost to save these bytes.
    dropping: Option<Dropping>,
}

#[derive(Serialize, JsonSchema)]
struct Dropping {
    lost: Vec<String>,
    turned_jit: Vec<String>,
}
