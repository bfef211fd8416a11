//! Finds the product that a name means, however it is spelled.
//!
//! Names are compared in a squashed form, with only their letters and digits, in lower case. So
//! `NVIDIA A100-SXM4-40GB` is the brand `nvidia`, the product `a100` and the variant `sxm440gb`.

use super::products::Product;

/// Words before a product's name that never change which chip it has.
const BRANDS: &[&str] = &[
    "nvidia", "amd", "geforce", "tesla", "grid", "instinct", "radeon",
];

/// Words that a name can be typed without, as in `4090` for `RTX 4090`.
const SERIES: &[&str] = &["quadro", "jetson", "radeon", "rtx", "gtx", "pro"];

/// Words after a product's name that never change which chip it has. Where two share a start,
/// the longer comes first.
const VARIANT_WORDS: &[&str] = &[
    "ti",
    "super",
    "laptop",
    "mobile",
    "gpu",
    "with",
    "maxq",
    "design",
    "generation",
    "blackwell",
    "server",
    "workstation",
    "edition",
    "sff",
    "pcie",
    "nvl",
    "sxm2",
    "sxm3",
    "sxm4",
    "sxm5",
    "sxm6",
    "sxm",
    "hbm2e",
    "hbm2",
    "hbm3e",
    "hbm3",
    "3e",
    "ac",
    "dgxs",
    "nvgpu",
    "xtx",
    "xt",
    "gre",
    "oam",
    "graphics",
    "v2",
    "d",
];

const MOST_SUGGESTIONS: usize = 5;

/// The product that `name` means. Full names are tried before those that lack their series.
pub(super) fn find(name: &str, products: &[Product]) -> Option<Product> {
    let squashed = squash(name);
    let typed = without_prefixes(&squashed, BRANDS);
    longest(&matching(typed, products, &[])).or_else(|| find_without_series(typed, products))
}

/// A name that lacks its series must fit one chip only. `4090` does, and `rtx4000` does not.
fn find_without_series(typed: &str, products: &[Product]) -> Option<Product> {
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
        .all(|found| found.product.line.chip == best.line.chip);
    is_one_chip.then_some(best)
}

struct Match {
    product: Product,
    /// How much of what was typed is the product's name, rather than a variant.
    length: usize,
}

/// The products whose names, less these prefixes, are what was typed or a variant of it.
fn matching(typed: &str, products: &[Product], prefixes: &[&str]) -> Vec<Match> {
    let mut matches = Vec::new();
    for &product in products {
        // This rules out most names without the cost of squashing them.
        let mut digits = product.name.bytes().filter(u8::is_ascii_digit);
        if !digits.all(|digit| typed.as_bytes().contains(&digit)) {
            continue;
        }

        let squashed = squash(product.name);
        let name = without_prefixes(&squashed, prefixes);
        if typed.strip_prefix(name).is_some_and(is_variant) {
            matches.push(Match {
                product,
                length: name.len(),
            });
        }
    }
    matches
}

/// `Jetson Orin Nano` is a better match than `Jetson Orin`. Of equals the last wins, so that a
/// catalog file can redefine a name.
fn longest(matches: &[Match]) -> Option<Product> {
    let best = matches.iter().max_by_key(|found| found.length)?;
    Some(best.product)
}

/// Whether `rest` only tells variants of one product apart, as `80gbhbm3` does.
fn is_variant(mut rest: &str) -> bool {
    loop {
        rest = without_prefixes(rest, VARIANT_WORDS);
        match after_memory_size(rest) {
            Some(after) => rest = after,
            None => return rest.is_empty(),
        }
    }
}

/// What follows a size such as `80gb` or `144g`.
fn after_memory_size(text: &str) -> Option<&str> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digit_count = text.len() - unit.len();
    if !(1..=3).contains(&digit_count) || text.starts_with('0') {
        return None;
    }
    unit.strip_prefix("gb").or(unit.strip_prefix('g'))
}

/// The known names that are nearest to one that was not understood.
pub(super) fn suggestions(name: &str, known: Vec<String>) -> Vec<String> {
    let squashed = squash(name);
    let typed = without_prefixes(&squashed, BRANDS);
    if !(2..64).contains(&typed.len()) {
        return Vec::new();
    }

    let distance_to = |candidate: &String| {
        let candidate = squash(candidate);
        if typed.len() >= 4 && candidate.contains(typed) {
            0
        } else {
            strsim::damerau_levenshtein(typed, &candidate)
        }
    };
    let tolerated = 1 + typed.len() / 5;
    let nearest = known.iter().map(distance_to).fold(tolerated, usize::min);

    known
        .into_iter()
        .filter(|candidate| distance_to(candidate) == nearest)
        .take(MOST_SUGGESTIONS)
        .collect()
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_sizes_and_form_factors_are_variants() {
        for rest in ["", "80gbhbm3", "sxm440gb", "tilaptopgpu", "144ghbm3e"] {
            assert!(is_variant(rest), "{rest}");
        }
    }

    #[test]
    fn more_digits_make_another_product() {
        // `A100` followed by `0` is an RTX A1000, and `A10` followed by `080gb` is an A100.
        for rest in ["0", "080gb", "s"] {
            assert!(!is_variant(rest), "{rest}");
        }
    }

    #[test]
    fn only_the_nearest_names_are_suggested() {
        let known = || ["H100", "H200", "RTX 5090"].map(String::from).to_vec();
        assert_eq!(suggestions("NVIDIA h1000", known()), ["H100"]);
        assert!(suggestions("voodoo", known()).is_empty());
    }
}
