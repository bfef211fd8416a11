//! `gpus`: what the catalog knows of GPUs.

pub(crate) mod json;
mod text;

use crate::json::document;
use crate::note::Note;
use crate::report::{Report, Sealed};
use crate::status::Status;
use crate::text::printer::Printer;
use crate::text::style::Colour;
use gpuport::{Catalog, Error, Gpu};
use std::io::{self, Write};

/// GPUs of a catalog, with their products and drivers.
#[derive(Debug)]
pub struct GpusReport {
    catalog: &'static Catalog,
    gpus: Vec<Gpu>,
}

impl GpusReport {
    /// Every GPU.
    pub fn all(catalog: &'static Catalog) -> Self {
        let gpus = catalog.gpus().collect();
        Self { catalog, gpus }
    }

    /// The GPUs of a generation such as `Ampere`, or the one chip or product of this name.
    pub fn named(catalog: &'static Catalog, name: &str) -> Result<Self, Error> {
        let is_of_generation = |gpu: &Gpu| {
            let generation = gpu.generation();
            generation.is_some_and(|generation| generation.eq_ignore_ascii_case(name))
        };
        let mut gpus: Vec<Gpu> = catalog.gpus().filter(is_of_generation).collect();
        if gpus.is_empty() {
            gpus.push(catalog.gpu(name)?);
        }
        Ok(Self { catalog, gpus })
    }
}

impl Sealed for GpusReport {}

impl Report for GpusReport {
    fn status(&self) -> Status {
        Status::Success
    }

    fn notes(&self) -> Vec<Note> {
        Vec::new()
    }

    fn write_text(&self, out: &mut dyn Write, colour: Colour) -> io::Result<()> {
        text::write(self.catalog, &self.gpus, &mut Printer::new(out, colour))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        document::write(out, json::Gpus::new(self.catalog, &self.gpus), &[])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_contains, json_of, text_of};
    use gpuport::Driver;

    fn named(name: &str) -> GpusReport {
        GpusReport::named(Catalog::builtin(), name).unwrap()
    }

    #[test]
    fn a_generation_is_a_table_of_its_chips() {
        let text = text_of(&named("AMPERE"));
        assert_contains(&text, "\nsm_80 ");
        assert_contains(&text, "\nsm_86 ");
    }

    #[test]
    fn one_product_is_described_in_full() {
        let text = text_of(&named("gh200"));
        assert_contains(&text, "GH200, sm_90, Hopper");
        assert_contains(&text, "aarch64");
    }

    #[test]
    fn the_first_rocm_release_has_an_id_that_parses() {
        let json = json_of(&named("gfx942"));
        let id = json["gpus"][0]["first_driver_id"].as_str().unwrap();
        assert!(id.parse::<Driver>().unwrap().rocm().is_some());
    }
}
