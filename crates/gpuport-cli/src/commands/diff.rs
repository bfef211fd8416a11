//! `gpuport diff`

use crate::args::Options;
use crate::commands::inspect::{json, rows::result_in_words};
use crate::inputs::{self, Inputs};
use crate::json::{PathError, string, strings};
use crate::output::{Report, Status};
use crate::text::{
    BAD, DIM, DOUBT, GOOD, bytes, counted, gpu_list, joined, kernel_name, paint, plain, some_of,
    table,
};
use gpuport::catalog::first_driver_for_ptx;
use gpuport::diff::{Diff, FilePair};
use gpuport::{File, Gpu, Route, Support};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The earlier build
    old: PathBuf,
    /// The later build
    new: PathBuf,
}

pub(crate) fn run(arguments: &Arguments, options: &Options) -> Status {
    let read = |path: &PathBuf| {
        Inputs::read(
            std::slice::from_ref(path),
            inputs::reader(options).with_kernels(true),
        )
    };
    let (old, new) = (read(&arguments.old), read(&arguments.new));
    let errors: Vec<_> = old.errors.into_iter().chain(new.errors).collect();
    let (old, new) = (&old.statement, &new.statement);
    let diff = if errors.is_empty() {
        Diff::between(old, new)
    } else {
        Diff::default()
    };
    let is_in_doubt =
        old.has_gaps() || new.has_gaps() || !diff.in_doubt.is_empty() || diff.files.is_empty();
    Compared {
        diff,
        errors,
        is_in_doubt,
    }
    .print(options)
}

struct Compared<'a> {
    diff: Diff<'a>,
    errors: Vec<PathError>,
    is_in_doubt: bool,
}

/// One line for each distinct change, with its GPUs.
fn changes(
    pairs: &[[Support; 2]],
    describe: impl Fn(&[Support; 2]) -> (String, String),
) -> impl Iterator<Item = Vec<String>> {
    let mut groups: IndexMap<_, Vec<Gpu>> = IndexMap::new();
    pairs
        .iter()
        .for_each(|pair| groups.entry(describe(pair)).or_default().push(pair[0].gpu));
    groups
        .into_iter()
        .map(|((label, change), gpus)| vec![label, format!("{change}: {}", gpu_list(&gpus))])
}

fn file_lines(pair: &FilePair<'_>) -> Vec<Vec<String>> {
    let name = |file: Option<&File>| {
        plain(
            file.map_or("", File::path)
                .rsplit("!/")
                .next()
                .unwrap_or_default(),
        )
        .into_owned()
    };
    if pair.old.is_none() || pair.new.is_none() {
        return vec![vec![
            if pair.old.is_none() {
                "file added"
            } else {
                "file removed"
            }
            .into(),
            name(pair.old.or(pair.new)),
        ]];
    }
    let kinds = [
        ("kernels added", &pair.kernels_added),
        ("kernels removed", &pair.kernels_removed),
    ];
    let line = |(label, names): (&str, &Vec<&str>)| {
        let examples = some_of(names.iter().take(2).map(|name| kernel_name(name)), 2);
        vec![
            label.into(),
            format!(
                "{} in {}, such as {examples}",
                counted(names.len(), "kernel"),
                name(pair.new)
            ),
        ]
    };
    kinds
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(line)
        .collect()
}

impl Compared<'_> {
    fn lines(&self) -> Vec<Vec<String>> {
        let diff = &self.diff;
        let lists = [
            (BAD, "lost", &diff.lost),
            (DOUBT, "now unknown", &diff.in_doubt),
            (GOOD, "gained", &diff.gained),
        ];
        let lists = lists.into_iter().filter(|(.., gpus)| !gpus.is_empty());
        let mut lines: Vec<_> = lists
            .map(|(style, label, gpus)| vec![paint(style, label), gpu_list(gpus)])
            .collect();
        lines.extend(changes(&diff.routes, |[old, new]| {
            let label = if new.route == Some(Route::Native) {
                paint(GOOD, "now native")
            } else {
                paint(DOUBT, "now JIT")
            };
            (
                label,
                format!("{} to {}", result_in_words(old), result_in_words(new)),
            )
        }));
        lines.extend(changes(&diff.floors, |[old, new]| {
            let label = if new.min_driver > old.min_driver {
                paint(DOUBT, "driver raised")
            } else {
                paint(GOOD, "driver lowered")
            };
            (
                label,
                format!(
                    "{} to {}",
                    joined(old.min_driver, ""),
                    joined(new.min_driver, "")
                ),
            )
        }));
        let or_none = |value: Option<String>| value.unwrap_or_else(|| "none".into());
        if diff.ptx[0] != diff.ptx[1] {
            let ([old, new], drivers) = (
                diff.ptx.map(|it| or_none(string(it))),
                diff.ptx.map(|it| it.and_then(first_driver_for_ptx)),
            );
            let effect = drivers[0].zip(drivers[1]).map(|(old, new)| {
                format!(": where it is compiled, the oldest driver goes from {old} to {new}")
            });
            lines.push(vec![
                "PTX version".into(),
                format!("{old} to {new}{}", effect.unwrap_or_default()),
            ]);
        }
        lines.extend((diff.vulkan[0] != diff.vulkan[1]).then(|| {
            vec![
                "Vulkan".into(),
                diff.vulkan.map(|it| or_none(string(it))).join(" to "),
            ]
        }));
        lines.extend((!diff.needs_added.is_empty()).then(|| {
            vec![
                paint(DOUBT, "now needs"),
                plain(&some_of(&diff.needs_added, 8)).into(),
            ]
        }));
        lines.extend(diff.files.iter().flat_map(file_lines));
        lines
    }
}

