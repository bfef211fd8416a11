//! The edits to make, by the file that they are in.

use super::edits::edit::Edit;
use gpuport_core::{File, Statement, member_path};
use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

pub(super) struct FilePlan<'a> {
    /// The file's position in the statement.
    pub(super) position: usize,
    pub(super) file: &'a File,
    /// In file order.
    pub(super) edits: Vec<Box<dyn Edit + 'a>>,
}

pub(super) struct Plan<'a> {
    by_path: BTreeMap<&'a str, FilePlan<'a>>,
    /// The paths that have edits, and that several members of an archive share. Nothing tells
    /// those members apart, so they are left alone.
    ambiguous: Vec<&'a str>,
}

impl<'a> Plan<'a> {
    /// `edits_of` is given each file with its position.
    pub(super) fn new<E: Edit + 'a>(
        statement: &'a Statement,
        edits_of: impl Fn(usize, &'a File) -> Vec<E>,
    ) -> Self {
        let mut namesakes: HashMap<&str, usize> = HashMap::new();
        for file in statement.files() {
            *namesakes.entry(file.path()).or_default() += 1;
        }

        let mut plan = Self {
            by_path: BTreeMap::new(),
            ambiguous: Vec::new(),
        };
        for (position, file) in statement.files().iter().enumerate() {
            let edits = edits_of(position, file);
            if edits.is_empty() {
                continue;
            }
            if namesakes[file.path()] > 1 {
                plan.ambiguous.push(file.path());
                continue;
            }
            let boxed = edits
                .into_iter()
                .map(|edit| Box::new(edit) as Box<dyn Edit>);
            let of_file = FilePlan {
                position,
                file,
                edits: boxed.collect(),
            };
            plan.by_path.insert(file.path(), of_file);
        }
        plan
    }

    pub(super) fn of_file(&self, path: &str) -> Option<&FilePlan<'a>> {
        self.by_path.get(path)
    }

    /// The plan for a member, by the name that its archive has for it.
    pub(super) fn of_member(&self, archive: &str, name: &[u8]) -> Option<&FilePlan<'a>> {
        let name = String::from_utf8_lossy(name);
        self.of_file(&member_path::join(archive, name.trim_start_matches("./")))
    }

    /// Whether there are edits in this file or, if it is an archive, in any member.
    pub(super) fn touches(&self, path: &str) -> bool {
        let prefix = member_path::join(path, "");
        let from_prefix = (Bound::Included(prefix.as_str()), Bound::Unbounded);
        let next = self.by_path.range::<str, _>(from_prefix).next();
        self.by_path.contains_key(path) || next.is_some_and(|(key, _)| key.starts_with(&prefix))
    }

    /// The paths of all files that need edits.
    pub(super) fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.by_path.keys().chain(&self.ambiguous).copied()
    }
}
