//! Gives one spelling to lines of a listing that no caller can tell apart.

use anyhow::Result;
use regex_lite::{NoExpand, Regex};

pub(super) struct Spelling {
    /// A method, with the type that it belongs to.
    method: Regex,
    self_type: Regex,
    /// The fields of a tuple struct, if all are private.
    private_fields: Regex,
}

impl Spelling {
    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            method: Regex::new(r"^pub (?:const )?fn (?<owner>[^(]+)::\w+(?:<[^(]*>)?\(")?,
            self_type: Regex::new(r"\bSelf\b")?,
            private_fields: Regex::new(r"(?<name>pub struct [^(]+)\(_(?:, _)*\)$")?,
        })
    }

    pub(super) fn normalise(&self, line: &str) -> String {
        // `#[derive(Hash)]` names its hasher `__H`.
        let line = line.replace("__H", "H");
        let line = self.private_fields.replace(&line, "$name");
        match self.method.captures(&line) {
            Some(method) => {
                let owner = NoExpand(&method["owner"]);
                self.self_type.replace_all(&line, owner).into_owned()
            }
            None => line.to_string(),
        }
    }

    pub(super) fn normalise_lines(&self, listing: &str) -> String {
        let lines: Vec<_> = listing.lines().map(|line| self.normalise(line)).collect();
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normalise(line: &str) -> String {
        Spelling::new().unwrap().normalise(line)
    }

    #[test]
    fn self_is_the_type_of_the_method() {
        assert_eq!(
            normalise("pub fn k::Gpu::eq(&self, &Self) -> bool"),
            "pub fn k::Gpu::eq(&self, &k::Gpu) -> bool"
        );
    }

    #[test]
    fn only_private_fields_are_dropped() {
        assert_eq!(normalise("pub struct k::V(_, _)"), "pub struct k::V");
        let public = "pub struct k::V(pub u16, _)";
        assert_eq!(normalise(public), public);
    }
}
