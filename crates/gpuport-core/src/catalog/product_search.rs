//! Finds the product that a name means, among the best known ones and in the vendors' tables.

use super::facts::Catalog;
use super::product_names::{self, Entry};
use super::products::{Chip, Listing, Product};
use super::spelling::{BRANDS, key, squash, without_decoration, without_prefixes};
use super::{dies, short_names, spelling};
use crate::error::{Error, ErrorKind};
use indexmap::IndexMap;

const MOST_SUGGESTIONS: usize = 5;
/// The letters with which a virtual GPU's name tells the boards of one product apart, as in
/// `GRID V100DX-8Q`.
const BOARD_LETTERS: [char; 7] = ['c', 'd', 'l', 'm', 'p', 's', 'x'];

pub(super) enum Found {
    Product(Product),
    /// Only its die was recognised.
    Chip(Chip),
}

/// What a name is in the tables.
enum Meaning {
    Product(Product),
    /// Cards with different chips were sold under it.
    Several(Entry),
}

impl Catalog {
    pub(super) fn find_product(&'static self, name: &str) -> Result<Found, Error> {
        let plain = without_decoration(name);
        if let Some(found) = self.find_by_die_and_name(&plain) {
            return Ok(found);
        }

        let plain = in_brackets(&plain).unwrap_or(&plain);
        match self.meaning_of(plain).or_else(|| self.virtual_gpu(plain)) {
            Some(Meaning::Product(product)) => Ok(Found::Product(product)),
            Some(Meaning::Several(entry)) => Err(several_chips(name, entry)),
            None => match dies::chips_of_bare_die(&key(plain))[..] {
                [chip] => Ok(Found::Chip(chip.into())),
                _ => Err(self.unknown_gpu(name)),
            },
        }
    }

    /// `lspci` prints `GK208B [GeForce GT 730]`, and the die then says more than the name.
    fn find_by_die_and_name(&'static self, text: &str) -> Option<Found> {
        let (die, _) = text.split_once('[')?;
        let [chip] = dies::chips_of_die(die)[..] else {
            return None;
        };
        let chip = Chip::from(chip);
        Some(match self.meaning_of(in_brackets(text)?) {
            Some(Meaning::Product(product)) if product.chip == chip => Found::Product(product),
            _ => Found::Chip(chip),
        })
    }

    /// A short name stands, unless the tables have a longer one with another chip: the GTX 750 v2
    /// is no variant of the GTX 750.
    fn meaning_of(&'static self, name: &str) -> Option<Meaning> {
        let short = short_names::find(name, self.products());
        let full = product_names::find(&key(name));
        let (short, full) = match (short, full) {
            (Some(short), Some(full)) => (short, full),
            (Some(short), None) => return Some(Meaning::Product(with_own_listing(short.product))),
            (None, full) => return self.meaning_of_entry(full?.entry),
        };

        let mut product = short.product;
        let is_short_closer = short.variant_length < full.variant_length;
        if product.is_from_user && short.variant_length <= full.variant_length {
            return Some(Meaning::Product(product));
        }
        if full.entry.chips() != [product.chip] && !is_short_closer {
            return self.meaning_of_entry(full.entry);
        }

        product = with_own_listing(product);
        let listed_from = full.entry.listed_from;
        if !is_short_closer && !listed_from.is_empty() && listed_from != product.listing.drivers {
            product.listing = listing_of(full.entry);
        }
        Some(Meaning::Product(product))
    }

    fn meaning_of_entry(&self, entry: Entry) -> Option<Meaning> {
        let [chip] = entry.chips()[..] else {
            return Some(Meaning::Several(entry));
        };
        Some(Meaning::Product(Product {
            name: entry.name,
            chip,
            host: None,
            first_driver: None,
            listing: listing_of(entry),
            source: self.sources.find(entry.source).ok()?,
            is_from_user: false,
        }))
    }

    /// Reads `GRID A100D-4C`, `NVIDIA L40S-4Q` and the like, in lower case.
    fn virtual_gpu(&'static self, name: &str) -> Option<Meaning> {
        let mut board = spelling::without_vgpu_profile(name)?;
        loop {
            // Only Turing's workstation cards are called `GRID RTX`.
            let as_quadro = || self.meaning_of(&format!("quadro {}", board.strip_prefix("grid")?));
            if let Some(meaning) = self.meaning_of(board).or_else(as_quadro) {
                return Some(meaning);
            }
            board = board.strip_suffix(BOARD_LETTERS)?;
        }
    }

    fn unknown_gpu(&'static self, name: &str) -> Error {
        let known = self.every_name();
        let suggestions = nearest(name, &known);
        let advice = if suggestions.is_empty() {
            "name a product, or a chip such as sm_86 or gfx942".to_owned()
        } else {
            let names = suggestions.join(", ");
            format!("these names are similar, but may be other chips than yours: {names}")
        };
        let message = format!("unknown GPU `{}`; {advice}", name.escape_debug());
        Error::new(ErrorKind::InvalidValue, message)
    }

