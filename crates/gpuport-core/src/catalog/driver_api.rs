//! The functions that the CUDA driver exports to host code.

use super::table::{DataFile, data_file};
use crate::model::version::CudaVersion;
use std::sync::LazyLock;

const TABLE: DataFile = data_file!("driver-api.tsv");

/// The table's rows, unparsed. They are in order of name, and a run looks up only a few.
static ROWS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let lines = TABLE.text.lines().filter(|line| !line.starts_with('#'));
    lines.skip(1).collect()
});

/// The first row whose name does not come before `name`.
fn row_from(name: &str) -> Option<&'static str> {
    let position = ROWS.partition_point(|&row| row < name);
    ROWS.get(position).copied()
}

/// The CUDA release that brought this function.
pub(crate) fn release_of(function: &str) -> Option<CudaVersion> {
    let mut cells = row_from(function)?.split('\t');
    if cells.next()? != function {
        return None;
    }
    cells.next()?.parse().ok()
}

/// Whether the name starts as the driver's functions do, with `cuMem` or `cuGraph` for example.
/// Other libraries have functions such as `cuFileRead`.
pub(crate) fn is_named_like_driver_function(name: &str) -> bool {
    let Some(rest) = name.strip_prefix("cu") else {
        return false;
    };
    let mut capitals = rest.match_indices(|c: char| c.is_ascii_uppercase());
    let (Some((0, _)), Some((word_length @ 2.., _))) = (capitals.next(), capitals.next()) else {
        return false;
    };

    let start = &name[.."cu".len() + word_length];
    let after_start = row_from(start).and_then(|row| row.strip_prefix(start));
    after_start.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_order() {
        assert!(ROWS.is_sorted());
    }

    /// The expected releases are the first whose `stubs/libcuda.so` exports the name.
    #[test]
    fn each_version_of_a_function_has_its_own_release() {
        let release = |name| release_of(name).unwrap().to_string();
        assert_eq!(release("cuGreenCtxDestroy"), "12.4");
        assert_eq!(release("cuEventElapsedTime_v2"), "12.8");
        assert_eq!(release("cuMemcpyBatchAsync_ptsz"), "12.8");
        assert_eq!(release("cuMemcpyBatchAsync_v2_ptsz"), "13.0");
    }

    #[test]
    fn the_start_of_a_name_is_no_function() {
        assert_eq!(release_of("cuGreenCtx"), None);
    }

    #[test]
    fn a_new_function_is_known_by_its_first_word() {
        assert!(is_named_like_driver_function("cuMemSomethingNew"));
        assert!(!is_named_like_driver_function("cuFileRead"));
        assert!(!is_named_like_driver_function("cuGraRun"));
        assert!(!is_named_like_driver_function("cublasCreate"));
    }
}
