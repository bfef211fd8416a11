//! `CUDA_VISIBLE_DEVICES`, and the variables of ROCm that are written like it.

/// The positions of the GPUs that a list such as `0,2` or `GPU-8932f937` names, among `count`.
///
/// As in the driver, the list ends at its first entry that names no GPU, so `-1` hides them all.
pub(super) fn positions(
    list: &str,
    count: usize,
    position_of_uuid: impl Fn(&str) -> Option<usize>,
) -> Vec<usize> {
    let position = |entry: &str| {
        let position = entry.parse().ok().or_else(|| position_of_uuid(entry))?;
        (position < count).then_some(position)
    };
    list.split(',').map(str::trim).map_while(position).collect()
}

pub(super) fn has_uuids(list: &str) -> bool {
    list.contains("GPU-") || list.contains("MIG-")
}

/// The UUIDs of each GPU: its own, and those of its MIG slices.
#[derive(Default)]
pub(super) struct Uuids(pub(super) Vec<Vec<String>>);

impl Uuids {
    /// The GPU that has the UUID, of which a unique start is enough.
    pub(super) fn position_of(&self, entry: &str) -> Option<usize> {
        // Drivers before 470 name a slice after its GPU: `MIG-GPU-8932f937/1/0`.
        let of_slice = entry
            .strip_prefix("MIG-")
            .filter(|rest| rest.starts_with("GPU-"));
        let start = of_slice
            .and_then(|rest| rest.split('/').next())
            .unwrap_or(entry);
        if !has_uuids(start) {
            return None;
        }

        let has_it = |uuids: &Vec<String>| uuids.iter().any(|uuid| uuid.starts_with(start));
        let first = self.0.iter().position(has_it)?;
        (self.0.iter().rposition(has_it) == Some(first)).then_some(first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn visible(list: &str) -> Vec<usize> {
        let of_gpu = |uuids: &[&str]| uuids.iter().map(ToString::to_string).collect();
        let uuids = Uuids(vec![
            of_gpu(&["GPU-aa11"]),
            of_gpu(&["GPU-aa22", "MIG-cc33"]),
        ]);
        positions(list, 2, |entry| uuids.position_of(entry))
    }

    #[test]
    fn the_list_ends_at_an_entry_that_names_no_gpu() {
        assert_eq!(visible("1, 0"), [1, 0]);
        assert_eq!(visible("0,7,1"), [0]);
        assert!(visible("-1,0").is_empty());
        assert!(visible("").is_empty());
    }

    #[test]
    fn a_uuid_may_be_cut_short_while_it_is_unique() {
        assert_eq!(visible("GPU-aa2"), [1]);
        assert!(visible("GPU-aa").is_empty());
    }

    #[test]
    fn a_mig_slice_stands_for_its_gpu() {
        assert_eq!(visible("MIG-cc33"), [1]);
        assert_eq!(visible("MIG-GPU-aa11/1/0"), [0]);
    }
}