    /// Each key, with the name to suggest for it. The best known come first.
    fn every_name(&'static self) -> IndexMap<String, String> {
        let mut names = IndexMap::new();
        for product in self.products() {
            let in_words = format!("{} ({})", product.name, product.chip);
            names.insert(key(product.name), in_words);
        }
        for gpu in self.gpus() {
            names.insert(key(&gpu.to_string()), gpu.to_string());
        }
        for entry in product_names::all() {
            if let [chip] = entry.chips()[..] {
                let in_words = format!("{} ({chip})", entry.name);
                names.entry(key(entry.name)).or_insert(in_words);
            }
        }
        names
    }
}

fn in_brackets(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once('[')?;
    Some(rest.split_once(']')?.0)
}

fn listing_of(entry: Entry) -> Listing {
    Listing {
        name: entry.name,
        drivers: entry.listed_from,
    }
}

/// A row of short names has one first driver for all, and the generated table has each one's own.
fn with_own_listing(mut product: Product) -> Product {
    if !product.is_from_user
        && let Some(entry) = product_names::find_exactly(&key(product.name))
        && !entry.listed_from.is_empty()
    {
        product.listing.drivers = entry.listed_from;
    }
    product
}

fn several_chips(name: &str, entry: Entry) -> Error {
    let chips: Vec<String> = entry.chips().iter().map(Chip::to_string).collect();
    let message = format!(
        "GPUs with different chips are called `{}`; name yours, such as {}, or give the line \
         that lspci prints for it",
        name.escape_debug(),
        chips.join(", ")
    );
    Error::new(ErrorKind::InvalidValue, message)
}

/// The names whose keys are nearest to a name that was not understood.
fn nearest<'a>(name: &str, known: &'a IndexMap<String, String>) -> Vec<&'a str> {
    let squashed = squash(name);
    let typed = without_prefixes(&squashed, BRANDS);
    if !(2..64).contains(&typed.len()) {
        return Vec::new();
    }

    let distance_to = |key: &String| {
        if typed.len() >= 4 && key.contains(typed) {
            0
        } else {
            strsim::damerau_levenshtein(typed, key)
        }
    };
    let tolerated = 1 + typed.len() / 5;
    let nearest = known.keys().map(distance_to).fold(tolerated, usize::min);

    let near = known.iter().filter(|(key, _)| distance_to(key) == nearest);
    let names = near.map(|(_, name)| name.as_str());
    names.take(MOST_SUGGESTIONS).collect()
}

#[cfg(test)]
mod tests {
    use crate::Gpu;

    fn gpu(name: &str) -> Gpu {
        name.parse().unwrap()
    }

    #[track_caller]
    fn assert_chip(name: &str, chip: &str) {
        assert_eq!(gpu(name).to_string(), chip, "{name}");
    }

    fn error(name: &str) -> String {
        name.parse::<Gpu>().unwrap_err().to_string()
    }

    #[test]
    fn a_longer_name_may_be_another_chip() {
        assert_chip("GeForce GTX 750 v2", "sm_52");
        assert_chip("GeForce GTX 750 Ti", "sm_50");
        assert_chip("Quadro M2000M", "sm_50");
        assert_chip("AMD Radeon RX 6700S", "gfx1032");
        assert_chip("AMD Radeon RX 6800M", "gfx1031");
    }

    #[test]
    fn the_two_vendors_share_some_numbers() {
        assert_chip("GeForce 840M", "sm_50");
        assert_chip("AMD Radeon(TM) 860M Graphics", "gfx1152");
        assert!("GeForce 780M".parse::<Gpu>().is_err());
    }

    #[test]
    fn virtual_gpus_are_their_boards() {
        assert_chip("GRID A100D-4C", "sm_80");
        assert_chip("NVIDIA A10-12Q", "sm_86");
        assert_chip("NVIDIA H100XM-1-10CME", "sm_90");
        assert_chip("GRID V100DX-8Q", "sm_70");
        assert_chip("GRID RTX6000P-4Q", "sm_75");
        assert_chip("NVIDIA RTX6000-Ada-4Q", "sm_89");
        assert_chip("AMD Instinct MI300X VF", "gfx942");
    }

    #[test]
    fn a_mig_slice_is_its_gpu() {
        assert_eq!(gpu("NVIDIA H100 80GB HBM3 MIG 1g.10gb"), gpu("h100"));
        assert_eq!(gpu("NVIDIA-A100-SXM4-40GB-MIG-3g.20gb"), gpu("a100"));
    }

    #[test]
    fn a_name_of_several_chips_is_refused_unless_lspci_gives_the_die() {
        assert!(error("GeForce GT 730").contains("sm_21, sm_30, sm_35"));
        let line = "01:00.0 VGA compatible controller: NVIDIA Corporation GK208B [GeForce GT 730]";
        assert_chip(&format!("{line} (rev a1)"), "sm_35");
    }

    #[test]
    fn a_die_alone_names_its_chip() {
        assert_chip("GA102", "sm_86");
        assert_chip("Navi 31", "gfx1100");
        assert!("GA102 High Definition Audio".parse::<Gpu>().is_err());
    }

    #[test]
    fn a_variant_has_its_own_first_driver() {
        let variant = gpu("NVIDIA GeForce RTX 4070 SUPER");
        assert_eq!(variant.product(), Some("RTX 4070"));
        assert_eq!(variant.first_driver().unwrap().to_string(), "550.54.14");
    }

    #[test]
    fn a_suggestion_names_its_chip() {
        assert!(error("NVIDIA h1000").contains("H100 (sm_90)"));
        assert!(error("voodoo").contains("name a product"));
    }
}
