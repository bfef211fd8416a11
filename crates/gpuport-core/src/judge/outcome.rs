//! Whether something loads, and how the outcomes of many modules make one.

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
    pub(super) fn outcome(self) -> Outcome {
        if self.fails > 0 && self.loads > 0 {
            Outcome::Partial
        } else if self.fails > 0 {
            Outcome::Fails
        } else if self.unknown > 0 || self.gaps > 0 {
            Outcome::Unknown
        } else if self.loads > 0 {
            Outcome::Loads
        } else {
            Outcome::NotApplicable
        }
    }

    pub(super) fn count(&mut self, module: Outcome) {
        match module {
            Outcome::Loads => self.loads += 1,
            Outcome::Fails => self.fails += 1,
            Outcome::Unknown => self.unknown += 1,
            Outcome::Partial | Outcome::NotApplicable => {}
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            loads: self.loads + other.loads,
            fails: self.fails + other.fails,
            unknown: self.unknown + other.unknown,
            gaps: self.gaps + other.gaps,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome_of(modules: &[Outcome]) -> Outcome {
        let mut tally = Tally::default();
        for &module in modules {
            tally.count(module);
        }
        tally.outcome()
    }

    #[test]
    fn a_failure_outranks_a_doubt_and_a_doubt_outranks_a_load() {
        use Outcome::*;
        assert_eq!(outcome_of(&[Loads, Unknown, Fails]), Partial);
        assert_eq!(outcome_of(&[Unknown, Fails]), Fails);
        assert_eq!(outcome_of(&[Loads, Unknown]), Unknown);
        assert_eq!(outcome_of(&[Loads, NotApplicable]), Loads);
        assert_eq!(outcome_of(&[]), NotApplicable);
    }

    #[test]
    fn what_was_not_read_keeps_the_whole_from_loading() {
        let tally = Tally {
            loads: 1,
            gaps: 1,
            ..Tally::default()
        };
        assert_eq!(tally.outcome(), Outcome::Unknown);
    }
}
