//! Applies a reader's options to a saved statement, which was read with options of its own.

use super::provenance;
use crate::read::exclude::Excluder;
use crate::read::options::Options;
use gpuport_core::{Error, ErrorKind, File, Statement};
use indexmap::IndexMap;

/// `path` is that of the saved statement itself.
pub(crate) fn adapt(saved: Statement, path: &str, options: &Options) -> Statement {
    let mut statement = without_excluded(saved, &options.exclude);

    let mut provenance = statement.provenance().to_vec();
    for each in &mut provenance {
        each.is_outdated = !provenance::is_current(each);
        each.are_kernels_missed = options.kernels && !each.has_kernels;
    }

    // Whoever asks for the stricter check must not get the milder one and a pass.
    let is_read_whole = provenance.iter().all(|each| each.has_kernels);
    if !options.deep.is_empty() && !is_read_whole {
        let message = "it was saved without --deep; save it again with that, or name the input";
        let gap = Error::new(ErrorKind::Unsupported, message);
        let file = File::new(path, Vec::new(), vec![gap]).with_input(path);
        statement.append(Statement::new(vec![file], []));
    }
    statement.with_provenance(provenance)
}

fn without_excluded(statement: Statement, globs: &[String]) -> Statement {
    if globs.is_empty() {
        return statement;
    }

    let mut excluders = IndexMap::new();
    for file in statement.all_files() {
        let input = file.input();
        excluders
            .entry(input)
            .or_insert_with(|| Excluder::new(globs, input));
    }
    let kept = |files: &[File]| -> Vec<File> {
        let is_kept = |file: &&File| !excluders[file.input()].skips_saved(file);
        files.iter().filter(is_kept).cloned().collect()
    };

    let mut rest = statement
        .with_files(kept(statement.files()))
        .with_host_files(kept(statement.host_files()));
    for excluder in excluders.values() {
        rest.append(Statement::default().with_exclusions(excluder.exclusions()));
    }
    rest
}
