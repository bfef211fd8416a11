//! Makes a module load on an older driver, by the remedies that the judge names.

use super::edit::{Edit, Edited, Hindrance, Replacement};
use super::fat_binary::{EFFORTS, Listed, Listing, Piece, pack};
use super::lowering::{Lowered, lower};
use super::space::{Space, pruning_so_far};
use crate::reader::Reader;
use crate::tools::rewrite::outcome::RepairedImage;
use gpuport_core::{
    Compression, Container, Environment, Error, ErrorKind, File, FileVerdict, Image, JudgedModule,
    Module, ModuleVerdict, Outcome, Reason, Remedy, Requirement, Statement,
};
use gpuport_fatbin::{EntryKind, StoredEntry};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// More effort does not make a container this many times smaller.
const MOST_GAIN_FROM_EFFORT: u64 = 2;

/// One repair for each module of a file that some environment needs repaired. `verdicts` are the
/// file's own, one for each environment.
pub(crate) fn repairs<'a>(
    file: &'a File,
    verdicts: &[&FileVerdict<'_>],
    environments: &'a [Environment],
) -> Vec<Repair<'a>> {
    let mut candidates = BTreeSet::new();
    for verdict in verdicts {
        let modules = verdict.modules().enumerate();
        candidates.extend(modules.filter_map(|(at, judged)| may_be_cured(judged).then_some(at)));
    }

    let modules = candidates.into_iter().map(|at| &file.modules()[at]);
    let repairs = modules.map(|module| Repair::new(file, module, environments));
    repairs.filter(|repair| !repair.ways.is_empty()).collect()
}

fn may_be_cured(judged: JudgedModule<'_>) -> bool {
    let module = judged.module;
    let can_be_rewritten = match (module.container(), module.images()) {
        (Container::FatBinary, _) => true,
        (Container::Bare, [image]) => image.compression() == Compression::None,
        _ => false,
    };
    judged.counts && can_be_rewritten && remedies(judged.verdict).next().is_some()
}

fn remedies(verdict: &ModuleVerdict) -> impl Iterator<Item = Remedy> {
    verdict.reasons().iter().filter_map(Reason::remedy)
}

/// A reason why the module fails whatever is repaired.
fn incurable(verdict: &ModuleVerdict) -> Option<&Reason> {
    let mut reasons = verdict.reasons().iter();
    reasons.find(|reason| reason.is_certain() && reason.remedy().is_none())
}

/// What the judge would say of this module in place of one of the file's.
fn judge(module: &Module, file: &File, environment: &Environment) -> ModuleVerdict {
    let alone = File::new(file.path(), vec![module.clone()], Vec::new())
        .with_host(file.host(), file.runtimes().to_vec());
    let statement = Statement::new(vec![alone], []);
    let verdict = statement.check(environment);
    let judged = verdict.files().iter().flat_map(FileVerdict::modules).next();
    judged
        .map(|judged| judged.verdict.clone())
        .unwrap_or_default()
}

pub(crate) struct Repair<'a> {
    file: &'a File,
    module: &'a Module,
    /// Best first.
    ways: Vec<Way<'a>>,
}

/// One set of changes that would make a module load.
struct Way<'a> {
    opens_groups: bool,
    /// The module as the driver sees it once any groups are opened.
    seen: Module,
    /// The positions of images.
    to_lower: BTreeSet<usize>,
    to_recompress: BTreeSet<usize>,
    /// The environments in which the module does not load without it.
    cured: Vec<&'a Environment>,
}

impl<'a> Repair<'a> {
    fn new(file: &'a File, module: &'a Module, environments: &'a [Environment]) -> Self {
        // Opening comes first, since it may give a cubin where lowering would leave PTX.
        let mut ways = Vec::new();
        if module.images().iter().any(Image::is_grouped) {
            ways.push(Way::opening(module));
        }
        ways.push(Way::in_place(module));

        for environment in environments {
            let before = judge(module, file, environment);
            for way in &mut ways {
                way.serve(environment, &before, file);
            }
        }
        ways.retain(|way| !way.cured.is_empty());
        ways.sort_by_key(|way| Reverse(way.cured.len()));
        Self { file, module, ways }
    }
}

