//! Our verdicts compared with what real drivers did. `corpus/README.md` describes the records.

use crate::support::{corpus, on, read, reasons, table};
use gpuport::{
    Environment, Gpu, Module, ModuleVerdict, Outcome, PtxJit, Reader, ReasonCode, Statement,
};
use std::collections::{BTreeMap, HashMap};

/// The machine of one row of a record.
fn recorded_environment(row: &HashMap<String, String>) -> Environment {
    let machine = format!("{} {}", row["gpu"], row["driver"]);
    on(&machine).with_ptx_jit(row["ptx_jit"].parse().unwrap())
}

/// What a driver answered when it was given one file to load.
struct Load {
    /// Within the corpus.
    path: String,
    environment: Environment,
    /// The name of the driver's error; none if the file loaded.
    error: Option<String>,
    /// The index of the image that then ran, where that was recorded.
    image: Option<usize>,
}

impl Load {
    fn all() -> Vec<Self> {
        let with_images = table("driver/answers.tsv");
        let without_images = table("driver/recorded.tsv");
        assert_eq!(with_images.len(), 1592, "rows of answers.tsv");
        assert!(without_images.len() >= 1836, "recorded.tsv has lost rows");

        let mut loads = Vec::new();
        for row in with_images {
            loads.push(Self::from_row("driver/files", &row));
        }
        for row in without_images {
            loads.push(Self::from_row("driver", &row));
        }
        loads
    }

    fn from_row(folder: &str, row: &HashMap<String, String>) -> Self {
        let error = match row["result"].as_str() {
            "CUDA_SUCCESS" => None,
            error => Some(error.to_owned()),
        };
        Self {
            path: format!("{folder}/{}", row["file"]),
            environment: recorded_environment(row),
            error,
            image: row.get("image").and_then(|index| index.parse().ok()),
        }
    }

    fn outcome(&self) -> Outcome {
        match self.error {
            None => Outcome::Loads,
            Some(_) => Outcome::Fails,
        }
    }

    /// The first way in which our verdict differs from the driver's answer.
    fn compare(&self, statement: &Statement) -> Result<(), String> {
        let verdict = statement.check(&self.environment);
        if verdict.outcome() != self.outcome() {
            return Err(format!("{}, not {}", verdict.outcome(), self.outcome()));
        }

        let module = verdict.files()[0].modules().next().unwrap().verdict;
        if self.image.is_some() && module.image() != self.image {
            return Err(format!("image {:?}, not {:?}", module.image(), self.image));
        }

        let error = module.driver_error().map(|error| error.as_str());
        let expected = if has_too_much_shared_memory(module) {
            None
        } else {
            self.error.as_deref()
        };
        if error != expected {
            return Err(format!("error {error:?}, not {expected:?}"));
        }
        Ok(())
    }
}

/// The one failure for which no error may be named: the driver's code varies between runs.
fn has_too_much_shared_memory(verdict: &ModuleVerdict) -> bool {
    verdict.reasons().first().is_some_and(|nearest| {
        nearest.code() == ReasonCode::LimitExceeded && nearest.subject() == Some(".shared")
    })
}

/// Lists every difference, since a changed rule is best understood from all that it touches.
#[track_caller]
fn assert_agrees(loads: Vec<Load>, reader_for: impl Fn(&Environment) -> Reader) {
    let mut differences = Vec::new();
    for load in loads {
        let reader = reader_for(&load.environment);
        let statement = reader.read_path(corpus(&load.path)).unwrap();
        if let Err(difference) = load.compare(&statement) {
            differences.push(format!(
                "{} on {}: {difference}",
                load.path, load.environment
            ));
        }
    }
    assert!(
        differences.is_empty(),
        "{} loads differ:\n{}",
        differences.len(),
        differences.join("\n")
    );
}

#[test]
fn every_recorded_load_has_the_same_outcome_image_and_error() {
    assert_agrees(Load::all(), |_| Reader::new());
}

