//! The records of `.nv.info` and `.nv.compat`.

const HAS_DATA: u8 = 4;
const ACCELERATOR_TARGET: u8 = 9;

/// Each record's attribute and value. Stops at one that is cut short.
pub(crate) fn records(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (head, rest) = bytes.split_first_chunk::<4>()?;
        let length = if head[0] == HAS_DATA {
            u16::from_le_bytes([head[2], head[3]]).into()
        } else {
            0
        };
        let (data, rest) = rest.split_at_checked(length)?;
        bytes = rest;
        Some((
            head[1],
            if head[0] == HAS_DATA {
                data
            } else {
                &head[2..]
            },
        ))
    })
}

/// Whether `.nv.compat` marks an `a` target. Toolkits before 13 write no such record.
pub(crate) fn architecture_mark(compat: &[u8]) -> Option<bool> {
    records(compat)
        .find(|&(attribute, _)| attribute == ACCELERATOR_TARGET)
        .map(|(_, value)| value.first() == Some(&1))
}
