//! Tells a kernel that returns at once from where its `EXIT` instructions are, with no decoder.

use crate::attributes;
use crate::nvidia::SectionHeader;
use crate::sections::Sections;
use zerocopy::FromBytes;
use zerocopy::little_endian::U32;

/// The attribute of `.nv.info.<function>` that lists the offsets of its `EXIT` instructions.
const EXIT_OFFSETS: u8 = 0x1c;

/// ptxas starts every kernel with one instruction of 16 bytes, which sets up the stack.
const AFTER_PROLOGUE: u32 = 16;

/// A function that does nothing has far fewer records than fit in this.
const LARGEST_INFO: usize = 4096;

/// Whether there is a function, and each exits right after its prologue and nowhere else.
pub(crate) fn all_return_at_once(sections: &Sections<'_>) -> bool {
    let mut infos = sections
        .named()
        .filter(|(name, _)| name.starts_with(b".nv.info."))
        .peekable();
    infos.peek().is_some() && infos.all(|(_, info)| returns_at_once(sections, info))
}

fn returns_at_once(sections: &Sections<'_>, info: &SectionHeader) -> bool {
    let Some(records) = sections
        .data(info)
        .ok()
        .filter(|data| data.len() <= LARGEST_INFO)
    else {
        return false;
    };
    let exits = attributes::records(records).find(|record| record.attribute == EXIT_OFFSETS);
    let only_exit = exits.and_then(|record| U32::ref_from_bytes(record.value).ok());
    only_exit.is_some_and(|offset| offset.get() <= AFTER_PROLOGUE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{CubinBuilder, sized_record};

    /// Each function is given by the offsets of its exits, as ptxas 13.5 records them.
    fn all_return(functions: &[&[u32]]) -> bool {
        let mut cubin = CubinBuilder::sm_90();
        for (index, exits) in functions.iter().enumerate() {
            let offsets: Vec<u8> = exits.iter().flat_map(|exit| exit.to_le_bytes()).collect();
            cubin.add_section(
                &format!(".nv.info.k{index}"),
                &sized_record(EXIT_OFFSETS, &offsets),
            );
        }
        all_return_at_once(&Sections::parse(&cubin.finish()).unwrap())
    }

    #[test]
    fn an_empty_kernel_exits_at_its_second_instruction() {
        assert!(all_return(&[&[0x10]]));
    }

    #[test]
    fn one_more_instruction_anywhere_is_work() {
        assert!(!all_return(&[&[0x10], &[0x20]]));
        assert!(!all_return(&[&[0x10, 0x200]]));
    }

    #[test]
    fn without_records_nothing_is_known() {
        assert!(!all_return(&[]));
        assert!(!all_return(&[&[]]));
    }
}
