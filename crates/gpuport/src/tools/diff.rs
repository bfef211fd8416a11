//! What changed between two builds, by its consequences.

use crate::{
    File, Gpu, Outcome, PtxVersion, Requirement, Route, Statement, Support, VulkanVersion, size,
};
use indexmap::{IndexMap, IndexSet};

/// A file in the old build, the new one, or both.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FilePair<'a> {
    /// The old file.
    pub old: Option<&'a File>,
    /// The new file.
    pub new: Option<&'a File>,
    /// Kernels that only the new file has, by mangled name.
    pub kernels_added: Vec<&'a str>,
    /// Kernels that only the old file has.
    pub kernels_removed: Vec<&'a str>,
}

/// The differences between two statements. Each pair is old, then new.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diff<'a> {
    /// GPUs that load it now and did not, or that load part of it and loaded none.
    pub gained: Vec<Gpu>,
    /// GPUs that loaded it and are known not to now, or that loaded part of it and load less.
    pub lost: Vec<Gpu>,
    /// GPUs that loaded it, and for which that is no longer known.
    pub in_doubt: Vec<Gpu>,
    /// GPUs that load both, by another route.
    pub routes: Vec<[Support; 2]>,
    /// GPUs that load both, from another driver.
    pub floors: Vec<[Support; 2]>,
    /// The newest PTX of each, which sets the driver wherever it is compiled.
    pub ptx: [Option<PtxVersion>; 2],
    /// The lowest Vulkan version of each.
    pub vulkan: [Option<VulkanVersion>; 2],
    /// What shaders need now and did not.
    pub needs_added: Vec<String>,
    /// Stored bytes by [target](size::by_target).
    pub sizes: Vec<(String, [u64; 2])>,
    /// The files. Their kernels are compared if both statements were [read with them](crate::Reader::with_kernels).
    pub files: Vec<FilePair<'a>>,
}

impl<'a> Diff<'a> {
    /// Compares two statements.
    pub fn between(old: &'a Statement, new: &'a Statement) -> Self {
        let mut diff = Self {
            files: pairs(old, new),
            ..Self::default()
        };
        let (before, after) = (old.support(), new.support());
        for gpu in Gpu::all() {
            let [before, after] =
                [&before, &after].map(|rows| rows.iter().copied().find(|row| row.gpu == gpu));
            diff.compare(gpu, before, after, new.has_gaps());
        }
        let shaders = |statement: &'a Statement| {
            statement
                .images()
                .filter_map(|image| {
                    if let Requirement::Spirv(it) = image.requirement() {
                        Some(it)
                    } else {
                        None
                    }
                })
                .filter(|it| !it.is_kernel())
        };
        let needs = |statement| {
            shaders(statement)
                .flat_map(|it| it.vulkan_needs())
                .map(|need| need.subject().to_owned())
                .collect::<IndexSet<_>>()
        };
        diff.needs_added = needs(new).difference(&needs(old)).cloned().collect();
        let mut sizes: IndexMap<String, [u64; 2]> = IndexMap::new();
        for (side, statement) in [old, new].into_iter().enumerate() {
            let versions = statement.images().filter_map(|image| {
                if let Requirement::Ptx(it) = image.requirement() {
                    Some(it.version)
                } else {
                    None
                }
            });
            diff.ptx[side] = versions.max();
            diff.vulkan[side] = shaders(statement).filter_map(|it| it.min_vulkan()).max();
            size::by_target(statement)
                .into_iter()
                .for_each(|row| sizes.entry(row.name).or_default()[side] = row.stored_size);
        }
        diff.sizes = sizes
            .sorted_by(|a, _, b, _| (a.len(), a).cmp(&(b.len(), b)))
            .collect();
        diff
    }

    fn compare(
        &mut self,
        gpu: Gpu,
        before: Option<Support>,
        after: Option<Support>,
        has_gaps: bool,
    ) {
        // All, some, or none; `None` where it is not known.
        let level = |row: Option<Support>| match row {
            Some(row) if row.loads => Some(2),
            Some(row) if row.outcome == Outcome::Unknown || row.expected => None,
            None if has_gaps => None,
            _ => Some(u8::from(
                row.is_some_and(|row| row.outcome == Outcome::Partial),
            )),
        };
        match (level(before), level(after), before.zip(after)) {
            (Some(old), Some(new), _) if new < old => self.lost.push(gpu),
            (Some(old), Some(new), _) if new > old => self.gained.push(gpu),
            // Partial in both, with modules that loaded now failing.
            (Some(1), Some(1), Some((old, new)))
                if new.tally.loads < old.tally.loads && new.tally.fails > old.tally.fails =>
            {
                self.lost.push(gpu)
            }
            (None, Some(2), _) if before.is_some() => self.gained.push(gpu),
            (Some(1..), None, _) => self.in_doubt.push(gpu),
            (Some(1..), _, Some((before, after))) => {
                let is_native = |row: Support| row.route == Some(Route::Native);
                self.routes
                    .extend((is_native(before) != is_native(after)).then_some([before, after]));
                self.floors
                    .extend((before.min_driver != after.min_driver).then_some([before, after]));
            }
            _ => {}
        }
    }
}

