//! The platform of a Mach-O file.

use gpuport_core::{Cpu, Host, Os};
use object::macho::{self, MachHeader64};
use object::{BigEndian, LittleEndian as LE, pod};

/// The platform, if this is a Mach-O file for one of the two CPUs that macOS runs on.
pub(super) fn host(head: &[u8]) -> Option<Host> {
    let (header, _) = pod::from_bytes::<MachHeader64<LE>>(head).ok()?;
    // The magic number is always read as big-endian, so a little-endian file has it reversed.
    if header.magic.get(BigEndian) != macho::MH_CIGAM_64 {
        return None;
    }
    let cpu = match header.cputype.get(LE) {
        macho::CPU_TYPE_X86_64 => Cpu::X86_64,
        macho::CPU_TYPE_ARM64 => Cpu::Aarch64,
        _ => return None,
    };
    Some(Host::new(Some(Os::MacOs), Some(cpu)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first two words of `mach_header_64`, with the values of Apple's headers.
    fn header(magic: u32, cpu_type: u32) -> Vec<u8> {
        let words = [magic, cpu_type, 0, 0, 0, 0, 0, 0];
        words.map(u32::to_le_bytes).concat()
    }

    #[test]
    fn both_cpus_of_macos_are_recognised() {
        let macos = |cpu| Some(Host::new(Some(Os::MacOs), Some(cpu)));
        assert_eq!(host(&header(0xfeed_facf, 0x0100_0007)), macos(Cpu::X86_64));
        assert_eq!(host(&header(0xfeed_facf, 0x0100_000c)), macos(Cpu::Aarch64));
    }

    #[test]
    fn a_32_bit_file_is_not() {
        assert_eq!(host(&header(0xfeed_face, 7)), None);
    }
}
