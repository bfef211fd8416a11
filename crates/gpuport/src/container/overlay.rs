//! Lays each image's layers over one another, and drops the files that no image keeps.

use super::layer::{Key, Layer, Mask};
use super::placement::{Placement, Placements};
use super::stacks::{Images, Stack};
use crate::read::exclude::Excluder;
use crate::read::found::Found;
use crate::source::paths::resolve;
use gpuport_core::{Error, Limit, Limits, member_path};
use indexmap::IndexSet;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// Leaves in `found` what the images hold when they run, and all that lies outside their layers.
pub(crate) fn apply(
    found: &mut Found,
    input: &str,
    excluder: &Excluder,
    limits: Limits,
) -> Placements {
    // A manifest that was named by itself has no layers beside it to miss.
    found.documents.retain(|document| document.path != input);
    if found.documents.is_empty() {
        return Placements::new();
    }
    let images = Images::of(found, excluder);
    let gaps = images.gaps(&found.files);
    found.files.extend(gaps);

    match outcome(found, &images.stacks, limits) {
        Ok(Outcome { kept, dropped }) => {
            found.retain(|path| !dropped.contains(path));
            kept
        }
        Err(error) => {
            found.add_damage(input, error);
            Placements::new()
        }
    }
}

fn outcome(found: &Found, stacks: &IndexSet<Stack>, limits: Limits) -> Result<Outcome, Error> {
    let mut overlay = Overlay::new(found, stacks, limits)?;
    overlay.check_work(stacks, limits)?;
    for (image, stack) in stacks.iter().enumerate() {
        overlay.run(image, stack);
    }
    Ok(overlay.finish())
}

/// The layers that some image uses, by their position in [`Found::layers`].
struct Overlay {
    layers: BTreeMap<usize, Used>,
}

struct Used {
    members: Vec<Member>,
    mask: Mask,
}

/// A path within a layer at which something was found.
struct Member {
    path: String,
    /// The names of the layer's entry that it is or lies in: `opt/k.a` for `opt/k.a!/plan.o`.
    entry_names: Vec<String>,
    /// The rest of the path after the entry: `!/plan.o`.
    rest: String,
    /// The positions in `entry_names` of those that some image keeps.
    kept_names: BTreeSet<usize>,
    images: Vec<usize>,
}

#[derive(Default)]
struct Outcome {
    kept: Placements,
    dropped: HashSet<String>,
}

impl Overlay {
    fn new(found: &Found, stacks: &IndexSet<Stack>, limits: Limits) -> Result<Self, Error> {
        let paths: BTreeSet<&str> = found.paths().collect();
        let positions: BTreeSet<usize> = stacks.iter().flatten().copied().collect();
        let members: Vec<Vec<Member>> = positions
            .iter()
            .map(|&position| members_of(&found.layers[position], &paths, limits))
            .collect::<Result<_, _>>()?;

        // Few of a layer's entries touch anything that was found, and each image needs only those.
        let names = members
            .iter()
            .flatten()
            .flat_map(|member| &member.entry_names);
        let keys: HashSet<Key> = names.flat_map(|name| Key::along(name)).collect();

        let mut layers = BTreeMap::new();
        for (position, members) in positions.into_iter().zip(members) {
            let mask = found.layers[position].mask(&keys);
            layers.insert(position, Used { members, mask });
        }
        Ok(Self { layers })
    }

    /// A layer's members count again for each further image that uses it, so that a short manifest
    /// cannot multiply the work without bound.
    fn check_work(&self, stacks: &IndexSet<Stack>, limits: Limits) -> Result<(), Error> {
        let mut uses: BTreeMap<usize, u64> = BTreeMap::new();
        for &position in stacks.iter().flatten() {
            *uses.entry(position).or_default() += 1;
        }
        let repeated = uses
            .iter()
            .map(|(position, count)| self.layers[position].work().saturating_mul(count - 1))
            .fold(0, u64::saturating_add);
        limits.check(Limit::Members, repeated)
    }

    /// Marks the members that one image keeps.
    fn run(&mut self, image: usize, stack: &Stack) {
        let mut above = Mask::default();
        for position in stack {
            let Some(layer) = self.layers.get_mut(position) else {
                continue;
            };
            for member in &mut layer.members {
                member.place(image, &above);
            }
            above.extend(&layer.mask);
        }
    }

    fn finish(self) -> Outcome {
        let mut outcome = Outcome::default();
        // An image may lie in a layer of another. Its layers are listed first, and its places hold.
        for member in self.layers.into_values().flat_map(|layer| layer.members) {
            if member.images.is_empty() {
                outcome.dropped.insert(member.path);
            } else {
                let placement = member.placement();
                outcome.kept.entry(member.path).or_insert(placement);
            }
        }
        outcome
    }
}

impl Used {
    fn work(&self) -> u64 {
        let names = self.members.iter().map(|member| member.entry_names.len());
        (names.sum::<usize>() + self.mask.size()) as u64
    }
}

impl Member {
    /// A file stays as long as one of its hard links does.
    fn place(&mut self, image: usize, above: &Mask) {
        let mut is_kept = false;
        for (position, name) in self.entry_names.iter().enumerate() {
            if !above.hides(name) {
                self.kept_names.insert(position);
                is_kept = true;
            }
        }
        if is_kept {
            self.images.push(image);
        }
    }

    fn placement(&self) -> Placement {
        let name = |&position: &usize| resolve("/", &self.entry_names[position]) + &self.rest;
        Placement {
            names: self.kept_names.iter().map(name).collect(),
            images: self.images.clone(),
        }
    }
}

/// Each name counts as a member, since an archive's hard links multiply with the files in it.
fn members_of(layer: &Layer, paths: &BTreeSet<&str>, limits: Limits) -> Result<Vec<Member>, Error> {
    let prefix = member_path::join(&layer.path, "");
    let mut members = Vec::new();
    let mut name_count = 0;
    for &path in paths.range(prefix.as_str()..) {
        let Some(within) = path.strip_prefix(&prefix) else {
            break;
        };
        let entry = member_path::on_disk(within);
        let entry_names: Vec<String> = layer.names_of(entry).map(String::from).collect();
        name_count += entry_names.len() as u64;
        limits.check(Limit::Members, name_count)?;

        members.push(Member {
            path: path.into(),
            entry_names,
            rest: within[entry.len()..].into(),
            kept_names: BTreeSet::new(),
            images: Vec::new(),
        });
    }
    Ok(members)
}
