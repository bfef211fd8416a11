//! Product names. From NVIDIA's compute capability pages and the name table of its open kernel modules, and from
//! LLVM's AMDGPU user guide.

use crate::{Cpu, Driver, Gfx, Sm};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Chip {
    Nvidia(Sm),
    Amd(Gfx),
}

/// Products that are alike for every rule.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct ProductLine {
    pub(crate) chip: Chip,
    /// Separated by commas, best known first.
    names: &'static str,
    /// Set where the GPU is only sold joined to this CPU.
    pub(crate) cpu: Option<Cpu>,
    /// Set where the product came after its architecture's first driver: the first release to list it.
    pub(crate) first_driver: Option<Driver>,
}

impl ProductLine {
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(',').map(str::trim)
    }

    const fn on_arm(mut self) -> Self {
        self.cpu = Some(Cpu::Aarch64);
        self
    }

    const fn since(mut self, driver: &[u16]) -> Self {
        self.first_driver = Some(Driver::nvidia(driver));
        self
    }
}

const fn sm(number: u16, names: &'static str) -> ProductLine {
    ProductLine {
        chip: Chip::Nvidia(Sm(number)),
        names,
        cpu: None,
        first_driver: None,
    }
}

const fn gfx(digits: u16, names: &'static str) -> ProductLine {
    ProductLine {
        chip: Chip::Amd(Gfx::from_digits(digits)),
        names,
        cpu: None,
        first_driver: None,
    }
}

