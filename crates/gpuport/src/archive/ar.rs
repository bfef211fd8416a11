//! `ar` archives: static libraries of every platform, and Debian packages.

use super::{cut_member, exactly, member_path};
use crate::read::found::{Context, Found};
use crate::source::input::Input;
use crate::{Error, ErrorKind, Limit};

const HEADER_SIZE: u64 = 60;

fn number(field: &[u8]) -> Option<u64> {
    std::str::from_utf8(field).ok()?.trim().parse().ok()
}

pub(super) fn read(
    context: Context<'_>,
    path: &str,
    input: &mut Input<'_>,
    found: &mut Found,
) -> Result<(), Error> {
    let (mut at, mut long_names) = (8, Vec::new());
    loop {
        let header = match *input.get(at, HEADER_SIZE) {
            [] | [b'\n'] => return Ok(()),
            ref header => header.to_vec(),
        };
        let size = number(header.get(48..58).unwrap_or_default())
            .filter(|_| header.ends_with(b"`\n") && header.len() == 60);
        let mut size = size.ok_or_else(|| {
            Error::new(
                ErrorKind::Damaged,
                "no member header where one should start",
            )
            .at(at)
        })?;
        let (mut start, end) = (at + HEADER_SIZE, at + HEADER_SIZE + size);
        let name = match header[..16].trim_ascii_end() {
            b"//" => {
                context.budget.limits.check(Limit::ImageSize, size)?;
                long_names = input.get(start, size).to_vec();
                None
            }
            [b'/', offset @ ..] => number(offset)
                .and_then(|offset| long_names.get(offset as usize..))
                .map(|rest| {
                    rest[..rest.len().min(4096)]
                        .split(|&byte| byte == b'\n' || byte == 0)
                        .next()
                        .unwrap_or(rest)
                        .to_vec()
                }),
            // BSD puts a long name before the data.
            [b'#', b'1', b'/', length @ ..]
                if let Some(length) = number(length).filter(|&n| n <= size.min(4096)) =>
            {
                let name = input
                    .get(start, length)
                    .iter()
                    .copied()
                    .take_while(|&byte| byte != 0)
                    .collect();
                (start, size) = (start + length, size - length);
                Some(name)
            }
            name => Some(name.to_vec()),
        };
        // A member whose long name cannot be found is still read; only the tables are not.
        let is_table = matches!(
            header[..16].trim_ascii_end(),
            b"/" | b"//" | b"/SYM64/" | b"/<ECSYMBOLS>/"
        );
        if !is_table {
            let name = name.unwrap_or_else(|| format!("member at {at}").into_bytes());
            let member = member_path(context, path, name.strip_suffix(b"/").unwrap_or(&name))?;
            let in_memory = input
                .as_memory()
                .and_then(|bytes| bytes.get(start as usize..usize::try_from(end).ok()?));
            let member_input = in_memory.map_or_else(
                || Input::stream(exactly(input.cursor(start), size)),
                Input::memory,
            );
            found.add(context.read(&member, member_input));
        }
        if !input.reaches(end) {
            return if is_table {
                Err(cut_member().at(at))
            } else {
                Ok(())
            };
        }
        at = end.next_multiple_of(2);
    }
}
