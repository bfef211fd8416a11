//! A cubin's kernels, with their resources.

use crate::nvidia::{self, SectionHeader, Symbol};
use crate::sections::{Sections, Symbols, damaged};
use crate::stubs::{self, Callees};
use crate::{attributes, launch};
use foldhash::HashMap;
use gpuport_core::{CubinRequirement, Error, Kernel, Sm};
use object::read::elf::{SectionHeader as _, Sym as _};
use object::{LittleEndian as LE, SymbolIndex, elf};
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

// Attributes of `.nv.info`. The value of each is a `FunctionFigure`.
const MIN_STACK_SIZE: u8 = 0x12;
const REGISTER_COUNT: u8 = 0x2f;

/// The stack size of a kernel for which the compiler knows no bound, as with recursion.
const UNKNOWN_STACK_SIZE: u32 = u32::MAX;

/// From sm_90 on, a kernel's section of shared memory starts with this much for the driver.
const RESERVED_SHARED: u64 = 1024;
const FIRST_WITH_RESERVED_SHARED: Sm = Sm::new(90);

/// How much is read of each kernel.
#[derive(Clone, Copy)]
pub(crate) enum Detail<'c> {
    /// What the cubin's tables say.
    Outline,
    /// Also how it is launched and what its code does, which depends on the kind of cubin.
    Full(&'c CubinRequirement),
}

#[derive(FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
struct FunctionFigure {
    symbol: U32,
    value: U32,
}

pub(crate) fn read(sections: &Sections<'_>, detail: Detail<'_>) -> Result<Vec<Kernel>, Error> {
    let figures = Figures::read(sections)?;
    let mut own = OwnSections::read(sections, detail);
    let symbols = sections.symbols()?;

    let mut kernels = Vec::new();
    let mut name_bytes = 0;
    let mut info_bytes = 0;
    for (index, symbol) in symbols.enumerate() {
        if !is_kernel(symbol) {
            continue;
        }
        let name = symbols.symbol_name(LE, symbol).map_err(damaged)?;
        // Copying many long names that overlap would take quadratic time and memory.
        name_bytes += name.len();
        if name_bytes > sections.file_size() {
            return Err(damaged("its kernel names overlap"));
        }

        // The strict check is several times faster, and names are long.
        let mut kernel = match str::from_utf8(name) {
            Ok(name) => Kernel::new(name),
            Err(_) => Kernel::new(String::from_utf8_lossy(name)),
        };
        kernel.registers = figures.registers.get(&index).copied();
        kernel.stack = figures.stack_size(index);
        kernel.shared = Some(own.shared_size(name));
        kernel.constant_banks = own.take_constant_banks(name);
        let code = code_section(sections, &symbols, symbol, index);
        if let Some(code) = code {
            kernel.registers = kernel.registers.or(registers_in_section_header(code));
            kernel.size = code.sh_size(LE).min(sections.file_size() as u64);
        }

        if let Detail::Full(cubin) = detail {
            let info = own.take_info(name);
            let info = info.map(|info| sections.data(info)).transpose()?;
            // Likewise for records that many kernels share.
            info_bytes += info.map_or(0, <[u8]>::len);
            if info_bytes > sections.file_size() {
                return Err(damaged("its kernels' records overlap"));
            }

            kernel.static_shared = static_shared(own.shared_size(name), cubin);
            if let Some(info) = info {
                launch::read(info, &mut kernel);
            }
            if let Some(code) = code {
                let callees = Callees {
                    sections,
                    symbols: &symbols,
                    kernel: &kernel.name,
                    info: info.unwrap_or_default(),
                };
                kernel.body = stubs::body_of(sections.data(code)?, cubin.target.sm(), &callees);
            }
        }
        kernels.push(kernel);
    }
    Ok(kernels)
}

/// `None` before linking, which adds the variables of the functions that the kernel calls.
fn static_shared(section_size: u64, cubin: &CubinRequirement) -> Option<u64> {
    if cubin.relocatable {
        None
    } else if cubin.target.sm() >= FIRST_WITH_RESERVED_SHARED {
        Some(section_size.saturating_sub(RESERVED_SHARED))
    } else {
        Some(section_size)
    }
}

