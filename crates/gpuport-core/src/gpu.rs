//! A GPU, named by chip or by product.

use crate::catalog::{
    self, BRANDS, Chip, OPTIONAL_PREFIXES, PRODUCTS, ProductLine, Source, VARIANT_WORDS,
};
use crate::{AmdTarget, Api, Cpu, CudaTarget, Driver, Error, ErrorKind, Gfx, Sm};
use std::{fmt, str::FromStr};

/// An NVIDIA or AMD GPU.
///
/// ```
/// # use gpuport_core::Gpu;
/// let gpu: Gpu = "NVIDIA H100 80GB HBM3".parse()?;
/// assert_eq!((gpu.to_string().as_str(), gpu.product()), ("sm_90", Some("H100")));
/// # Ok::<(), gpuport_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gpu {
    chip: Chip,
    /// The modes that an AMD GPU was said to be in.
    modes: Option<AmdTarget>,
    product: Option<(&'static str, &'static ProductLine)>,
}

impl Gpu {
    fn of(chip: Chip) -> Self {
        Self {
            chip,
            modes: None,
            product: None,
        }
    }

    /// Every GPU in the catalog: NVIDIA's, then AMD's, each by number.
    pub fn all() -> impl Iterator<Item = Self> {
        let nvidia = catalog::ARCHITECTURES
            .iter()
            .map(|architecture| Chip::Nvidia(architecture.sm));
        nvidia
            .chain(catalog::AMD_GPUS.iter().map(|gpu| Chip::Amd(gpu.processor)))
            .map(Self::of)
    }

    pub(crate) fn chip(self) -> Chip {
        self.chip
    }

    /// [`Api::Cuda`] or [`Api::Rocm`].
    pub fn api(self) -> Api {
        match self.chip {
            Chip::Nvidia(_) => Api::Cuda,
            Chip::Amd(_) => Api::Rocm,
        }
    }

    /// The compute capability of an NVIDIA GPU.
    pub fn sm(self) -> Option<Sm> {
        match self.chip {
            Chip::Nvidia(sm) => Some(sm),
            Chip::Amd(_) => None,
        }
    }

    /// The processor of an AMD GPU, with the modes that it was said to be in.
    pub fn amd_target(self) -> Option<AmdTarget> {
        match self.chip {
            Chip::Nvidia(_) => None,
            Chip::Amd(processor) => Some(self.modes.unwrap_or(AmdTarget::new(processor))),
        }
    }

    /// The product that this GPU was named by.
    pub fn product(self) -> Option<&'static str> {
        self.product.map(|(name, _)| name)
    }

    /// Products with this chip, best known first.
    pub fn products(self) -> impl Iterator<Item = &'static str> {
        PRODUCTS
            .iter()
            .filter(move |line| line.chip == self.chip)
            .flat_map(ProductLine::names)
    }

    /// The generation, such as `Hopper`; `None` for a GPU newer than the catalog.
    pub fn generation(self) -> Option<&'static str> {
        match self.chip {
            Chip::Nvidia(sm) => catalog::architecture_of(sm).map(|known| known.generation),
            Chip::Amd(processor) => catalog::amd_gpu(processor).map(|known| known.generation),
        }
    }

    /// Whether this is one of NVIDIA's embedded GPUs, which take no desktop cubins.
    pub fn is_tegra(self) -> bool {
        self.sm().is_some_and(catalog::is_tegra)
    }

    /// The first driver that supports it, if known.
    pub fn first_driver(self) -> Option<Driver> {
        self.product
            .and_then(|(_, line)| line.first_driver)
            .or_else(|| match self.chip {
                Chip::Nvidia(sm) => catalog::architecture_of(sm).map(|known| known.first_driver),
                Chip::Amd(processor) => catalog::amd_gpu(processor)?.first_rocm.map(Driver::from),
            })
    }

    /// The last driver branch that supports it; `None` while it is current.
    pub fn last_driver(self) -> Option<Driver> {
        catalog::architecture_of(self.sm()?)?.last_branch
    }

    /// Where its range of drivers comes from.
    pub fn source(self) -> Option<Source> {
        match self.chip {
            Chip::Nvidia(sm) => catalog::architecture_of(sm).map(|known| known.source),
            Chip::Amd(processor) => catalog::amd_gpu(processor).map(|known| {
                if known.first_rocm.is_some() {
                    catalog::ROCM_HISTORY
                } else {
                    catalog::LLVM_GUIDE
                }
            }),
        }
    }

    /// The only CPU that the named product is sold with.
    pub fn host_cpu(self) -> Option<Cpu> {
        self.product.and_then(|(_, line)| line.cpu)
    }

    /// `H100 (sm_90)`, or just `sm_90`.
    pub(crate) fn in_words(self) -> String {
        self.product()
            .map_or_else(|| self.to_string(), |product| format!("{product} ({self})"))
    }
}

impl From<Sm> for Gpu {
    fn from(sm: Sm) -> Self {
        Self::of(Chip::Nvidia(sm))
    }
}

impl From<Gfx> for Gpu {
    fn from(processor: Gfx) -> Self {
        Self::of(Chip::Amd(processor))
    }
}

/// Prints the chip: `sm_90`, `gfx90a`.
impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.chip {
            Chip::Nvidia(sm) => sm.fmt(f),
            Chip::Amd(processor) => self.modes.unwrap_or(AmdTarget::new(processor)).fmt(f),
        }
    }
}

