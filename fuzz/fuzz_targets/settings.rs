//! Settings, catalogs and fleets: an error points inside the text, and what is accepted can judge.
#![no_main]

use gpuport::environments::Selection;
use gpuport::settings::Settings;
use gpuport::{Catalog, Error, Statement};
use gpuport_fuzz::cost;
use std::path::Path;
use std::sync::LazyLock;

static LIBRARY: LazyLock<Statement> = LazyLock::new(|| {
    let bytes = include_bytes!("../../corpus/driver/files/sass90-ptx90.fatbin");
    gpuport::Reader::new().read_bytes("k", bytes)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, check));

fn check(data: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, data).unwrap();
    judge_on_fleet(file.path());

    let results = [read_settings(file.path()), judge_with_catalog(data)];
    for error in results.into_iter().filter_map(Result::err) {
        let offset = error.offset().unwrap_or(0) as usize;
        assert!(
            gpuport::decode_text(data).is_char_boundary(offset),
            "{error}"
        );
    }
}

fn judge_on_fleet(path: &Path) {
    let mut selection = Selection::default();
    selection.fleet_files.push(path.into());
    for environment in selection
        .environments()
        .iter()
        .flat_map(|list| list.to_vec())
    {
        LIBRARY.assess(&environment);
    }
}

fn read_settings(path: &Path) -> Result<(), Error> {
    let Ok(settings) = Settings::read(path) else {
        return Ok(());
    };
    let catalog = Catalog::builtin();
    settings.check_options()?;
    settings
        .gate_options(catalog)?
        .into_gate(catalog)
        .run(&LIBRARY);
    Ok(())
}

fn judge_with_catalog(data: &[u8]) -> Result<(), Error> {
    // A catalog is never freed, so one is made only of a text that starts with a table.
    if data.starts_with(b"[[") {
        LIBRARY.support_in(gpuport::read_catalog(data)?, &[]);
    }
    Ok(())
}
