//! Parses a saved statement, within the budget.

use crate::read::budget::Budget;
use crate::read::context::Context;
use crate::read::memory;
use crate::source::input::Input;
use crate::text::decode_text;
use gpuport_core::{Error, ErrorKind, File, Package, Statement};
use serde_json::error::Category;

/// What the parser may hold for each object and for each other value, beside their text.
const MEMORY_PER_OBJECT: u64 = 256;
const MEMORY_PER_VALUE: u64 = 32;
/// The bytes, the decoded text, and the strings that are taken from it.
const COPIES_OF_TEXT: u64 = 3;
const STEP: u64 = 1 << 20;

pub(super) fn parse(context: Context<'_>, mut input: Input<'_>) -> Result<Statement, Error> {
    let text = read_text(context, &mut input)?;
    if let Some(error) = input.finish().error {
        return Err(error);
    }

    let objects = memchr::memchr_iter(b'{', text.as_bytes()).count() as u64;
    let values = memchr::memchr_iter(b',', text.as_bytes()).count() as u64;
    let parsed = objects * MEMORY_PER_OBJECT + values * MEMORY_PER_VALUE;
    context.budget.check_room_for(parsed)?;

    let statement = serde_json::from_str(&text).map_err(|error| explain(&error))?;
    count(context.budget, &statement)?;
    Ok(statement)
}

/// It goes in steps, since a compressed file can prove to be of any length.
fn read_text(context: Context<'_>, input: &mut Input<'_>) -> Result<String, Error> {
    let mut wanted = STEP;
    while input.get(0, wanted).len() as u64 == wanted {
        context.budget.check_room_for(wanted * COPIES_OF_TEXT)?;
        wanted += STEP;
    }
    Ok(decode_text(input.get(0, wanted)))
}

fn explain(error: &serde_json::Error) -> Error {
    // The file is one long line, and nobody repairs it by hand.
    let place = format!(" at line {} column {}", error.line(), error.column());
    let message = error.to_string();
    let cause = message.strip_suffix(&place).unwrap_or(&message);

    match error.classify() {
        Category::Eof => Error::new(ErrorKind::Truncated, "the saved statement ends too soon"),
        Category::Syntax | Category::Io => {
            Error::new(ErrorKind::Damaged, cause).within("the saved statement is damaged")
        }
        Category::Data => {
            Error::new(ErrorKind::Unsupported, cause).within("the saved statement does not open")
        }
    }
}

/// Charges for what was opened as if it had been found, so that judging it is bounded too.
fn count(budget: &Budget, statement: &Statement) -> Result<(), Error> {
    for file in statement.all_files() {
        budget.count_modules((file.modules().len() + file.images().count()) as u64)?;
        budget.count_memory(memory_of(file))?;
    }
    Ok(())
}

fn memory_of(file: &File) -> u64 {
    let modules = file.modules().iter();
    let modules = modules.map(|module| memory::of_module(module, file.path()));
    let images = file.images().map(memory::of_image);
    let package = file.package().map_or(0, memory_of_package);
    memory::of_file(file) + package + modules.chain(images).sum::<u64>()
}

/// A package is saved once, but is looked at again for each of its files.
fn memory_of_package(package: &Package) -> u64 {
    let names = [&package.name, &package.version, &package.location];
    let texts = names.into_iter().chain(&package.gpu_dependencies);
    let runtimes = size_of_val(&*package.runtimes) as u64;
    runtimes + texts.map(|text| text.len() as u64 + 1).sum::<u64>()
}
