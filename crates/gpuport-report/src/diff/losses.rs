//! What GPUs lost, in words.

use crate::text::code::kernel_name;
use crate::text::hardware::gpu_list;
use crate::text::lists::joined;
use crate::text::numbers::counted;
use gpuport::diff::{Loss, LostKernels};
use gpuport::{File, Gpu, member_path};
use indexmap::{IndexMap, IndexSet};

const LIBRARIES_SHOWN: usize = 3;
const KERNELS_SHOWN: usize = 2;

/// What one package lost. GPUs that lost the same share one.
#[derive(PartialEq, Eq, Hash)]
struct Paragraph {
    heading: String,
    libraries: Vec<String>,
}

pub(super) fn lost_in_words(losses: &[Loss<'_>]) -> Vec<String> {
    in_words(losses, |loss| {
        let name = &loss.name;
        match loss.status {
            [Some(old), Some(new)] if old == new => {
                format!("{name} is still {new}, but kernels no longer load")
            }
            [Some(old), Some(new)] => format!("{name} goes from {old} to {new}"),
            [None, Some(new)] => format!("{name} is new, and {new}"),
            [_, None] => format!("{name} is gone, and nothing takes its place"),
        }
    })
}

pub(super) fn narrowed_in_words(losses: &[Loss<'_>]) -> Vec<String> {
    in_words(losses, |loss| {
        format!("{} now builds these only for other GPUs", loss.name)
    })
}

fn in_words(losses: &[Loss<'_>], heading_of: impl Fn(&Loss<'_>) -> String) -> Vec<String> {
    let mut paragraphs: IndexMap<Paragraph, Vec<Gpu>> = IndexMap::new();
    for loss in losses {
        let paragraph = Paragraph {
            heading: heading_of(loss),
            libraries: libraries_in_words(&loss.libraries),
        };
        paragraphs.entry(paragraph).or_default().push(loss.gpu);
    }

    let mut lines = Vec::new();
    for (paragraph, gpus) in paragraphs {
        lines.push(format!("{}: {}", gpu_list(&gpus), paragraph.heading));
        lines.extend(paragraph.libraries.iter().map(|line| format!("  {line}")));
    }
    lines
}

fn libraries_in_words(libraries: &[LostKernels<'_>]) -> Vec<String> {
    let mut lines = Vec::new();
    for library in libraries.iter().take(LIBRARIES_SHOWN) {
        lines.push(if library.kernels.is_empty() {
            format!("modules in {}", short_path(library.file))
        } else {
            kernels_in_words(&library.kernels, library.file)
        });
    }
    if libraries.len() > LIBRARIES_SHOWN {
        let more = counted(libraries.len() - LIBRARIES_SHOWN, "more file");
        lines.push(format!("and {more}"));
    }
    lines
}

/// `40 kernels in k/_C.so, such as a(), b()`
pub(super) fn kernels_in_words(kernels: &[&str], file: &File) -> String {
    // Instances of one template look alike once their names are shortened.
    let first = kernels.iter().copied().take(KERNELS_SHOWN);
    let examples: IndexSet<String> = first.map(kernel_name).collect();
    let lead_in = if kernels.len() > examples.len() {
        ", such as"
    } else {
        ":"
    };
    format!(
        "{} in {}{lead_in} {}",
        counted(kernels.len(), "kernel"),
        short_path(file),
        joined(examples, ", ")
    )
}

/// The path within the archive or the folder that was named.
pub(super) fn short_path(file: &File) -> &str {
    match file.path_in_input() {
        "" => file.path(),
        path => member_path::within_archive(path),
    }
}