/// Reads `sm_86`, `8.6`, `86`, `gfx942`, or a product in any letter case and spacing. The error suggests names.
impl FromStr for Gpu {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // Numbers that the catalog lacks are future GPUs from 10.0 on, and typing mistakes below it.
        let is_possible = |sm: Sm| sm.major() >= 10 || catalog::architecture_of(sm).is_some();
        let is_product_number = text.trim().parse::<u16>().is_ok_and(|number| number >= 200);
        if let Some(sm) = text
            .parse()
            .ok()
            .map(CudaTarget::sm)
            .filter(|&sm| is_possible(sm) && !is_product_number)
        {
            return Ok(sm.into());
        }
        if let Some(target) = text
            .parse::<AmdTarget>()
            .ok()
            .filter(|target| !target.processor().is_generic())
        {
            let modes = Some(target).filter(|&target| target != AmdTarget::new(target.processor()));
            return Ok(Self {
                modes,
                ..target.processor().into()
            });
        }
        let typed = squash(text);
        find_product(without_prefixes(&typed, BRANDS)).ok_or_else(|| {
            let advice = match suggestions(without_prefixes(&typed, BRANDS)) {
                near if near.is_empty() => {
                    "name a product, or a chip such as sm_86 or gfx942".into()
                }
                near => format!("did you mean {}?", near.join(", ")),
            };
            Error::new(
                ErrorKind::InvalidValue,
                format!("unknown GPU `{}`; {advice}", text.escape_debug()),
            )
        })
    }
}

serde_as_text!(Gpu);

fn squash(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

fn without_prefixes<'a>(mut name: &'a str, prefixes: &[&str]) -> &'a str {
    while let Some(rest) = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)) {
        name = rest;
    }
    name
}

fn products() -> impl Iterator<Item = (&'static str, &'static ProductLine)> {
    PRODUCTS
        .iter()
        .flat_map(|line| line.names().map(move |name| (name, line)))
}

/// Whether `rest` only tells variants of one product apart, as `80gbhbm3` does.
fn is_variant(mut rest: &str) -> bool {
    loop {
        rest = without_prefixes(rest, VARIANT_WORDS);
        let unit = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_size = (1..=3).contains(&(rest.len() - unit.len())) && !rest.starts_with('0');
        match unit.strip_prefix("gb").or_else(|| unit.strip_prefix('g')) {
            Some(after) if is_size => rest = after,
            _ => return rest.is_empty(),
        }
    }
}

/// Full names are tried before shortened ones, which must fit one chip only: `rtx4000` does not.
fn find_product(typed: &str) -> Option<Gpu> {
    let matching = |prefixes: &[&str], typed: &str| -> Vec<(usize, Gpu)> {
        // A name's digits must all have been typed, which rules most names out cheaply.
        let may_match = |name: &str| {
            name.bytes()
                .filter(u8::is_ascii_digit)
                .all(|digit| typed.as_bytes().contains(&digit))
        };
        let matched = products()
            .filter(|(name, _)| may_match(name))
            .filter_map(|(name, line)| {
                let squashed = squash(name);
                let key = without_prefixes(&squashed, prefixes);
                let gpu = Gpu {
                    product: Some((name, line)),
                    ..Gpu::of(line.chip)
                };
                typed
                    .strip_prefix(key)
                    .is_some_and(is_variant)
                    .then_some((key.len(), gpu))
            });
        matched.collect()
    };
    let longest = |found: Vec<(usize, Gpu)>| {
        found
            .into_iter()
            .max_by_key(|&(length, _)| length)
            .map(|(_, gpu)| gpu)
    };
    longest(matching(&[], typed)).or_else(|| {
        let short = without_prefixes(typed, OPTIONAL_PREFIXES);
        let mut found = matching(OPTIONAL_PREFIXES, short);
        // What was typed before the number must be part of the name: there is no GTX 4090.
        let prefix = &typed[..typed.len() - short.len()];
        let is_consistent =
            |gpu: &Gpu| prefix == "quadro" || squash(gpu.product().unwrap_or("")).contains(prefix);
        found.retain(|(_, gpu)| is_consistent(gpu));
        let is_reused_number =
            products().any(|(name, _)| squash(name).ends_with(&format!("rtx{short}ada")));
        let is_one_chip = found.iter().all(|(_, gpu)| gpu.chip == found[0].1.chip);
        longest(found).filter(|_| is_one_chip && (!is_reused_number || prefix.contains("pro")))
    })
}

fn suggestions(typed: &str) -> Vec<String> {
    let chips = Gpu::all().map(|gpu| gpu.to_string());
    let mut near: Vec<(usize, String)> = products()
        .map(|(name, _)| name.to_owned())
        .chain(chips)
        .filter(|_| (2..64).contains(&typed.len()))
        .map(|name| {
            let key = squash(&name);
            let is_part = typed.len() >= 4 && key.contains(typed);
            (
                if is_part {
                    0
                } else {
                    strsim::damerau_levenshtein(typed, &key)
                },
                name,
            )
        })
        .filter(|&(distance, _)| distance <= 1 + typed.len() / 5)
        .collect();
    near.sort_by_key(|&(distance, _)| distance);
    let best = near.first().map(|&(distance, _)| distance);
    near.into_iter()
        .filter(|&(distance, _)| Some(distance) == best)
        .take(5)
        .map(|(_, name)| name)
        .collect()
}
