//! A conda package's `info/index.json`, and the record of an installed one in `conda-meta`.

use super::description::Description;
use serde_json::Value;

/// `None` unless it has a name and a version.
pub(super) fn index(json: &Value) -> Option<Description> {
    let mut description = Description::named(json["name"].as_str()?, json["version"].as_str()?);
    if let Some(platform) = json["subdir"].as_str() {
        description.package.host = platform.parse().unwrap_or_default();
    }
    description.require(strings(&json["depends"]));
    description.files = strings(&json["files"]).map(String::from).collect();
    Some(description)
}

fn strings(array: &Value) -> impl Iterator<Item = &str> {
    let items = array.as_array().map_or(&[][..], Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn index(text: &str) -> Option<Description> {
        super::index(&text.parse().unwrap())
    }

    #[test]
    fn an_installed_package_lists_its_files_and_dependencies() {
        let text = r#"{
            "name": "demo",
            "version": "1.0",
            "depends": ["python >=3.9", "cuda-version >=12"],
            "files": ["lib/libk.so"]
        }"#;
        let description = index(text).unwrap();
        assert_eq!(description.package.gpu_dependencies, ["cuda-version"]);
        assert_eq!(description.files, ["lib/libk.so"]);
    }

    #[test]
    fn other_json_is_no_package() {
        assert!(index(r#"{"name": "demo"}"#).is_none());
        assert!(index("[]").is_none());
    }
}
