//! Small inputs for unit tests, and reports as strings.

use crate::inputs::Inputs;
use crate::report::Report;
use crate::text::style::Colour;
use gpuport::environments::Environments;
use gpuport::{
    Container, CubinRequirement, File, Image, Module, PtxRequirement, Reader, Requirement,
    Statement,
};

const IMAGE_SIZE: u64 = 1000;

pub(crate) fn cubin(target: &str) -> Image {
    let requirement = CubinRequirement::new(target.parse().unwrap());
    Image::new(Requirement::Cubin(requirement), IMAGE_SIZE)
}

pub(crate) fn ptx(target: &str, version: &str) -> Image {
    let requirement = PtxRequirement::new(target.parse().unwrap(), version.parse().unwrap());
    Image::new(Requirement::Ptx(requirement), IMAGE_SIZE)
}

/// The file `lib.so`, with a module for each list of images.
pub(crate) fn library(modules: Vec<Vec<Image>>) -> Inputs {
    let mut placed = Vec::new();
    let mut offset = 0;
    for images in modules {
        let size = IMAGE_SIZE * images.len() as u64;
        placed.push(Module::new(Container::FatBinary, offset, size, images));
        offset += size;
    }
    Statement::new(vec![File::new("lib.so", placed, Vec::new())], []).into()
}

/// Files of the corpus, read by `reader`.
pub(crate) fn corpus_with(reader: &Reader, paths: &[&str]) -> Inputs {
    let mut inputs = Inputs::new();
    for path in paths {
        inputs.add(path, reader.read_path(format!("../../corpus/{path}")));
    }
    inputs
}

pub(crate) fn corpus(paths: &[&str]) -> Inputs {
    corpus_with(&Reader::new(), paths)
}

pub(crate) fn gpus(names: &[&str]) -> Environments {
    names.iter().map(|name| name.parse().unwrap()).collect()
}

pub(crate) fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

pub(crate) fn text_of(report: &dyn Report) -> String {
    written(|out| report.write_text(out, Colour::Off))
}

pub(crate) fn json_of(report: &dyn Report) -> serde_json::Value {
    serde_json::from_str(&written(|out| report.write_json(out))).unwrap()
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is missing from:\n{text}");
}
