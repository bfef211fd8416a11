//! Where the bytes of GPU code go.

use gpuport_core::{Image, ImageKind, Statement};
use indexmap::IndexMap;
use std::cmp::Reverse;

/// The bytes that one target, kernel or file takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The target as nvcc names it (`sm_90`, `compute_90`, `lto_90`), the kernel's mangled name,
    /// or the file's path.
    pub name: String,
    /// Bytes as stored.
    pub stored_size: u64,
    /// Bytes once decompressed.
    pub size: u64,
}

/// The name of the row of [`by_kernel`] for the bytes that are not a kernel's code.
pub const OTHER: &str = "(data, symbols and headers)";

/// The bytes of each target, largest first. The rows add up to the images' sizes.
pub fn by_target(statement: &Statement) -> Vec<Row> {
    let mut totals = Totals::default();
    for image in statement.images() {
        totals.add(&target_name(image), Bytes::of(image));
    }
    totals.into_rows()
}

/// The bytes of each file, largest first. The rows add up to the images' sizes.
pub fn by_file(statement: &Statement) -> Vec<Row> {
    let mut totals = Totals::default();
    for file in statement.files() {
        for image in file.images() {
            totals.add(file.path(), Bytes::of(image));
        }
    }
    totals.into_rows()
}

/// Each kernel's code over all targets, largest first, for a statement that was
/// [read with kernels](crate::Reader::with_kernels).
///
/// Images are compressed whole, so a kernel's stored size is its share of its image's.
pub fn by_kernel(statement: &Statement) -> Vec<Row> {
    let mut totals = Totals::default();
    for image in statement.images() {
        let whole = Bytes::of(image);
        let mut rest = whole;
        for kernel in image.kernels().unwrap_or_default() {
            let share = whole.share(kernel.size);
            totals.add(&kernel.name, share);
            rest = rest.minus(share);
        }
        totals.add(OTHER, rest);
    }
    totals.into_rows()
}

/// The name of an image's row in [`by_target`].
pub(super) fn target_name(image: &Image) -> String {
    let kind = image.kind();
    let Some(target) = image.target() else {
        return kind.to_string();
    };

    let target = target.to_string();
    match kind {
        ImageKind::Cubin | ImageKind::AmdCodeObject => target,
        ImageKind::Ptx => target.replace("sm_", "compute_"),
        ImageKind::LtoIr => target.replace("sm_", "lto_"),
        _ => format!("{target} ({kind})"),
    }
}

/// An amount of code.
///
/// The sizes are what a file's headers claim, so the arithmetic saturates.
#[derive(Clone, Copy)]
struct Bytes {
    stored: u64,
    decompressed: u64,
}

impl Bytes {
    fn of(image: &Image) -> Self {
        Self {
            stored: image.stored_size(),
            decompressed: image.size(),
        }
    }

    /// A part with this decompressed size, taken to compress as well as the whole.
    fn share(self, decompressed: u64) -> Self {
        let whole = u128::from(self.decompressed.max(1));
        let stored = u128::from(decompressed) * u128::from(self.stored) / whole;
        Self {
            stored: u64::try_from(stored).unwrap_or(u64::MAX),
            decompressed,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            stored: self.stored.saturating_add(other.stored),
            decompressed: self.decompressed.saturating_add(other.decompressed),
        }
    }

    fn minus(self, other: Self) -> Self {
        Self {
            stored: self.stored.saturating_sub(other.stored),
            decompressed: self.decompressed.saturating_sub(other.decompressed),
        }
    }
}

/// Bytes summed by name.
#[derive(Default)]
struct Totals {
    by_name: IndexMap<String, Bytes>,
}

impl Totals {
    fn add(&mut self, name: &str, bytes: Bytes) {
        // `entry` would copy the name each time, and most names come up many times.
        if let Some(total) = self.by_name.get_mut(name) {
            *total = total.plus(bytes);
        } else {
            self.by_name.insert(name.to_owned(), bytes);
        }
    }

    /// Largest first. Rows of one size stay in the order in which they were first seen.
    fn into_rows(self) -> Vec<Row> {
        let mut rows = Vec::with_capacity(self.by_name.len());
        for (name, total) in self.by_name {
            rows.push(Row {
                name,
                stored_size: total.stored,
                size: total.decompressed,
            });
        }
        rows.sort_by_key(|row| Reverse((row.stored_size, row.size)));
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::{cubin, file, ptx, sized_cubin, statement};
    use gpuport_core::{Compression, Kernel, Requirement};

    fn row(name: &str, stored_size: u64, size: u64) -> Row {
        Row {
            name: name.into(),
            stored_size,
            size,
        }
    }

    fn kernel(name: &str, size: u64) -> Kernel {
        let mut kernel = Kernel::new(name);
        kernel.size = size;
        kernel
    }

    #[test]
    fn targets_are_named_as_nvcc_names_them() {
        let name = |requirement| target_name(&Image::new(requirement, 1));
        let target = "sm_90".parse().unwrap();
        assert_eq!(target_name(&cubin("sm_90a")), "sm_90a");
        assert_eq!(target_name(&ptx("sm_90", "8.0")), "compute_90");
        assert_eq!(name(Requirement::LtoIr(target)), "lto_90");
        assert_eq!(name(Requirement::TileIr(target)), "sm_90 (tile-ir)");
        assert_eq!(name(Requirement::AmdSpirv), "spirv");
    }

    #[test]
    fn targets_are_summed_and_ordered_by_stored_size() {
        let statement = statement(vec![
            sized_cubin("sm_80", 1000).with_storage(Compression::Zstd, 50),
            sized_cubin("sm_90", 30),
            sized_cubin("sm_90", 40),
        ]);
        assert_eq!(
            by_target(&statement),
            [row("sm_90", 70, 70), row("sm_80", 50, 1000)]
        );
    }

    #[test]
    fn a_file_has_the_bytes_of_all_its_images() {
        let small = file("small", vec![sized_cubin("sm_80", 40)]);
        let large = file(
            "large",
            vec![sized_cubin("sm_80", 30), sized_cubin("sm_90", 30)],
        );
        let statement = Statement::new(vec![small, large], []);
        assert_eq!(
            by_file(&statement),
            [row("large", 60, 60), row("small", 40, 40)]
        );
    }

    #[test]
    fn kernels_share_the_stored_bytes_and_the_rest_has_a_row() {
        let image = sized_cubin("sm_80", 1000)
            .with_storage(Compression::Zstd, 100)
            .with_kernels(vec![kernel("a", 100), kernel("b", 600)]);
        assert_eq!(
            by_kernel(&statement(vec![image])),
            [row("b", 60, 600), row(OTHER, 30, 300), row("a", 10, 100)]
        );
    }

    #[test]
    fn absurd_sizes_do_not_overflow() {
        let huge = sized_cubin("sm_80", u64::MAX).with_storage(Compression::Zstd, 1);
        let statement = statement(vec![huge.clone(), huge]);
        assert_eq!(by_target(&statement), [row("sm_80", 2, u64::MAX)]);
    }
}
