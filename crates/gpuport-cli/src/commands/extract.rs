//! `gpuport extract`

use crate::args::Options;
use crate::commands::list::FilterArguments;
use crate::inputs::{self, Inputs, Paths};
use crate::json::PathError;
use crate::output::{Report, Status, note};
use crate::text::{bytes, counted, plain};
use gpuport::extract::{Extracted, Extractor};
use schemars::JsonSchema;
use serde::Serialize;
use std::io::{self, Write};
use std::path::PathBuf;

const FAILURES_SHOWN: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// The folder to write into
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Overwrite files that are there
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    filter: FilterArguments,
}

pub(crate) struct Extraction {
    inputs: Inputs,
    folder: PathBuf,
    images: Vec<Extracted>,
    left_out: usize,
}

pub(crate) fn run(arguments: &Arguments, options: &Options) -> Result<Extraction, String> {
    let (folder, filter) = (arguments.output.clone(), arguments.filter.filter());
    let extractor = Extractor::new(&folder, filter.clone())
        .map_err(|error| format!("{}: {error}", folder.display()))?;
    let (extractor, mut images) = (extractor.with_overwrite(arguments.force), Vec::new());
    let mut inputs = Inputs::read_with(
        &arguments.paths.paths,
        inputs::reader(options),
        |reader, origin| {
            let (statement, written) = extractor.extract(reader, origin)?;
            images.extend(written);
            Ok(statement)
        },
    );
    let left_out = inputs
        .statement
        .images()
        .filter(|image| filter.takes(image))
        .count()
        .saturating_sub(images.len());
    if left_out > 0 {
        note(
            "note",
            &format!(
                "{} left out as obfuscated or unreadable",
                counted(left_out, "image")
            ),
        );
    }
    for (index, (image, error)) in images
        .iter()
        .filter_map(|image| Some((image, image.result.as_ref().err()?)))
        .enumerate()
    {
        if index < FAILURES_SHOWN {
            note("error", &format!("{}: {error}", image.output.display()));
        }
        inputs.errors.push(PathError {
            path: Some(image.output.to_string_lossy().into()),
            message: error.to_string(),
        });
    }
    Ok(Extraction {
        inputs,
        folder,
        images,
        left_out,
    })
}

impl Extraction {
    fn written(&self) -> impl Iterator<Item = (&Extracted, u64)> {
        self.images
            .iter()
            .filter_map(|image| Some((image, *image.result.as_ref().ok()?)))
    }
}

impl Report for Extraction {
    fn status(&self) -> Status {
        self.inputs.status()
    }

    fn errors(&self) -> &[PathError] {
        &self.inputs.errors
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (count, size) = (
            counted(self.written().count(), "image"),
            bytes(self.written().map(|(_, size)| size).sum()),
        );
        writeln!(
            out,
            "wrote {count}, {size}, to {}",
            plain(&self.folder.to_string_lossy())
        )
    }

    fn json(&self) -> impl Serialize {
        let written = self.written().map(|(each, size)| Written {
            path: &each.path,
            offset: each.offset,
            image: each.image,
            output: each.output.to_string_lossy().into(),
            size,
        });
        Extract {
            written: written.collect(),
            left_out: self.left_out,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Extract<'a> {
    written: Vec<Written<'a>>,
    /// Images that the filters take, and that are obfuscated or unreadable.
    left_out: usize,
}

#[derive(Serialize, JsonSchema)]
struct Written<'a> {
    path: &'a str,
    offset: u64,
    image: usize,
    output: String,
    size: u64,
}
