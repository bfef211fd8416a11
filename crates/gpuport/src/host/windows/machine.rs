//! The platform that a PE image or a COFF object is for.

use gpuport_core::{Cpu, Host, Os};
use object::pe;

pub(super) fn host(machine: pe::Machine) -> Host {
    let cpu = match machine {
        pe::IMAGE_FILE_MACHINE_AMD64 => Cpu::X86_64,
        pe::IMAGE_FILE_MACHINE_ARM64 => Cpu::Aarch64,
        pe::IMAGE_FILE_MACHINE_I386 => Cpu::X86,
        _ => Cpu::Other,
    };
    Host::new(Some(Os::Windows), Some(cpu))
}
