//! A GPU, named by chip or by product.

use super::facts::Catalog;
use super::product_search::Found;
use super::products::{Chip, Product};
use super::source::Source;
use crate::error::Error;
use crate::model::amd_target::{AmdTarget, Gfx};
use crate::model::cuda_target::{CudaTarget, Sm};
use crate::model::driver::Driver;
use crate::model::host::Cpu;
use crate::model::target::{Api, Target};
use std::hash::{Hash, Hasher};
use std::{fmt, str::FromStr};

/// An NVIDIA or AMD GPU.
///
/// ```
/// # use gpuport_core::Gpu;
/// let gpu: Gpu = "NVIDIA H100 80GB HBM3".parse()?;
/// assert_eq!(gpu.to_string(), "sm_90");
/// assert_eq!(gpu.product(), Some("H100"));
/// # Ok::<(), gpuport_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Gpu {
    /// A CUDA target here has no suffix. An AMD one has the modes that the GPU was said to be in.
    target: Target,
    product: Option<Product>,
    catalog: &'static Catalog,
}

impl Catalog {
    /// Every GPU: NVIDIA's, then AMD's, each by number.
    pub fn gpus(&'static self) -> impl Iterator<Item = Gpu> {
        let nvidia = self.nvidia.all().iter().map(|gpu| Chip::Nvidia(gpu.sm));
        let amd = self.amd().gpus().map(|gpu| Chip::Amd(gpu.gfx));
        nvidia.chain(amd).map(|chip| self.gpu_with(chip))
    }

    /// Reads `sm_86`, `8.6`, `86`, `gfx942`, or a product in any letter case and spacing: as
    /// people write it, or as `nvidia-smi`, `rocminfo` or `lspci` print it. The error suggests
    /// names.
    pub fn gpu(&'static self, name: &str) -> Result<Gpu, Error> {
        if let Some(target) = self.chip_named(name) {
            return Ok(self.gpu_of(target));
        }

        Ok(match self.find_product(name)? {
            Found::Product(product) => Gpu {
                product: Some(product),
                ..self.gpu_with(product.chip)
            },
            Found::Chip(chip) => self.gpu_with(chip),
        })
    }

    /// The GPU that a target is named after, whether or not the catalog knows it.
    pub fn gpu_of(&'static self, target: Target) -> Gpu {
        let target = match target {
            Target::Cuda(target) => Target::Cuda(target.sm().into()),
            Target::Amd(_) => target,
        };
        Gpu {
            target,
            product: None,
            catalog: self,
        }
    }

    fn gpu_with(&'static self, chip: Chip) -> Gpu {
        self.gpu_of(match chip {
            Chip::Nvidia(sm) => Target::Cuda(sm.into()),
            Chip::Amd(gfx) => Target::Amd(AmdTarget::new(gfx)),
        })
    }

    fn chip_named(&self, name: &str) -> Option<Target> {
        // A bare `580` is the GTX 580, not a capability of 58.0.
        if name.trim().parse::<u16>().is_ok_and(|number| number >= 200) {
            return None;
        }
        let target: Target = name.parse().ok()?;
        let is_possible = match target {
            // A number that the catalog lacks is a future GPU from 10.0 on, and a typing mistake
            // below that.
            Target::Cuda(cuda) => cuda.sm().major() >= 10 || self.nvidia.find(cuda.sm()).is_some(),
            Target::Amd(amd) => !amd.processor().is_generic(),
        };
        is_possible.then_some(target)
    }
}

impl Gpu {
    /// Every GPU in the built-in catalog: NVIDIA's, then AMD's, each by number.
    pub fn all() -> impl Iterator<Item = Self> {
        Catalog::builtin().gpus()
    }