impl<'a> Way<'a> {
    fn in_place(module: &Module) -> Self {
        Self {
            opens_groups: false,
            seen: module.clone(),
            to_lower: BTreeSet::new(),
            to_recompress: BTreeSet::new(),
            cured: Vec::new(),
        }
    }

    fn opening(module: &Module) -> Self {
        let mut way = Self::in_place(module);
        way.opens_groups = true;
        for image in way.seen.images_mut() {
            *image = image.clone().with_grouped(false);
        }
        way
    }

    /// Adds what this environment needs. `before` is its verdict on the unchanged module.
    fn serve(&mut self, environment: &'a Environment, before: &ModuleVerdict, file: &File) {
        let verdict = judge(&self.seen, file, environment);
        let (Some(chosen), None) = (verdict.image(), incurable(&verdict)) else {
            return;
        };
        for remedy in remedies(&verdict) {
            match remedy {
                Remedy::LowerPtxVersion => self.to_lower.insert(chosen),
                Remedy::Recompress => self.to_recompress.insert(chosen),
                Remedy::OpenGroups => continue,
            };
        }

        let makes_a_difference = if self.opens_groups {
            before.image() != Some(chosen)
        } else {
            remedies(&verdict).next().is_some()
        };
        if makes_a_difference && before.outcome() != Outcome::Loads {
            self.cured.push(environment);
        }
    }

    fn changes(&self, position: usize) -> bool {
        self.to_lower.contains(&position) || self.to_recompress.contains(&position)
    }

    /// How to store these images, which were compressed together by `method`.
    fn method_for(
        &self,
        mut images: impl Iterator<Item = usize>,
        method: Compression,
    ) -> Compression {
        if images.any(|position| self.to_recompress.contains(&position)) {
            Compression::Lz4
        } else {
            method
        }
    }
}

impl Edit for Repair<'_> {
    fn module(&self) -> &Module {
        self.module
    }

    fn apply(&self, bytes: &[u8], space: Space, reader: &Reader) -> Result<Edited, Error> {
        let mut first_hindrance = None;
        for way in &self.ways {
            let attempt = Attempt {
                repair: self,
                way,
                reader,
                repairs: Vec::new(),
            };
            match attempt.run(bytes, space) {
                Ok(replacement) => return Ok(Edited::Replaced(replacement)),
                Err(Stop::Hindered(hindrance)) => first_hindrance.get_or_insert(hindrance),
                Err(Stop::Failed(error)) => return Err(error),
            };
        }
        Ok(first_hindrance.map_or(Edited::Unchanged, Edited::Hindered))
    }
}

/// Why an attempt ended early.
enum Stop {
    Hindered(Hindrance),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Encrypted | ErrorKind::Unsupported => error.message().to_owned().into(),
            _ => Self::Failed(error),
        }
    }
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Self::Hindered(Hindrance::Image(message))
    }
}

/// One way of repairing a module, as it is tried on the module's bytes.
struct Attempt<'a> {
    repair: &'a Repair<'a>,
    way: &'a Way<'a>,
    reader: &'a Reader,
    /// What has been done so far.
    repairs: Vec<RepairedImage>,
}

