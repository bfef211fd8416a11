//! The answers: for a module, a file and a whole input.

use crate::{Driver, DriverError, File, Gpu, Module, Reason};

named_enum! {
    /// Whether something loads.
    Outcome {
        /// It loads.
        Loads = "loads",
        /// Some modules load and some fail. Never said of one module.
        Partial = "partial",
        /// It fails.
        Fails = "fails",
        /// A fact is missing, or something could not be read.
        Unknown = "unknown",
        /// It holds no code for this kind of environment.
        NotApplicable = "not-applicable",
    }
}

named_enum! {
    /// How a module becomes machine code, from quickest to slowest.
    Route {
        /// It is machine code already.
        Native = "native",
        /// The driver compiles it.
        Jit = "jit",
        /// The driver links it from its units.
        Link = "link",
    }
}

/// What one environment does with one module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModuleVerdict {
    pub(crate) applies: bool,
    pub(crate) choice: Option<(usize, Route)>,
    pub(crate) min_driver: Option<Driver>,
    pub(crate) reasons: Vec<Reason>,
    pub(crate) inferred: Vec<String>,
    pub(crate) not_checked: Vec<&'static str>,
}

impl ModuleVerdict {
    pub(crate) fn applicable() -> Self {
        Self {
            applies: true,
            ..Self::default()
        }
    }

    pub(crate) fn because(reason: Reason) -> Self {
        Self {
            reasons: vec![reason],
            ..Self::applicable()
        }
    }

    /// Never [`Outcome::Partial`].
    pub fn outcome(&self) -> Outcome {
        if !self.applies {
            Outcome::NotApplicable
        } else if self.reasons.iter().any(Reason::is_certain) {
            Outcome::Fails
        } else if self.reasons.is_empty() && self.choice.is_some() {
            Outcome::Loads
        } else {
            Outcome::Unknown
        }
    }

    /// How it loads, if it does.
    pub fn route(&self) -> Option<Route> {
        self.choice
            .filter(|_| self.outcome() == Outcome::Loads)
            .map(|(_, route)| route)
    }

    /// The index of the image that the loader chooses, even if that image then fails.
    pub fn image(&self) -> Option<usize> {
        self.choice.map(|(index, _)| index)
    }

    /// The oldest driver that loads the chosen image on this GPU.
    pub fn min_driver(&self) -> Option<Driver> {
        self.min_driver.filter(|_| self.outcome() == Outcome::Loads)
    }

    /// What the driver would return, where it fails and that is known.
    pub fn driver_error(&self) -> Option<DriverError> {
        self.reasons
            .iter()
            .filter(|reason| reason.certain)
            .find_map(|reason| reason.error)
    }

    /// Why it fails or is unknown: certain reasons first, nearest miss first.
    pub fn reasons(&self) -> &[Reason] {
        &self.reasons
    }

    /// Facts that the verdict rests on and that are inferred, not measured or documented.
    pub fn inferred(&self) -> &[String] {
        &self.inferred
    }

    /// Rules that apply to the module and that no device file can answer. They leave the outcome alone.
    pub fn not_checked(&self) -> &[&'static str] {
        &self.not_checked
    }

    /// Whether all that is wrong is that the module was built for other hardware.
    pub(crate) fn is_for_other_hardware(&self) -> bool {
        self.reasons
            .iter()
            .all(|reason| reason.excusable || !reason.certain)
    }
}

/// How many of the modules that count have each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Modules that load.
    pub loads: usize,
    /// Modules that fail.
    pub fails: usize,
    /// Modules whose outcome is not known.
    pub unknown: usize,
    /// Parts of the input that could not be read.
    pub gaps: usize,
}

impl Tally {
    fn outcome(self) -> Outcome {
        match self {
            Self {
                fails: 1..,
                loads: 1..,
                ..
            } => Outcome::Partial,
            Self { fails: 1.., .. } => Outcome::Fails,
            Self { unknown: 1.., .. } | Self { gaps: 1.., .. } => Outcome::Unknown,
            Self { loads: 1.., .. } => Outcome::Loads,
            _ => Outcome::NotApplicable,
        }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            loads: self.loads + other.loads,
            fails: self.fails + other.fails,
            unknown: self.unknown + other.unknown,
            gaps: self.gaps + other.gaps,
        }
    }
}

/// A module with its verdict.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct JudgedModule<'a> {
    /// The module.
    pub module: &'a Module,
    /// What the environment does with it.
    pub verdict: &'a ModuleVerdict,
    /// Whether it counts towards its file's outcome. Link inputs mostly do not, nor does a linked module that its
    /// units stand in for.
    pub counts: bool,
}

