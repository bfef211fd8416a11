//! Pieces of text for people: colour, numbers, names and tables.

use anstyle::{AnsiColor, Style};
use gpuport::{Image, Module, Outcome, Requirement};
use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
pub(crate) const DOUBT: Style = AnsiColor::Yellow.on_default();

/// What no verdict covers. It is said once in each output.
pub(crate) const CAVEAT: &str = "Loading is not working: launch limits, memory, run-time compilation and host code are not judged.";

static COLOUR: AtomicBool = AtomicBool::new(false);

pub(crate) fn set_colour(is_on: bool) {
    COLOUR.store(is_on, Relaxed);
}

pub(crate) fn paint(style: Style, text: impl Display) -> String {
    if COLOUR.load(Relaxed) {
        format!("{style}{text}{style:#}")
    } else {
        text.to_string()
    }
}

pub(crate) fn style_of(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Loads => GOOD,
        Outcome::Fails | Outcome::Partial => BAD,
        _ => DOUBT,
    }
}

/// Text from an input, made inert: it cannot steer a terminal, reorder a line, or be a CI runner's command.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_command = text.trim_start().starts_with("::");
    if !is_command && !text.contains("##") && !text.contains(is_active) {
        return text.into();
    }
    let escaped: String = text
        .chars()
        .map(|c| {
            if is_active(c) {
                c.escape_default().collect()
            } else {
                c.to_string()
            }
        })
        .collect();
    let escaped = escaped
        .replace("##[", "#\\#[")
        .replace("##vso[", "#\\#vso[");
    (if is_command {
        escaped.replacen("::", "\\::", 1)
    } else {
        escaped
    })
    .into()
}

pub(crate) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((at, _)) => format!("{}…", plain(&text[..at])),
        None => plain(text).into(),
    }
}

pub(crate) fn kernel_name(mangled: &str) -> String {
    shortened(&gpuport::demangle(mangled), 100)
}

/// `module at 0x2638 in .nv_fatbin, with kernel kb(int*)`
pub(crate) fn module_in_words(module: &Module) -> String {
    let name = module
        .name()
        .map(|name| format!(" {}", shortened(name, 80)))
        .unwrap_or_default();
    let section = module
        .section()
        .map(|section| format!(" in {}", plain(section)))
        .unwrap_or_default();
    let kernel = module
        .example_kernel()
        .map(|name| format!(", with kernel {}", kernel_name(name)))
        .unwrap_or_default();
    format!("module{name} at {:#x}{section}{kernel}", module.offset())
}

/// A PTX or SPIR-V version, a cubin's toolkit, or a code object's version.
pub(crate) fn version_of(image: &Image) -> Option<String> {
    match image.requirement() {
        Requirement::Cubin(cubin) => cubin.toolkit.map(|toolkit| toolkit.to_string()),
        Requirement::Ptx(ptx) => Some(ptx.version.to_string()),
        Requirement::Spirv(module) => Some(module.version.to_string()),
        Requirement::AmdCodeObject(code) => Some(code.version.to_string()),
        _ => None,
    }
}

pub(crate) fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

pub(crate) fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(&count),
        if count == N::from(1) { "" } else { "s" }
    )
}

pub(crate) fn bytes(size: u64) -> String {
    let power = (size.max(1).ilog10() / 3).min(4);
    let unit = ["B", "kB", "MB", "GB", "TB"][power as usize];
    format!(
        "{:.*} {unit}",
        usize::from(power > 0),
        size as f64 / 1000_f64.powi(power as i32)
    )
}

pub(crate) fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(separator)
}

/// The first few items, and how many more there are.
pub(crate) fn some_of<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = joined(items.by_ref().take(most), ", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {} more", grouped(more)),
    }
}

/// Columns are as wide as their widest cell. A heading that starts with `>` aligns its column to the right.
pub(crate) fn table(
    out: &mut dyn Write,
    indent: &str,
    headings: &[&str],
    rows: &[Vec<String>],
) -> io::Result<()> {
    let width = |cell: &str| {
        anstream::adapter::strip_str(cell)
            .map(|part| part.chars().count())
            .sum::<usize>()
    };
    let head: Vec<_> = headings
        .iter()
        .map(|heading| paint(DIM, heading.trim_start_matches('>')))
        .collect();
    let all = || {
        [&head]
            .into_iter()
            .filter(|_| headings.iter().any(|heading| heading.len() > 1))
            .chain(rows)
    };
    let widest = |column: usize| {
        all()
            .filter_map(|row| row.get(column))
            .map(|cell| width(cell))
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<_> = (0..headings.len()).map(widest).collect();
    for row in all() {
        let mut line = indent.to_owned();
        for ((cell, &full), heading) in row.iter().zip(&widths).zip(headings) {
            let padding = " ".repeat(full - width(cell));
            line.extend(if heading.starts_with('>') {
                [&padding, cell, "  "]
            } else {
                [cell, &padding, "  "]
            });
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// `525.60.13 to 580` or `ROCm 6.3+`: from `first` to the last driver that supports the GPU.
pub(crate) fn driver_range(gpu: gpuport::Gpu, first: gpuport::Driver) -> String {
    let last = gpu
        .last_driver()
        .map_or_else(|| "+".into(), |last| format!(" to {last}"));
    format!(
        "{}{first}{last}",
        if first.rocm().is_some() { "ROCm " } else { "" }
    )
}

/// `Hopper (sm_90), Blackwell (sm_100, sm_120)`
pub(crate) fn gpu_list(gpus: &[gpuport::Gpu]) -> String {
    let mut generations: indexmap::IndexMap<_, Vec<_>> = indexmap::IndexMap::new();
    gpus.iter().for_each(|gpu| {
        generations
            .entry(gpu.generation().unwrap_or_default())
            .or_default()
            .push(gpu)
    });
    joined(
        generations
            .into_iter()
            .map(|(generation, gpus)| format!("{generation} ({})", joined(gpus, ", "))),
        ", ",
    )
}

/// A message with the line that it is about, and a mark under the first character of `after`.
pub(crate) fn excerpt(title: &str, line: usize, before: &str, after: &str) -> String {
    use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
    let [before, after] = [before, after].map(|text| plain(&text.replace('\t', " ")).into_owned());
    let (text, end) = (
        format!("{before}{after}"),
        before.len() + after.chars().next().map_or(0, char::len_utf8),
    );
    let snippet = Snippet::source(&text)
        .line_start(line)
        .annotation(AnnotationKind::Primary.span(before.len()..end));
    Renderer::plain().render(&[Level::ERROR
        .no_name()
        .primary_title(plain(title))
        .element(snippet)])
}

/// An error in `text`, which is called `name`, with the place that it points at.
pub(crate) fn pointed(name: &str, text: &str, error: &gpuport::Error) -> String {
    let Some(offset) = error.offset() else {
        return format!("{name}: {error}");
    };
    let (before, after) = text.split_at(text.floor_char_boundary(offset as usize));
    let (line, start) = (
        before.matches('\n').count() + 1,
        before.rsplit('\n').next().unwrap_or_default(),
    );
    let title = format!(
        "{name}:{line}:{}: {}",
        start.chars().count() + 1,
        error.message()
    );
    excerpt(
        &title,
        line,
        start,
        after.lines().next().unwrap_or_default(),
    )
}