#[test]
fn reading_deeply_agrees_with_every_recorded_load_too() {
    assert_agrees(Load::all(), |environment| {
        Reader::new().with_deep(std::slice::from_ref(environment))
    });
}

/// The table of support names no driver, so it must find by itself those that were seen to work.
#[test]
fn support_lists_each_gpu_and_driver_that_was_seen_to_load_a_file() {
    let mut by_file: BTreeMap<String, Vec<Environment>> = BTreeMap::new();
    for load in Load::all() {
        if load.error.is_none() && load.environment.ptx_jit() == PtxJit::Default {
            by_file.entry(load.path).or_default().push(load.environment);
        }
    }
    assert!(by_file.len() > 100, "only {} files loaded", by_file.len());

    for (path, environments) in by_file {
        let support = read(&path).support();
        for environment in environments {
            let gpu: Gpu = environment.gpu().unwrap();
            let driver = environment.driver().unwrap();
            let row = support.iter().find(|row| row.gpu == gpu).unwrap();
            assert!(row.loads, "{path} is {} on {gpu}", row.outcome);

            let oldest = row.min_driver.unwrap();
            assert!(
                driver.is_at_least(oldest),
                "{path} loaded on {driver}, before {oldest}"
            );
        }
    }
}

/// The kernels of the recorded programs: the column of each, and its mangled name.
const LAUNCHES: [(&str, &str); 2] = [("launch_a", "_Z2kaPi"), ("launch_b", "_Z2kbPi")];

/// The reason behind the result of a launch; none if it worked.
fn reason_behind(result: &str) -> Option<ReasonCode> {
    match result {
        "cudaSuccess" => None,
        "cudaErrorUnsupportedPtxVersion" => Some(ReasonCode::PtxTooNew),
        "cudaErrorJitCompilationDisabled" => Some(ReasonCode::JitDisabled),
        "cudaErrorNoKernelImageForDevice" | "cudaErrorSymbolNotFound" => {
            Some(ReasonCode::NoCompatibleImage)
        }
        other => panic!("no reason is known for {other}"),
    }
}

fn holds_kernel(module: &Module, name: &str) -> bool {
    module
        .images()
        .iter()
        .flat_map(|image| image.kernels().unwrap())
        .any(|kernel| kernel.name == name)
}

#[track_caller]
fn assert_explains_launch(verdict: &ModuleVerdict, result: &str, case: &str) {
    let expected_reason = reason_behind(result);
    let expected_outcome = match expected_reason {
        None => Outcome::Loads,
        Some(_) => Outcome::Fails,
    };
    let first_reason = verdict.reasons().first().map(|reason| reason.code());
    assert_eq!(verdict.outcome(), expected_outcome, "{case}");
    assert_eq!(first_reason, expected_reason, "{case}");
}

#[test]
fn every_recorded_program_loses_the_same_kernels() {
    let rows = table("driver/programs.tsv");
    assert!(rows.len() >= 36, "programs.tsv has lost rows");

    let reader = Reader::new().with_kernels(true);
    for row in rows {
        let path = format!("driver/programs/{}", row["file"]);
        let environment = recorded_environment(&row);
        let statement = reader.read_path(corpus(&path)).unwrap();
        let verdict = statement.check(&environment);

        for (column, kernel) in LAUNCHES {
            let case = format!("{kernel} of {path} on {environment}");
            let holders: Vec<_> = verdict.files()[0]
                .modules()
                .filter(|judged| judged.counts && holds_kernel(judged.module, kernel))
                .collect();
            assert_eq!(holders.len(), 1, "modules that count for {case}");
            assert_explains_launch(holders[0].verdict, &row[column], &case);
        }
    }
}

/// Driver 580 crashes on this file, so it is not among those that `cargo xtask record` loads.
#[test]
fn an_unlinked_texture_reference_fails() {
    let statement = read("regressions/relocatable-texref-used.cubin");
    assert_eq!(
        reasons(&statement, &on("h100 580")),
        [(ReasonCode::UnresolvedSymbol, "t".into())]
    );
}