impl Attempt<'_> {
    fn run(mut self, bytes: &[u8], space: Space) -> Result<Replacement, Stop> {
        let module = self.repair.module;
        let bytes = if module.container() == Container::Bare {
            let lowered = self.lower(0, bytes)?;
            self.record(0, Some(&lowered));
            lowered.text
        } else {
            let mut pieces = Vec::new();
            for listed in Listing::of(bytes, module)?.entries {
                pieces.extend(self.pieces_of(listed)?);
            }
            self.fit(&pieces, space)?
        };
        Ok(Replacement {
            bytes,
            repairs: self.repairs,
        })
    }

    fn pieces_of<'b>(&mut self, listed: Listed<'b>) -> Result<Vec<Piece<'b>>, Stop> {
        let way = self.way;
        let is_group = listed.is_group();
        let is_opened = is_group && way.opens_groups;
        if !is_opened && !listed.images.clone().any(|at| way.changes(at)) {
            return Ok(vec![Piece::Kept(listed.stored)]);
        }

        let method = listed.stored.entry().compression();
        let members = if is_group {
            listed.stored.members(&self.reader.limits())?
        } else {
            vec![listed.stored]
        };
        let mut changed = Vec::new();
        for (position, member) in listed.images.clone().zip(members) {
            changed.push(self.change(position, member)?);
        }

        if is_group && !is_opened {
            let method = way.method_for(listed.images, method);
            return Ok(vec![Piece::Group(changed, method)]);
        }
        let single = |(position, image)| {
            Piece::Single(image, way.method_for(std::iter::once(position), method))
        };
        Ok(listed.images.zip(changed).map(single).collect())
    }

    /// The image with its `.version` lowered, if that is wanted.
    fn change<'b>(
        &mut self,
        position: usize,
        image: StoredEntry<'b>,
    ) -> Result<StoredEntry<'b>, Stop> {
        if !self.way.to_lower.contains(&position) {
            self.record(position, None);
            return Ok(image);
        }
        if image.entry().kind() != EntryKind::PTX {
            return Err("how drivers link relocatable PTX is not known"
                .to_owned()
                .into());
        }

        let lowered = self.lower(position, &image.contents(&self.reader.limits())?)?;
        self.record(position, Some(&lowered));
        let image = image.with_ptx_version(lowered.lowering.to);
        Ok(image.with_contents(&lowered.text)?)
    }

    /// Lowers the text, and asks the judge whether that is enough.
    fn lower(&self, position: usize, text: &[u8]) -> Result<Lowered, Stop> {
        let lowered = lower(text, self.reader)?;

        let mut module = self.way.seen.clone();
        let image = &mut module.images_mut()[position];
        let mut requirement = lowered.requirement.clone();
        if let Requirement::Ptx(labelled) = image.requirement() {
            requirement.label = labelled.label;
        }
        *image = image
            .clone()
            .with_requirement(Requirement::Ptx(requirement));

        for environment in &self.way.cured {
            let verdict = judge(&module, self.repair.file, environment);
            if verdict.image() != Some(position) {
                continue;
            }
            if let Some(reason) = incurable(&verdict) {
                return Err(reason.message().to_owned().into());
            }
            if remedies(&verdict).any(|remedy| remedy == Remedy::LowerPtxVersion) {
                let cause = lowered.forced_by.as_deref().unwrap_or("its target");
                let version = lowered.lowering.to;
                return Err(format!("its PTX really needs version {version}, for {cause}").into());
            }
        }
        Ok(lowered)
    }

    fn record(&mut self, position: usize, lowered: Option<&Lowered>) {
        let module = self.repair.module;
        let is_ungrouped = self.way.opens_groups && module.images()[position].is_grouped();
        if is_ungrouped || self.way.changes(position) {
            self.repairs.push(RepairedImage {
                offset: module.offset(),
                image: position,
                lowering: lowered.map(|lowered| lowered.lowering),
                is_recompressed: self.way.to_recompress.contains(&position),
                is_ungrouped,
            });
        }
    }

    /// The container with any note, packed with the least effort that makes it fit.
    fn fit(&self, pieces: &[Piece<'_>], space: Space) -> Result<Vec<u8>, Stop> {
        let note = pruning_so_far(self.repair.module);
        let mut length = 0;
        for effort in EFFORTS {
            let container = pack(pieces, effort, &self.reader.limits())?;
            length = container.len() as u64;
            if let Some(filled) = space.fill(container, &note) {
                return Ok(filled);
            }
            if length / MOST_GAIN_FROM_EFFORT > space.length {
                break;
            }
        }
        let missing = length.saturating_sub(space.length).max(1);
        Err(Stop::Hindered(Hindrance::Room(missing)))
    }
}
