//! Finds one of the best known products, by any of the short names that people type.

use super::products::Product;
use super::spelling::{BRANDS, is_variant, squash, vendor_in, without_prefixes};

/// Words that a name can be typed without, as in `4090` for `RTX 4090`.
const SERIES: &[&str] = &["quadro", "jetson", "radeon", "rtx", "gtx", "pro"];

#[derive(Clone, Copy)]
pub(super) struct Match {
    pub(super) product: Product,
    /// How much of what was typed is a variant, rather than the product's name.
    pub(super) variant_length: usize,
}

/// The product that `name` means. Full names are tried before those that lack their series.
pub(super) fn find(name: &str, products: impl Iterator<Item = Product>) -> Option<Match> {
    let squashed = squash(name);
    let vendor = vendor_in(&squashed);
    let is_of_vendor = |product: &Product| {
        product.is_from_user || vendor.is_none_or(|vendor| vendor == product.chip.api())
    };
    let typed = without_prefixes(&squashed, BRANDS);

    // This rules out most names without the cost of squashing them.
    let has_only_typed_digits = |product: &Product| {
        let mut digits = product.name.bytes().filter(u8::is_ascii_digit);
        digits.all(|digit| typed.as_bytes().contains(&digit))
    };
    let products = products.filter(is_of_vendor).filter(has_only_typed_digits);
    let products: Vec<Product> = products.collect();
    longest(&matching(typed, &products, &[])).or_else(|| find_without_series(typed, &products))
}

/// A name that lacks its series must fit one chip only. `4090` does, and `rtx4000` does not.
fn find_without_series(typed: &str, products: &[Product]) -> Option<Match> {
    let model = without_prefixes(typed, SERIES);
    let series = &typed[..typed.len() - model.len()];

    // What was typed of the series must be right: there is no GTX 4090. People still call any
    // workstation card a Quadro.
    let mut matches = matching(model, products, SERIES);
    matches.retain(|found| series == "quadro" || squash(found.product.name).contains(series));

    // `rtx4000` may be short for `RTX 4000 Ada` too, which is another chip than `RTX PRO 4000`.
    let ada_name = format!("rtx{model}ada");
    let has_ada_namesake = products
        .iter()
        .any(|product| squash(product.name).ends_with(&ada_name));
    if has_ada_namesake && !series.contains("pro") {
        return None;
    }

    let best = longest(&matches)?;
    let is_one_chip = matches
        .iter()
        .all(|found| found.product.chip == best.product.chip);
    is_one_chip.then_some(best)
}

/// The products whose names, less these prefixes, are what was typed or a variant of it.
fn matching(typed: &str, products: &[Product], prefixes: &[&str]) -> Vec<Match> {
    let mut matches = Vec::new();
    for &product in products {
        let squashed = squash(product.name);
        let name = without_prefixes(&squashed, prefixes);
        if typed.strip_prefix(name).is_some_and(is_variant) {
            matches.push(Match {
                product,
                variant_length: typed.len() - name.len(),
            });
        }
    }
    matches
}

/// `Jetson Orin Nano` is a better match than `Jetson Orin`. Of equals the last wins, so that a
/// catalog file can redefine a name.
fn longest(matches: &[Match]) -> Option<Match> {
    let last_first = matches.iter().rev();
    last_first.min_by_key(|found| found.variant_length).copied()
}