impl Report for Compared<'_> {
    fn status(&self) -> Status {
        match (self.diff.lost.is_empty(), self.is_in_doubt) {
            (false, _) => Status::Failure,
            (true, true) => Status::Unknown,
            (true, false) => Status::Success,
        }
    }

    fn errors(&self) -> &[PathError] {
        &self.errors
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.lines() {
            _ if !self.errors.is_empty() => return Ok(()),
            _ if self.diff.files.is_empty() => return writeln!(out, "no GPU code in either"),
            lines if lines.is_empty() => writeln!(out, "no change in GPUs, drivers or kernels")?,
            lines => table(out, "", &["", ""], &lines)?,
        }
        let changed = self
            .diff
            .sizes
            .iter()
            .filter(|(_, [old, new])| old != new)
            .map(|(name, [old, new])| {
                let size = |size: u64| {
                    if size == 0 {
                        paint(DIM, "none")
                    } else {
                        bytes(size)
                    }
                };
                vec![
                    name.clone(),
                    size(*old),
                    size(*new),
                    format!(
                        "{}{}",
                        if new > old { "+" } else { "-" },
                        bytes(new.abs_diff(*old))
                    ),
                ]
            });
        match changed.collect::<Vec<_>>() {
            rows if rows.is_empty() => Ok(()),
            rows => writeln!(out)
                .and_then(|()| table(out, "", &["Target", ">Old", ">New", ">Change"], &rows)),
        }
    }

    fn json(&self) -> impl Serialize {
        let diff = &self.diff;
        let changes = |pairs: &[[Support; 2]]| {
            pairs
                .iter()
                .map(|pair| Change::of(pair.each_ref().map(json::Support::from)))
                .collect()
        };
        let files = diff.files.iter().map(|pair| DiffFile {
            old: pair.old.map(File::path),
            new: pair.new.map(File::path),
            kernels_added: &pair.kernels_added,
            kernels_removed: &pair.kernels_removed,
        });
        Difference {
            gained: strings(&diff.gained),
            lost: strings(&diff.lost),
            in_doubt: strings(&diff.in_doubt),
            routes: changes(&diff.routes),
            floors: changes(&diff.floors),
            ptx_version: Change::of(diff.ptx.map(string)),
            ptx_driver: Change::of(
                diff.ptx
                    .map(|version| string(version.and_then(first_driver_for_ptx))),
            ),
            min_vulkan: Change::of(diff.vulkan.map(string)),
            needs_added: &diff.needs_added,
            sizes: diff
                .sizes
                .iter()
                .map(|(name, sizes)| SizeChange {
                    name,
                    stored_size: Change::of(*sizes),
                })
                .collect(),
            files: files.collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Difference<'a> {
    gained: Vec<String>,
    lost: Vec<String>,
    /// GPUs that loaded it, and for which that is no longer known.
    in_doubt: Vec<String>,
    routes: Vec<Change<json::Support>>,
    floors: Vec<Change<json::Support>>,
    ptx_version: Change<Option<String>>,
    /// The oldest driver that compiles that PTX.
    ptx_driver: Change<Option<String>>,
    min_vulkan: Change<Option<String>>,
    needs_added: &'a [String],
    sizes: Vec<SizeChange<'a>>,
    files: Vec<DiffFile<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Change<T> {
    old: T,
    new: T,
}

impl<T> Change<T> {
    fn of([old, new]: [T; 2]) -> Self {
        Self { old, new }
    }
}

#[derive(Serialize, JsonSchema)]
struct SizeChange<'a> {
    name: &'a str,
    stored_size: Change<u64>,
}

#[derive(Serialize, JsonSchema)]
struct DiffFile<'a> {
    old: Option<&'a str>,
    new: Option<&'a str>,
    kernels_added: &'a [&'a str],
    kernels_removed: &'a [&'a str],
}