fn is_kernel(symbol: &Symbol) -> bool {
    symbol.st_type() == elf::STT_FUNC
        && symbol.st_other().0 & nvidia::STO_KERNEL != 0
        && !symbol.is_undefined(LE)
}

fn code_section<'a>(
    sections: &Sections<'a>,
    symbols: &Symbols<'a>,
    symbol: &Symbol,
    index: SymbolIndex,
) -> Option<&'a SectionHeader> {
    let section = symbols.symbol_section(LE, symbol, index).ok()??;
    sections.get(section).ok()
}

/// Before sm_90, the top byte of the code section's `sh_info` repeats the register count.
fn registers_in_section_header(code: &SectionHeader) -> Option<u32> {
    match code.sh_info(LE) >> 24 {
        0 => None,
        count => Some(count),
    }
}

/// What `.nv.info` says of each function.
#[derive(Default)]
struct Figures {
    registers: HashMap<SymbolIndex, u32>,
    stack_sizes: HashMap<SymbolIndex, u32>,
}

impl Figures {
    fn read(sections: &Sections<'_>) -> Result<Self, Error> {
        let info = sections.data_of(".nv.info")?.unwrap_or_default();
        let mut figures = Self::default();
        for record in attributes::records(info) {
            let by_symbol = match record.attribute {
                REGISTER_COUNT => &mut figures.registers,
                MIN_STACK_SIZE => &mut figures.stack_sizes,
                _ => continue,
            };
            if let Ok(figure) = FunctionFigure::ref_from_bytes(record.value) {
                let symbol = SymbolIndex(figure.symbol.get() as usize);
                by_symbol.insert(symbol, figure.value.get());
            }
        }
        Ok(figures)
    }

    fn stack_size(&self, kernel: SymbolIndex) -> Option<u32> {
        match self.stack_sizes.get(&kernel) {
            None => Some(0),
            Some(&UNKNOWN_STACK_SIZE) => None,
            Some(&size) => Some(size),
        }
    }
}

/// The sections that are named after a kernel, by the kernel's name.
#[derive(Default)]
struct OwnSections<'a> {
    infos: HashMap<&'a [u8], &'a SectionHeader>,
    shared_sizes: HashMap<&'a [u8], u64>,
    /// The number and the size of each bank, as [`Kernel`] has them.
    constant_banks: HashMap<&'a [u8], Vec<(u8, u64)>>,
}

impl<'a> OwnSections<'a> {
    fn read(sections: &Sections<'a>, detail: Detail<'_>) -> Self {
        let mut own = Self::default();
        for (name, section) in sections.named() {
            let size = section.sh_size(LE);
            if let Some(kernel) = name.strip_prefix(b".nv.shared.") {
                own.shared_sizes.insert(kernel, size);
            } else if let Some(kernel) = name.strip_prefix(b".nv.info.") {
                if matches!(detail, Detail::Full(_)) {
                    own.infos.insert(kernel, section);
                }
            } else if let Some(bank) = ConstantBank::from_section_name(name) {
                let banks = own.constant_banks.entry(bank.kernel).or_default();
                banks.push((bank.number, size));
            }
        }
        own
    }

    fn shared_size(&self, kernel: &[u8]) -> u64 {
        self.shared_sizes.get(kernel).copied().unwrap_or(0)
    }

    fn take_info(&mut self, kernel: &[u8]) -> Option<&'a SectionHeader> {
        self.infos.remove(kernel)
    }

    fn take_constant_banks(&mut self, kernel: &[u8]) -> Vec<(u8, u64)> {
        let mut banks = self.constant_banks.remove(kernel).unwrap_or_default();
        banks.sort_unstable();
        banks
    }
}

struct ConstantBank<'a> {
    number: u8,
    kernel: &'a [u8],
}

