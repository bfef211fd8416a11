//! GPUs as `nvidia-smi` names them, and as users name them together with a driver.

use gpuport_core::{Api, Catalog, Driver, Environment, Error, ErrorKind, Gpu, RocmVersion};

/// The GPU of a name and, if it was reported, a compute capability. The product says more than the
/// capability, but is believed only where the two agree.
pub(crate) fn identify(
    name: &str,
    capability: Option<&str>,
    catalog: &'static Catalog,
) -> Result<Gpu, Error> {
    let product = catalog.gpu(name);
    let Some(chip) = capability.and_then(|number| catalog.gpu(number).ok()) else {
        return product;
    };
    match product {
        Ok(product) if product.sm() == chip.sm() => Ok(product),
        _ => Ok(chip),
    }
}

/// Reads a GPU with its driver, such as `h100@580` or `mi300x@6.3`, or a GPU alone.
pub fn gpu_with_driver(text: &str, catalog: &'static Catalog) -> Result<Environment, Error> {
    let Some((name, version)) = text.split_once('@') else {
        return catalog.gpu(text).map(Environment::from);
    };

    let gpu = catalog.gpu(name)?;
    let driver = match (gpu.api(), version.parse::<RocmVersion>()) {
        (Api::Rocm, Ok(release)) if catalog.driver(version).is_err() => Driver::from(release),
        _ => catalog.driver(version)?,
    };
    if !gpu.takes(driver) {
        let message = format!("{} is not a driver for {gpu}", driver.id());
        return Err(Error::new(ErrorKind::InvalidValue, message));
    }
    Ok(Environment::from(gpu).with_driver(driver))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<String, Error> {
        gpu_with_driver(text, Catalog::builtin()).map(|environment| environment.to_string())
    }

    #[test]
    fn a_gpu_takes_a_driver_of_its_own_vendor() {
        assert_eq!(parse("h100@cuda12.4").unwrap(), "H100 (sm_90), driver 550");
        assert_eq!(parse("gfx942@6.3").unwrap(), "gfx942, ROCm 6.3");
        assert_eq!(parse("gfx942@rocm6.3").unwrap(), "gfx942, ROCm 6.3");
        assert_eq!(parse("t4").unwrap(), "T4 (sm_75)");

        for text in ["h100@rocm6.3", "gfx942@580", "h100@", "@580"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
