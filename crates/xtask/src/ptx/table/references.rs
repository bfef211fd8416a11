//! Texture and surface instructions on a named reference, which are older than those on a handle.

use crate::ptx::candidates::opcode;

/// The line with a name in place of the handle `d`, if it is such an instruction.
pub(super) fn on_a_name(line: &str) -> Option<String> {
    let name = match opcode(line) {
        "tex" | "tld4" | "txq" => "texture",
        "suld" | "sust" | "sured" | "suq" => "surface",
        _ => return None,
    };
    // A second result came long after handles, so then the name makes no difference.
    if line.contains('|') {
        return None;
    }

    let (before, address) = line.split_once("[d")?;
    let (mut coordinates, after) = address.split_once(']')?;
    // Before PTX 1.4 there had to be four, and that many are allowed still.
    if line.starts_with("tex.1d") || line.starts_with("tex.2d.") {
        coordinates = ", {r, r, r, r}";
    }
    Some(format!("{before}[{name}{coordinates}]{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_handle_becomes_a_name() {
        let line = on_a_name("sust.b.1d.b8 [d, {r}], c;");
        assert_eq!(line.unwrap(), "sust.b.1d.b8 [surface, {r}], c;");
    }

    #[test]
    fn other_instructions_have_no_reference() {
        assert_eq!(on_a_name("ld.u32 r, [d];"), None);
    }
}