/// A path from its end, less what changes between builds: `libfoo-1a2b3c4d.so.12` and `libfoo-9f8e7d6c.so.13` are alike.
fn likeness(path: &str, parts: usize, is_loose: bool) -> Vec<&str> {
    let is_changeable =
        |word: &&str| word.len() >= 6 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let parts = path.rsplit('/').take(parts);
    if !is_loose {
        return parts.collect();
    }
    let words = parts
        .flat_map(|part| part.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !is_changeable(word));
    words
        .flat_map(|word| word.split(|c: char| c.is_ascii_digit()))
        .filter(|word| !word.is_empty())
        .collect()
}

/// Pairs by ever less of the path, so that a close match is never taken by a looser one.
fn pairs<'a>(old: &'a Statement, new: &'a Statement) -> Vec<FilePair<'a>> {
    let mut pairs: Vec<(Option<&File>, Option<&File>)> =
        old.files().iter().map(|file| (Some(file), None)).collect();
    let mut unpaired: Vec<&File> = new.files().iter().collect();
    let is_one_each = pairs.len() == 1 && unpaired.len() == 1;
    for (parts, is_loose) in [
        (4, false),
        (2, false),
        (1, false),
        (4, true),
        (2, true),
        (1, true),
        (usize::from(!is_one_each), true),
    ] {
        let mut waiting: IndexMap<_, Vec<&mut Option<&File>>> = IndexMap::new();
        for (old, new) in pairs.iter_mut().rev().filter(|(_, new)| new.is_none()) {
            waiting
                .entry(likeness(old.map_or("", File::path), parts, is_loose))
                .or_default()
                .push(new);
        }
        unpaired.retain(|&file| {
            waiting
                .get_mut(&likeness(file.path(), parts, is_loose))
                .and_then(Vec::pop)
                .map(|slot| *slot = Some(file))
                .is_none()
        });
    }
    pairs.extend(unpaired.into_iter().map(|file| (None, Some(file))));
    let only_in = |a: &IndexMap<String, &'a str>, b: &IndexMap<String, _>| {
        a.iter()
            .filter(|(key, _)| !b.contains_key(*key))
            .map(|(_, &name)| name)
            .collect()
    };
    let pair = |(old, new)| {
        let (before, after) = (kernels(old), kernels(new));
        FilePair {
            old,
            new,
            kernels_added: only_in(&after, &before),
            kernels_removed: only_in(&before, &after),
        }
    };
    pairs.into_iter().map(pair).collect()
}

/// Keyed by demangled name: nvcc puts a hash of the build into the mangled names of anonymous namespaces.
fn kernels(file: Option<&File>) -> IndexMap<String, &str> {
    let all = file
        .into_iter()
        .flat_map(File::images)
        .flat_map(|image| image.kernels().unwrap_or_default());
    let distinct: IndexSet<&str> = all.map(|kernel| kernel.name.as_str()).collect();
    distinct
        .into_iter()
        .map(|name| {
            (
                if name.contains("_GLOBAL__N") {
                    crate::demangle(name).into()
                } else {
                    name.into()
                },
                name,
            )
        })
        .collect()
}
