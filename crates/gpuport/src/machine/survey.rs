//! What was learnt of one vendor's GPUs.

use gpuport_core::Environment;

#[derive(Debug, Default)]
pub(super) struct Survey {
    /// Each visible GPU, in the vendor's order.
    pub(super) gpus: Vec<Listed>,
    /// For the user: what was assumed, and why GPUs are missing.
    pub(super) notes: Vec<String>,
    /// Whether the vendor's program is installed and failed, so that there may be GPUs unseen.
    pub(super) has_failed: bool,
    /// Whether GPUs were picked by number, which the driver may give out in another order.
    pub(super) is_order_assumed: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Listed {
    Known(Environment),
    /// What the vendor's program said of a GPU whose name or driver was not understood.
    Skipped(String),
}

impl Survey {
    pub(super) fn of(gpus: Vec<Listed>) -> Self {
        Self {
            gpus,
            ..Self::default()
        }
    }

    pub(super) fn failed(message: String) -> Self {
        Self {
            notes: vec![message],
            has_failed: true,
            ..Self::default()
        }
    }

    /// Keeps the GPUs that a variable names, and says so if that hides any.
    pub(super) fn keep_visible(&mut self, variable: &str, list: &str, positions: &[usize]) {
        let count = self.gpus.len();
        let all = std::mem::take(&mut self.gpus).into_iter().enumerate();
        let visible = all.filter(|(position, _)| positions.contains(position));
        self.gpus = visible.map(|(_, gpu)| gpu).collect();

        let hidden = match count - self.gpus.len() {
            0 => return,
            hidden if hidden == count => "every GPU".to_owned(),
            hidden => format!("{hidden} of {count} GPUs"),
        };
        self.notes.push(format!("{variable}={list} hides {hidden}"));
    }
}

impl Listed {
    /// Equal for GPUs that need only be checked once.
    pub(super) fn description(&self) -> String {
        match self {
            Self::Known(environment) => environment.to_string(),
            Self::Skipped(report) => report.clone(),
        }
    }
}
