//! Picks the artefact that suits a GPU best: one that loads, natively if it can, and for the newest target.
//!
//! Usage: `pick_best GPU DRIVER FILE...`

use gpuport::{Environment, Error};
use std::cmp::Reverse;

fn pick<'a>(environment: &Environment, paths: &'a [String]) -> Result<Option<&'a String>, Error> {
    let mut usable = Vec::new();
    for path in paths {
        let statement = gpuport::read(path)?;
        let verdict = statement.check(environment);
        let modules = verdict.files().iter().flat_map(|file| file.modules());
        let oldest_target = modules
            .filter_map(|each| each.module.images()[each.verdict.image()?].target())
            .min();
        usable.extend(
            verdict
                .loads()
                .then_some((verdict.route(), Reverse(oldest_target), path)),
        );
    }
    Ok(usable.into_iter().min().map(|(.., path)| path))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [gpu, driver, paths @ ..] = &arguments[..] else {
        return Err("usage: pick_best GPU DRIVER FILE...".into());
    };
    let environment = gpu.parse::<Environment>()?.with_driver(driver.parse()?);
    println!(
        "{}",
        pick(&environment, paths)?.ok_or("none of them loads")?
    );
    Ok(())
}

#[test]
fn machine_code_is_preferred_and_ptx_is_the_fallback() {
    let paths = ["ptx-only-80", "native-only-80-89-120"]
        .map(|name| format!("../../corpus/field/{name}.fatbin"));
    assert_eq!(
        ["a100", "h100", "t4"].map(|gpu| pick(&gpu.parse().unwrap(), &paths).unwrap()),
        [Some(&paths[1]), Some(&paths[0]), None]
    );
}
