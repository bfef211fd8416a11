//! What the unit tests of reading share.

use super::budget::Budget;
use super::context::Context;
use super::exclude::Excluder;
use super::options::Options;
use super::progress::Meter;
use super::workers::Workers;
use gpuport_core::{Limit, Limits};
use std::path::{Path, PathBuf};

/// Owns what a [`Context`] borrows.
pub(crate) struct Fixture {
    options: Options,
    excluder: Excluder,
    workers: Workers,
    budget: Budget,
    meter: Meter<'static>,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        Self::with_options(Options::default())
    }

    pub(crate) fn limited(limit: Limit, value: u64) -> Self {
        Self::with_options(Options {
            limits: Limits::default().with(limit, value),
            ..Options::default()
        })
    }

    pub(crate) fn with_options(options: Options) -> Self {
        Self {
            budget: Budget::new(options.limits),
            options,
            excluder: Excluder::default(),
            workers: Workers::new(None),
            meter: Meter::new(None, None),
        }
    }

    pub(crate) fn context(&self) -> Context<'_> {
        Context {
            options: &self.options,
            input: "",
            excluder: &self.excluder,
            visitor: None,
            workers: &self.workers,
            budget: &self.budget,
            meter: &self.meter,
            nesting: 0,
        }
    }
}

pub(crate) fn corpus_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../corpus")
        .join(name)
}

pub(crate) fn corpus_file(name: &str) -> Vec<u8> {
    std::fs::read(corpus_path(name)).unwrap()
}