/// What one environment does with one file.
#[derive(Clone, Debug)]
pub struct FileVerdict<'a> {
    pub(crate) file: &'a File,
    pub(crate) verdicts: Vec<ModuleVerdict>,
    /// For each module, its index in `verdicts` and whether it counts.
    pub(crate) modules: Vec<(usize, bool)>,
    pub(crate) tally: Tally,
    pub(crate) expected: bool,
}

impl<'a> FileVerdict<'a> {
    /// The file.
    pub fn file(&self) -> &'a File {
        self.file
    }

    /// The outcome of the modules that count, taken together.
    pub fn outcome(&self) -> Outcome {
        self.tally.outcome()
    }

    /// Whether modules fail only because this is a selective library, which would never load them here.
    pub fn is_expected(&self) -> bool {
        self.expected
    }

    /// How many modules have each outcome.
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// Every module with its verdict, in file order.
    pub fn modules(&self) -> impl Iterator<Item = JudgedModule<'_>> {
        let judged = |(module, &(index, counts))| JudgedModule {
            module,
            verdict: &self.verdicts[index],
            counts,
        };
        self.file.modules().iter().zip(&self.modules).map(judged)
    }

    /// Each verdict that a counting module has, once.
    pub(crate) fn counting_verdicts(&self) -> impl Iterator<Item = &ModuleVerdict> {
        let mut counts = vec![false; self.verdicts.len()];
        self.modules
            .iter()
            .for_each(|&(index, counting)| counts[index] |= counting);
        self.verdicts
            .iter()
            .zip(counts)
            .filter_map(|(verdict, counts)| counts.then_some(verdict))
    }
}

/// What one environment does with a whole input.
#[derive(Clone, Debug)]
pub struct Verdict<'a> {
    pub(crate) files: Vec<FileVerdict<'a>>,
}

impl<'a> Verdict<'a> {
    /// The outcome of all modules that count, taken together.
    pub fn outcome(&self) -> Outcome {
        self.tally().outcome()
    }

    /// Whether the outcome is partial only because of selective libraries.
    pub fn is_expected(&self) -> bool {
        self.outcome() == Outcome::Partial
            && self
                .files
                .iter()
                .all(|file| file.tally.fails == 0 || file.expected)
    }

    /// The outcome with expected failures set aside: the one to act on.
    pub fn effective_outcome(&self) -> Outcome {
        if self.is_expected() {
            Tally {
                fails: 0,
                ..self.tally()
            }
            .outcome()
        } else {
            self.outcome()
        }
    }

    /// Whether the [effective outcome](Self::effective_outcome) is that it loads.
    pub fn loads(&self) -> bool {
        self.effective_outcome() == Outcome::Loads
    }

    /// How many modules have each outcome.
    pub fn tally(&self) -> Tally {
        self.files
            .iter()
            .fold(Tally::default(), |sum, file| sum.plus(file.tally))
    }

    /// The slowest route among the modules that load.
    pub fn route(&self) -> Option<Route> {
        self.counting_verdicts()
            .filter_map(ModuleVerdict::route)
            .max()
    }

    /// The oldest driver that loads every module that loads here.
    pub fn min_driver(&self) -> Option<Driver> {
        self.counting_verdicts()
            .filter_map(ModuleVerdict::min_driver)
            .max()
    }

    /// Each inferred fact that the verdict rests on, once.
    pub fn inferred(&self) -> Vec<&str> {
        let facts = self
            .counting_verdicts()
            .flat_map(ModuleVerdict::inferred)
            .map(String::as_str);
        facts
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect()
    }

    /// The verdict of each file.
    pub fn files(&self) -> &[FileVerdict<'a>] {
        &self.files
    }

    pub(crate) fn counting_verdicts(&self) -> impl Iterator<Item = &ModuleVerdict> {
        self.files.iter().flat_map(FileVerdict::counting_verdicts)
    }
}

/// One row of [`Statement::support`](crate::Statement::support): a [`Verdict`] in short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Support {
    /// The GPU.
    pub gpu: Gpu,
    /// See [`Verdict::outcome`].
    pub outcome: Outcome,
    /// See [`Verdict::is_expected`].
    pub expected: bool,
    /// See [`Verdict::loads`].
    pub loads: bool,
    /// See [`Verdict::route`].
    pub route: Option<Route>,
    /// See [`Verdict::min_driver`].
    pub min_driver: Option<Driver>,
    /// See [`Verdict::tally`].
    pub tally: Tally,
    /// Whether it rests on an [inferred](Verdict::inferred) fact.
    pub inferred: bool,
}

impl Support {
    pub(crate) fn of(gpu: Gpu, verdict: &Verdict<'_>) -> Self {
        Self {
            gpu,
            outcome: verdict.outcome(),
            expected: verdict.is_expected(),
            loads: verdict.loads(),
            route: verdict.route(),
            min_driver: verdict.min_driver(),
            tally: verdict.tally(),
            inferred: !verdict.inferred().is_empty(),
        }
    }
}
