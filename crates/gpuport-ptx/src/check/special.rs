//! The special registers. Which headers allow them is for the table of requirements to say.

use super::kind::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Special {
    Scalar(Kind),
    /// Four of this kind, such as `%tid`.
    Vector(Kind),
    /// ptxas has it, and the manual does not.
    Undocumented,
}

impl Special {
    pub(super) fn named(name: &str) -> Option<Self> {
        let kind = match name.strip_prefix('%')? {
            "tid" | "ntid" | "ctaid" | "nctaid" => return Some(Self::Vector(Kind::Tid)),
            "clusterid" | "nclusterid" | "cluster_ctaid" | "cluster_nctaid" => {
                return Some(Self::Vector(Kind::Special32));
            }
            "atexit_fragment_addr"
            | "devtool_at_exit_pc"
            | "sm_ctaid"
            | "tcgen05_tmem_cols"
            | "perctamemoryoffset"
            | "perctamemorysize"
            | "nlatc"
            | "stackend"
            | "stackinit_entry" => return Some(Self::Undocumented),

            "gridid" => Kind::GridId,
            "is_explicit_cluster" => Kind::SpecialPred,
            "clock64" | "globaltimer" | "current_graph_exec" => Kind::Special64,
            "laneid" | "warpid" | "nwarpid" | "smid" | "nsmid" => Kind::Special32,
            "clock" | "clock_hi" | "globaltimer_lo" | "globaltimer_hi" => Kind::Special32,
            "cluster_ctarank" | "cluster_nctarank" => Kind::Special32,
            "total_smem_size" | "aggr_smem_size" | "dynamic_smem_size" => Kind::Special32,
            "locality_domain_id" | "locality_domain_supplemental_sm" => Kind::Special32,
            other => of_family(other)?,
        };
        Some(Self::Scalar(kind))
    }
}

/// Those that differ only in their ending.
fn of_family(name: &str) -> Option<Kind> {
    let is_special = if let Some(ending) = name.strip_prefix("lanemask_") {
        matches!(ending, "eq" | "le" | "lt" | "ge" | "gt")
    } else if let Some(ending) = name.strip_prefix("reserved_smem_offset_") {
        matches!(ending, "begin" | "end" | "cap" | "0" | "1")
    } else if let Some(number) = name.strip_prefix("envreg") {
        number.parse::<u8>().is_ok_and(|number| number < 32)
    } else {
        match name.as_bytes() {
            [b'p', b'm', b'0'..=b'7', b'_', b'6', b'4'] => return Some(Kind::Special64),
            name => matches!(name, [b'p', b'm', b'0'..=b'7']),
        }
    };
    is_special.then_some(Kind::Special32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_that_the_table_of_requirements_has_are_known() {
        let rows = include_str!("../../data/requirements.tsv").lines();
        for row in rows.filter(|row| row.starts_with('%')) {
            let name = row.split('\t').next().unwrap();
            assert!(Special::named(name).is_some(), "{name}");
        }
    }

    #[test]
    fn a_family_has_an_end() {
        assert_eq!(Special::named("%envreg32"), None);
        assert_eq!(Special::named("%pm8"), None);
    }
}
