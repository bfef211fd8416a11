//! Picks the file that suits a GPU best: one that loads, without compiling if possible, and that is
//! built for the newest target.
//!
//! Usage: `pick_best GPU DRIVER FILE...`

use gpuport::{Environment, Error, Route, Target, Verdict};
use std::cmp::Reverse;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [gpu, driver, paths @ ..] = &arguments[..] else {
        return Err("usage: pick_best GPU DRIVER FILE...".into());
    };
    let environment = gpu.parse::<Environment>()?.with_driver(driver.parse()?);

    let best = pick(&environment, paths)?.ok_or("none of them loads")?;
    println!("{best}");
    Ok(())
}

/// A file that loads. The fields are in order of importance, and the least candidate is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'a> {
    /// Machine code sorts before PTX that the driver must compile.
    route: Option<Route>,
    oldest_target: Reverse<Option<Target>>,
    path: &'a str,
}

fn pick<'a>(environment: &Environment, paths: &'a [String]) -> Result<Option<&'a str>, Error> {
    let mut candidates = Vec::new();
    for path in paths {
        let statement = gpuport::read(path)?;
        let verdict = statement.check(environment);
        if verdict.loads() {
            candidates.push(Candidate {
                route: verdict.route(),
                oldest_target: Reverse(oldest_chosen_target(&verdict)),
                path,
            });
        }
    }
    Ok(candidates.into_iter().min().map(|best| best.path))
}

/// The oldest target among the images that the driver would choose.
fn oldest_chosen_target(verdict: &Verdict<'_>) -> Option<Target> {
    let modules = verdict.files().iter().flat_map(|file| file.modules());
    let targets = modules.filter_map(|judged| {
        let chosen = judged.verdict.image()?;
        judged.module.images()[chosen].target()
    });
    targets.min()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PTX: &str = "../../corpus/field/ptx-only-80.fatbin";
    const MACHINE_CODE: &str = "../../corpus/field/native-only-80-89-120.fatbin";

    fn assert_picks(gpu: &str, expected: Option<&str>) {
        let paths = [PTX, MACHINE_CODE].map(String::from);
        assert_eq!(pick(&gpu.parse().unwrap(), &paths).unwrap(), expected);
    }

    #[test]
    fn machine_code_is_preferred() {
        assert_picks("a100", Some(MACHINE_CODE));
    }

    #[test]
    fn ptx_is_the_fallback() {
        assert_picks("h100", Some(PTX));
    }

    #[test]
    fn an_older_gpu_gets_nothing() {
        assert_picks("t4", None);
    }
}
