//! Compares the statuses of real packages with what their makers and users report.

use crate::fetch;
use crate::shell::root;
use anyhow::{Result, bail, ensure};
use gpuport::{Environment, File, Package, PackageStatus, Reader, Statement, member_path};
use std::fs;
use std::sync::Arc;

const TABLE: &str = "corpus/packages/stacks.tsv";

struct Row {
    /// As pip takes it: `torch==2.8.0`.
    requirement: String,
    environment: Environment,
    /// Any of these is right.
    statuses: Vec<PackageStatus>,
}

impl Row {
    fn parse(line: &str) -> Result<Self> {
        let cells: Vec<&str> = line.split('\t').collect();
        let [requirement, gpu, driver, statuses, _basis] = cells[..] else {
            bail!("{TABLE}: malformed row: {line}");
        };

        let mut environment: Environment = gpu.parse()?;
        if !driver.is_empty() {
            environment = environment.with_driver(driver.parse()?);
        }
        Ok(Self {
            requirement: requirement.to_owned(),
            environment,
            statuses: statuses
                .split('|')
                .map(str::parse)
                .collect::<Result<_, _>>()?,
        })
    }
}

/// Downloads each package once, and judges it both as it is and under other names.
pub(crate) fn run() -> Result<()> {
    let table = fs::read_to_string(root().join(TABLE))?;
    let rows: Vec<Row> = table
        .lines()
        .skip(1)
        .map(Row::parse)
        .collect::<Result<_>>()?;
    let reader = Reader::new().with_jobs(0);

    let mut wrong = 0;
    for rows in rows.chunk_by(|a, b| a.requirement == b.requirement) {
        let requirement = &rows[0].requirement;
        let statement = reader.read_path(fetch::linux_wheel(requirement)?)?;
        let renamed = under_other_names(&statement);

        for row in rows {
            let status = statement.assess(&row.environment).status();
            let renamed_status = renamed.assess(&row.environment).status();
            let is_right = row.statuses.contains(&status) && renamed_status == status;
            if !is_right {
                wrong += 1;
            }

            let mark = if is_right { "right" } else { "WRONG" };
            let environment = &row.environment;
            println!("{mark}  {requirement} on {environment}: {status}; renamed: {renamed_status}");
        }
    }

    println!("{} of {} right", rows.len() - wrong, rows.len());
    ensure!(wrong == 0, "some statuses are wrong");
    Ok(())
}

/// The statement with a prefix on the name of every package and file, so that the catalog knows
/// none of them and only their structure is left to go by.
fn under_other_names(statement: &Statement) -> Statement {
    let renamed = |files: &[File]| files.iter().map(renamed_file).collect();
    Statement::new(renamed(statement.files()), []).with_host_files(renamed(statement.host_files()))
}

fn renamed_file(file: &File) -> File {
    let name = member_path::file_name(file.path());
    let folder = &file.path()[..file.path().len() - name.len()];
    let path = format!("{folder}renamed-{name}");

    let mut renamed = File::new(path, file.modules().to_vec(), file.gaps().to_vec())
        .with_input(file.input())
        .with_host(file.host(), file.runtimes().to_vec());
    if let Some(linkage) = file.linkage() {
        renamed = renamed.with_linkage(linkage.clone());
    }
    if let Some(package) = file.package() {
        renamed = renamed.with_package(renamed_package(package));
    }
    renamed
}

fn renamed_package(package: &Package) -> Arc<Package> {
    let mut renamed = package.clone();
    renamed.name.insert_str(0, "renamed-");
    Arc::new(renamed)
}
