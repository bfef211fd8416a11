//! `check`: whether an input will run in given environments and, if not, why.

mod analysis;
pub(crate) mod json;
mod json_packages;
mod shaders;
mod text;

use crate::inputs::Inputs;
use crate::json::document;
use crate::note::Note;
use crate::report::{Report, Sealed};
use crate::status::Status;
use crate::text::printer::Printer;
use crate::text::style::Colour;
use analysis::Analysis;
use gpuport::Policy;
use gpuport::environments::Environments;
use json::{Check, Summary, WithFiles};
use std::io::{self, Write};
use std::time::Duration;
use text::lists::Lists;

/// Whether the inputs' packages will run in each environment and, if not, why. Its status is the
/// worst among them.
#[derive(Debug)]
pub struct CheckReport<'a> {
    analysis: Analysis<'a>,
    lists: Lists,
    has_files: bool,
}

impl<'a> CheckReport<'a> {
    /// Judges the inputs in each environment, with the default policy.
    pub fn new(inputs: &'a Inputs, environments: &'a Environments) -> Self {
        Self::with_policy(inputs, environments, &Policy::default())
    }

    /// Judges the inputs in each environment.
    pub fn with_policy(
        inputs: &'a Inputs,
        environments: &'a Environments,
        policy: &Policy,
    ) -> Self {
        Self {
            analysis: Analysis::new(inputs, environments, policy),
            lists: Lists::Shortened,
            has_files: true,
        }
    }

    /// Sets whether the text has every item of its lists.
    #[must_use]
    pub fn with_full_lists(mut self, is_full: bool) -> Self {
        self.lists = if is_full {
            Lists::Full
        } else {
            Lists::Shortened
        };
        self
    }

    /// Makes it a failure if, by estimate, an environment takes longer than this to compile all PTX.
    #[must_use]
    pub fn with_max_jit(mut self, limit: Duration) -> Self {
        for result in &mut self.analysis.results {
            result.max_jit = Some(limit);
        }
        self
    }

    /// Adds the kernels that load and do nothing. They are known if the inputs were read
    /// [in depth](gpuport::Reader::with_deep).
    #[must_use]
    pub fn with_stubs(mut self) -> Self {
        for result in &mut self.analysis.results {
            result.count_stubs();
        }
        self
    }

    /// Leaves the verdicts of files and modules out of the JSON, which for an environment is most
    /// of it.
    #[must_use]
    pub fn without_files(mut self) -> Self {
        self.has_files = false;
        self
    }
}

impl Sealed for CheckReport<'_> {}

impl Report for CheckReport<'_> {
    fn status(&self) -> Status {
        self.analysis.status()
    }

    fn notes(&self) -> Vec<Note> {
        let analysis = &self.analysis;
        let skipped = analysis.environments.notes().iter();
        let mut notes: Vec<Note> = skipped.map(|message| Note::new(message)).collect();

        let harmless = analysis.files_with_harmless_gaps();
        notes.extend(
            analysis
                .inputs
                .notes_about(|file| !harmless.contains(file.path())),
        );
        notes.extend(
            analysis
                .unmatched
                .iter()
                .map(|entry| Note::unmatched_optional(entry)),
        );
        notes
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        text::write(&self.analysis, self.lists, &mut Printer::new(out, colour))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let analysis = &self.analysis;
        let errors = analysis.inputs.errors();
        if self.has_files {
            document::write(out, Check::new(analysis, WithFiles::of), errors)
        } else {
            document::write(out, Check::new(analysis, |_| Summary {}), errors)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_contains, corpus, cubin, gpus, json_of, library, text_of};
    use gpuport::{Driver, Environment};

    #[test]
    fn the_worst_environment_sets_the_status() {
        let inputs = library(vec![vec![cubin("sm_80")]]);
        let status = |names: &[&str]| CheckReport::new(&inputs, &gpus(names)).status();
        assert_eq!(status(&["a100"]), Status::Success);
        assert_eq!(status(&["a100", "mi300x"]), Status::Unknown);
        assert_eq!(status(&["a100", "mi300x", "h100"]), Status::Failure);
    }

    #[test]
    fn with_no_environment_nothing_is_known() {
        let inputs = library(vec![vec![cubin("sm_80")]]);
        let status = CheckReport::new(&inputs, &gpus(&[])).status();
        assert_eq!(status, Status::Unknown);
    }

    #[test]
    fn a_product_is_named_beside_its_chip() {
        let inputs = library(vec![vec![cubin("sm_90")]]);
        let json = json_of(&CheckReport::new(&inputs, &gpus(&["gh200", "sm_90"])));
        assert_eq!(json["results"][0]["gpu"], "sm_90");
        assert_eq!(json["results"][0]["product"], "GH200");
        assert!(json["results"][1]["product"].is_null());
    }

    #[test]
    fn a_rocm_release_has_an_id_that_parses_as_a_driver() {
        let inputs = corpus(&["offload/hip.bundle"]);
        let rocm: Driver = "rocm6.3".parse().unwrap();
        let gpu: Environment = "gfx90a".parse().unwrap();
        let environments = Environments::from_iter([gpu.with_driver(rocm)]);

        let json = json_of(&CheckReport::new(&inputs, &environments));
        let field = |name: &str| json["results"][0][name].as_str().unwrap();
        assert_eq!(field("driver"), "6.3");
        assert_eq!(field("driver_id").parse(), Ok(rocm));
        let oldest: Driver = field("min_driver_id").parse().unwrap();
        assert_eq!(oldest.to_string(), field("min_driver"));
    }

    #[test]
    fn one_explanation_serves_the_environments_that_share_it() {
        let inputs = library(vec![vec![cubin("sm_80")]]);
        let text = text_of(&CheckReport::new(&inputs, &gpus(&["h100", "h200"])));
        assert_contains(&text, "On H100 (sm_90); H200 (sm_90):\n");
        assert_eq!(text.matches("[no-compatible-image]").count(), 1);
    }

    #[test]
    fn shaders_that_no_device_judged_are_mentioned() {
        let inputs = corpus(&["field/ptx-only-80.fatbin", "field/half.spv"]);
        let text = text_of(&CheckReport::new(&inputs, &gpus(&["h100"])));
        assert_contains(&text, "Vulkan shaders were not checked");
    }
}
