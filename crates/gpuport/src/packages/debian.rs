//! The `control` file of a Debian package.

use super::description::Description;
use super::fields;

pub(super) fn control(text: &str) -> Description {
    let field = |name| fields::first(text, name);
    let mut description = Description::named(field("Package"), field("Version"));
    description.package.host = field("Architecture").parse().unwrap_or_default();
    description.require(field("Depends").split(','));
    description
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_control_file_gives_the_name_and_gpu_dependencies() {
        let text = "Package: demo\nDepends: libc6 (>= 2.34), libcublas12, librocksdb8.9\n";
        let package = control(text).package;
        assert_eq!(package.name, "demo");
        assert_eq!(package.gpu_dependencies, ["libcublas12"]);
    }
}
