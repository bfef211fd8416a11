//! The totals of a rewrite.

use gpuport::member_path;
use gpuport::rewrite::{ChangedFile, Obstacle, RepairedImage, Rewritten};
use indexmap::IndexMap;
use std::borrow::Cow;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Prune,
    Repair,
}

#[derive(Debug)]
pub(super) struct Analysis<'a> {
    pub(super) command: Command,
    pub(super) input: Cow<'a, str>,
    pub(super) result: &'a Rewritten,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(command: Command, input: &'a Path, result: &'a Rewritten) -> Self {
        Self {
            command,
            input: input.to_string_lossy(),
            result,
        }
    }

    pub(super) fn removed_images(&self) -> usize {
        self.result.files.iter().map(removed_images).sum()
    }

    /// How many bytes of GPU code are gone. A library has zeros in their place.
    pub(super) fn saved(&self) -> u64 {
        self.result.files.iter().map(saved).sum()
    }

    pub(super) fn repairs(&self) -> impl Iterator<Item = &'a RepairedImage> {
        self.result.files.iter().flat_map(|file| &file.repairs)
    }

    /// The obstacles by what they say, in the order in which they were met.
    pub(super) fn obstacles(&self) -> IndexMap<&'a str, Vec<&'a Obstacle>> {
        let mut by_message: IndexMap<&str, Vec<&Obstacle>> = IndexMap::new();
        for obstacle in &self.result.obstacles {
            by_message
                .entry(&obstacle.message)
                .or_default()
                .push(obstacle);
        }
        by_message
    }

    /// A file's path within the input, or the name of the input itself.
    pub(super) fn short_path(&self, path: &'a str) -> &'a str {
        match path.strip_prefix(&*self.input) {
            Some("") => member_path::file_name(path),
            Some(rest) => {
                let rest = rest.strip_prefix(member_path::SEPARATOR).unwrap_or(rest);
                rest.trim_start_matches(['/', '\\'])
            }
            None => path,
        }
    }
}

pub(super) fn removed_images(file: &ChangedFile) -> usize {
    file.images_before.saturating_sub(file.images_after)
}

pub(super) fn saved(file: &ChangedFile) -> u64 {
    file.code_size_before.saturating_sub(file.code_size_after)
}