    /// The catalog that describes it.
    pub fn catalog(self) -> &'static Catalog {
        self.catalog
    }

    pub(crate) fn target(self) -> Target {
        self.target
    }

    fn chip(self) -> Chip {
        self.target.into()
    }

    /// [`Api::Cuda`] or [`Api::Rocm`].
    pub fn api(self) -> Api {
        self.target.api()
    }

    /// The compute capability of an NVIDIA GPU.
    pub fn sm(self) -> Option<Sm> {
        match self.target {
            Target::Cuda(target) => Some(target.sm()),
            Target::Amd(_) => None,
        }
    }

    /// The processor of an AMD GPU, with the modes that it was said to be in.
    pub fn amd_target(self) -> Option<AmdTarget> {
        match self.target {
            Target::Cuda(_) => None,
            Target::Amd(target) => Some(target),
        }
    }

    /// The product that this GPU was named by.
    pub fn product(self) -> Option<&'static str> {
        self.product.map(|product| product.name)
    }

    /// A name that parses back to this GPU: its product if it was named by one, or else its chip.
    /// The chip alone would lose the product's host and first driver.
    pub fn id(self) -> String {
        self.product()
            .map_or_else(|| self.to_string(), String::from)
    }

    /// Products with this chip, best known first.
    pub fn products(self) -> impl Iterator<Item = &'static str> {
        self.catalog
            .products_with(self.chip())
            .map(|product| product.name)
    }

    /// The generation, such as `Hopper`; `None` for a GPU newer than the catalog.
    pub fn generation(self) -> Option<&'static str> {
        self.catalog.generation_of(self.chip())
    }

    /// Whether this is one of NVIDIA's embedded GPUs, which take no desktop cubins.
    pub fn is_tegra(self) -> bool {
        self.sm().is_some_and(|sm| self.catalog.nvidia.is_tegra(sm))
    }

    /// The same GPU under the number that a later toolkit gave it: `sm_110` for `sm_101`.
    pub fn renamed_to(self) -> Option<Self> {
        let sm = self.catalog.nvidia.renamed_to(self.sm()?)?;
        Some(self.catalog.gpu_with(Chip::Nvidia(sm)))
    }

    /// The first driver that is known to support it. An earlier one that knows its chip may too.
    pub fn first_driver(self) -> Option<Driver> {
        let first_listing = self.first_listings().first().copied();
        first_listing.or_else(|| self.earliest_driver().filter(|_| self.has_known_drivers()))
    }

    /// The first driver that may support it.
    pub(crate) fn earliest_driver(self) -> Option<Driver> {
        let of_product = self.product.and_then(|product| product.first_driver);
        of_product.or_else(|| match self.chip() {
            Chip::Nvidia(sm) => Some(self.catalog.nvidia.find(sm)?.first_driver),
            Chip::Amd(gfx) => {
                let processor = self.catalog.amd().find_gpu(gfx)?;
                let earliest = processor.earliest_rocm.or(processor.first_rocm);
                earliest.map(Driver::from)
            }
        })
    }

    /// Where that is later than the [earliest](Self::earliest_driver), the first release to list
    /// it in each branch that has it. All releases from the last of these on do.
    pub(crate) fn first_listings(self) -> Vec<Driver> {
        let product = self.product;
        if product.is_some_and(|product| product.first_driver.is_some()) {
            return Vec::new();
        }
        let Chip::Amd(gfx) = self.chip() else {
            return product
                .iter()
                .flat_map(|each| each.listing.drivers())
                .collect();
        };
        let processor = self.catalog.amd().find_gpu(gfx);
        let first = processor.and_then(|processor| processor.first_rocm);
        first.into_iter().map(Driver::from).collect()
    }

    /// False for a GPU that the catalog lacks, and for a processor that no known release runs yet.
    pub(crate) fn has_known_drivers(self) -> bool {
        match self.chip() {
            Chip::Nvidia(sm) => self.catalog.nvidia.find(sm).is_some(),
            Chip::Amd(gfx) => self.catalog.amd().find_gpu(gfx).is_some_and(|processor| {
                processor.first_rocm.is_some() || processor.earliest_rocm.is_none()
            }),
        }
    }

    /// The last driver branch or ROCm release that supports it; `None` while it is current.
    pub fn last_driver(self) -> Option<Driver> {
        match self.chip() {
            Chip::Nvidia(sm) => self.catalog.nvidia.find(sm)?.last_driver,
            Chip::Amd(gfx) => self
                .catalog
                .amd()
                .find_gpu(gfx)?
                .last_rocm
                .map(Driver::from),
        }
    }

    /// Whether the driver is of the kind that this GPU uses: its vendor's, and JetPack only on a
    /// Jetson. It may still be too old or too new.
    pub fn takes(self, driver: Driver) -> bool {
        driver.api() == self.api() && (self.is_tegra() || !driver.is_jetpack())
    }

    /// Whether the driver came after the last one that supports this GPU.
    pub fn is_dropped_by(self, driver: Driver) -> bool {
        let Some(last) = self.last_driver() else {
            return false;
        };
        // Windows numbers run above their branch (582 is of branch 580), so a GPU lasts until
        // the next branch that is known.
        match self.catalog.releases.branch_after(last) {
            Some(next) => driver.is_at_least(next),
            None => driver.api() == last.api() && !last.is_at_least(driver),
        }
    }

    /// Where its chip's range of drivers comes from.
    pub fn source(self) -> Option<Source> {
        match self.chip() {
            Chip::Nvidia(sm) => Some(self.catalog.nvidia.find(sm)?.source),
            Chip::Amd(gfx) => Some(self.catalog.amd().find_gpu(gfx)?.source),
        }
    }

    /// Where the facts about the named product come from, such as its own first driver.
    pub fn product_source(self) -> Option<Source> {
        self.product.map(|product| product.source)
    }

    /// The only CPU that the named product is sold with.
    pub fn host_cpu(self) -> Option<Cpu> {
        self.product?.host
    }

    /// The only CPU that this GPU is found with, even if it was named by its chip: every `sm_121`
    /// is joined to an Arm processor.
    pub fn only_host_cpu(self) -> Option<Cpu> {
        if let Some(cpu) = self.host_cpu() {
            return Some(cpu);
        }
        if self.is_tegra() {
            return Some(Cpu::Aarch64);
        }
        let products = self.catalog.products_with(self.chip());
        let mut hosts = products.map(|product| product.host);
        let first = hosts.next()?;
        if hosts.all(|host| host == first) {
            first
        } else {
            None
        }
    }

    /// As [`in_words`](Self::in_words), but with the very model, where its drivers are its own.
    pub(crate) fn in_full(self) -> String {
        match self.product {
            Some(product) => format!("{} ({self})", product.listing.name),
            None => self.to_string(),
        }
    }

    /// `H100 (sm_90)`, or just `sm_90`.
    pub(crate) fn in_words(self) -> String {
        match self.product() {
            Some(product) => format!("{product} ({self})"),
            None => self.to_string(),
        }
    }
}

