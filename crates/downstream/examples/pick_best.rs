//! Picks the file that suits a GPU best: one that loads, without compiling if possible, and that is
//! built for the newest target.
//!
//! Usage: `pick_best GPU DRIVER FILE...`

use gpuport::{Environment, Error};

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

fn pick<'a>(environment: &Environment, paths: &'a [String]) -> Result<Option<&'a str>, Error> {
    let mut candidates = Vec::new();
    for path in paths {
        candidates.push(gpuport::read(path)?);
    }
    let best = environment.pick_best(&candidates);
    Ok(best.map(|position| paths[position].as_str()))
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