#[rustfmt::skip]
pub(crate) const PRODUCTS: &[ProductLine] = &[
    sm(20, "GTX 580, GTX 480, GTX 470, GTX 570, GTX 590, C2050, C2075, M2090"),
    sm(21, "GTX 560, GTX 460, GTX 550"),
    sm(30, "GTX 680, K10, GTX 650, GTX 660, GTX 670, GTX 690, GTX 760, GTX 770"),
    sm(32, "Jetson TK1, Tegra K1"),
    sm(35, "K40, K20, K20X, GTX 780, GTX TITAN, GTX TITAN Black, GTX TITAN Z"),
    sm(37, "K80"),
    sm(50, "GTX 750, GTX 950M, GTX 960M, M10, Quadro K620, Quadro K1200, Quadro K2200"),
    sm(52, "GTX 980, M60, M40, GTX 950, GTX 960, GTX 970, GTX 970M, GTX 980M, GTX TITAN X, Quadro M2000, \
        Quadro M4000, Quadro M5000, Quadro M6000"),
    sm(53, "Jetson Nano, Jetson TX1, Tegra X1").on_arm(),
    sm(60, "P100, Quadro GP100"),
    sm(61, "GTX 1080, P40, P4, GTX 1050, GTX 1060, GTX 1070, GT 1030, TITAN X, TITAN Xp, Quadro P400, Quadro P600, \
        Quadro P620, Quadro P1000, Quadro P2000, Quadro P2200, Quadro P4000, Quadro P5000, Quadro P6000"),
    sm(62, "Jetson TX2").on_arm(),
    sm(70, "V100, TITAN V, V100S, Quadro GV100"),
    sm(72, "Jetson Xavier, Jetson AGX Xavier, Jetson Xavier NX").on_arm(),
    sm(75, "T4, RTX 2080, T4G, RTX 2060, RTX 2070, GTX 1630, GTX 1650, GTX 1660, MX450, MX550, TITAN RTX, T400, T500, \
        T550, T600, T1000, T1200, Quadro T2000, Quadro RTX 3000, Quadro RTX 4000, Quadro RTX 5000, Quadro RTX 6000, \
        Quadro RTX 8000"),
    sm(80, "A100, A30, A800, AX800"),
    sm(86, "A10, RTX 3090, A40, A2, A10G, A10M, A16, RTX 3050, RTX 3060, RTX 3070, RTX 3080, RTX 2050, MX570, \
        RTX A400, RTX A500, RTX A1000, RTX A2000, RTX A3000, RTX A4000, RTX A4500, RTX A5000, RTX A5500, RTX A6000"),
    sm(87, "Jetson Orin, Jetson AGX Orin, Jetson Orin NX, Jetson Orin Nano").on_arm(),
    sm(89, "L4, RTX 4090, L40S, L2, L20, L40, RTX 4050, RTX 4060, RTX 4070, RTX 4080, RTX 3050 A, RTX 500 Ada, \
        RTX 1000 Ada, RTX 2000 Ada, RTX 2000E Ada, RTX 3000 Ada, RTX 3500 Ada, RTX 4000 Ada, RTX 4000 SFF Ada, \
        RTX 4500 Ada, RTX 5000 Ada, RTX 5880 Ada, RTX 6000 Ada").since(&[520, 56, 6]),
    sm(90, "H100, H200, H800, H20").since(&[520, 56, 6]),
    sm(90, "GH200").on_arm(),
    sm(100, "B200, B100").since(&[570, 86, 15]),
    sm(100, "GB200").on_arm().since(&[570, 86, 15]),
    sm(103, "B300").since(&[580, 82, 7]),
    sm(103, "GB300").on_arm().since(&[580, 82, 7]),
    sm(107, "Rubin"),
    sm(110, "Jetson Thor, Jetson AGX Thor, Jetson T4000, Jetson T5000").on_arm(),
    sm(120, "RTX 5090, RTX PRO 6000, RTX 5050, RTX 5060, RTX 5070, RTX 5080, RTX 6000D, RTX PRO 500, RTX PRO 1000, \
        RTX PRO 2000, RTX PRO 3000, RTX PRO 4000, RTX PRO 4500, RTX PRO 5000").since(&[570, 86, 16]),
    sm(121, "DGX Spark, GB10").on_arm().since(&[580, 94, 13]),
    gfx(0x803, "RX 580, RX 470, RX 480, RX 570, RX 590"),
    gfx(0x900, "RX Vega 64, RX Vega 56, MI25"),
    gfx(0x906, "MI50, MI60, Radeon VII"),
    gfx(0x908, "MI100"),
    gfx(0x90a, "MI250X, MI210, MI250"),
    gfx(0x942, "MI300X, MI325X, MI300A, MI308X, MI300"),
    gfx(0x950, "MI355X, MI350X"),
    gfx(0x1010, "RX 5700, RX 5600"),
    gfx(0x1011, "PRO V520"),
    gfx(0x1012, "RX 5500"),
    gfx(0x1030, "RX 6900, RX 6800, RX 6950, PRO W6800, PRO V620"),
    gfx(0x1031, "RX 6700, RX 6750"),
    gfx(0x1032, "RX 6600, RX 6650"),
    gfx(0x1034, "RX 6500, RX 6400"),
    gfx(0x1035, "Radeon 680M"),
    gfx(0x1100, "RX 7900, PRO W7900, PRO W7800"),
    gfx(0x1101, "RX 7800, RX 7700, PRO W7700, PRO V710"),
    gfx(0x1102, "RX 7600"),
    gfx(0x1103, "Radeon 780M, Radeon 760M"),
    gfx(0x1150, "Radeon 890M, Radeon 880M"),
    gfx(0x1151, "Radeon 8060S, Radeon 8050S, Strix Halo"),
    gfx(0x1200, "RX 9060"),
    gfx(0x1201, "RX 9070, AI PRO R9700"),
];

/// Words before a product's name that never change which chip it has.
pub(crate) const BRANDS: &[&str] = &[
    "nvidia", "amd", "geforce", "tesla", "grid", "instinct", "radeon",
];

/// Words that a name can be typed without.
pub(crate) const OPTIONAL_PREFIXES: &[&str] = &["quadro", "jetson", "radeon", "rtx", "gtx", "pro"];

/// Words after a product's name that never change which chip it has; longer ones first where they share a start.
#[rustfmt::skip]
pub(crate) const VARIANT_WORDS: &[&str] = &[
    "ti", "super", "laptop", "mobile", "gpu", "with", "maxq", "design", "generation", "blackwell", "server",
    "workstation", "edition", "sff", "pcie", "nvl", "sxm2", "sxm3", "sxm4", "sxm5", "sxm6", "sxm", "hbm2e", "hbm2",
    "hbm3e", "hbm3", "3e", "ac", "dgxs", "nvgpu", "xtx", "xt", "gre", "oam", "graphics", "v2", "d",
];