/// The catalog does not tell two GPUs apart, nor do the variants of one product.
impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        self.target == other.target && self.product() == other.product()
    }
}

impl Eq for Gpu {}

impl Hash for Gpu {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.target.hash(state);
        self.product().hash(state);
    }
}

impl From<Sm> for Gpu {
    fn from(sm: Sm) -> Self {
        Catalog::builtin().gpu_of(Target::Cuda(CudaTarget::from(sm)))
    }
}

impl From<Gfx> for Gpu {
    fn from(processor: Gfx) -> Self {
        Catalog::builtin().gpu_with(Chip::Amd(processor))
    }
}

/// Prints the chip: `sm_90`, `gfx90a`.
impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.target.fmt(f)
    }
}

/// Looks the name up in the built-in catalog; see [`Catalog::gpu`].
impl FromStr for Gpu {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Catalog::builtin().gpu(text)
    }
}

serde_as_text!(Gpu, id);

#[cfg(test)]
mod tests {
    use super::*;

    fn gpu(name: &str) -> Gpu {
        name.parse().unwrap()
    }

    #[test]
    fn every_product_parses_back_from_its_id() {
        for product in Catalog::builtin().products() {
            assert_eq!(gpu(product.name).product(), Some(product.name));
            assert_eq!(gpu(product.name).id(), product.name);
        }
    }

    #[cfg(feature = "serde")]
    #[test]
    fn a_saved_gpu_keeps_its_product() {
        let saved = serde_json::to_string(&gpu("gh200")).unwrap();
        let restored: Gpu = serde_json::from_str(&saved).unwrap();
        assert_eq!(restored.host_cpu(), Some(Cpu::Aarch64));

        let by_chip: Gpu = serde_json::from_str(r#""sm_90""#).unwrap();
        assert_eq!(by_chip, gpu("sm_90"));
    }

    #[test]
    fn a_chip_implies_a_host_only_if_all_its_products_do() {
        assert_eq!(gpu("sm_121").only_host_cpu(), Some(Cpu::Aarch64));
        assert_eq!(gpu("sm_87").only_host_cpu(), Some(Cpu::Aarch64));
        assert_eq!(gpu("sm_90").only_host_cpu(), None);
    }

    #[test]
    fn a_product_may_come_later_than_its_chip() {
        assert_eq!(gpu("sm_103").first_driver().unwrap().to_string(), "575");
        assert_eq!(gpu("B300").first_driver().unwrap().to_string(), "580.82.07");
        assert_ne!(gpu("B300").product_source(), gpu("B300").source());
    }

    #[test]
    fn a_gpu_lasts_through_the_windows_numbers_of_its_last_branch() {
        assert!(!gpu("v100").is_dropped_by("582.16".parse().unwrap()));
        assert!(gpu("v100").is_dropped_by("591.44".parse().unwrap()));
        assert!(!gpu("v100").is_dropped_by("rocm7.0".parse().unwrap()));
    }

    #[test]
    fn an_unknown_number_is_a_future_gpu_only_from_10_0_on() {
        assert_eq!(gpu("sm_130").generation(), None);
        assert!("sm_85".parse::<Gpu>().is_err());
    }
}
