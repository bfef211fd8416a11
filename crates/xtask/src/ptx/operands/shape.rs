//! The shape of an operand: one value, a vector, a pair or an address.

use crate::ptx::form::split_operands;

/// What a part of an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Value,
    /// So many values in braces.
    Vector(usize),
    /// The first thing in square brackets.
    Base,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Part {
    pub(super) role: Role,
    /// What stands there, or in each place of a vector.
    pub(super) sample: String,
}

/// An operand. If its first part is a base, all parts are in brackets; otherwise two make a pair.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub(super) parts: Vec<Part>,
}

impl Part {
    fn parse(text: &str) -> Self {
        let Some(inside) = text.trim().strip_prefix('{') else {
            return Self::new(Role::Value, text.trim());
        };
        let elements = split_operands(inside.trim_end_matches('}'));
        Self::new(Role::Vector(elements.len()), elements[0])
    }

    fn new(role: Role, sample: &str) -> Self {
        let sample = sample.to_owned();
        Self { role, sample }
    }

    /// In PTX. A vector cannot be all sinks, so only its first element is one.
    fn spell(&self, sample: &str) -> String {
        let Role::Vector(length) = self.role else {
            return sample.to_owned();
        };
        let others = if sample == "_" { &self.sample } else { sample };
        format!("{{{sample}{}}}", format!(",{others}").repeat(length - 1))
    }
}

impl Shape {
    pub(super) fn parse(text: &str) -> Self {
        let text = text.trim_end_matches(".unified");
        let Some(inside) = text.strip_prefix('[') else {
            let parts = text.split('|').map(Part::parse).collect();
            return Self { parts };
        };
        let items = split_operands(inside.trim_end_matches(']'));
        let mut parts: Vec<Part> = items.into_iter().map(Part::parse).collect();
        parts[0].role = Role::Base;
        Self { parts }
    }

    pub(super) fn is_address(&self) -> bool {
        self.parts[0].role == Role::Base
    }

    pub(super) fn has_roles_of(&self, other: &Self) -> bool {
        let role = |part: &Part| part.role;
        self.parts.iter().map(role).eq(other.parts.iter().map(role))
    }

    pub(super) fn spell(&self) -> String {
        self.spell_with(0, &self.parts[0].sample)
    }

    /// In PTX, with `sample` in the part at `index`.
    pub(super) fn spell_with(&self, index: usize, sample: &str) -> String {
        let spell = |(at, part): (usize, &Part)| {
            part.spell(if at == index { sample } else { &part.sample })
        };
        let parts: Vec<String> = self.parts.iter().enumerate().map(spell).collect();
        if self.is_address() {
            format!("[{}]", parts.join(", "))
        } else {
            parts.join("|")
        }
    }

    /// Other shapes that ptxas might take in its place.
    pub(super) fn alternatives(&self, is_destination: bool) -> Vec<Self> {
        let mut shapes = Vec::new();
        if self.is_address() && self.parts.len() > 1 {
            // The coordinates of a texture, a surface or a tensor.
            for last in values_and_vectors(&["r"]) {
                let mut shape = self.clone();
                shape.parts.pop();
                shape.parts.push(last);
                shapes.push(shape);
            }
        } else {
            let parts = values_and_vectors(&["r", "d", "h", "c"]).into_iter();
            shapes.extend(parts.map(|part| Self { parts: vec![part] }));
            shapes.extend(["p", "q", "1", "[d]", "[r]"].map(Self::parse));
        }

        if is_destination && !self.is_address() {
            let mut pair = self.clone();
            pair.parts.truncate(1);
            pair.parts.push(Part::new(Role::Value, "p"));
            shapes.push(pair);
        }
        shapes.retain(|shape| !shape.has_roles_of(self));
        shapes
    }
}

fn values_and_vectors(samples: &[&str]) -> Vec<Part> {
    let mut parts = Vec::new();
    for sample in samples {
        parts.push(Part::new(Role::Value, sample));
        // Vectors of other lengths, or of small registers, are as the candidates have them.
        let lengths: &[usize] = if *sample == "r" {
            &[1, 2, 3, 4, 8]
        } else {
            &[1, 2, 4]
        };
        for &length in lengths {
            parts.push(Part::new(Role::Vector(length), sample));
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_is_spelled_as_it_was_read() {
        for text in ["r", "{h,h}", "{r,r}|p", "[d]", "[d, {r,r}]"] {
            assert_eq!(Shape::parse(text).spell(), text);
        }
    }

    #[test]
    fn a_sample_fills_a_whole_vector_unless_it_is_the_sink() {
        assert_eq!(Shape::parse("[d, {r,r}]").spell_with(1, "1"), "[d, {1,1}]");
        assert_eq!(Shape::parse("{r,r}").spell_with(0, "_"), "{_,r}");
    }
}
