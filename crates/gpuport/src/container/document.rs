//! The JSON files that say which layers make an image: Docker's manifest, and OCI's.

use super::layer::is_blob;
use crate::read::budget::Budget;
use crate::read::memory;
use crate::source::input::Input;
use gpuport_core::member_path;

/// Registries refuse a larger manifest.
const MAX_SIZE: u64 = 4 << 20;

pub(super) const DOCKER_MANIFEST: &str = "manifest.json";
pub(super) const OCI_INDEX: &str = "index.json";
pub(super) const OCI_MARKER: &str = "oci-layout";

pub(crate) struct Document {
    pub(super) path: String,
    pub(super) contents: Contents,
}

/// All paths are relative to the top of the saved image, and layers come lowest first.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Contents {
    /// `manifest.json`: the layers of each image.
    Docker(Vec<Vec<String>>),
    /// A `manifest.json` that is not Docker's, or is damaged.
    NotDocker,
    /// `oci-layout`, which says that an index lies beside it.
    OciMarker,
    /// `index.json` or a blob: the paths of manifests, or of further indexes.
    OciIndex(Vec<String>),
    /// A blob: the layers of one image.
    OciManifest(Vec<String>),
}

impl Document {
    /// Whether the name is that of a document at the top of a saved image.
    pub(crate) fn is_at(path: &str) -> bool {
        let name = member_path::file_name(path);
        matches!(name, DOCKER_MANIFEST | OCI_INDEX | OCI_MARKER)
    }

    /// `None` if this is no such document, or the budget does not allow for what it lists.
    pub(crate) fn read(budget: &Budget, path: &str, input: &mut Input<'_>) -> Option<Self> {
        let contents = match member_path::file_name(path) {
            OCI_MARKER => Contents::OciMarker,
            DOCKER_MANIFEST => json::docker(budget, input).unwrap_or(Contents::NotDocker),
            OCI_INDEX => json::oci(budget, input)?,
            _ if is_blob(path) => json::oci(budget, input)?,
            _ => return None,
        };

        // The paths stay in memory until the input ends, as those of members do.
        budget.count_memory(memory::of_path(path)).ok()?;
        for list in contents.lists() {
            budget.count_member().ok()?;
            for listed in list {
                budget.count_member().ok()?;
                let memory = memory::of_text(path) + memory::of_path(listed);
                budget.count_memory(memory).ok()?;
            }
        }
        Some(Self {
            path: path.into(),
            contents,
        })
    }
}

impl Contents {
    fn lists(&self) -> &[Vec<String>] {
        match self {
            Self::Docker(images) => images,
            Self::OciIndex(paths) | Self::OciManifest(paths) => std::slice::from_ref(paths),
            Self::NotDocker | Self::OciMarker => &[],
        }
    }
}

#[cfg(feature = "archives")]
mod json {
    use super::{Budget, Contents, Input, MAX_SIZE};
    use crate::read::json;
    use serde_json::Value;

    /// Longer than any real name of a layer, and short enough to keep millions.
    const MAX_PATH_LENGTH: usize = 512;

    pub(super) fn docker(budget: &Budget, input: &mut Input<'_>) -> Option<Contents> {
        let json = parse(budget, input, &["Layers"])?;
        let images: Option<_> = json.as_array()?.iter().map(docker_layers).collect();
        images.map(Contents::Docker)
    }

    fn docker_layers(image: &Value) -> Option<Vec<String>> {
        match image.get("Layers")? {
            // An image built from `scratch`.
            Value::Null => Some(Vec::new()),
            layers => layers.as_array()?.iter().map(text).collect(),
        }
    }

    pub(super) fn oci(budget: &Budget, input: &mut Input<'_>) -> Option<Contents> {
        let json = parse(budget, input, &["manifests", "layers"])?;
        if let Some(manifests) = json["manifests"].as_array() {
            let paths: Option<_> = manifests.iter().map(blob_path).collect();
            return paths.map(Contents::OciIndex);
        }

        let layers = match json.get("layers")? {
            Value::Null => &[][..],
            layers => layers.as_array()?,
        };
        let file_systems = layers.iter().filter(|layer| is_file_system(layer));
        let paths: Option<_> = file_systems.map(blob_path).collect();
        paths.map(Contents::OciManifest)
    }

    /// Other programs use the same file names, so only a file that holds one of `keys` is parsed.
    fn parse(budget: &Budget, input: &mut Input<'_>, keys: &[&str]) -> Option<Value> {
        let bytes = input.get(0, MAX_SIZE);
        let holds = |key: &&str| memchr::memmem::find(bytes, key.as_bytes()).is_some();
        if !keys.iter().any(holds) {
            return None;
        }
        json::parse(budget, bytes)
    }

    /// Signatures and attestations are listed as layers too, with other media types.
    fn is_file_system(layer: &Value) -> bool {
        let media_type = layer["mediaType"].as_str();
        media_type.is_none_or(|media_type| media_type.contains(".tar"))
    }

    /// `sha256:abc` is stored as `blobs/sha256/abc`.
    fn blob_path(descriptor: &Value) -> Option<String> {
        let digest = text(&descriptor["digest"])?;
        let (algorithm, hash) = digest.split_once(':')?;
        Some(format!("blobs/{algorithm}/{hash}"))
    }

    fn text(value: &Value) -> Option<String> {
        let text = value.as_str()?;
        (text.len() <= MAX_PATH_LENGTH).then(|| text.into())
    }
}

#[cfg(not(feature = "archives"))]
mod json {
    use super::{Budget, Contents, Input};

    pub(super) fn docker(_: &Budget, _: &mut Input<'_>) -> Option<Contents> {
        None
    }

    pub(super) fn oci(_: &Budget, _: &mut Input<'_>) -> Option<Contents> {
        None
    }
}

#[cfg(all(test, feature = "archives"))]
mod tests {
    use super::*;

    fn read(path: &str, text: &str) -> Option<Contents> {
        let mut input = Input::memory(text.as_bytes());
        Some(Document::read(&Budget::default(), path, &mut input)?.contents)
    }

    #[test]
    fn an_image_from_scratch_has_no_layers() {
        assert_eq!(
            read("manifest.json", r#"[{"Layers": null}]"#),
            Some(Contents::Docker(vec![Vec::new()]))
        );
    }

    #[test]
    fn an_attestation_is_no_layer() {
        let text = r#"{"schemaVersion": 2, "layers": [
            {"mediaType": "application/vnd.in-toto+json", "digest": "sha256:a"},
            {"mediaType": "application/vnd.docker.image.rootfs.diff.tar.gzip", "digest": "sha256:b"}
        ]}"#;
        assert_eq!(
            read("blobs/sha256/c", text),
            Some(Contents::OciManifest(vec!["blobs/sha256/b".into()]))
        );
    }

    #[test]
    fn the_files_of_other_programs_describe_no_image() {
        let text = r#"{"name": "k", "version": "1"}"#;
        assert_eq!(read("info/index.json", text), None);
        assert_eq!(read("web/manifest.json", text), Some(Contents::NotDocker));
    }
}
