//! Compares the parts of an instruction's operands with a rule of the table.

use super::describe;
use super::findings::{Checked, Finding, quoted, require};
use super::kind::{Class, Kind, Kinds};
use super::part::{Oddity, Part};
use super::table::choices::Choices;
use super::table::rules::{Place, Role, Rule, Shape};
use gpuport_core::PtxFaultKind;

/// An instruction whose operands have been resolved.
pub(super) struct Given<'g> {
    pub(super) text: &'g str,
    pub(super) mnemonic: &'g str,
    /// In the order of the operands.
    pub(super) parts: &'g [Part],
}

impl Given<'_> {
    /// The best outcome under any of the rules. Of errors, that is the one that comes latest.
    pub(super) fn compare_with(&self, rules: &[Rule]) -> Checked {
        let mut best: Option<Finding> = None;
        let merit = |finding: &Finding| (!finding.is_error(), finding.offset);
        for rule in rules {
            let Err(finding) = self.compare_with_rule(rule) else {
                return Ok(());
            };
            if best
                .as_ref()
                .is_none_or(|best| merit(&finding) > merit(best))
            {
                best = Some(finding);
            }
        }
        best.map_or(Ok(()), Err)
    }

    /// The first error; or else a 32-bit address, which is certain too; or else the first doubt.
    fn compare_with_rule(&self, rule: &Rule) -> Checked {
        let mut outcome = Ok(());
        let operands = self.parts.chunk_by(|a, b| a.position == b.position);
        for (parts, shapes) in operands.zip(&rule.operands) {
            let Some(shape) = shapes.iter().find(|shape| has_shape(parts, shape)) else {
                return Err(self.wrong_shape(parts, shapes));
            };
            for (part, &place) in parts.iter().zip(shape) {
                match self.compare_part(part, place) {
                    Ok(()) => {}
                    Err(error) if error.is_error() => return Err(error),
                    Err(doubt) if doubt.kind == PtxFaultKind::Unknown && outcome.is_err() => {}
                    other => outcome = other,
                }
            }
        }
        outcome
    }

    #[inline]
    fn compare_part(&self, part: &Part, place: Place) -> Checked {
        match part.oddity {
            Oddity::None | Oddity::Lane | Oddity::SpecialVector | Oddity::Indexed => {
                self.compare_kind(part, place)
            }
            Oddity::Offset => self.compare_sum(part, place),
            Oddity::Unchecked => self.compare_kind(part, place).and(Err(self.doubt(part))),
            Oddity::Mixed {
                others,
                starts_with_constant,
            } => {
                let refused = others.without(place.choices.kinds);
                self.check_direction(part, refused)?;
                match self.compare_kind(part, place) {
                    Err(_) if starts_with_constant => Err(self.doubt(part)),
                    Ok(()) if refused != Kinds::NONE => Err(self.doubt(part)),
                    outcome => outcome,
                }
            }
        }
    }

    /// `refused` are kinds of a vector's elements of which the place takes no whole vector.
    fn check_direction(&self, vector: &Part, refused: Kinds) -> Checked {
        let offset = vector.span.start;
        if vector.position == 0 && self.parts[0].role != Role::Base {
            let message = "a vector that is written to cannot hold a constant";
            require(!refused.meets(Kinds::CONSTANTS), offset, message)
        } else {
            let message = "a vector that is read cannot hold `_`";
            require(!refused.has(Kind::Sink), offset, message)
        }
    }

    #[inline]
    fn compare_kind(&self, part: &Part, place: Place) -> Checked {
        let choices = place.choices;
        if !choices.kinds.has(part.kind) {
            if self.is_untried(part, place) {
                return Err(self.doubt(part));
            }
            return Err(self.mismatch(part, &describe::choices(choices, place.role)));
        }

        if choices.narrow.has(part.kind) {
            return Err(self.narrow(part));
        }
        if choices.doubtful.has(part.kind) {
            return Err(self.doubt(part));
        }
        if part.kind == Kind::Integer && !choices.integers.is_empty() && !self.is_selector(part) {
            return self.compare_integer(part, choices);
        }
        Ok(())
    }

    /// Whether the table was derived without putting this kind to ptxas in such a place.
    fn is_untried(&self, part: &Part, place: Place) -> bool {
        let is_special = Kinds::SPECIAL.has(part.kind);
        let mut operand = self.parts.iter().filter(|it| it.position == part.position);
        let is_in_address = operand.next().is_some_and(|it| it.role == Role::Base);
        match (part.kind, place.role) {
            // ptxas stopped at each question about this place.
            _ if place.choices.kinds == Kinds::NONE => true,
            (Kind::SamplerRef, _) => true,
            (Kind::Function | Kind::Kernel, _) => is_in_address,
            (Kind::SpecialPred, Role::Base) => false,
            (_, Role::Base) => is_special,
            (_, Role::Vector(_)) => is_special && part.position == 0,
            (_, Role::Value) => false,
        }
    }

    /// The integers in a selector of `mma` have a range each, which `dependent` knows.
    fn is_selector(&self, part: &Part) -> bool {
        part.role == Role::Vector(2) && self.mnemonic.starts_with("mma")
    }

    fn compare_integer(&self, part: &Part, choices: &Choices) -> Checked {
        let is_allowed = choices.allows_integer(part.value);
        // ptxas cuts some constants to 32 bits before it looks at them, and others not.
        let cut = [i64::from(part.value as i32), i64::from(part.value as u32)];
        let is_large = i32::try_from(part.value).is_err();
        if is_large
            && cut
                .iter()
                .any(|&cut| choices.allows_integer(cut) != is_allowed)
        {
            return Err(self.doubt(part));
        }
        if is_allowed {
            return Ok(());
        }
        Err(self.mismatch(part, &describe::integers(choices)))
    }

    /// `name+4` passes for the name, and often for an integer of any width.
    fn compare_sum(&self, part: &Part, place: Place) -> Checked {
        let takes_integers = place.choices.kinds.has(Kind::Integer);
        let takes_numbers = place.choices.kinds.meets(Kinds::CONSTANTS);
        let is_number = part.kind.class().goes_with(Class::Integer);
        if part.position == 0 && !takes_integers && part.kind.is_register() {
            return Err(Finding::error(
                part.span.start,
                "a result cannot have an offset",
            ));
        }
        // ptxas expands many instructions as text, and then cannot read `r+4` in their place.
        let is_kept = ["mov.", "add."]
            .iter()
            .any(|it| self.mnemonic.starts_with(it));
        let is_safe = is_kept || !part.kind.is_register();
        match self.compare_kind(part, place) {
            Ok(()) if takes_integers && is_number && is_safe => Ok(()),
            Err(error) if error.is_error() && !takes_numbers && !part.kind.is_register() => {
                Err(error)
            }
            _ => Err(self.doubt(part)),
        }
    }

    #[cold]
    fn mismatch(&self, part: &Part, expected: &str) -> Finding {
        let each = match part.role {
            Role::Value => "",
            Role::Vector(_) => " in each element",
            Role::Base => " as its address",
        };
        let found = describe::part(part, self.text);
        let name = quoted(self.mnemonic);
        let message = format!("{name} expects {expected}{each}; found {found}");
        Finding::error(part.span.start, message)
    }

    #[cold]
    fn wrong_shape(&self, parts: &[Part], shapes: &[Shape]) -> Finding {
        let roles: Vec<Role> = parts.iter().map(|part| part.role).collect();
        let found = describe::shape(&roles);
        // Only modules with independent samplers have one between a texture and its coordinates.
        if let [Role::Base, Role::Value, _] = roles[..] {
            return Finding::doubt(parts[1].span.start, "a sampler here");
        }
        let expected = describe::shapes(shapes);
        let name = quoted(self.mnemonic);
        let message = format!("{name} expects {expected} here; found {found}");
        Finding::error(parts[0].span.start, message)
    }

    #[cold]
    fn narrow(&self, part: &Part) -> Finding {
        let name = quoted(self.mnemonic);
        let message = format!(
            "{name} uses a 32-bit global or generic address, \
             which drivers for 64-bit hosts do not compile"
        );
        Finding::new(PtxFaultKind::AddressSize, part.span.start, message)
    }

    #[cold]
    fn doubt(&self, part: &Part) -> Finding {
        let written = quoted(self.text.get(part.span.clone()).unwrap_or_default());
        let what = format!("{written} in {}", quoted(self.mnemonic));
        Finding::doubt(part.span.start, &what)
    }
}

#[inline]
fn has_shape(parts: &[Part], shape: &Shape) -> bool {
    let has_role = |(part, place): (&Part, &Place)| {
        part.role == place.role || (part.oddity == Oddity::Indexed && place.role == Role::Base)
    };
    parts.len() == shape.len() && parts.iter().zip(shape).all(has_role)
}
