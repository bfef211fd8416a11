//! Where the bytes of GPU code go.

use crate::{Gpu, Image, ImageKind, Route, Statement, Support};
use indexmap::IndexMap;

/// What the bytes of one target, kernel or file come to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The target as nvcc names it (`sm_90`, `compute_90`, `lto_90`), the mangled kernel, or the path.
    pub name: String,
    /// Bytes as stored.
    pub stored_size: u64,
    /// Bytes once decompressed.
    pub size: u64,
}

/// The row of [`by_kernel`] for all that is no kernel's code.
pub const OTHER: &str = "(data, symbols and headers)";

/// What it would cost to drop one target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// GPUs on which modules that load now would not.
    pub lost: Vec<Gpu>,
    /// GPUs that would need JIT and do not now.
    pub turned_jit: Vec<Gpu>,
}

fn target_name(image: &Image) -> String {
    let Some(target) = image.target().map(|target| target.to_string()) else {
        return image.kind().to_string();
    };
    match image.kind() {
        ImageKind::Cubin | ImageKind::AmdCodeObject => target,
        ImageKind::Ptx => target.replace("sm_", "compute_"),
        ImageKind::LtoIr => target.replace("sm_", "lto_"),
        kind => format!("{target} ({kind})"),
    }
}

/// Largest first.
fn rows<S: AsRef<str>>(parts: impl Iterator<Item = (S, u64, u64)>) -> Vec<Row> {
    let mut sums: IndexMap<String, [u64; 2]> = IndexMap::new();
    for (name, stored_size, size) in parts {
        let index = sums
            .get_index_of(name.as_ref())
            .unwrap_or_else(|| sums.insert_full(name.as_ref().into(), [0, 0]).0);
        sums[index] = [
            sums[index][0].saturating_add(stored_size),
            sums[index][1].saturating_add(size),
        ];
    }
    sums.sorted_by(|_, a, _, b| b.cmp(a))
        .map(|(name, [stored_size, size])| Row {
            name,
            stored_size,
            size,
        })
        .collect()
}

/// The rows add up to the images' sizes.
pub fn by_target(statement: &Statement) -> Vec<Row> {
    rows(
        statement
            .images()
            .map(|image| (target_name(image), image.stored_size(), image.size())),
    )
}

/// The rows add up to the images' sizes.
pub fn by_file(statement: &Statement) -> Vec<Row> {
    rows(statement.files().iter().flat_map(|file| {
        file.images()
            .map(|image| (file.path(), image.stored_size(), image.size()))
    }))
}

/// Each kernel's code over all targets, for a statement [read with kernels](crate::Reader::with_kernels).
///
/// Images are compressed whole, so a kernel's stored size is its share of its image's.
pub fn by_kernel(statement: &Statement) -> Vec<Row> {
    rows(statement.images().flat_map(|image| {
        let share = |size: u64| {
            (u128::from(size) * u128::from(image.stored_size()) / u128::from(image.size().max(1)))
                as u64
        };
        let mut parts: Vec<_> = image
            .kernels()
            .unwrap_or_default()
            .iter()
            .map(|k| (k.name.as_str(), share(k.size), k.size))
            .collect();
        let rest = parts
            .iter()
            .fold((image.stored_size(), image.size()), |rest, part| {
                (rest.0.saturating_sub(part.1), rest.1.saturating_sub(part.2))
            });
        parts.push((OTHER, rest.0, rest.1));
        parts
    }))
}

/// What dropping the images of one row of [`by_target`] would cost. `before` is the statement's own support.
pub fn cost_of_dropping(statement: &Statement, before: &[Support], name: &str) -> Cost {
    let smaller = statement.retaining(|image| target_name(image) != name);
    let mut cost = Cost::default();
    for row in before.iter().filter(|row| row.tally.loads > 0) {
        let after = smaller.check(&row.gpu.into());
        if after.tally().fails + after.tally().unknown > row.tally.fails + row.tally.unknown {
            cost.lost.push(row.gpu);
        } else if row.route == Some(Route::Native) && after.route() != row.route {
            cost.turned_jit.push(row.gpu);
        }
    }
    cost
}
