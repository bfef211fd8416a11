//! A progress bar on standard error, which appears only once the work has proved long.

use gpuport::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::sync::Once;
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_millis(400);

pub(crate) struct DelayedBar {
    bar: ProgressBar,
    started: Instant,
    show: Once,
}

impl DelayedBar {
    /// For files, whose size is known.
    pub(crate) fn with_total() -> Self {
        Self::new("reading {bar:40} {decimal_bytes} of {decimal_total_bytes}")
    }

    /// For a stream.
    pub(crate) fn without_total() -> Self {
        Self::new("reading {decimal_bytes}")
    }

    /// For work that goes over its input several times, so that bytes would mean little.
    pub(crate) fn in_percent(verb: &str) -> Self {
        Self::new(&format!("{verb} {{bar:40}} {{percent}}%"))
    }

    fn new(template: &str) -> Self {
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden());
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style);
        }
        Self {
            bar,
            started: Instant::now(),
            show: Once::new(),
        }
    }

    pub(crate) fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Progress for DelayedBar {
    fn expect(&self, bytes: u64) {
        self.bar.inc_length(bytes);
    }

    fn advance(&self, bytes: u64) {
        if self.started.elapsed() > DELAY {
            let show = || self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.show.call_once(show);
        }
        self.bar.inc(bytes);
    }
}
