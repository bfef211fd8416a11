//! Applies a reader's options to a saved statement, which was read with options of its own.

use super::provenance;
use crate::read::exclude::Excluder;
use crate::read::options::Options;
use gpuport_core::{Error, ErrorKind, File, Package, Statement};
use indexmap::IndexMap;
use std::collections::HashSet;

/// `path` is that of the saved statement itself.
pub(crate) fn adapt(saved: Statement, path: &str, options: &Options) -> Statement {
    let mut statement = without_excluded(saved, &options.exclude);

    let mut provenance = statement.provenance().to_vec();
    for each in &mut provenance {
        each.is_outdated = !provenance::is_current(each);
        each.are_kernels_missed = options.kernels && !each.is_deep;
    }

    // Whoever asks for the stricter check must not get the milder one and a pass.
    if !options.deep.is_empty() && !statement.is_deep() {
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

    // A package that was excluded must not excuse another, as torch does its optional libraries.
    let emptied = &packages_with_files(&statement) - &packages_with_files(&rest);
    rest.retain_packages(|package| !emptied.contains(package));

    for excluder in excluders.values() {
        rest.append(Statement::default().with_exclusions(excluder.exclusions()));
    }
    rest
}

fn packages_with_files(statement: &Statement) -> HashSet<Package> {
    let packages = statement.all_files().filter_map(File::package);
    let distinct: HashSet<&Package> = packages.collect();
    distinct.into_iter().cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    fn file_in(package: &Arc<Package>) -> File {
        let path = format!("site/{}/_C.so", package.name);
        let file = File::new(path, Vec::new(), Vec::new()).with_input("site");
        file.with_package(Arc::clone(package))
    }

    fn package(name: &str) -> Arc<Package> {
        let mut package = Package::default();
        package.name = name.into();
        Arc::new(package)
    }

    #[test]
    fn a_package_goes_with_its_last_file() {
        let packages = ["torch", "triton", "numpy"].map(package);
        let files = packages[..2].iter().map(file_in).collect();
        let statement = Statement::new(files, packages);

        let rest = without_excluded(statement, &["torch".into()]);
        let names = rest.packages().map(|package| package.name.as_str());
        assert_eq!(Vec::from_iter(names), ["triton", "numpy"]);
    }

    #[test]
    fn a_statement_that_does_not_say_how_it_was_read_is_not_deep() {
        let statement = Statement::new(vec![file_in(&package("torch"))], []);
        let options = Options {
            deep: vec!["h100".parse().unwrap()],
            ..Options::default()
        };

        let adapted = adapt(statement, "s.json", &options);
        let gaps = adapted.files().last().unwrap().gaps();
        assert!(gaps[0].message().contains("without --deep"));
    }
}