impl<'a> ConstantBank<'a> {
    /// Reads `.nv.constant<number>.<kernel>`.
    fn from_section_name(name: &'a [u8]) -> Option<Self> {
        let rest = name.strip_prefix(b".nv.constant")?;
        let dot = memchr::memchr(b'.', rest)?;
        Some(Self {
            number: str::from_utf8(&rest[..dot]).ok()?.parse().ok()?,
            kernel: &rest[dot + 1..],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{CubinBuilder, sized_record};

    fn figure(attribute: u8, symbol: SymbolIndex, value: u32) -> Vec<u8> {
        let figure = FunctionFigure {
            symbol: (symbol.0 as u32).into(),
            value: value.into(),
        };
        sized_record(attribute, figure.as_bytes())
    }

    fn add_kernel(cubin: &mut CubinBuilder, name: &str, code: elf::SymbolSection) -> SymbolIndex {
        let index = cubin.add_symbol(name, elf::STT_FUNC, code);
        cubin.symbol(index).st_other.0 = nvidia::STO_KERNEL;
        index
    }

    fn kernels(cubin: CubinBuilder) -> Result<Vec<Kernel>, Error> {
        read(&Sections::parse(&cubin.finish())?, Detail::Outline)
    }

    #[test]
    fn a_kernel_has_its_figures_and_its_sections() {
        let mut cubin = CubinBuilder::sm_90();
        let code = cubin.add_section(".text.k", &[0; 128]);
        let symbol = add_kernel(&mut cubin, "k", code);
        let info = [
            figure(REGISTER_COUNT, symbol, 32),
            figure(MIN_STACK_SIZE, symbol, 16),
        ];
        cubin.add_section(".nv.info", &info.concat());
        cubin.add_section(".nv.shared.k", &[0; 1200]);
        cubin.add_section(".nv.constant2.k", &[0; 8]);
        cubin.add_section(".nv.constant0.k", &[0; 536]);
        cubin.add_section(".nv.constant0.other", &[0; 4]);

        let mut expected = Kernel::new("k");
        expected.registers = Some(32);
        expected.stack = Some(16);
        expected.shared = Some(1200);
        expected.constant_banks = vec![(0, 536), (2, 8)];
        expected.size = 128;
        assert_eq!(kernels(cubin).unwrap(), [expected]);
    }

    #[test]
    fn device_functions_and_imports_are_not_kernels() {
        let mut cubin = CubinBuilder::sm_90();
        let code = cubin.add_section(".text.helper", b"code");
        cubin.add_symbol("helper", elf::STT_FUNC, code);
        add_kernel(&mut cubin, "defined_elsewhere", elf::SHN_UNDEF);
        assert_eq!(kernels(cubin).unwrap(), []);
    }

    #[test]
    fn without_records_the_section_header_gives_the_registers() {
        let mut cubin = CubinBuilder::sm_90();
        let code = cubin.add_section(".text.k", b"code");
        cubin.section(code).sh_info.set(LE, 0x1800_0001);
        add_kernel(&mut cubin, "k", code);

        let kernel = &kernels(cubin).unwrap()[0];
        assert_eq!(kernel.registers, Some(0x18));
        assert_eq!(kernel.stack, Some(0));
        assert_eq!(kernel.shared, Some(0));
    }

    #[test]
    fn a_recursive_kernel_has_no_stack_size() {
        let mut cubin = CubinBuilder::sm_90();
        let code = cubin.add_section(".text.k", b"code");
        let symbol = add_kernel(&mut cubin, "k", code);
        cubin.add_section(".nv.info", &figure(MIN_STACK_SIZE, symbol, 0xffff_ffff));
        assert_eq!(kernels(cubin).unwrap()[0].stack, None);
    }

    #[test]
    fn many_kernels_with_one_long_name_are_refused() {
        let mut cubin = CubinBuilder::sm_90();
        let code = cubin.add_section(".text.k", b"code");
        let first = add_kernel(&mut cubin, &"k".repeat(1000), code);
        let long_name = cubin.symbol(first).st_name;
        for _ in 0..10 {
            let index = add_kernel(&mut cubin, "", code);
            cubin.symbol(index).st_name = long_name;
        }
        assert_eq!(kernels(cubin), Err(damaged("its kernel names overlap")));
    }
}
